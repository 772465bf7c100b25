"""What the columns of a table of votes mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pointjury.analysis.formats import common
from pointjury.tables import Table

RATER = (*common.PARTICIPANT[:-1], "rater id", "observer id", "worker", "worker id", "viewer", "assessor")
LEVELS = ("bad", "poor", "fair", "good", "excellent")
RATER_HEADING = re.compile(r"(s|p|sim|u|o|v|os|subj|obs|score|vote|" + "|".join(RATER) + r")?_?#?\d+")
NOT_VOTES = re.compile(
    r"|id|no\.?|#|index|n|count|age|gender|sex|simulated|(.*_)?(d?mos|mean|average|median|ci|std|sd|stdev|var)"
    r"([\d_%(].*)?|(.*_)?(time|seconds|duration|date|timestamp|session|trial|order)(_.*)?|min|max|total"
)


@dataclass(frozen=True)
class Roles:
    """The columns that say whose vote it is, and on what."""

    participant: int | None
    source: int | None
    condition: list[int]
    criterion: int | None

    @property
    def used(self) -> set[int | None]:
        return {self.participant, self.source, self.criterion, *self.condition}


def row_labels(table: Table, roles: Roles) -> dict[str, np.ndarray]:
    """For each row, those of criterion, participant, source and condition that the table gives."""
    single = {"criterion": roles.criterion, "participant": roles.participant, "source": roles.source}
    found = {name: table.labels(i, required=True) for name, i in single.items() if i is not None}
    if len(roles.condition) == 1:
        found["condition"] = table.labels(roles.condition[0], required=True)
    elif roles.condition:
        parts = zip(*map(table.labels, roles.condition), strict=True)
        found["condition"] = [" ".join(filter(None, cells)) for cells in parts]
    return {"source": np.full(len(table), "all", object)} | {k: np.array(v, object) for k, v in found.items()}


def column_names(table: Table, columns: Sequence[int | None]) -> str:
    return ", ".join(f"'{table.header[i]:.40}'" for i in columns[:20] if i is not None)
