"""How well objective metrics predict subjective scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pointjury.analysis.correlation import metric_tests
from pointjury.analysis.correlation.coefficients import FEWEST_POINTS, pearson, pooled_coefficients, spearman
from pointjury.analysis.correlation.krasula import LabelledPairs, krasula, label_by_errors, metric_differences
from pointjury.analysis.correlation.mapping import (
    Curve,
    fewest_points,
    fit_logistic,
    logistic,
    predict_held_out,
)
from pointjury.analysis.correlation.within import correlate_within
from pointjury.analysis.scores.intervals import Z
from pointjury.errors import PointjuryError

_DESCRIBED = ["", "_p", "_low", "_high"]
_POOLED = [name + end for name in ("pearson", "spearman", "kendall") for end in _DESCRIBED]
_WITHIN = [name + end for name in ("pearson_within", "spearman_within") for end in _DESCRIBED]
_CURVE = [f"map_{name}" for name in Curve._fields]
COLUMNS = [
    *["group", "metric", "higher_is_better", "n", "n_finite", "n_missing", "sources", *_WITHIN, *_POOLED],
    *["pearson_mapped", "spearman_mapped", "rmse", "outlier_ratio", *_CURVE],
    *["auc_different", "auc_better", "correct_share", "pairs_different", "pairs_similar", "note"],
]


@dataclass(frozen=True)
class Protocol:
    """How metrics are mapped to scores before `pearson_mapped` and `rmse`."""

    parameters: int = 4  # Of the logistic curve: 4, or 2 for a curve that spans the scores' range.
    leave_one_out: bool = False  # Predict each source by a curve fitted to the others.
    shared: bool = False  # One mapping for all groups.
    score_range: float = 1.0  # `rmse` is divided by it.


@dataclass
class Correlations:
    table: pd.DataFrame  # A row a group and metric.
    comparisons: pd.DataFrame  # A row a group and pair of metrics.
    mapped: pd.DataFrame  # The given rows, with each metric's predicted score.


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
    protocol: Protocol = Protocol(),
    seed: int = 0,
) -> Correlations:
    """Correlate columns of `table`, which has a row a stimulus. A higher score is better.

    `directions` says whether higher is better for a metric; otherwise the data decide. Krasula's AUCs
    need `half_width`, the column of the scores' 95% half-widths, or ready `pairs` of row positions.
    """
    metrics = list(metrics)
    _check(table, score, metrics, source, by, half_width, protocol)
    scores, values = table[score].to_numpy(float), table[metrics].to_numpy(float)
    sources = None if source is None else pd.factorize(table[source], use_na_sentinel=False)[0]
    groups = {"all": np.arange(len(table))} if by is None else _rows_by(table[by].to_numpy())

    mapped, curves = np.full(values.shape, np.nan), {}
    for name, rows in {"all": np.arange(len(table))}.items() if protocol.shared else groups.items():
        own = None if sources is None else sources[rows]
        mapped[rows], curves[name] = _map(values[rows], scores[rows], own, protocol)

    results, comparisons = [], []
    for name, rows in groups.items():
        blocks = None if sources is None else list(_rows_by(sources[rows]).values())
        widths = None if half_width is None else table[half_width].to_numpy(float)[rows]
        labelled = None if pairs is None else _pairs_among(pairs, rows, len(table))
        if labelled is None and widths is not None:
            labelled = label_by_errors(scores[rows], widths / Z, blocks or [np.arange(len(rows))])
        fitted = curves["all" if protocol.shared else name]
        group = _Group(scores[rows], values[rows], mapped[rows], fitted, blocks, widths, labelled)
        found, compared = _correlate_group(group, metrics, directions or {}, protocol, seed)
        results += [{"group": name} | row for row in found]
        comparisons += [{"group": name} | row for row in compared]
    return Correlations(
        pd.DataFrame(results, columns=COLUMNS),
        pd.DataFrame(comparisons, columns=["group", *metric_tests.COLUMNS]),
        pd.DataFrame(mapped, table.index, metrics),
    )


def _check(
    table: pd.DataFrame,
    score: str,
    metrics: list[str],
    source: str | None,
    by: str | None,
    half_width: str | None,
    protocol: Protocol,
) -> None:
    for column in filter(None, [score, *metrics, source, by, half_width]):
        if column not in table:
            raise PointjuryError(f"The table has no column '{column}'. It has: {', '.join(map(str, table))}.")
    if np.isinf(table[score].to_numpy(float)).any():
        raise PointjuryError(f"A score under '{score}' is infinite. Leave it blank, or give a number.")
    if protocol.leave_one_out and source is None:
        raise PointjuryError("Leaving one source out needs the column of sources. Name it with --source.")
    if not 0 < protocol.score_range < np.inf:
        raise PointjuryError(f"The range of the scores is {protocol.score_range:g}. It must be above 0.")
    fewest_points(protocol.parameters)


def _rows_by(labels: NDArray) -> dict[Any, Any]:
    return pd.Series(labels).groupby(labels, dropna=False).indices


def _pairs_among(pairs: LabelledPairs, rows: NDArray, total: int) -> LabelledPairs:
    position = np.full(total, -1)
    position[rows] = np.arange(len(rows))
    first, second = position[pairs[0]], position[pairs[1]]
    kept = (first >= 0) & (second >= 0)
    return first[kept], second[kept], pairs[2][kept]


def _map(
    values: NDArray, scores: NDArray, sources: NDArray | None, protocol: Protocol
) -> tuple[NDArray, list[Curve]]:
    mapped, curves = np.full(values.shape, np.nan), []
    for metric, column in enumerate(values.T):
        rows = np.isfinite(column) & ~np.isnan(scores)
        x, y = column[rows], scores[rows]
        curves.append(fit_logistic(x, y, protocol.parameters))
        if protocol.leave_one_out and sources is not None:
            mapped[rows, metric] = predict_held_out(x, y, sources[rows], protocol.parameters)
        else:
            mapped[rows, metric] = logistic(x, *curves[-1])
    return mapped, curves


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
        return rows, metric_tests.compare_by_source(metrics, signs * ranked.by_source)
    return rows, metric_tests.compare_pooled(metrics, signs * group.values, group.scores)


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
    row |= dict(zip(_CURVE, group.curves[metric], strict=True))
    predicted, actual = group.mapped[finite, metric], scores[finite]
    if not np.isnan(row["pearson"]) and not np.isnan(predicted).any():
        row["pearson_mapped"], row["spearman_mapped"] = (
            pearson(predicted, actual),
            spearman(predicted, actual),
        )
        row["rmse"] = float(np.sqrt(np.mean((predicted - actual) ** 2))) / protocol.score_range
        if group.half_widths is not None and not np.isnan(group.half_widths[finite]).any():
            row["outlier_ratio"] = float((np.abs(predicted - actual) > 2 * group.half_widths[finite]).mean())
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
        notes.append(f"The mapping needs {fewest_points(protocol.parameters)} stimuli that vary, to fit to.")
    if any(np.isnan(row[f"{name}_low"]) and not np.isnan(row[name]) for name in ("pearson", "kendall")):
        notes.append("A perfect correlation, or one of very few stimuli, has no interval.")
    if group.sources is not None:
        if short := len(group.sources) - row["sources"]:
            notes.append(
                f"In {short} of {len(group.sources)} sources too few values exist or vary to correlate."
            )
        if row["sources"] and np.isnan(row["pearson_within_low"] + row["spearman_within_low"]):
            notes.append("An interval within sources needs sources whose correlations differ.")
    if group.pairs is not None and np.isnan(row["auc_different"]):
        kind = "no pair differs" if row["pairs_different"] == 0 else "every pair differs"
        notes.append(f"An AUC is undefined, since {kind} significantly.")
    return notes
