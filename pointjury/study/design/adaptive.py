"""An adaptive design for pairs and rankings: ask where the answers so far leave the scores least certain.

As in ASAP (Mikhailiuk et al. 2020), a posterior over the scores says what each comparison would teach, and
a participant gets a batch. Here the posterior is a Bradley-Terry fit with its full covariance, and pages are
chosen one by one to reduce the scores' total variance (a greedy A-optimal design). The posterior only
steers: the report fits the answers afresh. choix has both kinds of posterior, but takes a Python step for
each answer, which is too slow for someone who is waiting to join.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointjury.study.methods.base import Answer

Floats = NDArray[np.floating]

PRIOR_DEVIATION = 4.0  # Of a score, in log-worth. A ladder of rates is wide.
FEWEST_ANSWERS = 2  # On each condition, before the design leaves the balanced one.
# The deviation of a random log factor on each pair's gain. People who join together then get different pages,
# and a slight gain does not group conditions by the noise in their scores, which would inflate the scale.
JITTER = 0.5
UPDATES = 8  # Of the covariance, in one plan. A longer plan takes several pairs between two updates.
DESCRIPTION = (
    "The design was adaptive. Once every stimulus of a source had been judged twice, each newcomer's "
    "questions were chosen to minimise the total variance of a Bradley-Terry fit to the answers so far."
)


class Posterior(NamedTuple):
    mean: Floats  # (conditions,), in log-worth.
    precision: Floats  # (conditions, conditions)


class Wins:
    """How often each condition beat each other one. Each answer is read once, however many people join."""

    def __init__(self, conditions: Sequence[str], answers: Sequence[Answer]) -> None:
        """`answers` may grow, but only at its end."""
        self.answers, self._read = answers, 0
        self._index = {name: index for index, name in enumerate(conditions)}
        self.counts = np.zeros((len(conditions), len(conditions)))  # A tie is half a win for each side.
        self.shown = np.zeros(len(conditions), int)
        self.posterior = fit_posterior(self.counts)

    def catch_up(self) -> None:
        """Count the new answers, and bring `posterior` up to date."""
        by_size: defaultdict[int, list[Answer]] = defaultdict(list)
        for answer in self.answers[self._read :]:
            self._read += 1
            if self._index.keys() >= set(answer.question.conditions):
                by_size[len(answer.response)].append(answer)
        for cards, answers in by_size.items():
            shown = np.array([[self._index[name] for name in question.conditions] for question, _ in answers])
            ranks = np.array([response for _, response in answers])
            won = (np.sign(ranks[:, None, :] - ranks[:, :, None]) + 1) / 2  # By answer, winner and loser.
            np.add.at(self.counts, (shown[:, :, None], shown[:, None, :]), pair_weight(cards) * won)
            np.add.at(self.shown, shown, 1)
        if by_size:
            np.fill_diagonal(self.counts, 0)
            self.posterior = fit_posterior(self.counts, self.posterior.mean)


def pair_weight(cards: int) -> float:
    """What each pair within a ranking of `cards` is worth, in separate comparisons, among equals."""
    return 3 / (cards + 1)


def fit_posterior(wins: Floats, start: Floats | None = None) -> Posterior:
    """Laplace's approximation, by Newton's method from `start`. `wins[i, j]` counts how often i beat j."""
    meetings, mean = wins + wins.T, np.zeros(len(wins)) if start is None else start.copy()
    prior = np.eye(len(wins)) / PRIOR_DEVIATION**2
    for _ in range(50):
        chance = _logistic(mean[:, None] - mean)
        precision = prior + _laplacian(meetings * chance * chance.T)
        step = np.linalg.solve(precision, (wins - meetings * chance).sum(axis=1) - prior @ mean)
        largest = np.abs(step).max()
        mean += step / max(1, largest / 2)  # A long step can overshoot.
        if largest < 1e-3:
            break
    return Posterior(mean, precision)


def choose_pages(posterior: Posterior, pages: int, cards: int, rng: np.random.Generator) -> list[list[int]]:
    """`pages` lists of `cards` conditions, each in a random order.

    An answer about i and j adds `information[i, j]` to the precision of their difference d. By Sherman and
    Morrison's formula, the sum of all variances then falls by
    information * |cov(scores, d)|^2 / (1 + information * var(d)).
    How much it adds does not depend on the answer, so later pages can allow for earlier ones.
    """
    mean, precision = posterior.mean, posterior.precision.copy()
    # The expected p(1 - p) of each pair, which MacKay's approximation widens by the doubt about its gap.
    width = np.sqrt(1 + np.pi / 8 * _of_differences(np.linalg.inv(precision)))
    chance = _logistic((mean[:, None] - mean) / width)
    information = pair_weight(cards) * chance * chance.T / width
    jitter = np.triu(rng.lognormal(0, JITTER, information.shape), 1)
    chosen: list[list[int]] = []
    while len(chosen) < pages:
        covariance = np.linalg.inv(precision)
        gain: Floats = information * _of_differences(covariance @ covariance) * jitter
        gain /= 1 + information * _of_differences(covariance)
        count = min(pages - len(chosen), len(mean) - 1, 1 + pages // UPDATES if cards == 2 else 1)
        asked = np.zeros_like(gain)
        for best in np.argpartition(-gain, count - 1, axis=None)[:count].tolist():
            page = _grown(list(divmod(best, len(mean))), cards, gain)
            asked[np.ix_(page, page)] += 1
            chosen.append(page)
        precision += _laplacian(asked * information)
    return rng.permuted(np.array(chosen), axis=1).tolist()


def _grown(page: list[int], cards: int, gain: Floats) -> list[int]:
    """The pair, joined by whichever condition gains most against those already on the page."""
    while len(page) < cards:
        totals = gain[page].sum(axis=0) + gain[:, page].sum(axis=1)
        totals[page] = -np.inf
        page.append(int(totals.argmax()))
    return page


def _logistic(gap: Floats) -> Floats:
    return (1 + np.tanh(gap / 2)) / 2


def _laplacian(weights: Floats) -> Floats:
    """The precision of the scores that comparisons with these weights give."""
    return np.diag(weights.sum(axis=1)) - weights


def _of_differences(matrix: Floats) -> Floats:
    """d' M d for each difference d of two scores. For a covariance, that is the variance of each."""
    diagonal = matrix.diagonal()
    return diagonal[:, None] + diagonal - 2 * matrix
