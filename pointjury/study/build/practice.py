"""The practice question's clouds: a knot at three qualities that nobody could confuse."""

from functools import cache

import numpy as np

from pointjury.clouds.cloud import Cloud

STRIPES = np.array([[226, 118, 62], [240, 226, 196], [58, 134, 168], [240, 226, 196]])


def practice_cloud(voxel_size: int) -> Cloud:
    points, colours = _knot()
    voxels = np.round(points / voxel_size)
    _, kept = np.unique(voxels @ [1, 1e3, 1e6], return_index=True)
    return Cloud((voxels[kept] * voxel_size).astype(np.float32), colours[kept])


@cache
def _knot() -> tuple[np.ndarray, np.ndarray]:
    grid = np.meshgrid(np.linspace(0, 2 * np.pi, 2000), np.linspace(0, 2 * np.pi, 150))
    along, around = grid[0].ravel(), grid[1].ravel()
    tangent = _unit(_trefoil(along + 1e-4) - _trefoil(along))
    side = _unit(np.cross(tangent, [0, 0, 1]))
    normal = np.cos(around)[:, None] * side + np.sin(around)[:, None] * np.cross(tangent, side)
    points = 34 * (_trefoil(along) + 0.42 * normal)
    # A few flat tones keep the download small.
    light = 0.76 + 0.08 * np.round(3 * normal[:, 1:2])
    return points, (STRIPES[(along * 12 / np.pi).astype(int) % 4] * light).astype(np.uint8)


def _trefoil(t: np.ndarray) -> np.ndarray:
    return np.stack(
        [np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -1.4 * np.sin(3 * t)], axis=1
    )


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
