"""The Plackett-Luce fit, with ties, subsets and top-k rankings, as R's PlackettLuce defines it."""

from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import choix
import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from pointjury.analysis.rankings import NOT_SHOWN, Rankings
from pointjury.analysis.scores.choices import Choices, list_choices
from pointjury.analysis.scores.likelihood import Floats, batch_width, curvature, evaluate, invert
from pointjury.analysis.scores.optimum import maximise, maximise_batch
from pointjury.analysis.scores.wins import count_wins, informative, split_scales, tiers
from pointjury.errors import PointjuryError

PRIOR = 0.5

# In standard errors. The second is still far below the noise of resampling.
_FIT_TOLERANCE, _REFIT_TOLERANCE = 1e-9, 1e-3
_SPECTRAL_ROUNDS = 3
_NEVER = -200.0  # The log of delta for a size of tie that a resample lacks.
_RUNAWAY = 8.0  # Without a prior, a resample whose range grows by this much has no finite optimum.
_MOST_WORK, _MOST_REFITS = 12_000, 20  # Sets times items. Ten items never come to more.
_CHOIX = Lock()  # It silences a warning in a way that two threads would undo for each other.


class NoEstimate(PointjuryError):
    """The rankings cannot give scores. `reason` says why without naming them."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"{name}: {reason}")
        self.reason = reason


@dataclass
class Fit:
    """Arrays follow `rankings.items`. Log-worths are centred on zero, and so is their covariance."""

    rankings: Rankings
    prior: float
    log_worth: Floats
    covariance: Floats  # By the model, from the real rankings only.
    log_ties: dict[int, float]  # The log of delta, by size of tie.
    log_likelihood: float  # Of the real rankings.
    wins: Floats
    ties: Floats
    choices: Choices
    parameters: Floats
    influence: Floats  # How far each sufficient statistic moves each log-worth.

    @cached_property
    def tiers(self) -> NDArray:
        """A label an item. Nobody reversed the order of two tiers, so the prior limits their distance."""
        return tiers(self.wins)

    @cached_property
    def people(self) -> tuple[sparse.csc_array, Floats]:
        """A column of statistics for each participant, and how many participants gave that column."""
        if self.rankings.participants is None:
            return self.choices.statistics, self.choices.distinct.weights
        statistics = self.choices.statistics_by(self.rankings.participants, self.rankings.weights)
        return statistics, np.ones(statistics.shape[1])

    @property
    def participants(self) -> int:
        return round(self.people[1].sum())

    @cached_property
    def judges(self) -> Floats:
        """How many participants ranked each item. One that was added late has fewer than the rest."""
        shown = self.rankings.ranks != NOT_SHOWN
        if self.rankings.participants is None:
            return self.rankings.weights @ shown
        person = np.unique(self.rankings.participants, return_inverse=True)[1]
        saw, (rows, items) = np.zeros((self.participants, shown.shape[1]), bool), np.nonzero(shown)
        saw[person[rows], items] = True
        return saw.sum(axis=0, dtype=float)

    @cached_property
    def clustered_covariance(self) -> Floats:
        """The covariance from how much participants differ, which holds whatever their tastes."""
        return self.sandwich(*self.people)

    def influence_of(self, statistics: sparse.csc_array, counts: Floats) -> Floats:
        """Columns of `statistics` by items: how far each moves each log-worth, when it occurs `counts` times.

        It is centred, and enlarged by sqrt(n / (n - 1)) so that its squares sum to an unbiased variance.
        """
        total, moves = counts.sum(), statistics.T @ self.influence
        return (moves - counts @ moves / total) * np.sqrt(total / (total - 1))

    def sandwich(self, statistics: sparse.csc_array, counts: Floats) -> Floats:
        """The robust covariance, when each column of `statistics` occurs `counts` times, independently."""
        if counts.sum() < 2:
            return np.full_like(self.covariance, np.nan)
        influence = self.influence_of(statistics, counts)
        return (influence.T * counts) @ influence

    def refit(self, statistics: sparse.csc_array, weights: Floats) -> Floats:
        """A row of log-worths for each row of `weights`, which says how often each column counts.

        A row is NaN where no finite estimate exists. Many refits of a large fit take one Newton step each,
        which is one matrix product.
        """
        if len(self.choices.size) * len(self.log_worth) > _MOST_WORK and len(weights) > _MOST_REFITS:
            total = self.choices.total()
            share = weights @ statistics.sum(axis=0) / total.sum()
            moves = weights @ (statistics.T @ self.influence) / share[:, None]
            return self.log_worth + moves - total @ self.influence
        choices, count, width = self.choices, len(self.log_worth), batch_width(self.choices)
        ties = slice(len(choices.size) + choices.worths, None)
        rows = np.empty((len(weights), count))
        for first in range(0, len(weights), width):
            some = np.ascontiguousarray(weights[first : first + width].T)
            batch = statistics @ some + choices.pseudo[:, None]
            start = self.parameters[:, None].repeat(batch.shape[1], axis=1)
            share = batch.sum(axis=0).mean() / self._totals.sum()
            with np.errstate(divide="ignore"):  # Each delta is about proportional to its count of ties.
                change = np.log(batch[ties] / (share * self._totals[ties, None]))
            start[choices.worths :] += change.clip(_NEVER)
            found = maximise_batch(choices, start, batch, self._inverse / share, _REFIT_TOLERANCE)
            rows[first : first + width] = (found[:count] - found[:count].mean(axis=0)).T
        if self.prior == 0:
            rows[np.ptp(rows, axis=1) > np.ptp(self.log_worth) + _RUNAWAY] = np.nan
        return rows

    @cached_property
    def _totals(self) -> Floats:
        return self.choices.total() + self.choices.pseudo

    @cached_property
    def _inverse(self) -> Floats:
        return invert(curvature(self.choices, self.parameters, self._totals)[0], self.choices.worths)


def fit_plackett_luce(rankings: Rankings, *, prior: float = PRIOR) -> Fit:
    """Fit items that share a scale. `scores.score_rankings` takes any rankings, and gives tables.

    `prior` is the number of wins and of losses that each item gets against a ghost item. Raises
    NoEstimate where the rankings give no finite scores.
    """
    check_prior(prior)
    rankings, count = informative(rankings), len(rankings.items)
    if not len(rankings):
        raise NoEstimate(rankings.name, "Nobody ranked these items, so there are no scores.")
    choices = list_choices(rankings, prior)
    wins, ties = count_wins(choices.distinct)
    _check_estimable(choices.distinct, wins, prior)

    totals = choices.total()
    parameters = maximise(choices, _start(choices, totals, wins), totals + choices.pseudo, _FIT_TOLERANCE)
    if np.isnan(parameters).any():
        raise NoEstimate(rankings.name, f"The fit did not converge. Use a prior above {prior:g}.")
    information, slopes = curvature(choices, parameters, totals)
    real = np.r_[:count, choices.worths : choices.parameters]
    inverse = np.zeros((choices.parameters, count))
    inverse[real] = invert(information[np.ix_(real, real)], count)[:, :count]
    inverse -= inverse.mean(axis=1, keepdims=True)
    return Fit(
        rankings,
        prior,
        log_worth=parameters[:count] - parameters[:count].mean(),
        covariance=inverse[:count] - inverse[:count].mean(axis=0),
        log_ties=dict(
            zip(choices.tie_sizes[1:].tolist(), parameters[choices.worths :].tolist(), strict=True)
        ),
        log_likelihood=float(evaluate(choices, parameters[:, None], totals[:, None])[0][0]),
        wins=wins,
        ties=ties,
        choices=choices,
        parameters=parameters,
        influence=np.vstack([-slopes @ inverse, inverse]),
    )


def check_prior(prior: float) -> None:
    if not 0 <= prior < np.inf:
        raise PointjuryError(f"The prior is {prior:g}. Use a number of 0 or more, such as {PRIOR}.")


def _check_estimable(rankings: Rankings, wins: Floats, prior: float) -> None:
    if not wins.any():
        raise NoEstimate(rankings.name, "Every ranking ties all of its items, so there are no scores.")
    tier = tiers(wins)
    if not tier.any():
        return
    if [part.items for part in split_scales(rankings)] != [rankings.items]:
        raise NoEstimate(rankings.name, "Some items were never compared with the rest. Fit them apart.")
    if prior == 0:
        apart = np.flatnonzero(tier == np.bincount(tier).argmin())
        names = ", ".join(rankings.items[index] for index in apart[:5])
        raise NoEstimate(
            rankings.name,
            f"Without a prior there are no finite scores: {names} did not both beat and lose to the rest."
            f" Use a prior, such as the default of {PRIOR}.",
        )


def _start(choices: Choices, totals: Floats, wins: Floats) -> Floats:
    """choix's spectral estimate from who beat whom, and each delta as if all items were equal."""
    count, start = len(wins), np.zeros(choices.parameters)
    alpha = max(0.2 / count, 1e-3 * wins.mean())  # Keeps the worths of unanimous rankings within bounds.
    with _CHOIX:
        for _ in range(_SPECTRAL_ROUNDS):
            start[:count] = choix.lsr_pairwise_dense(wins, alpha, initial_params=start[:count])

    sets, sizes = len(choices.size), choices.size[1:, None]
    chances = totals[1:sets] @ (special.comb(sizes, choices.tie_sizes[1:]) / sizes)
    start[choices.worths :] = np.log(totals[sets + choices.worths :] / chances)
    return start
