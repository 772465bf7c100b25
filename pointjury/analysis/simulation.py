"""Simulated rankings and panels, for planning, benchmarks and rehearsing a study."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    import pandas as pd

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
    """An answers table, a row a card, from `truth` (criterion, source, condition, log_worth).

    `taste` is the deviation of a person's lasting liking for each condition, in log-worth, and
    `acuity` that of the log of how sharply they see differences. The first `clickers` people
    rank at random, at an honest pace. Everyone answers `repeats` questions a second time.
    """
    import pandas as pd

    rng = np.random.default_rng(seed)
    names = np.array([f"simulated-{number:0{len(str(participants))}}" for number in range(participants)])
    conditions = pd.Index(truth["condition"].unique())
    liking = rng.normal(0, taste, (participants, len(conditions)))
    sharpness = rng.lognormal(0, acuity, (participants, 1)) * (np.arange(participants) >= clickers)[:, None]
    pace = rng.lognormal(0, 0.35, participants)
    questions = list(truth.groupby(["criterion", "source"], sort=False))
    again = [questions[index] for index in rng.permutation(len(questions))[:repeats]]
    parts = []
    for number, ((criterion, source), cards) in enumerate(questions + again):
        count = len(cards)
        worth = cards["log_worth"].to_numpy() + liking[:, conditions.get_indexer(cards["condition"])]
        seconds = SECONDS_A_CARD * count * pace * rng.lognormal(0, 0.4, participants)
        columns = {
            "participant": names.repeat(count),
            "criterion": criterion,
            "source": source,
            "condition": np.tile(cards["condition"].to_numpy(), participants),
            "rank": draw_ranks(worth * sharpness, rng, ties=ties).ravel(),
            "shown_position": draw_ranks(np.zeros_like(worth), rng).ravel(),
            "seconds": seconds.round(1).repeat(count),
            "question": number + 1,
            "repeat": number >= len(questions),
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)
