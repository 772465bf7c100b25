"""Lines of numbers, as the text formats hold them."""

import io
import re

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.formats.faults import COPY_AGAIN, Malformed
from pointjury.clouds.precision import needs_float64


def with_newlines(text: bytes) -> bytes:
    """Windows and old Mac line ends as plain newlines."""
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def parse_rows(text: bytes, width: int, first_line: int = 1) -> NDArray[np.float64]:
    """Rows of `width` numbers between spaces, blank lines aside. `first_line` numbers lines in messages."""
    if not text or text.isspace():
        return np.empty((0, width))
    if b"#" in text or b"(" in text:  # Microsoft's C library spells NaN and infinity in ways of its own.
        text = re.sub(rb"1\.#(QNAN|IND|INF)\d*|nan\(ind\)", b"nan", text)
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
