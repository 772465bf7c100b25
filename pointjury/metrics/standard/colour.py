"""Colour errors between neighbours, and the histogram of luma."""

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.neighbours import Ties
from pointjury.kernels import kernel

# Full-range BT.709, in pc_error's four digits. The offsets of U and V cancel in a difference.
YUV = np.array([[0.2126, 0.7152, 0.0722], [-0.1146, -0.3854, 0.5], [0.5, -0.4542, -0.0458]])
WHOLE_YUV = np.rint(YUV * 10_000)  # With whole weights, a change of grey leaves U and V exactly alone.


def yuv_errors(colours: NDArray[np.uint8], others: NDArray[np.uint8], ties: Ties) -> NDArray[np.float64]:
    """Mean squared errors of Y, U and V (peak 1) against the rounded mean colour of each point's tie set."""
    totals = np.zeros(3)
    _sum_errors(colours, others, ties, totals)
    return totals / len(colours) / (255 * 10_000) ** 2


def whole_lumas(colours: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Y (0-255) times 10,000, which is a whole number."""
    red, green, blue = WHOLE_YUV[0].astype(np.int32)
    return red * colours[:, 0] + green * colours[:, 1] + blue * colours[:, 2]


def luma_levels(colours: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Y, rounded to one of 256 levels."""
    return ((whole_lumas(colours) + 5_000) // 10_000).astype(np.uint8)


def luma_histogram(colours: NDArray[np.uint8]) -> NDArray[np.float64]:
    """The share of the points at each of 256 levels of Y."""
    return np.bincount(luma_levels(colours), minlength=256) / len(colours)


@kernel
def _sum_errors(colours: np.ndarray, others: np.ndarray, ties: Ties, totals: np.ndarray) -> None:
    for i in range(len(colours)):
        r = g = b = 0
        for place in range(ties.starts[i], ties.starts[i + 1]):
            j = ties.members[place]
            r, g, b = r + others[j, 0], g + others[j, 1], b + others[j, 2]
        size = ties.starts[i + 1] - ties.starts[i]
        red = int(r / size + 0.5) - np.int64(colours[i, 0])
        green = int(g / size + 0.5) - np.int64(colours[i, 1])
        blue = int(b / size + 0.5) - np.int64(colours[i, 2])
        for channel in range(3):
            error = WHOLE_YUV[channel, 0] * red + WHOLE_YUV[channel, 1] * green + WHOLE_YUV[channel, 2] * blue
            totals[channel] += error * error
