"""Each method from study.toml through the participant's routes to its tables, exports and text."""

import io
import tomllib
import zipfile

import pandas as pd
import pytest

from pointjury.errors import PointjuryError
from pointjury.study.answers import read_answered_protocols, read_answers, read_participants
from pointjury.study.answers.database import opened
from pointjury.study.config.init import init_study
from pointjury.study.config.labels import Labels
from pointjury.study.config.study_toml import StudyConfig, read_config
from pointjury.study.export.write import export_answers
from pointjury.study.procedure import describe_procedure
from pointjury.study.simulate import simulate_answers
from tests.server.people import answer, finish, joined, refusal
from tests.server.studies import CONDITIONS, SOURCES, make_study


def vote(client, rating):
    question = client.get("/api/question").json
    return client.post("/api/answer", json={"question": question["id"], "rating": rating})


def procedure(study, simulated=False):
    protocols = read_answered_protocols(study.folder, simulated=simulated)
    return describe_procedure(study.manifest, protocols, study.config, simulated=simulated, labels=Labels())


@pytest.mark.parametrize("method", ["rank", "pairs", "acr", "dsis", "ccr"])
def test_init_writes_what_the_method_alone_would_give(tmp_path, method):
    folder = init_study(tmp_path, method=method.upper()).folder
    assert read_config(folder).model_dump() == StudyConfig(method=method).model_dump()


def test_the_file_wins_over_the_usual_settings_unless_the_method_cannot_follow(tmp_path):
    typed = 'Method = "ACR"\ncriteria = ["quality", "similarity"]\n[Design]\nHidden-Reference = false'
    config = StudyConfig.model_validate(tomllib.loads(typed + "\n[scale]\nlabels = []"))
    assert (config.criteria, config.design.hidden_reference, len(config.scale.labels)) == (
        ["quality"],
        False,
        5,
    )
    for typed, message in [
        ('method = "dsis"\ncriteria = ["quality"]', r'needs criteria = \["similarity"\]'),
        ('method = "acr"\n[design]\nadaptive = true', "no adaptive design"),
        ('method = "acr"\n[scale]\nlabels = ["Good"]', "at least two levels"),
        ('method = "stars"', "one of: rank, pairs, acr, dsis, ccr"),
    ]:
        with pytest.raises(PointjuryError, match=message):
            make_study(tmp_path, typed)


@pytest.mark.parametrize(
    ("method", "values", "shown", "words"),
    [
        ("acr", [5, 4, 3, 2, 1], 8, "5 Excellent, 4 Good, 3 Fair, 2 Poor and 1 Bad"),
        ("dsis", [5, 4, 3, 2, 1], 6, "(DSIS), side by side"),
        ("ccr", [3, 2, 1, 0, -1, -2, -3], 6, "−3 Much worse"),
    ],
)
def test_a_rating_from_the_question_to_the_archive(launch, tmp_path, method, values, shown, words):
    app = launch(f'method = "{method}"')
    client, folder = joined(app), app.study.folder
    reply = client.get("/api/question")
    question = reply.json
    assert (question["kind"], len(question["cards"]), question["total"]) == ("rating", 1, shown)
    assert [level["value"] for level in question["scale"]] == values
    assert ("reference" in question) == ("reference_side" in question) == (method != "acr")
    assert not [name for name in (*SOURCES, *CONDITIONS) if name in reply.text]
    for faulty in (None, "3", True, 2.5, 6, [3], float("nan"), 10**400):
        assert refusal(vote(client, faulty)) == (400, "invalid")
    for rating, status in ((3, 200), (3.0, 200), (2, 409)):
        body = {"question": question["id"], "rating": rating}
        assert client.post("/api/answer", json=body).status_code == status
    for _ in range(shown - 1):
        assert vote(client, values[-1]).status_code == 200
    assert client.get("/api/question").json["done"]

    exported = pd.read_csv(export_answers(folder, tmp_path / "answers.csv"))
    assert exported["rating"].tolist() == [3] + [values[-1]] * (shown - 1) and "rank" not in exported
    with zipfile.ZipFile(export_answers(folder, tmp_path / "all.zip", format="archive")) as archive:
        assert pd.read_csv(io.BytesIO(archive.read("votes.csv")))["p0001"].sum() == exported["rating"].sum()
        assert b"pointjury mos answers.csv" in archive.read("README.txt")
        assert (b"reference_side" in archive.read("answers.csv")) == (method != "acr")
    with pytest.raises(PointjuryError, match="Choose from: csv, votes, participants, archive"):
        export_answers(folder, tmp_path / "pairs.csv", format="pairs")
    assert words in procedure(app.study)
    with pytest.raises(PointjuryError, match=r"scale\.step was 1\.0 and is now 2\.0"):
        launch(f'method = "{method}"\n[scale]\nstep = 2')
    with pytest.raises(PointjuryError, match=f'method was "{method}" and is now "rank"'):
        launch()


