"""The points that an engine draws: one a position, in an order that does not depend on the file's."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

BACKGROUND = 128


@dataclass(frozen=True, eq=False)
class Splats:
    """Rows x, y, z (3, n) in frames, as `Camera.place` gives them, and colours (n,) as 0xBBGGRR."""

    positions: NDArray[np.float32]
    colours: NDArray[np.uint32] | None


def make_splats(placed: NDArray[np.float32], colours: NDArray[np.uint8] | None) -> Splats:
    """Keep one point of each position, with its own colour: a mean would be a colour that no codec sent.

    Codecs reorder points, and a lossless one must give the reference's pixels, so both the order and the
    choice among duplicates follow from the values alone.
    """
    packed = np.zeros(placed.shape[1], np.uint32)
    if colours is not None:
        packed.view(np.uint8).reshape(-1, 4)[:, :3] = colours
    keys = _position_keys(placed)
    positions, packed = _one_a_key(placed, packed, keys, np.argsort(keys))
    return Splats(np.ascontiguousarray(positions), None if colours is None else packed)


@njit(cache=True, nogil=True, inline="always")
def _mix(bits: np.uint64) -> np.uint64:
    """SplitMix64's finaliser."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@njit(cache=True, nogil=True)
def _position_keys(placed: NDArray[np.float32]) -> NDArray[np.uint64]:
    """A band of height, so that drawing stays in the cache, above a hash of the position."""
    keys = np.empty(placed.shape[1], np.uint64)
    for i in range(len(keys)):
        key = np.uint64(1)
        for axis in range(3):
            unsigned_zero = np.float32(placed[axis, i] + np.float32(0))
            key = _mix(key + np.uint64(unsigned_zero.view(np.uint32)))
        band = np.uint64(min(max(placed[1, i] + 0.5, 0.0), 1.0) * 255)
        keys[i] = band << np.uint64(56) | key >> np.uint64(8)
    return keys


@njit(cache=True, nogil=True)
def _one_a_key(
    placed: NDArray[np.float32],
    colours: NDArray[np.uint32],
    keys: NDArray[np.uint64],
    order: NDArray[np.intp],
) -> tuple[NDArray[np.float32], NDArray[np.uint32]]:
    positions, kept = np.empty_like(placed), np.empty_like(colours)
    count, last = 0, np.uint64(0)
    for i in order:
        key = keys[i]
        if count == 0 or key != last:
            for axis in range(3):
                positions[axis, count] = placed[axis, i]
            kept[count] = colours[i]
            count, last = count + 1, key
        elif _mix(key ^ np.uint64(colours[i])) > _mix(key ^ np.uint64(kept[count - 1])):
            kept[count - 1] = colours[i]
    return positions[:, :count], kept[:count]
