"""GraphSIM (Yang, Ma, Xu, Li and Sun, TPAMI 2020): colour gradients on local graphs around keypoints.

Keypoints are drawn from the reference where its geometry is sharp. Around each, both clouds give a star
graph, and the sum, mean and covariance of the colour gradients along its edges are compared.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.neighbours import nearest_rows
from pointjury.clouds.spatial.neighbourhoods import Neighbourhoods, visit_balls, visit_nearest
from pointjury.clouds.spatial.tree import Tree, build_tree
from pointjury.kernels import in_chunks, kernel, summing_kernel
from pointjury.metrics.measurement import NotApplicable
from pointjury.metrics.pair import Pair
from pointjury.metrics.prepared import PreparedCloud

KEYPOINTS = 4096  # With so many, another seed moves the result by a few thousandths.
NEIGHBOURS = 50
PROBES = 100
SMOOTHINGS = 4
CHANNELS = np.array([[0.06, 0.63, 0.27], [0.30, 0.04, -0.35], [0.34, -0.60, 0.17]])  # From RGB.
CHANNEL_WEIGHTS = np.array([6, 1, 1]) / 8
STABILISER = 0.001


class Graphs(NamedTuple):
    """Keypoint i's neighbours are the places `starts[i]:starts[i + 1]`."""

    starts: NDArray[np.int64]
    offsets: NDArray[np.float32]  # (3, places), from the keypoint.
    # (3, places): each channel's difference (0-255), times the root of the edge's weight.
    gradients: NDArray[np.float32]


def graphsim(pair: Pair, seed: int = 0) -> float:
    """1 is perfect. `seed` chooses the keypoints."""
    reference, decoded = pair.prepared
    rows, draws = reference.derived(_keypoints, seed)
    ours = reference.derived(_own_graphs, seed)
    return float(np.average(compare_graphs(ours, local_graphs(decoded, reference, rows)), weights=draws))


def local_graphs(cloud: PreparedCloud, reference: PreparedCloud, rows: NDArray[np.intp]) -> Graphs:
    """The graphs of `cloud` around the keypoints, which are these `rows` of the reference's surface."""
    assert reference.surface.colours is not None
    tree, colours, ranks = cloud.derived(_distinct_points)
    key_colours = reference.surface.colours[rows]

    def connect(part: slice, found: Neighbourhoods) -> tuple:
        # Sorting these puts each patch in the order of x, y, z, and tells where each point came from.
        places = found.starts[-1]
        keys = ranks[found.members[:places]] << 32 | np.arange(places, dtype=np.uint64)
        for start, end in zip(found.starts[:-1].tolist(), found.starts[1:].tolist(), strict=True):
            keys[start:end].sort()
        return _connect(found, keys.astype(np.uint32), colours, key_colours[part])

    batches = visit_balls(tree, reference.surface.tree.points[rows], patch_radius(reference), connect)
    sizes, offsets, gradients = zip(*batches, strict=True)
    return Graphs(np.append(0, np.concatenate(sizes).cumsum()), np.hstack(offsets), np.hstack(gradients))


def compare_graphs(ours: Graphs, theirs: Graphs) -> NDArray[np.float64]:
    """The similarity at each keypoint."""
    scores = np.zeros(len(ours.starts) - 1)
    in_chunks(lambda part: _compare(ours, theirs, part.start, scores[part]), len(scores), 512)
    return scores


def patch_radius(reference: PreparedCloud) -> float:
    """A tenth of the shortest side. On a grid it is rounded down to whole voxels."""
    box, coordinates = reference.surface.tree.boxes[0].astype(np.float64), reference.coordinates
    radius = float((box[3:] - box[:3]).min()) / 10
    if coordinates.on_grid:
        radius = radius // coordinates.voxel * coordinates.voxel
    if radius == 0:
        raise NotApplicable(
            "the reference is too thin for its patches, which span a tenth of its shortest side"
        )
    return radius * (1 + 1e-6)  # Points at exactly that distance belong.


def _own_graphs(reference: PreparedCloud, seed: int) -> Graphs:
    return local_graphs(reference, reference, reference.derived(_keypoints, seed)[0])


