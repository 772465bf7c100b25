"""Subjective BD-rate: the bitrate that a codec needs beyond an anchor's for the same score."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from pointjury.analysis.bjontegaard import Floats, rate_curves, rate_gap
from pointjury.analysis.results.scores import Scores
from pointjury.analysis.scores.groups import FEWEST_SOURCES
from pointjury.analysis.scores.intervals import ALPHA, t_quantile
from pointjury.parallel import parallel_map

LEAST_OVERLAP = 0.2  # Of the range of scores of the flatter curve.

_FEWEST_TO_FORK = 400  # Points of curves.

SOURCE_COLUMNS = ["criterion", "source", "codec", "anchor", "bd_rate", "low", "high", "note"]
MEAN_COLUMNS = [*SOURCE_COLUMNS[:-1], "sources", "general_low", "general_high", "note"]
METRIC_COLUMNS = ["criterion", "codec", "anchor", "metric", "bd_rate", "subjective", "error", "note"]


@dataclass
class _Curve:
    scale: NDArray
    bpp: Floats  # Rising.
    scores: Floats  # The estimates, then a row for each resample.
    metrics: Floats  # Metrics by points, turned so that higher is better.
    has_intervals: bool  # One person's score is the same in every resample, and would pass for exact.

    @cached_property
    def rates(self) -> Floats:
        """The metrics' curves go in below the scores', since a call costs more than its rows do."""
        quality = np.vstack([self.scores, self.metrics])
        return rate_curves(np.broadcast_to(self.bpp, quality.shape), quality)


@dataclass
class _Saving:
    values: Floats  # The estimate, then each resample's.
    by_metric: Floats


def bd_rate_tables(
    scores: Scores,
    points: pd.DataFrame,
    anchor: str,
    metrics: pd.DataFrame,
    directions: Mapping[str, bool | None],
    resamples: int,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The BD-rates of each source, their means, and each metric's means over the same sources.

    `points` holds the rows of `scores.scores` that have a score and a bitrate.
    """
    signs = np.array([-1 if higher is False else 1 for higher in directions.values()])
    values = points[["source", "condition"]].merge(metrics, how="left")[list(directions)].to_numpy(float)
    measured = (values * signs).T
    estimates = points[scores.unit.column].to_numpy(float)
    drawn = np.vstack([estimates, scores.resample(points.index.to_numpy(), resamples, seed)])
    points = points.reset_index(drop=True)
    raters = scores.fits.set_index(["criterion", "source"])["participants"].to_dict()

    def compare(own: pd.DataFrame) -> list[tuple[tuple, _Saving | None]]:
        """For each codec but the anchor, on one criterion and source: its row, and its saving."""
        criterion, source = own.iloc[0][["criterion", "source"]]
        curves, compared = dict(_curves(own, drawn, measured)), []
        for codec in curves:
            if codec != anchor:
                saving, note = _saving(curves.get(anchor), curves[codec])
                numbers = _with_interval(saving.values, raters[criterion, source]) if saving else [np.nan] * 3
                compared.append(((criterion, source, codec, anchor, *numbers, note), saving))
        return compared

    rows = []
    savings: dict[tuple, list[tuple[_Saving, int]]] = {}
    places = [own for _, own in points.groupby(["criterion", "source"])]
    with parallel_map(compare, places, fork=len(points) >= _FEWEST_TO_FORK) as done:
        for row, saving in chain.from_iterable(done):
            criterion, source, codec = row[:3]
            rows.append(row)
            found = savings.setdefault((criterion, codec), [])
            if saving:
                found.append((saving, raters[criterion, source]))
    means, by_metric = [], []
    for (criterion, codec), found in sorted(savings.items()):
        means.append((criterion, "all", codec, anchor, *_mean(found)))
        if found:
            predicted = np.mean([saving.by_metric for saving, _ in found], axis=0)
            subjective = means[-1][4]
            for name, value in zip(directions, predicted, strict=True):
                note = "The metric gives no BD-rate for some of these sources." if np.isnan(value) else ""
                by_metric.append(
                    (criterion, codec, anchor, name, value, subjective, value - subjective, note)
                )
    return (
        pd.DataFrame(rows, columns=SOURCE_COLUMNS),
        pd.DataFrame(means, columns=MEAN_COLUMNS),
        pd.DataFrame(by_metric, columns=METRIC_COLUMNS),
    )


