"""Bjøntegaard differences between rate-distortion curves, with piecewise cubic (PCHIP) interpolation.

Quality must be higher where it is better. Only the range that both curves cover is compared. Lossless
points are left out, and so is a point that a cheaper one beats. Arguments are one curve, or a curve a row
padded with NaN: SciPy's interpolator takes one curve a call, which is too slow for a data set.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


class Difference(NamedTuple):
    """A mean difference over the range `low` to `high`: numbers, or an array for rows. NaN without overlap."""

    value: Any
    low: Any
    high: Any


def bd_rate(
    anchor_bpp: ArrayLike, anchor_quality: ArrayLike, bpp: ArrayLike, quality: ArrayLike
) -> Difference:
    """The percentage of rate spent beyond the anchor's for the same quality, over a range of quality."""
    gap, low, high = _mean_gap(_frontier(anchor_bpp, anchor_quality)[::-1], _frontier(bpp, quality)[::-1])
    return _shaped(bpp, 100 * np.expm1(gap), low, high)


def bd_quality(
    anchor_bpp: ArrayLike, anchor_quality: ArrayLike, bpp: ArrayLike, quality: ArrayLike
) -> Difference:
    """The quality gained over the anchor at the same rate (BD-PSNR, for a PSNR), over a range of rates."""
    gap, low, high = _mean_gap(_frontier(anchor_bpp, anchor_quality), _frontier(bpp, quality))
    return _shaped(bpp, gap, np.exp(low), np.exp(high))


def _shaped(like: ArrayLike, *arrays: Floats) -> Difference:
    return Difference(*(float(array[0]) if np.ndim(like) == 1 else array for array in arrays))


def _frontier(bpp: ArrayLike, quality: ArrayLike) -> Floats:
    """Log rate and quality (2, curves, points), both rising along each curve, then NaN."""
    curves = np.array(
        [np.log(np.atleast_2d(np.asarray(bpp, float))), np.atleast_2d(np.asarray(quality, float))]
    )
    curves = np.pad(curves, [(0, 0), (0, 0), (0, 3)], constant_values=np.nan)
    curves[:, ~np.isfinite(curves).all(axis=0)] = np.nan
    curves = np.take_along_axis(curves, np.lexsort((-curves[1], curves[0]))[None], axis=2)
    beaten = curves[1, :, 1:] <= np.fmax.accumulate(curves[1], axis=1)[:, :-1]
    curves[:, :, 1:][:, beaten] = np.nan
    return np.sort(curves, axis=2)


def _mean_gap(anchor: Floats, other: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean height of each curve (x and y) above its anchor, and the range of x that they share."""
    low = np.maximum(anchor[0, :, 0], other[0, :, 0])
    high = np.minimum(np.fmax.reduce(anchor[0], axis=1), np.fmax.reduce(other[0], axis=1))
    low, high = np.where(high > low, [low, high], np.nan)
    return (_area(*other, low, high) - _area(*anchor, low, high)) / (high - low), low, high


def _area(x: Floats, y: Floats, low: Floats, high: Floats) -> Floats:
    width, rise = np.diff(x), np.diff(y)
    slopes = _slopes(width, rise / width)
    left, right = slopes[:, :-1] * width, slopes[:, 1:] * width
    square, cube = 3 * rise - 2 * left - right, left + right - 2 * rise

    def up_to(end: Floats) -> Floats:
        t = np.clip((end[:, None] - x[:, :-1]) / width, 0, 1)
        return np.nansum(width * t * (y[:, :-1] + t * (left / 2 + t * (square / 3 + t * cube / 4))), axis=1)

    return up_to(high) - up_to(low)


def _slopes(width: Floats, chord: Floats) -> Floats:
    """PCHIP's slope at each point of rising curves: a weighted harmonic mean inside, three points at the ends."""
    slopes = np.full((len(width), width.shape[1] + 1), np.nan)
    before, after = width[:, :-1], width[:, 1:]
    first, second = 2 * after + before, after + 2 * before
    slopes[:, 1:-1] = (first + second) / (first / chord[:, :-1] + second / chord[:, 1:])
    rows, pieces = np.arange(len(width)), np.isfinite(width).sum(axis=1)
    for point, outer, inner in ((0, 0, 1), (pieces, pieces - 1, pieces - 2)):
        near, far = width[rows, outer], width[rows, inner]
        slope = ((2 * near + far) * chord[rows, outer] - near * chord[rows, inner]) / (near + far)
        slopes[rows, point] = np.where(pieces > 1, np.maximum(slope, 0), chord[rows, outer])
    return slopes
