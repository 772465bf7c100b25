"""The one rule for point size: the width that just closes a cloud's surface."""

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.neighbours import nearest_neighbours

SAMPLES = 1000
NEIGHBOURS = 32
DIRECTIONS = 48
CLOSED_SHARE = 0.88  # Of the sampled points, those whose widest gap is to be covered.
STRAY = 3.0  # A point whose neighbours are this many times as far as is usual is an outlier.


def closing_width(positions: NDArray[np.float32]) -> float | None:
    """The side of the squares that close the surface of distinct points (3, n), or None for one point.

    Beside each sampled point, in its tangent plane, lies a widest empty circle. A square as wide as most of
    those circles closes a grid (1.4 spacings) and a random sample (2.5 spacings) alike, from any angle.
    A circle too wide for the neighbourhood is a crack or a rim. It is left out, so that it stays open.
    """
    if positions.shape[1] < 2:
        return None
    points = np.ascontiguousarray(positions.T).clip(-1e6, 1e6)  # Squares must fit in float32.
    sampled = points[np.linspace(0, len(points) - 1, min(SAMPLES, len(points))).astype(np.intp)]
    distances, found = nearest_neighbours(points, sampled, NEIGHBOURS + 1)
    touching, radii = float(np.median(distances[:, 1])), distances[:, -1]
    gaps = _widest_gaps(points[found[:, 1:]] - sampled[:, None])
    inside = (gaps <= radii) & (radii <= STRAY * np.median(radii))
    if not inside.any():
        return touching
    return max(touching, float(np.quantile(gaps[inside], CLOSED_SHARE)))


def _widest_gaps(offsets: NDArray[np.float32]) -> NDArray[np.float32]:
    """For each point's neighbours (m, k, 3), the diameter of the widest empty circle through the point."""
    centred = offsets - offsets.mean(axis=1, keepdims=True, dtype=np.float64)
    tangents = np.linalg.eigh(centred.transpose(0, 2, 1) @ centred)[1][:, :, 1:]
    flat = offsets @ tangents.astype(np.float32)
    angles = np.linspace(0, 2 * np.pi, DIRECTIONS, endpoint=False, dtype=np.float32)
    # Inversion about the point turns the circles through it into lines: a circle of diameter d is empty
    # when no inverted neighbour lies beyond 1 / d in its direction.
    squares = (flat**2).sum(axis=2, keepdims=True)
    beside = squares > 1e-6 * (offsets**2).sum(axis=2, keepdims=True)  # Not straight above or below.
    inverted = np.divide(flat, squares, out=np.zeros_like(flat), where=beside)
    nearest = (inverted @ np.stack([np.cos(angles), np.sin(angles)])).max(axis=1).min(axis=1)
    return 1 / np.maximum(nearest, 1e-30)
