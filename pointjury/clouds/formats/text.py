"""XYZ and PTS tables, and the vertices of OBJ and OFF meshes."""

import re
from pathlib import Path

import numpy as np

from pointjury.clouds.formats.faults import COPY_AGAIN, Malformed, check_count, check_promise
from pointjury.clouds.formats.fields import AXES, Fields, named_fields, plain_name, unnamed_fields
from pointjury.clouds.formats.numbers import is_number, parse_rows, with_newlines
from pointjury.files import read_text
from pointjury.limits import TABLE_BYTES

SEPARATORS = bytes.maketrans(b',;|"', b"    ")
DECIMAL_COMMAS = bytes.maketrans(b',;|"', b".   ")
MOST_TITLE_LINES = 1000
# Not `1.#INF`, nor a spreadsheet's `#N/A` or `#DIV/0!`, which stand where a number should.
COMMENT = re.compile(rb"(?:(?<!\d\.)#(?!N/A|[A-Z/0]+[!?])|//)[^\n]*")


def read_xyz(path: Path) -> Fields:
    """A point a line. Above may be a title, column names, and PTS's count of the points that follow."""
    suffix = path.suffix.lower()
    lines = _read_bytes(path).split(b"\n", MOST_TITLE_LINES)
    top = lines[:MOST_TITLE_LINES]
    first = next((i for i, line in enumerate(top) if _is_point(line)), None)
    if first is None:
        raise Malformed("has no line with x, y and z as numbers. Check that it is the right file.")
    body = _without_comments(b"\n".join(lines[first:]))
    body, width, labels = _plain_numbers(body)
    above = [words for line in top[:first] if (words := _without_units(line).translate(SEPARATORS).split())]
    _refuse_broken_row(above, width)
    counts = [int(words[0]) for words in above[-2:] if len(words) == 1 and words[0].isdigit()][-1:]
    if suffix == ".pts" and counts:  # Each further scan in the file starts with a count of its own.
        check_promise(counts[0])
        counts += map(int, re.findall(rb"\n *(\d+) *(?=\n)", body))
        body = re.sub(rb"\n *\d+ *(?=\n)", b"\n", body) if len(counts) > 1 else body
    table = parse_rows(body, width, first + 1)
    if counts and suffix == ".pts":
        check_count(sum(counts), len(table))
    if names := _column_names(top[:first], top[first], width, labels):
        return named_fields(dict(zip(names, table.T, strict=True)))
    if width == 6 and suffix == ".xyzrgb":
        return Fields(table[:, :3], colours=table[:, 3:])
    if width == 6 and suffix == ".xyzn":
        return Fields(table[:, :3], normals=table[:, 3:])
    return unnamed_fields(table, intensity_first=suffix == ".pts")


def read_obj(path: Path) -> Fields:
    """Every `v` line once. Mesh libraries repeat vertices along seams and drop those that no face uses."""
    lines = re.findall(rb"^[ \t]*v[ \t]([^\n#]*)|\n", _read_bytes(path), re.MULTILINE)
    vertices = [line for line in lines if line]
    widths = {len(line.split()) for line in vertices} or {3}
    if min(widths) < 3:
        raise Malformed(f"is truncated or damaged: a `v` line has fewer than three numbers. {COPY_AGAIN}")
    width = 6 if min(widths) >= 6 else 3
    if widths != {width}:  # A weight or an alpha, or colour on some vertices only.
        lines = [b" ".join(line.split()[:width]) for line in lines]
    table = parse_rows(b"".join(line or b"\n" for line in lines), width)
    return Fields(table[:, :3], table[:, 3:] if width == 6 else None)


def read_off(path: Path) -> Fields:
    text = _without_comments(_read_bytes(path))
    # ModelNet glues the counts to the keyword, as in `OFF700 664 0`.
    header = re.match(
        rb"\s*+(?:(?:ST)?(C?)(N?)OFF)?\s*+(\d{1,99})[ \t]+(\d{1,99})[^\n]*\n?", text, re.IGNORECASE
    )
    if header is None:
        raise Malformed("is not an OFF file: it does not start with `OFF` and its counts. Check its name.")
    coloured, has_normals, count, faces = header[1], header[2], int(header[3]), int(header[4])
    lines = [line for line in text[header.end() :].split(b"\n") if line.strip()]
    check_promise(count, len(lines))
    if len(lines) < count + faces:
        raise Malformed(f"is truncated: it has fewer lines than its header promises. {COPY_AGAIN}")
    if count == 0:
        return Fields(np.empty((0, 3)))
    colour = 6 if has_normals else 3
    width = max(len(lines[0].split()), colour + 3 * bool(coloured))
    table = parse_rows(b"\n".join(lines[:count]), width, header[0].count(b"\n") + 1)
    colours = table[:, colour : colour + 3] if coloured else None
    return Fields(table[:, :3], colours, table[:, 3:6] if has_normals else None)


