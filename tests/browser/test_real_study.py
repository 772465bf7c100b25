"""The whole loop on real clouds, through the command line and the browser."""

import os
import shutil
from itertools import pairwise

import pandas as pd
import pytest
from playwright.sync_api import expect

from pointjury.study.analyze import analyze_study
from pointjury.study.build.manifest import read_manifest
from pointjury.study.folder import StudyFolder
from tests.server.serving import Server
from tests.shapes import unpack_frames

pytestmark = pytest.mark.slow

# POINTJURY_FULL_SIZE=1 leaves study.toml as `init` wrote it.
QUICK = """[render]
size = 96
frames = 4
[page]
min_view_seconds = 0
[analysis]
bootstrap = 50
metrics = ["standard"]
"""
QUICK_VIDEO = QUICK.replace("size = 96", "size = 64\nseconds = 0.2")
BEST_FIRST = ["draco", "gpcc-octree-high", "gpcc-trisoup", "gpcc-octree-low"]  # To the simulated person here.


@pytest.fixture(scope="module")
def real(real_study, cli, tmp_path_factory):
    """real(method, settings): the study, built. Each starts from the last one's build, to share its work."""
    made = []

    def build(method, settings):
        folder = StudyFolder(tmp_path_factory.mktemp("real") / "study")
        cli("init", folder.root, "--from", real_study, "--method", method)
        if not os.environ.get("POINTJURY_FULL_SIZE"):
            folder.config.write_text(f'method = "{method}"\n{settings}')
        if made:
            shutil.copytree(made[-1].build, folder.build, dirs_exist_ok=True)
        cli("build", folder.root)
        made.append(folder)
        return folder

    return build


def stimuli_by_url(folder):
    return {
        f"media/{stimulus.media.frames}": (source.name, stimulus.condition)
        for source in read_manifest(folder).sources
        for stimulus in source.stimuli
    }


def test_what_is_dragged_is_what_export_holds(real, cli, visit, tmp_path):
    folder = real("rank", QUICK)
    stimuli = stimuli_by_url(folder)
    dragged = []
    with Server(folder) as server:
        me = visit(server.url)
        me.begin()
        me.drag("A", 3)
        me.next.click()
        me.page.click("#part .primary")
        asking = me.reach_question()
        while asking:
            question = me.page.request.get(server.url + "api/question").json()
            for card, pixels in zip(question["cards"], me.pixels("#board canvas")[-4:], strict=True):
                turn = unpack_frames((folder.build / card["frames"]).read_bytes())
                assert (turn == pixels).all(axis=(1, 2, 3)).any()
            me.drag("A", 3)
            assert me.order() == "BCAD"  # A 3-cycle, which differs from its inverse.
            for rank, position in enumerate((2, 3, 1, 4), start=1):
                source, condition = stimuli[question["cards"][position - 1]["frames"]]
                dragged.append([question["criterion"], source, condition, rank, position])
            asking = me.send()

    cli("simulate", folder.root, "--participants", 12)
    cli("export", folder.root, "-o", tmp_path / "answers.csv")
    exported = pd.read_csv(tmp_path / "answers.csv")
    assert len(dragged) == 2 * 4 * 4
    columns = ["criterion", "source", "condition", "rank", "shown_position"]
    assert sorted(exported[columns].to_numpy().tolist()) == sorted(dragged)
    cli("analyze", folder.root, "--simulated")
    scores = pd.read_csv(folder.report / "scores.csv")
    assert set(scores["condition"]) == {condition for _, condition in stimuli.values()}
    assert not pd.read_csv(folder.report / "correlations.csv").empty


@pytest.mark.parametrize(("method", "training", "questions"), [("dsis", "513", 16), ("pairs", "21", 24)])
def test_as_video_from_consent_to_the_report(real, visit, method, training, questions):
    folder = real(method, QUICK_VIDEO)
    stimuli = stimuli_by_url(folder)
    sources = []
    with Server(folder) as server:
        me = visit(server.url)
        me.begin()
        for key in training:
            expect(me.page.locator("#count")).to_have_text("Practice question")
            me.reach_question()
            me.page.keyboard.press(key)
        while me.reach_question():
            cards = me.page.request.get(server.url + "api/question").json()["cards"]
            shown = [stimuli[card["frames"]] for card in cards]
            places = [BEST_FIRST.index(condition) for _, condition in shown]
            sources.append(shown[0][0])
            me.press(str(5 - places[0] if method == "dsis" else 1 + places.index(min(places))))

    assert len(sources) == questions and all(a != b for a, b in pairwise(sources))
    analyze_study(folder)
    assert (folder.report / "index.html").exists()
    for _, scores in pd.read_csv(folder.report / "scores.csv").groupby("source"):
        assert scores.sort_values("score", ascending=False)["condition"].tolist() == BEST_FIRST
