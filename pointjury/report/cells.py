"""Numbers and lists as a paper prints them."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

BLANK = "–"

_NUMERIC = re.compile(r"(?:[<>≤≥] )?[−+\[(]*(?:[\d∞–][\d.,%∞ −–()\[\]/*†e+-]*)?")


def number(value: float, decimals: int = 2) -> str:
    if value is None or value is pd.NA or math.isnan(value):
        return BLANK
    text = "∞" if math.isinf(value) else f"{abs(value):.{decimals}f}"
    return f"−{text}" if value < 0 and text.strip("0.") else text


def significant(value: float, digits: int = 3) -> str:
    """For values of any size, such as a metric's."""
    if not math.isfinite(value) or value == 0:
        return number(value, 0)
    power = math.floor(math.log10(abs(value)))
    if -4 <= power < 9:
        return number(value, max(0, digits - 1 - power))
    return f"{value:.{digits - 1}e}".replace("-", "−")


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else number(value, 3)


def p_clause(value: float) -> str:
    """For a sentence: "p < 0.001" or "p = 0.032"."""
    return ("p < 0.001" if value < 0.001 else f"p = {number(value, 3)}").replace(" ", "\N{NO-BREAK SPACE}")


def interval(low: float, high: float, decimals: int = 2) -> str:
    return BLANK if pd.isna(low) and pd.isna(high) else f"[{number(low, decimals)}, {number(high, decimals)}]"


def percent(value: float, decimals: int = 1) -> str:
    """A change, with its sign."""
    text = number(value, decimals)
    return text if pd.isna(value) else f"{'+' if value > 0 and text.strip('0.') else ''}{text}%"


def span(values: Iterable[Any], printed: Callable[[Any], str]) -> str:
    """From the least to the greatest, as "2 to 5", or one of them if they print alike."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys([printed(ordered[0]), printed(ordered[-1])]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], most: int = 12, last: str = "and") -> str:
    """Names as "a, b and c"."""
    words = list(names)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} others"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def titled(rows: pd.DataFrame, *keys: str) -> dict[str, Any]:
    """Columns that are printed as they are, under their own names."""
    return {key.replace("_", " ").capitalize(): rows[key] for key in keys}


def cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return BLANK
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return significant(float(value)) if isinstance(value, float | np.floating) else str(value)


def printed_table(table: pd.DataFrame) -> tuple[list[str], list[list[str]], list[bool]]:
    """The header, the rows and whether each column is aligned as numbers. Blank columns are left out."""
    rows = [[cell(value) for value in row] for row in table.to_numpy(object)]
    distinct = [{row[i] for row in rows} for i in range(table.shape[1])]
    kept = [i for i, texts in enumerate(distinct) if not rows or texts - {"", BLANK}]
    numeric = [all(map(_NUMERIC.fullmatch, distinct[i])) for i in kept]
    return [str(table.columns[i]) for i in kept], [[row[i] for i in kept] for row in rows], numeric
