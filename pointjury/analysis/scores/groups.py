"""What a fit pooled over sources says about other sources like them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pointjury.analysis.rankings import NOT_SHOWN
from pointjury.analysis.scores.intervals import ALPHA, difference_errors, standard_errors, t_quantile, t_test
from pointjury.analysis.scores.likelihood import Floats
from pointjury.analysis.scores.pairwise import PairTests, holm, leader_and_winner
from pointjury.analysis.scores.plackett_luce import Fit

FEWEST_SOURCES = 3


@dataclass
class General:
    """Intervals an item and tests a pair. NaN where fewer than FEWEST_SOURCES sources have them."""

    reach: Floats  # Half the width of the interval.
    p: Floats
    corrected: Floats
    beats: NDArray[np.bool_]
    winner: str


def generalise(fit: Fit, tests: PairTests) -> General:
    """Treat the rankings' sources as a sample too, by leaving out one at a time.

    Every source is ranked by the same people, so their lasting tastes do not show between sources.
    That variance is added: what clustering by participant finds beyond independent rankings.
    """
    labels = fit.rankings.sources
    source = np.unique(np.zeros(len(fit.rankings)) if labels is None else labels, return_inverse=True)[1]
    count = source.max() + 1
    shown = np.zeros((count, len(fit.log_worth)))
    rows, items = np.nonzero(fit.rankings.ranks != NOT_SHOWN)
    shown[source[rows], items] = 1
    shared = shown.T @ shown
    degrees = np.where(shared >= FEWEST_SOURCES, shared - 1, np.nan)

    between = np.full_like(fit.covariance, np.nan)
    if count >= FEWEST_SOURCES:
        without = fit.refit(fit.choices.tally_by(source, fit.rankings.weights), 1 - np.eye(count))
        between = np.cov(without.T, bias=True) * (count - 1)
    independent = fit.sandwich(fit.choices.tallies, fit.choices.distinct.weights)
    tastes = fit.clustered_covariance - independent

    errors = np.hypot(difference_errors(between), difference_errors(tastes))
    p = t_test(tests.difference / np.maximum(errors, 1e-12), degrees)
    p = np.maximum(p, tests.p)
    corrected = np.maximum(holm(p), tests.corrected)
    beats = (corrected < ALPHA) & (tests.difference > 0)
    reach = t_quantile(np.diag(degrees)) * np.hypot(standard_errors(between), standard_errors(tastes))
    return General(reach, p, corrected, beats, leader_and_winner(fit, beats)[1])
