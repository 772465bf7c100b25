"""Reading a cloud from any supported file."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.formats.colours import eight_bit_colours
from pointjury.clouds.formats.faults import COPY_AGAIN, Malformed
from pointjury.clouds.formats.fields import Fields
from pointjury.clouds.formats.libraries import read_draco, read_las, read_npy, read_pcd
from pointjury.clouds.formats.ply import read_ply
from pointjury.clouds.formats.text import read_obj, read_off, read_xyz
from pointjury.clouds.precision import fits_float32
from pointjury.errors import PointjuryError

READERS: dict[str, Callable[[Path], Fields]] = {
    ".ply": read_ply,
    ".pcd": read_pcd,
    ".xyz": read_xyz,
    ".xyzn": read_xyz,
    ".xyzrgb": read_xyz,
    ".pts": read_xyz,
    ".las": read_las,
    ".laz": read_las,
    ".drc": read_draco,
    ".npy": read_npy,
    ".obj": read_obj,
    ".off": read_off,
}
CLOUD_SUFFIXES = tuple(READERS)
LARGEST_COORDINATE = 1e30


def read_cloud(path: str | Path) -> Cloud:
    """The suffix gives the format. Points that are not finite are dropped and counted."""
    path = Path(path)
    if not path.is_file():
        cause = "is not a file" if path.exists() else "does not exist"
        raise PointjuryError(f"{path} {cause}. Give the path of a point cloud file.")
    if path.suffix.lower() not in READERS:
        raise PointjuryError(
            f"{path} is not in a known cloud format. Use one of {', '.join(CLOUD_SUFFIXES)}."
        )
    if path.stat().st_size == 0:
        raise PointjuryError(f"{path} is empty. {COPY_AGAIN}")
    try:
        with np.errstate(all="ignore"):
            return _as_cloud(READERS[path.suffix.lower()](path))
    except Malformed as fault:
        raise PointjuryError(f"{path} {fault}") from fault
    except (PointjuryError, PermissionError, ImportError, KeyboardInterrupt, SystemExit):
        raise
    except MemoryError as error:
        raise PointjuryError(f"{path} does not fit in memory. Check its header, or split it.") from error
    except BaseException as error:  # Each library has its own, and a Rust panic is not even an Exception.
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise PointjuryError(f"{path} is truncated or damaged ({cause}). {COPY_AGAIN}") from error


def _as_cloud(fields: Fields) -> Cloud:
    (points, colours, normals, bits, notes), total = fields, len(fields.points)
    if not np.isfinite(points).all():
        finite = np.isfinite(points).all(axis=1)
        points = points[finite]
        colours, normals = (None if part is None else part[finite] for part in (colours, normals))
    if len(points) == 0:
        raise Malformed(
            f"is empty: it holds no {'finite ' if total else ''}points. Check the tool that wrote it."
        )
    if max(float(points.max()), -float(points.min())) > LARGEST_COORDINATE:
        raise Malformed(f"is damaged: it has coordinates beyond {LARGEST_COORDINATE:g}. {COPY_AGAIN}")
    colours, assumed = (None, ()) if colours is None else eight_bit_colours(colours, bits)
    return Cloud(
        np.ascontiguousarray(points, np.float32 if fits_float32(points) else np.float64),
        colours,
        None if normals is None else np.ascontiguousarray(normals, np.float32),
        total - len(points),
        (*notes, *assumed),
    )
