"""Finding the clouds and the sequences under a folder."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pointjury.clouds.read import read_cloud
from pointjury.clouds.sequence import cloud_files, frame_files, frame_numbers, pattern_of, sequence_name
from pointjury.errors import PointjuryError

COMPARED_PAIRS = 4
SAMPLES = 20_000
MOTION = 0.04  # Of the diagonal: how far nine points in ten may move from one frame to the next.
LOOSE_FRAMES = 3  # Fewer numbered clouds outside a folder of their own are taken for sources.


def find_sequences(folder: Path, *, assume: bool = False) -> dict[str, Path]:
    """The sequences under `folder`, each as a folder or a pattern, by a name such as `people/loot`.

    Data sets number their clouds too (chair_0001.ply), so numbered clouds are frames only if each looks like
    the one before it. With `assume` the names alone decide, and no cloud is read.
    """
    found = {}
    for parent, subfolders, _ in os.walk(folder, followlinks=True):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        place = Path(parent)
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
    """Whether each of a few of the files looks like the one after it."""
    starts = np.unique(np.linspace(0, len(files) - 2, COMPARED_PAIRS).astype(int))
    try:
        return all(_alike(_sample(files[start]), _sample(files[start + 1])) for start in starts)
    except PointjuryError:  # Whatever reads that cloud for its own sake will name its fault.
        return False


def _sample(path: Path) -> np.ndarray:
    """Centred, so that something that travels fast still looks like itself."""
    points = read_cloud(path).points
    picked = np.random.default_rng(0).choice(len(points), min(len(points), SAMPLES), replace=False)
    points = points[picked].astype(np.float64)
    return points - points.mean(axis=0)


def _alike(first: np.ndarray, second: np.ndarray) -> bool:
    from scipy.spatial import KDTree

    diagonal = np.linalg.norm(np.ptp(np.quantile(first, [0.01, 0.99], axis=0), axis=0))
    moved = [KDTree(to).query(of)[0] for of, to in ((first, second), (second, first))]
    return bool(np.quantile(np.concatenate(moved), 0.9) <= MOTION * diagonal)
