"""PCQM (Meynet, Nehmé, Digne and Lavoué, QoMEX 2020): local differences in curvature and lightness.

Each point of the reference A gets a counterpart on the decoded cloud B: a place on B's surface, a curvature
and a lightness. Three features then compare the two sides over a window around each point.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.spatial.fits import fit_quadrics
from pointjury.clouds.spatial.neighbourhoods import Neighbourhoods, visit_balls, visit_blocks, visit_nearest
from pointjury.clouds.spatial.tree import START, build_tree
from pointjury.kernels import in_chunks, kernel, summing_kernel
from pointjury.metrics.measurement import NotApplicable
from pointjury.metrics.pair import Pair
from pointjury.metrics.prepared import PreparedCloud

RADIUS = 0.004  # Of the reference's longest side.
PROJECTION_POINTS = 20
WEIGHTS = (0.0057, 0.9771, 0.0172)  # Of the authors' program, for its features f3, f4 and f6.
FULL_WINDOW = 500  # Points. A 10-bit surface has about 250.
ENOUGH_WINDOWS = 100_000
MOST_CURVATURE = 1e12  # Its square must fit float32.
LANES = 16
AUTHORS_LEAF = 10  # Points in a leaf of their k-d tree.

# The columns of the table that has a row for each point of A. The shift takes three.
SHIFT, LIGHTNESS_A, LIGHTNESS_B, CURVATURE_A, CURVATURE_B, SAMPLED, COLUMNS = 0, 3, 4, 5, 6, 7, 8


class Features(NamedTuple):
    """Means over the reference's points. Each is 0 where the clouds agree."""

    curvature_structure: float
    lightness_comparison: float
    lightness_structure: float


class _Window(NamedTuple):
    """The candidates near a block of centres, with a column for each."""

    places: NDArray[np.float32]  # (3, n), from the block's first centre.
    values: NDArray[np.float32]  # (COLUMNS, n), from the table.
    weights: NDArray[np.float32]  # (3, n), as `_weigh` fills them for one centre.


def pcqm(pair: Pair, radius: float = RADIUS, size: float | None = None) -> float:
    """0 is perfect. `radius` is a share of `size`, by default the reference's longest side."""
    return float(np.dot(WEIGHTS, pcqm_features(pair, radius, size)))


