"""How well objective metrics predict subjective scores."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pointjury import limits
from pointjury.analysis.correlation import accuracy, metric_tests
from pointjury.analysis.correlation.accuracy import Protocol as Protocol
from pointjury.analysis.correlation.coefficients import FEWEST_POINTS, pooled_coefficients
from pointjury.analysis.correlation.krasula import LabelledPairs, krasula, label_by_errors, metric_differences
from pointjury.analysis.correlation.mapping import Curve
from pointjury.analysis.correlation.within import correlate_within
from pointjury.analysis.scores.intervals import Z
from pointjury.errors import PointjuryError
from pointjury.parallel import parallel_map

_FEWEST_TO_FORK = 2000  # Values of metrics.
_DESCRIBED = ["", "_p", "_low", "_high"]
_POOLED = [name + end for name in ("pearson", "spearman", "kendall") for end in _DESCRIBED]
_WITHIN = [name + end for name in ("pearson_within", "spearman_within") for end in _DESCRIBED]
_LOGISTIC = ["map_start", "map_end", "map_centre", "map_slope", "map_linear"]
_POLYNOMIAL = ["map_lowest", "map_highest", "map_c0", "map_c1", "map_c2", "map_c3"]
_COLUMNS = [
    *["group", "metric", "higher_is_better", "n", "n_finite", "n_missing", "sources", *_WITHIN, *_POOLED],
    *accuracy.COLUMNS,
]
_KRASULA = ["auc_different", "auc_better", "correct_share", "pairs_different", "pairs_similar"]


@dataclass
class Correlations:
    table: pd.DataFrame  # One row per group and metric.
    comparisons: pd.DataFrame  # One row per group and pair of metrics.
    mapped: pd.DataFrame  # The given rows, with each metric's predicted score.
    curves: dict[tuple[Any, str], Curve]  # By group and metric. Each maps an array of values to scores.


class _Mapping(NamedTuple):
    mapped: NDArray  # Rows by metrics: the predicted scores.
    curves: list[Curve]


@dataclass
class _Group:
    scores: NDArray
    values: NDArray  # Rows by metrics.
    mapped: NDArray
    curves: list[Curve]
    sources: list[NDArray] | None
    half_widths: NDArray | None
    pairs: LabelledPairs | None


def correlate(
    table: pd.DataFrame,
    score: str,
    metrics: Sequence[str],
    *,
    source: str | None = None,
    by: str | None = None,
    directions: Mapping[str, bool | None] | None = None,
    half_width: str | None = None,
    pairs: LabelledPairs | None = None,
    protocol: Protocol = Protocol(),  # noqa: B008 (it is frozen)
    seed: int = 0,
) -> Correlations:
    """Correlate each of the columns `metrics` with the column `score`, in which higher is better.

    table: one row per stimulus.
    source: the column of sources, which adds the agreement within them.
    by: a column whose groups are correlated apart.
    directions: whether higher is better for a metric. For the others, the data decide.
    half_width: the column of the scores' 95% half-widths, for RMSE*, the outlier ratio and Krasula's AUCs.
    pairs: pairs of row positions that are already labelled, for the AUCs.
    """
    metrics = list(metrics)
    _check(table, score, metrics, source, by, half_width, protocol)
    scores, values = table[score].to_numpy(float), table[metrics].to_numpy(float)
    sources = None if source is None else pd.factorize(table[source], use_na_sentinel=False)[0]
    groups = {"all": np.arange(len(table))} if by is None else _rows_by(table[by].to_numpy())

    shared = _map(values, scores, sources, protocol) if protocol.shared else None

    def correlate_group(rows: NDArray) -> tuple[_Mapping, list[dict[str, Any]], list[dict[str, Any]]]:
        own = None if sources is None else sources[rows]
        blocks = None if own is None else list(_rows_by(own).values())
        widths = None if half_width is None else table[half_width].to_numpy(float)[rows]
        labelled = None if pairs is None else _pairs_among(pairs, rows, len(table))
        if labelled is None and widths is not None:
            labelled = label_by_errors(scores[rows], widths / Z, blocks or [np.arange(len(rows))])
        if shared:
            mapping = _Mapping(shared.mapped[rows], shared.curves)
        else:
            mapping = _map(values[rows], scores[rows], own, protocol)
        group = _Group(scores[rows], values[rows], *mapping, blocks, widths, labelled)
        return mapping, *_correlate_group(group, metrics, directions or {}, protocol, seed)

    curves: dict[tuple[Any, str], Curve] = {}
    results, comparisons, mapped = [], [], np.full(values.shape, np.nan)
    with parallel_map(correlate_group, list(groups.values()), fork=values.size >= _FEWEST_TO_FORK) as done:
        for (name, rows), (mapping, found, compared) in zip(groups.items(), done, strict=True):
            results += [{"group": name} | row for row in found]
            comparisons += [{"group": name} | row for row in compared]
            curves |= {(name, metric): curve for metric, curve in zip(metrics, mapping.curves, strict=True)}
            mapped[rows] = mapping.mapped
    parameters = _LOGISTIC if protocol.mapping == "logistic" else _POLYNOMIAL
    return Correlations(
        pd.DataFrame(results, columns=[*_COLUMNS, *parameters, *_KRASULA, "note"]),
        pd.DataFrame(comparisons, columns=["group", *metric_tests.COLUMNS, *metric_tests.F_COLUMNS]),
        pd.DataFrame(mapped, table.index, metrics),
        curves,
    )


def grouped_notes(table: pd.DataFrame) -> list[str]:
    """Each sentence in the notes of `Correlations.table` once, after the group and metrics that have it."""
    lines = []
    for group, rows in table.groupby("group", sort=False, dropna=False):
        metrics: defaultdict[str, list[str]] = defaultdict(list)
        for metric, note in zip(rows["metric"], rows["note"], strict=True):
            for sentence in filter(None, re.split(r"(?<=\.) ", note)):
                metrics[sentence].append(metric)
        for sentence, names in metrics.items():
            which = "every metric" if len(names) == len(rows) > 1 else ", ".join(names)
            lines.append(f"{group}, {which}: {sentence}")
    return lines


def _map(values: NDArray, scores: NDArray, sources: NDArray | None, protocol: Protocol) -> _Mapping:
    mapping = _Mapping(np.empty(values.shape), [])
    for index, column in enumerate(values.T):
        mapping.mapped[:, index], curve = protocol.predict(column, scores, sources)
        mapping.curves.append(curve)
    return mapping


def _check(
    table: pd.DataFrame,
    score: str,
    metrics: list[str],
    source: str | None,
    by: str | None,
    half_width: str | None,
    protocol: Protocol,
) -> None:
    if len(metrics) > limits.CORRELATED_METRICS:
        raise PointjuryError(
            f"{len(metrics):,} metrics are over the limit of {limits.CORRELATED_METRICS}, since every two "
            "are compared. Choose some with --metrics."
        )
    for column in filter(None, [score, *metrics, source, by, half_width]):
        if column not in table:
            raise PointjuryError(f"The table has no column '{column}'. It has: {', '.join(map(str, table))}.")
    if np.isinf(table[score].to_numpy(float)).any():
        raise PointjuryError(f"A score under '{score}' is infinite. Leave it blank, or give a number.")
    if protocol.leave_one_out and source is None:
        raise PointjuryError("Leaving one source out needs the column of sources. Name it with --source.")


def _rows_by(labels: NDArray) -> dict[Any, Any]:
    return pd.Series(labels).groupby(labels, dropna=False).indices


def _pairs_among(pairs: LabelledPairs, rows: NDArray, total: int) -> LabelledPairs:
    position = np.full(total, -1)
    position[rows] = np.arange(len(rows))
    first, second = position[pairs[0]], position[pairs[1]]
    kept = (first >= 0) & (second >= 0)
    return first[kept], second[kept], pairs[2][kept]


def _correlate_group(
    group: _Group, metrics: list[str], directions: Mapping[str, bool | None], protocol: Protocol, seed: int
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    rows: list[dict[str, Any]] = [
        {"metric": name} | _pooled(group, index, protocol) for index, name in enumerate(metrics)
    ]
    if group.sources is not None:
        linear = correlate_within(group.values, group.scores, group.sources, ranked=False, seed=seed)
        ranked = correlate_within(group.values, group.scores, group.sources, ranked=True, seed=seed)
        for index, row in enumerate(rows):
            row |= linear.describe("pearson_within", index) | ranked.describe("spearman_within", index)
            row["sources"] = int((~np.isnan(linear.by_source[:, index])).sum())

    signs = np.ones(len(metrics))
    for index, row in enumerate(rows):
        declared = directions.get(row["metric"])
        trend = next((row[key] for key in ("spearman_within", "spearman") if abs(row.get(key, 0)) > 0), 1)
        row["higher_is_better"] = bool(trend > 0 if declared is None else declared)
        signs[index] = 1 if row["higher_is_better"] else -1
        if group.pairs is not None and not np.isnan(row["spearman"]):
            row |= krasula(*metric_differences(signs[index] * group.values[:, index], group.pairs))
        row["note"] = " ".join(_explain(row, group, protocol))

    if group.sources is not None and len(group.sources) > 1:
        tests = metric_tests.compare_by_source(metrics, signs * ranked.by_source)
    else:
        tests = metric_tests.compare_pooled(metrics, signs * group.values, group.scores)
    f_tests = metric_tests.compare_errors(
        metrics, group.mapped - group.scores[:, None], protocol.degrees_spent
    )
    return rows, [test | f_test for test, f_test in zip(tests, f_tests, strict=True)]


def _pooled(group: _Group, metric: int, protocol: Protocol) -> dict[str, Any]:
    values, scores = group.values[:, metric], group.scores
    known = ~np.isnan(values) & ~np.isnan(scores)
    finite = known & np.isfinite(values)
    row: dict[str, Any] = {
        "n": int(known.sum()),
        "n_finite": int(finite.sum()),
        "n_missing": int((~known).sum()),
    }
    row |= pooled_coefficients(values[known], scores[known])
    row |= {f"map_{name}": value for name, value in vars(group.curves[metric]).items()}
    predicted, actual = group.mapped[finite, metric], scores[finite]
    if not np.isnan(row["pearson"]) and not np.isnan(predicted).any():
        half_widths = None if group.half_widths is None else group.half_widths[finite]
        row |= accuracy.measure_accuracy(predicted, actual, half_widths, protocol)
    return row


def _explain(row: dict[str, Any], group: _Group, protocol: Protocol) -> list[str]:
    """A sentence for each row that was left out and for each blank."""
    notes, total, infinite = [], len(group.scores), row["n"] - row["n_finite"]
    if row["n_missing"]:
        notes.append(f"{row['n_missing']} of {total} stimuli lack a value or a score, and are left out.")
    if infinite:
        notes.append(
            f"{infinite} of the values are infinite: rank statistics count them as the most extreme,"
            " and Pearson and the mapping leave them out."
        )
    if row["n"] < FEWEST_POINTS:
        return [*notes, f"A pooled correlation needs {FEWEST_POINTS} stimuli."]
    if np.isnan(row["spearman"]):
        return [*notes, "The metric or the score is the same for every stimulus, so nothing can correlate."]
    if np.isnan(row["pearson"]):
        notes.append("Too few different finite values remain for Pearson.")
    elif "rmse" not in row:
        notes.append(f"The mapping needs {protocol.fewest_points} stimuli that vary, to fit to.")
    elif row.get("map_softened"):
        notes.append("The best logistic was a step, so it was refitted with a gentler slope.")
    if any(np.isnan(row[f"{name}_low"]) and not np.isnan(row[name]) for name in ("pearson", "kendall")):
        notes.append("A perfect correlation, or one of very few stimuli, has no interval.")
    if group.sources is not None:
        if short := len(group.sources) - row["sources"]:
            notes.append(
                f"In {short} of {len(group.sources)} sources too few values exist or vary to correlate."
            )
        if row["sources"] and np.isnan(row["pearson_within_low"] + row["spearman_within_low"]):
            notes.append("An interval within sources needs three sources whose correlations differ.")
    if group.pairs is not None and np.isnan(row["auc_different"]):
        kind = "no pair differs" if row["pairs_different"] == 0 else "every pair differs"
        notes.append(f"An AUC is undefined, since {kind} significantly.")
    return notes
