"""The monotonic logistic mapping from a metric's values to scores."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from pointjury.errors import PointjuryError

_SLOPES = 2.0 ** np.arange(-2, 7)  # Per interquartile range of the metric.
_CENTRES = np.linspace(0, 1, 13)
_GRID_POINTS = 2000


class Curve(NamedTuple):
    start: float
    end: float
    centre: float
    slope: float


def logistic(values: NDArray, start: float, end: float, centre: float, slope: float) -> NDArray:
    """From `start` at low values of the metric to `end` at high ones."""
    return start + (end - start) * special.expit(slope * (values - centre))


def fewest_points(parameters: int) -> int:
    if parameters not in (2, 4):
        raise PointjuryError(f"A logistic mapping of {parameters} parameters is not known. Use 2 or 4.")
    return parameters + 2


def fit_logistic(values: NDArray, scores: NDArray, parameters: int = 4) -> Curve:
    """Least squares, from the best of a grid of curves. With two parameters it spans the scores' range.

    NaN for too few points, or if either side is constant.
    """
    if len(values) < fewest_points(parameters) or np.ptp(values) == 0 or np.ptp(scores) == 0:
        return Curve(np.nan, np.nan, np.nan, np.nan)
    # Distances span many orders of magnitude, so one outlier must not set the scale.
    lower, middle, upper = np.quantile(values, [0.25, 0.5, 0.75])
    unit = (upper - lower) or values.std()
    x, y = (values - middle) / unit, (scores - scores.min()) / np.ptp(scores)

    def curves(x: NDArray, y: NDArray, centre: Any, slope: Any) -> tuple[NDArray, ...]:
        """Residuals, starts and ends: with four parameters, the two ends follow by linear regression."""
        rise = special.expit(slope[..., None] * (x - centre[..., None]))
        if parameters == 2:
            return rise - y, np.zeros(()), np.ones(())
        level = rise.mean(axis=-1)
        rise -= level[..., None]
        # The floor keeps the ends of a curve that is fitted by one tail within reach of floating point.
        gain = rise @ y / (np.einsum("...i,...i", rise, rise) + 1e-14)
        start = y.mean() - gain * level
        return gain[..., None] * rise + y.mean() - y, start, start + gain

    slopes = _SLOPES if parameters == 4 else np.append(_SLOPES, -_SLOPES)
    grid = np.stack(np.meshgrid(np.quantile(x, _CENTRES), slopes)).reshape(2, -1)
    sample = slice(None, None, len(x) // _GRID_POINTS + 1)
    best = grid[:, (curves(x[sample], y[sample], *grid)[0] ** 2).sum(axis=1).argmin()]

    def residuals(at: NDArray, /) -> NDArray:
        return curves(x, y, at[0], at[1])[0]

    centre, slope = optimize.leastsq(residuals, best, full_output=True, maxfev=150, ftol=1e-7)[0]
    start, end = (scores.min() + np.ptp(scores) * float(level) for level in curves(x, y, centre, slope)[1:])
    if slope < 0:
        start, end = end, start
    return Curve(start, end, float(middle + centre * unit), float(abs(slope) / unit))


def predict_held_out(values: NDArray, scores: NDArray, sources: NDArray, parameters: int) -> NDArray:
    """Each source's scores as predicted by a curve fitted to all the other sources."""
    predicted = np.full(len(values), np.nan)
    for source in np.unique(sources):
        own = sources == source
        predicted[own] = logistic(values[own], *fit_logistic(values[~own], scores[~own], parameters))
    return predicted
