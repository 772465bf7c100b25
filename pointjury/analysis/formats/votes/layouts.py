"""The layouts of votes: one row per vote, matrices of stimuli and raters, and counts for each level.

Each reader gives a DataFrame with one row per vote, and sentences on how the table was read.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pointjury import limits
from pointjury.analysis.formats import common
from pointjury.analysis.formats.ranks import counts
from pointjury.errors import PointjuryError
from pointjury.tables import Table, name_key

RATER = (*common.PARTICIPANT[:-1], "rater id", "observer id", "worker", "worker id", "viewer", "assessor")
LEVELS = ("bad", "poor", "fair", "good", "excellent")
RATER_HEADING = re.compile(r"(s|p|sim|u|o|v|os|subj|obs|score|vote|" + "|".join(RATER) + r")?_?#?\d+")
NOT_VOTES = re.compile(
    r"|id|no\.?|#|index|n|count|age|gender|sex|simulated|(.*_)?(d?mos|mean|average|median|ci|std|sd|stdev|var)"
    r"([\d_%(].*)?|(.*_)?(time|seconds|duration|date|timestamp|session|trial|order)(_.*)?|min|max|total"
)

_WIDE_LAYOUTS = {
    "raters": "one row per rater and one column per stimulus; for the reverse, add --layout stimuli",
    "stimuli": "one row per stimulus and one column per rater; for the reverse, add --layout raters",
    "counts": "one row per stimulus, with the number of votes for each level of the scale",
}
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


def read_long(table: Table, roles: Roles, vote: int) -> tuple[pd.DataFrame, list[str]]:
    notes = [f"Read as one row per vote, with the vote under '{table.header[vote]}'."]
    if table.has("repeat", "shown_position") and (repeated := common.truths(table, "repeat")).any():
        table = table.keep(np.flatnonzero(repeated == 0))
        notes.append("A study's repeated questions serve screening, and were left out.")
    if not roles.condition and roles.source is not None:
        roles = replace(roles, source=None, condition=[roles.source])
    if not roles.condition:
        raise PointjuryError(f"{table.path} has no column that names the stimuli. Name it with --condition.")
    _check_count(table, len(table))
    frame = _row_labels(table, roles)
    if roles.participant is not None and frame["participant"].nunique() == len(table) > 2:
        roles = replace(roles, participant=None)  # It only numbers the votes.
        del frame["participant"]
    unused = table.other_columns(vote, *roles.used)
    notes.append(f"The stimuli are named by {column_names(table, [roles.source, *roles.condition])}.")
    if roles.participant is None:
        notes.append("No column names the raters, so every vote counts as another person's.")
    else:
        notes.append(f"{column_names(table, [roles.participant])} names who voted.")
        _check_repeats(table, frame, unused)
    if unused:
        notes.append(f"Not used: {column_names(table, unused)}.")
    return frame.assign(rating=np.array(table.numbers(vote))), notes


def read_wide(table: Table, roles: Roles, layout: str) -> tuple[pd.DataFrame, list[str]]:
    columns = _vote_columns(table, roles)
    if len(columns) < 2:
        raise PointjuryError(
            f"{table.path}: no single votes were found in the columns {', '.join(table.header):.300}. Give "
            "the columns participant, condition and rating, or one column of votes for each rater."
        )
    if layout != "raters" and not roles.condition:
        roles = replace(roles, condition=_name_columns(table, roles))
    labels, headings = _row_labels(table, roles), [table.header[i] for i in columns]
    values = np.column_stack([table.numbers(i) for i in columns])
    row, place = np.nonzero(~np.isnan(values))
    _check_count(table, len(row))
    votes: dict[str, Any] = {"rating": values[row, place]}
    unused = table.other_columns(*columns, *roles.used)
    notes = [f"Read as {_WIDE_LAYOUTS[layout]}."]
    if layout == "raters":
        if "participant" not in labels:
            labels["participant"] = _categories(_numbers(len(table)))
        votes["condition"] = _categories(headings)[place]
    else:
        if "condition" not in labels:
            labels["condition"] = _categories(_row_numbers(table))
        _check_repeats(table, labels, unused)
        if layout == "counts":
            times = np.column_stack([counts(table, i) for i in columns]).round().ravel()
            _check_count(table, times.sum())
            row, place = np.repeat([row, place], times.astype(int), axis=1)
            votes["rating"] = _levels(table, headings)[place]
        elif _is_ragged(values):
            notes.append("The rows differ in length, so every vote counts as another person's.")
        else:
            votes["participant"] = _categories(headings)[place]
        if repeats := labels.duplicated().sum():
            notes.append(f"Rows that name a stimulus again count as repeats: {repeats}.")
    if unused:
        notes.append(f"Not taken as votes: {column_names(table, unused)}.")
    return labels.take(row).assign(**votes), notes


def _name_columns(table: Table, roles: Roles) -> list[int]:
    """The filled columns of text that have no other role, or else one that numbers the rows."""
    texts = [i for i in range(len(table.header)) if any(table.text(i)) and not table.is_numeric(i)]
    names = [i for i in texts if i not in roles.used]
    if not names:
        number = table.find("id", "no", "no.")
        if number is not None or not table.header[0]:  # R and pandas leave row names unheaded.
            names = [number or 0]
    return [i for i in names if all(table.text(i))]


def _row_labels(table: Table, roles: Roles) -> pd.DataFrame:
    """For each row, its source, and those of criterion, participant and condition that the table gives."""
    single = {"criterion": roles.criterion, "participant": roles.participant, "source": roles.source}
    found = {name: table.labels(i, required=True) for name, i in single.items() if i is not None}
    if len(roles.condition) == 1:
        found["condition"] = table.labels(roles.condition[0], required=True)
    elif roles.condition:
        parts = zip(*map(table.labels, roles.condition), strict=True)
        found["condition"] = [" ".join(filter(None, cells)) for cells in parts]
    found.setdefault("source", ["all"] * len(table))
    return pd.DataFrame({name: _categories(cells) for name, cells in found.items()})


def _categories(names: Sequence[str]) -> pd.Categorical:
    """Each name is compared once, here. From then on it is a number."""
    codes, distinct = pd.factorize(np.array(names, object))
    return pd.Categorical.from_codes(codes, pd.Index(distinct, dtype=object))


def _check_count(table: Table, votes: float) -> None:
    if votes > limits.VOTES:
        raise PointjuryError(f"{table.path} has {votes:,.0f} votes, over the limit of {limits.VOTES:,}.")


def _check_repeats(table: Table, labels: pd.DataFrame, others: Sequence[int]) -> None:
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


def _vote_columns(table: Table, roles: Roles) -> list[int]:
    """The numeric columns, less the MOS, the ids and other figures that are published beside votes."""
    keys = dict(enumerate(map(name_key, table.header)))
    numeric = [i for i, key in keys.items() if i not in roles.used and not NOT_VOTES.fullmatch(key)]
    numeric = [i for i in numeric if table.is_numeric(i)]
    raters = [i for i in numeric if RATER_HEADING.fullmatch(keys[i])]
    if 2 * len(raters) > len(numeric):
        return raters
    # Among whole or half votes, a column of other fractions is a measurement.
    whole = [i for i in numeric if not (np.nan_to_num(table.numbers(i), posinf=0, neginf=0) % 0.5).any()]
    return whole if 3 * len(whole) > 2 * len(numeric) else numeric


def _row_numbers(table: Table) -> list[str]:
    """Names for unnamed stimuli. In the ITU's own files, a line with one comma starts the repeats."""
    blocks = len(re.findall(rb"\n,\r?\n(?=\S)", table.path.read_bytes())) + 1
    if len(table.header) > 2 and len(table) % blocks == 0:
        return _numbers(len(table) // blocks) * blocks
    return _numbers(len(table))


def _numbers(count: int) -> list[str]:
    return [str(number + 1) for number in range(count)]


def _levels(table: Table, headings: list[str]) -> np.ndarray:
    """The vote that each column counts: `Good` is 4, and so are `4` and `n4`."""
    found = [re.fullmatch(r"[^\d-]*(-?\d+)\D*", heading) for heading in headings]
    if all(name_key(heading) in LEVELS for heading in headings):
        return np.array([1.0 + LEVELS.index(name_key(heading)) for heading in headings])
    if not all(found):
        raise PointjuryError(f"{table.path}: head each column of counts with its vote, such as 1 to 5.")
    return np.array([float(number[1]) for number in found if number])


def _is_ragged(values: np.ndarray) -> bool:
    """Whether each row is a list of its own length, in which a column is no one person."""
    given = ~np.isnan(values)
    return len(set(given.sum(axis=1))) > 2 and not (given[:, 1:] & ~given[:, :-1]).any()
