"""Normals from the plane that best fits each point's nearest neighbours."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.duplicates import group_duplicates
from pointjury.clouds.neighbours import nearest_neighbours, nearest_rows
from pointjury.clouds.spatial.tree import Tree, build_tree
from pointjury.errors import PointjuryError
from pointjury.kernels import in_chunks, kernel

NEIGHBOURS = 16
SAME_PLACE = 1e-5  # Of a cloud's size. Text with six digits moves a point by less.


def estimate_normals(points: NDArray[np.floating], k: int = NEIGHBOURS) -> NDArray[np.float32]:
    """Unit normals (n, 3), each from the `k` nearest distinct points. Their signs mean nothing."""
    firsts, groups = group_duplicates(points)
    tree = build_tree(np.take(points, firsts, axis=0))
    normals = np.empty((len(firsts), 3), np.float32)
    normals[tree.order] = tree_normals(tree, k)
    return normals.take(groups, axis=0)


def with_normals(cloud: Cloud, other: Cloud, path: Path) -> Cloud:
    """`cloud` with the normals of `other`, which was read from `path` and has its points in any order."""
    if other.normals is None:
        raise PointjuryError(f"{path} has no normals. Name a file with x, y, z, nx, ny and nz.")
    if np.array_equal(cloud.points, other.points):
        return replace(cloud, normals=other.normals)
    common = np.result_type(cloud.points, other.points)
    distances, rows = nearest_neighbours(other.points.astype(common), cloud.points.astype(common))
    if missing := np.count_nonzero(distances > SAME_PLACE * np.ptp(cloud.points, axis=0).max()):
        raise PointjuryError(
            f"{path} lacks {missing:,} of the reference's points. Check that it is the right file."
        )
    return replace(cloud, normals=other.normals[rows[:, 0]])


def tree_normals(tree: Tree, k: int = NEIGHBOURS) -> NDArray[np.float32]:
    """`estimate_normals` for a tree of distinct points, in the order of its `points`."""
    if k < 3:
        raise ValueError("a plane needs k of at least 3")
    normals = np.empty(tree.points.shape, np.float32)

    def fit(part: slice) -> None:
        queries = tree.points[part]
        _fit_planes(tree.points, queries, nearest_rows(tree, queries, k)[1], normals[part])

    in_chunks(fit, len(normals))
    return normals


@kernel
def flattest_directions(covariances: np.ndarray) -> np.ndarray:
    """The unit normals (n, 3) of the planes with these covariances (n, 6): xx, xy, xz, yy, yz, zz."""
    normals = np.empty((len(covariances), 3))
    for i in range(len(normals)):
        xx, xy, xz, yy, yz, zz = covariances[i]
        normals[i, 0], normals[i, 1], normals[i, 2] = _flattest_direction(xx, xy, xz, yy, yz, zz)
    return normals


@kernel
def _fit_planes(points: np.ndarray, queries: np.ndarray, members: np.ndarray, normals: np.ndarray) -> None:
    count = members.shape[1]
    for i in range(len(queries)):
        sx = sy = sz = xx = xy = xz = yy = yz = zz = 0.0
        for j in range(count):
            other = points[members[i, j]]
            x = np.float64(other[0]) - queries[i, 0]
            y = np.float64(other[1]) - queries[i, 1]
            z = np.float64(other[2]) - queries[i, 2]
            sx, sy, sz = sx + x, sy + y, sz + z
            xx, xy, xz, yy, yz, zz = xx + x * x, xy + x * y, xz + x * z, yy + y * y, yz + y * z, zz + z * z
        xx, yy, zz = xx - sx * sx / count, yy - sy * sy / count, zz - sz * sz / count
        xy, xz, yz = xy - sx * sy / count, xz - sx * sz / count, yz - sy * sz / count
        normals[i, 0], normals[i, 1], normals[i, 2] = _flattest_direction(xx, xy, xz, yy, yz, zz)


@kernel
def _flattest_direction(xx: float, xy: float, xz: float, yy: float, yz: float, zz: float) -> tuple:
    """The unit eigenvector of a covariance matrix's smallest eigenvalue."""
    trace = xx + yy + zz
    if not trace > 0:
        return 0.0, 0.0, 1.0
    xx, xy, xz, yy, yz, zz = xx / trace, xy / trace, xz / trace, yy / trace, yz / trace, zz / trace
    minors = xx * yy + xx * zz + yy * zz - xy * xy - xz * xz - yz * yz
    determinant = xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz)
    # From zero, Newton's method climbs to the smallest root of the characteristic polynomial.
    root = 0.0
    for _ in range(40):
        slope = (3 * root - 2) * root + minors
        rest = determinant - ((root - 1) * root + minors) * root
        if slope < 1e-9 or rest < 1e-10 * slope:
            break
        root += rest / slope
    first, second, third = (xx - root, xy, xz), (xy, yy - root, yz), (xz, yz, zz - root)
    normal = _longest(_cross(first, second), _cross(first, third), _cross(second, third))
    if _length(normal) < 1e-9:  # Points on a line: any direction across it fits.
        x, y, z = _longest(first, second, third)
        normal = _longest((-y, x, 0.0), (-z, 0.0, x), (0.0, -z, y))
    length = _length(normal)
    return (normal[0] / length, normal[1] / length, normal[2] / length) if length else (0.0, 0.0, 1.0)


@kernel
def _cross(a: tuple, b: tuple) -> tuple:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def _length(a: tuple) -> float:
    return math.sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2])


@kernel
def _longest(a: tuple, b: tuple, c: tuple) -> tuple:
    longer = a if _length(a) >= _length(b) else b
    return longer if _length(longer) >= _length(c) else c
