"""A figure that moves."""

from collections.abc import Iterator

import numpy as np

from pointjury.clouds.cloud import Cloud

TWIST = 0.7  # Radians, at the shoulders.
SWAY = 0.035  # Of the figure's height, at the hips.


def dancing(figure: Cloud, frames: int) -> Iterator[Cloud]:
    """One loop in which an upright figure on a grid twists and swings its hips, with its feet in place."""
    low, high = figure.points.min(axis=0), figure.points.max(axis=0)
    middle, tall = np.median(figure.points, axis=0), float(high[1] - low[1])
    x, _, z = (figure.points - middle).T
    height = (figure.points[:, 1] - low[1]) / tall
    for phase in np.linspace(0, 2 * np.pi, frames, endpoint=False):
        angle = TWIST * np.sin(phase) * np.sin(np.pi / 2 * np.minimum(height / 0.8, 1)) ** 2
        sway = SWAY * tall * np.cos(phase) * np.sin(np.pi * height) ** 2
        across = x * np.cos(angle) + z * np.sin(angle) + sway
        depth = z * np.cos(angle) - x * np.sin(angle)
        points = np.stack([across + tall / 2, figure.points[:, 1], depth + tall / 2], axis=1)
        yield Cloud(np.round(points).astype(np.float32), figure.colours)
