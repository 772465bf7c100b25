"""The largest distance between two points, exactly, by branch and bound over pairs of tree nodes."""

import math

import numpy as np

from pointjury.clouds.spatial.tree import CHILD, END, MAX_DEPTH, START, Tree
from pointjury.kernels import kernel


def diameter(tree: Tree) -> float:
    """In the unit of the tree's points."""
    stack = np.empty((4 * MAX_DEPTH, 2), np.uint32)
    return math.sqrt(_widest_pair(tree, np.empty(len(tree.nodes)), stack))


@kernel
def _widest_pair(tree: Tree, radii: np.ndarray, stack: np.ndarray) -> float:
    points, nodes, boxes = tree.points, tree.nodes, tree.boxes
    one, other, best = np.int64(0), np.int64(0), 0.0
    for _ in range(3):  # Hopping to the farthest point gives a long pair, and a centre between its ends.
        one, origin = other, _point(points, other)
        for i in range(len(points)):
            if _squared(_point(points, i), origin) > best:
                other, best = np.int64(i), _squared(_point(points, i), origin)
        if other == one:
            break
        a, b = origin, _point(points, other)
        centre = ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2)
    if best == 0:
        return 0.0
    for node in range(len(nodes) - 1, -1, -1):  # Children come after their parents.
        child = nodes[node, CHILD]
        radii[node] = max(radii[child], radii[child + 1]) if child else 0.0
        if child == 0:
            for i in range(nodes[node, START], nodes[node, END]):
                radii[node] = max(radii[node], _squared(_point(points, i), centre))

    stack[0, 0], stack[0, 1], depth = 0, 0, 1
    while depth:
        depth -= 1
        first, second = stack[depth, 0], stack[depth, 1]
        low, high = _point(boxes, first), _point(boxes, first, 3)
        if _bound(low, high, radii[first], boxes[second], radii[second], centre) <= best:
            continue
        if nodes[first, CHILD] == 0 and nodes[second, CHILD] == 0:
            for i in range(nodes[first, START], nodes[first, END]):
                p = _point(points, i)
                if _bound(p, p, _squared(p, centre), boxes[second], radii[second], centre) > best:
                    for j in range(nodes[second, START], nodes[second, END]):
                        best = max(best, _squared(p, _point(points, j)))
            continue
        wider = _squared(_point(boxes, second), _point(boxes, second, 3)) > _squared(low, high)
        if nodes[first, CHILD] == 0 or (wider and nodes[second, CHILD]):
            first, second = second, first
        child = nodes[first, CHILD]
        for half in range(child, child + 2):
            stack[depth, 0], stack[depth, 1] = half, half if first == second else second
            depth += 1
        if first == second:
            stack[depth, 0], stack[depth, 1] = child, child + 1
            depth += 1
    return best


@kernel
def _bound(
    low: tuple, high: tuple, radius: float, box: np.ndarray, box_radius: float, centre: tuple
) -> float:
    """No point between `low` and `high` is farther, squared, from one in `box`. Radii are squared too.

    The boxes' far corners give one bound, but on a sphere it rules out too little. The other comes from
    |p - q|^2 = 2 |p|^2 + 2 |q|^2 - |p + q|^2, about the centre, which is tight there.
    """
    corners = mirrored = 0.0
    for axis in range(3):
        span = max(high[axis] - box[axis], box[axis + 3] - low[axis])
        twice = 2 * centre[axis]
        gap = max(low[axis] + box[axis] - twice, twice - high[axis] - box[axis + 3], 0.0)
        corners += span * span
        mirrored += gap * gap
    return min(corners, 2 * radius + 2 * box_radius - mirrored)


@kernel
def _point(rows: np.ndarray, row: int, column: int = 0) -> tuple:
    return np.float64(rows[row, column]), np.float64(rows[row, column + 1]), np.float64(rows[row, column + 2])


@kernel
def _squared(a: tuple, b: tuple) -> float:
    x, y, z = a[0] - b[0], a[1] - b[1], a[2] - b[2]
    return x * x + y * y + z * z
