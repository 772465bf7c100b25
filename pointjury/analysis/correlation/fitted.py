"""Fitting a metric to the scores, and judging it on sources that the fit never saw."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special

from pointjury.analysis.correlation.coefficients import FEWEST_POINTS, pearson, spearman, standardise
from pointjury.analysis.correlation.mapping import Logistic, fit_mapping
from pointjury.analysis.correlation.metric_tests import FEWEST_SOURCES, paired_p
from pointjury.analysis.scores.intervals import ALPHA
from pointjury.combination import Combination, Link, Term
from pointjury.errors import PointjuryError

MOST_TERMS = 3
RIDGE = 0.05  # The penalty on squared weights, for each row, with every metric standardised.
MOST_FOLDS = 10
VQOE_WEIGHT = 0.6597  # Of its geometry term, as published and as the column `vqoe` has it.

_LEAST_GAIN = 0.05  # A further metric must remove this share of the remaining error.
_RIVALS = 3
_FITTED = ("fitted", "vqoe_fitted")  # An earlier fit may have seen the sources that are left out.
_VQOE = ["vqoe", "luma_hist"]


class CannotFit(PointjuryError):
    """The scores or the metrics are too few."""


@dataclass(frozen=True, eq=False)
class FittedMetric:
    combination: Combination  # Fitted to all sources.
    # One row per model, each judged on left-out sources: model (`combination`, `single`, and perhaps `vqoe`
    # and `vqoe_refitted`), metric, pearson_within and spearman_within, and pearson, spearman and rmse where
    # the sources share a scale.
    table: pd.DataFrame
    held_out: pd.DataFrame  # For the rows that were used: each model's prediction, and `score`.
    best_single: str
    p: float  # That the combination and the best single metric do equally well, over the sources.
    verdict: str  # The combination is `better`, `worse`, or `undecided`.
    sources: int
    folds: int
    vqoe_weight: float = np.nan  # Of its geometry term.
    vqoe: Combination | None = None


@dataclass(frozen=True, eq=False)
class _Data:
    values: dict[str, NDArray]  # By metric.
    scores: NDArray
    sources: NDArray  # Numbered from 0.
    signs: Mapping[str, float]  # 1 where higher is better, and -1 where lower is.
    shared_scale: bool

    def select(self, rows: NDArray) -> "_Data":
        values = {name: column[rows] for name, column in self.values.items()}
        return replace(self, values=values, scores=self.scores[rows], sources=self.sources[rows])

    def centred(self, columns: NDArray) -> NDArray:
        """Less their mean or, where sources share no scale, less their source's mean."""
        if self.shared_scale:
            return columns - columns.mean(axis=0)
        _, source, sizes = np.unique(self.sources, return_inverse=True, return_counts=True)
        averaging = sparse.csr_array((1 / sizes[source], (source, np.arange(len(source)))))
        return columns - (averaging @ columns)[source]


