"""Tables: read as people and spreadsheets save them, and written so that text stays text."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pointjury.errors import PointjuryError
from pointjury.files import replacing
from pointjury.numerals import MISSING, Marks, is_number, parse_number
from pointjury.tables.delimited import find_separator, guarded, join_rows, read_table_text, split_rows
from pointjury.tables.layout import find_table
from pointjury.tables.names import label_key as label_key
from pointjury.tables.names import name_key, one_spelling
from pointjury.tables.workbook import is_workbook, read_sheet

if TYPE_CHECKING:
    import pandas as pd

Column = str | int  # A name in any letter case, or a position.


@dataclass
class Table:
    """Trimmed text cells. There is a column for each name of the header, and `lines` has each row's line."""

    path: Path
    header: list[str]
    columns: list[list[str]]
    lines: list[int]
    separator: str = ","
    notes: list[str] = field(default_factory=list)  # What was skipped, in sentences for the user.
    exact: bool = False  # pointjury wrote it: every spelling is meant, and the decimal mark is a point.

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, index: int) -> list[str]:
        return [column[index] for column in self.columns]

    def require_rows(self, of: str) -> None:
        """Refuse a table without data. `of` says what its rows should be, such as `votes`."""
        if not self.lines:
            raise PointjuryError(
                f"{self.path} has column names but no {of}. Check that it is the right file."
            )

    def find(self, *names: str) -> int | None:
        """The position of the first of `names` that is a column, or None."""
        for name in names:
            alike = self._positions.get(name_key(name), [])
            found = [i for i in alike if self.header[i] == name] or alike
            if len(found) > 1:
                raise PointjuryError(f"{self.path} has {len(found)} columns named '{name}'. Keep one.")
            if found:
                return found[0]
        return None

    def has(self, *names: str) -> bool:
        return all(self.find(name) is not None for name in names)

    def position(self, column: Column) -> int:
        found = column if isinstance(column, int) else self.find(column)
        if found is None:
            names = ", ".join(name[:40] for name in self.header[:60] if name)
            raise PointjuryError(f"{self.path} has no column '{column}'. Add it, or use one of: {names}.")
        return found

    def other_columns(self, *used: int | None) -> list[int]:
        """The positions of the named columns, less the `used` ones."""
        return sorted({index for index, name in enumerate(self.header) if name}.difference(used))

    def text(self, column: Column, *, required: bool = False) -> list[str]:
        index = self.position(column)
        cells = self.columns[index].copy()
        if required and "" in cells:
            raise self.error(cells.index(""), f"'{self.header[index]}' is empty. Fill it or delete the row.")
        return cells

    def labels(self, column: Column, *, required: bool = False) -> list[str]:
        """Like `text`, with each name in one spelling throughout."""
        cells = self.text(column, required=required)
        return cells if self.exact else one_spelling(cells)

    def is_numeric(self, column: Column) -> bool:
        """Whether most filled cells are numbers, so that `numbers` reports the rest and none is lost."""
        filled = Counter(cell for cell in self.text(column) if cell.casefold() not in MISSING)
        return 2 * sum(count for cell, count in filled.items() if is_number(cell)) > filled.total()

    def numbers(self, column: Column, *, required: bool = False) -> list[float]:
        """A column as numbers, with nan for a blank or `NA`. Any other text is an error."""
        cells = self.text(column, required=required)
        distinct = dict.fromkeys(cells)
        marks, values = self._marks_for(distinct), {}
        for cell in distinct:
            try:
                values[cell] = parse_number(cell, marks)
                if required and math.isnan(values[cell]):
                    raise ValueError("is not a number. Write one, or delete the row")
            except ValueError as problem:
                name = self.header[self.position(column)]
                raise self.error(cells.index(cell), f"{cell!r:.60} under '{name:.60}' {problem}.") from None
        return list(map(values.__getitem__, cells))

    def keep(self, rows: Iterable[int]) -> "Table":
        """The table with only these rows."""
        kept = list(rows)
        columns = [[column[i] for i in kept] for column in self.columns]
        return replace(self, columns=columns, lines=[self.lines[i] for i in kept])

    def error(self, row: int, message: str) -> PointjuryError:
        """An error to raise about a row, which names the file and the line."""
        return PointjuryError(f"{self.path}, line {self.lines[row]}: {message}")

    def _marks_for(self, cells: Collection[str]) -> Marks:
        """The decimal mark of a column: by its own cells, else by the table's, else by the separator."""
        marks = Marks.of(cells)
        if self.exact or marks.decimal or not any("," in cell or "." in cell for cell in cells):
            return marks
        # Every number with a mark has three digits after it, so the column itself settles nothing.
        marks, has_commas = self._all_marks
        # Spreadsheets separate with semicolons because the comma is their decimal mark.
        by_commas = self.separator == ";" and has_commas and "." not in marks.decimal
        digits = {len(cell) for cell in cells if cell.isdecimal()}
        if by_commas and 3 in digits and not any("," in cell for cell in cells):  # 1.850 beside 950.
            return Marks(decimal=frozenset(","), thousands=frozenset("."))
        if marks.decimal or self.separator == ",":
            return marks
        if digits - {1}:  # Beside 12, either mark could be either, which `parse_number` reports.
            return Marks(decimal=frozenset(",."), thousands=frozenset(",."))
        return Marks(frozenset(","), marks.thousands) if by_commas else marks

    @cached_property
    def _all_marks(self) -> tuple[Marks, bool]:
        """The marks of the whole table, and whether any of its numbers has a comma."""
        cells = set(chain.from_iterable(self.columns))
        return Marks.of(cells), any("," in cell and is_number(cell) for cell in cells)

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for index, name in enumerate(self.header):
            positions.setdefault(name_key(name), []).append(index)
        return positions


