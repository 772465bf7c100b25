"""What readers return, and how named or unnamed columns become coordinates, colours and normals."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pointjury.clouds.formats.colours import Notes, named_colours
from pointjury.clouds.formats.faults import Malformed

AXES = ("x", "y", "z")
NORMAL_NAMES = [("nx", "ny", "nz"), ("normalx", "normaly", "normalz")]


class Fields(NamedTuple):
    """Arrays of shape (n, 3), in whatever type and range the file has them."""

    points: np.ndarray
    colours: np.ndarray | None = None
    normals: np.ndarray | None = None
    colour_bits: int | None = None  # Where the file states it.
    notes: Notes = ()


def plain_name(name: str) -> str:
    """`Diffuse_Red` as `diffusered`, and `//X [m]` as `x`."""
    return re.sub(r"\([^()]*\)|\[[^][]*\]|[^a-z0-9]", "", name.lower())


def columns_of(rows: np.ndarray) -> dict[str, np.ndarray]:
    return {name: rows[name] for name in rows.dtype.names or ()}


def named_fields(columns: Mapping[str, np.ndarray], colour_bits: int | None = None) -> Fields:
    plain = {plain_name(name): values for name, values in columns.items()}
    if "y" in columns and "Y" in columns:  # Only the letter case tells luma from the coordinate.
        plain |= {"y": columns["y"], "luma": columns["Y"]}
    if not all(axis in plain for axis in AXES):
        raise Malformed(f"has no x, y and z, only: {', '.join(columns)}. Export it with its coordinates.")
    points = np.stack([plain[axis] for axis in AXES], axis=1)
    colours, notes = named_colours(plain, colour_bits)
    names = next((names for names in NORMAL_NAMES if all(name in plain for name in names)), None)
    normals = None if names is None else np.stack([plain[name] for name in names], axis=1)
    return Fields(points, colours, normals, colour_bits, notes)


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


def _are_normals(values: np.ndarray) -> bool:
    lengths = np.linalg.norm(values.astype(np.float64).clip(-2, 2), axis=1)
    unit = np.abs(lengths - 1) < 0.02
    return bool(unit.any() and (unit | ~(lengths > 0)).mean() > 0.99)


def _are_whole_colours(values: np.ndarray) -> bool:
    return bool(((values >= 0) & (values <= 65535) & (values == np.rint(values))).all())


def _are_fractions(values: np.ndarray) -> bool:
    return bool(((values >= 0) & (values <= 1)).all())
