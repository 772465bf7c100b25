"""Bjøntegaard differences between two rate-distortion curves, with piecewise cubic (PCHIP) interpolation.

Quality must be higher where it is better. Only the range that both curves cover is compared.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import PchipInterpolator

Floats = NDArray[np.float64]


class Difference(NamedTuple):
    """A mean difference over the range `low` to `high`. All are NaN if the curves do not overlap."""

    value: float
    low: float
    high: float


def bd_rate(
    anchor_bpp: ArrayLike, anchor_quality: ArrayLike, bpp: ArrayLike, quality: ArrayLike
) -> Difference:
    """The percentage of rate spent beyond the anchor's for the same quality, over a range of quality."""
    gap, low, high = _mean_gap(_frontier(anchor_bpp, anchor_quality)[::-1], _frontier(bpp, quality)[::-1])
    return Difference(100 * math.expm1(gap), low, high)


def bd_quality(
    anchor_bpp: ArrayLike, anchor_quality: ArrayLike, bpp: ArrayLike, quality: ArrayLike
) -> Difference:
    """The quality gained over the anchor at the same rate (BD-PSNR, for a PSNR), over a range of rates."""
    gap, low, high = _mean_gap(_frontier(anchor_bpp, anchor_quality), _frontier(bpp, quality))
    return Difference(gap, math.exp(low), math.exp(high))


def _frontier(bpp: ArrayLike, quality: ArrayLike) -> Floats:
    """Rows of log rate and quality, both rising. Lossless points go, and so do those that a cheaper one beats."""
    curve = np.array([np.log(np.asarray(bpp, float)), np.asarray(quality, float)])
    curve = curve[:, np.isfinite(curve).all(axis=0)]
    curve = curve[:, np.lexsort((-curve[1], curve[0]))]
    best_before = np.maximum.accumulate(np.concatenate([[-np.inf], curve[1]]))[:-1]
    return curve[:, curve[1] > best_before]


def _mean_gap(anchor: Floats, other: Floats) -> Difference:
    """The mean height of one curve (rows x and y) above the other."""
    if min(anchor.shape[1], other.shape[1]) >= 2:
        low, high = max(anchor[0, 0], other[0, 0]), min(anchor[0, -1], other[0, -1])
        if high > low:
            areas = [float(PchipInterpolator(x, y).integrate(low, high)) for x, y in (anchor, other)]
            return Difference((areas[1] - areas[0]) / float(high - low), float(low), float(high))
    return Difference(math.nan, math.nan, math.nan)
