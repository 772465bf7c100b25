"""Writing PLY in the form that pc_error and tmc3 read."""

from pathlib import Path

import numpy as np

from pointjury.clouds.cloud import Cloud, checked_colours
from pointjury.clouds.precision import fits_float32
from pointjury.files import replacing

# PLY's name for each type, and the digits that bring a value back unchanged. tmc3 does not know `double`.
TYPES = {"<f4": ("float", "%.9g"), "<f8": ("float64", "%.17g"), "u1": ("uchar", "%d")}
ROWS_AT_ONCE = 1 << 16


def write_ply(path: str | Path, cloud: Cloud, *, ascii: bool = False) -> None:
    """Write little-endian or ASCII PLY. Coordinates are float unless only float64 holds them exactly."""
    parts = [
        (("x", "y", "z"), "<f4" if fits_float32(cloud.points) else "<f8", cloud.points),
        (("nx", "ny", "nz"), "<f4", cloud.normals),
        (("red", "green", "blue"), "u1", checked_colours(cloud)),
    ]
    columns = [
        (name, kind, values[:, axis])
        for names, kind, values in parts
        if values is not None
        for axis, name in enumerate(names)
    ]
    rows = np.empty(len(cloud), [(name, kind) for name, kind, _ in columns])
    for name, _, values in columns:
        rows[name] = values
    header = [
        "ply",
        f"format {'ascii' if ascii else 'binary_little_endian'} 1.0",
        f"element vertex {len(cloud)}",
        *(f"property {TYPES[kind][0]} {name}" for name, kind, _ in columns),
        "end_header\n",
    ]
    with replacing(Path(path)) as partial, partial.open("wb") as stream:
        stream.write("\n".join(header).encode())
        if not ascii:
            stream.write(rows.data)
            return
        line = " ".join(TYPES[kind][1] for _, kind, _ in columns) + "\n"
        for start in range(0, len(rows), ROWS_AT_ONCE):
            stream.write("".join(line % row for row in rows[start : start + ROWS_AT_ONCE].tolist()).encode())
