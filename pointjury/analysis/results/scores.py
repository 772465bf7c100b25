"""Scores: what every method makes of its answers, and all that curves, correlations and reports read.

Every table has all of its columns even when it has no rows. An undefined number is NaN and the
row's `note` says why, in sentences; otherwise `note` is "". Intervals are 95%.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from pointjury.analysis.influence import resample_linearly
from pointjury.analysis.scores.plackett_luce import PRIOR

PLACE = ["criterion", "group"]
STIMULUS = [*PLACE, "source", "condition"]

_SAME = 1e-8


@dataclass(frozen=True)
class Unit:
    """What a method's estimates are called."""

    column: str  # Of the estimates in `scores` and `group_scores`, such as "mos".
    name: str  # In a sentence, such as "MOS".
    meaning: str  # Sentences that tell a reader how to take an estimate.
    answer: str  # What one answer is, such as "vote".
    count: str  # The column of `fits` and `group_fits` that counts the answers.
    ends: tuple[float, float] | None = None  # Of a bounded scale.


@dataclass(frozen=True)
class ScoringOptions:
    stimuli: pd.DataFrame  # source, condition and group of everything to give a row, answered or not.
    criteria: Sequence[str]
    prior: float = PRIOR
    bootstrap: int = 0  # Resamples for the intervals, where a method uses them.
    seed: int = 0
    model: str = "mos"  # For votes: "mos", "bias" or "subject", as in `ratings.score_votes`.
    participants: pd.DataFrame | None = None  # participant and device. With it, `effects` is filled.
    quick: bool = False  # Only each source's estimates and intervals are wanted.
    progress: bool = False

    def groups(self, answers: pd.DataFrame) -> Iterator[tuple[dict[str, str], pd.DataFrame, pd.DataFrame]]:
        """Under each criterion, every group's labels, stimuli (in order of name) and answers."""
        for criterion in self.criteria:
            asked = answers[answers["criterion"] == criterion]
            for group, stimuli in self.stimuli.sort_values(["source", "condition"]).groupby("group"):
                own = asked[asked["source"].isin(stimuli["source"].unique())]
                yield {"criterion": criterion, "group": str(group)}, stimuli, own


@dataclass
class Scores:
    """A method may add columns to these.

    scores: one row per criterion and stimulus, hidden reference included. criterion, group, source,
        condition, scale (1, 2, ...: only rows of one scale can be compared), the estimate under
        `unit.column`, se, low, high, score (the value to pool over sources), bound, note. `bound` is
        "lower" where high is inf, "upper" where low is -inf, else "".
    fits: one row per criterion and source. criterion, group, source, participants, `unit.count`, leader (the
        highest estimate), winner ("" unless the corrected tests put the leader above every other condition;
        the hidden reference is neither), ceiling (the correlation that a perfect metric can expect), note.
    pairs: one row per ordered pair within a source. criterion, group, source, winner, loser, n (how often
        one person judged both), difference, p, p_corrected (Holm), significant (the winner is better).
        Methods in which stimuli meet add wins, losses, ties and share ((wins + ties / 2) / n).
    group_scores, group_fits, group_pairs: the same without `source`, for each group. Their low, high, p and
        winner hold on these sources only. They add `sources`, and what allows for variation between
        sources: general_low, general_high, general_winner, general_p, general_p_corrected and
        general_significant.
    """

    unit: Unit
    shared_scale: bool  # Whether estimates of different sources can be compared.
    description: str  # How the estimates were made, for a paper's methods.
    fits: pd.DataFrame
    scores: pd.DataFrame
    pairs: pd.DataFrame
    group_fits: pd.DataFrame
    group_scores: pd.DataFrame
    group_pairs: pd.DataFrame
    # Participants by rows of `scores`: how far each person moves each estimate.
    influence: sparse.csc_array = field(repr=False)
    # For each row of `pairs`, by an uncorrected test: 1 if the winner is better, -1 if worse, 0 or NaN if
    # they do not differ or were not tested.
    pair_labels: NDArray = field(repr=False)
    # Whether position or device mattered. effect, estimate, low, high, p, participants, significant, finding.
    effects: pd.DataFrame
    # On a rating scale, one row per stimulus and level: criterion, group, source, condition, level, votes.
    distribution: pd.DataFrame | None

    def resample(self, rows: NDArray, count: int, seed: int = 0) -> NDArray[np.float64]:
        """Resamples by `rows` of `scores`. One seed draws the same panels, whichever rows are asked for."""
        estimates = self.scores[self.unit.column].to_numpy(float)[rows]
        return resample_linearly(estimates, self.influence[:, rows].tocsr(), count, seed)


class Part(NamedTuple):
    """The rows that one source, or one group, adds to the three tables."""

    fit: dict[str, Any]
    scores: list[dict[str, Any]]  # For each scale, a column or one value under each name.
    pairs: list[dict[str, Any]]


def stack(parts: list[Part]) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """fits, scores and pairs. Joining columns is far quicker than joining many small DataFrames."""

    def table(pieces: list[dict[str, Any]]) -> pd.DataFrame:
        spread = [np.broadcast_arrays(*map(_as_array, piece.values())) for piece in pieces]
        named = [
            dict(zip(piece, columns, strict=True)) for piece, columns in zip(pieces, spread, strict=True)
        ]
        return pd.DataFrame({key: np.concatenate([piece[key] for piece in named]) for key in pieces[0]})

    if not parts:
        return pd.DataFrame(), pd.DataFrame(), pd.DataFrame()
    scores = table([piece for part in parts for piece in part.scores])
    pairs = table([piece for part in parts for piece in part.pairs])
    return pd.DataFrame([part.fit for part in parts]), scores, pairs


def _as_array(value: Any) -> NDArray:
    """A name stays one object, however many rows have it. NumPy's own strings would become one each."""
    return np.asarray(value, object if isinstance(value, str) else None)


def half_widths(table: pd.DataFrame, column: str) -> pd.Series:
    """Of the intervals of the estimates under `column`. Where one end is open, the other gives it."""
    sides = pd.concat([table["high"] - table[column], table[column] - table["low"]], axis=1)
    return sides.where(np.isfinite(sides)).mean(axis=1)


def merge_equal(values: pd.Series) -> pd.Series:
    """Equal estimates as the very same number, or their last digits would give them different ranks."""
    ordered = values.dropna().sort_values()
    return ordered.mask(ordered.diff() < _SAME).ffill().reindex(values.index)
