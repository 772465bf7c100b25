"""The cpu engine: a Numba z-buffer of square points.

A pixel holds one 64-bit key, depth above colour, so the depth test is a single maximum. Each point is put
in at most four pixels and the whole buffer is then widened, so big points cost no more than small ones.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numba import njit
from numpy.typing import NDArray

from pointjury.render.splats import BACKGROUND, Splats

BLOCK = 1024  # Points projected at a time, so that projection vectorises and stays in the cache.
EMPTY = -(1 << 63)
MOST_THREADS = 16


class CpuEngine:
    name = "cpu"

    def draw(
        self,
        splats: Splats,
        rotations: NDArray[np.float32],
        size: int,
        point_size: float,
        receive: Callable[[int, NDArray], None],
    ) -> None:
        threads = max(1, min(os.cpu_count() or 1, MOST_THREADS, len(rotations)))
        colours = np.empty(0, np.uint32) if splats.colours is None else splats.colours
        whole = int(point_size)
        side = size + whole + 2  # Room for squares that start off the picture, and a rim for strays.

        def draw_share(first: int) -> None:
            keys = np.full((side, side), EMPTY, np.int64)
            for index in range(first, len(rotations), threads):
                box = _scatter(splats.positions, colours, rotations[index], size, float(point_size), keys)
                _widen(keys, box, whole)
                if splats.colours is None:
                    receive(index, _take_depths(keys, box, whole, size))
                else:
                    receive(index, _take_colours(keys, box, whole, size))

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(draw_share, range(threads)))


@njit(cache=True, nogil=True, inline="always")
def _ordered(bits: np.int32) -> np.int32:
    """Turn a float's bits into an integer of the same order, or back."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def _scatter(
    positions: NDArray[np.float32],
    colours: NDArray[np.uint32],
    rotation: NDArray[np.float32],
    size: int,
    point_size: float,
    keys: NDArray[np.int64],
) -> tuple[int, int, int, int]:
    """Put each point at the top left of the whole-pixel squares that make up its own square.

    A square covers the pixels whose centres it holds: `whole` of them across, or one more. Pixel p of the
    picture is cell p + whole of `keys`. Returns the top, bottom, left and right of the cells touched.
    """
    whole, side, cells = int(point_size), len(keys), keys.ravel()
    start = np.float32(size / 2 - point_size / 2 + 0.5 + whole)
    spare, zero, last = np.float32(point_size - whole), np.float32(0), np.float32(size + whole)
    scale, stride = np.float32(size), np.int32(side)
    xx, xy, xz = rotation[0, 0] * scale, rotation[0, 1] * scale, rotation[0, 2] * scale
    yx, yy, yz = rotation[1, 0] * scale, rotation[1, 1] * scale, rotation[1, 2] * scale
    zx, zy, zz = rotation[2, 0], rotation[2, 1], rotation[2, 2]
    corner, across, down = np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.uint32)
    depths, block = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.int64)
    depth_bits = depths.view(np.int32)
    top, bottom, left, right = stride, np.int32(0), stride, np.int32(0)
    for first in range(0, positions.shape[1], BLOCK):
        xs, ys = positions[0, first : first + BLOCK], positions[1, first : first + BLOCK]
        zs, count = positions[2, first : first + BLOCK], len(xs)
        for i in range(count):
            depths[i] = zx * xs[i] + zy * ys[i] + zz * zs[i] + zero
        for i in range(count):
            column = np.int32(min(max(start + (xx * xs[i] + xy * ys[i] + xz * zs[i]), zero), last))
            row = np.int32(min(max(start - (yx * xs[i] + yy * ys[i] + yz * zs[i]), zero), last))
            corner[i] = row * stride + column
            top, bottom, left, right = min(top, row), max(bottom, row), min(left, column), max(right, column)
        for i in range(count):
            block[i] = np.int64(_ordered(depth_bits[i])) << 32
        # Equal depths are settled by a byte of the point's number. By colour, the picture would be tinted.
        shown = colours[first : first + BLOCK]
        for i in range(len(shown)):
            block[i] |= np.int64(np.uint32((first + i) << 24) | shown[i])
        if spare == 0:
            for i in range(count):
                cells[corner[i]] = max(cells[corner[i]], block[i])
            continue
        for i in range(count):
            x = start + (xx * xs[i] + xy * ys[i] + xz * zs[i])
            y = start - (yx * xs[i] + yy * ys[i] + yz * zs[i])
            across[i] = np.int32(min(max(x + spare, zero), last)) - np.int32(min(max(x, zero), last))
            down[i] = stride * (np.int32(min(max(y + spare, zero), last)) - np.int32(min(max(y, zero), last)))
        for i in range(count):
            key, upper, lower, step = block[i], corner[i], corner[i] + down[i], across[i]
            a, b, c, d = cells[upper], cells[upper + step], cells[lower], cells[lower + step]
            cells[upper], cells[upper + step] = max(a, key), max(b, key)
            cells[lower], cells[lower + step] = max(c, key), max(d, key)
    return int(top), min(bottom + whole + 1, side), int(left), min(right + whole + 1, side)


@njit(cache=True, nogil=True)
def _widen(keys: NDArray[np.int64], box: tuple[int, int, int, int], whole: int) -> None:
    """Spread each key over `whole` cells to the right and below, doubling the spread in each pass."""
    top, bottom, left, right = box
    copy, spread = np.empty(len(keys), np.int64), 1
    while spread < whole:
        step = min(spread, whole - spread)
        for y in range(top, bottom):
            row, shifted = keys[y, left:right], keys[y, left + step : right]
            for x in range(len(shifted)):
                copy[x] = max(row[x], shifted[x])
            for x in range(len(shifted)):
                shifted[x] = copy[x]
        for y in range(bottom - 1, top + step - 1, -1):
            row, above = keys[y, left:right], keys[y - step, left:right]
            for x in range(len(row)):
                row[x] = max(row[x], above[x])
        spread += step


@njit(cache=True, nogil=True)
def _take_colours(
    keys: NDArray[np.int64], box: tuple[int, int, int, int], whole: int, size: int
) -> NDArray[np.uint8]:
    """The picture in `keys`, which is left empty for the next frame."""
    top, bottom, left, right = box
    picture, first = np.full((size, size, 3), BACKGROUND, np.uint8), max(left, whole)
    for y in range(max(top, whole), min(bottom, size + whole)):
        row, pixels = keys[y, first : min(right, size + whole)], picture[y - whole, first - whole :].ravel()
        for x in range(len(row)):
            key = BACKGROUND * 0x010101 if row[x] == EMPTY else row[x]
            pixels[3 * x], pixels[3 * x + 1], pixels[3 * x + 2] = key & 255, key >> 8 & 255, key >> 16 & 255
    keys[top:bottom, left:right] = EMPTY
    return picture


@njit(cache=True, nogil=True)
def _take_depths(
    keys: NDArray[np.int64], box: tuple[int, int, int, int], whole: int, size: int
) -> NDArray[np.float32]:
    """The depths in `keys`, which is left empty for the next frame."""
    top, bottom, left, right = box
    depths, first = np.full((size, size), -np.inf, np.float32), max(left, whole)
    bits = depths.view(np.int32)
    for y in range(max(top, whole), min(bottom, size + whole)):
        row, pixels = keys[y, first : min(right, size + whole)], bits[y - whole, first - whole :]
        for x in range(len(row)):
            pixels[x] = pixels[x] if row[x] == EMPTY else _ordered(np.int32(row[x] >> 32))
    keys[top:bottom, left:right] = EMPTY
    return depths
