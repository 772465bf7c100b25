"""Monotonic mappings from a metric's values to scores, fitted by least squares."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from pointjury.errors import PointjuryError

MAPPINGS = ("logistic", "cubic", "linear")

_SLOPES = 2.0 ** np.arange(-2, 7)  # Per interquartile range of the metric.
_CENTRES = np.linspace(0, 1, 13)
_GRID_POINTS = 2000
# A step has fewer than two values this far from both of its ends. A refitted curve must do better.
_STEP_MARGIN, _REFIT_MARGIN = 0.05, 0.15
_GENTLE = 8.0  # A slope, per range of the metric, that no data make a step of.


@dataclass(frozen=True)
class Logistic:
    """From `start` at low values of the metric to `end` at high ones, plus a line through the centre."""

    start: float = np.nan
    end: float = np.nan
    centre: float = np.nan
    slope: float = np.nan
    linear: float = 0.0  # The fifth parameter.
    softened: bool = False  # The best fit was a step, so its slope was limited.

    def __call__(self, values: NDArray) -> NDArray:
        curve = logistic(values, self.start, self.end, self.centre, self.slope)
        return curve + self.linear * (values - self.centre) if self.linear else curve


@dataclass(frozen=True)
class Cubic:
    """c0 + c1 t + c2 t^2 + c3 t^3, as t goes from 0 at `lowest` to 1 at `highest`. Beyond, it is level."""

    lowest: float
    highest: float
    c0: float
    c1: float
    c2: float = 0.0
    c3: float = 0.0

    def __call__(self, values: NDArray) -> NDArray:
        t = np.clip((values - self.lowest) / (self.highest - self.lowest), 0, 1)
        return self.c0 + t * (self.c1 + t * (self.c2 + t * self.c3))


Curve = Logistic | Cubic


def logistic(values: NDArray, start: float, end: float, centre: float, slope: float) -> NDArray:
    return start + (end - start) * special.expit(slope * (values - centre))


def parameter_count(mapping: str, parameters: int) -> int:
    """How many parameters a mapping fits. `parameters` is the logistic's."""
    if parameters not in (2, 4, 5):
        raise PointjuryError(f"A logistic mapping of {parameters} parameters is not known. Use 2, 4 or 5.")
    return {"logistic": parameters, "cubic": 4, "linear": 2}[mapping]


def fit_mapping(values: NDArray, scores: NDArray, mapping: str = "logistic", parameters: int = 4) -> Curve:
    """One of MAPPINGS. It gives NaN without two more points than parameters, or if a side is constant."""
    if len(values) < parameter_count(mapping, parameters) + 2 or np.ptp(values) == 0 or np.ptp(scores) == 0:
        return Logistic()
    if mapping == "logistic":
        return fit_logistic(values, scores, parameters)
    t = (values - values.min()) / np.ptp(values)
    coefficients = _monotonic_cubic(t, scores) if mapping == "cubic" else np.polyfit(t, scores, 1)[::-1]
    return Cubic(float(values.min()), float(values.max()), *coefficients.tolist())