def test_other_scales(launch):
    def levels(client):
        return {level["value"]: level["label"] for level in client.get("/api/question").json["scale"]}

    slider = joined(launch('method = "acr"\n[scale]\nlowest = 0\nstep = 25\ncontinuous = true'))
    assert list(levels(slider)) == [100, 75, 50, 25, 0]
    assert [vote(slider, rating).status_code for rating in (62.5, 0, 100.1)] == [200, 200, 400]
    assert read_answers(slider.application.study.folder)["rating"].tolist() == [62.5, 0]
    forced = joined(launch('method = "ccr"\n[scale]\nlabels = ["Gut", "", "", "Übel"]\nstep = 2', name="ccr"))
    assert levels(forced) == {3: "Gut", 1: "", -1: "", -3: "Übel"}


def test_a_pair_is_a_forced_choice_unless_same_is_offered(launch):
    app = launch('method = "pairs"')
    client = joined(app)
    question = client.get("/api/question").json
    assert (question["kind"], len(question["cards"]), question["total"]) == ("pair", 2, 6)
    same = {"question": question["id"], "ranking": [[card["id"] for card in question["cards"]]]}
    assert refusal(client.post("/api/answer", json=same)) == (400, "invalid")
    finish(client)
    assert read_answers(app.study.folder)["rank"].tolist() == [2, 1] * 6
    assert "The choice was forced." in procedure(app.study)
    answer(joined(app := launch('method = "pairs"\n[design]\nties = true', name="same")), [(1, 2)])
    assert read_answers(app.study.folder)["rank"].tolist() == [1, 1]


@pytest.mark.parametrize("method", ["pairs", "acr", "dsis", "ccr"])
def test_simulated_people_prefer_the_better_stimuli(tmp_path, method):
    folder = make_study(tmp_path, f'method = "{method}"')
    simulate_answers(folder, 25)
    answers = read_answers(folder, simulated=True)
    merit = -answers["rank"] if method == "pairs" else answers["rating"]
    order = merit.groupby(answers["condition"]).mean().sort_values(ascending=False).index.tolist()
    assert order == ["reference", *CONDITIONS][0 if method == "acr" else 1 :]


def test_the_methods_text_says_what_was_added_half_way(launch):
    first = launch()
    finish(joined(first)), finish(joined(first))
    later = launch(conditions=[*CONDITIONS, "learned"])
    assert "learned" not in procedure(later.study)
    finish(joined(later))
    assert "After 2 participants, the study was extended by the condition learned," in procedure(later.study)


def test_a_study_that_began_with_one_page_a_source_goes_on_that_way(launch):
    app = launch("[design]\nmax_cards = 2\ncover_conditions = false\nsession_minutes = 0")
    finish(joined(app))
    launch.stop()
    with opened(app.study.folder) as db:
        db.execute(
            "UPDATE protocols SET fingerprint = 'older', settings = "
            """json_remove(settings, '$."design.cover_conditions"', '$."design.session_minutes"')"""
        )
    finish(joined(launch("[design]\nmax_cards = 2")))
    assert read_participants(app.study.folder)[["seat", "questions"]].values.tolist() == [[0, 4], [1, 4]]
    with pytest.raises(PointjuryError, match="cover_conditions was false and is now true"):
        launch("[design]\nmax_cards = 2\ncover_conditions = true")