def never_falling(scores: Floats) -> Floats:
    """The nearest rising curve to each row, by isotonic regression, so that rate is a function of score.

    Point i becomes the greatest, over runs that start at or before it, of the least mean of a run that
    ends at or after it. A level stretch is tilted by a hair: it then adds its rates, and no range of scores.
    """
    count = scores.shape[1]
    sums = np.pad(scores.cumsum(axis=1), [(0, 0), (1, 0)])
    rising = np.full(scores.shape, -np.inf)
    for start in range(count):
        means = (sums[:, start + 1 :] - sums[:, [start]]) / np.arange(1, count - start + 1)
        least = np.minimum.accumulate(means[:, ::-1], axis=1)[:, ::-1]
        rising[:, start:] = np.maximum(rising[:, start:], least)
    return rising + 1e-9 * np.arange(count)


def _curves(points: pd.DataFrame, drawn: Floats, measured: Floats) -> Iterator[tuple[str, _Curve]]:
    """The index of `points` names their columns in `drawn` (scores) and in `measured` (metrics)."""
    points = points.sort_values("bpp", kind="stable")
    resamples, values = drawn[:, points.index], measured[:, points.index]
    scale, bpp = points["scale"].to_numpy(), points["bpp"].to_numpy(float)
    lacks_interval = points["low"].isna().to_numpy()
    for codec, rows in points.groupby("codec").indices.items():
        scores, has_intervals = never_falling(resamples[:, rows]), not lacks_interval[rows].any()
        yield str(codec), _Curve(scale[rows], bpp[rows], scores, values[:, rows], has_intervals)


def _saving(anchor: _Curve | None, curve: _Curve) -> tuple[_Saving | None, str]:
    """The BD-rate, or the reason why there is none."""
    if anchor is None:
        return None, "The anchor has no scores on this source."
    both = anchor, curve
    if not all(one.has_intervals for one in both):
        return None, "Some of these stimuli were judged by too few people to have an interval."
    if any(np.ptp(one.bpp) == 0 for one in both):
        return None, "Each of the two codecs needs scores at two rates or more."
    if len({*anchor.scale, *curve.scale}) > 1:
        return None, "These stimuli were not all compared, even through others."
    spans = np.minimum(*(np.ptp(one.scores, axis=1) for one in both))
    if spans[0] < 1e-6 or (spans < 1e-6).mean() > ALPHA / 2:
        return None, "The score does not clearly rise with the rate, so no rate matches a given score."

    differences, low, high = rate_gap(anchor.rates, curve.rates)
    values, by_metric = np.split(differences, [len(curve.scores)])
    if np.isnan(values[0]):
        return None, "The two curves share no range of scores."
    if high[0] - low[0] < LEAST_OVERLAP * spans[0] or np.isnan(values).mean() > ALPHA / 2:
        return None, "The two curves share too small a range of scores."
    return _Saving(np.where(np.isnan(values), values[0], values), by_metric), ""


def _with_interval(values: Floats, participants: int, sources: int = 1) -> tuple[float, float, float]:
    """The estimate and its percentile interval, corrected for bias and widened by Student's t.

    Noise raises a mean of ratios. It raises the resamples' median above the estimate by as much as it
    raised the estimate above the truth, so the interval is moved back by twice that. One source needs none.
    """
    estimate, resamples = values[0], values[1:]
    centre, spread = np.median(resamples), t_quantile(participants - 1)
    low, high = np.quantile(resamples, special.ndtr([-spread, spread]))
    shift = 2 * (estimate - centre) * (1 - 1 / sources)
    return estimate, min(max(-100, low + shift), estimate), max(high + shift, estimate)


def _mean(found: list[tuple[_Saving, int]]) -> tuple:
    """The rest of a row of MEAN_COLUMNS. The general interval takes the sources as a sample too."""
    if not found:
        return np.nan, np.nan, np.nan, 0, np.nan, np.nan, "No source has a BD-rate."
    values = np.array([saving.values for saving, _ in found])
    fewest = min(raters for _, raters in found)
    mean, low, high = _with_interval(values.mean(axis=0), fewest, len(found))
    count, general = len(found), (np.nan, np.nan)
    if count >= FEWEST_SOURCES:
        # Differences between sources hold their own noise, but not what the participants add to all of them.
        shared = max(0, values.mean(axis=0).var() - values.var(axis=1).sum() / count**2)
        half_width = t_quantile(count - 1) * np.sqrt(values[:, 0].var(ddof=1) / count + shared)
        general = np.minimum(low, max(-100, mean - half_width)), np.maximum(high, mean + half_width)
    return mean, low, high, count, *general, ""
