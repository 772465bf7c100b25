"""Clouds whose right pictures are known."""

import numpy as np

from pointjury.clouds.cloud import Cloud
from pointjury.render.camera import BACKGROUND, Camera

BLACK, RED, GREEN, BLUE = (0, 0, 0), (255, 0, 0), (0, 255, 0), (0, 0, 255)
UNIT_CAMERA = Camera((0, 0, 0), 1.0, 64)


def drawn(pictures):
    return (pictures != BACKGROUND).any(axis=-1)


def area(pictures):
    """The pixels that black points cover, with those that they cover in part."""
    return (1 - pictures[..., 0] / BACKGROUND).sum()


def psnr(first, second):
    """Over the pixels that either covers."""
    error = (first.astype(float) - second)[drawn(first) | drawn(second)]
    return 10 * np.log10(255**2 / max(np.mean(error**2), 1e-12))


def colours_of(pictures):
    return set(map(tuple, np.unique(pictures.reshape(-1, 3), axis=0).tolist()))


def painted(points, colours):
    points = np.asarray(points, float)
    return Cloud(points, np.broadcast_to(np.array(colours, np.uint8), points.shape))


def sphere(count=20_000, seed=0, radius=1.0):
    """Randomly sampled, with random colours."""
    rng = np.random.default_rng(seed)
    directions = rng.normal(size=(count, 3))
    points = radius * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    return Cloud(points, rng.integers(0, 128, (count, 3), np.uint8))


def voxel_sphere(radius=30):
    """The thinnest closed shell of voxels, which touch only at edges in places."""
    solid = (((np.indices((2 * radius + 3,) * 3) - radius - 1) ** 2).sum(axis=0)) <= radius**2
    buried = np.all([np.roll(solid, step, axis) for step in (1, -1) for axis in range(3)], axis=0)
    return np.argwhere(solid & ~buried) - radius - 1.0


def plane(side=60):
    """A grid in z = 0."""
    return np.indices((side, side, 1)).reshape(3, -1).T.astype(float)
