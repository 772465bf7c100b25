"""The points that an engine draws: one a position, in an order that does not depend on the file's."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pointjury.kernels import inner_kernel, kernel


@dataclass(frozen=True, eq=False)
class Splats:
    """Rows x, y, z (3, n) in frames, as `Camera.place` gives them, and colours (n,) as 0xLLBBGGRR.

    Of two points at one depth, the greater colour is seen. LL is a lot drawn from the position, so that
    this favours no hue.
    """

    positions: NDArray[np.float32]
    colours: NDArray[np.uint32] | None


def make_splats(placed: NDArray[np.float32], colours: NDArray[np.uint8] | None) -> Splats:
    """Keep one point of each position, with its own colour: a mean would be a colour that no codec sent.

    Codecs reorder points, and a lossless one must give the reference's pixels, so both the order and the
    choice among duplicates follow from the values alone.
    """
    keys, records = np.empty(placed.shape[1], np.uint64), np.empty((placed.shape[1], 4), np.uint32)
    given = np.empty((0, 3), np.uint8) if colours is None else colours
    _describe(placed, given, keys, records)
    kept = np.empty((4, len(keys)), np.uint32)
    count = _one_a_key(keys, records, np.argsort(keys), kept)
    positions = kept[:3, :count].view(np.float32).copy()
    return Splats(positions, None if colours is None else kept[3, :count].copy())


@inner_kernel
def _mix(bits: np.uint64) -> np.uint64:
    """SplitMix64's finaliser."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def _describe(placed: np.ndarray, colours: np.ndarray, keys: np.ndarray, records: np.ndarray) -> None:
    """A key is a band of height, so that drawing stays in the cache, above a hash of the position."""
    for i in range(len(keys)):
        key = np.uint64(1)
        for axis in range(3):
            records[i, axis] = np.float32(placed[axis, i] + np.float32(0)).view(np.uint32)  # Never -0.
            key = _mix(key + np.uint64(records[i, axis]))
        band = np.uint64(min(max(placed[1, i] + 0.5, 0.0), 1.0) * 255)
        keys[i] = band << np.uint64(56) | key >> np.uint64(8)
        records[i, 3] = key << np.uint64(24)
        if len(colours):
            records[i, 3] |= colours[i, 0] | colours[i, 1] << 8 | colours[i, 2] << 16


@kernel
def _one_a_key(keys: np.ndarray, records: np.ndarray, order: np.ndarray, kept: np.ndarray) -> int:
    count, last = 0, np.uint64(0)
    for i in order:
        key = keys[i]
        if count == 0 or key != last:
            for field in range(4):
                kept[field, count] = records[i, field]
            count, last = count + 1, key
        elif _mix(key ^ np.uint64(records[i, 3])) > _mix(key ^ np.uint64(kept[3, count - 1])):
            kept[3, count - 1] = records[i, 3]
    return count
