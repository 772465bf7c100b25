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
from pointjury.demo.study import make_demo
from pointjury.errors import PointjuryError
from pointjury.study.answers import read_answers
from pointjury.study.build.manifest import read_manifest
from pointjury.study.folder import StudyFolder
from tests.shapes import set_keys


@pytest.fixture(scope="module")
def demo(made_once):
    return made_once("demo", lambda folder: make_demo(folder, size=64, frames=4))


def test_the_demo_has_the_four_groups_and_nothing_that_would_spoil_a_study(demo):
    manifest = read_manifest(StudyFolder(demo))
    assert {(source.group, source.reference.coloured) for source in manifest.sources} == {
        ("coloured avatars", True),
        ("coloured objects", True),
        ("colourless avatars", False),
        ("colourless objects", False),
    }
    assert manifest.findings == []
    assert "simulated" in (demo / "report" / "index.html").read_text(encoding="utf-8").lower()
    assert read_answers(demo).empty
    assert read_answers(demo, simulated=True)["participant"].nunique() == 47


def test_the_draco_conditions_are_what_their_bitstreams_decode_to(demo):
    stimuli = pd.read_csv(demo / "stimuli.csv").dropna(subset="bitstream")
    assert len(stimuli) == 16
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


def test_the_command_ends_with_links_that_work(demo, tmp_path):
    shutil.copytree(demo, tmp_path / "demo-study")
    command = [sys.executable, "-m", "pointjury", "demo", "--port", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            printed = "".join(server.stdout.readline() for _ in range(5))
            links = dict(re.findall(r"(Questionnaire|Sample report) +(http\S+)", printed))
            assert b"chairs and figures" in urlopen(links["Questionnaire"]).read()
            assert (
                urlopen(links["Sample report"]).read()[-9999:]
                == (demo / "report/index.html").read_bytes()[-9999:]
            )
        finally:
            server.terminate()
