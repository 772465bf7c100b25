"""CSV and TSV files: read as people and spreadsheets save them, written so that text stays text."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pointjury import limits
from pointjury.errors import PointjuryError
from pointjury.files import read_text, replacing
from pointjury.numerals import MISSING, Marks, is_number, parse_number

if TYPE_CHECKING:
    import pandas as pd

Column = str | int  # A name in any letter case, or a position.

_TOP_ROWS = 100  # The separator and the header are decided on this many rows.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_UNIT = re.compile(r"|-|%|dB|bpp|bits?|bytes?|m?s|px|[(\[]\D*[)\]]", re.IGNORECASE)
_SUMMARIES = {"total", "totals", "grand_total", "sum", "mean", "average"}
_SAVE_AS = {b"PK\x03\x04": "a workbook or an archive", b"\xd0\xcf\x11\xe0": "an Excel workbook"}


def name_key(name: str) -> str:
    """What two spellings of one column name share: `D1 PSNR`, `d1-psnr` and `d1_psnr` are the same."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def one_spelling(names: Sequence[str]) -> list[str]:
    """Names that differ only in letter case or a final full stop all take their commonest spelling."""
    first: dict[str, str] = {}
    spelling = {
        name: first.setdefault(unicodedata.normalize("NFKC", name).casefold().removesuffix(".") or name, name)
        for name, _ in Counter(names).most_common()
    }
    return [spelling[name] for name in names]


@dataclass
class Table:
    """Trimmed text cells. Every row is as long as the header, and `lines` has its line in the file."""

    path: Path
    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    separator: str = ","
    notes: list[str] = field(default_factory=list)  # What was skipped, in sentences for the user.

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
        """Like `text`, with each name in one letter case throughout."""
        return one_spelling(self.text(column, required=required))

    def is_numeric(self, column: Column) -> bool:
        """Whether most filled cells are numbers, so that `numbers` reports the rest and none is lost."""
        filled = Counter(cell for cell in self.text(column) if cell.casefold() not in MISSING)
        return 2 * sum(count for cell, count in filled.items() if is_number(cell)) > filled.total()

    def numbers(self, column: Column, *, required: bool = False) -> list[float]:
        """A column as numbers, with nan for a blank or `NA`. Any other text is an error."""
        cells = self.text(column, required=required)
        distinct = dict.fromkeys(cells)
        marks = Marks.of(distinct)
        if not marks.decimal and any("," in cell or "." in cell for cell in distinct):
            marks = self._marks
        values = {}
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
        cells, lines = [self.rows[i] for i in kept], [self.lines[i] for i in kept]
        return Table(self.path, self.header, cells, lines, self.separator, self.notes)

    def error(self, row: int, message: str) -> PointjuryError:
        """An error to raise about `rows[row]`, which names the file and the line."""
        return PointjuryError(f"{self.path}, line {self.lines[row]}: {message}")

    @cached_property
    def _marks(self) -> Marks:
        marks = Marks.of(set(chain.from_iterable(self.rows)))
        # Spreadsheets separate with semicolons because the comma is their decimal mark.
        return marks if marks.decimal or self.separator != ";" else Marks(frozenset(",."), marks.thousands)


def read_table(path: str | PathLike[str], *, expect: Sequence[str] = ()) -> Table:
    """Read a CSV or TSV file. `expect` names likely columns, which helps to find the header below a title."""
    path = Path(path)
    return parse_table(path, read_table_text(path), expect=expect)


def read_table_text(path: Path) -> str:
    if not path.is_file():
        raise PointjuryError(f"{path} is not a file. Check the path.")
    with path.open("rb") as stream:
        if kind := _SAVE_AS.get(stream.read(4)):
            raise PointjuryError(f"{path} is {kind}. Save the table as CSV.")
    return unicodedata.normalize("NFC", read_text(path, limits.TABLE_BYTES))


