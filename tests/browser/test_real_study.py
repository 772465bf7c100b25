"""The whole loop on real clouds, through the command line and the browser."""

import os

import pandas as pd

from pointjury.study.build.manifest import read_manifest
from pointjury.study.folder import StudyFolder
from tests.server.serving import Server
from tests.shapes import unpack_frames

# POINTJURY_FULL_SIZE=1 leaves study.toml as `init` wrote it.
QUICK = "[render]\nsize = 96\nframes = 4\n[page]\nmin_view_seconds = 0\n[analysis]\nbootstrap = 50"


def test_what_is_dragged_is_what_export_holds(real_study, cli, visit, tmp_path):
    folder = StudyFolder(tmp_path / "study")
    cli("init", folder.root, "--from", real_study)
    if not os.environ.get("POINTJURY_FULL_SIZE"):
        folder.config.write_text(QUICK)
    cli("build", folder.root)
    stimuli = {
        f"media/{stimulus.media.frames}": (source.name, stimulus.condition)
        for source in read_manifest(folder).sources
        for stimulus in source.stimuli
    }

    dragged = []
    with Server(folder) as server:
        me = visit(server.url)
        me.begin()
        me.drag("B", 1)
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
