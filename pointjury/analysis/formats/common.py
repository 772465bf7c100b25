"""What the readers of every layout share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pointjury.analysis.rankings import NOT_SHOWN, Rankings
from pointjury.errors import PointjuryError
from pointjury.files import shell_word
from pointjury.numerals import Marks, is_number, parse_number
from pointjury.tables import Table

PARTICIPANT = (
    *("participant", "participant id", "observer", "subject", "subject id", "respondent", "respondent id"),
    *("rater", "judge", "voter", "user", "user id", "person", "responseid", "response id", "id"),
)
SOURCE = ("source", "scene", "content", "test case")
STIMULUS = (
    *("condition", "stimulus", "stimuli", "pvs", "hrc", "filename", "file name", "file", "video", "clip"),
    *("image", "objects", "object", "item", "codec", "method"),
)
RATING = ("rating", "score", "vote", "opinion score", "os", "grade", "acr", "dsis")

ROWS_JUDGED = 5000  # What a column holds is decided on this many rows.

_TRUTHS = {
    **dict.fromkeys(["true", "yes", "wahr", "vrai", "verdadero", "1"], 1.0),
    **dict.fromkeys(["false", "no", "falsch", "faux", "falso", "0"], 0.0),
}


@dataclass
class Reading:
    """A file's rankings, with every item that a ranking leaves out still NOT_SHOWN."""

    sets: list[Rankings]
    notes: list[str]  # Sentences on how the file was read.
    simulated: bool = False
    left_out: str | None = "unseen"  # What the layout means by a missing item. None where there is no doubt.


def whole_ranks(table: Table, values: NDArray[np.float64], columns: Sequence[int]) -> NDArray[np.int32]:
    """Rank cells, a column for each of `columns`, as whole numbers. Ties may be mid-ranks such as 1.5."""
    doubled = 2 * np.where(np.isnan(values), NOT_SHOWN, values.clip(-1, 1e9))
    wrong = ((doubled < 2) & (doubled != 0)) | (doubled >= 2e9) | (doubled != doubled.round())
    if wrong.any():
        row, index = np.argwhere(wrong)[0]
        cell, name = table.columns[columns[index]][row], table.header[columns[index]]
        raise table.error(
            row,
            f"{cell!r:.60} under '{name:.60}' is not a rank. Write 1 for the best, and 0 or nothing for "
            "an item that was not shown. If the column holds no ranks, delete it.",
        )
    return (doubled if (doubled % 2).any() else doubled / 2).astype(np.int32)


def is_ranking(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """For each row, whether its ranks lie between 1 and the number of items shown. Nan is not shown."""
    shown = (~np.isnan(values)).sum(1, keepdims=True)
    return ~((values > shown) | (values < 1)).any(1)


def look_like_ratings(values: NDArray[np.float64]) -> bool:
    """Whether rows of numbers, with nan for a blank, cannot be rankings.

    Ranks number their ties in one way throughout: 1 2 2 3, or 1 2 2 4, or 1 3 3 4, or 1 2.5 2.5 4. Ratings
    do so only by chance, or because a few levels serve many items.
    """
    rows = np.sort(values[(~np.isnan(values)).sum(1) > 1][:ROWS_JUDGED].clip(-1e9, 1e9), axis=1)
    if not len(rows):
        return False
    blank, place = np.isnan(rows), np.arange(1, rows.shape[1] + 1)
    most_shown = (~blank).sum(1).max()
    if most_shown > 5 and np.nanmax(rows) < 0.7 * most_shown:  # A few levels serve many items.
        return True
    # Each run of equal numbers is a tie, which covers the places from `first` to `last`.
    starts, ends = np.diff(rows, axis=1, prepend=-np.inf) != 0, np.diff(rows, axis=1, append=np.inf) != 0
    first = np.maximum.accumulate(np.where(starts, place, 0), axis=1)
    last = np.minimum.accumulate(np.where(ends, place, place[-1])[:, ::-1], axis=1)[:, ::-1]
    untied = starts.all(1) & (np.isin(rows, place) | blank).all(1)  # It may skip the ranks of blank items.
    numberings = [starts.cumsum(1), first, last, (first + last) / 2]
    misfits = min((~untied & ~((rows == ranks) | blank).all(1)).sum() for ranks in numberings)
    return bool(misfits > max(1, len(rows) / 10))


def ratings_refusal(table: Table) -> PointjuryError:
    return PointjuryError(
        f"{table.path}: these numbers look like ratings, not like ranks. For their mean opinion scores, run: "
        f"pointjury mos {shell_word(table.path)}. If they are ranks, with 1 for the best, add --layout ranks."
    )


def truths(table: Table, column: str, others: dict[str, float] | None = None) -> NDArray[np.float64]:
    """A column of yes and no, as 1 and 0. `others` gives further words that it may hold."""
    known = _TRUTHS | (others or {})
    cells = table.text(column)
    for cell in filter(is_number, set(cells)):  # 1.0, 1,0 and 1e+00 are all 1.
        known[cell.casefold()] = known.get(f"{parse_number(cell, Marks(frozenset(',.'))):g}", np.nan)
    values = np.array([known.get(cell.casefold(), np.nan) for cell in cells])
    if np.isnan(values).any():
        row = int(np.isnan(values).argmax())
        raise table.error(row, f"'{column}' is {cells[row]!r:.60}. Write 1 for yes or 0 for no.")
    return values


def is_simulated(table: Table) -> bool:
    marks = truths(table, "simulated", {"": 0.0}) if table.has("simulated") else np.zeros(1)
    if marks.min() != marks.max():
        raise PointjuryError(f"{table.path} mixes simulated and real answers. Put them in separate files.")
    return bool(marks.any())


def participants_of(table: Table) -> tuple[NDArray | None, str]:
    """Who gave each row, if the table says, and a sentence on that."""
    column = table.find(*PARTICIPANT)
    if column is None or not any(table.text(column)):
        return None, "No column names the participants, so every ranking counts as another person's."
    names = np.array(table.labels(column, required=True), object)
    return names, f"'{table.header[column]}' names who answered."


def split_columns(table: Table) -> list[int]:
    """The columns of criteria and sources, where present. They set rankings apart that share no scale."""
    return [column for column in (table.find("criterion"), table.find(*SOURCE)) if column is not None]


def parts_of(table: Table) -> dict[str, NDArray[np.intp]]:
    """The rows of each criterion and source, by a name such as `quality/chair`."""
    labels = [table.labels(column, required=True) for column in split_columns(table)]
    if not labels:
        return {table.path.stem: np.arange(len(table))}
    rows: dict[tuple[str, ...], list[int]] = {}
    for row, key in enumerate(zip(*labels, strict=True)):
        rows.setdefault(key, []).append(row)
    parts = {"/".join(key): np.array(rows[key]) for key in sorted(rows)}
    return parts if len(parts) == len(rows) else {repr(key): np.array(rows[key]) for key in sorted(rows)}
