"""A head with a face and hair. Lengths are metres from the point between the ears, with +z forwards."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pointjury.demo.clay import Layer
from pointjury.demo.paints import streaked, tint, waves

SIDES = (np.array([1, 1, 1]), np.array([-1, 1, 1]))


def head(at: NDArray, skin: ArrayLike, hair: ArrayLike, style: str, *, slight: bool) -> list[Layer]:
    """The head and neck, and hair that is `short` or a `bun`."""
    face = Layer(
        lambda points, normals: _face(points - at, np.asarray(skin), np.asarray(hair), slight), origin=at
    )
    jaw = 0.92 if slight else 1.0
    face.ball((0, 0.026, -0.004), (0.077, 0.088, 0.095))
    face.ball((0, -0.036, 0.022), (0.064 * jaw, 0.074, 0.068), 0.025)
    face.ball((0, -0.093, 0.060), (0.024 * jaw, 0.019, 0.021), 0.025)
    face.limb((0, -0.05, -0.018), (0, -0.17, -0.03), (0.049 * jaw**2, 0.054 * jaw**2), 0.012)
    for side in SIDES:
        face.ball(side * (0.040, -0.028, 0.056), (0.021, 0.019, 0.022), 0.02)
        face.ball(side * (0.034, 0.003, 0.099), (0.021, 0.012, 0.016), 0.014, carve=True)
        face.ball(side * (0.033, 0.000, 0.067), (0.018, 0.012, 0.016), 0.004)
        face.ball(side * (0.077, -0.012, -0.004), (0.009, 0.027, 0.016), 0.006)
        face.ball(side * (0.086, -0.014, 0.001), (0.006, 0.014, 0.008), 0.004, carve=True)
        face.ball(side * (0.0105, -0.037, 0.09), 0.0075 * jaw, 0.005)
    face.limb((0, 0.004, 0.083), (0, -0.032, 0.102), (0.006, 0.0095 * jaw), 0.009)
    face.ball((0, -0.059, 0.083), (0.022, 0.005, 0.009), 0.005)
    face.ball((0, -0.069, 0.080), (0.018, 0.006, 0.009), 0.003)
    return [face, _hair(at, hair, style)]


def _face(points: NDArray, skin: NDArray, hair: NDArray, slight: bool) -> NDArray[np.float64]:
    x, y, front = np.abs(points[:, 0]), points[:, 1], points[:, 2] > 0.04

    def spot(cx: float, cy: ArrayLike, rx: float, ry: float, edge: float = 4) -> NDArray:
        return front * edge * (1 + 0.5 / edge - np.hypot((x - cx) / rx, (y - cy) / ry))

    lips = skin * ((0.88, 0.46, 0.52) if slight else (0.84, 0.6, 0.62))
    colours = tint(skin, skin * (1, 0.8, 0.8), 0.5 * spot(0.046, -0.032, 0.02, 0.016, 0.8))
    colours = tint(colours, skin * 0.76, spot(0.033, 0.004, 0.018, 0.009, 1))
    colours = tint(colours, hair * 0.4, spot(0.034, 0.002, 0.0165, 0.0065))
    opening = spot(0.033, -0.0005, 0.0145, 0.0052)
    colours = tint(colours, (250, 246, 240), opening)
    colours = tint(colours, (52, 38, 32), np.minimum(opening, spot(0.032, 0.0005, 0.0068, 0.0068)))
    brow = 0.0225 - 12 * (x - 0.038) ** 2
    colours = tint(colours, hair * 0.8, spot(0.035, brow, 0.021, 0.0026 if slight else 0.0038, 2))
    smile = -0.064 + 8 * x**2
    colours = tint(colours, lips, spot(0, smile - 0.001, 0.025, 0.0088 if slight else 0.007))
    colours = tint(colours, lips * 0.5, spot(0, smile, 0.027, 0.0016, 2))
    return tint(colours, skin * 0.55, spot(0.009, -0.044, 0.005, 0.003, 1.5))


def _hair(at: NDArray, colour: ArrayLike, style: str) -> Layer:
    def hairline(x: NDArray, y: NDArray, z: NDArray) -> NDArray:
        y, z = y - at[1], z - at[2]
        line = np.interp(z, (-0.1, -0.05, -0.018, 0.012, 0.02, 0.032, 0.06), (-70, -62, 16, 16, -8, 30, 62))
        return line / 1000 - y

    strands = (0.008, 0.03, 0.07)
    hair = Layer(streaked(colour, strands, 0.09), hairline, waves(3, np.multiply(strands, 1.6), 0.0011), at)
    hair.ball((0, 0.031, -0.008), (0.085, 0.095, 0.104))
    hair.ball((0, -0.025, -0.04), (0.064, 0.06, 0.056))
    if style == "short":
        hair.ball((0.012, 0.092, 0.04), (0.056, 0.034, 0.062), 0.015)
    else:
        hair.ball((0, 0.108, -0.078), 0.047, 0.008)
    return hair
