"""The Scores of one set of participants, with all that follows from them."""

from dataclasses import dataclass

import pandas as pd

from pointjury.analysis.results.rates import Rates
from pointjury.analysis.results.scores import Scores


@dataclass
class Outcome(Scores):
    """docs/statistics.md explains each number. `scores` gains each stimulus's codec and bpp.

    correlations: one row per criterion, group and metric: the table of `correlate`, on `score`, with
        ceiling (the pearson_within that a perfect metric could reach, unsigned).
    comparisons: one row per pair of metrics, the better one first. criterion, group, better, worse,
        difference, n, test, p, p_corrected (Benjamini-Hochberg), significant, note.
    points: what was correlated, one row per criterion, stimulus and metric. criterion, group, source,
        condition, metric, value, the estimate, score, mapped. The hidden reference is left out.
    """

    label: str  # Such as "everyone" or "without flagged and unfinished participants".
    participants: int
    correlations: pd.DataFrame
    comparisons: pd.DataFrame
    points: pd.DataFrame
    rates: Rates