def _keypoints(reference: PreparedCloud, seed: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Rows of the surface, drawn in proportion to their sharpness, and how often each was drawn.

    The tree's order is cut into parts of equal sharpness, and one is drawn from each. That has the mean of
    independent draws, and varies less.
    """
    patch_radius(reference)  # It may be too thin, which is quicker to find out first.
    total = reference.derived(_sharpness).cumsum()
    shares = (np.arange(KEYPOINTS) + np.random.default_rng(seed).random(KEYPOINTS)) / KEYPOINTS
    return np.unique(np.searchsorted(total, shares * total[-1]), return_counts=True)


def _sharpness(reference: PreparedCloud) -> NDArray[np.float64]:
    """The squared distance that each point moves when it is replaced, four times, by its neighbours' mean."""
    tree = reference.surface.tree
    points = tree.points - tree.boxes[0, :3].astype(np.float64)
    if len(points) < NEIGHBOURS:
        raise NotApplicable(f"the reference has fewer than {NEIGHBOURS} distinct points")
    probes = np.lexsort(points.T[[1, 0, 2]])[np.rint(np.linspace(0, len(points) - 1, PROBES)).astype(int)]
    squared_radius = nearest_rows(tree, tree.points[probes], NEIGHBOURS)[0].max()
    members = np.empty((len(points), NEIGHBOURS), np.uint32)
    weights = np.empty((len(points), NEIGHBOURS), np.uint16)

    def keep(part: slice, found: Neighbourhoods) -> None:
        squared = np.einsum("ij,ij->j", found.offsets, found.offsets)
        members[part] = found.members.reshape(-1, NEIGHBOURS)
        # In 65,535ths, to save memory. A point's own weight is 0.
        gaussian = np.where(squared > 0, np.exp(squared * np.float32(-4 / squared_radius)), 0)
        weights[part] = 65535 * gaussian.reshape(-1, NEIGHBOURS)

    visit_nearest(tree, tree.points, NEIGHBOURS, keep)
    smoothed = points
    for _ in range(SMOOTHINGS):
        smoothed = _smoothed(smoothed, members, weights)
    return np.square(smoothed - points).sum(axis=1)


def _smoothed(points: np.ndarray, members: np.ndarray, weights: np.ndarray) -> NDArray[np.float64]:
    means = points.copy()
    in_chunks(lambda part: _weighted_means(points, members[part], weights[part], means[part]), len(points))
    return means


def _distinct_points(cloud: PreparedCloud) -> tuple[Tree, NDArray[np.uint8], NDArray[np.uint64]]:
    """The points that differ in place or colour, their colours, and their ranks by x, y, z, then R, G, B."""
    tree, colours, rows = cloud.surface.tree, cloud.surface.colours, cloud.surface.rows
    assert colours is not None and cloud.cloud.colours is not None
    if rows is None:
        order = np.lexsort(tree.points.T[::-1])
    else:
        keys = rows.astype(np.int64) << 24 | cloud.cloud.colours @ np.array([1 << 16, 1 << 8, 1])
        kept = np.unique(keys, return_index=True)[1]
        tree = build_tree(tree.points[rows[kept]])
        colours, order = cloud.cloud.colours[kept[tree.order]], np.lexsort((tree.order, *tree.points.T[::-1]))
    ranks = np.empty(len(order), np.uint64)
    ranks[order] = np.arange(len(order))
    return tree, colours, ranks


@summing_kernel
def _weighted_means(points: np.ndarray, members: np.ndarray, weights: np.ndarray, means: np.ndarray) -> None:
    for i in range(len(means)):
        x = y = z = total = 0.0
        for j in range(NEIGHBOURS):
            row, weight = members[i, j], np.float64(weights[i, j])
            x += weight * points[row, 0]
            y += weight * points[row, 1]
            z += weight * points[row, 2]
            total += weight
        if total > 0:  # A stray point has no neighbours to speak of, and stays.
            means[i, 0], means[i, 1], means[i, 2] = x / total, y / total, z / total


@kernel
def _connect(found: Neighbourhoods, order: np.ndarray, colours: np.ndarray, key_colours: np.ndarray) -> tuple:
    """The sizes, offsets and gradients of the graphs within patches whose places are sorted by `order`."""
    sizes, filled = np.zeros(len(key_colours), np.int64), 0
    edges, gradients = np.empty((3, len(order)), np.float32), np.empty((3, len(order)), np.float32)
    for i in range(len(sizes)):
        x, y, z, rows = _patch(found.offsets, found.members, order[found.starts[i] : found.starts[i + 1]])
        squared_radius = _graph_radius(x, y, z)
        for j in range(len(x)):
            squared = x[j] * x[j] + y[j] * y[j] + z[j] * z[j]
            if squared == 0 or squared > squared_radius:
                continue
            edges[0, filled], edges[1, filled], edges[2, filled] = x[j], y[j], z[j]
            key, colour = key_colours[i], colours[rows[j]]
            for channel in range(3):
                difference = 0.0
                for rgb in range(3):
                    difference += CHANNELS[channel, rgb] * (np.float64(key[rgb]) - colour[rgb])
                gradients[channel, filled] = math.exp(-squared / squared_radius) * difference
            sizes[i], filled = sizes[i] + 1, filled + 1
    return sizes, edges[:, :filled].copy(), gradients[:, :filled].copy()


@kernel
def _patch(offsets: np.ndarray, members: np.ndarray, places: np.ndarray) -> tuple:
    """x, y, z and the rows of a sorted patch, with the keypoint put in, in place of any point there."""
    patch, rows = np.zeros((3, len(places) + 1), np.float32), np.zeros(len(places) + 1, np.uint32)
    size, passed = 0, False
    for place in places:
        point = offsets[0, place], offsets[1, place], offsets[2, place]
        if not passed and point >= (0, 0, 0):
            size, passed = size + 1, True
        if point == (0, 0, 0):
            continue
        patch[0, size], patch[1, size], patch[2, size] = point
        rows[size] = members[place]
        size += 1
    if not passed:
        size += 1
    return patch[0, :size], patch[1, :size], patch[2, :size], rows


@kernel
def _graph_radius(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.float32:
    """The largest squared distance to the 50th nearest point, over 100 evenly placed points of a patch.

    Most do not raise it, which a count over the slab of x within the radius so far shows quickly.
    """
    k, largest, squared = min(NEIGHBOURS, len(x)), np.float32(0), np.empty(len(x), np.float32)
    for probe in range(PROBES):
        i = int(probe * (len(x) - 1) / (PROBES - 1) + 0.5)
        radius = math.sqrt(largest)
        start, end = np.searchsorted(x, x[i] - radius), np.searchsorted(x, x[i] + radius, "right")
        if _measure(x[start:end], y[start:end], z[start:end], (x[i], y[i], z[i]), largest, squared) < k:
            within = _measure(x, y, z, (x[i], y[i], z[i]), largest, squared)
            largest = _next_above(squared, largest, k - within)
    return largest


@kernel
def _next_above(values: np.ndarray, limit: float, rank: int) -> float:
    """The `rank`-th smallest of the values above `limit`. Numba takes ten seconds to compile np.partition."""
    smallest = np.full(rank + 1, np.inf, np.float32)
    smallest[0] = limit
    for value in values:
        if limit < value < smallest[rank]:
            place = rank
            while smallest[place - 1] > value:
                smallest[place] = smallest[place - 1]
                place -= 1
            smallest[place] = value
    return smallest[rank]


@kernel
def _measure(
    x: np.ndarray, y: np.ndarray, z: np.ndarray, point: tuple, limit: float, squared: np.ndarray
) -> np.int32:
    """Fill `squared` with the squared distances to `point`, and count those up to `limit`."""
    count = np.int32(0)
    for j in range(len(x)):
        squared[j] = value = (x[j] - point[0]) ** 2 + (y[j] - point[1]) ** 2 + (z[j] - point[2]) ** 2
        count = np.int32(count + (value <= limit))
    return count


@kernel
def _compare(ours: Graphs, theirs: Graphs, first: int, scores: np.ndarray) -> None:
    """Add the similarities at the keypoints from `first` on to `scores`. The smaller graph leads."""
    for i in range(len(scores)):
        few, few_gradients = _graph(ours, first + i)
        many, many_gradients = _graph(theirs, first + i)
        if few.shape[1] > many.shape[1]:
            few, few_gradients, many, many_gradients = many, many_gradients, few, few_gradients
        if few.shape[1] < 2:
            continue
        partners = _partners(few, many)
        for channel in range(3):
            x, y = few_gradients[channel].astype(np.float64), many_gradients[channel].astype(np.float64)
            mass, mean = _alike(x.sum() / 255, y.sum() / 255), _alike(x.mean() / 255, y.mean() / 255)
            scores[i] += CHANNEL_WEIGHTS[channel] * abs(mass * mean * _correlation(x, y[partners]))


@kernel
def _graph(graphs: Graphs, keypoint: int) -> tuple:
    """The offsets and gradients of one keypoint, copied so that loops over it vectorise."""
    start, end = graphs.starts[keypoint], graphs.starts[keypoint + 1]
    return graphs.offsets[:, start:end].copy(), graphs.gradients[:, start:end].copy()


@kernel
def _partners(few: np.ndarray, many: np.ndarray) -> np.ndarray:
    """The nearest of `many` (3, m) to each of `few` (3, n), and the first where several are as near."""
    least, partners = np.full(few.shape[1], np.inf, np.float32), np.zeros(few.shape[1], np.uint32)
    for j in range(many.shape[1]):
        x, y, z = many[0, j], many[1, j], many[2, j]
        for i in range(len(least)):
            squared = (few[0, i] - x) ** 2 + (few[1, i] - y) ** 2 + (few[2, i] - z) ** 2
            partners[i] = np.uint32(j) if squared < least[i] else partners[i]
            least[i] = min(least[i], squared)
    return partners


@kernel
def _alike(x: float, y: float) -> float:
    return (2 * x * y + STABILISER) / (x * x + y * y + STABILISER)


@kernel
def _correlation(x: np.ndarray, y: np.ndarray) -> float:
    x, y, divisor = x - x.mean(), y - y.mean(), len(x) - 1
    spread = math.sqrt((x * x).sum() * (y * y).sum()) / divisor
    return ((x * y).sum() / divisor + STABILISER) / (spread + STABILISER)
