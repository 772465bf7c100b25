"""Farthest-point sampling."""

import numpy as np
from numpy.typing import NDArray

from pointjury.kernels import summing_kernel


def farthest_points(points: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    """`count` of the points (n, 3), each the farthest from those before it. A smaller cloud is repeated."""
    if len(points) <= count:
        return np.resize(points, (count, 3))
    x, y, z = np.ascontiguousarray(points.T)
    return points[_farthest_indices(x, y, z, count)]


@summing_kernel
def _farthest_indices(x: NDArray, y: NDArray, z: NDArray, count: int) -> NDArray[np.int64]:
    chosen = np.empty(count, np.int64)
    gaps = np.full(len(x), np.finfo(np.float32).max, np.float32)
    # Floats that are not negative sort as their bits do, and the maximum of integers is vectorised.
    bits = gaps.view(np.int32)
    # Starting from a corner, not from the first row, keeps the file's order out of the result.
    last = int(np.argmax(x + np.float32(0.7071) * y + np.float32(0.5773) * z))
    for step in range(count):
        chosen[step] = last
        a, b, c = x[last], y[last], z[last]
        for i in range(len(x)):
            dx, dy, dz = x[i] - a, y[i] - b, z[i] - c
            gaps[i] = min(gaps[i], dx * dx + dy * dy + dz * dz)
        widest = np.int32(0)
        for i in range(len(x)):
            widest = np.int32(max(widest, bits[i]))
        last = 0
        for i in range(len(x)):
            if bits[i] == widest:
                last = i
                break
    return chosen
