"""The two solids that furniture is made of: rods along a curve, and rounded slabs."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import trimesh
from numpy.typing import ArrayLike, NDArray

AROUND = 16
ALONG = 24

Colour = tuple[int, int, int]


@dataclass(frozen=True)
class Part:
    """A closed surface as rings of vertices (rings, around, 3), of which the first and last are points."""

    rings: NDArray[np.float64]
    colour: Colour

    def mirrored(self) -> "Part":
        return Part(self.rings[:, ::-1] * (-1, 1, 1), self.colour)

    def moved(self, offset: ArrayLike, *, lean: float = 0.0) -> "Part":
        """Leant backwards about the x axis by `lean` radians, then shifted."""
        cos, sin = np.cos(lean), np.sin(lean)
        return Part(self.rings @ np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]]) + offset, self.colour)


def curve(*controls: ArrayLike, steps: int = ALONG) -> NDArray[np.float64]:
    """The Bezier curve of some control points. Two give a straight line."""
    t = np.linspace(0, 1, steps)[:, None]
    points = [np.asarray(control, float) for control in controls]
    while len(points) > 1:
        points = [(1 - t) * a + t * b for a, b in pairwise(points)]
    return points[0]


def rod(
    path: NDArray[np.float64], radii: ArrayLike, colour: Colour, *, squareness: float = 2, flat: float = 1
) -> Part:
    """A rod along `path`, whose radius passes evenly through `radii`.

    Its section is round at a `squareness` of 2 and nearly square at 8. `flat` stretches it upwards, or
    sideways for a rod that stands.
    """
    tangents = trimesh.util.unitize(np.gradient(path, axis=0))
    wide = np.array([1.0, 0, 0]) if abs(tangents[0, 1]) > 0.6 else np.array([0, 1.0, 0])
    firsts = np.empty_like(path)
    for i, tangent in enumerate(tangents):  # Carrying the section along keeps it from twisting.
        wide = wide - wide @ tangent * tangent
        firsts[i] = wide = wide / np.linalg.norm(wide)
    profile = np.atleast_1d(np.asarray(radii, float))
    radius = np.interp(np.linspace(0, 1, len(path)), np.linspace(0, 1, len(profile)), profile)
    u, v = _outline(np.linspace(0, 2 * np.pi, AROUND, endpoint=False), squareness)
    section = flat * u[:, None] * firsts[:, None] + v[:, None] * np.cross(tangents, firsts)[:, None]
    rings = path[:, None] + radius[:, None, None] * section
    ends = np.broadcast_to(path[[0, -1], None], (2, AROUND, 3))
    return Part(np.concatenate([ends[:1], rings, ends[1:]]), colour)


def slab(
    size: ArrayLike, colour: Colour, *, corners: float = 8, edges: float = 4, bow: float = 0, taper: float = 0
) -> Part:
    """A slab of `size` (x, y, z) about the origin, rounded in its thinnest direction by `edges`.

    `corners` is the squareness of its outline. `bow` brings its sides forward, and `taper` widens its far
    end: the front of a seat or the top of a back.
    """
    half = np.asarray(size, float) / 2
    u, v = _outline(np.linspace(0, 2 * np.pi, 4 * AROUND, endpoint=False), corners)
    out, through = _outline(np.linspace(-np.pi / 2, np.pi / 2, 17), edges)
    x, far, through = np.broadcast_arrays(out[:, None] * u, out[:, None] * v, through[:, None])
    y, z = (-through, far) if half[1] < half[2] else (far, through)
    rings = np.stack([x * (1 + taper * far), y, z], axis=-1) * half
    rings[..., 2] += bow * x**2
    return Part(rings, colour)


def assemble(parts: list[Part]) -> trimesh.Trimesh:
    """One mesh with a colour a face."""
    vertices, faces, colours, first = [], [], [], 0
    for part in parts:
        rings, around = part.rings.shape[:2]
        here = first + np.arange(rings * around).reshape(rings, around)
        beside = np.roll(here, -1, axis=1)
        lower = np.stack([here[1:-1], beside[1:-1], beside[2:]], axis=-1)
        upper = np.stack([here[:-2], beside[1:-1], here[1:-1]], axis=-1)
        faces.append(np.concatenate([lower, upper]).reshape(-1, 3))
        vertices.append(part.rings.reshape(-1, 3))
        colours.append(np.tile(np.array([*part.colour, 255], np.uint8), (len(faces[-1]), 1)))
        first += rings * around
    return trimesh.Trimesh(
        np.concatenate(vertices), np.concatenate(faces), face_colors=np.concatenate(colours), process=False
    )


def _outline(angles: NDArray, squareness: float) -> tuple[NDArray, NDArray]:
    """Points of a superellipse."""
    cos, sin = np.cos(angles), np.sin(angles)
    length = (np.abs(cos) ** squareness + np.abs(sin) ** squareness) ** (1 / squareness)
    return cos / length, sin / length
