"""Krasula's analysis (QoMEX 2016): does a metric tell apart the pairs that people tell apart?"""

import numpy as np
from numpy.typing import NDArray

from pointjury import limits
from pointjury.analysis.scores.intervals import Z
from pointjury.errors import PointjuryError

# Two rows of a table, and 1 if the first is significantly better, -1 if it is worse, else 0.
LabelledPairs = tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]


def label_by_errors(scores: NDArray, errors: NDArray, sources: list[NDArray]) -> LabelledPairs:
    """Every pair within a source, labelled by a two-sided z test at 5%."""
    if sum(len(rows) ** 2 // 2 for rows in sources) > limits.LABELLED_PAIRS:
        raise PointjuryError(
            f"The AUCs would need over {limits.LABELLED_PAIRS:,} pairs of rows. Name a column of sources."
        )
    known = ~np.isnan(scores + errors)
    pairs = [rows[known[rows]][np.array(np.triu_indices(known[rows].sum(), 1))] for rows in sources]
    first, second = np.hstack(pairs)
    gap = scores[first] - scores[second]
    different = np.abs(gap) > Z * np.hypot(errors[first], errors[second])
    return first, second, np.where(different, np.sign(gap), 0).astype(int)


def krasula(labels: NDArray, deltas: NDArray) -> dict[str, float]:
    """The two AUCs and C0, from each pair's label and difference in a higher-is-better metric."""
    different = labels != 0
    right = (labels * np.where(different, deltas, 0))[different]
    return {
        "auc_different": _auc(np.abs(deltas[different]), np.abs(deltas[~different])),
        "auc_better": _auc(right, -right),
        "correct_share": float((right > 0).mean()) if len(right) else np.nan,
        "pairs_different": int(different.sum()),
        "pairs_similar": int((~different).sum()),
    }


def metric_differences(values: NDArray, pairs: LabelledPairs) -> tuple[NDArray, NDArray]:
    """The labels and differences of the pairs that have both values. Two infinite values are equal."""
    first, second = values[pairs[0]], values[pairs[1]]
    deltas = np.subtract(first, second, out=np.zeros(len(first)), where=first != second)
    return pairs[2][~np.isnan(deltas)], deltas[~np.isnan(deltas)]


def _auc(positives: NDArray, negatives: NDArray) -> float:
    """The chance that a positive exceeds a negative, with ties counting a half."""
    if not len(positives) or not len(negatives):
        return np.nan
    positives, negatives = np.sort(positives), np.sort(negatives)  # Searching in order is far quicker.
    below = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(below.mean() / (2 * len(negatives)))
