"""Finding the voxel grid that a cloud lies on, whatever unit it was saved in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

FEWEST_GAPS = 8  # Fewer gaps between coordinates could be multiples of one step by chance.
ROUNDING = 1e-6  # Of a cloud's extent: what float32, or text with six digits, does to a coordinate.
FINEST_STEP = 20  # Times the rounding. Any cloud lies on a finer grid.


class Grid(NamedTuple):
    """The points are `corner + step * (whole numbers)`, give or take `error` in each coordinate."""

    corner: NDArray[np.float64]
    step: float
    error: float


def find_grid(points: NDArray[np.floating]) -> Grid | None:
    """The coarsest grid of cubes that holds all `points` (n, 3), or None. Whole numbers always lie on one."""
    levels = [np.unique(axis).astype(np.float64) for axis in points.T]
    corner = np.array([axis[0] for axis in levels])
    whole = all((axis == np.rint(axis)).all() for axis in levels)
    otherwise = Grid(corner, 1.0, 0.0) if whole else None
    gaps = [np.diff(axis) for axis in levels]
    if sum(map(len, gaps)) < FEWEST_GAPS:
        return otherwise
    longest = max(levels, key=np.ptp)
    largest = max(np.abs(axis).max() for axis in levels)
    rounding = ROUNDING * np.ptp(longest) + 2 * np.finfo(points.dtype).eps * largest
    smallest = np.concatenate(gaps).min()
    if smallest < FINEST_STEP * rounding:
        return otherwise
    # The smallest gap is the step, but only roughly. It is enough to count the steps along the longest side.
    step = float(np.ptp(longest) / np.rint(np.diff(longest) / smallest).sum())
    offsets = np.concatenate([axis - axis[0] for axis in levels])
    error = float(np.abs(offsets - step * np.rint(offsets / step)).max())
    return Grid(corner, step, error) if error <= rounding else otherwise
