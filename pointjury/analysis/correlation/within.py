"""Agreement between metrics and scores inside each source, where scores do share a scale."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from pointjury.analysis.correlation.coefficients import estimate_columns, standardise
from pointjury.analysis.correlation.metric_tests import FEWEST_SOURCES, paired_p
from pointjury.analysis.scores.intervals import t_quantile
from pointjury.parallel import one_blas_thread

PERMUTATIONS = 9999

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


def correlate_within(
    values: NDArray, scores: NDArray, sources: list[NDArray], *, ranked: bool, seed: int
) -> Within:
    """Correlate each column of `values` with `scores` over the rows of each source.

    The p-value is the share of shuffles of the scores inside each source whose mean is as far from 0.
    """
    rng, metrics = np.random.default_rng(seed), values.shape[1]
    by_source, shuffled = np.full((len(sources), metrics), np.nan), np.zeros((metrics, PERMUTATIONS))
    usable = (~np.isnan(values) if ranked else np.isfinite(values)) & ~np.isnan(scores)[:, None]
    for number, rows in enumerate(sources):
        alike: dict[bytes, list[int]] = {}  # Metrics that lack the same rows share their shuffles.
        for metric in range(metrics):
            alike.setdefault(usable[rows, metric].tobytes(), []).append(metric)
        for columns in alike.values():
            kept = rows[usable[rows, columns[0]]]
            if len(kept) < 2:
                continue
            x, y = values[np.ix_(kept, columns)], scores[kept]
            if ranked:
                x, y = stats.rankdata(x, axis=0), stats.rankdata(y)
            x, y = standardise(x).T, standardise(y)
            by_source[number, columns] = np.clip(x @ y, -1, 1)
            x, y, width = np.nan_to_num(x), np.nan_to_num(y), max(1, _CELLS // len(kept))
            for first in range(0, PERMUTATIONS, width):
                copies = np.broadcast_to(y, (min(width, PERMUTATIONS - first), len(y)))
                with one_blas_thread():
                    shuffled[columns, first : first + width] += x @ rng.permuted(copies, axis=1).T
    extreme = np.abs(shuffled) >= np.abs(np.nansum(by_source, axis=0))[:, None] - 1e-9
    p = (1 + extreme.sum(axis=1)) / (1 + PERMUTATIONS)
    return Within(by_source, np.where(np.isnan(by_source).all(axis=0), np.nan, p))
