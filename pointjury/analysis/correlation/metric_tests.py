"""Whether one metric agrees with the scores better than another, on the same stimuli.

Agreement is Spearman's, since by Pearson's a distance would lose to its own logarithm. The F-test, on the
errors after mapping, is the one that the field's papers print.
"""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from pointjury.analysis.correlation.coefficients import spearman
from pointjury.analysis.scores.intervals import ALPHA, t_test
from pointjury.analysis.scores.pairwise import benjamini_hochberg

COLUMNS = ["better", "worse", "difference", "n", "test", "p", "p_corrected", "significant", "note"]
F_COLUMNS = ["f", "f_p", "f_p_corrected", "f_winner"]
FEWEST_SOURCES = 3  # Two sources give one degree of freedom, and any two alike gaps would pass.


def paired_p(gaps: NDArray) -> float:
    """The p-value of a t test that these differences, one for each source, average zero."""
    count = len(gaps)
    if count < FEWEST_SOURCES:
        return np.nan
    if np.ptp(gaps) < 1e-9:  # With few cards every source can give the same gap: count the signs.
        return 0.5 ** (count - 1) if abs(gaps[0]) > 1e-9 else 1.0
    return float(t_test(gaps.mean() / gaps.std(ddof=1) * count**0.5, count - 1))


def compare_errors(names: list[str], errors: NDArray, degrees_spent: int) -> list[dict[str, Any]]:
    """Two-sided F-tests of each pair of columns of `errors` (rows by metrics), on the rows that both have.

    `f` is the larger sum of squares over the smaller. `f_winner` is the metric with the smaller one, where
    that is significant after the correction. The pairs come in the order of the other tests.
    """
    one, other = np.triu_indices(len(names), 1)
    known = (~np.isnan(errors)).astype(float)
    squares = (np.nan_to_num(errors) ** 2).T @ known
    degrees = (known.T @ known)[one, other] - degrees_spent
    smaller, larger = np.sort([squares[one, other], squares[other, one]], axis=0)
    f = np.where(degrees > 0, (larger + 1e-20) / (smaller + 1e-20), np.nan)
    p = np.minimum(1, 2 * stats.f.sf(f, degrees, degrees))
    corrected = benjamini_hochberg(p)
    ahead = np.where(squares[one, other] < squares[other, one], one, other)
    winners = [names[i] if q < ALPHA else "" for i, q in zip(ahead, corrected, strict=True)]
    return [dict(zip(F_COLUMNS, row, strict=True)) for row in zip(f, p, corrected, winners, strict=True)]


def compare_by_source(names: list[str], by_source: NDArray) -> list[dict[str, Any]]:
    """Paired t tests over sources, of correlations (sources by metrics) in which agreement is positive."""

    def test(one: int, other: int) -> tuple[float, int, float]:
        gaps = by_source[:, one] - by_source[:, other]
        gaps = gaps[~np.isnan(gaps)]
        return gaps.mean() if len(gaps) else np.nan, len(gaps), paired_p(gaps)

    return _table(names, test, "paired t over sources", "It needs three sources in which both metrics vary.")


def compare_pooled(names: list[str], values: NDArray, scores: NDArray) -> list[dict[str, Any]]:
    """Williams's tests of dependent correlations, for columns of `values` in which higher is better."""

    def test(one: int, other: int) -> tuple[float, int, float]:
        rows = ~(np.isnan(values[:, one]) | np.isnan(values[:, other]) | np.isnan(scores))
        x, z, y, n = values[rows, one], values[rows, other], scores[rows], int(rows.sum())
        first, second = spearman(x, y), spearman(z, y)
        return first - second, n, williams_p(first, second, spearman(x, z), n)

    return _table(names, test, "Williams", "It needs four rows, and two metrics that vary and differ.")


def williams_p(first: float, second: float, between: float, n: int) -> float:
    """For two correlations with one variable, given the correlation `between` the other two."""
    if n < 4 or not abs(between) < 1 - 1e-12:
        return np.nan
    determinant = max(1 - first**2 - second**2 - between**2 + 2 * first * second * between, 0)
    spread = 2 * determinant * (n - 1) / (n - 3) + ((first + second) / 2) ** 2 * (1 - between) ** 3
    return float(t_test((first - second) * np.sqrt((n - 1) * (1 + between) / max(spread, 1e-300)), n - 3))


def _table(
    names: list[str], test: Callable[[int, int], tuple[float, int, float]], label: str, needs: str
) -> list[dict[str, Any]]:
    pairs = list(combinations(range(len(names)), 2))
    results = [test(*pair) for pair in pairs]
    corrected = benjamini_hochberg([p for _, _, p in results])
    rows = []
    for pair, (gap, n, p), q in zip(pairs, results, corrected, strict=True):
        better, worse = pair[::-1] if gap < 0 else pair
        note = f"No test. {needs}" if np.isnan(p) else ""
        cells = names[better], names[worse], abs(gap), n, label, p, q, bool(q < ALPHA), note
        rows.append(dict(zip(COLUMNS, cells, strict=True)))
    return rows
