"""Finding the header and the data among the titles, units and totals that people put around them."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from pointjury.numerals import Marks, is_number, parse_number
from pointjury.tables.names import name_key

TOP_ROWS = 100  # The separator and the header are decided on this many rows.

_UNIT = re.compile(r"|-|%|dB|bpp|bits?|bytes?|m?s|px|[(\[]\D*[)\]]", re.IGNORECASE)
_SUMMARIES = {"total", "totals", "grand_total", "sum", "mean", "average"}


class Records(NamedTuple):
    """The rows of a file that hold anything."""

    rows: list[list[str]]
    lines: list[int]  # Where each starts, counted from 1.


def expected_names(rows: list[list[str]], expect: Sequence[str]) -> list[int]:
    """How many of the expected column names each of the first rows holds."""
    wanted = set(map(name_key, expect))
    return [len(wanted.intersection(map(name_key, set(row)))) for row in rows[:TOP_ROWS]]


def header_row(rows: list[list[str]], expect: Sequence[str]) -> int:
    matches = expected_names(rows, expect)
    if max(matches) >= min(2, len(set(expect))) > 0:
        return matches.index(max(matches))
    # The first cell does not count, since R and pandas leave it empty above their row names.
    filled = [1 + sum(map(bool, row[1:])) for row in rows[:TOP_ROWS]]
    fullest = filled.index(max(filled))
    worded = [i for i in range(fullest + 1) if not any(map(is_number, rows[i]))]
    best = max(worded, key=filled.__getitem__, default=fullest)
    return best if 2 * filled[best] > filled[fullest] else fullest


def first_numbers(rows: list[list[str]]) -> int:
    """The first row with several numbers, where a table without a header starts."""
    return next((i for i, row in enumerate(rows[:TOP_ROWS]) if sum(map(is_number, row)) > 1), 0)


def drop_units(data: Records) -> list[str]:
    """Remove a first row that holds only units, and say so."""
    rows, lines = data
    if len(rows) > 1 and all(map(_UNIT.fullmatch, rows[0])) and any(map(is_number, rows[1])):
        rows.pop(0)
        return [f"Line {lines.pop(0)} holds only units, and was skipped."]
    return []


def drop_summaries(data: Records) -> list[str]:
    """Remove last rows of totals or means, and say so. The name is not enough: a codec may be `mean`."""
    rows, lines = data
    end = len(rows)
    while end > 2 and _summary_label(rows[end - 1]):
        end -= 1
    notes = []
    for index in reversed(range(end, len(rows))):
        label = _summary_label(rows[index])
        if _sums_up(rows[index], rows[:end]) or _sums_up(rows[index], rows[:index]):
            rows.pop(index)
            notes.append(f"Line {lines.pop(index)} ('{label}') sums up the others, and was skipped.")
        else:
            notes.append(f"Line {lines[index]} ('{label}') does not sum up the others, and was kept.")
    return notes


def _summary_label(row: list[str]) -> str:
    label, *rest = filter(None, row)
    return label if name_key(label.rstrip(":")) in _SUMMARIES and all(map(is_number, rest)) else ""


def _sums_up(row: list[str], above: list[list[str]]) -> bool:
    """Whether the row lacks a name that all others have, or each of its numbers is a total or a mean."""
    adds_up = True
    for cell, column in zip(row, zip(*above, strict=True), strict=True):
        if not cell and all(column) and not any(map(is_number, column)):
            return True
        if is_number(cell):
            *values, stated = _numbers([*filter(is_number, column), cell])
            rounding = 0.0 if stated.is_integer() else 0.051
            results = [sum(values), sum(values) / len(values)] if values else []
            adds_up &= any(math.isclose(stated, one, rel_tol=0.005, abs_tol=rounding) for one in results)
    return adds_up


def _numbers(cells: list[str]) -> list[float]:
    with suppress(ValueError):
        marks = Marks.of(cells)
        return [parse_number(cell, marks) for cell in cells]
    return [parse_number(cell, Marks(frozenset(",."))) for cell in cells]
