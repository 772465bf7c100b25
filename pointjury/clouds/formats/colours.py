"""Colour under its many names, in its several ranges, as 8-bit RGB."""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.formats.faults import Malformed

CHANNELS = ("red", "green", "blue")
PREFIXES = ("", "diffuse", "color", "colour", "scalar", "ambient")
RGB_NAMES = [
    *(tuple(prefix + name for name in names) for prefix in PREFIXES for names in (CHANNELS, "rgb")),
    ("rf", "gf", "bf"),
]
SPLAT_NAMES = ("fdc0", "fdc1", "fdc2")
SPLAT_FACTOR = 0.28209479  # The constant spherical harmonic, 1 / sqrt(4 pi).
YCBCR_NAMES = [("luma", "cb", "cr"), ("luma", "u", "v")]
YCBCR_TO_RGB = np.array([[1, 1, 1], [0, -0.187324, 1.8556], [1.5748, -0.468124, 0]])  # Full-range BT.709.
DEPTHS = (8, 10, 12, 16)
OVERSHOOT = 1.125  # Learned codecs do not clip, so their colours may pass the top of the range a little.

Notes = tuple[str, ...]


def named_colours(columns: Mapping[str, np.ndarray], bits: int | None) -> tuple[np.ndarray | None, Notes]:
    """The colours (n, 3) among `columns`, which have plain names, and what had to be assumed."""

    def stacked(choices: list) -> np.ndarray | None:
        names = next((names for names in choices if all(name in columns for name in names)), None)
        return None if names is None else np.stack([columns[name] for name in names], axis=1)

    like_red = [tuple(name.replace("red", other) for other in CHANNELS) for name in columns if "red" in name]
    if (colours := stacked([*RGB_NAMES, *like_red])) is not None:
        return colours, ()
    packed = columns.get("rgb", columns.get("rgba"))
    if packed is not None and packed.itemsize == 4:
        # PCL keeps 0xAARRGGBB in four bytes, even where it calls them a float.
        return packed.astype(packed.dtype.newbyteorder("<")).view(np.uint8).reshape(-1, 4)[:, 2::-1], ()
    if (harmonics := stacked([SPLAT_NAMES])) is not None:
        note = "holds Gaussian splats, of which only the centres and base colours are used."
        return _bytes(255 * (0.5 + SPLAT_FACTOR * harmonics)), (note,)
    if (ycbcr := stacked(YCBCR_NAMES)) is not None:
        levels, notes = eight_bit_colours(ycbcr, bits)
        note = "has YCbCr colours, which were read as full-range BT.709."
        return _bytes((levels - np.array([0, 128, 128])) @ YCBCR_TO_RGB), (*notes, note)
    for names in (*RGB_NAMES, SPLAT_NAMES, YCBCR_NAMES[0]):
        if len(missing := [name for name in names if name not in columns]) == 1:
            raise Malformed(
                f"has two colour channels, but no `{missing[0]}`, among: {', '.join(columns)}. "
                "Correct the channel's name."
            )
    others = [name for name in columns if not re.fullmatch(r"(n|normal)?[xyz]", name)]
    if len(others) < 3:
        return None, ()
    return None, (f"is read without colour: none of {', '.join(others[:9])} is called red, green or blue.",)


def eight_bit_colours(colours: np.ndarray, bits: int | None = None) -> tuple[NDArray[np.uint8], Notes]:
    """Colours (n, 3) from 0-1 or from `bits` bits, and what had to be assumed.

    Files seldom state their depth and often use only part of a type's range, so the values decide. A few
    stray ones are clipped, and decide nothing.
    """
    if colours.dtype.itemsize == 1:
        return np.ascontiguousarray(colours).view(np.uint8), ()
    values = np.nan_to_num(colours.astype(np.float64), posinf=0, neginf=0)
    notes: Notes = ()
    if bits is None:
        top = _usual_top(values)
        if colours.dtype.kind == "f" and top < 2:
            return _bytes(255 * values), ()
        bits = next((depth for depth in DEPTHS if top < OVERSHOOT * 2**depth), None)
        if bits is None:
            raise Malformed(f"has colours up to {top:g}. Export them in the range 0-1, 0-255 or 0-65535.")
        if bits in (10, 12) and not (np.any(values % 256) and np.any(values % 257)):
            bits = 16  # A dark cloud, widened from 8 bits in one of the two usual ways.
        if bits in (10, 12):
            notes = (
                f"has colours up to {values.max():g}, which were read as {bits}-bit. A PLY header can state "
                "another depth, with a line such as `comment colour_bits 16`.",
            )
    return _bytes(values if bits == 8 else values // 2 ** (bits - 8)), notes


def _usual_top(values: NDArray[np.float64]) -> float:
    """The largest value, once the top thousandth of those above zero is set aside."""
    lit = values[values > 0]
    if len(lit) < 10:
        return float(lit.max(initial=0))
    rank = len(lit) - 2 - len(lit) // 1000
    return float(np.partition(lit, rank)[rank])


def _bytes(values: np.ndarray) -> NDArray[np.uint8]:
    return np.rint(np.nan_to_num(values)).clip(0, 255).astype(np.uint8)
