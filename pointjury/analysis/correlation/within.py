"""Agreement between metrics and scores inside each source, where scores do share a scale."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from pointjury.analysis.correlation.coefficients import estimate_columns, standardise
from pointjury.analysis.correlation.metric_tests import FEWEST_SOURCES, paired_p
from pointjury.analysis.scores.intervals import t_quantile
from pointjury.parallel import one_blas_thread

PERMUTATIONS = 9999
MANY_SOURCES = 100  # A sum over so many is as good as normal, and needs no shuffles.

_CELLS = 1 << 22


@dataclass
class Within:
    by_source: NDArray  # Sources by metrics; NaN where a source has no correlation.
    p: NDArray  # Of each metric's mean.

    def describe(self, name: str, metric: int) -> dict[str, float]:
        """The mean over sources, with _p, _low and _high.

        With enough sources that differ, there is a t interval over them, and p is the larger of the
        shuffles' and the t test's. Otherwise there is no interval, and the shuffles alone give p.
        """
        own = self.by_source[:, metric]
        own = own[~np.isnan(own)]
        mean, half_width, p = own.mean().round(14) + 0.0 if len(own) else np.nan, np.nan, self.p[metric]
        if len(own) >= FEWEST_SOURCES and np.ptp(own) > 1e-9:
            half_width = t_quantile(len(own) - 1) * own.std(ddof=1) / np.sqrt(len(own))
            p = max(p, paired_p(own))
        return estimate_columns(name, mean, p, *np.clip([mean - half_width, mean + half_width], -1, 1))


class _Block(NamedTuple):
    """Standardised values of the metrics that have the same rows of one source, and those rows' scores."""

    source: int
    metrics: list[int]
    values: NDArray  # Metrics by rows.
    scores: NDArray


def correlate_within(
    values: NDArray, scores: NDArray, sources: list[NDArray], *, ranked: bool, seed: int
) -> Within:
    """Correlate each column of `values` with `scores` over the rows of each source.

    The p-value is the share of shuffles of the scores inside each source whose mean is as far from 0.
    """
    blocks = list(_blocks(values, scores, sources, ranked))
    by_source, sizes = np.full((2, len(sources), values.shape[1]), np.nan)
    for block in blocks:
        by_source[block.source, block.metrics] = np.clip(block.values @ block.scores, -1, 1)
        sizes[block.source, block.metrics] = len(block.scores)
    known, distance = ~np.isnan(by_source), np.abs(np.nansum(by_source, axis=0))
    counts = known.sum(axis=0)
    if (counts[counts > 0] >= MANY_SOURCES).all():
        # Over all shuffles of n scores, a correlation has a mean of 0 and a variance of 1 / (n - 1).
        variance = np.sum(1 / (sizes - 1), axis=0, where=known)
        p = 2 * special.ndtr(-distance / np.sqrt(np.where(counts > 0, variance, np.nan)))
    else:
        extreme = np.abs(_shuffled_sums(blocks, values.shape[1], seed)) >= distance[:, None] - 1e-9
        p = (1 + extreme.sum(axis=1)) / (1 + PERMUTATIONS)
    return Within(by_source, np.where(counts > 0, p, np.nan))


def _blocks(values: NDArray, scores: NDArray, sources: list[NDArray], ranked: bool) -> Iterator[_Block]:
    usable = (~np.isnan(values) if ranked else np.isfinite(values)) & ~np.isnan(scores)[:, None]
    for number, rows in enumerate(sources):
        alike: dict[bytes, list[int]] = {}
        for metric in range(values.shape[1]):
            alike.setdefault(usable[rows, metric].tobytes(), []).append(metric)
        for metrics in alike.values():
            kept = rows[usable[rows, metrics[0]]]
            if len(kept) < 2:
                continue
            x, y = values[np.ix_(kept, metrics)], scores[kept]
            if ranked:
                x, y = stats.rankdata(x, axis=0), stats.rankdata(y)
            yield _Block(number, metrics, standardise(x).T, standardise(y))


def _shuffled_sums(blocks: list[_Block], metrics: int, seed: int) -> NDArray:
    """Metrics by shuffles: the sum of the sources' correlations."""
    rng, sums = np.random.default_rng(seed), np.zeros((metrics, PERMUTATIONS))
    with one_blas_thread():
        for block in blocks:
            x, y = np.nan_to_num(block.values), np.nan_to_num(block.scores)
            width = max(1, _CELLS // len(y))
            for first in range(0, PERMUTATIONS, width):
                copies = np.broadcast_to(y, (min(width, PERMUTATIONS - first), len(y)))
                sums[block.metrics, first : first + width] += x @ rng.permuted(copies, axis=1).T
    return sums
