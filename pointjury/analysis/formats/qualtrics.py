"""Qualtrics exports: one column per item, holding its ranks, below two or three rows of headings."""

import os.path
import re

import numpy as np

from pointjury.analysis.formats import common
from pointjury.analysis.formats.common import Reading
from pointjury.analysis.rankings import Rankings
from pointjury.errors import PointjuryError
from pointjury.numerals import is_number
from pointjury.tables import Table, name_key

_IMPORT_ID = re.compile(r"""importid["']\s*:\s*["']([^"']*)""", re.IGNORECASE)
_ITEM = re.compile(r"(.+)_\d+")
_NOT_RANKS = re.compile(r"_(?:DO|TEXT)(?:_|$)", re.IGNORECASE)  # Display orders, and write-in boxes.
_OWN_COLUMNS = {"responseid", "startdate", "enddate", "recordeddate", "distributionchannel", "userlanguage"}
_NOT_REAL = re.compile(r"(?:1|2|8|9|12|17)(?:\.0)?|.*(?:preview|test|spam).*", re.IGNORECASE)
_QUESTION_TEXT = re.compile(r".* [-–—] |[^ ]* .*-$", re.DOTALL)  # Old exports have no spaces at the dash.
_UNANSWERED = (0, -1, -99)


def is_qualtrics(table: Table) -> bool:
    if any(_IMPORT_ID.search(cell) for column in table.columns for cell in column[:2]):
        return True
    names = {name_key(name) for name in table.header + (table.row(0) if table.has("V1") else [])}
    return len(names & _OWN_COLUMNS) > 1


def read_qualtrics(table: Table) -> Reading:
    labels, ids, table = _headings(table)
    notes = ["Read as a Qualtrics export: a column is an item, a cell is its rank, and 1 is best."]
    legacy = {
        name_key(label): i for i, label in enumerate(labels) if re.fullmatch(r"[Vv]\d+", table.header[i])
    }
    status = legacy.get("status", table.find("status"))
    if status is not None:
        real = [row for row, cell in enumerate(table.text(status)) if not _NOT_REAL.fullmatch(cell)]
        if len(real) < len(table):
            notes.append(
                f"Previews, tests and spam were left out: {len(table) - len(real)} of {len(table)} rows."
            )
        table = table.keep(real)
    response = legacy.get("responseid", table.find("responseid", "response id"))
    responses = [""] if response is None else table.text(response)
    people = np.array(responses, object) if all(responses) else None
    sets: list[Rankings] = []
    skipped = []
    for columns in _questions(table, ids):
        name = _ITEM.sub(r"\1", table.header[columns[0]])
        values = _ranks(table, columns)
        if values is None:
            skipped.append(name)
            continue
        while name in [earlier.name for earlier in sets]:  # Export tags need not be unique.
            name += "+"
        items = _items([labels[i] for i in columns], [table.header[i] for i in columns])
        sets.append(Rankings(name, items, common.whole_ranks(table, values, columns), participants=people))
    if skipped:
        notes.append(f"Questions that hold no rankings were skipped: {', '.join(skipped)}.")
    if not sets:
        raise PointjuryError(
            f"{table.path} is a Qualtrics export with no answered rank-order question. {' '.join(notes[1:])} "
            "Export real responses, with a column for each item of the question."
        )
    return Reading(sets, notes)


def _headings(table: Table) -> tuple[list[str], list[str], Table]:
    """Each column's label and import id, and the table without those rows. Users may have deleted either."""
    labels, ids, start = [""] * len(table.header), [""] * len(table.header), 0
    rows = [table.row(index) for index in range(min(2, len(table)))]
    for index, row in enumerate(rows):
        found = [_IMPORT_ID.search(cell) for cell in row]
        if any(found):
            ids, start = [match[1] if match else "" for match in found], index + 1
        elif index == 0:
            under_items = [
                cell for cell, name in zip(row, table.header, strict=True) if _ITEM.fullmatch(name)
            ]
            above_ids = any(_IMPORT_ID.search(cell) for below in rows[1:] for cell in below)
            if above_ids or (all(under_items) and not any(map(is_number, under_items))):
                labels, start = row, 1
    return labels, ids, table.keep(range(start, len(table)))


def _questions(table: Table, ids: list[str]) -> list[list[int]]:
    questions: dict[str, list[int]] = {}
    for column, (name, import_id) in enumerate(zip(table.header, ids, strict=True)):
        item = _ITEM.fullmatch(import_id) or _ITEM.fullmatch(name)
        if item and not _NOT_RANKS.search(f"{name}_{import_id}"):
            questions.setdefault(item[1].casefold(), []).append(column)
    return [columns for columns in questions.values() if len(columns) > 1]


def _ranks(table: Table, columns: list[int]) -> np.ndarray | None:
    """A question's ranks, or None for a grid of ratings, tick boxes or text, whose columns look the same."""
    if not all(table.is_numeric(i) or not any(table.text(i)) for i in columns):
        return None
    values = np.column_stack([table.numbers(i) for i in columns])
    values[np.isin(values, _UNANSWERED)] = np.nan
    rows = np.sort(values[(~np.isnan(values)).sum(1) > 1], axis=1)
    if not len(rows):
        return None
    in_range = np.nanmax(rows, axis=1) <= len(columns)
    strict = ~(np.diff(rows, axis=1) == 0).any(1)
    # Typed ranks can tie, but then they still start at 1.
    plausible = in_range & (strict | (rows[:, 0] == 1))
    return values if plausible.mean() >= 0.75 and (strict & in_range).mean() >= 1 / 3 else None


def _items(labels: list[str], names: list[str]) -> list[str]:
    """Labels without the question's text that they share. Pictures have none, so their columns name them."""
    shared = os.path.commonprefix([f"{label} " for label in labels])  # noqa: RUF071 (text, not paths)
    question = _QUESTION_TEXT.match(shared)
    cut = question.end() if question else 0
    items = [" ".join(label[cut:].split()) for label in labels]
    return [
        item if item and items.count(item) == 1 else name for item, name in zip(items, names, strict=True)
    ]
