"""Exact nearest neighbours: the k nearest, and the sets of equally near ones that pc_error averages over.

As in pc_error, coordinates are subtracted in their own precision, then squared and summed in float64.

Each query here is searched for on its own, which suits scattered queries and few neighbours. For the
neighbourhood of every point of a cloud, `spatial.neighbourhoods` is several times as quick. The notes in
`spatial.tree` give the two bounds that both rest on.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.spatial.tree import (
    CHILD,
    END,
    LEAF_SIZE,
    MAX_DEPTH,
    PARENT,
    START,
    Tree,
    as_coordinates,
    build_tree,
)
from pointjury.kernels import in_chunks, inner_kernel, kernel

# pc_error looks at 10 neighbours, and 5 more at a time while all are equally near, up to 30.
FIRST_TIES, MORE_TIES, MOST_TIES = 10, 5, 30
TIE_STEP = 1e-8  # In square voxels.


class Ties(NamedTuple):
    """Query i's nearest points are `members[starts[i]:starts[i + 1]]`, as rows of the tree's `points`."""

    squared: NDArray[np.float64]  # The squared distance to the nearest.
    exact: NDArray[np.uint8]  # How many leading members are at exactly that distance.
    starts: NDArray[np.int64]
    members: NDArray[np.uint32]


class Search(NamedTuple):
    """One thread's working memory. After `search`, it holds the neighbours found, nearest first."""

    squared: NDArray[np.float64]
    members: NDArray[np.uint32]
    leaf: NDArray[np.uint32]  # Where the last query fell. The next one is usually close by.
    stack: NDArray[np.uint32]
    gaps: NDArray[np.float64]
    scanned: NDArray[np.float64]


def start_search(k: int) -> Search:
    leaf, stack = np.zeros(1, np.uint32), np.empty(MAX_DEPTH, np.uint32)
    return Search(np.empty(k), np.empty(k, np.uint32), leaf, stack, np.empty(MAX_DEPTH), np.empty(LEAF_SIZE))


def nearest_neighbours(
    points: NDArray[np.floating] | Tree, queries: NDArray[np.floating], k: int = 1
) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Distances (not squared) and indices of the `k` points nearest to each query, nearest first.

    Both are (queries, k), with fewer columns if there are fewer points. A query that is one of the points
    finds itself first. Pass a Tree to search the same points again.
    """
    if k < 1:
        raise ValueError("k must be at least 1")
    tree = points if isinstance(points, Tree) else build_tree(points)
    queries, k = as_coordinates(queries), min(int(k), len(tree.points))
    squared, members = np.empty((len(queries), k)), np.empty((len(queries), k), np.uint32)

    def find(part: slice) -> None:
        squared[part], members[part] = nearest_rows(tree, queries[part], k)

    in_chunks(find, len(queries))
    return np.sqrt(squared, out=squared), tree.order[members].astype(np.intp)


def nearest_rows(
    tree: Tree, queries: NDArray[np.floating], k: int
) -> tuple[NDArray[np.float64], NDArray[np.uint32]]:
    """The same on one core, for a chunk of queries: squared distances, and rows of the tree's `points`."""
    shape = len(queries), min(k, len(tree.points))
    squared, members = np.empty(shape), np.empty(shape, np.uint32)
    _nearest(tree, queries, start_search(k), squared, members)
    return squared, members


def nearest_ties(tree: Tree, queries: NDArray[np.floating], voxel: float = 1.0) -> Ties:
    """pc_error's tie sets: the run of nearest points whose squared distances rise by steps under 1e-8.

    pc_error takes that step in the clouds' unit. Here it is in the square of `voxel`, and a point at the
    query's very place ties with no other.
    """
    queries = as_coordinates(queries)
    squared, exact = np.empty(len(queries)), np.empty(len(queries), np.uint8)
    starts = np.zeros(len(queries) + 1, np.int64)

    def find(part: slice) -> NDArray[np.uint32]:
        members = np.empty(len(queries[part]) * MOST_TIES, np.uint32)
        found = Ties(squared[part], exact[part], starts[1:][part], members)
        total = _ties(tree, queries[part], TIE_STEP * voxel**2, start_search(MOST_TIES), found)
        return members[:total].copy()

    members = np.concatenate(in_chunks(find, len(queries)))
    return Ties(squared, exact, np.cumsum(starts, out=starts), members)


@kernel
def lowest_nearest(ties: Ties, points: np.ndarray) -> np.ndarray:
    """For each query one row of `points`: of its nearest, that with the lowest x, then y, then z."""
    rows = ties.members[ties.starts[:-1]]
    for i in range(len(rows)):
        for place in range(ties.starts[i] + 1, ties.starts[i] + ties.exact[i]):
            a, b = ties.members[place], rows[i]
            if (points[a, 0], points[a, 1], points[a, 2]) < (points[b, 0], points[b, 1], points[b, 2]):
                rows[i] = a
    return rows


@kernel
def _nearest(
    tree: Tree, queries: np.ndarray, state: Search, squared: np.ndarray, members: np.ndarray
) -> None:
    for i in range(len(queries)):
        for j in range(search(tree, queries[i], squared.shape[1], np.inf, state)):
            squared[i, j], members[i, j] = state.squared[j], state.members[j]


