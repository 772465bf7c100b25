"""The neighbourhood of every point of a cloud: its k nearest, or all within a radius.

Queries in a tree's order lie close to one another. So the tree is walked once for a block of them, to gather
the candidates near the block's box, and each query then picks among those in loops that the processor
vectorises. Neighbourhoods come in batches that fit its cache, so memory does not grow with their size.
"""

import math
from collections.abc import Callable
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.neighbours import nearest_rows
from pointjury.clouds.spatial.tree import CHILD, END, MAX_DEPTH, START, Tree
from pointjury.kernels import CHUNK, Kernel, in_chunks, inner_kernel, kernel

T = TypeVar("T")

BATCH = 1 << 17  # Neighbours.
BLOCK = 32  # Queries.
LANES = 32  # Loops over a multiple of this many values have no slow remainder.
CANDIDATES = 1024  # With more than this, it is quicker to search for a query's nearest on its own.
PROBE = 128  # Every so many queries, an exact search shows how far away the k-th nearest lies.


class Neighbourhoods(NamedTuple):
    """Neighbourhood i is the places `starts[i]:starts[i + 1]` of `members` and `offsets`, in no order.

    It is that of query i of the batch. Only in `visit_blocks` do several share it: `firsts[i]:firsts[i + 1]`.
    """

    firsts: NDArray[np.int64]
    starts: NDArray[np.int64]
    members: NDArray[np.uint32]  # Rows of the tree's points.
    offsets: NDArray[np.float32]  # (3, places): x, y and z of each member, less the (first) query's.


# Called from several threads, with each batch's range of the queries. The arrays may be reused once it
# returns. What it returns is collected in the order of the queries.
Visitor = Callable[[slice, Neighbourhoods], T]


