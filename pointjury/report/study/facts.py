"""All that a study's report is made from, as plain tables and text."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pointjury.analysis.results import Results
from pointjury.analysis.results.outcome import Outcome
from pointjury.report.style import series_styles


@dataclass
class Facts:
    """`stimuli` has a row a stimulus, references too: source, condition, group, codec, points, point_size,
    outside, picture (a path) and bpp. `metrics` has source, condition and a column for each metric."""

    title: str
    simulated: bool
    results: Results
    answers: pd.DataFrame
    people: pd.DataFrame
    stimuli: pd.DataFrame
    metrics: pd.DataFrame
    labels: dict[str, str]  # Of every metric, by its column.
    units: dict[str, str]
    own_metrics: list[str]  # The researcher's, which are always plotted.
    demographics: dict[str, dict[str, Any]]  # Label and options by key.
    warnings: list[str]
    procedure: str  # What participants saw and did.
    prior: float
    bootstrap: int
    seed: int

    @property
    def outcome(self) -> Outcome:
        return self.results.headline

    @cached_property
    def groups(self) -> list[str]:
        """Those with scores, in the study's order."""
        scored = set(self.outcome.group_scores.dropna(subset="log_worth")["group"])
        return [group for group in self.stimuli["group"].unique() if group in scored]

    @cached_property
    def styles(self) -> dict[str, dict[str, Any]]:
        """One look for each condition, in every figure."""
        conditions = self.stimuli["condition"].unique().tolist()
        styles = series_styles([*conditions[1:], conditions[0]])  # The reference is first, and seldom drawn.
        return {name: style | {"linestyle": "none"} for name, style in styles.items()}

    def named(self, group: str) -> str:
        """A group within a sentence."""
        return "all sources" if group == "all" else group

    def axis_label(self, metric: str) -> str:
        unit = self.units.get(metric)
        return f"{self.labels[metric]} ({unit})" if unit else self.labels[metric]

    def criteria(self, group: str) -> list[str]:
        scores = where(self.outcome.group_scores, group=group).dropna(subset="log_worth")
        return scores["criterion"].unique().tolist()

    def conditions(self, group: str) -> list[str]:
        """The group's conditions, best first over its criteria."""
        means = (
            where(self.outcome.group_scores, group=group).groupby("condition", sort=False)["log_worth"].mean()
        )
        return means.sort_values(ascending=False, kind="stable").index.tolist()


def where(frame: pd.DataFrame, **values: Any) -> pd.DataFrame:
    return frame[
        np.logical_and.reduce([(frame[key] == value).to_numpy(bool) for key, value in values.items()])
    ]


def by_agreement(correlations: pd.DataFrame) -> pd.DataFrame:
    """Best metric first, by a new column `agreement`: the correlation within sources, signed so that
    the right direction is positive. A metric that covers fewer sources had another task, and comes after."""
    sign = np.where(correlations["higher_is_better"].astype(bool), 1.0, -1.0)
    rows = correlations.assign(sign=sign, agreement=sign * correlations["pearson_within"].astype(float))
    order = np.lexsort((-rows["agreement"], -rows["sources"].to_numpy(float), rows["agreement"].isna()))
    return rows.iloc[order]
