"""The arena's bitstream files. Numbers are little-endian, and every byte counts towards the rate.

A codec's stream is stored as it is where that is enough to decode it. Otherwise a header goes in front, and
the file ends in WRAPPED:

    flags (1 byte) | origin x, y, z and cell size (4 floats or doubles) | step (1 byte) or number (text, NUL)

A sequence is one file that ends in SEQUENCE. Its header and each stream follow their length (4 bytes):

    FRAMES or WHOLE (1 byte) | frames (4 bytes) | the header, or nothing | each frame's stream, or the whole's
"""

import os
import struct
from collections.abc import Iterator
from typing import IO

import numpy as np

from pointjury import limits
from pointjury.arena.codec import Parameter, Rate
from pointjury.arena.codec.transform import Transform
from pointjury.clouds.read import LARGEST_COORDINATE

WRAPPED, SEQUENCE = ".pjb", ".pjs"
FRAMES, WHOLE = b"F", b"W"
OPENING = struct.Struct("<cI")
LENGTH = struct.Struct("<I")  # Goes before each part of a stream that has several.
FLOATS, DOUBLES, STEP, NUMBER = 1, 2, 4, 8
TRANSFORM_FORMATS = {FLOATS: struct.Struct("<4f"), DOUBLES: struct.Struct("<4d")}
FLAGS = {scale | told for scale in (0, FLOATS, DOUBLES) for told in (0, STEP, NUMBER)} - {0}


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


def read_sequence(file: IO[bytes]) -> tuple[bool, int, Iterator[bytes]]:
    """Whether it was coded whole, its number of frames, and its header and streams, read as they are needed.

    A damaged file raises ValueError at once.
    """
    kind, count = OPENING.unpack(file.read(OPENING.size).ljust(OPENING.size, b"\0"))
    if kind not in (FRAMES, WHOLE) or not count:
        raise ValueError("it holds no sequence")
    if count > limits.SEQUENCE_FRAMES:
        raise ValueError(f"{count:,} frames are over the limit of {limits.SEQUENCE_FRAMES:,}")
    sizes, end, total = [], OPENING.size, file.seek(0, os.SEEK_END)
    for _ in range(1 + (count if kind == FRAMES else 1)):
        file.seek(end)
        sizes.append(int.from_bytes(file.read(LENGTH.size), "little"))
        end += LENGTH.size + sizes[-1]
        if end > total:
            raise ValueError("it is cut short")
    if end < total:
        raise ValueError("it goes on past its last frame")
    file.seek(OPENING.size)
    return kind == WHOLE, count, (file.read(LENGTH.size + size)[LENGTH.size :] for size in sizes)