def fit_metric(
    table: pd.DataFrame,
    score: str,
    directions: Mapping[str, bool],
    source: str,
    *,
    shared_scale: bool = True,
) -> FittedMetric:
    """Fit a weighted sum of at most MOST_TERMS metrics to `score`, and compare it with the best single one.

    table: one row per stimulus. `score` and `source` name its columns.
    directions: the columns of the metrics, and whether higher is better. No weight goes against that.
    shared_scale: whether scores compare across sources, as MOS does. If so, the sum is mapped to them by a
        logistic curve and judged by its error. If not, it is fitted and judged within sources.

    The metrics are chosen anew for each left-out source. The rival is the single metric that does best on
    those very sources, which is to its advantage. Raises CannotFit with fewer than three sources.
    Given the columns `vqoe` and `luma_hist`, VQoE's weight is refitted too.
    """
    table = table[table[score].notna()]
    usable = [name for name in directions if name not in _FITTED and _is_usable(table[name].to_numpy(float))]
    table = table[~np.isnan(table[usable].to_numpy(float)).any(axis=1)]
    table = table[table.groupby(source)[score].transform("nunique") >= FEWEST_POINTS]
    sources, names = pd.factorize(table[source])
    if len(names) < FEWEST_SOURCES or len(usable) < 2:
        raise CannotFit(
            f"Fitting a metric needs {FEWEST_SOURCES} sources with {FEWEST_POINTS} different scores each, "
            "and two metrics that nearly all of their stimuli have."
        )
    signs = {name: 1.0 if directions[name] else -1.0 for name in usable}
    values = {name: table[name].to_numpy(float) for name in usable}
    data = _Data(values, table[score].to_numpy(float), sources, signs, shared_scale)

    rivals = {name: _held_out(data, partial(_combine, names=[name])) for name in _likeliest(data)}
    best = max(rivals, key=lambda name: _merits(data, rivals[name]).mean())
    predictions = {"combination": _held_out(data, _combine), "single": rivals[best]}
    vqoe, weight = None, np.nan
    if set(_VQOE) <= set(usable):
        predictions["vqoe"] = _held_out(data, partial(_combine, names=["vqoe"]))
        predictions["vqoe_refitted"] = _held_out(data, lambda part: _refit_vqoe(part)[1])
        weight, vqoe = _refit_vqoe(data)

    gains = _merits(data, predictions["combination"]) - _merits(data, predictions["single"])
    p = paired_p(gains)
    verdict = "undecided" if not p < ALPHA else "better" if gains.mean() > 0 else "worse"
    rows = [
        {"model": model, "metric": best if model == "single" else ""} | _figures(data, predicted)
        for model, predicted in predictions.items()
    ]
    held_out = pd.DataFrame(predictions | {"score": data.scores}, table.index)
    counts = len(names), min(len(names), MOST_FOLDS)
    return FittedMetric(_combine(data), pd.DataFrame(rows), held_out, best, p, verdict, *counts, weight, vqoe)


def _is_usable(values: NDArray) -> bool:
    return np.isnan(values).sum() < 0.1 * len(values) and len(np.unique(values[np.isfinite(values)])) > 2


def _held_out(data: _Data, fit: Callable[[_Data], Combination]) -> NDArray:
    fold, predicted = data.sources % MOST_FOLDS, np.empty(len(data.scores))
    for number in np.unique(fold):
        left_out = fold == number
        predicted[left_out] = _predict(fit(data.select(~left_out)), data.select(left_out).values)
    return predicted


def _predict(combination: Combination, values: dict[str, NDArray]) -> NDArray:
    rows = zip(*(values[name].tolist() for name in combination.inputs), strict=True)
    return np.array([combination.predict(dict(zip(combination.inputs, row, strict=True))) for row in rows])


def _features(data: _Data, names: list[str]) -> tuple[list[Term], NDArray]:
    """Each metric as a term whose weight is its direction, and that term's value in each row.

    A distance is taken by its logarithm, as decibels already are. A value may go beyond those seen here by
    a quarter of their range, which is where a lossless cloud comes to lie.
    """
    terms, columns = [], []
    for name in names:
        values, sign = data.values[name], data.signs[name]
        log = bool(sign < 0 and values.min() >= 0)
        if log:
            values = np.log(values, out=np.full(len(values), -np.inf), where=values > 0)
        finite = values[np.isfinite(values)].tolist() or [0.0]
        room = (max(finite) - min(finite)) / 4
        ends = min(finite) - room, max(finite) + room
        lowest, highest = map(math.exp, ends) if log else ends
        terms.append(Term(metric=name, weight=sign, log=log, lowest=lowest, highest=highest))
        columns.append(sign * values.clip(*ends))
    return terms, np.column_stack(columns)


def _combine(data: _Data, names: list[str] | None = None) -> Combination:
    """Ridge regression, to which metrics are added one at a time, each the one that helps most."""
    terms, features = _features(data, names or list(data.values))
    x, y = data.centred(features), data.centred(data.scores)
    spread = x.std(axis=0)
    x = x / np.where(spread > 1e-12, spread, np.inf)
    gram, moments = x.T @ x / len(y) + RIDGE * np.eye(len(terms)), x.T @ y / len(y)

    def fit(sets: list[list[int]]) -> tuple[NDArray, NDArray]:
        """For each set of metrics: the penalised error, infinite if a weight is negative, and the weights."""
        columns = np.array(sets)
        weights = np.linalg.solve(gram[columns[:, :, None], columns[:, None]], moments[columns, None])[..., 0]
        errors = y.var() - (weights * moments[columns]).sum(axis=1)
        return np.where((weights > 0).all(axis=1), errors, np.inf), weights

    chosen = [int(moments.argmax())]
    while len(chosen) < min(MOST_TERMS, len(terms)):
        rest = [index for index in range(len(terms)) if index not in chosen]
        errors = fit([[*chosen, index] for index in rest])[0]
        more = rest[int(errors.argmin())]
        # The ridge alone makes two copies of a metric look better than one, so the bare errors decide.
        before, after = (np.var(y - x[:, some] @ fit([some])[1][0]) for some in (chosen, [*chosen, more]))
        if np.isinf(errors.min()) or after > (1 - _LEAST_GAIN) * before:
            break
        chosen.append(more)
    weights = fit([chosen])[1][0].clip(1e-6) / spread[chosen].clip(1e-12)
    weighted = [
        terms[i].model_copy(update={"weight": terms[i].weight * float(w)})
        for i, w in zip(chosen, weights, strict=True)
    ]
    intercept = data.scores.mean() - features[:, chosen].mean(axis=0) @ weights
    return _linked(data, Combination(terms=tuple(weighted), intercept=intercept))


