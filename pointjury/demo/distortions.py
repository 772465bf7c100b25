"""Distortions that imitate codecs' faults. `strength` scales each from the demo's usual 1."""

import numpy as np

from pointjury.clouds.cloud import Cloud
from pointjury.demo.paints import waves

BLOCKS = 22


def noise(cloud: Cloud, rng: np.random.Generator, strength: float = 1) -> Cloud:
    """Every point is moved at random."""
    moved = cloud.points + rng.normal(0, 0.0028 * strength * _extent(cloud), cloud.points.shape)
    return Cloud(moved.astype(np.float32), cloud.colours)


def cracks(cloud: Cloud, rng: np.random.Generator, strength: float = 1) -> Cloud:
    """Points are missing along wandering seams, as between the patches of a projection codec."""
    seams = waves(int(rng.integers(1 << 30)), (0.16, 0.16, 0.16))
    return keep(cloud, np.abs(seams(*(cloud.points / _extent(cloud)).T)) > 0.1 * strength)


def outlier_blocks(cloud: Cloud, rng: np.random.Generator, strength: float = 1) -> Cloud:
    """Small cubes stand off the surface, as where a learned codec fills blocks that were empty."""
    extent, seeds = _extent(cloud), rng.integers(len(cloud), size=round(BLOCKS * strength))
    steps = int(np.clip(np.sqrt(len(cloud) / 800), 1, 11))  # About as dense as the surface.
    lattice = np.indices((steps + 1,) * 3).reshape(3, -1).T
    cube = (lattice[((lattice == 0) | (lattice == steps)).any(axis=1)] / steps - 0.5) * 0.021 * extent
    centres = cloud.points[seeds] + rng.uniform(-0.035, 0.035, (len(seeds), 3)) * extent
    centres = centres.clip(cloud.points.min(axis=0), cloud.points.max(axis=0))
    points = np.concatenate([cloud.points, (centres[:, None] + cube).reshape(-1, 3)], dtype=np.float32)
    if cloud.colours is None:
        return Cloud(points)
    return Cloud(points, np.concatenate([cloud.colours, cloud.colours[seeds].repeat(len(cube), axis=0)]))


DISTORTIONS = {"noise": noise, "cracks": cracks, "outlier-blocks": outlier_blocks}


def keep(cloud: Cloud, rows: np.ndarray) -> Cloud:
    return Cloud(cloud.points[rows], None if cloud.colours is None else cloud.colours[rows])


def _extent(cloud: Cloud) -> float:
    return float(np.ptp(cloud.points, axis=0).max())
