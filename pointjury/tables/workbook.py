"""The rows of an Excel workbook."""

import re
import unicodedata
import zipfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from pointjury import limits
from pointjury.errors import PointjuryError
from pointjury.files import BAD_ZIP, check_size
from pointjury.tables.layout import Records, check_cells, expected_names

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # A zip, as .xlsx is, and .xls.
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]*>\s*<(?!/)')  # <c r="B7" t="n"><v>
_SHOWN = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
_Corner = tuple[int, int]


def is_workbook(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) in _SIGNATURES


def read_sheet(path: Path, expect: Sequence[str]) -> tuple[Records, list[str]]:
    """The first visible sheet with the most of the expected columns, and a sentence if there are others."""
    sheets, cells = {}, 0
    try:
        check_size(path, path.stat().st_size, limits.TABLE_BYTES)
        if zipfile.is_zipfile(path):
            _check_xlsx(path)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            for name in [one.name for one in book.sheets_metadata if (one.typ, one.visible) == _SHOWN]:
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                cells += (sheet.end[0] + 1) * (sheet.end[1] + 1) if sheet.end else 0
                check_cells(path, cells, limits.WORKBOOK_CELLS)
                sheets[name] = _records(path, sheet)
    except (CalamineError, *BAD_ZIP) as error:
        raise PointjuryError(
            f"{path} is not a workbook that can be read ({error}). Save the table as .xlsx or CSV."
        ) from None
    filled = {name: records.top() for name, records in sheets.items() if records.lines}
    if not filled:
        return Records([], [], []), []
    best = max(filled, key=lambda name: (max(expected_names(filled[name], expect)), len(filled[name]) > 1))
    others = ", ".join(f"'{name}'" for name in filled if name != best)
    return sheets[best], [f"The sheet '{best}' was read, and not {others}."] if others else []


def _check_xlsx(path: Path) -> None:
    """Calamine takes 32 bytes for each cell up to the last filled one, so a stray cell must be seen first."""
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in map(str.lower, archive.namelist()):
            raise PointjuryError(f"{path} is not an Excel workbook. Save the table as .xlsx or CSV.")
        check_size(path, sum(part.file_size for part in archive.infolist()), limits.TABLE_BYTES)
        for part in archive.infolist():
            if "worksheets/" in part.filename.lower():
                with archive.open(part) as stream:
                    _check_extent(path, stream.read(part.file_size))


def _check_extent(path: Path, sheet: bytes) -> None:
    names, rows = {b"A"}, 0
    for cell in _FILLED_CELL.finditer(sheet):
        names.add(cell[1])
        rows = max(rows, int(cell[2]))
    last = max(names, key=_column_number)
    if rows * _column_number(last) > limits.WORKBOOK_CELLS:
        raise PointjuryError(
            f"{path} has a sheet that reaches to row {rows} and column {last.decode()}, over the limit of "
            f"{limits.WORKBOOK_CELLS:,} cells. Delete any stray cell there, or save a large table as CSV."
        )


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _records(path: Path, sheet: CalamineSheet) -> Records:
    cells: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    _fill_merged(path, cells, sheet.merged_cell_ranges)
    first = sheet.start[1] if sheet.start else 0
    filled = {line: row[first:] for line, row in enumerate(cells, 1) if row.count("") < len(row)}
    records = Records.of(path, [list(map(_text, row)) for row in filled.values()], list(filled))
    return records.without_blanks()


def _fill_merged(path: Path, cells: list[list[Any]], ranges: list[tuple[_Corner, _Corner]]) -> None:
    among_numbers = cache(lambda row: any(isinstance(cell, int | float) for cell in cells[row]))
    filled = 0
    for (top, left), (bottom, right) in ranges:
        if top < len(cells) and left < len(cells[top]) and left <= right:
            # A title or a heading that spans columns stays one cell, as it would in a CSV file.
            end = min(right + 1, len(cells[top])) if among_numbers(top) else left + 1
            rows = cells[top : bottom + 1]
            filled += len(rows) * (end - left)
            if filled > len(cells) * len(cells[top]):
                raise PointjuryError(f"{path} has merged cells that overlap. Save the table as CSV.")
            for row in rows:
                row[left:end] = [cells[top][left]] * (end - left)


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return unicodedata.normalize("NFC", str(getattr(cell, "value", cell))).strip()  # An error has a value.
