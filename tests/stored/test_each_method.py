"""A study of format 2 with each method. The folder beside this file is never edited.

All share one build of tests/shapes.py's clouds. Each has five scripted participants, a check of brightness, a
gold question, a trap and a repeat. The second person is left out, and the fifth has given three answers.
Beside each lie the export and the scores that it gave when it was stored.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import pointjury as pj
from pointjury.study.live_scores import live_scores
from pointjury.study.loading import load_study
from tests.server.people import joined
from tests.server.serving import ranked

STORED = Path(__file__).with_name("version-2")
STIMULUS = ["criterion", "source", "condition"]


@pytest.fixture(params=["rank", "pairs", "acr", "dsis", "ccr"])
def study(request, tmp_path):
    study = shutil.copytree(STORED / request.param, tmp_path / "study")
    with closing(sqlite3.connect(study / "answers.db")) as db:
        db.executescript((study / "answers.sql").read_text(encoding="utf-8"))
    return study


def test_it_exports_and_scores_as_before_without_its_build(study, tmp_path):
    before = pd.read_csv(study / "answers.csv")
    now = pd.read_csv(pj.export_answers(study, tmp_path / "answers.csv"))
    pd.testing.assert_frame_equal(now[before.columns], before)

    before = pd.read_csv(study / "scores.csv", index_col=STIMULUS)["estimate"]
    now = {
        (fit["criterion"], fit["source"], score["condition"]): score["estimate"]
        for fit in live_scores(study)
        for score in fit["scores"]
    }
    assert now == pytest.approx(before.to_dict(), abs=1e-6)

    data = load_study(study).data
    assert data.excluded == {"p0002": "Wore sunglasses"}
    assert data.people["check_brightness_passed"].tolist() == [True, False, True, True]
    assert data.metrics["d1_psnr"].count() == 6


def test_the_person_who_was_half_way_can_finish(study):
    shutil.unpack_archive(STORED / "build.tar.xz", study)
    app = pj.create_app(study)
    with closing(app.extensions["pointjury"].store):
        client = joined(app, panel_id="panel-5")
        question = client.get("/api/question").json
        assert question["number"] == 4
        while not question.get("done"):
            vote = {"rating": question["scale"][0]["value"]} if "scale" in question else {}
            assert client.post("/api/answer", json=ranked(question) | vote).json["stored"]
            question = client.get("/api/question").json
    assert pj.read_participants(study)["finished"].tolist() == [True] * 5
