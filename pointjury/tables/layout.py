"""Finding the header and the data among the titles, units and totals that people put around them."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import compress, zip_longest
from pathlib import Path
from typing import NamedTuple, Self

from pointjury import limits
from pointjury.errors import PointjuryError
from pointjury.numerals import Marks, is_number, parse_number
from pointjury.tables.names import name_key

TOP_ROWS = 100  # The separator and the header are decided on this many rows.

_UNIT = re.compile(r"|-|%|dB|bpp|bits?|bytes?|m?s|px|[(\[]\D*[)\]]", re.IGNORECASE)
_SUMMARIES = {"total", "totals", "grand_total", "sum", "mean", "average"}
_MOST_SUMMARIES = 6


class Records(NamedTuple):
    """The rows of a file, held as columns: a large table is then a few lists, which is far quicker."""

    columns: list[list[str]]  # Short rows are filled up with "".
    widths: list[int]  # The cells that each row came with.
    lines: list[int]  # Where each row starts, counted from 1.

    @classmethod
    def of(cls, path: Path, rows: list[list[str]], lines: list[int]) -> Self:
        widths = list(map(len, rows))
        check_cells(path, len(rows) * max(widths, default=0), limits.TABLE_CELLS)
        return cls(list(map(list, zip_longest(*rows, fillvalue=""))), widths, lines)

    def row(self, index: int) -> list[str]:
        return [column[index] for column in self.columns[: self.widths[index]]]

    def top(self) -> list[list[str]]:
        return [self.row(index) for index in range(min(len(self.lines), TOP_ROWS))]

    def where(self, kept: Iterable[bool]) -> "Records":
        kept = list(kept)
        columns = [list(compress(column, kept)) for column in self.columns]
        return Records(columns, list(compress(self.widths, kept)), list(compress(self.lines, kept)))

    def without_blanks(self) -> "Records":
        if any("" not in column for column in self.columns):
            return self
        return self.where(map(any, zip(*self.columns, strict=True)))

    def pop(self, index: int) -> int:
        """Remove a row, and give its line."""
        for column in self.columns:
            del column[index]
        del self.widths[index]
        return self.lines.pop(index)


def check_cells(path: Path, count: int, limit: int) -> None:
    if count > limit:
        raise PointjuryError(
            f"{path} spans {count:,} cells, over the limit of {limit:,}. Split it up, or delete any stray "
            "cells far from the table."
        )


def find_table(
    path: Path, records: Records, separator: str, expect: Sequence[str], headed: bool
) -> tuple[list[str], Records, list[str]]:
    """The header and the data that stand among the rows of a file, and sentences on what was skipped."""
    columns, widths, lines = records
    if not lines:
        raise PointjuryError(f"{path} is empty. It needs a row of column names, and data below it.")
    top = _header_row(records.top(), expect) if headed else _first_numbers(records.top())
    notes = [f"The table starts on line {lines[top]}; what is above it was skipped."] if top else []
    header = records.row(top) if headed else [str(number + 1) for number in range(max(widths[top:]))]
    width, start = len(header), top + 1 if headed else top
    for index, beyond in enumerate(zip(*columns[width:], strict=True)):
        if index >= start and any(beyond):
            raise PointjuryError(
                f"{path}, line {lines[index]}: {widths[index]} cells stand under {width} column names. "
                f"Name every column, and put quotes around a cell that holds {separator!r}."
            )
    data = Records([column[start:] for column in columns[:width]], widths[start:], lines[start:])
    return header, data, notes + _drop_units(data) + _drop_summaries(data)


def expected_names(rows: list[list[str]], expect: Sequence[str]) -> list[int]:
    """How many of the expected column names each row holds."""
    wanted = set(map(name_key, expect))
    return [len(wanted.intersection(map(name_key, set(row)))) for row in rows]


def _header_row(rows: list[list[str]], expect: Sequence[str]) -> int:
    """The row with most of the expected names, or else the fullest row of words above the numbers."""
    matches = expected_names(rows, expect)
    if max(matches) >= min(2, len(set(expect))) > 0:
        return matches.index(max(matches))
    # The first cell does not count, since R and pandas leave it empty above their row names.
    filled = [1 + sum(map(bool, row[1:])) for row in rows]
    fullest = filled.index(max(filled))
    worded = [i for i in range(fullest + 1) if not any(map(is_number, rows[i]))]
    best = max(worded, key=filled.__getitem__, default=fullest)
    return best if 2 * filled[best] > filled[fullest] else fullest


def _first_numbers(rows: list[list[str]]) -> int:
    """The first row with several numbers, where a table without a header starts."""
    return next((i for i, row in enumerate(rows) if sum(map(is_number, row)) > 1), 0)


def _drop_units(data: Records) -> list[str]:
    """Remove a first row that holds only units, and say so."""
    if len(data.lines) > 1 and all(map(_UNIT.fullmatch, data.row(0))) and any(map(is_number, data.row(1))):
        return [f"Line {data.pop(0)} holds only units, and was skipped."]
    return []


def _drop_summaries(data: Records) -> list[str]:
    """Remove last rows of totals or means, and say so. The name is not enough: a codec may be `mean`."""
    count = end = len(data.lines)
    while end > max(2, count - _MOST_SUMMARIES) and _summary_label(data.row(end - 1)):
        end -= 1
    notes = []
    for index in reversed(range(end, count)):
        label = _summary_label(data.row(index))
        if _sums_up(data, index, end) or _sums_up(data, index, index):
            notes.append(f"Line {data.pop(index)} ('{label}') sums up the others, and was skipped.")
        else:
            notes.append(f"Line {data.lines[index]} ('{label}') does not sum up the others, and was kept.")
    return notes


def _summary_label(row: list[str]) -> str:
    label, *rest = filter(None, row)
    return label if name_key(label.rstrip(":")) in _SUMMARIES and all(map(is_number, rest)) else ""


def _sums_up(data: Records, row: int, end: int) -> bool:
    """Whether a row lacks a name that all before `end` have, or each of its numbers is their sum or mean."""
    adds_up = True
    for cells in data.columns:
        cell, column = cells[row], cells[:end]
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
