"""Shading of clouds without colour, from the depths that an engine drew and nothing else.

Normals in a file are never used: a reference has them and a decoded cloud does not.
"""

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.kernels import kernel
from pointjury.render.splats import BACKGROUND

LIGHT = (-0.30, -0.42, 0.856)  # Right, down, towards the viewer: over the viewer's left shoulder.
DARKEST, LIGHTEST = 70, 246
GREY_STEP = 4  # Finer steps hold only noise, which lossless frames pay for. No grey is the background's.
SMOOTHING = 0.7  # Half the width of the blur, in point sizes. It hides the steps between flat points.
CLIFF = 3.0  # A step in depth of this many point sizes parts two surfaces.
SHADOW = 0.45  # How much darker a surface is beside a nearer one. It makes cracks and holes show.
NOTHING = -1e35


def shade(depths: NDArray[np.float32], point_size: float, picture: NDArray[np.uint8]) -> None:
    """Light `depths` (size, size; in frames, nearer is greater, -inf where empty) into `picture`."""
    picture.fill(BACKGROUND)
    drawn = depths > -np.inf
    rows, columns = np.flatnonzero(drawn.any(axis=1)), np.flatnonzero(drawn.any(axis=0))
    if not len(rows):
        return
    covered = depths[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    (height, width), rim = covered.shape, 1 + int(point_size / 4)
    z = np.full((height + 2 * rim, width + 2 * rim), NOTHING, np.float32)  # In pixels.
    np.maximum(covered * len(depths), NOTHING, out=z[rim:-rim, rim:-rim])

    cliff, radius = CLIFF * point_size + 3.0, SMOOTHING * point_size + 0.25
    slopes, spare = np.empty((2, height, 4 * width), np.float32)
    _find_slopes(z, rim, cliff, slopes)
    for _ in range(2):
        _blur_down(slopes, spare, radius, np.zeros((2, 4 * width), np.float32))
        _blur_across(spare, slopes, radius, np.zeros(4 * (width + 2 * int(radius) + 4), np.float32))
    _light(z, rim, cliff, slopes, picture[rows[0] :].reshape(-1, 3 * len(depths)), int(columns[0]))


@kernel
def _find_slopes(z: np.ndarray, rim: int, cliff: float, slopes: np.ndarray) -> None:
    """Four values a pixel: the sum of its two steps across, how many count, and the same downwards."""
    zero = np.float32(0)
    for y in range(len(slopes)):
        row, above, below = z[y + rim, rim:], z[y + rim - 1, rim:], z[y + rim + 1, rim:]
        before, after, out = z[y + rim, rim - 1 :], z[y + rim, rim + 1 :], slopes[y]
        for x in range(len(out) // 4):
            limit = np.float32(cliff) if row[x] > np.float32(NOTHING) else zero
            a, b, c, d = row[x] - before[x], after[x] - row[x], row[x] - above[x], below[x] - row[x]
            out[4 * x] = (a if abs(a) < limit else zero) + (b if abs(b) < limit else zero)
            out[4 * x + 1] = np.float32(abs(a) < limit) + np.float32(abs(b) < limit)
            out[4 * x + 2] = (c if abs(c) < limit else zero) + (d if abs(d) < limit else zero)
            out[4 * x + 3] = np.float32(abs(c) < limit) + np.float32(abs(d) < limit)


@kernel
def _blur_down(values: np.ndarray, out: np.ndarray, radius: float, zeros: np.ndarray) -> None:
    """Sum over `radius` rows each way, the last in part, at a cost that does not grow with the radius."""
    height, width = values.shape
    whole, part, total, none = int(radius), np.float32(radius - int(radius)), zeros[0], zeros[1]
    for y in range(-whole - 1, height):
        ahead = values[y + whole + 1] if y + whole + 1 < height else none
        behind = values[y - whole - 1] if y - whole - 1 >= 0 else none
        leaving, row = values[y - whole] if y - whole >= 0 else none, out[max(y, 0)]
        for x in range(width):
            row[x] = total[x] + part * (ahead[x] + behind[x])
            total[x] += ahead[x] - leaving[x]


@kernel
def _blur_across(values: np.ndarray, out: np.ndarray, radius: float, sums: np.ndarray) -> None:
    """The same along rows of four values a pixel, as differences of running sums."""
    height, width = values.shape
    pad, part = 4 * (int(radius) + 2), np.float32(radius - int(radius))
    running, rest = sums[pad:], np.float32(1) - part
    inner_start, inner_end, outer_end = sums[4:], sums[2 * pad - 8 :], sums[2 * pad - 4 :]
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


@kernel
def _light(z: np.ndarray, rim: int, cliff: float, slopes: np.ndarray, picture: np.ndarray, left: int) -> None:
    lx, ly, lz = np.float32(LIGHT[0]), np.float32(LIGHT[1]), np.float32(LIGHT[2])
    steps, zero, one = np.float32((LIGHTEST - DARKEST) / GREY_STEP), np.float32(0), np.float32(1)
    for y in range(len(slopes)):
        row, above, below = z[y + rim, rim:], z[y, rim:], z[y + 2 * rim, rim:]
        before, after, slope, pixels = z[y + rim], z[y + rim, 2 * rim :], slopes[y], picture[y, 3 * left :]
        for x in range(len(slope) // 4):
            gx = slope[4 * x] / max(slope[4 * x + 1], np.float32(0.05))
            gy = slope[4 * x + 2] / max(slope[4 * x + 3], np.float32(0.05))
            lit = min(max((lz - lx * gx - ly * gy) / np.sqrt(gx * gx + gy * gy + one), zero), one)
            nearest = max(max(above[x], below[x]), max(before[x], after[x]))
            hidden = min(max((nearest - row[x]) / np.float32(cliff) - one, zero), one)
            level = np.int32(lit * (one - np.float32(SHADOW) * hidden) * steps + np.float32(0.5))
            grey = np.uint8(DARKEST + GREY_STEP * level if row[x] > np.float32(NOTHING) else BACKGROUND)
            pixels[3 * x] = pixels[3 * x + 1] = pixels[3 * x + 2] = grey
