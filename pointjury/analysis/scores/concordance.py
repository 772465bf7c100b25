"""How much rankings agree with each other: Kendall's W."""

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from pointjury.analysis.rankings import NOT_SHOWN, Rankings


def centred_ranks(places: NDArray) -> NDArray[np.float64]:
    """Each row's mid-ranks less their mean, and 0 for an item that was not shown."""
    shown = places != NOT_SHOWN
    ranks = stats.rankdata(places, axis=1)  # Items not shown take the first ranks, and shift the rest.
    middle = places.shape[1] - (shown.sum(axis=1, keepdims=True) - 1) / 2
    return np.where(shown, ranks - middle, 0)


def kendall_w(rankings: Rankings) -> tuple[float, float]:
    """W (0 to 1, corrected for ties) and the p-value of Friedman's test, a ranking a judge.

    W is Friedman's statistic over its value had everyone followed one order, which extends it to
    rankings of subsets and gives Durbin's W for a balanced design. NaN below two rankings.
    """
    places, weights = rankings.places(), rankings.weights
    shown = places != NOT_SHOWN
    if weights[shown.sum(axis=1) > 1].sum() < 2:
        return np.nan, np.nan
    ranks = centred_ranks(places)
    statistic, degrees = _friedman(ranks, shown, weights)
    if degrees == 0:
        return np.nan, np.nan
    consensus = stats.rankdata(weights @ ranks / np.maximum(weights @ shown, 1e-12), method="ordinal")
    most, _ = _friedman(centred_ranks(shown * consensus), shown, weights)
    return min(statistic / most, 1.0), float(special.chdtrc(degrees, statistic))


def _friedman(ranks: NDArray, shown: NDArray, weights: NDArray) -> tuple[float, int]:
    cards = np.maximum(shown.sum(axis=1), 2)
    spread = weights * (ranks**2).sum(axis=1) / (cards - 1)
    covariance = np.diag(spread @ shown) - (shown.T * (spread / cards)) @ shown
    values, vectors = np.linalg.eigh(covariance)
    kept = values > 1e-10 * max(values[-1], 1)
    return float((((weights @ ranks) @ vectors[:, kept]) ** 2 / values[kept]).sum()), int(kept.sum())
