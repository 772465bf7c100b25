"""PCQM and point-to-distribution against their authors' programs.

All run as whole processes on two threads. `PCQM` must have its tables beside it, and the authors' build of
point-to-distribution, which they also call pc_error, must be on the PATH as `pc_error_p2d`.
"""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import numpy as np

from benchmarks.harness import POINTJURY, Cost, Result, need_data, need_program, run_process
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import read_cloud
from pointjury.clouds.write import write_ply


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from scaling(folder)
        reference, *decoded = irpc_loot(folder)
        yield from race("pcqm", reference, decoded)
        yield from race("p2d", reference, decoded)


def irpc_loot(folder: Path) -> list[Path]:
    """The reference and its three decodes as float32, which is all that the authors' programs read."""
    for name in (names := ("O10", "PCL_H", "PCL_M", "PCL_L")):
        shutil.unpack_archive(need_data(f"clouds/irpc/loot_{name}.zip"), folder)
        cloud = read_cloud(folder / f"loot_{name}.ply")
        write_ply(folder / f"{name}.ply", Cloud(cloud.points, cloud.colours))
    return [folder / f"{name}.ply" for name in names]


def race(key: str, reference: Path, decoded: list[Path]) -> Iterator[Result]:
    theirs = [_authors(key, reference, path) for path in decoded]
    for count, goal in ((1, 5), (len(decoded), 8 if key == "pcqm" else 5)):
        ours, seconds = _measure(key, reference, decoded[:count]), sum(cost for cost, _ in theirs[:count])
        for row, (_, value) in zip(json.loads(ours.output), theirs, strict=False):
            if abs(row[key] / value - 1) > 0.01:
                raise AssertionError(f"{key} is {row[key]}, and the authors' is {value}")
        job, ratio = f"{key} of loot, {count} decoded", seconds / ours.seconds
        yield Result(
            job,
            f"{ours.seconds:.2f} s",
            f"authors' {seconds:.1f} s",
            f"{ratio:.1f}x",
            f"{goal}x",
            ratio >= goal,
        )


def scaling(folder: Path) -> Iterator[Result]:
    costs = []
    for count, repeats in ((1_000_000, 2), (10_000_000, 1)):
        for seed, name in enumerate(("a.ply", "b.ply")):
            random = np.random.default_rng(seed)
            points = random.standard_normal((count, 3), np.float32)
            points *= 500 / np.linalg.norm(points, axis=1, keepdims=True)
            write_ply(folder / name, Cloud(points, (128 + 100 * np.sin(points / 9)).astype(np.uint8)))
        keys = "pcqm,pointssim,graphsim,p2d,plane_to_plane"
        costs.append(_measure(keys, folder / "a.ply", [folder / "b.ply"], repeats))
    small, large = (f"{cost.seconds:.0f} s, {cost.peak_mb / 1000:.1f} GB" for cost in costs)
    ratio = costs[1].seconds / costs[0].seconds
    yield Result(
        "the five perceptual metrics, 10M points against 1M",
        f"{large} against {small}",
        "",
        f"{ratio:.1f}x the time",
        "about 10x",
        ratio < 13,
    )


def _measure(keys: str, reference: Path, decoded: list[Path], repeats: int = 2) -> Cost:
    command = [*POINTJURY, "metrics", reference, *decoded, "--metrics", keys, "--json"]
    return min((run_process(*command) for _ in range(repeats)), key=lambda cost: cost.seconds)


def _authors(key: str, reference: Path, decoded: Path) -> tuple[float, float]:
    """Their seconds and their value."""
    if key == "pcqm":
        program = Path(need_program("PCQM")).resolve()
        with chdir(program.parent):
            cost = run_process(program, reference, decoded, "-r", 0.004, "-knn", 20, "-rx", 2, "-fq")
    else:
        options = ["--color=1", "--resolution=1023", "--nbThreads=2"]
        cost = run_process(need_program("pc_error_p2d"), "-a", reference, "-b", decoded, *options)
    return cost.seconds, float(
        re.findall(r"(?:PCQM value is|mmdJointF +\(p2distr\)) ?: (\S+)", cost.output)[-1]
    )
