"""Pearson, Spearman and Kendall over pooled rows, with p-values and intervals."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from pointjury.analysis.scores.intervals import ALPHA, Z, t_test

FEWEST_POINTS = 3


def standardise(values: NDArray) -> NDArray:
    """Columns centred and of unit length, so that a product of two is their correlation. NaN if constant."""
    size = np.abs(values).max(axis=0)
    centred = (values - values.mean(axis=0)) / np.where(size > 0, size, 1)
    length = np.sqrt((centred**2).sum(axis=0))
    return centred / np.where(length > 1e-12, length, np.nan)


def pearson(x: NDArray, y: NDArray) -> float:
    if len(x) < FEWEST_POINTS:
        return np.nan
    return float(np.clip(standardise(x) @ standardise(y), -1, 1))


def spearman(x: NDArray, y: NDArray) -> float:
    return pearson(stats.rankdata(x), stats.rankdata(y))


def pooled_coefficients(values: NDArray, scores: NDArray) -> dict[str, float]:
    """The three coefficients, each with _p, _low and _high. Only the ranks can use infinite values."""
    finite, n = np.isfinite(values), len(values)
    r, rho, m = pearson(values[finite], scores[finite]), spearman(values, scores), int(finite.sum())
    tau, tau_p = (np.nan, np.nan) if np.isnan(rho) else stats.kendalltau(values, scores)
    # The t formula gives 0 for a perfect order, which chance produces twice in n! tries.
    rho_p = np.maximum(_p_value(rho, n), math.exp(math.log(2) - math.lgamma(n + 1)))
    return {
        **_described("pearson", r, _p_value(r, m), 1, m - 3),
        **_described("spearman", rho, rho_p, 1 + rho**2 / 2, n - 3),  # Bonett and Wright 2000.
        **_described("kendall", tau, tau_p, 0.437, n - 4),  # Fieller, Hartley and Pearson 1957.
    }


def _p_value(r: float, n: int) -> float:
    return np.nan if np.isnan(r) else float(t_test(r * math.sqrt((n - 2) / max(1 - r**2, 1e-300)), n - 2))


def _described(name: str, r: float, p: float, variance: float, degrees: int) -> dict[str, float]:
    """With Fisher's interval, where atanh(r) has the variance `variance / degrees`."""
    low = high = np.nan
    if degrees > 0 and abs(r) < 1 - 1e-12:
        low, high = np.tanh(math.atanh(r) + np.array([-Z, Z]) * math.sqrt(variance / degrees))
    return estimate_columns(name, r, p, low, high)


def estimate_columns(name: str, r: float, p: float, low: float, high: float) -> dict[str, float]:
    """A correlation with _p, _low and _high, of which the interval holds 0 exactly if p is not significant.

    The test and the interval are different approximations. Where they disagree, the interval is the one that
    the test implies (Miettinen's): p says how many standard errors atanh(r) is from 0.
    """
    if not np.isnan(low + p) and (p < ALPHA) == (low <= 0 <= high):
        z = math.atanh(min(max(r, -1 + 1e-12), 1 - 1e-12))
        half_width = abs(z) * Z / max(-special.ndtri(p / 2), 1e-12)
        low, high = np.tanh([z - half_width, z + half_width])
    return {name: float(r), f"{name}_p": float(p), f"{name}_low": float(low), f"{name}_high": float(high)}
