"""Matrices of stimuli and raters, either way round, and counts of the votes for each level."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pointjury.analysis.formats.ranks import counts
from pointjury.analysis.formats.votes.roles import (
    LEVELS,
    NOT_VOTES,
    RATER_HEADING,
    Roles,
    categories,
    check_count,
    check_repeats,
    column_names,
    row_labels,
)
from pointjury.errors import PointjuryError
from pointjury.tables import Table, name_key


def read_wide(table: Table, roles: Roles, layout: str) -> tuple[pd.DataFrame, list[str]]:
    columns = _vote_columns(table, roles)
    if len(columns) < 2:
        raise PointjuryError(
            f"{table.path}: no single votes were found in the columns {', '.join(table.header):.300}. Give "
            "the columns participant, condition and rating, or one column of votes for each rater."
        )
    if layout != "raters" and not roles.condition:
        texts = [i for i in range(len(table.header)) if any(table.text(i)) and not table.is_numeric(i)]
        names, number = [i for i in texts if i not in roles.used], table.find("id", "no", "no.", "")
        if not names and number is not None:
            names = [number]
        roles = replace(roles, condition=[i for i in names if all(table.text(i))])
    labels, headings = row_labels(table, roles), [table.header[i] for i in columns]
    values = np.column_stack([table.numbers(i) for i in columns])
    row, place = np.nonzero(~np.isnan(values))
    check_count(table, len(row))
    across: dict[str, Any]
    used = {*columns, *roles.used}
    unused = [i for i, name in enumerate(table.header) if name and i not in used]
    if layout == "raters":
        notes = [
            "Read as one row per rater and one column per stimulus; for the reverse, add --layout stimuli."
        ]
        if "participant" not in labels:
            labels["participant"] = categories(_numbers(len(table)))
        across = {"condition": categories(headings)[place], "rating": values[row, place]}
    else:
        if "condition" not in labels:
            labels["condition"] = categories(_row_numbers(table))
        check_repeats(table, labels, unused)
        if layout == "counts":
            notes = ["Read as one row per stimulus, with the number of votes for each level of the scale."]
            times = np.column_stack([counts(table, i) for i in columns]).round().ravel()
            check_count(table, times.sum())
            row, place = np.repeat([row, place], times.astype(int), axis=1)
            across = {"rating": _levels(table, headings)[place]}
        else:
            notes = [
                "Read as one row per stimulus and one column per rater; for the reverse, add --layout raters."
            ]
            across = {"rating": values[row, place]}
            if _is_ragged(values):
                notes.append("The rows differ in length, so every vote counts as another person's.")
            else:
                across["participant"] = categories(headings)[place]
        if repeats := labels.duplicated().sum():
            notes.append(f"Rows that name a stimulus again count as repeats: {repeats}.")
    if unused:
        notes.append(f"Not taken as votes: {column_names(table, unused)}.")
    return labels.take(row).assign(**across), notes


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
