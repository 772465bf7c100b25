"""Shading of clouds without colour, from the depths that an engine drew and nothing else.

Normals in a file are never used: a reference has them and a decoded cloud does not.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from pointjury.render.splats import BACKGROUND

LIGHT = (-0.35, -0.45, 0.82)  # Right, down, towards the viewer: over the viewer's left shoulder.
DARKEST, LIGHTEST = 70, 246
GREY_STEP = 4  # Finer steps hold only noise, which lossless frames pay for. No grey is the background's.
SMOOTHING = 0.75  # Half the width of the blur, in point sizes. It hides the steps between flat points.
CLIFF = 3.0  # A step in depth of this many point sizes parts two surfaces.
SHADOW = 0.45  # How much darker a surface is beside a nearer one.


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"nsz", "arcp"})
def shade(depths: NDArray[np.float32], point_size: float, picture: NDArray[np.uint8]) -> None:
    """Light `depths` (size, size; in frames, nearer is greater, -inf where empty) into `picture`."""
    size = len(depths)
    picture.ravel()[:] = BACKGROUND
    top, bottom, left, right = _covered(depths)
    if top >= bottom:
        return
    height, width, rim = bottom - top, right - left, 1 + int(point_size / 4)
    nothing, one, zero = np.float32(-1e35), np.float32(1), np.float32(0)
    z = np.full((height + 2 * rim, width + 2 * rim), nothing, np.float32)  # In pixels.
    for y in range(height):
        given, row = depths[top + y, left:right], z[y + rim, rim:]
        for x in range(width):
            row[x] = max(given[x] * np.float32(size), nothing)

    cliff = np.float32(CLIFF * point_size + 3)
    slopes = _slopes(z, rim, cliff)
    spare, radius = np.empty_like(slopes), SMOOTHING * point_size + 0.25
    for _ in range(2):
        _blur_down(slopes, spare, radius)
        _blur_across(spare, slopes, radius)

    lx, ly, lz = np.float32(LIGHT[0]), np.float32(LIGHT[1]), np.float32(LIGHT[2])
    steps, greys = np.float32((LIGHTEST - DARKEST) / GREY_STEP), np.empty(width, np.int32)
    for y in range(height):
        row, above, below = z[y + rim, rim:], z[y, rim:], z[y + 2 * rim, rim:]
        before, after, slope = z[y + rim], z[y + rim, 2 * rim :], slopes[y]
        for x in range(width):
            gx = slope[4 * x] / max(slope[4 * x + 1], np.float32(0.05))
            gy = slope[4 * x + 2] / max(slope[4 * x + 3], np.float32(0.05))
            lit = max((lz - lx * gx - ly * gy) / np.sqrt(gx * gx + gy * gy + one), zero)
            nearest = max(max(above[x], below[x]), max(before[x], after[x]))
            hidden = min(max((nearest - row[x]) / cliff - one, zero), one)
            level = np.int32(min(lit, one) * (one - np.float32(SHADOW) * hidden) * steps + np.float32(0.5))
            greys[x] = DARKEST + GREY_STEP * level if row[x] > nothing else BACKGROUND
        pixels = picture[top + y, left:right].ravel()
        for x in range(width):
            pixels[3 * x] = pixels[3 * x + 1] = pixels[3 * x + 2] = greys[x]


@njit(cache=True, nogil=True)
def _covered(depths: NDArray[np.float32]) -> tuple[int, int, int, int]:
    size = len(depths)
    top, bottom, columns = size, 0, np.zeros(size, np.int32)
    for y in range(size):
        row, any_drawn = depths[y], np.int32(0)
        for x in range(size):
            drawn = np.int32(row[x] > np.float32(-np.inf))
            columns[x] |= drawn
            any_drawn |= drawn
        if any_drawn:
            top, bottom = min(top, y), y + 1
    return top, bottom, int(columns.argmax()), size - int(columns[::-1].argmax())


@njit(cache=True, nogil=True)
def _slopes(z: NDArray[np.float32], rim: int, cliff: np.float32) -> NDArray[np.float32]:
    """Four values a pixel: the sum of its two steps across, how many count, and the same downwards."""
    height, width = z.shape[0] - 2 * rim, z.shape[1] - 2 * rim
    slopes, zero = np.empty((height, 4 * width), np.float32), np.float32(0)
    for y in range(height):
        row, above, below = z[y + rim, rim:], z[y + rim - 1, rim:], z[y + rim + 1, rim:]
        before, after, out = z[y + rim, rim - 1 :], z[y + rim, rim + 1 :], slopes[y]
        for x in range(width):
            limit = cliff if row[x] > np.float32(-1e35) else zero
            a, b, c, d = row[x] - before[x], after[x] - row[x], row[x] - above[x], below[x] - row[x]
            out[4 * x] = (a if abs(a) < limit else zero) + (b if abs(b) < limit else zero)
            out[4 * x + 1] = np.float32(abs(a) < limit) + np.float32(abs(b) < limit)
            out[4 * x + 2] = (c if abs(c) < limit else zero) + (d if abs(d) < limit else zero)
            out[4 * x + 3] = np.float32(abs(c) < limit) + np.float32(abs(d) < limit)
    return slopes


@njit(cache=True, nogil=True)
def _blur_down(values: NDArray[np.float32], out: NDArray[np.float32], radius: float) -> None:
    """Sum over `radius` rows each way, the last in part, at a cost that does not grow with the radius."""
    height, width = values.shape
    whole, part = int(radius), np.float32(radius % 1)
    total, none = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for y in range(-whole - 1, height):
        ahead = values[y + whole + 1] if y + whole + 1 < height else none
        behind = values[y - whole - 1] if y - whole - 1 >= 0 else none
        leaving, row = values[y - whole] if y - whole >= 0 else none, out[max(y, 0)]
        for x in range(width):
            row[x] = total[x] + part * (ahead[x] + behind[x])
        for x in range(width):
            total[x] += ahead[x] - leaving[x]


@njit(cache=True, nogil=True)
def _blur_across(values: NDArray[np.float32], out: NDArray[np.float32], radius: float) -> None:
    """The same along rows of four values a pixel, as differences of running sums."""
    height, width = values.shape
    pad, part = 4 * (int(radius) + 2), np.float32(radius % 1)
    sums, rest = np.zeros(width + 2 * pad, np.float32), np.float32(1) - part
    running, inner_end, outer_end, inner_start = (
        sums[pad:],
        sums[2 * pad - 8 :],
        sums[2 * pad - 4 :],
        sums[4:],
    )
    for y in range(height):
        row, blurred = values[y], out[y]
        a = b = c = d = np.float32(0)
        for x in range(width // 4):
            a, b, c, d = a + row[4 * x], b + row[4 * x + 1], c + row[4 * x + 2], d + row[4 * x + 3]
            running[4 * x], running[4 * x + 1], running[4 * x + 2], running[4 * x + 3] = a, b, c, d
        for x in range(width, width + pad):
            running[x] = running[x - 4]
        for x in range(width):
            blurred[x] = rest * (inner_end[x] - inner_start[x]) + part * (outer_end[x] - sums[x])