def _linked(data: _Data, combination: Combination) -> Combination:
    if not data.shared_scale:
        return combination
    curve = fit_mapping(_predict(combination, data.values), data.scores)
    if not isinstance(curve, Logistic) or not curve.end > curve.start:
        return combination
    link = Link(start=curve.start, end=curve.end, centre=curve.centre, slope=curve.slope)
    return combination.model_copy(update={"link": link})


def _refit_vqoe(data: _Data) -> tuple[float, Combination]:
    """The w for which w x geometry + (1 - w) x colour agrees best, with geometry taken back out of `vqoe`."""
    vqoe, colour = (data.values[name] for name in _VQOE)
    geometry = ((vqoe - (1 - VQOE_WEIGHT) * colour) / VQOE_WEIGHT).clip(0)
    weights = special.expit(np.linspace(-12, 6, 145))
    mixes = np.outer(geometry, weights) + np.outer(colour, 1 - weights)
    logs = data.centred(np.log(mixes + 1e-3 * np.median(mixes, axis=0) + 1e-300))
    weight = float(weights[(data.centred(data.scores) @ logs / logs.std(axis=0).clip(1e-12)).argmin()])
    shares = weight / VQOE_WEIGHT, 1 - weight - weight * (1 - VQOE_WEIGHT) / VQOE_WEIGHT
    terms = tuple(Term(metric=name, weight=-share) for name, share in zip(_VQOE, shares, strict=True))
    return weight, _linked(data, Combination(key="vqoe_fitted", label="VQoE, refitted", terms=terms))


def _likeliest(data: _Data) -> list[str]:
    """The few metrics that could be the best one on left-out sources: those that do best on all."""
    names = list(data.values)
    if data.shared_scale:
        merits = [_merits(data, _predict(_combine(data, [name]), data.values)).mean() for name in names]
        return [names[i] for i in np.argsort(merits, kind="stable")[::-1][:_RIVALS]]
    # Within sources, a fit changes no metric's correlation.
    features, rows = _features(data, names)[1], [data.sources == one for one in np.unique(data.sources)]
    each = [standardise(data.scores[own]) @ standardise(features[own]) for own in rows]
    return [names[int(np.nansum(each, axis=0).argmax())]]


def _within(data: _Data, predicted: NDArray, measure: Callable[[NDArray, NDArray], float]) -> NDArray:
    """A correlation for each source. A prediction that does not vary there counts as 0."""
    rows = [data.sources == source for source in np.unique(data.sources)]
    return np.nan_to_num([measure(predicted[own], data.scores[own]) for own in rows])


def _merits(data: _Data, predicted: NDArray) -> NDArray:
    """For each source, higher is better: less the RMSE or, without a shared scale, the correlation."""
    if not data.shared_scale:
        return _within(data, predicted, pearson)
    return -np.sqrt(np.bincount(data.sources, (predicted - data.scores) ** 2) / np.bincount(data.sources))


def _figures(data: _Data, predicted: NDArray) -> dict[str, float]:
    figures = {"pearson_within": _within(data, predicted, pearson).mean()}
    figures["spearman_within"] = _within(data, predicted, spearman).mean()
    if data.shared_scale:
        figures |= {"pearson": pearson(predicted, data.scores), "spearman": spearman(predicted, data.scores)}
        figures["rmse"] = float(np.sqrt(np.mean((predicted - data.scores) ** 2)))
    return figures