def parse_table(path: Path, text: str, *, expect: Sequence[str] = ()) -> Table:
    separator = max("\t;,", key=lambda candidate: _even_rows(text, candidate))
    records = list(_records(path, text, separator))
    if not records:
        raise PointjuryError(f"{path} is empty. It needs a row of column names, and data below it.")
    top = _header_row([cells for _, cells in records[:_TOP_ROWS]], expect)
    header_line, header = records[top]
    table = Table(path, header, [], [], separator)
    if top:
        table.notes.append(f"The column names are on line {header_line}; what is above them was skipped.")
    for line, cells in records[top + 1 :]:
        if len(cells) != len(header):
            if any(cells[len(header) :]):
                raise PointjuryError(
                    f"{path}, line {line}: {len(cells)} cells stand under {len(header)} column names. "
                    f"Name every column, and put quotes around a cell that holds {separator!r}."
                )
            cells = (cells + [""] * len(header))[: len(header)]
        table.rows.append(cells)
        table.lines.append(line)
    _drop_units(table)
    _drop_summaries(table)
    return table


def write_csv(path: str | PathLike[str], frame: "pd.DataFrame") -> None:
    """Write CSV in which an apostrophe guards text that a spreadsheet would run. `read_table` removes it."""
    write_bytes(Path(path), csv_text(frame).encode())


def write_rows(path: str | PathLike[str], columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """`write_csv` without pandas. A missing key, None or nan leaves the cell empty."""
    write_bytes(Path(path), _csv(columns, (map(row.get, columns) for row in rows)).encode())


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def csv_text(frame: "pd.DataFrame") -> str:
    return _csv(frame.columns, frame.astype(object).where(frame.notna(), None).to_numpy().tolist())


def _csv(columns: Iterable[str], rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_guard, row) for row in chain([columns], rows))
    return text.getvalue()


def _guard(cell: Any) -> Any:
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) and not is_number(cell) else cell
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def _records(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, each with the line on which it starts."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    guarded = "'" in text
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if guarded:
                cells = [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]
            if any(cells) and not cells[0].startswith("```"):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise PointjuryError(
            f"{path}, line {line}: this is not valid CSV ({error}). Look for a stray quotation mark."
        ) from None


def _even_rows(text: str, separator: str) -> int:
    """How many of the first rows this separator cuts into the same number of cells."""
    reader = csv.reader(
        io.StringIO(text[: limits.MIB], newline=""), delimiter=separator, skipinitialspace=True
    )
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for row in islice(filter(None, reader), _TOP_ROWS):
            widths[len(row)] += len(row) > 1
    return max(widths.values(), default=0)


def _header_row(rows: list[list[str]], expect: Sequence[str]) -> int:
    wanted = set(map(name_key, expect))
    matches = [len(wanted.intersection(map(name_key, row))) for row in rows]
    if max(matches) >= min(2, len(wanted)) > 0:
        return matches.index(max(matches))
    # The first cell does not count, since R and pandas leave it empty above their row names.
    filled = [1 + sum(map(bool, row[1:])) for row in rows]
    fullest = filled.index(max(filled))
    worded = [i for i in range(fullest + 1) if not any(map(is_number, rows[i]))]
    best = max(worded, key=filled.__getitem__, default=fullest)
    return best if 2 * filled[best] > filled[fullest] else fullest


def _drop_units(table: Table) -> None:
    if len(table) > 1 and all(map(_UNIT.fullmatch, table.rows[0])) and any(map(is_number, table.rows[1])):
        table.rows.pop(0)
        table.notes.append(f"Line {table.lines.pop(0)} holds only units, and was skipped.")


def _drop_summaries(table: Table) -> None:
    while len(table) > 2:
        index, label = next((i, cell) for i, cell in enumerate(table.rows[-1]) if cell)
        rest = [cell for cell in table.rows[-1][index + 1 :] if cell]
        if name_key(label.rstrip(":")) not in _SUMMARIES or not all(map(is_number, rest)):
            return
        if table.text(index).count(label) > 1:
            return
        table.rows.pop()
        table.notes.append(f"Line {table.lines.pop()} ('{label}') sums up the others, and was skipped.")
