"""Errors between pictures, over the pixels that either cloud covers."""

import numpy as np
from numpy.typing import NDArray

from pointjury.kernels import kernel
from pointjury.metrics.measurement import NotApplicable
from pointjury.metrics.standard.colour import YUV
from pointjury.render.camera import BACKGROUND

# Wang et al. (2004): an 11 by 11 Gaussian window of deviation 1.5, and their two constants.
RADIUS = 5
WINDOW = np.exp(-(np.arange(-RADIUS, RADIUS + 1) ** 2) / (2 * 1.5**2))
WINDOW /= WINDOW.sum()
C1, C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2


def view_errors(reference: NDArray[np.uint8], decoded: NDArray[np.uint8]) -> tuple[float, float]:
    """The mean squared RGB error (0-255) and the mean SSIM of luma, for pictures (n, height, width, 3).

    Both are means over every pixel of every picture where either side is not background.
    """
    pixels, squared, similarity = 0, 0, 0.0
    for first, second in zip(reference, decoded, strict=True):
        differs = (first != BACKGROUND) | (second != BACKGROUND)
        covered = differs[..., 0] | differs[..., 1] | differs[..., 2]
        if not covered.any():
            continue
        box = _with_windows(covered.any(axis=1)), _with_windows(covered.any(axis=0))
        errors = np.subtract(first[box], second[box], dtype=np.int32)
        lumas = (np.pad(picture[box] @ YUV[0], RADIUS, "symmetric") for picture in (first, second))
        pixels += int(np.count_nonzero(covered))
        squared += int(np.square(errors).sum(dtype=np.int64))
        similarity += _sum_similarities(*lumas, covered[box].copy())
    if not pixels:
        raise NotApplicable("the views show nothing but background")
    return squared / (3 * pixels), similarity / pixels


def _with_windows(covered: NDArray[np.bool_]) -> slice:
    """The rows, or the columns, that hold the windows of all that are `covered`."""
    lines = np.flatnonzero(covered)
    return slice(max(lines[0] - RADIUS, 0), lines[-1] + RADIUS + 1)


@kernel
def _sum_similarities(first: np.ndarray, second: np.ndarray, covered: np.ndarray) -> float:
    """The sum of SSIM over the `covered` pixels of two pictures of luma, which are padded by RADIUS.

    The window is separable. For each row, the lumas, their squares and their product are first weighed down
    the columns, and `_similarity` then weighs those sums across.
    """
    total = 0.0
    for y in range(len(covered)):
        sums = np.zeros((5, first.shape[1]))
        for step, weight in enumerate(WINDOW):
            for x in range(first.shape[1]):
                a, b = first[y + step, x], second[y + step, x]
                sums[0, x] += weight * a
                sums[1, x] += weight * b
                sums[2, x] += weight * (a * a)
                sums[3, x] += weight * (b * b)
                sums[4, x] += weight * (a * b)
        for x in range(covered.shape[1]):
            if covered[y, x]:
                total += _similarity(sums, x)
    return total


@kernel
def _similarity(sums: np.ndarray, x: int) -> float:
    a = b = aa = bb = ab = 0.0
    for step, weight in enumerate(WINDOW):
        column = np.uint64(x + step)
        a, b = a + weight * sums[0, column], b + weight * sums[1, column]
        aa, bb = aa + weight * sums[2, column], bb + weight * sums[3, column]
        ab += weight * sums[4, column]
    variances = (aa - a * a) + (bb - b * b)
    return (2 * a * b + C1) * (2 * (ab - a * b) + C2) / ((a * a + b * b + C1) * (variances + C2))
