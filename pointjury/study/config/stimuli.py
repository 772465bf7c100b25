"""stimuli.csv: which cloud is which source under which condition."""

import difflib
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pointjury.errors import PointjuryError
from pointjury.study.build.manifest import REFERENCE
from pointjury.tables import Table, name_key, read_table, write_rows

REQUIRED = ("source", "condition", "path")
OPTIONAL = ("group", "codec", "bitstream", "bpp", "peak", "up", "colour", "frame_rate", "point_size", "label")
NUMBERS = ("bpp", "peak", "frame_rate", "point_size")
OWN_COLUMNS = ("color", "points", "point_count", "labels", "frame", "frames")  # Near ours, but no mistakes.
UP_AXES = {sign + axis: sign.strip("+") + axis for sign in ("", "+", "-") for axis in "xyz"}
COLOUR = dict.fromkeys(("on", "yes", "true", "1"), True) | dict.fromkeys(("off", "no", "false", "0"), False)

T = TypeVar("T")


@dataclass(frozen=True)
class Stimulus:
    condition: str
    codec: str
    path: str  # As typed: relative to the study, or absolute.
    bitstream: str | None = None
    bpp: float | None = None
    point_size: float | None = None  # In pixels, in place of study.toml's.


@dataclass(frozen=True)
class Source:
    name: str
    reference: Stimulus
    stimuli: tuple[Stimulus, ...]  # Without the reference.
    group: str = "all"
    peak: float | None = None
    up: str = "y"
    colour: bool = True
    frame_rate: float | None = None  # Of a sequence, in place of study.toml's.

    @property
    def clouds(self) -> tuple[Stimulus, ...]:
        return (self.reference, *self.stimuli)


def read_stimuli(path: Path) -> list[Source]:
    """The sources in the order of the file. What holds for a whole source may stand on any of its rows."""
    table = read_table(path, expect=REQUIRED)
    _check_header(table)
    if not len(table):
        raise PointjuryError(f"{path} lists no clouds. Add a row for each reference and each decoded cloud.")
    stimuli = _stimuli(table)
    rows_of: dict[str, list[int]] = {}
    for row, name in enumerate(table.labels("source", required=True)):
        rows_of.setdefault(name, []).append(row)
    of_source: dict[str, list[Any]] = {
        "group": _labels(table, "group"),
        "peak": _positive(table, "peak"),
        "up": _choices(table, UP_AXES, "up"),
        "colour": _choices(table, COLOUR, "colour", "color"),
        "frame_rate": _positive(table, "frame_rate"),
    }
    return [_source(table, name, rows, stimuli, of_source) for name, rows in rows_of.items()]


def _source(
    table: Table, name: str, rows: list[int], stimuli: list[Stimulus], of_source: dict[str, list[Any]]
) -> Source:
    """The source on these `rows`. `stimuli` and the columns `of_source` have an item for every row."""
    clouds: dict[str, Stimulus] = {}
    stated: dict[str, int] = {}  # The first row that fills each column.
    for row in rows:
        condition = stimuli[row].condition
        if condition in clouds:
            raise table.error(row, f"'{name}' has '{condition}' twice. Remove or rename one.")
        clouds[condition] = stimuli[row]
        for column, values in of_source.items():
            if values[row] is not None and values[row] != values[stated.setdefault(column, row)]:
                line = table.lines[stated[column]]
                raise table.error(
                    row, f"'{column}' differs from line {line}. Give one value for the whole source."
                )
    reference = clouds.pop(REFERENCE, None)
    if reference is None:
        raise table.error(rows[0], f"'{name}' has no reference. Add a row with the condition 'reference'.")
    if not clouds:
        raise table.error(rows[0], f"'{name}' has only a reference. Add its decoded clouds, or remove it.")
    settings = {column: of_source[column][row] for column, row in stated.items()}
    return Source(name, reference, tuple(clouds.values()), **settings)


def write_stimuli(path: Path, rows: list[dict[str, object]]) -> None:
    """Write rows keyed by column name, leaving out the optional columns that none of them fills."""
    write_rows(path, [*REQUIRED, *(name for name in OPTIONAL if any(row.get(name) for row in rows))], rows)


def _check_header(table: Table) -> None:
    """Columns of the user's own are welcome, but a mistyped one of ours would be ignored silently."""
    absent = [name for name in REQUIRED + OPTIONAL if not table.has(name)]
    for typed in table.header:
        close = difflib.get_close_matches(name_key(typed), absent, n=1, cutoff=0.74)
        if close and name_key(typed) not in OWN_COLUMNS:
            raise PointjuryError(
                f"{table.path} has a column '{typed}'. Write '{close[0]}', or give it a less similar name."
            )


def _stimuli(table: Table) -> list[Stimulus]:
    conditions = table.labels("condition", required=True)
    conditions = [REFERENCE if name.casefold() == REFERENCE else name for name in conditions]
    bitstreams = table.text("bitstream") if table.has("bitstream") else [""] * len(table)
    columns = (
        table.text("path", required=True),
        _labels(table, "codec"),
        bitstreams,
        _positive(table, "bpp"),
        _positive(table, "point_size"),
    )
    return [
        Stimulus(condition, codec or condition, _portable(path), _portable(bitstream) or None, bpp, size)
        for condition, path, codec, bitstream, bpp, size in zip(conditions, *columns, strict=True)
    ]


def _portable(path: str) -> str:
    return path.replace("\\", "/")


def _labels(table: Table, name: str) -> list[str | None]:
    return [label or None for label in table.labels(name)] if table.has(name) else [None] * len(table)


def _positive(table: Table, name: str) -> list[float | None]:
    values = table.numbers(name) if table.has(name) else [math.nan] * len(table)
    for row, value in enumerate(values):
        if value <= 0 or math.isinf(value):
            raise table.error(row, f"'{name}' is {value:g}. Write a number above zero, or leave it empty.")
    return [None if math.isnan(value) else value for value in values]


def _choices(table: Table, meanings: dict[str, T], *names: str) -> list[T | None]:
    column = table.find(*names)
    cells = [""] * len(table) if column is None else [cell.casefold() for cell in table.text(column)]
    for row, cell in enumerate(cells):
        if cell and cell not in meanings:
            raise table.error(row, f"'{names[0]}' is '{cell}'. Write one of: {', '.join(meanings)}.")
    return [meanings.get(cell) for cell in cells]
