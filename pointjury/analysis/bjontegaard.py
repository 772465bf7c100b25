"""Bjøntegaard differences between rate-distortion curves, with piecewise cubic (PCHIP) interpolation.

Quality must be higher where it is better. Only the range that both curves cover is compared, and lossless
points are left out. Arguments are one curve, or one curve per row padded with NaN. SciPy's interpolator
takes one curve per call, which is too slow for a data set or a bootstrap.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


class Difference(NamedTuple):
    """A mean difference over the range `low` to `high`: numbers, or arrays for rows. NaN without overlap."""

    value: Any
    low: Any
    high: Any


def rate_difference(
    anchor_bpp: ArrayLike, anchor_quality: ArrayLike, bpp: ArrayLike, quality: ArrayLike
) -> Difference:
    """The percentage of rate spent beyond the anchor's for the same quality, over a range of quality.

    Rate must be a function of quality here, so a point that a cheaper one beats is left out.
    """
    return _shaped(bpp, *rate_gap(rate_curves(anchor_bpp, anchor_quality), rate_curves(bpp, quality)))


def rate_curves(bpp: ArrayLike, quality: ArrayLike) -> Floats:
    """Log rate as a function of quality, made once for any number of calls of `rate_gap`."""
    return _with_slopes(_rising(_curves(bpp, quality)[::-1]))


def rate_gap(anchor: Floats, other: Floats) -> Difference:
    """`rate_difference` of two `rate_curves`, as arrays."""
    gap, low, high = _mean_gap(anchor, other)
    return Difference(100 * np.expm1(gap), low, high)


def quality_difference(
    anchor_bpp: ArrayLike, anchor_quality: ArrayLike, bpp: ArrayLike, quality: ArrayLike
) -> Difference:
    """The quality gained over the anchor at the same rate (BD-PSNR, for a PSNR), over a range of rates."""
    anchor, other = _curves(anchor_bpp, anchor_quality), _curves(bpp, quality)
    gap, low, high = _mean_gap(_with_slopes(anchor), _with_slopes(other))
    return _shaped(bpp, gap, np.exp(low), np.exp(high))


def _shaped(like: ArrayLike, *arrays: Floats) -> Difference:
    return Difference(*(float(array[0]) if np.ndim(like) == 1 else array for array in arrays))


def _curves(bpp: ArrayLike, quality: ArrayLike) -> Floats:
    """Log rate and quality (2, curves, points), in order of rate and the best at each rate, then NaN."""
    rates, qualities = (np.atleast_2d(np.asarray(values, float)) for values in (bpp, quality))
    lacking = max(0, 3 - rates.shape[1])  # The slope at an end looks at three points.
    curves = np.pad([np.log(rates), qualities], [(0, 0), (0, 0), (0, lacking)], constant_values=np.nan)
    curves[:, ~np.isfinite(curves).all(axis=0)] = np.nan
    return _rising(np.take_along_axis(curves, np.lexsort((-curves[1], curves[0]))[None], axis=2))


def _rising(curves: Floats) -> Floats:
    """The curves (x and y) without each point whose x does not pass every earlier one."""
    kept = curves.copy()
    kept[:, :, 1:][:, curves[0, :, 1:] <= np.fmax.accumulate(curves[0], axis=1)[:, :-1]] = np.nan
    return np.take_along_axis(kept, np.argsort(kept[0])[None], axis=2)


def _mean_gap(anchor: Floats, other: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean height of each curve (x, y and slope) above its anchor, and the range of x that they share."""
    low = np.maximum(anchor[0, :, 0], other[0, :, 0])
    high = np.minimum(np.fmax.reduce(anchor[0], axis=1), np.fmax.reduce(other[0], axis=1))
    low, high = np.where(high > low, [low, high], np.nan)
    return (_area(other, low, high) - _area(anchor, low, high)) / (high - low), low, high


def _area(curves: Floats, low: Floats, high: Floats) -> Floats:
    """The integral of each curve's PCHIP from `low` to `high`.

    With t running from 0 to 1 over a piece, the Hermite cubic is y + left t + square t^2 + cube t^3.
    """
    x, y, slopes = curves
    width, rise = np.diff(x), np.diff(y)
    left, right = slopes[:, :-1] * width, slopes[:, 1:] * width
    square, cube = 3 * rise - 2 * left - right, left + right - 2 * rise

    def up_to(end: Floats) -> Floats:
        t = np.clip((end[:, None] - x[:, :-1]) / width, 0, 1)
        return np.nansum(width * t * (y[:, :-1] + t * (left / 2 + t * (square / 3 + t * cube / 4))), axis=1)

    return up_to(high) - up_to(low)


def _with_slopes(curves: Floats) -> Floats:
    """x, y and PCHIP's slopes: a weighted harmonic mean inside, zero at a turn, from three points at ends."""
    width = np.diff(curves[0])
    chord = np.diff(curves[1]) / width
    slopes = np.full((len(width), width.shape[1] + 1), np.nan)
    before, after = chord[:, :-1], chord[:, 1:]
    first, second = 2 * width[:, 1:] + width[:, :-1], width[:, 1:] + 2 * width[:, :-1]
    with np.errstate(divide="ignore", invalid="ignore"):
        slopes[:, 1:-1] = np.where(
            before * after > 0, (first + second) / (first / before + second / after), 0
        )
    rows, pieces = np.arange(len(width)), np.isfinite(width).sum(axis=1)
    for point, outer, inner in ((0, 0, 1), (pieces, pieces - 1, pieces - 2)):
        near, far, own = width[rows, outer], width[rows, inner], chord[rows, outer]
        slope = ((2 * near + far) * own - near * chord[rows, inner]) / (near + far)
        held = np.clip(slope, np.minimum(0, 3 * own), np.maximum(0, 3 * own))
        slopes[rows, point] = np.where(pieces > 1, held, own)
    return np.stack([*curves, slopes])
