"""The demo's sources and their stimuli."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import trimesh
from numpy.typing import NDArray

from pointjury.arena.codec.draco import Draco, DracoOptions
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.meshes import to_grid
from pointjury.demo.distortions import DISTORTIONS, keep
from pointjury.demo.figures import figure
from pointjury.demo.motion import dancing
from pointjury.demo.paints import bake_light, plaid, streaked
from pointjury.demo.shapes import FABRICS, WOODS, chair
from pointjury.study.build.manifest import REFERENCE

CELL = 0.0034  # Metres between a figure's points at full detail: about a pixel of a frame.
GRID_BITS = 12
FRAME_RATE = 10
MOVING_CELLS = 2  # A moving figure is this much coarser, since it is made once for each frame.
COARSE_BITS, FINE_BITS = 7, 9
DRACO = ("draco-coarse", "draco-sparse")
CONDITIONS = (*DRACO, *DISTORTIONS)


@dataclass(frozen=True)
class DemoSource:
    name: str
    group: str
    make: Callable[[float], Cloud]  # From the distance between points.
    coloured: bool
    frames: int = 1  # With more, it dances.


def _chair(seed: int, back: str, legs: str, arms: bool, cell: float) -> Cloud:
    mesh = chair(seed, back=back, legs=legs, arms=arms)
    points, faces = _lattice(mesh, 0.66 * cell)
    weights = trimesh.triangles.points_to_barycentric(mesh.triangles[faces], points).clip(0, 1)
    normals = trimesh.util.unitize(np.einsum("nk,nkd->nd", weights, mesh.vertex_normals[mesh.faces[faces]]))
    materials = np.asarray(mesh.visual.face_colors)[faces, :3]  # type: ignore[union-attr]
    paints = {wood: streaked(wood, (0.03, 0.1, 0.05), 0.03) for wood in WOODS}
    paints |= {cloth: plaid(cloth, np.add(cloth, 60), (246, 232, 200), 0.11) for cloth in FABRICS}
    colours = materials.astype(float)
    for material, paint in paints.items():
        made_of = (materials == material).all(axis=1)
        colours[made_of] = paint(points[made_of], normals[made_of])
    return Cloud(points, bake_light(points, normals, colours), normals.astype(np.float32))


def _lattice(mesh: trimesh.Trimesh, cell: float) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Where the lines of a grid meet the surface, and on which faces. Smoother than voxels or a sample."""
    points, faces = trimesh.sample.sample_surface(mesh, int(5 * mesh.area / cell**2), seed=0)[:2]
    cells, facing = np.rint(points / cell), np.abs(mesh.face_normals).argmax(axis=1)[faces]
    # One point is kept for each cell and axis.
    _, kept = np.unique(cells @ (4, 4e4, 4e8) + facing, return_index=True)
    snapped, normals = cells[kept] * cell, mesh.face_normals[faces[kept]]
    axis = (np.arange(len(kept)), facing[kept])  # Each point moves along its grid line, back onto its face.
    snapped[axis] += ((points[kept] - snapped) * normals).sum(axis=1) / normals[axis]
    return snapped, faces[kept]


SOURCES = (
    DemoSource("waver", "coloured", partial(figure, "waver"), True),
    DemoSource("armchair", "coloured", partial(_chair, 13, "padded", "tapered", True), True),
    DemoSource("walker", "colourless", partial(figure, "walker"), False),
    DemoSource("windsor-chair", "colourless", partial(_chair, 3, "hoop", "turned", False), False),
    DemoSource("moving-dancer", "coloured", partial(figure, "dancer"), True, frames=10),
)


def references(source: DemoSource, detail: float = 1.0) -> Iterable[Cloud]:
    """The frames of a source's reference. At a `detail` under 1, its points lie further apart."""
    if source.frames > 1:
        return dancing(to_grid(source.make(MOVING_CELLS * CELL / detail), GRID_BITS), source.frames)
    cloud = to_grid(source.make(CELL / detail), GRID_BITS)
    return [cloud if source.coloured else replace(cloud, colours=None)]


def stimuli(reference: Cloud, name: str) -> Iterator[tuple[str, Cloud, bytes | None]]:
    """The reference and each of CONDITIONS, with its bitstream if it has one. `name` seeds the draws."""
    yield REFERENCE, reference, None

    # Two ways to spend the same bits: every point on a coarse grid, or some of them on a fine one.
    draco, rng = Draco(DracoOptions(merge=False), Path()), np.random.default_rng(list(name.encode()))
    coarse, order = draco.encode(reference, COARSE_BITS), rng.permutation(len(reference))
    count = len(reference) // 4
    for _ in range(5):
        sparse = draco.encode(keep(reference, order[:count]), FINE_BITS)
        if abs(len(sparse) / len(coarse) - 1) < 0.03:
            break
        count = int(count * (len(coarse) / len(sparse)) ** 1.2)
    for condition, bitstream in zip(DRACO, (coarse, sparse), strict=True):
        yield condition, draco.decode(bitstream, None), bitstream

    for condition, distort in DISTORTIONS.items():
        yield condition, distort(reference, rng, rng.uniform(0.75, 1.3)), None
