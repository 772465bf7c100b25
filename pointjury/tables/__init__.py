"""Tables: read as people and spreadsheets save them, and written so that text stays text."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pointjury.errors import PointjuryError
from pointjury.files import replacing
from pointjury.numerals import MISSING, Marks, is_number, parse_number
from pointjury.tables.delimited import find_separator, join_rows, read_table_text, split_rows
from pointjury.tables.layout import Records, drop_summaries, drop_units, first_numbers, header_row
from pointjury.tables.names import label_key as label_key
from pointjury.tables.names import name_key as name_key
from pointjury.tables.names import one_spelling as one_spelling
from pointjury.tables.workbook import is_workbook, read_sheet

if TYPE_CHECKING:
    import pandas as pd

Column = str | int  # A name in any letter case, or a position.


@dataclass
class Table:
    """Trimmed text cells. Every row is as long as the header, and `lines` has its line in the file."""

    path: Path
    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    separator: str = ","
    notes: list[str] = field(default_factory=list)  # What was skipped, in sentences for the user.
    exact: bool = False  # pointjury wrote it: every spelling is meant, and the decimal mark is a point.

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, *names: str) -> int | None:
        """The position of the first of `names` that is a column, or None."""
        for name in names:
            alike = [i for i, typed in enumerate(self.header) if name_key(typed) == name_key(name)]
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

    def text(self, column: Column, *, required: bool = False) -> list[str]:
        index = self.position(column)
        cells = [row[index] for row in self.rows]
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
        return [values[cell] for cell in cells]

    def frame(self, *, text: Sequence[str] = ()) -> "pd.DataFrame":
        """The named columns: floats where numeric, else labels. Those in `text` are never numbers."""
        import pandas as pd

        labels = {self.find(name) for name in text}
        named = {name: self.position(name) for name in self.header if name}
        return pd.DataFrame(
            {
                name: self.numbers(i) if i not in labels and self.is_numeric(i) else self.labels(i)
                for name, i in named.items()
            }
        )

    def keep(self, rows: Iterable[int]) -> "Table":
        """The table with only these rows."""
        kept = list(rows)
        return replace(self, rows=[self.rows[i] for i in kept], lines=[self.lines[i] for i in kept])

    def error(self, row: int, message: str) -> PointjuryError:
        """An error to raise about `rows[row]`, which names the file and the line."""
        return PointjuryError(f"{self.path}, line {self.lines[row]}: {message}")

    def _marks_for(self, cells: Collection[str]) -> Marks:
        """The decimal mark of a column: by its own cells, else by the table's, else by the separator."""
        marks = Marks.of(cells)
        if self.exact or marks.decimal or not any("," in cell or "." in cell for cell in cells):
            return marks
        marks = Marks.of(self._cells)
        if marks.decimal or self.separator == ",":
            return marks
        # Every number with a mark now has three digits after it. Beside 950, 1.850 may well be thousands.
        if any(cell.isdecimal() and len(cell) > 1 for cell in cells):
            return Marks(frozenset(",."), frozenset(",."))
        # Spreadsheets separate with semicolons because the comma is their decimal mark.
        commas = any("," in cell and is_number(cell) for cell in self._cells)
        return marks._replace(decimal=frozenset(",")) if commas and self.separator == ";" else marks

    @cached_property
    def _cells(self) -> set[str]:
        return set(chain.from_iterable(self.rows))


def read_table(path: str | PathLike[str], *, expect: Sequence[str] = (), headed: bool = True) -> Table:
    """Read a CSV or TSV file, or a workbook.

    `expect` names likely columns, which helps to find the sheet, and the header below a title. Unless
    `headed`, the data start at the first row of numbers, and the columns are named 1, 2 and so on.
    """
    path = Path(path)
    if not path.is_file():
        raise PointjuryError(f"{path} is not a file. Check the path.")
    if not is_workbook(path):
        return parse_table(path, read_table_text(path), expect=expect, headed=headed)
    records, notes = read_sheet(path, expect)
    return _find_table(Table(path, [], [], [], notes=notes), records, expect, headed)


def parse_table(path: Path, text: str, *, expect: Sequence[str] = (), headed: bool = True) -> Table:
    separator = find_separator(text)
    return _find_table(Table(path, [], [], [], separator), split_rows(path, text, separator), expect, headed)


def read_own_table(path: Path, content: bytes | None = None) -> Table:
    """A table that pointjury wrote, from `path` or as `content`, exactly as it stands. Nothing is guessed."""
    text = (path.read_bytes() if content is None else content).decode("utf-8-sig", "replace")
    rows, lines = split_rows(path, text, ",", trim=False)
    if len({len(row) for row in rows}) != 1:
        raise PointjuryError(f"{path} is not as pointjury wrote it. Delete it, and have it made again.")
    return Table(path, rows[0], rows[1:], lines[1:], exact=True)


def _find_table(table: Table, records: Records, expect: Sequence[str], headed: bool) -> Table:
    """Fill an empty `table` with the header and the data that stand among the rows of a file."""
    rows, lines = records
    if not rows:
        raise PointjuryError(f"{table.path} is empty. It needs a row of column names, and data below it.")
    top = header_row(rows, expect) if headed else first_numbers(rows)
    if top:
        table.notes.append(f"The table starts on line {lines[top]}; what is above it was skipped.")
    width, start = (len(rows[top]), top + 1) if headed else (max(map(len, rows[top:])), top)
    table.header = rows[top] if headed else [str(number + 1) for number in range(width)]
    table.rows, table.lines = rows[start:], lines[start:]
    for index in [index for index, cells in enumerate(table.rows) if len(cells) != width]:
        cells = table.rows[index]
        if any(cells[width:]):
            raise table.error(
                index,
                f"{len(cells)} cells stand under {width} column names. "
                f"Name every column, and put quotes around a cell that holds {table.separator!r}.",
            )
        table.rows[index] = (cells + [""] * width)[:width]
    data = Records(table.rows, table.lines)
    table.notes += drop_units(data) + drop_summaries(data)
    return table


def write_csv(path: str | PathLike[str], frame: "pd.DataFrame") -> None:
    """Write CSV in which an apostrophe guards text that a spreadsheet would run. `read_table` removes it."""
    _write_text(Path(path), csv_text(frame))


def write_rows(path: str | PathLike[str], columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """`write_csv` without pandas. A missing key, None or nan leaves the cell empty."""
    _write_text(Path(path), join_rows(columns, (map(row.get, columns) for row in rows)))


def _write_text(path: Path, text: str) -> None:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):  # It would be replaced by CSV under that name.
        raise PointjuryError(f"{path}: pointjury reads workbooks, but writes only CSV. Use a .csv file.")
    write_bytes(path, text.encode())


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def csv_text(frame: "pd.DataFrame") -> str:
    return join_rows(frame.columns, frame.astype(object).where(frame.notna(), None).to_numpy().tolist())