def read_table(path: str | PathLike[str], *, expect: Sequence[str] = (), headed: bool = True) -> Table:
    """Read a CSV or TSV file, or a workbook.

    `expect` names likely columns, which helps to find the sheet, and the header below a title. Unless
    `headed`, the data start at the first row of numbers, and the columns are named 1, 2 and so on.
    """
    path = Path(path)
    if not path.is_file():
        raise PointjuryError(f"{path} is not a file. Check the path.")
    if is_workbook(path):
        records, notes = read_sheet(path, expect)
        separator = ","
    else:
        text = read_table_text(path)
        separator = find_separator(text)
        records, notes = split_rows(path, text, separator), []
    header, data, skipped = find_table(path, records, separator, expect, headed)
    return Table(path, header, data.columns, data.lines, separator, notes + skipped)


def read_own_table(path: Path, content: bytes | None = None) -> Table:
    """A table that pointjury wrote, from `path` or as `content`, exactly as it stands. Nothing is guessed."""
    with suppress(UnicodeDecodeError):
        text = (path.read_bytes() if content is None else content).decode("utf-8-sig")
        records = split_rows(path, text, ",", trim=False)
        if len(set(records.widths)) == 1:
            header = records.row(0)
            records.pop(0)
            return Table(path, header, records.columns, records.lines, exact=True)
    raise PointjuryError(f"{path} is not as pointjury wrote it. Delete it, and have it made again.")


def write_rows(path: str | PathLike[str], columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """Write CSV in which an apostrophe guards text that a spreadsheet would run. `read_table` removes it.

    A missing key, None or nan leaves the cell empty.
    """
    cells = ([guarded(row.get(name)) for name in columns] for row in rows)
    write_bytes(Path(path), join_rows(columns, cells).encode())


def write_bytes(path: Path, content: bytes) -> None:
    """Write a table or an export, whole or not at all."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):  # No spreadsheet would open it under that name.
        raise PointjuryError(f"{path}: pointjury reads workbooks, but writes only CSV. Use a .csv file.")
    with replacing(path) as partial:
        partial.write_bytes(content)


def csv_text(frame: "pd.DataFrame") -> str:
    """A DataFrame as `write_rows` would write it."""
    return join_rows(frame.columns, zip(*(_cells(column) for _, column in frame.items()), strict=True))


def _cells(column: "pd.Series") -> list[Any]:
    values = column.to_numpy(object, copy=True)
    values[column.isna().to_numpy()] = None
    cells = values.tolist()
    if column.dtype.kind != "O":  # It holds no text.
        return cells
    texts = {cell: guarded(cell) for cell in {cell for cell in cells if isinstance(cell, str)}}
    return [texts[cell] if isinstance(cell, str) else cell for cell in cells]
