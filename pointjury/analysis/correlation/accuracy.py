"""How closely a mapped metric predicts the scores: the figures of ITU-T P.1401 and of VQEG's reports."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from pointjury.analysis.correlation.coefficients import pearson, spearman
from pointjury.analysis.correlation.mapping import MAPPINGS, Curve, fit_mapping, parameter_count
from pointjury.errors import PointjuryError, one_of

# How many of a score's 95% half-widths make an error an outlier, and that in words.
OUTLIER_RULES = {
    "twice": (2, "over twice the half-width of the score's 95% interval"),
    "p1401": (1, "outside the score's 95% interval (P.1401)"),
}
COLUMNS = [
    "pearson_mapped",
    "spearman_mapped",
    "kendall_mapped",
    "rmse",
    "rmse_p1401",
    "rmse_star",
    "outlier_ratio",
    "outlier_rule",
]


@dataclass(frozen=True)
class Protocol:
    """How metrics are mapped to scores, and how the errors are counted."""

    parameters: int = 4  # Of the logistic: 4, 5 to add a line, or 2 for a curve that spans the scores' range.
    leave_one_out: bool = False  # Predict each source by a curve fitted to the others.
    shared: bool = False  # One mapping for all groups.
    score_range: float = 1.0  # Each RMSE is divided by it.
    mapping: str = "logistic"  # Or a monotonic `cubic`, or `linear`.
    outliers: str = "twice"  # One of OUTLIER_RULES.

    def __post_init__(self) -> None:
        object.__setattr__(self, "mapping", one_of("--mapping", self.mapping, MAPPINGS))
        object.__setattr__(self, "outliers", one_of("--outliers", self.outliers, tuple(OUTLIER_RULES)))
        parameter_count(self.mapping, self.parameters)
        if not 0 < self.score_range < np.inf:
            raise PointjuryError(f"The range of the scores is {self.score_range:g}. It must be above 0.")

    @property
    def fewest_points(self) -> int:
        return parameter_count(self.mapping, self.parameters) + 2

    @property
    def degrees_spent(self) -> int:
        """By the mapping, on the rows that it predicts."""
        return 0 if self.leave_one_out else parameter_count(self.mapping, self.parameters)

    def predict(self, values: NDArray, scores: NDArray, sources: NDArray | None) -> tuple[NDArray, Curve]:
        """The score that a metric predicts for each row, NaN where it cannot, and the curve of all rows."""
        usable, predicted = np.isfinite(values) & ~np.isnan(scores), np.full(len(values), np.nan)

        def fit(rows: NDArray) -> Curve:
            return fit_mapping(values[rows], scores[rows], self.mapping, self.parameters)

        curve = fit(usable)
        if self.leave_one_out and sources is not None:
            for source in np.unique(sources[usable]):
                own = usable & (sources == source)
                predicted[own] = fit(usable & ~own)(values[own])
        else:
            predicted[usable] = curve(values[usable])
        return predicted, curve


def measure_accuracy(
    predicted: NDArray, scores: NDArray, half_widths: NDArray | None, protocol: Protocol
) -> dict[str, float | str]:
    """The COLUMNS. RMSE* and the outlier ratio use the rows whose score has an interval.

    `rmse` divides by n. `rmse_p1401` divides by n less the mapping's parameters, and so does `rmse_star`,
    which counts only the part of each error that lies outside the score's interval.
    """

    def root_mean_square(errors: NDArray, spent: int) -> float:
        degrees = len(errors) - spent
        return float(np.sqrt(errors @ errors / degrees)) / protocol.score_range if degrees > 0 else np.nan

    errors = np.abs(predicted - scores)
    row: dict[str, float | str] = {
        "pearson_mapped": pearson(predicted, scores),
        "spearman_mapped": spearman(predicted, scores),
        "kendall_mapped": stats.kendalltau(predicted, scores)[0],
        "rmse": root_mean_square(errors, 0),
        "rmse_p1401": root_mean_square(errors, protocol.degrees_spent),
    }
    if half_widths is not None and (known := np.isfinite(half_widths)).any():
        errors, half_widths = errors[known], half_widths[known]
        row["rmse_star"] = root_mean_square((errors - half_widths).clip(0), protocol.degrees_spent)
        row["outlier_ratio"] = float((errors > OUTLIER_RULES[protocol.outliers][0] * half_widths).mean())
        row["outlier_rule"] = protocol.outliers
    return row
