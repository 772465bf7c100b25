"""Clouds to train on: reading a folder of clouds and meshes, splitting it, and generating one."""

import hashlib
import os
import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pointjury import limits
from pointjury.arena.autoencoder.placement import Placement
from pointjury.arena.autoencoder.recipe import TARGET_POINTS, Recipe
from pointjury.arena.autoencoder.sampling import farthest_points
from pointjury.arena.sources import files_below
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.meshes import MESH_SUFFIXES, Mesh, read_mesh, sample_mesh, sample_to_grid
from pointjury.clouds.read import CLOUD_SUFFIXES, read_cloud
from pointjury.clouds.write import write_ply
from pointjury.errors import PointjuryError
from pointjury.kernels import CORES
from pointjury.progress import map_with_progress

FEWEST_CLOUDS = 3  # Batch normalisation needs two, and one is held out.
GRID_BITS = 10
# A PLY or OBJ file is a mesh if it has faces, and otherwise a cloud.
FACES = {".ply": re.compile(rb"element\s+face\s+0*[1-9]"), ".obj": re.compile(rb"^\s*f\s", re.MULTILINE)}

# Reading holds the interpreter's lock, so more threads than this only wait for each other.
THREADS = min(CORES, 4)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Paths within the folder, normalised clouds (clouds, TARGET_POINTS, 3), and why others were left out."""

    names: list[str]
    targets: NDArray[np.float32]
    skipped: list[str]

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(self.targets.data)
        digest.update(os.fsencode("\n".join(self.names)))
        return digest.hexdigest()

    def samples(self, points: int) -> NDArray[np.float32]:
        if points == TARGET_POINTS:
            return self.targets
        sample = partial(farthest_points, count=points)
        return np.stack(list(map_with_progress("Sampling", sample, self.targets, THREADS)))

    def split(self, recipe: Recipe) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Rows to train on, and rows to hold out. Models with one seed hold out the same clouds."""
        order = np.random.default_rng(recipe.seed).permutation(len(self.names))
        held = min(max(round(recipe.held_out * len(order)), 1), len(order) - 2)
        return np.sort(order[held:]), np.sort(order[:held])


def read_training_set(folder: str | Path) -> TrainingSet:
    """Every cloud and mesh below `folder`. A file that cannot be read is skipped."""
    folder = Path(folder)
    if not folder.is_dir():
        raise PointjuryError(f"{folder} is not a folder. Give a folder of clouds or meshes.")
    suffixes = {*CLOUD_SUFFIXES, *MESH_SUFFIXES}
    names = sorted(path.relative_to(folder).as_posix() for _, path in files_below(folder, suffixes))
    _check_count(len(names), f"{folder} holds")

    def read(name: str) -> NDArray[np.float32] | str:
        try:
            points = _read_shape(folder / name, seed=zlib.crc32(os.fsencode(name))).points
            return farthest_points(Placement.of(points).normalise(points), TARGET_POINTS)
        except (PointjuryError, OSError) as error:
            return str(error)

    outcomes = dict(zip(names, map_with_progress("Reading", read, names, THREADS), strict=True))
    clouds = {name: cloud for name, cloud in outcomes.items() if not isinstance(cloud, str)}
    skipped = [reason for reason in outcomes.values() if isinstance(reason, str)]
    if len(clouds) < FEWEST_CLOUDS:
        problem = (
            f"{folder} has {len(clouds)} usable clouds or meshes. Training needs at least {FEWEST_CLOUDS}."
        )
        raise PointjuryError("\n".join([problem, *skipped[:FEWEST_CLOUDS]]))
    return TrainingSet(list(clouds), np.stack(list(clouds.values())), skipped)


def write_training_shapes(
    folder: str | Path, makers: Mapping[str, Callable[[int], Mesh]], count: int, *, first: int = 0
) -> None:
    """Write shapes number `first` onwards, as 2048 points on a 10-bit grid, taking `makers` in turn.

    A shape's number is its seed, so ranges that do not overlap share no shape.
    """
    _check_count(count, "That makes")
    kinds = list(makers)

    def write(number: int) -> None:
        kind = kinds[number % len(kinds)]
        cloud = sample_to_grid(makers[kind](number), TARGET_POINTS, GRID_BITS, seed=number)
        write_ply(Path(folder, kind, f"{kind}-{number:07d}.ply"), Cloud(cloud.points, normals=cloud.normals))

    list(map_with_progress("Generating", write, range(first, first + count), THREADS))


def _read_shape(path: Path, seed: int) -> Cloud:
    suffix = path.suffix.lower()
    if suffix in MESH_SUFFIXES and (suffix not in FACES or FACES[suffix].search(path.read_bytes())):
        return sample_mesh(read_mesh(path, colour=False), TARGET_POINTS, seed=seed)
    return read_cloud(path)


def _check_count(count: int, subject: str) -> None:
    if count > limits.TRAINING_CLOUDS:
        raise PointjuryError(
            f"{subject} {count} shapes, over the limit of {limits.TRAINING_CLOUDS}. Use fewer."
        )
