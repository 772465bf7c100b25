"""What the columns of a table of votes mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pointjury import limits
from pointjury.analysis.formats import common
from pointjury.errors import PointjuryError
from pointjury.tables import Table, name_key

RATER = (*common.PARTICIPANT[:-1], "rater id", "observer id", "worker", "worker id", "viewer", "assessor")
LEVELS = ("bad", "poor", "fair", "good", "excellent")
RATER_HEADING = re.compile(r"(s|p|sim|u|o|v|os|subj|obs|score|vote|" + "|".join(RATER) + r")?_?#?\d+")
NOT_VOTES = re.compile(
    r"|id|no\.?|#|index|n|count|age|gender|sex|simulated|(.*_)?(d?mos|mean|average|median|ci|std|sd|stdev|var)"
    r"([\d_%(].*)?|(.*_)?(time|seconds|duration|date|timestamp|session|trial|order)(_.*)?|min|max|total"
)

_REPETITION = re.compile(r"rep(eat|etition)?|run|round|block|presentation")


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


def row_labels(table: Table, roles: Roles) -> pd.DataFrame:
    """For each row, its source, and those of criterion, participant and condition that the table gives."""
    single = {"criterion": roles.criterion, "participant": roles.participant, "source": roles.source}
    found = {name: table.labels(i, required=True) for name, i in single.items() if i is not None}
    if len(roles.condition) == 1:
        found["condition"] = table.labels(roles.condition[0], required=True)
    elif roles.condition:
        parts = zip(*map(table.labels, roles.condition), strict=True)
        found["condition"] = [" ".join(filter(None, cells)) for cells in parts]
    found.setdefault("source", ["all"] * len(table))
    return pd.DataFrame({name: categories(cells) for name, cells in found.items()})


def categories(names: Sequence[str]) -> pd.Categorical:
    """Each name is compared once, here. From then on it is a number."""
    codes, distinct = pd.factorize(np.array(names, object))
    return pd.Categorical.from_codes(codes, pd.Index(distinct, dtype=object))


def check_count(table: Table, votes: float) -> None:
    if votes > limits.VOTES:
        raise PointjuryError(f"{table.path} has {votes:,.0f} votes, over the limit of {limits.VOTES:,}.")


def check_repeats(table: Table, labels: pd.DataFrame, others: Sequence[int]) -> None:
    """Refuse to pool, as repeats, rows that one of the `others` may assign to different stimuli."""
    keys = {i: name_key(table.header[i]) for i in others}
    doubtful = [i for i, key in keys.items() if not (NOT_VOTES.fullmatch(key) or _REPETITION.fullmatch(key))]
    if not doubtful or labels.duplicated().mean() < 0.25:
        return
    for column in doubtful:
        cells = table.text(column)
        # What differs in every row is a measurement or a vote's id, unless it is text in a matrix.
        names_rows = "participant" not in labels and not table.is_numeric(column)
        few = 2 * len(set(cells)) <= len(cells)
        if (few or names_rows) and labels.assign(other=cells).duplicated().mean() < 0.05:
            raise PointjuryError(
                f"{table.path}: a person's votes on one stimulus differ in '{table.header[column]}'. If it "
                "tells stimuli apart, name it with --source, or with the others in --condition A,B. If it "
                "counts repeats, call it 'repetition'."
            )


def column_names(table: Table, columns: Sequence[int | None]) -> str:
    return ", ".join(f"'{table.header[i]:.40}'" for i in columns[:20] if i is not None)
