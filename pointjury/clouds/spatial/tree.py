"""A k-d tree that halves each node's tight box, so that far outliers and empty space cost a few levels.

A node holds a run of the points. It is split at the middle of its box's longest side, until a run fits a
leaf. Unlike a split at the median, that needs no sorting and keeps boxes near cubes, which is what lets a
search prune. A surface of n points gives a depth of about log2(n / LEAF_SIZE).

Each node has two boxes, for the two bounds of a search (see `neighbours.search`):

- Its tight *box* bounds from below. No point of the node is nearer to a query q than the box is, and that
  squared distance is the sum over the axes of max(low - q, 0, q - high)^2.
- Its *cell* is all the space between its ancestors' splitting planes. Cells do not overlap, so if a ball
  around q lies inside a cell, no point outside that node can be in the ball.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointjury.kernels import inner_kernel, kernel

LEAF_SIZE = 24
# Every level halves one side of a box, and a float64 can be halved about 2,100 times.
MAX_DEPTH = 6400
START, END, CHILD, PARENT = range(4)


class Tree(NamedTuple):
    """The shape of the tree and the order of `points` do not depend on the order that they came in."""

    points: NDArray[np.floating]  # (n, 3), leaf by leaf
    order: NDArray[np.uint32]  # `points` is the input taken in this order.
    nodes: NDArray[np.uint32]  # START, END, CHILD (the first of two in a row; 0 in a leaf), PARENT
    boxes: NDArray[np.floating]  # The lowest and highest x, y, z of a node's points.
    cells: NDArray[np.floating]  # The space that a node owns, lower faces included.


def as_coordinates(points: NDArray[np.number]) -> NDArray[np.floating]:
    """`points` as kernels take them: (n, 3), contiguous, finite, and float32 or float64."""
    points = np.asarray(points)
    if points.ndim != 2 or points.shape[1] != 3 or not np.isfinite(points).all():
        raise ValueError("points must be an array of shape (n, 3) that holds finite numbers")
    return np.require(points, np.float32 if points.dtype == np.float32 else np.float64, ["C", "A"])


def build_tree(points: NDArray[np.floating], leaf_size: int = LEAF_SIZE) -> Tree:
    """The tree of at least one point. Searches are quickest when duplicates have been merged."""
    points = as_coordinates(points).copy()
    if len(points) == 0:
        raise ValueError("a tree needs at least one point")
    room = 2 * len(points)  # For the worst case. Pages that are never written take no memory.
    boxes, cells = np.empty((room, 6), points.dtype), np.empty((room, 6), points.dtype)
    order, nodes = np.arange(len(points), dtype=np.uint32), np.empty((room, 4), np.uint32)
    used = _grow(Tree(points, order, nodes, boxes, cells), leaf_size, np.empty(MAX_DEPTH, np.uint32))
    return Tree(points, order, nodes[:used].copy(), boxes[:used].copy(), cells[:used].copy())


def scaled_tree(tree: Tree, factor: float) -> Tree:
    """The same tree with every coordinate multiplied by a positive `factor`."""
    return tree._replace(points=tree.points * factor, boxes=tree.boxes * factor, cells=tree.cells * factor)


@kernel
def _grow(tree: Tree, leaf_size: int, stack: np.ndarray) -> int:
    points, order, nodes, boxes, cells = tree
    nodes[0, START], nodes[0, END], nodes[0, PARENT] = 0, len(points), 0
    for axis in range(3):
        cells[0, axis], cells[0, axis + 3] = -np.inf, np.inf
    stack[0], depth, used = 0, 1, 1
    while depth:
        depth -= 1
        node = stack[depth]
        start, end = nodes[node, START], nodes[node, END]
        nodes[node, CHILD] = 0
        axis = _fit_box(points, start, end, boxes[node])
        low, high = boxes[node, axis], boxes[node, axis + 3]
        if end - start <= leaf_size or low == high:
            _sort_leaf(points, order, start, end)
            continue
        for side in range(6):
            cells[used, side] = cells[used + 1, side] = cells[node, side]
        cells[used, axis + 3] = low / 2 + high / 2
        if cells[used, axis + 3] <= low:  # No float lies between them.
            cells[used, axis + 3] = high
        split = cells[used + 1, axis] = cells[used, axis + 3]
        middle = _partition(points, order, start, end, axis, split)
        nodes[node, CHILD] = used
        nodes[used, START], nodes[used, END], nodes[used, PARENT] = start, middle, node
        nodes[used + 1, START], nodes[used + 1, END], nodes[used + 1, PARENT] = middle, end, node
        stack[depth], stack[depth + 1] = used + 1, used
        depth += 2
        used += 2
    return used


@inner_kernel
def _fit_box(points: np.ndarray, start: int, end: int, box: np.ndarray) -> int:
    """Fill `box`, and return its longest axis."""
    x0 = x1 = points[start, 0]
    y0 = y1 = points[start, 1]
    z0 = z1 = points[start, 2]
    for i in range(start, end):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        x0, y0, z0 = min(x0, x), min(y0, y), min(z0, z)
        x1, y1, z1 = max(x1, x), max(y1, y), max(z1, z)
    box[0], box[1], box[2], box[3], box[4], box[5] = x0, y0, z0, x1, y1, z1
    if x1 - x0 >= y1 - y0 and x1 - x0 >= z1 - z0:
        return 0
    return 1 if y1 - y0 >= z1 - z0 else 2


@inner_kernel
def _partition(points: np.ndarray, order: np.ndarray, start: int, end: int, axis: int, split: float) -> int:
    """Move the points below `split` to the front. Always swapping is quicker than a branch."""
    middle = np.uint32(start)
    for i in range(start, end):
        below = points[i, axis] < split
        for a in range(3):
            points[i, a], points[middle, a] = points[middle, a], points[i, a]
        order[i], order[middle] = order[middle], order[i]
        middle = np.uint32(middle + below)
    return int(middle)


@inner_kernel
def _sort_leaf(points: np.ndarray, order: np.ndarray, start: int, end: int) -> None:
    """An insertion sort by x, then y, then z, so that the order of the input leaves no trace."""
    for i in range(start + 1, end):
        x, y, z, index = points[i, 0], points[i, 1], points[i, 2], order[i]
        j = i
        while j > start:
            a, b, c = points[j - 1, 0], points[j - 1, 1], points[j - 1, 2]
            if not (a > x) | (a == x) & ((b > y) | (b == y) & (c > z)):
                break
            points[j, 0], points[j, 1], points[j, 2], order[j] = a, b, c, order[j - 1]
            j -= 1
        points[j, 0], points[j, 1], points[j, 2], order[j] = x, y, z, index
