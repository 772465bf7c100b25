"""PLY. Rows of fixed size are read in one piece; plyfile, which reads value by value, takes the rest."""

import io
import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pointjury.clouds.formats.faults import COPY_AGAIN, Malformed, check_count, check_promise
from pointjury.clouds.formats.fields import Fields, columns_of, named_fields
from pointjury.clouds.formats.numbers import as_declared, parse_rows, with_newlines
from pointjury.limits import MIB

BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
TYPES = {
    **{"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"},
    **{"half": "f2", "float": "f4", "double": "f8", "float16": "f2", "float32": "f4", "float64": "f8"},
    **{f"{sign}int{8 * size}": f"{sign or 'i'}{size}" for sign in ("", "u") for size in (1, 2, 4, 8)},
}


@dataclass
class Element:
    name: str
    count: int
    types: dict[str, np.dtype] = field(default_factory=dict)
    lists: dict[str, np.dtype] = field(default_factory=dict)  # The type of each list property's length.


@dataclass
class Header:
    encoding: str
    elements: list[Element]
    vertex: Element
    lines: int
    size: int
    colour_bits: int | None


def read_ply(path: Path) -> Fields:
    with path.open("rb") as stream:
        header = _read_header(stream.read(MIB))
        vertex, body_size = header.vertex, path.stat().st_size - header.size
        text = header.encoding == "ascii"
        sizes = [2 if text else vertex.lists.get(name, kind).itemsize for name, kind in vertex.types.items()]
        check_promise(vertex.count, (body_size + text) // sum(sizes))
        stream.seek(header.size)
        body = stream.read(body_size)
    return _read_text(header, with_newlines(body)) if text else _read_binary(header, body)


def _read_header(start: bytes) -> Header:
    opening = re.match(rb"(?:\xef\xbb\xbf)?\s*ply[ \t]*(\r\n|\r|\n)", start, re.IGNORECASE)
    if opening is None:
        raise Malformed(
            "is not a PLY file: it does not start with `ply`. Check its name and where it came from."
        )
    # After a header with old Mac line ends, a newline byte is already data.
    newline = rb"\r" if opening[1] == b"\r" else rb"\r?\n"
    end = re.search(rb"[\r\n][ \t]*end_header[ \t]*(?:" + newline + rb"|\Z)", start)
    if end is None:
        raise Malformed(f"is truncated: its header has no `end_header` line. {COPY_AGAIN}")
    encoding, bits = "", None
    elements: list[Element] = []
    lines = start[: end.end()].splitlines()
    has_y = any(line.split()[::2] == [b"property", b"y"] for line in lines)  # Then a capital Y is luma.
    for number, line in enumerate(lines[1:-1], 2):
        words = line.decode("latin-1").lower().split()
        if has_y and line.split()[::2] == [b"property", b"Y"]:
            words[2] = "luma"
        match words:
            case ["comment", "colour_bits" | "color_bits", depth] if depth in map(str, range(8, 17)):
                bits = int(depth)
            case [] | ["ply" | "comment" | "obj_info", *_]:
                pass
            case ["format", name, *_] if name in BYTE_ORDERS:
                encoding = name
            case ["element", name, count] if count.isdecimal() and len(count) < 100:
                elements.append(Element(name, int(count)))
            case ["property", kind, name] if elements and kind in TYPES and name not in elements[-1].types:
                elements[-1].types[name] = np.dtype(BYTE_ORDERS.get(encoding, "=") + TYPES[kind])
            case ["property", "list", length, kind, name] if elements and {length, kind} <= TYPES.keys():
                elements[-1].types[name] = np.dtype(BYTE_ORDERS.get(encoding, "=") + TYPES[kind])
                elements[-1].lists[name] = np.dtype(BYTE_ORDERS.get(encoding, "=") + TYPES[length])
            case _:
                shown = line[:60].decode(errors="replace")
                raise Malformed(f"has {shown!r} on line {number}, which is not PLY. Correct that line.")
    vertex = next((element for element in elements if element.name == "vertex" and element.types), None)
    if not encoding or vertex is None:
        raise Malformed(f"has no `{'element vertex' if encoding else 'format'}` in its header. {COPY_AGAIN}")
    filled = [element for element in elements if element is vertex or (element.count and element.types)]
    return Header(encoding, filled, vertex, len(lines), end.end(), bits)


def _read_text(header: Header, body: bytes) -> Fields:
    vertex, first_line = header.vertex, header.lines + 1
    if len(header.elements) > 1:
        lines = [line for line in body.split(b"\n") if line.strip()]
        if len(lines) < sum(element.count for element in header.elements):
            raise Malformed(f"is truncated: it has fewer lines than its header promises. {COPY_AGAIN}")
        before = sum(element.count for element in header.elements[: header.elements.index(vertex)])
        body, first_line = b"\n".join(lines[before : before + vertex.count]), first_line + before
    if vertex.lists:
        return _read_slowly(header, [vertex], body)
    table = parse_rows(body, len(vertex.types), first_line)
    check_count(vertex.count, len(table))
    columns = dict(zip(vertex.types, table.T, strict=True))
    for name, kind in vertex.types.items():
        if name in ("rgb", "rgba") or (kind.kind != "f" and name not in ("x", "y", "z")):
            typed = columns[name].astype(kind)
            if kind.kind == "f" or (typed == columns[name]).all():
                columns[name] = typed
    fields = named_fields(columns, header.colour_bits)
    if len(table) and all(vertex.types.get(axis) == np.float32 for axis in "xyz"):
        fields = fields._replace(points=as_declared(fields.points))
    return fields


def _read_binary(header: Header, body: bytes) -> Fields:
    offset, vertices = 0, np.empty(0)
    for element in header.elements:
        rows = _uniform_rows(element, body, offset)
        if rows is None:
            return _read_slowly(header, header.elements, body)
        vertices = rows if element is header.vertex else vertices
        offset += rows.nbytes
    if len(header.elements) == 1 and body[offset:].strip(b"\0\r\n "):
        check_count(len(vertices), len(body) // vertices.itemsize)
    return named_fields(columns_of(vertices), header.colour_bits)


def _uniform_rows(element: Element, body: bytes, offset: int) -> np.ndarray | None:
    """An element's rows if each list is as long in all of them as in the first, as in a triangle mesh."""
    layout: list[tuple] = []
    place = offset
    for name, kind in element.types.items():
        if name not in element.lists:
            layout.append((name, kind))
            place += kind.itemsize
            continue
        if place + element.lists[name].itemsize > len(body):
            return None
        length = np.frombuffer(body, element.lists[name], 1, place)[0]
        if not 0 <= length <= 255:
            return None
        layout += [(f"{name} length", element.lists[name]), (f"{name} items", kind, (int(length),))]
        place += element.lists[name].itemsize + int(length) * kind.itemsize
    if offset + element.count * (place - offset) > len(body):
        return None
    rows = np.frombuffer(body, layout, element.count, offset)
    uniform = all((rows[f"{name} length"] == rows[f"{name} length"][:1]).all() for name in element.lists)
    return rows if uniform else None


def _read_slowly(header: Header, elements: list[Element], body: bytes) -> Fields:
    from plyfile import PlyData, PlyParseError

    truncated = Malformed(f"is truncated or damaged: its data does not match its header. {COPY_AGAIN}")
    if sum(element.count * len(element.types) for element in elements) > len(body):
        raise truncated
    lines = ["ply", f"format {header.encoding} 1.0"]
    for element in elements:
        lines.append(f"element {element.name} {element.count}")
        for name, kind in element.types.items():
            length = f"list {element.lists[name].name} " if name in element.lists else ""
            lines.append(f"property {length}{kind.name} {name}")
    try:
        with warnings.catch_warnings(action="ignore"):  # NumPy warns of each empty list.
            data = PlyData.read(io.BytesIO("\n".join([*lines, "end_header\n"]).encode() + body), mmap=False)
    except PlyParseError as error:
        raise truncated from error
    return named_fields(columns_of(data["vertex"].data), header.colour_bits)
