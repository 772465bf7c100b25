"""Numbers as people write them in tables: decimal commas, thousands marks, typographic signs."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

MISSING = frozenset({"", "-", "–", "—", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"})

_PLAIN = re.compile(r"[+-]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?|inf|infinity)")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '’])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d*)?")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")  # 1,234 is about one, or over a thousand.


class Marks(NamedTuple):
    """The marks that some cells, beyond doubt, use for decimals and for thousands."""

    decimal: frozenset[str] = frozenset()
    thousands: frozenset[str] = frozenset()

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Marks":
        decimal, thousands = set(), set()
        for cell in map(_tidy, cells):
            if _EITHER.fullmatch(cell):
                continue
            if _PLAIN.fullmatch(cell):
                decimal.add("," if "," in cell else "." if "." in cell else "")
            elif grouped := _GROUPED.fullmatch(cell):
                thousands.add(grouped[1])
                decimal.add(grouped[2] or "")
        return cls(frozenset(decimal - {""}), frozenset(thousands))


def is_number(cell: str) -> bool:
    cell = _tidy(cell)
    return bool(_PLAIN.fullmatch(cell) or _GROUPED.fullmatch(cell))


def parse_number(cell: str, marks: Marks) -> float:
    """The value, or nan for a missing one. A ValueError completes the sentence "This cell ..."."""
    cell = _tidy(cell)
    if cell in MISSING:
        return math.nan
    if either := _EITHER.fullmatch(cell):
        mark = either[1]
        decimal = mark in (marks.decimal or ".")
        if decimal == (mark in marks.thousands):
            raise ValueError(
                f"could mean {cell.replace(mark, '.')}0 or {cell.replace(mark, '')}. Write one of those"
            )
        return float(cell.replace(mark, "." if decimal else ""))
    if _PLAIN.fullmatch(cell):
        return float(cell.replace(",", "."))
    if grouped := _GROUPED.fullmatch(cell):
        return float(cell.replace(grouped[1], "").replace(",", "."))
    raise ValueError("is not a number. Write a plain one, such as -1.5, without a unit")


def _tidy(cell: str) -> str:
    if not cell.isascii():
        # Full-width digits and narrow spaces become plain ones. Powers must not: 10² is not 102.
        cell = "".join(
            c if unicodedata.category(c) == "No" else unicodedata.normalize("NFKC", c) for c in cell
        )
        cell = cell.replace("−", "-").replace("∞", "inf")
    return cell.lower()
