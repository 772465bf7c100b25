"""Thurstone's case V in JOD units: an item that is one JOD better is preferred three times in four."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from pointjury.analysis.rankings import LAST, NOT_SHOWN, Rankings
from pointjury.analysis.scores.intervals import Z, t_quantile
from pointjury.analysis.scores.likelihood import Floats
from pointjury.analysis.scores.plackett_luce import PRIOR, NoEstimate, check_prior
from pointjury.analysis.scores.wins import count_wins, informative, split_scales, tiers

JOD_SIGMA = 1 / float(special.ndtri(0.75))  # 1.4826: P(i beats j) = Phi((jod_i - jod_j) / JOD_SIGMA).

_ROUNDS, _TOLERANCE = 500, 1e-8


@dataclass(frozen=True, eq=False)
class JodScale:
    """Arrays follow `items`. The scores are centred on zero."""

    items: tuple[str, ...]
    jod: Floats
    se: Floats  # Clustered by participant, and never below the model's own. NaN for one participant.
    low: Floats
    high: Floats


def fit_jod(rankings: Rankings, *, prior: float = PRIOR) -> JodScale:
    """Scale items that were all compared, directly or through others, with 95% intervals.

    A ranking counts as all of its pairs, and a tie as half a win for each side. `prior` is the weight of a
    penalty on large gaps: 0 is plain maximum likelihood, and 0.5 is Firth's (1993) reduction of bias, which
    also keeps a unanimous pair finite.
    """
    check_prior(prior)
    if [part.items for part in split_scales(rankings)] != [rankings.items]:
        raise NoEstimate(rankings.name, "Some items were never compared with the rest. Fit them apart.")
    rankings = informative(rankings)
    wins, ties = count_wins(rankings)
    wins += ties / 2
    if prior == 0 and tiers(wins).any():
        raise NoEstimate(
            rankings.name, f"Without a prior there are no finite JODs. Use one, such as {PRIOR}."
        )
    scores, inverse = _fisher_scoring(rankings.name, wins, prior)

    # Each row of `gradients` is a person, or without names a ranking that `counts` people gave.
    gradients, counts = _gradients(rankings, scores), rankings.weights
    if rankings.participants is not None:
        names, person = np.unique(rankings.participants, return_inverse=True)
        gradients = np.asarray(sparse.csr_array((counts, (person, np.arange(len(person))))) @ gradients)
        counts = np.ones(len(names))
    people, model_se = counts.sum(), JOD_SIGMA * np.sqrt(np.diag(inverse))
    influence = JOD_SIGMA * (gradients - counts @ gradients / people) @ inverse
    if people > 1:
        influence *= np.sqrt(counts * people / (people - 1))[:, None]
    robust_se = np.sqrt((influence**2).sum(axis=0)) if people > 1 else np.full(len(scores), np.nan)
    # The robust error shrinks to nothing as people agree, so the model's own is the least.
    half_width = np.maximum(t_quantile(people - 1) * robust_se, Z * model_se)
    jod, se = JOD_SIGMA * scores, np.maximum(robust_se, model_se)
    return JodScale(rankings.items, jod, se, jod - half_width, jod + half_width)


def _probit_terms(scores: Floats) -> tuple[Floats, Floats]:
    """For each row's item against each column's: the gap, and the slope of the log chance that it wins."""
    gap = scores[:, None] - scores
    return gap, np.exp(-(gap**2) / 2 - special.log_ndtr(gap)) / np.sqrt(2 * np.pi)


def _fisher_scoring(name: str, wins: Floats, prior: float) -> tuple[Floats, Floats]:
    """The scores in standard deviations, and their covariance by the model."""
    count = len(wins)
    scores, damping, previous = np.zeros(count), 1.0, np.zeros(count)
    for _ in range(_ROUNDS):
        gap, slope = _probit_terms(scores)
        information = (wins + wins.T) * slope * slope.T
        # The information matrix is a graph's Laplacian. Adding a constant fixes the free mean at zero.
        inverse = np.linalg.inv(np.diag(information.sum(axis=1)) - information + 1 / count) - 1 / count
        leverage = information * (np.diag(inverse)[:, None] + np.diag(inverse) - 2 * inverse)
        gradient = wins * slope - (wins * slope).T - prior * leverage * gap
        step = inverse @ gradient.sum(axis=1)
        if np.abs(step).max() < _TOLERANCE:
            return scores, inverse
        # The information leaves out the penalty's own curvature, so a step can overshoot and turn back.
        damping = damping / 2 if step @ previous < 0 else min(1.0, damping * 1.2)
        scores, previous = scores + step * min(damping, 1 / np.abs(step).max()), step
    raise NoEstimate(name, f"The JOD scale did not converge. Use a prior above {prior:g}.")


def _gradients(rankings: Rankings, scores: Floats) -> Floats:
    """Rankings by items: the slope of each ranking's log-likelihood in each item's score."""
    places, slope = rankings.places(), _probit_terms(scores)[1]
    gradients = np.zeros(places.shape)
    for item in range(len(scores)):
        rows = np.flatnonzero(places[:, item] != NOT_SHOWN)
        others, own = places[rows], places[rows, item, None]
        compared = (others != NOT_SHOWN) & ((others != LAST) | (own != LAST))
        won = np.where(others == own, 0.5, others > own)
        slopes = won * slope[item] - (1 - won) * slope[:, item]
        gradients[rows, item] = slopes.sum(axis=1, where=compared)
    return gradients
