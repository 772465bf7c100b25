"""Simulated rankings and people, for planning and for rehearsing a study."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray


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
