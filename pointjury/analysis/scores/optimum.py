"""Climbing a batch of concave likelihoods together, by L-BFGS from one shared information matrix."""

from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from pointjury.analysis.scores.choices import Choices
from pointjury.analysis.scores.likelihood import Floats, curvature, evaluate, invert

_STEPS = 15  # Before the information matrix is renewed.
_RENEWALS = 40
_HALVINGS = 30
_LONGEST_STEP = 3.0
_ROUNDING = 1e-12


def maximise(choices: Choices, start: Floats, totals: Floats, tolerance: float) -> Floats:
    """The optimum for one column of statistics, to within `tolerance` standard errors. NaN if not reached."""
    # Renewing the matrix costs about as much as a step for every parameter.
    parameters, steps = start[:, None], max(_STEPS, len(start))
    information = _rough_information(choices, start, totals)
    for _ in range(_RENEWALS):
        if not np.isfinite(information).all():  # Without a prior, a worth can run off to infinity.
            break
        inverse = invert(information, choices.worths)
        parameters, arrived = _climb(choices, parameters, totals[:, None], inverse, tolerance, steps)
        if arrived[0]:
            return parameters[:, 0]
        information = curvature(choices, parameters[:, 0], totals)[0]
    return np.full(len(start), np.nan)


def maximise_batch(
    choices: Choices, start: Floats, statistics: Floats, inverse: Floats, tolerance: float
) -> Floats:
    """The optimum for each column. `inverse` is the inverse information of a similar problem."""
    parameters, arrived = _climb(choices, start, statistics, inverse, tolerance, 4 * _STEPS)
    for column in np.flatnonzero(~arrived):
        parameters[:, column] = maximise(choices, parameters[:, column], statistics[:, column], tolerance)
    return parameters


def _rough_information(choices: Choices, parameters: Floats, totals: Floats) -> Floats:
    """Enough to steer by, and far cheaper: as if nobody tied, and for each delta the variance of a count."""
    untied = replace(choices, tie_sizes=choices.tie_sizes[:1])
    ties = totals[len(choices.size) + choices.worths :]
    return block_diag(curvature(untied, parameters[: choices.worths], totals)[0], np.diag(ties))


def _climb(
    choices: Choices, start: Floats, statistics: Floats, inverse: Floats, tolerance: float, steps: int
) -> tuple[Floats, np.ndarray]:
    result, arrived = start.copy(), np.zeros(start.shape[1], bool)
    columns, here = np.arange(start.shape[1]), start
    value, gradient = evaluate(choices, here, statistics)
    history: list[tuple[Floats, ...]] = []
    # With very many rankings, rounding sets a limit to how close the gradient can get to zero.
    tolerance = max(tolerance, _ROUNDING * statistics.max())
    for _ in range(steps):
        step = _direction(gradient, inverse, history)
        done = np.abs(_dot(step, gradient)) < tolerance**2
        arrived[columns] |= done
        going = ~arrived[columns]
        if not going.any():
            break
        if going.mean() < 0.75:  # Copying costs about as much as a step, so not for a few columns.
            columns, here, value, gradient, step, statistics = (
                array.compress(going, axis=-1) for array in (columns, here, value, gradient, step, statistics)
            )
            history = [tuple(array.compress(going, axis=-1) for array in past) for past in history]
        step[:, arrived[columns]] = 0
        step *= _LONGEST_STEP / np.maximum(np.abs(step).max(axis=0), _LONGEST_STEP)
        value, next_gradient = _advance(choices, here, step, statistics, value)
        change = gradient - next_gradient
        along_step = _dot(step, change)
        weight = np.divide(1, along_step, out=np.zeros_like(along_step), where=along_step > 1e-200)
        history = [*history[-_STEPS:], (step, change, weight)]
        here, gradient = here + step, next_gradient
        result[:, columns] = here
    return result, arrived


def _direction(gradient: Floats, inverse: Floats, history: list[tuple[Floats, ...]]) -> Floats:
    """The two-loop recursion (Nocedal 1980)."""
    direction, shares = gradient.copy(), []
    for step, change, weight in reversed(history):
        shares.append(weight * _dot(step, direction))
        direction -= shares[-1] * change
    direction = inverse @ direction
    for (step, change, weight), share in zip(history, reversed(shares), strict=True):
        direction += (share - weight * _dot(change, direction)) * step
    return direction


def _advance(
    choices: Choices, here: Floats, step: Floats, statistics: Floats, value: Floats
) -> tuple[Floats, Floats]:
    """Shorten `step` in place until no column goes downhill, and evaluate where it ends."""
    terms = np.abs(value) + _dot(statistics[len(choices.size) :], 1 + np.abs(here))
    floor = value - _ROUNDING * terms  # Near the top, rounding decides the last digits.
    value, gradient = evaluate(choices, here + step, statistics)
    for _ in range(_HALVINGS):
        worse = np.flatnonzero(~(value >= floor) | ~np.isfinite(value))
        if not len(worse):
            break
        step[:, worse] /= 3
        value[worse], gradient[:, worse] = evaluate(choices, (here + step)[:, worse], statistics[:, worse])
    return value, gradient


def _dot(left: Floats, right: Floats) -> Floats:
    return np.einsum("pb,pb->b", left, right)
