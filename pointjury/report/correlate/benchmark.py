"""What the tables and figures of `correlate`'s report are made from."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from pointjury.analysis.correlation import Correlations, Protocol
from pointjury.analysis.correlation.metric_files import MetricTable


class KnownMetric(NamedTuple):
    label: str
    unit: str
    higher_is_better: bool


@dataclass(frozen=True, eq=False)
class Benchmark:
    """The metrics against the scores of one criterion."""

    table: MetricTable
    known: dict[str, KnownMetric]
    criterion: str  # "" where the file has only one.
    protocol: Protocol
    overall: Correlations
    by_kind: Correlations | None  # By codec, or by whatever else the user chose.

    @cached_property
    def labels(self) -> dict[str, str]:
        labels = {name: self.known[name].label if name in self.known else name for name in self.table.metrics}
        return labels if len(set(labels.values())) == len(labels) else {name: name for name in labels}

    @property
    def suffix(self) -> str:
        """For the names of files."""
        return f"-{self.criterion}" if self.criterion else ""

    @property
    def about(self) -> str:
        return f"the scores for {self.criterion}" if self.criterion else "the scores"

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """The overall rows, best first. Only a `contending` one may be called the best, so those lead."""
        rows = with_agreement(self.overall.table, self.protocol)
        key = "plcc" if self.table.shared_scale or rows["sources"].isna().all() else "plcc_within"
        # The mapping turns a metric round if it must, so its PLCC is as high where it prefers the worse.
        backward = (rows["spearman"] != 0) & ((rows["spearman"] > 0) != rows["higher_is_better"])
        complete = rows[key].notna() & (rows["n"] >= 0.9 * rows["n"].max())
        rows["contending"] = complete & ~backward if self.table.shared_scale else complete
        return rows.sort_values(["contending", key, "srocc"], ascending=False, kind="stable")


def with_agreement(rows: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    """With the coefficients as papers print them: turned so that agreement is positive.

    PLCC is taken after the mapping. SROCC and KROCC need none, unless each source has a mapping of its own.
    """
    sign = rows["higher_is_better"].map({True: 1, False: -1})
    ranks = ("spearman_mapped", "kendall_mapped") if protocol.leave_one_out else ("spearman", "kendall")
    srocc, krocc = (rows[key] if protocol.leave_one_out else sign * rows[key] for key in ranks)
    within = {"plcc_within": sign * rows["pearson_within"], "srocc_within": sign * rows["spearman_within"]}
    return rows.assign(plcc=rows["pearson_mapped"], srocc=srocc, krocc=krocc, **within)
