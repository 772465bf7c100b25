"""Fitting a cloud to what a codec wants, and the header that lets the decoder undo it.

A codec's stream is stored as it is where that is enough to decode it. Otherwise a header goes in front,
the file ends in WRAPPED, and the header counts towards the rate:

    flags (1 byte) | origin x, y, z and cell size (4 floats or doubles) | step (1 byte) or number (text, NUL)
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pointjury.arena.codec import Parameter, Rate
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.duplicates import merge_duplicates
from pointjury.clouds.precision import needs_float64
from pointjury.clouds.read import LARGEST_COORDINATE
from pointjury.clouds.sequence import CloudSequence

WRAPPED = ".pjb"
LENGTH = struct.Struct("<I")  # Goes before each part of a stream that has several.
FLOATS, DOUBLES, STEP, NUMBER = 1, 2, 4, 8
TRANSFORM_FORMATS = {FLOATS: struct.Struct("<4f"), DOUBLES: struct.Struct("<4d")}
FLAGS = {scale | told for scale in (0, FLOATS, DOUBLES) for told in (0, STEP, NUMBER)} - {0}
GRID_BITS = range(10, 17, 2)
DISTINCT_SHARE = 0.9
LARGEST_CELL = 2**21


class Transform(NamedTuple):
    """A codec's coordinates times `cell`, plus the origin, are the reference's."""

    x: float
    y: float
    z: float
    cell: float


def choose_transform(
    frames: Sequence[Cloud] | CloudSequence, *, grid: bool, grid_bits: int | None
) -> Transform | None:
    """One transform that brings every frame to float32, and onto a grid if the codec wants one.

    Whole coordinates are never scaled. Others get `grid_bits`, or else the coarsest of GRID_BITS that
    keeps nine in ten of the first frame's points apart.
    """
    ends, wide, whole = [], False, grid
    for points in (frame.points for frame in frames):
        ends.append([(column.min(), column.max()) for column in points.T])  # Quicker than axis=0.
        wide = wide or (points.dtype != np.float32 and needs_float64(points))
        whole = whole and np.array_equal(points, np.rint(points))
    low, high = np.min(ends, axis=(0, 2)).astype(np.float64), np.max(ends, axis=(0, 2))
    side = float((high - low).max())
    whole = whole and side < LARGEST_CELL
    if (whole and low.min() >= 0 and low.max() + side < LARGEST_CELL) or (not grid and not wide):
        return None
    if whole or not grid:
        return Transform(low[0], low[1], low[2], 1.0)
    if not wide:
        low = low.astype(np.float32).astype(np.float64)  # It then takes half the room in the header.
    first = Cloud(frames[0].points)
    distinct = 0 if grid_bits else len(merge_duplicates(first))
    for bits in [grid_bits] if grid_bits else GRID_BITS:
        transform = Transform(low[0], low[1], low[2], float(np.float32((side or 1) / (2**bits - 1))))
        if grid_bits or len(apply_transform(first, transform, grid=True)) >= DISTINCT_SHARE * distinct:
            break
    return transform


def apply_transform(cloud: Cloud, transform: Transform | None, *, grid: bool) -> Cloud:
    """The cloud as its encoder gets it: float32 and without normals. Points that share a cell are merged."""
    if transform is None:
        return Cloud(cloud.points.astype(np.float32, copy=False), cloud.colours)
    points = (cloud.points - np.array(transform[:3])) / transform.cell
    if not grid or np.array_equal(points, cells := np.rint(points).clip(0)):
        return Cloud(points.astype(np.float32), cloud.colours)
    return merge_duplicates(Cloud(cells.astype(np.float32), cloud.colours))


def restore_cloud(decoded: Cloud, transform: Transform | None) -> Cloud:
    points = decoded.points
    if transform is not None:
        points = points.astype(np.float64) * transform.cell + transform[:3]
    wide = points.dtype != np.float32 and needs_float64(points)
    return Cloud(points.astype(np.float64 if wide else np.float32, copy=False), decoded.colours)


def header(transform: Transform | None, parameter: Parameter | None, rate: Rate) -> bytes:
    """The bytes that go before the codec's stream. Empty without a transform and a parameter."""
    flags, body = 0, b""
    if transform is not None:
        flags = FLOATS if np.array_equal(np.array(transform, np.float32), transform) else DOUBLES
        body = TRANSFORM_FORMATS[flags].pack(*transform)
    if parameter is not None and parameter in rate.steps[:256]:
        flags, body = flags | STEP, body + bytes([rate.steps.index(parameter)])
    elif parameter is not None:
        flags, body = flags | NUMBER, body + str(parameter).encode() + b"\0"
    return bytes([flags]) + body if flags else b""


def unwrap(bitstream: bytes, rate: Rate) -> tuple[Transform | None, Parameter | None, bytes]:
    """The transform, the parameter and the codec's own stream. A damaged header raises ValueError."""
    transform: Transform | None = None
    parameter: Parameter | None = None
    try:
        flags, rest = bitstream[0], bitstream[1:]
        if flags not in FLAGS:
            raise ValueError("unknown flags")
        if layout := TRANSFORM_FORMATS.get(flags & (FLOATS | DOUBLES)):
            transform, rest = Transform(*layout.unpack_from(rest)), rest[layout.size :]
            if not (transform.cell > 0 and all(abs(value) <= LARGEST_COORDINATE for value in transform)):
                raise ValueError("an impossible scale")
        if flags & STEP:
            parameter, rest = rate.steps[rest[0]], rest[1:]
        elif flags & NUMBER:
            text, rest = rest.split(b"\0", 1)
            parameter = text.decode()
    except (IndexError, struct.error) as error:
        raise ValueError(str(error)) from None
    return transform, parameter, rest
