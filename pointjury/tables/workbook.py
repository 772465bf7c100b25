"""The rows of an Excel or OpenDocument workbook."""

import unicodedata
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pointjury import limits
from pointjury.errors import PointjuryError
from pointjury.tables.layout import Records, expected_names

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # A zip, as .xlsx and .ods are, and .xls.


def is_workbook(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) in _SIGNATURES


def read_sheet(path: Path, expect: Sequence[str]) -> tuple[Records, list[str]]:
    """The first visible sheet with the most of the expected columns, and a sentence if there are others."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        _check_size(path)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            sheets = {
                sheet.name: _records(book.get_sheet_by_name(sheet.name, load_merged_cells=True))
                for sheet in book.sheets_metadata
                if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise PointjuryError(
            f"{path} is not a workbook that can be read ({error}). Save the table as .xlsx or CSV."
        ) from None
    filled = [name for name, records in sheets.items() if records.rows]
    if not filled:
        return Records([], []), []
    best = max(
        filled, key=lambda name: (max(expected_names(sheets[name].rows, expect)), len(sheets[name].rows) > 1)
    )
    others = ", ".join(f"'{name}'" for name in filled if name != best)
    return sheets[best], [f"The sheet '{best}' was read, and not {others}."] if others else []


def _check_size(path: Path) -> None:
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist())
    if size > limits.TABLE_BYTES:
        raise PointjuryError(
            f"{path} unpacks to over the limit of {limits.TABLE_BYTES // limits.MIB} MiB. "
            "Check that it is the right file."
        )


def _records(sheet: "CalamineSheet") -> Records:
    from python_calamine import MergedCellsNotSupported

    cells: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            if top < len(cells) and left < len(cells[top]):
                # A title or a heading that spans columns stays one cell, as it would in a CSV file.
                among_numbers = any(isinstance(cell, int | float) for cell in cells[top])
                end = min(right + 1, len(cells[top])) if among_numbers else left + 1
                for row in cells[top : bottom + 1]:
                    row[left:end] = [cells[top][left]] * (end - left)
    first = sheet.start[1] if sheet.start else 0
    rows = {line: list(map(_text, row[first:])) for line, row in enumerate(cells, 1)}
    lines = [line for line, row in rows.items() if any(row)]
    return Records([rows[line] for line in lines], lines)


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return unicodedata.normalize("NFC", str(getattr(cell, "value", cell))).strip()  # An error has a value.
