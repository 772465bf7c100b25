"""The formats that a library decodes: PCD, LAS and LAZ, Draco and NPY."""

import io
import re
import struct
from pathlib import Path

import numpy as np

from pointjury.clouds.formats.faults import COPY_AGAIN, Malformed, check_count, check_promise
from pointjury.clouds.formats.fields import Fields, columns_of, named_fields, unnamed_fields
from pointjury.clouds.formats.numbers import as_declared, parse_rows, with_newlines
from pointjury.limits import MIB

MOST_COLUMNS = 32
LAS_RECORD_BYTES = 54
# LZF's longest match copies 264 bytes for the three that it takes.
LZF_BEST_RATIO = 88


def read_pcd(path: Path) -> Fields:
    from pypcd4 import MetaData, PointCloud

    data = path.read_bytes()
    end = re.search(rb"(?:^|[\r\n])DATA[ \t]+\w+[ \t]*(\r\n|\r|\n)", data[:MIB])
    if end is None:
        raise Malformed(f"is truncated or not a PCD file: its header has no DATA line. {COPY_AGAIN}")
    lines, body = data[: end.end()].decode("latin-1").splitlines(), data[end.end() :]
    # pypcd4 takes only version 0.7, whose header older files match but for the optional COUNT.
    ones = [f"COUNT{' 1' * (len(line.split()) - 1)}" for line in lines if line.startswith("FIELDS")]
    header = MetaData.parse_header([*ones, *(line for line in lines if not line.startswith("VERSION"))])
    check_promise(header.points, len(body) * LZF_BEST_RATIO // sum(header.count))
    if header.points == 0:
        return Fields(np.empty((0, 3)))
    layout = header.build_dtype()
    if header.data == "ascii":
        table = parse_rows(with_newlines(body), sum(header.count), len(lines) + 1)
        check_count(header.points, len(table))
        columns = zip(layout.names or (), table.T, strict=True)
        fields = named_fields(
            {name: v if name in ("x", "y", "z") else v.astype(layout[name]) for name, v in columns}
        )
        return fields._replace(points=as_declared(fields.points)) if layout["x"] == np.float32 else fields
    size = len(body) if header.data == "binary" else struct.unpack_from("<II", body)[1]
    check_promise(header.points, min(size, len(body) * LZF_BEST_RATIO) // layout.itemsize)
    rows = PointCloud.from_fileobj(io.BytesIO(header.compose_header().encode() + body)).pc_data  # type: ignore[arg-type]
    return named_fields(columns_of(rows))


def read_las(path: Path) -> Fields:
    import laspy

    _check_las_tables(path)
    if path.suffix.lower() == ".laz" and not laspy.LazBackend.Lazrs.is_available():
        raise Malformed("is LAZ, which needs another package. Run: pip install lazrs")
    # The parallel decoder aborts the process on a damaged chunk size.
    with laspy.open(path, read_evlrs=False, laz_backend=laspy.LazBackend.Lazrs) as reader:
        header, points, colours = reader.header, [np.empty((0, 3))], [np.empty((0, 3), np.uint16)]
        room = (path.stat().st_size - header.offset_to_point_data) // header.point_format.size
        check_promise(header.point_count, np.inf if header.are_points_compressed else max(room, 0))
        for chunk in reader.chunk_iterator(MIB):  # In pieces, so that a false count in LAZ allocates nothing.
            points.append(np.stack([chunk.x, chunk.y, chunk.z], axis=1))
            if "red" in header.point_format.dimension_names:
                colours.append(np.stack([chunk.red, chunk.green, chunk.blue], axis=1))
    check_count(header.point_count, sum(map(len, points)))
    rgb = np.concatenate(colours)
    # Several point formats have room for colour whether or not the scanner had a camera.
    return Fields(np.concatenate(points), rgb if rgb.any() else None)


def _check_las_tables(path: Path) -> None:
    """Given an absurd count of records, laspy reads on for hours. Given one of LAZ chunks, lazrs aborts."""
    size, chunks = path.stat().st_size, 0
    with path.open("rb") as stream:
        points_at, records, point_format = struct.unpack_from("<IIB", stream.read(105), 96)
        if point_format & 0x80 and points_at + 8 <= size:
            stream.seek(points_at)
            (table_at,) = struct.unpack("<q", stream.read(8))
            if 0 < table_at <= size - 8:
                stream.seek(table_at + 4)
                (chunks,) = struct.unpack("<I", stream.read(4))
    if not LAS_RECORD_BYTES * records <= points_at <= size or chunks > size:
        raise Malformed(f"is truncated or not a LAS file: its header does not fit its size. {COPY_AGAIN}")


def read_draco(path: Path) -> Fields:
    import DracoPy

    data = path.read_bytes()
    if data[:5] == b"DRACO" and data[7:8] == b"\0" and data[9:11] == b"\0\0":  # A cloud without metadata.
        check_promise(struct.unpack_from("<I", data, 11)[0])
    decoded = DracoPy.decode(data)
    points = np.asarray(decoded.points).reshape(-1, 3)

    def attribute(name: str) -> np.ndarray | None:
        values = np.asarray(getattr(decoded, name, None))
        fits = values.ndim == 2 and len(values) == len(points) and values.shape[1] >= 3
        return values[:, :3] if fits else None

    return Fields(points, attribute("colors"), attribute("normals"))


def read_npy(path: Path) -> Fields:
    # Mapping the file checks its header against its size, and never runs a pickle.
    array = np.lib.format.open_memmap(path, mode="r")
    check_promise(max(array.shape, default=0))
    if array.dtype.names:
        return named_fields(columns_of(np.array(array).ravel()))
    table = array[0] if array.ndim == 3 and len(array) == 1 else array
    if table.ndim != 2 or table.shape[1] > MOST_COLUMNS or table.dtype.kind not in "fiu":
        raise Malformed(
            f"holds an array of {array.dtype} with shape {array.shape}. "
            "Save one cloud as numbers, a row a point."
        )
    return unnamed_fields(np.array(table))
