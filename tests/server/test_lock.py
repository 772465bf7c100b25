import pytest

from pointjury.errors import PointjuryError
from pointjury.study.answers import read_answered_protocols, read_answers, read_participants
from pointjury.study.answers.backup import archive_answers
from pointjury.study.answers.database import opened
from pointjury.study.answers.lock import refuse_changes, seen_engine, seen_stimuli, sole_use
from tests.server.people import answer, boot, finish, joined, refusal
from tests.server.serving import ranked
from tests.server.studies import CONDITIONS, SOURCES

OTHER_PICTURES = {"changed": [("loot", "gpcc")]}


@pytest.mark.parametrize(
    ("settings", "build", "cause"),
    [
        ("", OTHER_PICTURES, "the pictures of loot under gpcc would change"),
        ("", {"changed": [("loot", "reference")]}, "loot under reference"),
        ("", {"conditions": ["vpcc", "gpcc", "Draco 2"]}, "soldier under draco was removed or renamed"),
        ("seed = 2", {}, "seed was 1 and is now 2"),
        ('criteria = ["quality"]', {}, "criteria was"),
        ("[design]\nties = false", {}, "design.ties was true and is now false"),
        ('[text]\nquality_question = "Which is worst?"', {}, "text.quality_question"),
        ('[[demographics]]\nkey = "age"\nlabel = "Shoe size?"', {}, "'age' was reworded"),
    ],
)
def test_a_change_of_meaning_is_refused_until_the_answers_are_archived(launch, settings, build, cause):
    app = launch()
    answer(joined(app))
    with pytest.raises(PointjuryError, match=f"(?s){cause}.*pointjury archive"):
        launch(settings, **build)
    archive_answers(app.study.folder)
    assert joined(launch(settings, **build)).name == "p0002"


def test_a_setting_that_a_later_release_adds_is_locked_and_keeps_the_seats(launch):
    app = launch()
    finish(joined(app))
    launch.stop()
    with opened(app.study.folder) as db:
        db.execute(
            "UPDATE protocols SET fingerprint = 'older', seating = 'older', "
            """settings = json_remove(settings, '$.method', '$."design.ties"')"""
        )
    with pytest.raises(PointjuryError, match="ties was true and is now false"):
        launch("[design]\nties = false")
    finish(joined(launch()))
    assert read_participants(app.study.folder)[["seat", "protocol"]].values.tolist() == [[0, 1], [1, 1]]


def test_the_engine_and_the_stimuli_are_recorded_and_kept(app):
    folder, manifest = app.study.folder, app.study.manifest
    assert (seen_stimuli(folder), seen_engine(folder)) == ({}, None)
    answer(joined(app))
    first = manifest.sources[0].stimuli[0]
    assert seen_stimuli(folder)["loot", "vpcc"] == (first.recipe, first.digest)
    assert len(seen_stimuli(folder)) == 8 and seen_engine(folder) == "cpu"
    with pytest.raises(PointjuryError, match="the engine was cpu"):
        refuse_changes(folder, app.study.config, manifest.model_copy(update={"engine": "open3d"}))


def test_harmless_changes_pass_and_each_person_keeps_their_consent_and_plan(launch):
    early = joined(launch('consent = "First"'))
    answer(early)
    early.application = app = launch(
        'consent = "Second"\ntitle = "New"\n[recruiting]\nmax_participants = 9',
        sources=[*SOURCES, "longdress"],
        conditions=[*CONDITIONS, "learned"],
    )
    finish(early), finish(joined(app))
    assert read_answers(app.study.folder).groupby("participant").size().tolist() == [4 * 3, 6 * 4]
    assert [protocol.consent for protocol in read_answered_protocols(app.study.folder)] == ["First", "Second"]


def test_someone_without_answers_locks_only_a_served_study_and_then_starts_again(launch):
    app = launch()
    client = joined(app, panel_id="5f3a")
    on_screen = ranked(client.get("/api/question").json)
    with sole_use(app.study.folder):
        assert seen_stimuli(app.study.folder)
    client.application = launch(**OTHER_PICTURES)
    assert refusal(client.post("/api/answer", json=on_screen)) == (401, "not_joined")
    assert boot(client)["state"] == "new"
    assert client.post("/api/join", json={"consent": True}).json["participant"] == "p0002"
    assert refusal(client.post("/api/answer", json=on_screen)) == (409, "wrong_question")


def test_rejoining_with_the_same_attempt_cannot_revive_a_page_of_other_pictures(launch):
    client = joined(launch(), attempt="a" * 16)
    on_screen = ranked(client.get("/api/question").json)
    again = joined(launch("seed = 2"), attempt="a" * 16)
    assert refusal(again.post("/api/answer", json=on_screen)) == (409, "wrong_question")
