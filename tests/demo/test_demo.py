import re
import shutil
import subprocess
import sys
from urllib.request import urlopen

import DracoPy
import numpy as np
import pandas as pd
import pytest

from pointjury.clouds.read import read_cloud
from pointjury.demo.content import SOURCES
from pointjury.demo.study import make_demo
from pointjury.errors import PointjuryError
from pointjury.study.answers import read_answers
from pointjury.study.build.manifest import read_manifest
from pointjury.study.folder import StudyFolder
from tests.shapes import set_keys


@pytest.fixture
def demo(made_once, undrawn_figures):
    def make(folder):
        make_demo(folder, size=64, frames=4, report=False)
        set_keys(folder, bootstrap=50, metrics_every=10)
        make_demo(folder)

    return made_once("demo", make)


def test_the_demo_has_both_groups_and_nothing_that_would_spoil_a_study(demo):
    manifest = read_manifest(StudyFolder(demo))
    assert {(source.group, source.reference.coloured) for source in manifest.sources} == {
        ("coloured", True),
        ("colourless", False),
    }
    assert manifest.findings == []
    assert "simulated" in (demo / "report" / "index.html").read_text(encoding="utf-8").lower()
    assert read_answers(demo).empty
    assert read_answers(demo, simulated=True)["participant"].nunique() == 47


def test_the_draco_conditions_are_what_their_bitstreams_decode_to(demo):
    stimuli = pd.read_csv(demo / "stimuli.csv").dropna(subset="bitstream").query("source != 'moving-dancer'")
    assert len(stimuli) == 8
    for row in stimuli.itertuples():
        decoded = DracoPy.decode((demo / row.bitstream).read_bytes())
        assert np.array_equal(decoded.points, read_cloud(demo / row.path).points)


def test_a_second_run_mends_what_is_missing_and_keeps_what_the_user_did(demo, tmp_path):
    folder = shutil.copytree(demo, tmp_path / "copy")
    set_keys(folder, title='"Mine now"')
    lost = folder / "clouds" / "cracks" / "walker.ply"
    before, answers = lost.read_bytes(), (folder / "answers.db").read_bytes()
    lost.unlink()
    again = make_demo(folder)
    assert lost.read_bytes() == before
    assert again.build.redone == 0
    assert (folder / "answers.db").read_bytes() == answers
    assert "Mine now" in (folder / "study.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["study.toml", "thesis.tex"])
def test_a_folder_of_the_users_own_is_never_touched(tmp_path, name):
    (tmp_path / name).write_text("mine")
    for target in (tmp_path, tmp_path / name):
        with pytest.raises(PointjuryError, match="new or empty folder"):
            make_demo(target)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_one_figure_moves_and_keeps_its_feet_in_place(demo):
    first, later = (
        read_cloud(demo / f"clouds/reference/moving-dancer/moving-dancer_000{n}.ply") for n in (0, 3)
    )
    moved, height = np.linalg.norm(first.points - later.points, axis=1), first.points[:, 1]
    assert moved[height < 50].max() < 5 < 100 < moved[height > 2000].mean()


def test_another_method_needs_a_folder_of_its_own(demo, tmp_path, monkeypatch):
    with pytest.raises(PointjuryError, match="holds a demo of rank"):
        make_demo(demo, method="dsis")
    monkeypatch.setattr("pointjury.demo.study.SOURCES", SOURCES[-2:])  # A chair, and the figure that moves.
    made = make_demo(tmp_path, size=48, frames=2, method="DSIS", display="3d", report=False)
    assert (made.build.manifest.display, made.build.questions) == ("3d", 5)


@pytest.mark.slow
def test_the_command_gives_the_questionnaire_first_and_then_the_report(demo, tmp_path):
    shutil.copytree(demo, tmp_path / "demo-study", ignore=shutil.ignore_patterns("report"))
    command = [sys.executable, "-m", "pointjury", "demo", "--port", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            for name, content in (("Questionnaire", b"chairs and figures"), ("Sample report", b"Findings")):
                line = next(line for line in server.stdout if line.startswith(name))
                assert content in urlopen(re.search(r"http\S+", line)[0]).read()
        finally:
            server.terminate()
