"""What commands share: a few parameters, JSON or a table on standard output, notes on standard error."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    import pandas as pd

Study = Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print strict JSON and nothing else.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same numbers.")]


def print_json(value: Any) -> None:
    """Print `value`, with null for an undefined or infinite number, and a DataFrame as a list of rows."""
    from pydantic_core import to_json

    typer.echo(to_json(value, indent=2, ensure_ascii=True, inf_nan_mode="null", fallback=_plain).decode())


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]], numbers: str = ".6g") -> None:
    """Print aligned columns, with floats in the format `numbers`.

    No cell is cut to fit the terminal, since a cut number is a wrong one.
    """
    from tabulate import tabulate

    cells = [[_cell(value, numbers) for value in row] for row in rows]
    typer.echo(tabulate(cells, header, disable_numparse=True))


def print_frame(frame: "pd.DataFrame", numbers: str) -> None:
    print_table(list(frame.columns), frame.itertuples(index=False), numbers)


def comma_separated(text: str) -> list[str]:
    """The names in an option such as A,B."""
    return [name.strip() for name in text.split(",") if name.strip()]


def note(text: str) -> None:
    typer.echo(text, err=True)


def _cell(value: Any, numbers: str) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "-"
    return format(value, numbers) if isinstance(value, float) else str(value)


def _plain(value: Any) -> Any:
    """A DataFrame, or one of NumPy's arrays and numbers, in Python's own types."""
    return value.to_dict("records") if hasattr(value, "to_dict") else value.tolist()