def pcqm_features(pair: Pair, radius: float = RADIUS, size: float | None = None) -> Features:
    """The features that `pcqm` weighs."""
    reference, decoded = pair.prepared
    theirs, ours = decoded.with_duplicates, reference.with_duplicates
    points, box = ours.tree.points, ours.tree.boxes[0].astype(np.float64)
    size = float((box[3:] - box[:3]).max()) if size is None else size / reference.coordinates.scale
    if size == 0:
        raise NotApplicable("the reference is a single point")
    radius, voxel = radius * size, reference.coordinates.voxel
    table, lightness = np.zeros((len(points), COLUMNS), np.float32), decoded.derived(_lightness)
    priorities = _priorities(decoded)

    def project(part: slice, found: Neighbourhoods) -> None:
        shifts = fit_quadrics(found, voxel).projections
        _find_counterparts(found, shifts, priorities, lightness, table[part])

    visit_nearest(theirs.tree, points, PROJECTION_POINTS, project)
    sample = reference.derived(_sample, radius)
    table[sample, CURVATURE_B] = _curvatures(decoded, points[sample], radius, size)
    table[sample, CURVATURE_A] = reference.derived(_own_curvatures, radius, size)
    table[:, LIGHTNESS_A], table[sample, SAMPLED] = reference.derived(_lightness), 1
    # Neighbouring windows overlap almost wholly, so the mean of every few is that of all.
    step = sample.step * max(1, len(points) // sample.step // ENOUGH_WINDOWS)
    centres, own = np.ascontiguousarray(points[::step]), np.ascontiguousarray(table[::step])

    def compare(part: slice, found: Neighbourhoods) -> NDArray[np.float32]:
        return _compare(centres[part], own[part], found, table, radius)

    features = np.hstack(visit_blocks(ours.tree, centres, 2 * radius, compare))
    return Features(*features.mean(axis=1, dtype=np.float64).tolist())


def _sample(reference: PreparedCloud, radius: float) -> slice:
    """The points that get a curvature: all, unless windows are far fuller than at 10 bits.

    The radius is a share of the size, so work on every point would grow with the square of their number.
    """
    tree = reference.with_duplicates.tree
    probes = tree.points[:: len(tree.points) // 64 + 1].copy()
    counts = visit_balls(tree, probes, 2 * radius, lambda _, found: int(found.starts[-1]))
    return slice(None, None, max(1, math.ceil(sum(counts) / len(probes) / FULL_WINDOW)))


def _own_curvatures(reference: PreparedCloud, radius: float, size: float) -> NDArray[np.float64]:
    centres = reference.with_duplicates.tree.points[reference.derived(_sample, radius)]
    return _curvatures(reference, centres, radius, size)


def _curvatures(cloud: PreparedCloud, queries: NDArray, radius: float, size: float) -> NDArray[np.float64]:
    """Of the cloud's surface within `radius` of each query, with `size` as the unit of length."""
    tree, voxel, queries = cloud.with_duplicates.tree, cloud.coordinates.voxel, np.ascontiguousarray(queries)
    batches = visit_balls(tree, queries, radius, lambda _, found: fit_quadrics(found, voxel).curvatures)
    return np.minimum(size * np.concatenate(batches), MOST_CURVATURE)


def _lightness(cloud: PreparedCloud) -> NDArray[np.float32]:
    """LAB2000HL lightness, from 0 to 75.15, of each point."""
    colours = cloud.with_duplicates.colours
    assert colours is not None
    level = np.arange(256) / 255
    linear = np.where(level > 0.0404482362771076, ((level + 0.055) / 1.055) ** 2.4, level / 12.92)
    red, green, blue = np.outer([0.212586, 0.71517, 0.0722005], linear)

    def convert(part: slice) -> NDArray[np.float32]:
        luminance = red[colours[part, 0]] + green[colours[part, 1]] + blue[colours[part, 2]]
        cie = np.where(luminance > (6 / 29) ** 3, 116 * np.cbrt(luminance) - 16, (29 / 3) ** 3 * luminance)
        return np.interp(cie, *_lightness_scale()).astype(np.float32)

    return np.concatenate(in_chunks(convert, len(colours)))


@cache
def _lightness_scale() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """CIE L*, and the integral up to it of CIEDE2000's weight of lightness, by the midpoint rule."""
    cie, step = np.linspace(0, 100, 2001, retstep=True)
    squared = (cie[1:] - step / 2 - 50) ** 2
    return cie, np.append(0, np.cumsum(step / (1 + 0.015 * squared / np.sqrt(20 + squared))))


def _priorities(decoded: PreparedCloud) -> NDArray[np.uint64]:
    """Which of equally near points lends its colour: the one with the highest priority.

    On a grid most points have such a tie, and the choice moves PCQM by up to 10%. The authors' k-d search
    takes the higher side of a split and, within a leaf, whatever the file's order left first. So priority
    goes by the leaves of a similar tree, and then by a seeded lot.
    """
    tree = build_tree(decoded.with_duplicates.tree.points, AUTHORS_LEAF)
    leaves = np.zeros(len(tree.points), np.uint64)
    leaves[tree.nodes[:, START]] = 1
    priorities = np.empty_like(leaves)
    lots = np.random.default_rng(0).integers(1 << 32, size=len(leaves), dtype=np.uint64)
    priorities[tree.order] = leaves.cumsum() << 32 | lots
    return priorities


@kernel
def _find_counterparts(
    found: Neighbourhoods, shifts: np.ndarray, ranks: np.ndarray, lightness: np.ndarray, table: np.ndarray
) -> None:
    """The lightness of B's nearest point, and the shift to B's quadric, or to that point if it is closer."""
    _, starts, members, offsets = found
    for i in range(len(table)):
        nearest, least, highest = np.uint64(0), np.float32(np.inf), np.uint64(0)
        for j in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            squared = offsets[0, j] ** 2 + offsets[1, j] ** 2 + offsets[2, j] ** 2
            rank = ranks[members[j]]
            if (squared < least) | (squared == least) & (rank > highest):
                nearest, least, highest = np.uint64(j), squared, rank
        closer = shifts[i, 0] ** 2 + shifts[i, 1] ** 2 + shifts[i, 2] ** 2 <= least
        for axis in range(3):
            table[i, SHIFT + axis] = shifts[i, axis] if closer else offsets[axis, nearest]
        table[i, LIGHTNESS_B] = lightness[members[nearest]]


@kernel
def _compare(
    centres: np.ndarray, own: np.ndarray, found: Neighbourhoods, table: np.ndarray, radius: float
) -> np.ndarray:
    """The features (3, n) of the `centres`, whose rows of the table are `own`."""
    firsts, starts, members, offsets = found
    room = (starts[1:] - starts[:-1]).max() + LANES
    places, values = np.zeros((3, room), np.float32), np.zeros((COLUMNS, room), np.float32)
    window = _Window(places, values, np.zeros((3, room), np.float32))
    features, scale = np.empty((3, len(centres)), np.float32), np.float32(1 / radius**2)
    for block in range(len(starts) - 1):
        start, count, first = starts[block], starts[block + 1] - starts[block], firsts[block]
        for j in range(count):
            for axis in range(3):
                places[axis, j] = offsets[axis, np.uint64(start + j)]
            for column in range(COLUMNS):
                values[column, j] = table[members[np.uint64(start + j)], column]
        padded = (count + LANES - 1) // LANES * LANES
        places[0, count:padded] = -100 * radius
        for i in range(first, firsts[block + 1]):
            x, y, z = centres[i, 0], centres[i, 1], centres[i, 2]
            x, y, z = x - centres[first, 0], y - centres[first, 1], z - centres[first, 2]
            _weigh(window, padded, (np.float32(x), np.float32(y), np.float32(z)), own[i], scale)
            features[0, i] = _curvature_feature(window, padded, own[i])
            features[1, i], features[2, i] = _lightness_features(window, padded, own[i])
    return features


@summing_kernel
def _weigh(window: _Window, count: int, centre: tuple, own: np.ndarray, scale: float) -> None:
    """For each candidate, 1 if it is within two radii, and its Gaussian weights on A and on B."""
    places, values, weights = window
    shift = own[SHIFT], own[SHIFT + 1], own[SHIFT + 2]
    for j in range(count):
        x, y, z = places[0, j] - centre[0], places[1, j] - centre[1], places[2, j] - centre[2]
        on_a = (x * x + y * y + z * z) * scale
        x = x + values[SHIFT, j] - shift[0]
        y = y + values[SHIFT + 1, j] - shift[1]
        z = z + values[SHIFT + 2, j] - shift[2]
        inside = np.float32(1) if on_a < np.float32(4) else np.float32(0)
        weights[0, j], weights[1, j] = inside, inside * _gaussian(on_a)
        weights[2, j] = inside * _gaussian((x * x + y * y + z * z) * scale)


@summing_kernel
def _lightness_features(window: _Window, count: int, own: np.ndarray) -> tuple:
    """The gap between the weighted means, and one less the unweighted correlation, each with its constant.

    Sums are of values less the centre's, so that float32 is enough.
    """
    _, values, weights = window
    n = sum_a = sum_b = aa = bb = ab = weight_a = weight_b = mean_a = mean_b = np.float32(0)
    for j in range(count):
        a = weights[0, j] * (values[LIGHTNESS_A, j] - own[LIGHTNESS_A])
        b = weights[0, j] * (values[LIGHTNESS_B, j] - own[LIGHTNESS_B])
        n, sum_a, sum_b = n + weights[0, j], sum_a + a, sum_b + b
        aa, bb, ab = aa + a * a, bb + b * b, ab + a * b
        weight_a, mean_a = weight_a + weights[1, j], mean_a + weights[1, j] * a
        weight_b, mean_b = weight_b + weights[2, j], mean_b + weights[2, j] * b
    difference = np.float64(own[LIGHTNESS_A]) - own[LIGHTNESS_B] + (mean_a / weight_a - mean_b / weight_b)
    gap = 0.002 * difference**2
    spread = _deviation(sum_a, aa, n) * _deviation(sum_b, bb, n)
    return gap / (gap + 1), (spread - _covariance(sum_a, sum_b, ab, n)) / (spread + 0.1)


@summing_kernel
def _curvature_feature(window: _Window, count: int, own: np.ndarray) -> float:
    """About one less the weighted correlation. The covariance takes A's weights for both sides."""
    _, values, weights = window
    weight_a = weight_b = sum_a = sum_b = aa = bb = ab = b_by_a = np.float32(0)
    for j in range(count):
        on_a, on_b = weights[1, j] * values[SAMPLED, j], weights[2, j] * values[SAMPLED, j]
        a, b = values[CURVATURE_A, j] - own[CURVATURE_A], values[CURVATURE_B, j] - own[CURVATURE_B]
        weight_a, sum_a, aa = weight_a + on_a, sum_a + on_a * a, aa + on_a * a * a
        weight_b, sum_b, bb = weight_b + on_b, sum_b + on_b * b, bb + on_b * b * b
        ab, b_by_a = ab + on_a * a * b, b_by_a + on_a * b
    spread = _deviation(sum_a, aa, weight_a) * _deviation(sum_b, bb, weight_b)
    return min(1.0, abs(spread - _covariance(sum_a, b_by_a, ab, weight_a)) / (spread + 1))


@kernel
def _covariance(first: float, second: float, products: float, weight: float) -> float:
    return (np.float64(products) - np.float64(first) * second / weight) / weight


@kernel
def _deviation(total: float, squares: float, weight: float) -> float:
    return math.sqrt(max(_covariance(total, total, squares, weight), 0.0))


@summing_kernel
def _gaussian(squared: np.float32) -> np.float32:
    """exp(-squared / 2) to 1e-6, as 1 / exp(squared / 16)^8 by its series, since `exp` does not vectorise."""
    t = np.float32(min(squared, np.float32(60)) * np.float32(1 / 16))
    series = np.float32(1 / 720)
    for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):  # Horner's rule, down from t^6 / 6!.
        series = np.float32(coefficient) + t * series
    series *= series
    series *= series
    return np.float32(1) / (series * series)