def _read_bytes(path: Path) -> bytes:
    text = path.read_bytes()
    is_plain = text.isascii() and b"\0" not in text  # Such a file may be far larger than any table.
    return with_newlines(text if is_plain else read_text(path, TABLE_BYTES).encode())


def _plain_numbers(body: bytes) -> tuple[bytes, int, int]:
    """The lines with only spaces between numbers, the numbers a line, and the words cut from the first."""
    first_line = body[:4096].partition(b"\n")[0]
    decimal_commas = _has_decimal_commas(first_line)
    quoted = b"".join(first_line.split(b'"')[1::2])
    if (b"," in body and b"." in body) if decimal_commas else b"," in quoted:
        raise Malformed(
            "has commas that could mark decimals or thousands. Save it with decimal points and nothing else."
        )
    body = body.translate(DECIMAL_COMMAS if decimal_commas else SEPARATORS)
    rows = [words for line in body[:4096].split(b"\n") if (words := line.split())][:2]
    # Words after the numbers are labels, if both of the first two rows have them there.
    widths = {next((i for i, word in enumerate(row) if not is_number(word)), len(row)) for row in rows}
    width = widths.pop() if len(widths) == 1 else len(rows[0])
    if width < len(rows[0]):
        body = b"\n".join(b" ".join(line.split()[:width]) for line in body.split(b"\n"))
    return body, width, len(rows[0]) - width


def _column_names(above: list[bytes], first_row: bytes, width: int, labels: int) -> list[str] | None:
    """Of the `width` columns of numbers, from a line `above` them. `labels` columns of words follow those.

    Names that do not fit the numbers are passed over only if that cannot take another column for x.
    """
    doubtful = False
    for line in map(_without_units, reversed(above)):
        words = line.translate(SEPARATORS).split()
        # Between separators, a name may hold spaces, and its column may be empty.
        mark = next((mark for mark in (b";", b"|", b"\t") if mark in line), b",")
        cells = zip(line.split(mark), first_row.split(mark), strict=False)
        for typed in (words, [name for name, cell in cells if cell.strip(b' "')]):
            names = [name for word in typed if plain_name(name := word.decode("latin-1").strip(' "'))]
            if len(names) == width + labels and set(AXES) <= set(map(plain_name, names[:width])):
                return names[:width]
        listed = line.split(b":", 1)[-1].translate(SEPARATORS).decode("latin-1").split()
        plain = tuple(filter(None, map(plain_name, listed)))
        doubtful = doubtful or (set(AXES) <= set(plain) and plain[:3] != AXES)
    if doubtful and width > 3:
        raise Malformed(f"has {width} numbers a point, which its names do not match. Name each in one word.")
    return None


def _without_comments(text: bytes) -> bytes:
    return COMMENT.sub(b"", text) if b"#" in text or b"/" in text else text


def _without_units(line: bytes) -> bytes:
    return re.sub(rb"\([^()]*\)|\[[^][]*\]", b"", line)


def _is_point(line: bytes) -> bool:
    words = _without_comments(line).translate(SEPARATORS).split()
    return len(words) >= 3 and all(map(is_number, words[:3]))


def _has_decimal_commas(line: bytes) -> bool:
    """Commas are decimal where something else parts three numbers, as in `1,5;2;3` but not `1, 5, 2`."""
    words = re.findall(rb'[^\s;|"]+', line)
    return len(words) >= 3 and all(word == word.strip(b",") for word in words)


def _refuse_broken_row(above: list[list[bytes]], width: int) -> None:
    """A first point with a slip in it must not pass for a title."""
    for words in above:
        numbers = sum(map(is_number, words))
        if numbers >= max(2, width - 1) and len(words) - numbers <= 1 and not COMMENT.match(words[0]):
            shown = b" ".join(words)[:60].decode(errors="replace")
            raise Malformed(
                f"starts with {shown!r}, which is not a whole point. Correct or remove that line."
            )
