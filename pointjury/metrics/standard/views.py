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
C1, C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2


def view_errors(reference: NDArray[np.uint8], decoded: NDArray[np.uint8]) -> tuple[float, float]:
    """The mean squared RGB error (0-255) and the mean SSIM of luma, for pictures (n, height, width, 3).

    Both are means over every pixel of every picture where either side is not background.
    """
    totals = np.zeros(3)
    for first, second in zip(reference, decoded, strict=True):
        box = _within_reach((first != BACKGROUND) | (second != BACKGROUND))
        first, second = np.ascontiguousarray(first[box]), np.ascontiguousarray(second[box])
        height, width, _ = first.shape
        lumas, sums = np.empty((2, height, width)), np.empty((5, width))
        _add_errors(first, second, YUV[0], WINDOW / WINDOW.sum(), lumas, sums, totals)
    pixels, squared, similarity = totals.tolist()
    if not pixels:
        raise NotApplicable("the views show nothing but background")
    return squared / (3 * pixels), similarity / pixels


def _within_reach(covered: NDArray[np.bool_]) -> tuple[slice, ...]:
    """The rows and columns that hold the window of every `covered` pixel (height, width, 3)."""
    lines = np.flatnonzero(covered.any(axis=(1, 2))), np.flatnonzero(covered.any(axis=0)) // 3
    return tuple(slice(max(at[0] - RADIUS, 0), at[-1] + RADIUS + 1) if len(at) else slice(0) for at in lines)


@kernel
def _add_errors(
    first: np.ndarray,
    second: np.ndarray,
    weights: np.ndarray,
    window: np.ndarray,
    lumas: np.ndarray,
    sums: np.ndarray,
    totals: np.ndarray,
) -> None:
    _, height, width = lumas.shape
    for y in range(height):
        for x in range(width):
            lumas[0, y, x], lumas[1, y, x] = _luma(first[y, x], weights), _luma(second[y, x], weights)
    for y in range(height):
        summed = False
        for x in range(width):
            if _is_background(first[y, x]) and _is_background(second[y, x]):
                continue
            if not summed:
                _sum_columns(lumas, y, window, sums)
                summed = True
            totals[0] += 1
            for channel in range(3):
                error = np.float64(first[y, x, channel]) - second[y, x, channel]
                totals[1] += error * error
            totals[2] += _similarity(sums, x, window)


@kernel
def _sum_columns(lumas: np.ndarray, y: int, window: np.ndarray, sums: np.ndarray) -> None:
    """The window's vertical half, around row `y`, of both lumas, their squares and their product."""
    for moment in range(5):
        for x in range(sums.shape[1]):
            sums[moment, x] = 0
    for step in range(len(window)):
        row, weight = _mirrored(y + step - RADIUS, lumas.shape[1]), window[step]
        for x in range(sums.shape[1]):
            a, b = lumas[0, row, x], lumas[1, row, x]
            sums[0, x] += weight * a
            sums[1, x] += weight * b
            sums[2, x] += weight * (a * a)
            sums[3, x] += weight * (b * b)
            sums[4, x] += weight * (a * b)


@kernel
def _similarity(sums: np.ndarray, x: int, window: np.ndarray) -> float:
    a = b = aa = bb = ab = 0.0
    for step in range(len(window)):
        column, weight = _mirrored(x + step - RADIUS, sums.shape[1]), window[step]
        a, b = a + weight * sums[0, column], b + weight * sums[1, column]
        aa, bb, ab = (
            aa + weight * sums[2, column],
            bb + weight * sums[3, column],
            ab + weight * sums[4, column],
        )
    variances = (aa - a * a) + (bb - b * b)
    return (2 * a * b + C1) * (2 * (ab - a * b) + C2) / ((a * a + b * b + C1) * (variances + C2))


@kernel
def _mirrored(index: int, size: int) -> int:
    index = -1 - index if index < 0 else 2 * size - 1 - index if index >= size else index
    return min(max(index, 0), size - 1)


@kernel
def _luma(pixel: np.ndarray, weights: np.ndarray) -> float:
    return weights[0] * pixel[0] + weights[1] * pixel[1] + weights[2] * pixel[2]


@kernel
def _is_background(pixel: np.ndarray) -> bool:
    return pixel[0] == BACKGROUND and pixel[1] == BACKGROUND and pixel[2] == BACKGROUND
