"""Point-to-distribution (Javaheri, Brites, Pereira and Ascenso, 2020 and 2021).

A point is compared with the distribution of its 31 nearest points in the other cloud, by its Mahalanobis
distance in space and in luma. So even identical clouds do not score 0.
"""

import math
from typing import NamedTuple

import numpy as np

from pointjury.clouds.spatial.fits import moments
from pointjury.clouds.spatial.neighbourhoods import Neighbourhoods, visit_nearest
from pointjury.kernels import kernel
from pointjury.metrics.measurement import NotApplicable
from pointjury.metrics.pair import Pair
from pointjury.metrics.prepared import PreparedCloud
from pointjury.metrics.standard.colour import whole_lumas
from pointjury.metrics.surface import Surface

NEIGHBOURS = 31
FLAT = 1e-6  # In voxels to the sixth. A covariance whose determinant is smaller is not inverted.


class Distances(NamedTuple):
    """Means over a cloud's points. Without colour on both sides, `colour` and `joint` are NaN."""

    geometry: float
    colour: float
    joint: float


def point_to_distribution(pair: Pair, part: str = "joint") -> float:
    """One `part` of Distances, in the worse direction."""
    reference, decoded = pair.prepared
    return float(getattr(decoded.derived(_both_ways, reference), part))


def _both_ways(decoded: PreparedCloud, reference: PreparedCloud) -> Distances:
    theirs, ours, voxel = decoded.surface, reference.surface, reference.coordinates.voxel
    if min(len(ours.tree.points), len(theirs.tree.points)) < NEIGHBOURS:
        raise NotApplicable(f"a cloud has fewer than {NEIGHBOURS} distinct points")
    both = [_one_way(ours, theirs, voxel), _one_way(theirs, ours, voxel)]
    return Distances(*np.max(both, axis=0).tolist())


def _one_way(queries: Surface, others: Surface, voxel: float) -> Distances:
    geometry, nearest, colour = np.full((3, len(queries.tree.points)), np.nan)
    lumas = [whole_lumas(s.colours) for s in (queries, others) if s.colours is not None]

    def measure(part: slice, found: Neighbourhoods) -> None:
        _mahalanobis(*moments(found), FLAT * voxel**6, geometry[part])
        _nearest_distances(found.offsets, nearest[part])
        if len(lumas) == 2:
            _luma_distances(lumas[0][part], lumas[1], found.members, colour[part])

    visit_nearest(others.tree, queries.tree.points, NEIGHBOURS, measure)
    flat = np.isnan(geometry)
    if flat.all():
        raise NotApplicable("a cloud is flat around every point")
    # Beside a flat patch, the distance to the nearest point stands in, stretched over the others' range.
    shares = (nearest[flat] - nearest.min()) / (np.ptp(nearest) or 1)
    geometry[flat] = np.nanmin(geometry) + shares * (np.nanmax(geometry) - np.nanmin(geometry))
    return Distances(geometry.mean(), colour.mean(), (geometry.mean() + colour.mean()) / 2)


@kernel
def _mahalanobis(means: np.ndarray, covariances: np.ndarray, flat: float, distances: np.ndarray) -> None:
    """sqrt(m' C^-1 m), where the inverse is the cofactors over the determinant. Flat patches are left out."""
    for i in range(len(distances)):
        x, y, z = means[i, 0], means[i, 1], means[i, 2]
        xx, xy, xz, yy, yz, zz = covariances[i]
        first, second, third = yy * zz - yz * yz, xz * yz - xy * zz, xy * yz - xz * yy
        determinant = xx * first + xy * second + xz * third
        squares = x * x * first + y * y * (xx * zz - xz * xz) + z * z * (xx * yy - xy * xy)
        products = x * y * second + x * z * third + y * z * (xy * xz - xx * yz)
        if determinant > flat:
            distances[i] = math.sqrt(max(squares + 2 * products, 0) / determinant)


@kernel
def _nearest_distances(offsets: np.ndarray, distances: np.ndarray) -> None:
    for i in range(len(distances)):
        least = np.float32(np.inf)
        for j in range(np.uint64(i * NEIGHBOURS), np.uint64((i + 1) * NEIGHBOURS)):
            least = min(least, offsets[0, j] ** 2 + offsets[1, j] ** 2 + offsets[2, j] ** 2)
        distances[i] = math.sqrt(least)


@kernel
def _luma_distances(
    lumas: np.ndarray, others: np.ndarray, members: np.ndarray, distances: np.ndarray
) -> None:
    """|Y - mean| / deviation. Where the neighbours are all alike, it is 0 for a match and otherwise 1."""
    for i in range(len(distances)):
        total = squares = 0
        for j in range(np.uint64(i * NEIGHBOURS), np.uint64((i + 1) * NEIGHBOURS)):
            difference = np.int64(others[members[j]]) - lumas[i]
            total, squares = total + difference, squares + difference * difference
        spread = NEIGHBOURS * squares - total * total
        distances[i] = abs(total) / math.sqrt(spread) if spread else min(abs(total), 1)
