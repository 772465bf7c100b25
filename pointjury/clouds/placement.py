"""Whether a decoded cloud lies where its reference does, or was left scaled, shifted or turned."""

import math

import numpy as np
from numpy.typing import NDArray

MISPLACED = 0.02  # Of the reference's diagonal.
RESHAPED = 0.25  # Likewise.
PARTS_LOST = 0.7  # A cloud that has lost its thin parts can shrink to this share.

Point = tuple[float, float, float]
Box = tuple[Point, Point]  # The lowest corner, and the highest.


def bulk_box(points: NDArray[np.floating]) -> Box:
    """The box without the outermost points, since a few outliers must not pass for another scale."""
    low, high = np.percentile(points, [0.5, 99.5], axis=0).tolist()
    return tuple(low), tuple(high)


def misplacement(box: Box, reference: Box, spacing: float) -> str | None:
    """What is amiss, worded to follow the cloud's name. `spacing` is the distance between its points."""
    diagonal = math.dist(*reference)
    if not diagonal:
        return None
    # A coarse grid moves the outermost points by up to its step, and that is the codec's honest work.
    slack = MISPLACED * diagonal + min(spacing, RESHAPED * diagonal)
    lows, highs = np.subtract(box, reference)
    growth, ratio = np.sort(highs - lows), math.dist(*box) / diagonal
    shift = np.linalg.norm(np.minimum(abs(lows), abs(highs))[lows * highs > 0])
    # Under another scale all sides change one way; outliers and missing parts change few.
    if abs(ratio - 1) * diagonal > 2 * slack and abs(growth[1]) > slack / 2 and growth[0] * growth[2] >= 0:
        cause = "has lost parts or is in another scale" if PARTS_LOST < ratio < 1 else "is in another scale"
        fault = f"{cause}, {ratio:.3g} times the size of its reference"
    elif growth[0] < -RESHAPED * diagonal and growth[2] > RESHAPED * diagonal:
        fault = "has other proportions than its reference, as if its axes were swapped"
    elif shift > slack:
        fault = f"is in another position, {shift:.3g} units from its reference"
    else:
        return None
    return f"{fault}. Unless the codec only lost parts of it, undo the scaling, shift or turn."
