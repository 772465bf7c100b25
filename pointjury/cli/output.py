"""What commands print: strict JSON or a table on standard output, notes on standard error."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer

JsonFlag = Annotated[bool, typer.Option("--json", help="Print strict JSON and nothing else.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same numbers.")]


def print_json(value: Any) -> None:
    """Print `value` with null for every undefined or infinite number."""
    typer.echo(json.dumps(_strict(value), indent=2, allow_nan=False, default=str))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print aligned columns. No cell is cut to fit the terminal, since a cut number is a wrong one."""
    from tabulate import tabulate

    cells = [[_cell(value) for value in row] for row in rows]
    typer.echo(tabulate(cells, header, disable_numparse=True))


def short(value: Any) -> Any:
    """A float to three significant digits. Anything else stays as it is."""
    return f"{value:.3g}" if isinstance(value, float) and value == value else value


def comma_separated(text: str) -> list[str]:
    """The names in an option such as A,B."""
    return [name.strip() for name in text.split(",") if name.strip()]


def note(text: str) -> None:
    typer.echo(text, err=True)


def _cell(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "-"
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def _strict(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
