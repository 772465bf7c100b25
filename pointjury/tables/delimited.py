"""The rows of CSV and TSV text, and the guard that keeps a spreadsheet from running a cell."""

import csv
import io
import logging
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pointjury import limits
from pointjury.errors import PointjuryError
from pointjury.files import read_text_and_encoding
from pointjury.numerals import is_number
from pointjury.tables.layout import TOP_ROWS, Records, check_cells

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_WORD = re.compile(r"[^,;\t\r\n\"]+")
_MANY_ROWS = 5000


def read_table_text(path: Path) -> str:
    """A table's text. Names that may be garbled are shown to the user, who alone can tell."""
    text, encoding = read_text_and_encoding(path, limits.TABLE_BYTES)
    if not encoding.startswith("utf"):
        names = dict.fromkeys(word[0][:40] for word in _WORD.finditer(text) if not word[0].isascii())
        _warn(
            f"{path} is not UTF-8, and was read as {encoding}: {', '.join(map(repr, islice(names, 5)))}. "
            "If such names look garbled, save the table as CSV UTF-8 or as .xlsx."
        )
    elif "\ufffd" in text:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        _warn(f"{path}, line {line}: some letters are garbled as \ufffd. Type them again, and save as UTF-8.")
    return unicodedata.normalize("NFC", text)


def find_separator(text: str) -> str:
    """The separator that cuts most of the first rows into the same number of cells."""
    top = text[: limits.MIB]

    def even_rows(separator: str) -> int:
        reader = csv.reader(io.StringIO(top, newline=""), delimiter=separator, skipinitialspace=True)
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            widths.update(len(row) for row in islice(filter(None, reader), TOP_ROWS) if len(row) > 1)
        return max(widths.values(), default=0)

    return max("\t;,", key=even_rows)


def split_rows(path: Path, text: str, separator: str, *, trim: bool = True) -> Records:
    """The rows that hold anything. `trim` drops the spaces around cells, and Markdown's code fences."""
    separators, rows = text.count(separator), text.count("\n", 0, -1) + 1
    check_cells(path, separators + max(rows, text.count("\r")), limits.TABLE_CELLS)
    records = _split_quickly(text, separator, rows, separators) or _split(path, text, separator, trim)
    if trim and (not text.isascii() or any(mark in text for mark in ' \t"')):
        for column in records.columns:
            column[:] = map(str.strip, column)
    if "'" in text:
        for column in records.columns:
            column[:] = [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in column]
    if trim and "```" in text:
        records = records.where(not cell.startswith("```") for cell in records.columns[0])
    return records.without_blanks()


def _split_quickly(text: str, separator: str, rows: int, separators: int) -> Records | None:
    """A long table without quotes, whose rows are all of one length, takes pandas a third of the time.

    For any other, pandas would lose the lines' numbers, and pass over a stray quotation mark.
    """
    width = text.count(separator, 0, text.find("\n")) + 1
    if rows < _MANY_ROWS or separators != rows * (width - 1) or '"' in text or "\0" in text:
        return None
    import pandas as pd

    with suppress(pd.errors.ParserError, pd.errors.EmptyDataError):
        frame = pd.read_csv(
            io.StringIO(text),
            sep=separator,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
        )
        if frame.shape == (rows, width):
            return Records(frame.to_numpy().T.tolist(), [width] * rows, list(range(1, rows + 1)))
    return None


def _split(path: Path, text: str, separator: str, trim: bool) -> Records:
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=trim, strict=True)
    rows, lines, line = [], [], 1
    try:
        for cells in reader:
            if cells:
                rows.append(cells)
                lines.append(line)
            line = reader.line_num + 1
    except csv.Error as error:
        raise PointjuryError(
            f"{path}, line {line}: this is not valid CSV ({error}). Look for a stray quotation mark."
        ) from None
    return Records.of(path, rows, lines)


def join_rows(header: Iterable[str], rows: Iterable[Iterable[Any]]) -> str:
    """CSV text of rows whose cells have been through `guarded`."""
    text = io.StringIO()
    csv.writer(text).writerows(chain([map(guarded, header)], rows))
    return text.getvalue()


def guarded(cell: Any) -> Any:
    """The cell to write: None for nan, and an apostrophe before text that a spreadsheet would run."""
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) and not is_number(cell) else cell
    return None if isinstance(cell, float) and math.isnan(cell) else cell


@cache  # One command may read a file several times.
def _warn(message: str) -> None:
    logging.getLogger("pointjury").warning(message)
