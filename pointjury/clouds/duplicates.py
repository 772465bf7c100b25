"""Merging points that share their coordinates, as pc_error does."""

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.cloud import Cloud, checked_colours
from pointjury.clouds.spatial.tree import as_coordinates
from pointjury.kernels import kernel


def merge_duplicates(cloud: Cloud) -> Cloud:
    """One point a position, in the order first met, with the first normal and the floored mean colour."""
    firsts, groups = group_duplicates(cloud.points)
    if len(firsts) == len(cloud):
        return cloud
    colours = checked_colours(cloud)
    means = None if colours is None else mean_colours(colours, groups).astype(np.uint8)
    normals = None if cloud.normals is None else cloud.normals.take(firsts, axis=0)
    return Cloud(cloud.points.take(firsts, axis=0), means, normals, cloud.dropped)


def mean_colours(colours: NDArray[np.uint8], groups: NDArray[np.uint32]) -> NDArray[np.float64]:
    """The mean (groups, 3) of the `colours` (n, 3) in each group, which is not rounded."""
    sums = np.stack([np.bincount(groups, channel) for channel in colours.T], axis=1)
    return sums / np.bincount(groups)[:, None]


def group_duplicates(points: NDArray[np.floating]) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """`firsts` and `groups`, where points[firsts] are distinct and points[firsts][groups] is `points`."""
    points = as_coordinates(points) + 0  # Turns -0.0 into 0.0, so that equal numbers have equal bits.
    firsts, groups = np.empty(len(points), np.uint32), np.empty(len(points), np.uint32)
    slots = np.zeros(1 << (2 * len(points)).bit_length(), np.uint32)
    count = _group(points.view(f"u{points.itemsize}"), slots, firsts, groups)
    return firsts[:count], groups


@kernel
def _group(bits: np.ndarray, slots: np.ndarray, firsts: np.ndarray, groups: np.ndarray) -> int:
    """An open-addressed hash table, whose slots hold a point's index plus one."""
    mask, count = len(slots) - 1, 0
    # Hashing first leaves the second loop short enough for the processor to overlap its cache misses.
    for i in range(len(bits)):
        mixed = np.uint64(0)
        for axis in range(3):
            mixed ^= np.uint64(bits[i, axis])
            mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        groups[i] = mixed >> np.uint64(32)
    for i in range(len(bits)):
        slot = groups[i] & mask
        while slots[slot]:
            j = slots[slot] - 1
            if bits[j, 0] == bits[i, 0] and bits[j, 1] == bits[i, 1] and bits[j, 2] == bits[i, 2]:
                groups[i] = groups[j]
                break
            slot = (slot + 1) & mask
        else:
            slots[slot], firsts[count], groups[i] = i + 1, i, count
            count += 1
    return count
