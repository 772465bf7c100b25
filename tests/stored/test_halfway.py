"""A study that 0.1.0 built and served, with one scripted participant finished and one half-way.

Beside it lie that release's export and scores, and the cookie and next question of the second person.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import pointjury as pj
from tests.shapes import blob

STORED = Path(__file__).with_name("version-1-halfway")
SCORES = ["criterion", "source", "condition", "rankings", "log_worth", "worth", "se", "low", "high"]


@pytest.fixture
def study(tmp_path):
    shutil.unpack_archive(STORED / "study.tar.xz", tmp_path / "study")
    path = tmp_path / "study/study.toml"
    path.write_text(path.read_text("utf-8").replace("[analysis]", '[analysis]\nmetrics = ["cd"]'), "utf-8")
    return tmp_path / "study"


def media(study):
    return {path.name: path.read_bytes() for path in (study / "build/media").iterdir()}


def assert_scores_as_before(study):
    report = pj.analyze_study(study)
    before = pd.read_csv(STORED / "scores.csv")[SCORES]
    pd.testing.assert_frame_equal(pd.read_csv(study / "report/scores.csv")[SCORES], before, atol=1e-6)
    return report


def test_it_exports_scores_and_serves_as_before(study, tmp_path):
    before = pd.read_csv(STORED / "answers.csv")
    pj.export_answers(study, tmp_path / "answers.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "answers.csv")[before.columns], before)
    report = assert_scores_as_before(study)
    page = report.page.read_text("utf-8")
    assert not report.warnings and "drawn by pointjury 0.1.0" in page and "the nearest point" in page

    files, held = media(study), json.loads((STORED / "next.json").read_text("utf-8"))
    pj.build_study(study)
    assert media(study) == files
    app = pj.create_app(study)
    client = app.test_client()
    for name, value in held["cookies"].items():
        client.set_cookie(name, value)
    question = client.get("/api/question").json
    assert {key: question[key] for key in held["question"]} == held["question"]
    assert client.get(question["cards"][0]["frames"]).data in files.values()
    while not question.get("done"):
        ranking = [[card["id"]] for card in question["cards"]]
        assert client.post("/api/answer", json={"question": question["id"], "ranking": ranking}).json[
            "stored"
        ]
        question = client.get("/api/question").json
    app.extensions["pointjury"].store.close()
    assert pj.read_participants(study)["answered"].tolist() == [4, 4]


def test_it_gets_no_new_picture_until_its_answers_are_set_aside(study):
    files = media(study)
    pj.write_ply(study / "new.ply", blob(step=6))
    with (study / "stimuli.csv").open("a") as table:
        table.write("plain,new,new.ply\n")
    with pytest.raises(
        pj.PointjuryError, match=r"'new' of 'plain' would need a new picture.*pointjury archive"
    ):
        pj.build_study(study)
    assert media(study) == files
    pj.archive_answers(study)
    with pytest.raises(pj.PointjuryError, match=r"drawn by pointjury 0\.1\.0.*pointjury build"):
        pj.create_app(study)
    assert pj.build_study(study).redone == 9
    assert media(study).keys().isdisjoint(files)


def test_its_answers_reach_a_report_without_the_build(study):
    shutil.rmtree(study / "build")
    path = study / "clouds/mid/plain.ply"
    path.write_bytes(path.read_bytes().replace(b"element", b"comment saved again\nelement", 1))
    with pytest.raises(pj.PointjuryError, match="restore build/"):
        pj.build_study(study)
    assert "is lost" in assert_scores_as_before(study).warnings[0]
    assert pd.read_csv(study / "report/correlations.csv")["metric"].eq("cd").any()
