"""Small seeded clouds of the kinds that break neighbour searches."""

import numpy as np

KINDS = ("random", "grid", "plane", "line", "sphere", "duplicates", "outliers", "single", "tiny", "clusters")


def awkward_points(kind, count, seed):
    random = np.random.default_rng(seed)
    points = random.uniform(0, 50, (count, 3))
    if kind == "grid":
        points = random.integers(0, 8, (count, 3))
    elif kind == "plane":
        points = np.rint(points / 2) * [1, 1, 0]
    elif kind == "line":
        points = points[:, :1] * [1, 2, -1]
    elif kind == "sphere":
        points = random.normal(size=(count, 3))
        points *= 20 / np.linalg.norm(points, axis=1, keepdims=True)
    elif kind == "duplicates":
        points = points[random.integers(0, count // 20 + 1, count)]
    elif kind == "outliers":
        points[::37] *= 10.0 ** random.integers(2, 5, (len(points[::37]), 1))
    elif kind == "single":
        points = points[:1]
    elif kind == "tiny":
        points *= 2e-5
    elif kind == "clusters":
        points = points / 100 + random.integers(0, 3, (count, 1)) * 40
    return points.astype(np.float32)


def squared_distances(queries, points):
    """Every query against every point, subtracting in their own precision as pc_error does."""
    return ((queries[:, None] - points[None]).astype(np.float64) ** 2).sum(axis=2)
