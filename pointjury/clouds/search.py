"""Finding the clouds and the sequences under a folder."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from pointjury.clouds.read import read_cloud
from pointjury.clouds.sequence import cloud_files, frame_files, frame_numbers, pattern_of, sequence_name
from pointjury.errors import PointjuryError

COMPARED_PAIRS = 4
SAMPLES = 20_000
SLIGHT = 0.018  # A real capture changes by 0.005 a frame, and two chairs differ by 0.02 to 0.1.
GROWING = 0.75  # In steady motion, the change over one frame is half of that over two.
LOOSE_FRAMES = 3  # Fewer numbered clouds outside a folder of their own are taken for sources.


def find_sequences(folder: Path, *, assume: bool = False) -> dict[str, Path]:
    """The sequences under `folder`, each as a folder or a pattern, by a name such as `people/loot`.

    Data sets number their clouds too (chair_0001.ply), so numbered clouds are frames only if each looks like
    the one before it. With `assume` the names alone decide, and no cloud is read.
    """
    found = {}
    for parent, subfolders, _ in os.walk(folder, followlinks=True):
        place = Path(parent)
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not (name.startswith(".") or place.resolve().is_relative_to((place / name).resolve()))
        )  # A link back to a folder above would be walked without end.
        for path in _numbered(place, may_be_whole=place != folder and not subfolders):
            if assume or moves_smoothly(frame_files(path)):
                named = path if path == place else place / sequence_name(path)
                found[named.relative_to(folder).as_posix()] = path
    return found


def _numbered(folder: Path, may_be_whole: bool) -> Iterator[Path]:
    files = cloud_files(folder)
    if may_be_whole and len(files) > 1 and frame_numbers(files):
        yield folder
        return
    alike = defaultdict(list)
    for file in files:
        alike[re.sub(r"\d+(?=\D*$)", "%d", file.name)].append(file)
    for frames in alike.values():
        if len(frames) >= LOOSE_FRAMES and frame_numbers(frames):
            yield pattern_of(frames)


def moves_smoothly(files: list[Path]) -> bool:
    """Whether each cloud is nearly the one before it or, in faster motion, the change grows steadily."""
    sample = cache(lambda index: _sample(files[index]))

    def change(start: int, frames: int) -> float:
        return _distance(sample(start), sample(start + frames))

    def starts(frames: int) -> list[int]:
        return sorted({round(at) for at in np.linspace(0, len(files) - 1 - frames, COMPARED_PAIRS)})

    try:
        if all(change(start, 1) <= SLIGHT for start in starts(1)):
            return True
        return len(files) >= 5 and all(change(start, 1) < GROWING * change(start, 2) for start in starts(2))
    except PointjuryError:  # Whatever reads that cloud for its own sake will name its fault.
        return False


def _sample(path: Path) -> np.ndarray:
    """Centred, so that something that travels fast still looks like itself."""
    points = read_cloud(path).points
    picked = np.random.default_rng(0).choice(len(points), min(len(points), SAMPLES), replace=False)
    points = points[picked].astype(np.float64)
    return points - points.mean(axis=0)


def _distance(first: np.ndarray, second: np.ndarray) -> float:
    """How far nine points in ten are from the other cloud, beyond their own spacing, over the diagonal."""
    from scipy.spatial import KDTree

    diagonal = np.linalg.norm(np.ptp(np.quantile(first, [0.01, 0.99], axis=0), axis=0))
    trees = KDTree(first), KDTree(second)
    moved = np.concatenate([trees[1].query(first)[0], trees[0].query(second)[0]])
    spacing = np.median(trees[0].query(first, k=[2])[0])
    return float(max(np.quantile(moved, 0.9) - spacing, 0) / (diagonal or 1))
