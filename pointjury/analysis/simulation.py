"""Simulated rankings and panels, for planning, benchmarks and rehearsing a study."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

SECONDS_A_CARD = 7.0  # The thesis's 25 minutes for 32 questions of 3 or 7 cards, less the reading.


def draw_ranks(log_worth: ArrayLike, rng: np.random.Generator, *, ties: float = 0.0) -> NDArray[np.int32]:
    """A Plackett-Luce ranking (1 is best) of the last axis of `log_worth`, for each of its rows.

    Neighbours whose perceived quality differs by less than `ties`, in log-worth, are tied.
    """
    log_worth = np.asarray(log_worth, float)
    perceived = log_worth + rng.gumbel(size=log_worth.shape)
    order = np.argsort(-perceived, axis=-1)
    gaps = -np.diff(np.take_along_axis(perceived, order, -1), axis=-1, prepend=np.inf)
    ranks = np.empty(log_worth.shape, np.int32)
    np.put_along_axis(ranks, order, np.cumsum(gaps >= ties, axis=-1), -1)
    return ranks


class SimulatedPeople:
    """People who differ in what they like, in how sharply they see and in their pace.

    `liking` is the deviation of a person's lasting liking for each of the `conditions`, in log-worth, and
    `acuity` that of the log of how sharply they see differences. The first `clickers` see no differences.
    """

    def __init__(
        self,
        count: int,
        conditions: Sequence[str],
        rng: np.random.Generator,
        *,
        liking: float = 0.0,
        acuity: float = 0.0,
        clickers: int = 0,
    ) -> None:
        self._rng = rng
        self._columns = {condition: column for column, condition in enumerate(conditions)}
        self._liking = rng.normal(0, liking, (count, len(conditions)))
        self._sharpness = rng.lognormal(0, acuity, (count, 1)) if acuity else np.ones((count, 1))
        self._sharpness[:clickers] = 0
        self._pace = rng.lognormal(0, 0.35, count)

    def perceive(self, conditions: Sequence[str], log_worth: ArrayLike) -> NDArray[np.float64]:
        """The log-worth of each card to each person, of shape (people, cards)."""
        liking = self._liking[:, [self._columns[name] for name in conditions]]
        return self._sharpness * (np.asarray(log_worth, float) + liking)

    def seconds(self, usual: float) -> NDArray[np.float64]:
        """How long each person takes over a question that `usual` seconds are typical for."""
        return (usual * self._pace * self._rng.lognormal(0, 0.4, len(self._pace))).round(1)


def simulate_panel(
    truth: pd.DataFrame,
    participants: int,
    *,
    seed: int | np.random.Generator = 0,
    taste: float = 0.0,
    acuity: float = 0.0,
    ties: float = 0.0,
    clickers: int = 0,
    repeats: int = 0,
) -> pd.DataFrame:
    """An answers table with one row per card, from `truth` (criterion, source, condition, log_worth).

    `taste`, `acuity` and `clickers` are the `liking`, `acuity` and `clickers` of SimulatedPeople, and `ties`
    is as in `draw_ranks`. Everyone answers `repeats` questions a second time.
    """
    rng = np.random.default_rng(seed)
    names = np.array([f"simulated-{number:0{len(str(participants))}}" for number in range(participants)])
    conditions = list(truth["condition"].unique())
    people = SimulatedPeople(participants, conditions, rng, liking=taste, acuity=acuity, clickers=clickers)
    questions = list(truth.groupby(["criterion", "source"], sort=False))
    again = [questions[index] for index in rng.permutation(len(questions))[:repeats]]
    parts = []
    for number, ((criterion, source), cards) in enumerate(questions + again):
        count = len(cards)
        worth = people.perceive(list(cards["condition"]), cards["log_worth"].to_numpy())
        seconds = people.seconds(SECONDS_A_CARD * count)
        columns = {
            "participant": names.repeat(count),
            "criterion": criterion,
            "source": source,
            "condition": np.tile(cards["condition"].to_numpy(), participants),
            "rank": draw_ranks(worth, rng, ties=ties).ravel(),
            "shown_position": draw_ranks(np.zeros_like(worth), rng).ravel(),
            "seconds": seconds.repeat(count),
            "question": number + 1,
            "repeat": number >= len(questions),
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)
