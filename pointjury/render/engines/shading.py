"""Shading of clouds without colour, from the depths that an engine drew and nothing else.

Normals in a file are never used: a reference has them and a decoded cloud does not. Outlines and shadows
are found for each sample. The slope, which is smooth, is found for each pixel. All lengths are shares of
the frame, so a cloud looks the same at any size.
"""

import numpy as np
from numpy.typing import NDArray

from pointjury.kernels import inner_kernel, kernel
from pointjury.render.engines.raster import Raster

LIGHT = (-0.30, -0.42, 0.856)  # Right, down, towards the viewer: over the viewer's left shoulder.
DARKEST, LIGHTEST = 70, 246
GREY_STEP = 4  # Finer steps hold only noise, which lossless frames pay for. No grey is the background's.
SMOOTHING = 0.6  # Half the width of the blur, in point sizes. It hides the steps between flat points.
CLIFF = 3.0  # A step in depth of this many point sizes parts two surfaces.
SHADOW = 0.45  # How much darker a surface is beside a nearer one. It makes cracks and holes show.
FINEST = 1 / 512  # Added to the point size, so that the densest cloud still has outlines.


def shade(
    depths: NDArray[np.float32], raster: Raster, picture: NDArray[np.uint8], top: int = 0, left: int = 0
) -> None:
    """Light `depths` into `picture` (size, size, 3), from the pixel (`left`, `top`) on.

    `depths` holds the samples of whole pixels, in frames: nearer is greater, and -inf is empty.
    """
    samples, point = raster.samples, raster.point_side / raster.side
    height, width = (length // samples for length in depths.shape)
    slopes, spare = np.empty((2, height, 4 * width), np.float32)
    shares = np.empty((height, 2 * width), np.float32)
    shadow_width = max(1, round((point / 4 + FINEST) * raster.side))
    _sum_samples(depths, samples, np.float32(CLIFF * (point + FINEST)), shadow_width, slopes, shares)
    radius = (SMOOTHING * point + FINEST / 4) * raster.camera.size
    for _ in range(2):  # Two box blurs are near enough to a Gaussian.
        _blur_down(slopes, spare, radius)
        _blur_across(spare, slopes, radius)
    pixels = picture.reshape(len(picture), -1)[top:]
    _light(slopes, shares, raster.side, np.array(raster.camera.background, np.float32), pixels, left)


@kernel
def _sum_samples(
    depths: np.ndarray, samples: int, cliff: float, shadow_width: int, slopes: np.ndarray, shares: np.ndarray
) -> None:
    """Sum each pixel's samples.

    `slopes` gets four values a pixel: the sum of its steps across, their number, and the same downwards.
    `shares` gets two: how much of it is covered, and how much of that is in shadow.
    """
    height, width = depths.shape
    sums = np.zeros((6, width), np.float32)
    padded = np.full(width + 2 * shadow_width, -np.inf, np.float32)  # A row, to look sideways in.
    inner = padded[shadow_width:]
    for y in range(len(slopes)):
        for row in range(y * samples, (y + 1) * samples):
            line = depths[row]
            for x in range(width):
                inner[x] = line[x]
            _add_steps(line, line[1:], cliff, sums[0], sums[1])
            if row + 1 < height:
                _add_steps(line, depths[row + 1], cliff, sums[2], sums[3])
            above = depths[row - shadow_width] if row >= shadow_width else line
            below = depths[row + shadow_width] if row + shadow_width < height else line
            _add_cover(line, (above, below, padded, inner[shadow_width:]), cliff, sums[4], sums[5])
        for value in range(4):
            _take_means(sums[value], samples, slopes[y, value:], 4)
        for value in range(2):
            _take_means(sums[4 + value], samples, shares[y, value:], 2)


@inner_kernel
def _add_steps(
    line: np.ndarray, beside: np.ndarray, cliff: np.float32, steps: np.ndarray, counts: np.ndarray
) -> None:
    for x in range(len(beside)):
        step = beside[x] - line[x]
        same_surface = abs(step) < cliff
        steps[x] += step if same_surface else np.float32(0)
        counts[x] += np.float32(1) if same_surface else np.float32(0)


@inner_kernel
def _add_cover(
    line: np.ndarray, around: tuple, cliff: np.float32, covered: np.ndarray, shadowed: np.ndarray
) -> None:
    above, below, before, after = around
    zero, one = np.float32(0), np.float32(1)
    for x in range(len(line)):
        nearest = max(above[x], below[x], before[x], after[x])
        shadow = min(one, max(zero, (nearest - line[x]) * (one / cliff) - one))
        drawn = line[x] > np.float32(-np.inf)
        covered[x] += one if drawn else zero
        shadowed[x] += shadow if drawn else zero


@inner_kernel
def _take_means(sums: np.ndarray, samples: int, means: np.ndarray, stride: int) -> None:
    share = np.float32(1 / samples**2)
    if samples == 3:  # Fixed strides let the compiler vectorise.
        for x in range(len(sums) // 3):
            means[stride * x] = share * (sums[3 * x] + sums[3 * x + 1] + sums[3 * x + 2])
    else:
        for x in range(len(sums) // 2):
            means[stride * x] = share * (sums[2 * x] + sums[2 * x + 1])
    for x in range(len(sums)):
        sums[x] = 0


@kernel
def _blur_down(values: np.ndarray, out: np.ndarray, radius: float) -> None:
    """Sum over `radius` rows each way, the last in part, at a cost that does not grow with the radius."""
    height, width = values.shape
    whole, part = int(radius), np.float32(radius - int(radius))
    total, none = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for y in range(-whole - 1, height):
        ahead = values[y + whole + 1] if y + whole + 1 < height else none
        behind = values[y - whole - 1] if y - whole - 1 >= 0 else none
        leaving, row = values[y - whole] if y - whole >= 0 else none, out[max(y, 0)]
        for x in range(width):
            row[x] = total[x] + part * (ahead[x] + behind[x])
            total[x] += ahead[x] - leaving[x]


@kernel
def _blur_across(values: np.ndarray, out: np.ndarray, radius: float) -> None:
    """The same along rows of four values a pixel, as differences of running sums."""
    height, width = values.shape
    pad, part = 4 * (int(radius) + 2), np.float32(radius - int(radius))
    sums = np.zeros(width + 2 * pad, np.float32)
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
def _light(
    slopes: np.ndarray, shares: np.ndarray, side: int, background: np.ndarray, picture: np.ndarray, left: int
) -> None:
    """Lambert's law for the normal (-gx, -gy, 1), less the shadow, and mixed with the background's share."""
    lx, ly, lz = np.float32(LIGHT[0]), np.float32(LIGHT[1]), np.float32(LIGHT[2])
    red, green, blue = background[0], background[1], background[2]
    levels, few = np.float32((LIGHTEST - DARKEST) / GREY_STEP), np.float32(0.01)
    zero, half, one = np.float32(0), np.float32(0.5), np.float32(1)
    for y in range(len(slopes)):
        slope, share, pixels = slopes[y], shares[y], picture[y, 3 * left :]
        for x in range(len(share) // 2):
            gx = np.float32(side) * slope[4 * x] / max(slope[4 * x + 1], few)
            gy = np.float32(side) * slope[4 * x + 2] / max(slope[4 * x + 3], few)
            lit = min(max((lz - lx * gx - ly * gy) / np.sqrt(gx * gx + gy * gy + one), zero), one)
            covered, bare = share[2 * x], one - share[2 * x]
            lit *= one - np.float32(SHADOW) * share[2 * x + 1] / max(covered, few)
            grey = covered * np.float32(DARKEST + GREY_STEP * np.int32(lit * levels + half)) + half
            pixels[3 * x] = np.int32(grey + bare * red)
            pixels[3 * x + 1] = np.int32(grey + bare * green)
            pixels[3 * x + 2] = np.int32(grey + bare * blue)
