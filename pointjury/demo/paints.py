"""Patterns, and light baked into colour. Coloured clouds are drawn unlit, like the scans they stand for."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from pointjury.demo.clay import Field, Paint

SUN = np.array([-0.35, 0.62, 0.70])
SHADES = 32  # Light comes in steps, because lossless frames of endless shades are heavy.


def waves(seed: int, lengths: ArrayLike, height: float = 1.0) -> Field:
    """Smooth noise of about `height`, with features of about `lengths` along x, y and z."""
    rng = np.random.default_rng(seed)
    directions = (rng.normal(size=(12, 3)) * np.pi / np.asarray(lengths)).tolist()
    phases = rng.uniform(0, 2 * np.pi, 12).tolist()

    def noise(x: NDArray, y: NDArray, z: NDArray) -> NDArray:
        terms = [np.sin(a * x + b * y + c * z + p) for (a, b, c), p in zip(directions, phases, strict=True)]
        return np.sum(terms, axis=0) * (height / 4)

    return noise


def tint(base: ArrayLike, colour: ArrayLike, share: NDArray) -> NDArray[np.float64]:
    """`base` with `colour` over it, by a `share` (n,) that is clipped to 0..1."""
    return np.asarray(base) + np.clip(share, 0.0, 1.0)[:, None] * np.subtract(colour, base)


def plain(colour: ArrayLike) -> Paint:
    return lambda points, normals: colour


def streaked(colour: ArrayLike, lengths: ArrayLike, contrast: float) -> Paint:
    """Wood grain, hair or faded cloth."""
    noise = waves(5, lengths, 2.0)
    return lambda points, normals: np.asarray(colour) * (1 + contrast * noise(*points.T).round()[:, None])


def plaid(base: ArrayLike, band: ArrayLike, line: ArrayLike, period: float) -> Paint:
    def paint(points: NDArray, normals: NDArray) -> NDArray[np.float64]:
        across, down = _panels(points, normals) / period % 1
        banded = tint(base, band, 0.45 * (across < 0.42) + 0.45 * (down < 0.42))
        return tint(banded, line, 0.55 * ((np.abs(across - 0.71) < 0.05) | (np.abs(down - 0.71) < 0.05)))

    return paint


def dotted(base: ArrayLike, dot: ArrayLike, period: float = 0.06) -> Paint:
    def paint(points: NDArray, normals: NDArray) -> NDArray[np.float64]:
        across, down = _panels(points, normals) / period
        return tint(base, dot, np.hypot((across + np.floor(down) / 2) % 1 - 0.5, down % 1 - 0.5) < 0.21)

    return paint


def _panels(points: NDArray, normals: NDArray) -> NDArray:
    """Coordinates (2, n) on flat panels of cloth: a front and back, two sides, and a top."""
    x, y, z = points.T
    facing = (np.abs(normals) * (0.8, 0.6, 1)).argmax(axis=1)
    return np.stack([np.where(facing == 0, z, x), np.where(facing == 1, z, y)])


def bake_light(points: NDArray, normals: NDArray, colours: NDArray, cell: float = 0.008) -> NDArray[np.uint8]:
    """Colours under a soft sun and sky, darker in creases and where other surfaces stand close."""
    places = (points - points.min(axis=0)) / cell + 8
    solid = np.zeros(places.max(axis=0).astype(int) + 9, np.float32)
    solid[tuple(places.round().astype(int).T)] = 1
    crowding = ndimage.gaussian_filter(ndimage.binary_fill_holes(solid).astype(np.float32), 2.0)
    crowded = ndimage.map_coordinates(crowding, (places + 3.5 * normals).T, order=1)
    sun, rear = normals @ SUN, normals @ (SUN * (-1, 0.4, -1))
    light = 0.6 + 0.42 * np.maximum(sun, 0) + 0.28 * np.maximum(rear, 0) + 0.07 * normals[:, 1]
    light *= 1 - 0.75 * np.clip(crowded - 0.08, 0, 0.6)
    return (colours * (light * SHADES).round()[:, None] / SHADES).clip(0, 255).round().astype(np.uint8)
