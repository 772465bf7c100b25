"""The lossless frames that participants download.

A pack is its frames end to end. Each is three little-endian 16-bit numbers (the frame's side, then left and
top) and a lossless WebP file of the part that is not background. That part is about half as much to encode,
to send and to decode.
"""

import io
import struct

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pointjury.render.camera import BACKGROUND
from pointjury.render.spool import Frames

LIGHT_PACK = 2_600_000  # Bytes: a second at 20 Mbit/s.
WORTH_THE_TIME = 0.8


def pack_frames(frames: Frames) -> bytes:
    """`frames` is (n, size, size, 3)."""
    # WebP's method 1 takes five times as long. It pays on a heavy shaded turn, and hardly on a textured one.
    sampled = len(frames) // 8
    sample, method = _packed(frames[sampled], 0), 0
    if len(sample) * len(frames) > LIGHT_PACK:
        thorough = _packed(frames[sampled], 1)
        if len(thorough) < WORTH_THE_TIME * len(sample):
            sample, method = thorough, 1
    return b"".join(sample if i == sampled else _packed(frames[i], method) for i in range(len(frames)))


def covered_box(frames: Frames) -> tuple[int, int, int, int] | None:
    """Left, top, width and height of what is not background in any of the frames. None if they are blank."""
    covered = np.zeros(frames.shape[1:], bool)
    for frame in frames:
        covered |= frame != BACKGROUND
    rows = np.flatnonzero(covered.any(axis=(1, 2)))
    columns = np.flatnonzero(np.logical_or.reduce(covered, axis=0).any(axis=1))
    if not len(rows):
        return None
    return int(columns[0]), int(rows[0]), int(np.ptp(columns)) + 1, int(np.ptp(rows)) + 1


def _packed(frame: NDArray[np.uint8], method: int) -> bytes:
    left, top, width, height = covered_box(frame[None]) or (0, 0, 1, 1)
    stream = io.BytesIO()
    part = Image.fromarray(frame[top : top + height, left : left + width])
    part.save(stream, "WEBP", lossless=True, method=method, quality=0)
    return struct.pack("<3H", len(frame), left, top) + stream.getvalue()
