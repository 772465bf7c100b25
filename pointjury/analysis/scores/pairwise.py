"""Whether one item beats another, corrected for the number of pairs, and who that makes the winner."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special, stats

from pointjury.analysis.rankings import REFERENCE
from pointjury.analysis.scores.intervals import ALPHA, difference_errors, t_test
from pointjury.analysis.scores.likelihood import Floats
from pointjury.analysis.scores.plackett_luce import Fit
from pointjury.analysis.scores.wins import count_votes


@dataclass
class PairTests:
    """Square matrices over a fit's items: each row's item against each column's."""

    difference: Floats
    p: Floats
    corrected: Floats

    @property
    def beats(self) -> NDArray[np.bool_]:
        return (self.corrected < ALPHA) & (self.difference > 0)


@dataclass
class RankTests(PairTests):
    by_sign: NDArray[np.bool_]  # Where `p` is the sign test's.
    sign_p: Floats


def compare_items(fit: Fit) -> RankTests:
    """Wald tests of the differences in log-worth, with the participant as the unit.

    A Wald test loses its power as a preference nears unanimity, so a pair on which the rankings
    are unanimous gets the exact sign test instead.
    """
    difference = fit.log_worth[:, None] - fit.log_worth
    judges = np.minimum.outer(fit.judges, fit.judges)
    with np.errstate(divide="ignore", invalid="ignore"):
        by_model = 2 * special.ndtr(-np.abs(difference) / difference_errors(fit.covariance))
        spread = np.maximum(difference_errors(fit.clustered_covariance), 1e-12)
        by_people = t_test(difference / spread, judges - 1)
    people = fit.rankings.participants
    votes = fit.wins if people is None else count_votes(fit.rankings, people)
    sign_p = np.where(fit.wins + fit.wins.T + fit.ties > 0, sign_test(votes), np.nan)
    by_sign = (fit.tiers[:, None] != fit.tiers) & ~np.isnan(sign_p)
    # The prior alone can put an item that always lost above the one that beat it.
    agreed = np.where(difference * (votes - votes.T) > 0, sign_p, 1)
    p = np.where(by_sign, agreed, np.maximum(by_model, by_people))
    p[judges < 2] = sign_p[judges < 2] = np.nan
    return RankTests(difference, p, holm(p), by_sign, sign_p)


def compare_means(means: Floats, covariance: Floats, raters: NDArray) -> PairTests:
    """t tests of mean votes, given each one's number of raters. The same raters make it a paired test."""
    difference, degrees = means[:, None] - means, np.minimum.outer(raters, raters) - 1.0
    p = t_test(difference / np.maximum(difference_errors(covariance), 1e-9), degrees)
    # When everyone gives the same gap, t is infinite. Even so, n people agree by chance once in 2^(n-1).
    p = np.maximum(p, 0.5**degrees)
    return PairTests(difference, p, holm(p))


def sign_test(votes: NDArray) -> Floats:
    """The exact two-sided p-value of each pair's votes, were both items equally good."""
    fewer, more = np.minimum(votes, votes.T), np.maximum(votes, votes.T)
    return np.where(more > 0, np.minimum(2 * special.betainc(np.maximum(more, 1e-9), fewer + 1, 0.5), 1), 1)


def holm_of(p_values: ArrayLike) -> Floats:
    """Holm's correction over those of a list of p-values that are not NaN."""
    p = np.asarray(p_values, float)
    order = np.argsort(p, kind="stable")[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full_like(p, np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def benjamini_hochberg(p_values: ArrayLike) -> Floats:
    """The correction for false discoveries, over those of a list of p-values that are not NaN."""
    p = np.array(p_values, float)
    p[~np.isnan(p)] = stats.false_discovery_control(p[~np.isnan(p)])
    return p


def holm(p: Floats) -> Floats:
    """Holm's correction over the pairs of a symmetric matrix."""
    rows, columns = np.triu_indices(len(p), 1)
    corrected = np.full_like(p, np.nan)
    corrected[rows, columns] = corrected[columns, rows] = holm_of(p[rows, columns])
    return corrected


def pair_labels(lead: ArrayLike, p: ArrayLike) -> Floats:
    """The sign of each `lead` that is significant, else 0. NaN where there was no test."""
    return np.select([np.isnan(p), np.less(p, ALPHA)], [np.nan, np.sign(lead)], 0)


def leader_and_winner(
    items: Sequence[str] | NDArray, scores: Floats, beats: NDArray[np.bool_]
) -> tuple[str, str]:
    """The item with the highest score, and the same again if it beats every other. Else ``.

    A hidden reference is there to check the participants, and does not compete.
    """
    rivals = [index for index in np.argsort(-scores) if items[index] != REFERENCE]
    if len(rivals) < 2 or not scores[rivals[0]] - scores[rivals[1]] >= 1e-6:
        return "", ""
    leader = str(items[rivals[0]])
    return leader, leader if beats[rivals[0], rivals[1:]].all() else ""
