"""What readers return, and how named or unnamed columns become coordinates, colours and normals."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointjury.limits import CLOUD_POINTS

COPY_AGAIN = "Copy or export the file again."
AXES = ("x", "y", "z")
COLOUR_NAMES = [
    *(
        tuple(prefix + name for name in names)
        for prefix in ("", "diffuse", "color", "colour", "scalar", "ambient")
        for names in (("red", "green", "blue"), ("r", "g", "b"))
    ),
    ("rf", "gf", "bf"),
]
NORMAL_NAMES = [("nx", "ny", "nz"), ("normalx", "normaly", "normalz")]


class Malformed(Exception):
    """The cause and the remedy, worded to follow the file's name."""


class Fields(NamedTuple):
    """Arrays of shape (n, 3), in whatever type and range the file has them."""

    points: np.ndarray
    colours: np.ndarray | None = None
    normals: np.ndarray | None = None


def check_promise(count: int, room: float = np.inf) -> None:
    """Refuse a header's count before any memory is set aside. `room` is the most that the file can hold."""
    if count > CLOUD_POINTS:
        raise Malformed(
            f"promises {count:,} points, over the limit of {CLOUD_POINTS:,}. Check its header, or split it."
        )
    if count > room:
        raise Malformed(
            f"is truncated: its header promises {count:,} points, "
            f"and it holds at most {int(room):,}. {COPY_AGAIN}"
        )


def check_count(promised: int, found: int) -> None:
    check_promise(promised, found)
    if found > promised:
        raise Malformed(f"holds {found:,} points, but its header says {promised:,}. Correct the header.")


def plain_name(name: str) -> str:
    """`Diffuse_Red` as `diffusered`, and `//X [m]` as `x`."""
    return re.sub(r"\(.*\)|\[.*\]|[^a-z0-9]", "", name.lower())


def columns_of(rows: np.ndarray) -> dict[str, np.ndarray]:
    return {name: rows[name] for name in rows.dtype.names or ()}


def named_fields(columns: Mapping[str, np.ndarray]) -> Fields:
    plain = {plain_name(name): values for name, values in columns.items()}

    def stacked(choices: list) -> np.ndarray | None:
        names = next((names for names in choices if all(name in plain for name in names)), None)
        return None if names is None else np.stack([plain[name] for name in names], axis=1)

    points, colours = stacked([AXES]), stacked(COLOUR_NAMES)
    if points is None:
        raise Malformed(f"has no x, y and z, only: {', '.join(columns)}. Export it with its coordinates.")
    packed = plain.get("rgb", plain.get("rgba"))
    if colours is None and packed is not None and packed.itemsize == 4:
        # PCL keeps 0xAARRGGBB in four bytes, even where it calls them a float.
        colours = packed.astype(packed.dtype.newbyteorder("<")).view(np.uint8).reshape(-1, 4)[:, 2::-1]
    return Fields(points, colours, stacked(NORMAL_NAMES))


def unnamed_fields(table: np.ndarray, *, intensity_first: bool = False) -> Fields:
    """x, y, z come first. Three columns of unit vectors are normals, and three in colour's range RGB."""
    if table.shape[1] < 3:
        raise Malformed(f"has {table.shape[1]} numbers a point. It needs at least x, y and z.")
    rest = table[np.isfinite(table[:, :3]).all(axis=1), 3:] if table.shape[1] >= 6 else table[:0, 3:]
    triples = range(rest.shape[1] - 2 if len(rest) else 0)
    # Searched from the right: with a zero intensity before them, normals along x or y would match early.
    normal = next((i for i in reversed(triples) if _are_normals(rest[:, i : i + 3])), None)
    free = [i for i in triples if normal is None or abs(i - normal) >= 3]
    starts = [i for i in free if _are_whole_colours(rest[:, i : i + 3])]
    starts = starts or [i for i in free if _are_fractions(rest[:, i : i + 3])]
    if len(starts) > 1:
        starts = [i for i in starts if rest[:, i : i + 3].max() <= 255] or starts
    if len(starts) > 1 and intensity_first and 1 in starts:
        starts = [1]
    if len(starts) == 2 and np.ptp(rest[:, starts[1] + 2]) == 0 and rest[0, starts[1] + 2] in (1, 255):
        starts = starts[:1]  # The last is an opaque alpha.
    if len(starts) > 1:
        raise Malformed(
            f"has {table.shape[1]} unnamed columns, and its colours could start at column {starts[0] + 4} or "
            f"{starts[1] + 4}. Name the columns, as in a first line `x y z intensity r g b`."
        )
    colours = table[:, starts[0] + 3 : starts[0] + 6] if starts else None
    return Fields(table[:, :3], colours, None if normal is None else table[:, normal + 3 : normal + 6])


def eight_bit_colours(colours: np.ndarray) -> NDArray[np.uint8]:
    """Colours from 0-1, 0-255 or 0-65535. Files often use only part of a type's range, so values decide."""
    if colours.dtype.itemsize == 1:
        return np.ascontiguousarray(colours).view(np.uint8)
    values = np.nan_to_num(colours.astype(np.float64), posinf=0, neginf=0)
    top, whole = values.max(), bool((values == np.rint(values)).all())
    # Fractional colours, as a learned codec writes them, may overshoot their range a little.
    if colours.dtype.kind == "f" and top < 2:
        values *= 255
    elif top > 65535:
        raise Malformed(f"has colours up to {top:g}. Export them in the range 0-1, 0-255 or 0-65535.")
    elif top > (255 if whole else 511):
        values //= 256  # Undoes both usual widenings, times 256 and times 257.
    return np.rint(values).clip(0, 255).astype(np.uint8)


def _are_normals(values: np.ndarray) -> bool:
    lengths = np.linalg.norm(values.astype(np.float64).clip(-2, 2), axis=1)
    unit = np.abs(lengths - 1) < 0.02
    return bool(unit.any() and (unit | ~(lengths > 0)).mean() > 0.99)


def _are_whole_colours(values: np.ndarray) -> bool:
    return bool(((values >= 0) & (values <= 65535) & (values == np.rint(values))).all())


def _are_fractions(values: np.ndarray) -> bool:
    return bool(((values >= 0) & (values <= 1)).all())
