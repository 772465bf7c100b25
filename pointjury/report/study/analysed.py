"""All that a study's report is made from, as plain tables and text."""

from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd

from pointjury.analysis.rankings import REFERENCE
from pointjury.analysis.results import ONE_GROUP, Results
from pointjury.analysis.results.agreement import rank_metrics
from pointjury.analysis.results.outcome import Outcome
from pointjury.analysis.results.scores import Unit
from pointjury.report.marks import score_limits
from pointjury.report.style import series_styles

T = TypeVar("T")

_CONDITIONS = ["condition", "winner", "loser", "leader", "general_winner"]
_CODECS = ["codec", "anchor", "winner_codec", "loser_codec"]


class MetricName(NamedTuple):
    label: str  # Short, for axes and tables.
    name: str  # Spelled out, or "".
    unit: str
    higher_is_better: bool
    own: bool  # The researcher's metrics are always plotted.

    @property
    def with_unit(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    @property
    def in_full(self) -> str:
        direction = f"{'higher' if self.higher_is_better else 'lower'} is better"
        if not self.name:
            return f"{self.label} ({direction})"
        opening = f"{self.label[:-1]}: " if self.label.endswith(")") else f"{self.label} ("
        return f"{opening}{self.name}; {direction})"


@dataclass
class StudyData:
    """A study before its analysis. People who were left out by name are only in `excluded`."""

    title: str
    simulated: bool
    answers: pd.DataFrame
    people: pd.DataFrame  # Those who answered.
    silent: int  # How many more joined, and answered nothing.
    excluded: dict[str, str]  # The reason, by participant.
    # One row per stimulus, references too: source, condition, label, group, codec, points, point_size,
    # outside, picture (a path, or "") and bpp. A reference's label is its source's.
    stimuli: pd.DataFrame
    metrics: pd.DataFrame  # source, condition, group, codec, bpp and a column for each metric.
    metric_names: dict[str, MetricName]
    demographics: dict[str, dict[str, Any]]  # Label and options by key.
    warnings: list[str]
    procedure: str  # What participants saw and did.
    changes: list[str]  # Those of the warnings that say where the study's files have moved on.
    # Of sequences, one row per measured frame: source, condition, frame, seconds and the metrics.
    frame_metrics: pd.DataFrame = field(default_factory=pd.DataFrame, kw_only=True)


@dataclass
class AnalysedStudy(StudyData):
    results: Results

    @property
    def outcome(self) -> Outcome:
        return self.results.headline

    @property
    def unit(self) -> Unit:
        return self.outcome.unit

    @property
    def score_label(self) -> str:
        return self.unit.name if self.outcome.shared_scale else f"Score ({self.unit.name})"

    @cached_property
    def labels(self) -> dict[str, str]:
        """Of every metric, by its column."""
        return {key: metric.label for key, metric in self.metric_names.items()}

    @cached_property
    def groups(self) -> list[str]:
        """Those with scores, in the study's order."""
        scored = set(self.outcome.group_scores.dropna(subset=self.unit.column)["group"])
        return [group for group in self.stimuli["group"].unique() if group in scored]

    @cached_property
    def ranked_metrics(self) -> dict[tuple[str, str], pd.DataFrame]:
        """The table of `rank_metrics` for each group and criterion."""
        places = [(group, criterion) for group in self.groups for criterion in self.criteria(group)]
        return {place: ranked_metrics(self.outcome, *place) for place in places}

    @cached_property
    def styles(self) -> dict[str, dict[str, Any]]:
        """One look for each condition, in every figure."""
        names = self.stimuli["condition"].unique().tolist()
        styles = series_styles(sorted(names, key=lambda name: name == REFERENCE))
        return {name: style | {"linestyle": "none"} for name, style in styles.items()}

    @cached_property
    def codec_styles(self) -> dict[str, dict[str, Any]]:
        return series_styles(self.stimuli.loc[self.stimuli["condition"] != REFERENCE, "codec"])

    def score_limits(self, scores: pd.DataFrame) -> tuple[float, float]:
        """Of an axis for these scores and their intervals."""
        return score_limits(scores[self.unit.column], scores["low"], scores["high"], ends=self.unit.ends)

    def named(self, group: str) -> str:
        """A group within a sentence."""
        return "all sources" if group == ONE_GROUP else group

    def analysis_name(self, group: str, criterion: str) -> str:
        """Such as "Quality", or "Quality of avatars" where there are several groups."""
        several = self.stimuli["group"].nunique() > 1
        return f"{criterion.capitalize()} of {group}" if several else criterion.capitalize()

    def criteria(self, group: str) -> list[str]:
        scores = where(self.outcome.group_scores, group=group).dropna(subset=self.unit.column)
        return scores["criterion"].unique().tolist()

    def conditions(self, group: str) -> list[str]:
        """The group's conditions, best first over its criteria."""
        scores = where(self.outcome.group_scores, group=group)
        means = scores.groupby("condition", sort=False)[self.unit.column].mean()
        return means.sort_values(ascending=False, kind="stable").index.tolist()

    @cached_property
    def labelled(self) -> Self:
        """A copy in which sources and conditions go by their labels."""
        return with_labels(self, self.stimuli)


def with_labels(tables: T, stimuli: pd.DataFrame) -> T:
    """A dataclass of tables, in which sources and conditions go by the labels of `StudyData.stimuli`."""
    of_source = stimuli["condition"] == REFERENCE
    names = stimuli["source"].where(of_source, stimuli["condition"])
    labelled = stimuli[stimuli["label"] != names]
    sources = dict(labelled.loc[of_source, ["source", "label"]].to_numpy())
    conditions = dict(labelled.loc[~of_source, ["condition", "label"]].to_numpy())
    # A codec that was tested at one setting is only another name for that condition.
    settings = stimuli.groupby("codec")["condition"].unique()
    codecs = {
        codec: conditions[codec]
        for codec, own in settings.items()
        if list(own) == [codec] and codec in conditions
    }
    renamed = dict.fromkeys(_CONDITIONS, conditions) | dict.fromkeys(_CODECS, codecs)
    renamed["source"] = sources
    return _renamed(tables, renamed) if len(labelled) else tables


def _renamed(value: Any, names: dict[str, Any]) -> Any:
    """A copy of any nest of dataclasses, lists and tables, with new `names` in the columns that have some."""
    if isinstance(value, pd.DataFrame):
        keys = [key for key in names if key in value and names[key]]
        return value.assign(**{key: value[key].map(names[key]).fillna(value[key]) for key in keys})
    if is_dataclass(value) and not isinstance(value, type):
        parts = {part.name: getattr(value, part.name) for part in fields(value)}
        return replace(value, **{name: _renamed(part, names) for name, part in parts.items()})
    if isinstance(value, list):
        return [_renamed(item, names) for item in value]
    return value


def ranked_metrics(outcome: Outcome, group: str, criterion: str) -> pd.DataFrame:
    rows = where(outcome.correlations, group=group, criterion=criterion)
    return rank_metrics(rows, shared_scale=outcome.shared_scale)


def where(frame: pd.DataFrame, **values: Any) -> pd.DataFrame:
    matches = [frame[key].to_numpy() == value for key, value in values.items()]
    return frame[np.all(matches, axis=0)]
