"""A cloud made ready for measuring, in the coordinates that its reference sets."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.duplicates import group_duplicates, mean_colours
from pointjury.clouds.grid import Grid
from pointjury.clouds.precision import central_point, is_far_from_origin, needs_float64
from pointjury.clouds.spatial.tree import Tree, build_tree

TEN_BITS = 1023
# Decoders put points at simple fractions of a voxel: halves and quarters, or G-PCC's 4/3, 8/7 and 16/15.
SUBDIVISIONS = (7, 15, 16)


@dataclass(frozen=True, eq=False)
class Surface:
    """Distinct points in a tree, with their colours and normals in the tree's order."""

    tree: Tree
    colours: NDArray[np.uint8] | None
    normals: NDArray[np.float32] | None
    rows: NDArray[np.uint32] | None = None  # Where duplicates merged, each original point's row in the tree.


class Coordinates(NamedTuple):
    """Both clouds are measured as (points - origin) / scale, rounded to `dtype`.

    A grid of whole numbers stays as it is, in pc_error's float32. One in another unit is turned back into
    whole numbers, since rounding has broken the ties between its equally near points.
    """

    origin: NDArray[np.float64] | None
    scale: float
    dtype: type[np.floating]
    voxel: float  # After scaling: the grid's step or, without one, that of a 10-bit grid of the same size.
    on_grid: bool
    snap: float | None = None  # After scaling, how far a coordinate of the reference may be from its grid.

    def place(self, points: NDArray[np.floating]) -> NDArray[np.floating]:
        if self.origin is None:
            return points.astype(self.dtype, copy=False)
        placed = (points - self.origin) / self.scale
        if self.snap is not None:
            tolerance = 2 * self.snap + np.finfo(np.float32).eps * np.abs(placed)
            for parts in SUBDIVISIONS:
                nearest = np.rint(placed * parts) / parts
                np.copyto(placed, nearest, where=np.abs(placed - nearest) <= tolerance)
        return placed.astype(self.dtype, copy=False)


def working_coordinates(points: NDArray[np.floating], grid: Grid | None) -> Coordinates:
    """The coordinates for a reference with these `points`, which lie on `grid`."""
    if grid and (grid.error or math.log2(grid.step) % 1 or grid.step < 1 or (grid.corner % 1).any()):
        snap = grid.error / grid.step
        if is_far_from_origin(points):
            return Coordinates(grid.corner, grid.step, np.float64, 1.0, True, snap)
        # The grid's node nearest to zero, so that float32 rounds decoded points as it would in whole numbers.
        origin = grid.corner - grid.step * np.rint(grid.corner / grid.step)
        return Coordinates(origin, grid.step, np.float32, 1.0, True, snap)
    voxel = grid.step if grid else _usual_extent(points) / TEN_BITS
    if needs_float64(points):
        return Coordinates(central_point(points), 1.0, np.float64, voxel, bool(grid))
    return Coordinates(None, 1.0, np.float32, voxel, bool(grid))


def _usual_extent(points: NDArray[np.floating]) -> float:
    """The longest side between percentiles, so that stray points do not set it."""
    return float(np.ptp(np.percentile(points, [1, 99], axis=0), axis=0).max())


def prepare_surface(cloud: Cloud, coordinates: Coordinates) -> Surface:
    """Duplicates merge as in pc_error: after rounding, with the first normal and the floored mean colour."""
    points = coordinates.place(cloud.points)
    firsts, groups = group_duplicates(points)
    tree = build_tree(points.take(firsts, axis=0))
    kept = firsts[tree.order]
    colours = None if cloud.colours is None else cloud.colours.take(kept, axis=0)
    normals = None if cloud.normals is None else np.asarray(cloud.normals, np.float32).take(kept, axis=0)
    if len(firsts) == len(points):
        return Surface(tree, colours, normals)
    places = np.empty(len(firsts), np.uint32)
    places[tree.order] = np.arange(len(firsts))
    rows = places[groups]
    means = None if cloud.colours is None else mean_colours(cloud.colours, rows).astype(np.uint8)
    return Surface(tree, means, normals, rows)


def restore_duplicates(surface: Surface, colours: NDArray[np.uint8] | None) -> Surface:
    """Every point again, with the `colours` that it was read with, in an order that is not the file's."""
    if surface.rows is None or colours is None:
        return surface
    # A hash orders the colours of one place, so that the first of them favours no hue or brightness.
    packed = colours.astype(np.uint32) @ np.array([1, 1 << 8, 1 << 16], np.uint32)
    lots = (packed ^ surface.rows) * np.uint32(0x9E3779B1)
    order = np.argsort(surface.rows.astype(np.uint64) << 32 | lots)
    tree = build_tree(surface.tree.points.take(surface.rows[order], axis=0))
    return Surface(tree, colours.take(order[tree.order], axis=0), None)


def default_peak(points: NDArray[np.floating], grid: Grid | None) -> float:
    """2^b - 1 steps for a grid of b bits, else the largest extent."""
    extent = max(float(axis.max()) - float(axis.min()) for axis in points.T)
    if grid is None:
        return extent
    corner, top = grid.corner / grid.step, round(float(points.max()) / grid.step)
    # A grid counts from zero, unless it misses zero, is centred on it, or lies far out as a map's does.
    misses_zero = np.abs(corner - np.rint(corner)).max() > 0.05
    if misses_zero or corner.min() < -0.5 or (top >= 1 << 16 and is_far_from_origin(points)):
        top = round(extent / grid.step)
    return (2 ** max(top.bit_length(), 1) - 1) * grid.step
