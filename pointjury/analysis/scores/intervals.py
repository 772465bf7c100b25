"""How sure each score is: intervals over participants, bounds, and quasi-standard errors."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from pointjury import limits
from pointjury.analysis.scores.likelihood import Floats
from pointjury.analysis.scores.plackett_luce import Fit
from pointjury.errors import PointjuryError

ALPHA = 0.05
Z = float(special.ndtri(1 - ALPHA / 2))

_UNKNOWN_VARIANCE = 1e6  # The rankings say nothing about a score whose variance is larger.
_DRAWS = 1 << 22  # Participants times resamples held at once.


def t_quantile(degrees: NDArray | float) -> NDArray:
    """How many standard errors make the half-width of an interval. NaN without a degree of freedom."""
    return np.asarray(special.stdtrit(degrees, 1 - ALPHA / 2))


def t_test(statistic: NDArray | float, degrees: NDArray | float) -> NDArray:
    """The two-sided p-value."""
    return 2 * special.stdtr(degrees, -np.abs(statistic))


def standard_errors(covariance: Floats) -> Floats:
    return _root(np.diag(covariance))


def difference_errors(covariance: Floats) -> Floats:
    """The standard error of each row's item less each column's."""
    variances = np.diag(covariance)
    return _root(variances[:, None] + variances - 2 * covariance)


def check_resamples(resamples: int) -> None:
    if not 0 <= resamples <= limits.RESAMPLES:
        raise PointjuryError(f"The bootstrap has {resamples} resamples. Use 0 to {limits.RESAMPLES:,}.")


def bootstrap_log_worths(fit: Fit, resamples: int, seed: int = 0) -> Floats:
    """A row of log-worths for each resample of the participants, with all of each one's rankings."""
    rng, (statistics, counts) = np.random.default_rng(seed), fit.people
    rows, width = [], max(1, _DRAWS // len(counts))
    for first in range(0, resamples, width):
        batch = min(width, resamples - first)
        if fit.participants <= 8 * len(counts) and (counts == counts.round()).all():
            # Drawing people one by one is several times quicker than a multinomial draw.
            person = np.arange(len(counts)).repeat(counts.astype(int))
            drawn = person[rng.integers(len(person), size=(batch, len(person)))]
            cells = (drawn * batch + np.arange(batch)[:, None]).ravel()
            weights = np.bincount(cells, minlength=batch * len(counts)).reshape(-1, batch).T
        else:
            weights = rng.multinomial(fit.participants, counts / counts.sum(), batch)
        rows.append(fit.refit(statistics, weights.astype(float)))
    return np.vstack(rows)


def intervals(fit: Fit, resamples: int = 0, seed: int = 0) -> tuple[Floats, Floats]:
    """The 95% interval of each log-worth: a percentile bootstrap, or a cluster-robust t interval.

    Both shrink to nothing as participants agree, so neither may be narrower than the model's own.
    """
    if fit.participants < 2:
        return np.full_like(fit.log_worth, np.nan), np.full_like(fit.log_worth, np.nan)
    if resamples:
        rows = bootstrap_log_worths(fit, resamples, seed)
        low = np.quantile(np.where(np.isnan(rows), -np.inf, rows), ALPHA / 2, axis=0, method="lower")
        high = np.quantile(np.where(np.isnan(rows), np.inf, rows), 1 - ALPHA / 2, axis=0, method="higher")
    else:
        half_width = t_quantile(fit.participants - 1) * standard_errors(fit.clustered_covariance)
        low, high = fit.log_worth - half_width, fit.log_worth + half_width
    half_width = Z * standard_errors(fit.covariance)
    low, high = np.minimum(low, fit.log_worth - half_width), np.maximum(high, fit.log_worth + half_width)
    low[fit.judges < 2] = high[fit.judges < 2] = np.nan
    bound = np.where(np.isnan(low), "", bounds(fit))  # An end that only the prior would set stays open.
    return np.where(bound == "upper", -np.inf, low), np.where(bound == "lower", np.inf, high)


def bounds(fit: Fit) -> NDArray[np.str_]:
    """For each item, `lower` if the rankings give it only a lower bound, `upper` for the reverse, or ``."""
    across = (fit.wins > 0) & (fit.tiers[:, None] != fit.tiers)
    lost = np.isin(fit.tiers, fit.tiers[across.any(axis=0)])
    won = np.isin(fit.tiers, fit.tiers[across.any(axis=1)])
    # When one item always loses, it is the one that is unbounded, not all the others.
    minority = 2 * np.bincount(fit.tiers)[fit.tiers] <= len(fit.tiers)
    # One person's answers give no interval, and so no bound.
    bounded = minority & (fit.judges >= 2)
    return np.select([bounded & won & ~lost, bounded & lost & ~won], ["lower", "upper"], "")


def quasi_standard_errors(covariance: Floats) -> Floats:
    """Errors q for which any difference has about the variance q_i^2 + q_j^2 (Firth and de Menezes 2004).

    NaN where the best approximation needs a negative variance.
    """
    target, count = difference_errors(covariance) ** 2, len(covariance)
    apart = ~np.eye(count, dtype=bool)
    if not (target[apart] > 0).all():
        return np.full(count, np.nan)
    variances = np.where(apart, target, np.inf).min(axis=1) / 2
    for _ in range(100 if count > 2 else 0):  # Gauss-Newton on the errors of the log variances.
        sums = np.where(apart, variances[:, None] + variances, 1)
        slopes, errors = apart / sums, np.log(np.where(apart, target, 1) / sums)
        step = np.linalg.solve(slopes**2 + np.diag((slopes**2).sum(axis=1)), (slopes * errors).sum(axis=1))
        change = np.abs((step[:, None] + step) * slopes).max()
        variances += step * min(1, 0.5 / max(change, 0.5))
        if change < 1e-9:
            break
    return np.sqrt(np.where(variances > 0, variances, np.nan))


def _root(variances: Floats) -> Floats:
    return np.sqrt(np.where(variances < _UNKNOWN_VARIANCE, np.maximum(variances, 0), np.nan))
