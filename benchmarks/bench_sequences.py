"""Time and memory of `build` as a sequence grows from 1 frame to 300 frames of 800,000 points.

The frames are real ones (loot and its octree decode), moved by a few voxels. To spare the disk, ten of each
take turns. The camera stands, and the standard metrics are measured on every 31st frame.
"""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import POINTJURY, Result, run_process, unpack_real_study
from pointjury import init_study, read_cloud, write_ply

CONDITIONS = ("reference", "gpcc-octree-high")
DISTINCT = 10
SETTINGS = """
sequence = { camera = "stand", metrics_every = 31 }
analysis = { metrics = ["standard"] }
render = { engine = "cpu" }
"""


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        real = unpack_real_study(folder)
        for condition in CONDITIONS:
            cloud = read_cloud(real / condition / "loot.ply")
            for index in range(DISTINCT):
                moved = replace(cloud, points=cloud.points + np.float32([2 * index, 0, 0]))
                write_ply(folder / condition / f"{index}.ply", moved)
        costs = {length: run_process(*POINTJURY, "build", _study(folder, length)) for length in (1, 30, 300)}
        for length, cost in costs.items():
            growth = cost.peak_mb / costs[1].peak_mb
            yield Result(
                f"`build`, {length} frames",
                f"{cost.seconds:.0f} s, {cost.peak_mb:.0f} MB",
                figure=f"{growth:.2f}x the memory of one frame",
                goal="at most 2x",
                met=growth <= 2,
            )


def _study(folder: Path, length: int) -> Path:
    study = init_study(folder / f"study-{length}").folder
    for condition in CONDITIONS:
        (study.root / condition).mkdir()
        for frame in range(length):
            (study.root / condition / f"{frame}.ply").hardlink_to(
                folder / condition / f"{frame % DISTINCT}.ply"
            )
    rows = [f"loot,{condition},{condition}" for condition in CONDITIONS]
    study.stimuli.write_text("\n".join(["source,condition,path", *rows]), encoding="utf-8")
    study.config.write_text(SETTINGS, encoding="utf-8")
    return study.root
