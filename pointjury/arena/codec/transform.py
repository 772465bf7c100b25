"""Fitting a cloud to the coordinates that a codec wants, and bringing its output back."""

from typing import NamedTuple

import numpy as np

from pointjury.arena.codec.source import OpenSource
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.duplicates import merge_duplicates
from pointjury.clouds.precision import needs_float64

GRID_BITS = range(10, 17, 2)
DISTINCT_SHARE = 0.9
LARGEST_CELL = 2**21


class Transform(NamedTuple):
    """A codec's coordinates times `cell`, plus the origin, are the reference's."""

    x: float
    y: float
    z: float
    cell: float


def choose_transform(frames: OpenSource, grid: bool, grid_bits: int | None) -> Transform | None:
    """One transform that brings every frame to float32, and onto a grid if the codec wants one.

    Whole coordinates are never scaled. Others get `grid_bits`, or else the coarsest of GRID_BITS that
    keeps nine in ten of the first frame's points apart.
    """
    ends, wide, whole = [], False, grid
    for points in (frame.points for frame in frames):
        ends.append([(column.min(), column.max()) for column in points.T])  # Quicker than axis=0.
        wide = wide or (points.dtype != np.float32 and needs_float64(points))
        whole = whole and np.array_equal(points, np.rint(points))
    low, high = np.min(ends, axis=(0, 2)).astype(np.float64), np.max(ends, axis=(0, 2))
    side = float((high - low).max())
    whole = whole and side < LARGEST_CELL
    if (whole and low.min() >= 0 and low.max() + side < LARGEST_CELL) or (not grid and not wide):
        return None
    if whole or not grid:
        return Transform(low[0], low[1], low[2], 1.0)
    if not wide:
        low = low.astype(np.float32).astype(np.float64)  # It then takes half the room in the header.
    first = Cloud(frames[0].points)
    distinct = 0 if grid_bits else len(merge_duplicates(first))
    for bits in [grid_bits] if grid_bits else GRID_BITS:
        transform = Transform(low[0], low[1], low[2], float(np.float32((side or 1) / (2**bits - 1))))
        if grid_bits or len(apply_transform(first, transform, grid=True)) >= DISTINCT_SHARE * distinct:
            break
    return transform


def apply_transform(cloud: Cloud, transform: Transform | None, grid: bool) -> Cloud:
    """The cloud as its encoder gets it: float32 and without normals. Points that share a cell are merged."""
    if transform is None:
        return Cloud(cloud.points.astype(np.float32, copy=False), cloud.colours)
    points = (cloud.points - np.array(transform[:3])) / transform.cell
    if not grid or np.array_equal(points, cells := np.rint(points).clip(0)):
        return Cloud(points.astype(np.float32), cloud.colours)
    return merge_duplicates(Cloud(cells.astype(np.float32), cloud.colours))


def restore_points(points: np.ndarray, transform: Transform | None) -> np.ndarray:
    """A decoder's points (n, 3) in the reference's coordinates, as float32 unless that would blur them."""
    if transform is not None:
        points = points.astype(np.float64) * transform.cell + transform[:3]
    wide = points.dtype != np.float32 and needs_float64(points)
    return points.astype(np.float64 if wide else np.float32, copy=False)
