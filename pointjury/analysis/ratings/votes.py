"""Votes on a rating scale: what the readers produce and the models take."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pointjury.analysis.rankings import REFERENCE
from pointjury.errors import PointjuryError

LARGEST_VOTE = 1e9

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Votes:
    """Any number of votes by each participant on each stimulus: none, one, or repeats."""

    stimuli: pd.DataFrame  # One row per stimulus: source and condition.
    participants: list[str] | None  # None if the raters are unknown. Each vote is then another person's.
    stimulus: Indices  # For each vote, its row of `stimuli`.
    person: Indices  # For each vote, its place in `participants`.
    rating: Floats
    reference: str = REFERENCE  # The condition of the hidden references.

    @classmethod
    def from_table(cls, table: pd.DataFrame, rating: str = "rating") -> Self:
        """From a table with one row per vote, in the order given.

        It needs the columns `condition` and `rating`, and may have `source` and `participant`. A blank
        rating is a missing vote. Stimuli and participants keep the order in which they first appear.
        """
        for column in ("condition", rating):
            if column not in table:
                raise PointjuryError(f"The votes have no column '{column}'. Add it.")
        values = table[rating].to_numpy(float, na_value=np.nan)
        if (np.abs(values) > LARGEST_VOTE).any():
            raise PointjuryError("A vote is infinite, or beyond any scale. Leave it blank, or mend it.")
        table, values = table[~np.isnan(values)], values[~np.isnan(values)]
        if table.empty:
            raise PointjuryError("There are no votes. Check that the table is the right one.")
        source, sources = _numbered(table["source"] if "source" in table else pd.Series("all", table.index))
        condition, conditions = _numbered(table["condition"])
        stimulus, pairs = pd.factorize(source * len(conditions) + condition)
        stimuli = pd.DataFrame(
            {"source": sources[pairs // len(conditions)], "condition": conditions[pairs % len(conditions)]}
        )
        if "participant" not in table:
            return cls(stimuli, None, stimulus, np.arange(len(table)), values)
        person, names = _numbered(table["participant"])
        return cls(stimuli, names.tolist(), stimulus, person, values)

    @property
    def people(self) -> int:
        return int(self.person.max(initial=-1)) + 1 if self.participants is None else len(self.participants)

    def select(self, kept: NDArray[np.bool_]) -> Self:
        """Some of the votes. Every stimulus and participant keeps its number."""
        return replace(self, stimulus=self.stimulus[kept], person=self.person[kept], rating=self.rating[kept])

    def stimulus_means(self, values: Floats, weights: Floats | None = None) -> Floats:
        """The mean, for each stimulus, of one value per vote."""
        return group_means(self.stimulus, len(self.stimuli), values, weights)

    def person_means(self, values: Floats) -> Floats:
        """The mean, for each participant, of one value per vote."""
        return group_means(self.person, self.people, values)

    def reference_rows(self) -> Indices:
        """For each stimulus, the row of its source's hidden reference, or -1."""
        hidden = self.stimuli["source"][self.stimuli["condition"] == self.reference]
        rows = dict(zip(hidden, hidden.index, strict=True))
        return np.array([rows.get(source, -1) for source in self.stimuli["source"].tolist()], np.intp)

    def differential(self, top: float) -> Self:
        """Each vote, less the same person's vote on the source's hidden reference, plus `top`.

        This is P.910's differential viewer score, in which `top` is the best vote of the scale. A vote
        whose giver did not rate the reference is left out.
        """
        cell, cells = pd.factorize(self.stimulus * self.people + self.person)
        own_means = np.append(group_means(cell, len(cells), self.rating), np.nan)
        reference = self.reference_rows()[self.stimulus]
        on_reference = own_means[pd.Index(cells).get_indexer(pd.Index(reference * self.people + self.person))]
        return replace(self, rating=self.rating - on_reference + top).select(~np.isnan(on_reference))


def group_means(group: Indices, count: int, values: Floats, weights: Floats | None = None) -> Floats:
    """The mean of `values` in each of `count` numbered groups. NaN for an empty group."""
    totals = np.bincount(group, weights, count)
    sums = np.bincount(group, values if weights is None else values * weights, count)
    return sums / np.where(totals > 0, totals, np.nan)


def _numbered(labels: pd.Series) -> tuple[Indices, NDArray]:
    numbers, names = pd.factorize(labels, use_na_sentinel=False)
    return numbers, np.array([str(name) for name in names], object)