def fit_logistic(values: NDArray, scores: NDArray, parameters: int = 4) -> Logistic:
    """With 2 parameters the curve spans the scores' range. With 5 it has a line added, in its own direction.

    Only the centre and the slope are searched for, from the best of a grid: given those, the other
    parameters follow by linear regression. A step fits one gap in these values and predicts no others, so
    its slope is halved until it is a curve.
    """
    # Distances span many orders of magnitude, so one outlier must not set the scale.
    lower, middle, upper = np.quantile(values, [0.25, 0.5, 0.75])
    unit = (upper - lower) or values.std()
    x, y = (values - middle) / unit, (scores - scores.min()) / np.ptp(scores)

    def residuals(at: NDArray, /) -> NDArray:
        return _regress(x, y, at[0], at[1], parameters)[0]

    slopes = np.append(_SLOPES, -_SLOPES) if parameters == 2 else _SLOPES
    grid = np.stack(np.meshgrid(np.quantile(x, _CENTRES), slopes)).reshape(2, -1)
    sample = slice(None, None, len(x) // _GRID_POINTS + 1)
    # Starting from the best four parameters too, five can do no worse.
    starts = [
        grid[:, _squared_errors(x[sample], y[sample], grid[0], grid[1], count).argmin()]
        for count in sorted({parameters, min(parameters, 4)})
    ]
    found = [optimize.leastsq(residuals, at, full_output=True, maxfev=150, ftol=1e-7)[0] for at in starts]
    centre, slope = min(found, key=lambda at: (residuals(at) ** 2).sum())
    softened = False
    while parameters > 2 and abs(slope) * np.ptp(x) > _GENTLE and _is_step(x, centre, slope, softened):
        slope, softened = min(abs(slope), 2 * _SLOPES[-1]) / 2, True
        centres = np.linspace(-4, 4, 33) / slope + np.clip(centre, x.min(), x.max())
        centre = centres[_squared_errors(x, y, centres, np.full(33, slope), parameters).argmin()]
    start, gain, linear = np.ptp(scores) * np.array(_regress(x, y, centre, slope, parameters)[1:], float)
    start += scores.min()
    curve = Logistic(start, start + gain, middle + centre * unit, abs(slope) / unit, linear / unit, softened)
    return replace(curve, start=curve.end, end=curve.start) if slope < 0 else curve


def _regress(x: NDArray, y: NDArray, centre: Any, slope: Any, parameters: int) -> tuple[Any, ...]:
    """For each centre and slope: the residuals, the curve's start and gain, and the line's slope."""
    offset = x - np.asarray(centre)[..., None]
    rise = special.expit(np.asarray(slope)[..., None] * offset)
    if parameters == 2:
        return rise - y, 0.0, 1.0, 0.0
    level, line, target = rise.mean(axis=-1), x - x.mean(), y - y.mean()
    rise -= level[..., None]
    # The floor keeps the ends of a curve that is fitted by one tail within reach of floating point.
    size = np.einsum("...i,...i", rise, rise) + 1e-14
    gain, linear = rise @ target / size, np.zeros(np.shape(level))
    if parameters == 5:
        # The line's slope is that of the part of it which the curve does not explain.
        shared = rise @ line / size
        free = (line @ target - shared * (rise @ target)) / (line @ line - shared**2 * size).clip(1e-9)
        joint, alone = gain - free * shared, line @ target / (line @ line)
        # Where the two would pull opposite ways the sum need not be monotonic, so the better stands alone.
        both = joint * np.sign(slope) * free >= 0
        only_line = ~both & (alone * (line @ target) > gain * (rise @ target))
        gain = np.select([both, only_line], [joint, 0], gain)
        linear = np.select([both, only_line], [free, alone])
    residuals = gain[..., None] * rise + linear[..., None] * line - target
    return residuals, y.mean() - gain * level - linear * offset.mean(axis=-1), gain, linear


def _squared_errors(x: NDArray, y: NDArray, centres: NDArray, slopes: NDArray, parameters: int) -> NDArray:
    return (_regress(x, y, centres, slopes, parameters)[0] ** 2).sum(axis=1)


def _is_step(x: NDArray, centre: float, slope: float, refitted: bool) -> bool:
    rise = special.expit(slope * (np.unique(x) - centre))
    share = (rise - rise.min()) / max(np.ptp(rise), 1e-300)
    margin = _REFIT_MARGIN if refitted else _STEP_MARGIN
    return ((share > margin) & (share < 1 - margin)).sum() < 2


def _monotonic_cubic(t: NDArray, scores: NDArray) -> NDArray:
    """The coefficients, lowest power first, of the best cubic that is monotonic for t from 0 to 1.

    Its slope is a quadratic that keeps its sign there. Each of those is a sum, with weights of one sign, of
    t (1 - t) and of squares (t - s)^2, which makes the fit one of non-negative least squares.
    """
    s = np.linspace(0, 1, 2001)
    # Their integrals, as coefficients of t, t^2 and t^3.
    parts = np.column_stack([[0, 1 / 2, -1 / 3], np.array([s**2, -s, np.full(len(s), 1 / 3)])])
    powers = t[:, None] ** [1, 2, 3]
    basis, triangle = np.linalg.qr(powers - powers.mean(axis=0))
    target = basis.T @ (scores - scores.mean())
    fits = {sign: optimize.nnls(triangle @ parts, sign * target, maxiter=5000) for sign in (1, -1)}
    sign = min(fits, key=lambda sign: fits[sign][1])
    rising = sign * parts @ fits[sign][0]
    return np.r_[scores.mean() - powers.mean(axis=0) @ rising, rising]
