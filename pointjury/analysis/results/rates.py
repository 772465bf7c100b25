"""Codecs that were tested at several rates: verdicts at matched rates, and BD-rates."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pointjury.analysis.rankings import REFERENCE
from pointjury.analysis.results.bd_rates import bd_rate_tables
from pointjury.analysis.results.scores import PLACE, Scores
from pointjury.analysis.scores.intervals import ALPHA
from pointjury.analysis.scores.pairwise import holm_of
from pointjury.errors import PointjuryError

MATCHED = 1.2  # Rates that are each a tenth off one target are about this far apart.

_RESAMPLES, _FEWER_RESAMPLES, _MANY_POINTS = 1000, 300, 2000
_MATCH = ["winner", "loser", "winner_codec", "loser_codec", "winner_bpp", "loser_bpp"]


@dataclass
class Rates:
    """Every table is empty unless some source has two codecs at several rates each.

    matched: one row per pair of a source's stimuli of different codecs at one rate, the higher score
        first. criterion, group, source, winner, loser, their _codec and _bpp, difference, p, p_corrected
        (Holm, over that source's matched pairs alone) and significant.
    group_matched: the same without `source`, for a group's conditions at their geometric mean rates. It
        adds sources, general_p, general_p_corrected and general_significant.
    bd_rates: one row per criterion, source and codec. criterion, source, codec, anchor, bd_rate (in
        percent; negative is a saving), low, high, note.
    mean_bd_rates: the same, where source is "all", over the `sources` that have a BD-rate. low and high
        hold on those sources; general_low and general_high allow for variation between them.
    metric_bd_rates: each metric's mean over the same sources. criterion, codec, anchor, metric, bd_rate,
        subjective, error (the first less the second), note.
    """

    anchor: str
    resamples: int
    groups: list[str]  # Those that compare codecs over rates.
    matched: pd.DataFrame
    group_matched: pd.DataFrame
    bd_rates: pd.DataFrame
    mean_bd_rates: pd.DataFrame
    metric_bd_rates: pd.DataFrame

    @property
    def bd_table(self) -> pd.DataFrame:
        """The means, then the sources: bd_rate.csv."""
        return pd.concat([self.mean_bd_rates, self.bd_rates.assign(sources=1)], ignore_index=True)


def compare_rates(
    scores: Scores,
    metrics: pd.DataFrame,
    directions: Mapping[str, bool | None],
    *,
    anchor: str = "",
    seed: int = 0,
) -> Rates:
    """`scores.scores` needs the columns codec and bpp. The anchor defaults to the codec with most curves."""
    table = scores.scores
    points = table[(table["bpp"] > 0) & (table["condition"] != REFERENCE) & table[scores.unit.column].notna()]
    rates = points.groupby(["group", "source", "codec"])["bpp"].nunique()
    by_source = (rates > 1).groupby(["group", "source"]).sum()
    groups = by_source.index[by_source > 1].get_level_values("group").unique().tolist()
    points = points[points["group"].isin(groups)]
    codecs = metrics["codec"].dropna().unique().tolist() if "codec" in metrics else []
    curves = (rates > 1).groupby("codec").sum()
    anchor = _anchor(anchor, codecs) or max(codecs, key=lambda codec: curves.get(codec, 0), default="")
    resamples = _RESAMPLES if len(points) <= _MANY_POINTS else _FEWER_RESAMPLES
    return Rates(
        anchor,
        resamples,
        groups,
        _matched(points, scores.pairs, [*PLACE, "source"]),
        _matched(points, scores.group_pairs, PLACE),
        *bd_rate_tables(scores, points, anchor, metrics, directions, resamples, seed),
    )


def _anchor(typed: str, codecs: list[str]) -> str:
    named = [codec for codec in codecs if codec.casefold() == typed.strip().casefold()]
    if typed and not named:
        raise PointjuryError(
            f"The anchor '{typed}' is not a codec of the study. Use one of: {', '.join(codecs)}."
        )
    return named[0] if named else ""


def _matched(points: pd.DataFrame, pairs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    rows = [(*place, *match) for place, own in points.groupby(keys) for match in _matches(own)]
    general = [name for name in ("sources", "general_p") if name in pairs]
    tests = pairs[[*keys, "winner", "loser", "difference", "p", *general]]
    table = pd.DataFrame(rows, columns=keys + _MATCH).merge(tests if rows else tests[:0])
    ahead = (table["difference"] > 0) | ((table["difference"] == 0) & (table["winner"] < table["loser"]))
    table = table[ahead].sort_values([*keys, "winner_bpp"], ignore_index=True)
    family = table.groupby(keys)
    table["p_corrected"] = family["p"].transform(holm_of)
    table["significant"] = table["p_corrected"] < ALPHA
    if general:
        table["general_p_corrected"] = np.maximum(
            family["general_p"].transform(holm_of), table["p_corrected"]
        )
        table["general_significant"] = table["general_p_corrected"] < ALPHA
    return table


def _matches(points: pd.DataFrame) -> Iterator[tuple]:
    """Both ways round, each two conditions of different codecs that are each other's nearest in rate."""
    source = pd.factorize(points["source"])[0]
    condition, names = pd.factorize(points["condition"].to_numpy(object))
    codecs = points["codec"].to_numpy()[np.unique(condition, return_index=True)[1]]
    logs, present = np.zeros((2, source.max() + 1, len(names)))
    logs[source, condition], present[source, condition] = np.log(points["bpp"].to_numpy(float)), 1
    shared = present.T @ present
    # Each row's condition's mean log rate, over the sources that also have the column's.
    mean = logs.T @ present / np.where(shared > 0, shared, np.nan)
    gap = np.nan_to_num(np.abs(mean - mean.T), nan=np.inf)
    nearest = np.zeros(gap.shape, bool)
    for codec in set(codecs):
        own = codecs == codec
        nearest[:, own] = gap[:, own] == gap[:, own].min(axis=1, keepdims=True)
    one, other = np.nonzero(nearest & nearest.T & (shared > 0) & (codecs[:, None] != codecs))
    # Mean rates also agree where one codec is far above on one source and far below on another.
    gaps = np.abs(logs[:, one] - logs[:, other]) * present[:, one] * present[:, other]
    close = gaps.sum(axis=0) / shared[one, other] <= np.log(MATCHED) + 1e-9
    one, other = one[close], other[close]
    rates = np.exp(mean[one, other]), np.exp(mean[other, one])
    return zip(names[one], names[other], codecs[one], codecs[other], *rates, strict=True)