def visit_nearest(tree: Tree, queries: NDArray[np.floating], k: int, visit: Visitor[T]) -> list[T]:
    """The `k` nearest points of each query, or all if there are fewer.

    Of equally near points, those with the lowest x, then y, then z are taken. The few queries that their
    block's candidates do not settle are searched for on their own, and take those that the tree meets first.
    """
    k = min(k, len(tree.points))

    def search(part: slice) -> T:
        batch = queries[part]
        radii = np.sqrt(nearest_rows(tree, batch[::PROBE].copy(), k)[0][:, -1])
        found = _empty(len(batch), len(batch) * k)
        found.starts[:] = found.firsts * k
        left = np.flatnonzero(~_nearest(tree, batch, k, radii, found))
        rows, places = nearest_rows(tree, batch[left], k)[1], left[:, None] * k + np.arange(k)
        found.members[places] = rows
        found.offsets[:, places] = (tree.points[rows] - batch[left, None]).transpose(2, 0, 1)
        return visit(part, found)

    def work(chunk: slice) -> list[T]:
        firsts = range(chunk.start, chunk.stop, BATCH // k)
        return [search(slice(first, min(first + firsts.step, chunk.stop))) for first in firsts]

    return list(chain.from_iterable(in_chunks(work, len(queries))))


def visit_balls(tree: Tree, queries: NDArray[np.floating], radius: float, visit: Visitor[T]) -> list[T]:
    """The points nearer than `radius` to each query."""
    return _visit_batches(_balls, tree, queries, radius, visit)


def visit_blocks(tree: Tree, queries: NDArray[np.floating], radius: float, visit: Visitor[T]) -> list[T]:
    """For blocks of queries, the candidates among which the points within `radius` of each query are."""
    return _visit_batches(_blocks, tree, queries, radius, visit)


def _visit_batches(fill: Kernel, tree: Tree, queries: NDArray, radius: float, visit: Visitor[T]) -> list[T]:
    """`fill` stores as many neighbourhoods as there is room for, and returns their number."""

    def work(chunk: slice) -> list[T]:
        first, found, results = chunk.start, _empty(chunk.stop - chunk.start, BATCH), []
        while first < chunk.stop:
            if count := fill(tree, queries[first : chunk.stop], radius, found):
                batch = found._replace(firsts=found.firsts[: count + 1], starts=found.starts[: count + 1])
                results.append(visit(slice(first, first + batch.firsts[-1]), batch))
                first += batch.firsts[-1]
            else:
                found = _empty(chunk.stop - first, 4 * len(found.members))
        return results

    return list(chain.from_iterable(in_chunks(work, len(queries), min(CHUNK, len(queries) // 16 + 1))))


@inner_kernel
def _empty(queries: int, room: int) -> Neighbourhoods:
    members, offsets = np.empty(room, np.uint32), np.empty((3, room), np.float32)
    return Neighbourhoods(np.arange(queries + 1), np.zeros(queries + 1, np.int64), members, offsets)


@kernel
def _blocks(tree: Tree, queries: np.ndarray, radius: float, found: Neighbourhoods) -> int:
    box, blocks = np.empty(6), np.int64(0)
    while found.firsts[blocks] < len(queries):
        first = found.firsts[blocks]
        end = _block(queries, first, radius, box)
        filled = _gather(tree, box, radius, queries[first], found, found.starts[blocks])
        if filled < 0:
            break
        blocks += 1
        found.firsts[blocks], found.starts[blocks] = end, filled
    return int(blocks)


@kernel
def _balls(tree: Tree, queries: np.ndarray, radius: float, found: Neighbourhoods) -> int:
    room = len(found.members)
    near, box = _empty(1, room // 4), np.empty(6)
    squared, picked = np.empty(room // 4, np.float32), np.empty(room // 4, np.uint32)
    limit = np.nextafter(np.float32(radius * radius), np.float32(0))
    first = 0
    while first < len(queries):
        end = _block(queries, first, 1.5 * radius, box)
        count = _gather(tree, box, radius, queries[first], near, np.int64(0))
        for i in range(first, end):
            if count < 0 or found.starts[i] + count > room:
                return i
            query = _offset(queries, i, queries[first])
            _measure(near.offsets, query, squared[:count])
            size = _pick(squared[:count], limit, picked)
            _store(picked[:size], near, query, found, found.starts[i])
            found.starts[i + 1] = found.starts[i] + size
        first = end
    return first


@kernel
def _nearest(tree: Tree, queries: np.ndarray, k: int, radii: np.ndarray, found: Neighbourhoods) -> np.ndarray:
    """Fill `found`, and return which queries it was filled for.

    A query is done once k candidates lie within the radius that they were gathered for. That radius follows
    the k-th distances of the block before.
    """
    near, box, done = _empty(1, CANDIDATES), np.empty(6), np.zeros(len(queries), np.bool_)
    squared, picked = np.empty(CANDIDATES, np.float32), np.empty(CANDIDATES, np.uint32)
    bits = np.empty(CANDIDATES, np.int32)
    i, radius, failures, kth = 0, 1.2 * radii[0], 0, np.float32(radii[0] ** 2)
    while i < len(queries):
        first, farthest = i, np.float32(0)
        end = _block(queries, first, 2 * radius, box)
        count = _gather(tree, box, radius, queries[first], near, np.int64(0))
        padded = (count + LANES - 1) // LANES * LANES
        near.offsets[:, count:padded] = np.inf
        while i < end and count >= k:
            query = _offset(queries, i, queries[first])
            _measure(near.offsets, query, squared[:padded])
            limit = _threshold(squared[:padded], k, np.float32(radius * radius * 0.99999), kth)
            if limit < 0:
                break
            kth = _keep_nearest(picked, _pick(squared[:count], limit, picked), k, squared, near.offsets, bits)
            _store(picked[:k], near, query, found, i * k)
            done[i], farthest, failures = True, max(farthest, kth), 0
            i += 1
        if i == end:
            radius = 1.2 * math.sqrt(farthest)
        elif count >= 0 and failures < 3:
            radius, failures = 1.4 * radius, failures + 1
        else:
            i += 1
            radius, failures = 1.2 * radii[min(i, len(queries) - 1) // PROBE], 0
    return done


@kernel
def _block(queries: np.ndarray, first: int, width: float, box: np.ndarray) -> int:
    """Return the end of the run of queries from `first` that fits a cube of `width`, and fill its `box`."""
    for axis in range(3):
        box[axis] = box[axis + 3] = queries[first, axis]
    last = min(first + BLOCK, len(queries))
    for i in range(first + 1, last):
        for axis in range(3):
            if queries[i, axis] - box[axis] > width or box[axis + 3] - queries[i, axis] > width:
                return i
        for axis in range(3):
            box[axis], box[axis + 3] = min(box[axis], queries[i, axis]), max(box[axis + 3], queries[i, axis])
    return last


@kernel
def _gather(
    tree: Tree, box: np.ndarray, radius: float, origin: np.ndarray, into: Neighbourhoods, start: int
) -> np.int64:
    """Store the points within `radius` of `box` from place `start`. Return the end, or -1 if full."""
    rows, offsets, stack = into.members, into.offsets, np.empty(MAX_DEPTH, np.uint32)
    points, nodes, boxes, limit = tree.points, tree.nodes, tree.boxes, radius * radius
    x0, y0, z0, x1, y1, z1 = box[0], box[1], box[2], box[3], box[4], box[5]
    ox, oy, oz = np.float64(origin[0]), np.float64(origin[1]), np.float64(origin[2])
    stack[0], depth, place = 0, 1, np.uint32(start)
    while depth:
        depth -= 1
        node = stack[depth]
        gap = _gap(boxes[node, 0] - x1, x0 - boxes[node, 3]) + _gap(boxes[node, 1] - y1, y0 - boxes[node, 4])
        if gap + _gap(boxes[node, 2] - z1, z0 - boxes[node, 5]) > limit:
            continue
        if nodes[node, CHILD]:
            stack[depth], stack[depth + 1] = nodes[node, CHILD] + 1, nodes[node, CHILD]
            depth += 2
            continue
        if place + nodes[node, END] - nodes[node, START] > len(rows):
            return np.int64(-1)
        for row in range(nodes[node, START], nodes[node, END]):  # Always writing is quicker than a branch.
            x, y, z = points[row, 0], points[row, 1], points[row, 2]
            rows[place], offsets[0, place], offsets[1, place], offsets[2, place] = row, x - ox, y - oy, z - oz
            gap = _gap(x - x1, x0 - x) + _gap(y - y1, y0 - y) + _gap(z - z1, z0 - z)
            place = np.uint32(place + (gap <= limit))
    return np.int64(place)


@kernel
def _gap(above: float, below: float) -> float:
    """The squared gap along one axis, from how far something lies above and below a range."""
    gap = max(above, below, 0.0)
    return gap * gap


@kernel
def _offset(queries: np.ndarray, i: int, origin: np.ndarray) -> tuple:
    x, y, z = queries[i, 0] - origin[0], queries[i, 1] - origin[1], queries[i, 2] - origin[2]
    return np.float32(x), np.float32(y), np.float32(z)


@kernel
def _measure(near: np.ndarray, query: tuple, squared: np.ndarray) -> None:
    for j in range(len(squared)):
        x, y, z = near[0, j] - query[0], near[1, j] - query[1], near[2, j] - query[2]
        squared[j] = x * x + y * y + z * z


@kernel
def _count(values: np.ndarray, limit: float) -> np.int32:
    count = np.int32(0)
    for j in range(len(values)):
        count = np.int32(count + (values[j] <= limit))
    return count


@kernel
def _pick(squared: np.ndarray, limit: float, picked: np.ndarray) -> np.int64:
    """List in `picked` where `squared` is at most `limit`. Always writing is quicker than a branch."""
    size = np.uint32(0)
    for j in range(len(squared)):
        picked[size] = j
        size = np.uint32(size + (squared[j] <= limit))
    return np.int64(size)


@kernel
def _threshold(squared: np.ndarray, k: int, most: np.float32, guess: np.float32) -> np.float32:
    """A limit of at most `most` that k of `squared` meet, and few more. It is -1 if there is none."""
    low, high, below, within = np.float32(0), most, 0, _count(squared, most)
    if within < k:
        return np.float32(-1)
    trial = min(guess, most)
    for _ in range(4):
        if within <= k + 6:
            break
        count = _count(squared, trial)
        if count < k:
            low, below = trial, count
        else:
            high, within = trial, count
        trial = np.float32(low + (high - low) * (k + 3 - below) / (within - below))  # Counts rise evenly.
    return high


@kernel
def _keep_nearest(
    picked: np.ndarray, size: int, k: int, squared: np.ndarray, near: np.ndarray, bits: np.ndarray
) -> np.float32:
    """Move the k nearest of `picked[:size]` to its front, and return the squared distance of the last."""
    # Floats that are not negative are in the order of their bits, and the maximum of integers vectorises.
    values = bits[: (size + LANES - 1) // LANES * LANES]
    for j in range(len(values)):
        values[j] = -1
    for j in range(size):
        values[j] = np.float32(squared[picked[j]]).view(np.int32)
    closer, kth = size, np.int32(np.iinfo(np.int32).max)
    while closer >= k:
        above, kth = kth, np.int32(-1)
        for j in range(len(values)):
            kth = max(kth, values[j] if values[j] < above else np.int32(-1))
        closer = _count(values, np.int32(kth - 1)) - (len(values) - size)
    ahead = tied = np.uint32(0)
    for j in range(size):
        value, candidate = values[j], picked[j]
        picked[ahead], values[tied] = candidate, candidate
        ahead, tied = np.uint32(ahead + (value < kth)), np.uint32(tied + (value == kth))
    for j in range(tied):  # Each equally near point goes behind those with lower coordinates.
        place = closer
        for other in range(tied):
            place += _precedes(near, np.uint32(values[other]), np.uint32(values[j]))
        picked[place] = values[j]
    return np.int32(kth).view(np.float32)


@kernel
def _precedes(near: np.ndarray, a: int, b: int) -> bool:
    by_z = (near[2, a] < near[2, b]) | (near[2, a] == near[2, b]) & (a < b)
    by_y = (near[1, a] < near[1, b]) | (near[1, a] == near[1, b]) & by_z
    return (near[0, a] < near[0, b]) | (near[0, a] == near[0, b]) & by_y


@kernel
def _store(picked: np.ndarray, near: Neighbourhoods, query: tuple, found: Neighbourhoods, start: int) -> None:
    """Copy the `picked` candidates of `near` into `found` from place `start`, with offsets from `query`."""
    for j in range(len(picked)):
        candidate, place = picked[j], np.uint32(start + j)
        found.members[place] = near.members[candidate]
        for axis in range(3):
            found.offsets[axis, place] = near.offsets[axis, candidate] - query[axis]
