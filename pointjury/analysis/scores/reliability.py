"""The ceiling: the correlation that true scores can expect with noisy ones, which no metric can beat."""

import numpy as np

from pointjury.analysis.correlation.coefficients import standardise
from pointjury.analysis.rankings import REFERENCE
from pointjury.analysis.scores.likelihood import Floats
from pointjury.analysis.scores.plackett_luce import Fit

SPLITS = 100
FEWEST_TO_SPLIT = 4


def split_half_ceiling(fit: Fit, seed: int) -> float:
    """Random halves of the participants are fitted apart.

    Spearman-Brown turns their correlation into the reliability of the whole panel, whose root is the ceiling.
    """
    statistics, counts = fit.people
    rivals = np.array(fit.rankings.items) != REFERENCE
    if len(counts) < FEWEST_TO_SPLIT or rivals.sum() < 2:
        return np.nan
    half = np.broadcast_to(np.arange(len(counts)) % 2, (SPLITS, len(counts)))
    half = np.random.default_rng(seed).permuted(half, axis=1)
    log_worths = fit.refit(statistics, np.vstack([half, 1 - half]) * counts)[:, rivals]
    one, other = np.hsplit(standardise(log_worths.round(3).T), 2)
    agreement = (one * other).sum(axis=0)
    if np.isnan(agreement).all():
        return np.nan
    r = np.clip(np.nanmean(agreement), 0, 1)
    return float(np.sqrt(2 * r / (1 + r)))


def ceiling_from_covariance(estimates: Floats, covariance: Floats) -> float:
    """The root of the share of the estimates' spread that is not their own noise."""
    if len(estimates) < 2 or np.ptp(estimates) < 1e-9:
        return np.nan
    noise = np.trace(covariance) - covariance.sum() / len(estimates)
    return float(np.sqrt(max(0, 1 - noise / (estimates.var() * len(estimates)))))
