"""What estimates that are pooled over sources say about other sources like them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pointjury.analysis.rankings import NOT_SHOWN
from pointjury.analysis.scores.intervals import ALPHA, difference_errors, standard_errors, t_quantile, t_test
from pointjury.analysis.scores.likelihood import Floats
from pointjury.analysis.scores.pairwise import PairTests, holm
from pointjury.analysis.scores.plackett_luce import Fit

FEWEST_SOURCES = 3
TOO_FEW = f"Allowing for variation between sources needs {FEWEST_SOURCES} of them, and two participants."


@dataclass
class General:
    """An interval per item and tests per pair. NaN where fewer than FEWEST_SOURCES sources have them."""

    shared: NDArray[np.int64]  # Items by items: the sources that have both.
    half_width: Floats
    p: Floats
    corrected: Floats
    beats: NDArray[np.bool_]


def generalise(tests: PairTests, shown: NDArray[np.bool_], between: Floats, participants: Floats) -> General:
    """Treat sources and participants as crossed random effects.

    shown: sources by items, true where the source has the item.
    between: the covariance of the estimates that the differences between sources imply.
    participants: what the participants' random effect adds. Every source is judged by the same people,
        so their lasting preferences do not show between sources.
    """
    shared = shown.T.astype(np.int64) @ shown
    degrees = np.where(shared >= FEWEST_SOURCES, shared - 1, np.nan)
    errors = np.hypot(difference_errors(between), difference_errors(participants))
    p = np.maximum(t_test(tests.difference / np.maximum(errors, 1e-12), degrees), tests.p)
    corrected = np.maximum(holm(p), tests.corrected)
    error = np.hypot(standard_errors(between), standard_errors(participants))
    beats = (corrected < ALPHA) & (tests.difference > 0)
    return General(shared, t_quantile(np.diag(degrees)) * error, p, corrected, beats)


def generalise_fit(fit: Fit, tests: PairTests) -> General:
    """For pooled rankings: a jackknife over sources, plus what clustering by participant adds."""
    labels = fit.rankings.sources
    source = np.unique(np.zeros(len(fit.rankings)) if labels is None else labels, return_inverse=True)[1]
    count = source.max() + 1
    shown = np.zeros((count, len(fit.log_worth)), bool)
    rows, items = np.nonzero(fit.rankings.ranks != NOT_SHOWN)
    shown[source[rows], items] = True
    between = np.full_like(fit.covariance, np.nan)
    if count >= FEWEST_SOURCES:
        without = fit.refit(fit.choices.statistics_by(source, fit.rankings.weights), 1 - np.eye(count))
        between = np.cov(without.T, bias=True) * (count - 1)
    independent = fit.sandwich(fit.choices.statistics, fit.choices.distinct.weights)
    return generalise(tests, shown, between, fit.clustered_covariance - independent)