@kernel
def _ties(tree: Tree, queries: np.ndarray, step: float, state: Search, found: Ties) -> int:
    """Fill `found`, but with the size of each set in place of its start."""
    total = 0
    for i in range(len(queries)):
        k = np.int64(FIRST_TIES)
        while True:
            count = search(tree, queries[i], k, k * step, state)
            if count < k or k == MOST_TIES or state.squared[k - 1] != state.squared[0]:
                break
            k += MORE_TIES
        size = exact = 1
        found.members[total] = state.members[0]
        while size < count and state.squared[0] > 0 and state.squared[size] - state.squared[size - 1] <= step:
            found.members[total + size] = state.members[size]
            if state.squared[size] == state.squared[0]:
                exact += 1
            size += 1
        found.squared[i], found.exact[i], found.starts[i] = state.squared[0], exact, size
        total += size
    return total


@inner_kernel
def search(tree: Tree, query: np.ndarray, k: int, slack: float, state: Search) -> int:
    """Find the `k` nearest points, and return how many were kept.

    Points whose squared distance is more than `slack` above the nearest's may be left out. `bound` is the
    squared radius of the ball that can still hold a neighbour: the k-th distance so far, or the nearest plus
    `slack` if that is less. A node whose box lies beyond it is skipped, and of two children the nearer is
    searched first, since that shrinks the ball soonest.

    The search starts in the query's own leaf and climbs, searching each sibling on the way, until the ball
    lies inside one cell. That usually takes a few levels, however deep the tree is.
    """
    nodes, stack, gaps = tree.nodes, state.stack, state.gaps
    point = (query[0], query[1], query[2])
    reached = state.leaf[0] = _locate(tree, point, state.leaf[0])
    count, bound = np.int64(0), np.inf
    stack[0], gaps[0], depth = reached, 0.0, 1
    while True:
        while depth:
            depth -= 1
            if gaps[depth] > bound:
                continue
            node = stack[depth]
            child = nodes[node, CHILD]
            if child == 0:
                count, bound = _scan(tree, node, point, k, slack, state, count, bound)
                continue
            first, second = _gap(tree.boxes[child], point), _gap(tree.boxes[child + 1], point)
            nearer, farther = (child + 1, child) if second < first else (child, child + 1)
            stack[depth], gaps[depth] = farther, max(first, second)
            stack[depth + 1], gaps[depth + 1] = nearer, min(first, second)
            depth += 2
        if reached == 0 or _clearance(tree.cells[reached], point) > bound:
            return int(count)
        sibling = reached + 1 if reached & 1 else reached - 1
        stack[0], gaps[0], depth = sibling, _gap(tree.boxes[sibling], point), 1
        reached = nodes[reached, PARENT]


@inner_kernel
def _locate(tree: Tree, point: tuple, node: int) -> int:
    """The leaf whose cell holds `point`, found by climbing from `node` and going down again."""
    while node and not _owns(tree.cells[node], point):
        node = tree.nodes[node, PARENT]
    while tree.nodes[node, CHILD]:
        child = tree.nodes[node, CHILD]
        node = np.uint32(child if _owns(tree.cells[child], point) else child + 1)  # type: ignore[assignment]
    return node


@inner_kernel
def _scan(
    tree: Tree, node: int, point: tuple, k: int, slack: float, state: Search, count: int, bound: float
) -> tuple[int, float]:
    """Sort a leaf's points in among the `count` neighbours so far. Return the new count and bound."""
    points, leaf, (x, y, z) = tree.points, tree.nodes[node], point
    squared, members, scanned = state.squared, state.members, state.scanned
    # Only a leaf of identical points is longer than LEAF_SIZE, and k of those are enough.
    end = min(leaf[END], leaf[START] + max(k, LEAF_SIZE))
    for start in range(leaf[START], end, LEAF_SIZE):
        size, nearest = min(LEAF_SIZE, end - start), np.inf
        for i in range(size):
            row = np.uint32(start + i)
            scanned[i] = value = _squared(x - points[row, 0], y - points[row, 1], z - points[row, 2])
            nearest = min(nearest, value)
        if nearest > bound:
            continue
        bound = min(bound, nearest + slack)
        while count and squared[count - 1] > bound:
            count -= 1
        for i in range(size):
            value = scanned[i]
            if value > bound or (count == k and value >= squared[k - 1]):
                continue
            count = min(count + 1, k)
            j = count - 1
            while j > 0 and squared[j - 1] > value:
                squared[j], members[j] = squared[j - 1], members[j - 1]
                j -= 1
            squared[j], members[j] = value, start + i
            if count == k:
                bound = min(bound, squared[k - 1])
    return count, bound


@inner_kernel
def _squared(x: float, y: float, z: float) -> float:
    a, b, c = np.float64(x), np.float64(y), np.float64(z)
    return a * a + b * b + c * c


@inner_kernel
def _gap(box: np.ndarray, point: tuple) -> float:
    """The squared distance to a box."""
    x, y, z = point
    nearest = min(max(x, box[0]), box[3]), min(max(y, box[1]), box[4]), min(max(z, box[2]), box[5])
    return _squared(x - nearest[0], y - nearest[1], z - nearest[2])


@inner_kernel
def _clearance(cell: np.ndarray, point: tuple) -> float:
    """The squared distance from a point in a cell to its nearest face."""
    x, y, z = point
    nearest = np.float64(min(x - cell[0], y - cell[1], z - cell[2], cell[3] - x, cell[4] - y, cell[5] - z))
    return nearest * nearest


@inner_kernel
def _owns(cell: np.ndarray, point: tuple) -> bool:
    x, y, z = point
    return (cell[0] <= x) & (x < cell[3]) & (cell[1] <= y) & (y < cell[4]) & (cell[2] <= z) & (z < cell[5])
