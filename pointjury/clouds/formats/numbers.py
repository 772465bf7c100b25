"""Lines of numbers, as the text formats hold them."""

import io
import math
import re

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.formats.fields import COPY_AGAIN, Malformed
from pointjury.clouds.kernels import kernel
from pointjury.clouds.precision import needs_float64

SPACE, TAB, NEWLINE, PLUS, MINUS, POINT, ZERO, NINE, LETTER_E = b" \t\n+-.09e"
POWERS = np.array([float(10**exponent) for exponent in range(23)])
# Below this size NumPy alone takes no time, and the kernel need not be loaded or compiled.
SMALL = 1 << 16


def with_newlines(text: bytes) -> bytes:
    """Windows and old Mac line ends as plain newlines."""
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def parse_rows(text: bytes, width: int, first_line: int = 1) -> NDArray[np.float64]:
    """Rows of `width` numbers between spaces, blank lines aside. `first_line` numbers lines in messages."""
    if len(text) > SMALL and (table := _parse_quickly(text, width)) is not None:
        return table
    if not text.strip():
        return np.empty((0, width))
    # Microsoft's C library spells NaN and infinity in ways of its own.
    text = (
        re.sub(rb"1\.#(QNAN|IND|INF)\d*|nan\(ind\)", b"nan", text) if b"#" in text or b"(" in text else text
    )
    try:
        table = np.loadtxt(io.BytesIO(text), ndmin=2, comments=None, encoding="latin-1")
        if table.shape[1] == width:
            return table
    except ValueError:
        pass
    raise Malformed(_first_fault(text, width, first_line))


def as_declared(points: np.ndarray) -> np.ndarray:
    """Round to float32, unless the text has digits that matter: some tools call UTM coordinates `float`."""
    rounded = points.astype(np.float32)
    finite = points if np.isfinite(points).all() else points[np.isfinite(points).all(axis=1)]
    if len(finite) and needs_float64(finite) and not np.allclose(rounded, points, 5e-9, 0, equal_nan=True):
        return points
    return rounded


def is_number(word: bytes) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return b"_" not in word


def _first_fault(text: bytes, width: int, first_line: int) -> str:
    lines = text.rstrip().split(b"\n")
    for number, line in enumerate(lines, first_line):
        words = line.split()
        if 0 < len(words) < width and number == first_line + len(lines) - 1:
            return f"is truncated: line {number} has {len(words)} of its {width} values. {COPY_AGAIN}"
        for word in words:
            if not is_number(word):
                shown = word[:30].decode(errors="replace")
                return (
                    f"has {shown!r} on line {number}, where a number should be. Correct or remove that line."
                )
        if words and len(words) != width:
            return f"has {len(words)} values on line {number}, not {width}. Correct or remove that line."
    return f"does not hold rows of {width} numbers. {COPY_AGAIN}"


def _parse_quickly(text: bytes, width: int) -> NDArray[np.float64] | None:
    """The table, or None if it is faulty or has too many unusual numbers, which NumPy then reads."""
    table = np.empty(((len(text) + 1) // (2 * width), width))  # Rows that are never written take no memory.
    unusual = np.zeros((len(text) // 200 + 16, 3), np.int64)
    rows = _parse_words(np.frombuffer(text, np.uint8), POWERS, table, unusual)
    if rows < 0:
        return None
    for cell, start, end in unusual[unusual[:, 2] > 0].tolist():
        if not is_number(text[start:end]):
            return None
        table.flat[cell] = float(text[start:end])
    return table[:rows]


@kernel
def _parse_words(text: np.ndarray, powers: np.ndarray, table: np.ndarray, unusual: np.ndarray) -> int:
    """Fill `table` and return its rows, or -1. A word left for Python goes in `unusual`: cell, start, end."""
    i = row = column = left = 0
    size, width = len(text), table.shape[1]
    while i <= size:
        if i == size or text[i] == NEWLINE:
            if column != 0 and column != width:
                return -1
            row, column, i = row + (column > 0), 0, i + 1
        elif _is_gap(text[i]):
            i += 1
        elif column == width or row == len(table) or left == len(unusual):
            return -1
        else:
            start = i
            table[row, column], i = _read_decimal(text, i, powers)
            if math.isnan(table[row, column]) or (i < size and not _is_gap(text[i])):
                while i < size and not _is_gap(text[i]):
                    i += 1
                unusual[left, 0], unusual[left, 1], unusual[left, 2] = row * width + column, start, i
                left += 1
            column += 1
    return row


@kernel
def _read_decimal(text: np.ndarray, i: int, powers: np.ndarray) -> tuple[float, int]:
    """A number and its end, or NaN unless one operation on two exact floats rounds it correctly."""
    negative = text[i] == MINUS
    start = i + (negative or text[i] == PLUS)
    digits, i = _read_digits(text, start, 0.0)
    count, exponent = i - start, 0
    if i < len(text) and text[i] == POINT:
        start = i + 1
        digits, i = _read_digits(text, start, digits)
        count, exponent = count + i - start, start - i
    if i + 1 < len(text) and text[i] | 32 == LETTER_E:
        sign = -1 if text[i + 1] == MINUS else 1
        start = i + 1 + (text[i + 1] == MINUS or text[i + 1] == PLUS)
        power, i = _read_digits(text, start, 0.0)
        if i == start or power > 400:
            return math.nan, i
        exponent += sign * int(power)
    if count == 0 or digits >= 2.0**53 or abs(exponent) >= len(powers):
        return math.nan, i
    value = digits / powers[-exponent] if exponent < 0 else digits * powers[exponent]
    return -value if negative else value, i


@kernel
def _is_gap(byte: int) -> bool:
    return byte == SPACE or TAB <= byte <= NEWLINE


@kernel
def _read_digits(text: np.ndarray, i: int, value: float) -> tuple[float, int]:
    while i < len(text) and ZERO <= text[i] <= NINE:
        value = value * 10 + (text[i] - ZERO)
        i += 1
    return value, i
