"""`metrics --no-views` against MPEG's pc_error on two threads, both as whole processes."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import POINTJURY, Cost, Result, best_of, need_program, run_process, unpack_real_study
from benchmarks.pc_error import disagreements, pc_error_command, pc_error_values
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import read_cloud
from pointjury.clouds.spatial.diameter import diameter
from pointjury.clouds.spatial.tree import build_tree
from pointjury.clouds.write import write_ply

CONDITIONS = ("draco", "gpcc-octree-low", "gpcc-octree-high", "gpcc-trisoup")
PEAKS = {"loot": 1023, "bunny": 511, "chair": 511, "guanyin": 255}


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from _scaling(folder)
        yield from _diameters()
        program, study = need_program("pc_error"), unpack_real_study(folder)
        for source, peak in PEAKS.items():
            reference = study / "reference" / f"{source}.ply"
            decoded = [study / condition / f"{source}.ply" for condition in CONDITIONS]
            yield _race(
                program,
                f"{source}, four decoded clouds",
                reference,
                decoded,
                peak,
                goal=5 if source == "loot" else 3,
            )
            # pc_error is quickest on the smallest decoded cloud, so that is the hardest pair to win.
            yield _race(program, f"{source}, one pair", reference, decoded[1:2], peak, goal=1)
        yield _data_set(program, study)
        for job, (reference, decoded, ascii) in _other_clouds(study).items():
            write_ply(folder / "a.ply", reference, ascii=ascii)
            write_ply(folder / "b.ply", decoded, ascii=ascii)
            yield _race(program, f"one pair, {job}", folder / "a.ply", [folder / "b.ply"], 1023, goal=1)


def _measure(reference: Path, decoded: list[Path], peak: float, repeats: int = 3) -> Cost:
    """The best of several runs, so that the one-off compilation is left out."""
    command = [*POINTJURY, "metrics", reference, *decoded, "--peak", peak, "--no-views", "--json"]
    return min((run_process(*command) for _ in range(repeats)), key=lambda cost: cost.seconds)


def _race(program: str, job: str, reference: Path, decoded: list[Path], peak: float, goal: float) -> Result:
    ours, seconds = _measure(reference, decoded, peak), 0.0
    for path, row in zip(decoded, json.loads(ours.output), strict=True):
        costs = [run_process(*pc_error_command(program, reference, path, peak)) for _ in range(2)]
        seconds += min(cost.seconds for cost in costs)
        if wrong := disagreements(row, pc_error_values(costs[0].output)):
            raise AssertionError(f"{job}: our values are not pc_error's: {wrong}")
    ratio = seconds / ours.seconds
    return Result(
        job, f"{ours.seconds:.2f} s", f"pc_error {seconds:.2f} s", f"{ratio:.1f}x", f"{goal}x", ratio >= goal
    )


def _data_set(program: str, study: Path) -> Result:
    pairs = [
        (f"reference/{name}.ply", f"{condition}/{name}.ply", peak)
        for name, peak in PEAKS.items()
        for condition in CONDITIONS
    ]
    (study / "pairs.csv").write_text(
        "\n".join(["reference,decoded,peak", *(",".join(map(str, pair)) for pair in pairs)])
    )
    with tempfile.TemporaryDirectory() as empty:
        ours = run_process(
            *POINTJURY, "metrics", study / "pairs.csv", "-o", Path(empty, "out.csv"), "--no-views"
        ).seconds
    theirs = sum(
        run_process(*pc_error_command(program, study / a, study / b, peak)).seconds for a, b, peak in pairs
    )
    return Result(
        "a table of 16 pairs",
        f"{ours:.2f} s",
        f"pc_error {theirs:.1f} s",
        f"{theirs / ours:.1f}x",
        "8x",
        theirs >= 8 * ours,
    )


def _other_clouds(study: Path) -> dict[str, tuple[Cloud, Cloud, bool]]:
    random = np.random.default_rng(0)
    loot, decoded = (read_cloud(study / name / "loot.ply") for name in ("reference", "gpcc-octree-high"))
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
    turned = Cloud((loot.points @ turn).astype(np.float32), loot.colours, loot.normals @ turn)
    noisy = decoded.points @ turn + random.normal(0, 0.5, decoded.points.shape)
    strays = decoded.points.copy()
    strays[::100] += random.normal(size=strays[::100].shape) * 10 ** random.uniform(
        2, 6, (len(strays[::100]), 1)
    )
    return {
        "off the grid": (turned, Cloud(noisy.astype(np.float32), decoded.colours), False),
        "1% far outliers": (loot, Cloud(strays, decoded.colours), False),
        "ASCII files": (loot, decoded, True),
    }


def _scaling(folder: Path) -> Iterator[Result]:
    costs = []
    for count in (1_000_000, 10_000_000):
        for seed, name in enumerate(("a.ply", "b.ply")):
            random = np.random.default_rng(seed)
            normals = _sphere(count, random)
            points = normals * (500 + random.normal(0, 0.05, (count, 1)).astype(np.float32))
            write_ply(folder / name, Cloud(points, random.integers(0, 256, (count, 3), np.uint8), normals))
        costs.append(_measure(folder / "a.ply", [folder / "b.ply"], 1023, repeats=2))
    small, large = costs
    ratio, times = large.seconds / small.seconds, f"{large.seconds:.1f} s against {small.seconds:.2f} s"
    yield Result(
        "10M-point pair against 1M, shuffled", times, "", f"{ratio:.1f}x the time", "about 10x", ratio < 13
    )
    yield Result(
        "10M-point pair, memory", f"{large.peak_mb / 1000:.1f} GB", "", "", "under 4 GB", large.peak_mb < 4000
    )


def _diameters() -> Iterator[Result]:
    sphere = _sphere(1_000_000, np.random.default_rng(0))
    for shape, points in {"sphere": sphere, "flat disc": sphere * np.float32([1, 1, 0])}.items():
        seconds = best_of(2, lambda points=points: diameter(build_tree(points)))
        yield Result(f"exact diameter of a 1M-point {shape}", f"{seconds:.2f} s")


def _sphere(count: int, random: np.random.Generator) -> np.ndarray:
    points = random.standard_normal((count, 3), np.float32)
    return points / np.linalg.norm(points, axis=1, keepdims=True)
