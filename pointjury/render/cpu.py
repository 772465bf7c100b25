"""The cpu engine: a Numba z-buffer of square points.

A pixel holds one 64-bit key, depth above colour, so the depth test is a single maximum. Each point is put
in at most four pixels and the whole buffer is then widened, so big points cost no more than small ones.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.kernels import CORES, kernel
from pointjury.render.splats import PACKED_BACKGROUND, Splats

BLOCK = 1024  # Points projected at a time, so that projection vectorises and stays in the cache.
EMPTY = -(1 << 63)
NO_DEPTH = int(np.float32(-np.inf).view(np.int32))
THREADS = min(CORES, 16)


class _Canvas(NamedTuple):
    """One thread's working memory. Pixel p of the picture is cell p + whole of a row or column of `keys`."""

    size: int
    whole: int  # A square covers the pixels whose centres it holds: this many across, or one more.
    spare: float  # The point size less `whole`.
    keys: NDArray[np.int64]
    cells: NDArray[np.int64]  # `keys`, flat.
    box: NDArray[np.int64]  # Top, bottom, left and right of the cells in use.
    steps: NDArray[np.uint32]  # For a block of points: the first cell, and the steps across and down.
    line: NDArray[np.int64]  # The keys of a block, or of a row.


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
        threads, shaded = max(1, min(THREADS, len(rotations))), splats.colours is None
        colours = np.empty(0, np.uint32) if splats.colours is None else splats.colours
        whole = int(point_size)
        side = size + whole + 2  # Room for squares that start off the picture, and a rim for strays.

        def draw_share(first: int) -> None:
            keys = np.full((side, side), EMPTY, np.int64)
            working = np.empty(4, np.int64), np.empty((3, BLOCK), np.uint32), np.empty(BLOCK + side, np.int64)
            canvas = _Canvas(size, whole, point_size % 1.0, keys, keys.ravel(), *working)
            drawn: NDArray = (
                np.empty((size, size), np.float32) if shaded else np.empty((size, size, 3), np.uint8)
            )
            for index in range(first, len(rotations), threads):
                _scatter(splats.positions, colours, rotations[index], canvas)
                _widen(canvas)
                if shaded:
                    _take_depths(canvas, drawn.view(np.int32))
                else:
                    _take_colours(canvas, drawn.reshape(size, -1))
                receive(index, drawn)

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(draw_share, range(threads)))


@kernel
def _ordered(bits: np.int32) -> np.int32:
    """Turn a float's bits into an integer of the same order, or back."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@kernel
def _cell(place: np.float32, last: np.float32) -> np.int32:
    place = place if place > np.float32(0) else np.float32(0)
    return np.int32(place if place < last else last)


@kernel
def _scatter(positions: np.ndarray, colours: np.ndarray, rotation: np.ndarray, canvas: _Canvas) -> None:
    """Put each point at the top left of the one, two or four whole-pixel squares that make up its own."""
    size, whole, cells, block = canvas.size, canvas.whole, canvas.cells, canvas.line
    corner, across, down = canvas.steps[0], canvas.steps[1], canvas.steps[2]
    start = np.float32((size + whole - canvas.spare + 1) / 2)
    spare, last = np.float32(canvas.spare), np.float32(size + whole)
    scale, side = np.float32(size), np.int32(len(canvas.keys))
    xx, xy, xz = rotation[0, 0] * scale, rotation[0, 1] * scale, rotation[0, 2] * scale
    yx, yy, yz = rotation[1, 0] * scale, rotation[1, 1] * scale, rotation[1, 2] * scale
    zx, zy, zz = rotation[2, 0], rotation[2, 1], rotation[2, 2]
    top, bottom, left, right = side, np.int32(0), side, np.int32(0)
    for first in range(0, positions.shape[1], BLOCK):
        xs, ys, zs = positions[0, first:], positions[1, first:], positions[2, first:]
        count, shown = min(len(xs), BLOCK), colours[first : first + BLOCK]
        for i in range(count):
            depth = np.float32(zx * xs[i] + zy * ys[i] + zz * zs[i] + np.float32(0))  # Never -0.
            block[i] = np.int64(_ordered(depth.view(np.int32))) << 32
        for i in range(len(shown)):
            block[i] |= shown[i]
        for i in range(count):
            x = start + (xx * xs[i] + xy * ys[i] + xz * zs[i])
            y = start - (yx * xs[i] + yy * ys[i] + yz * zs[i])
            column, row = _cell(x, last), _cell(y, last)
            corner[i] = row * side + column
            across[i], down[i] = _cell(x + spare, last) - column, (_cell(y + spare, last) - row) * side
            top, bottom, left, right = min(top, row), max(bottom, row), min(left, column), max(right, column)
        if spare == 0:
            for i in range(count):
                cells[corner[i]] = max(cells[corner[i]], block[i])
            continue
        for i in range(count):
            key, upper, lower, step = block[i], corner[i], corner[i] + down[i], across[i]
            a, b, c, d = cells[upper], cells[upper + step], cells[lower], cells[lower + step]
            cells[upper], cells[upper + step] = max(a, key), max(b, key)
            cells[lower], cells[lower + step] = max(c, key), max(d, key)
    canvas.box[0], canvas.box[1] = top, min(bottom + whole + 1, side)
    canvas.box[2], canvas.box[3] = left, min(right + whole + 1, side)


@kernel
def _widen(canvas: _Canvas) -> None:
    """Spread each key over `whole` cells to the right and below, doubling the spread in each pass."""
    keys, copy, spread = canvas.keys, canvas.line, 1
    top, bottom, left, right = canvas.box[0], canvas.box[1], canvas.box[2], canvas.box[3]
    while spread < canvas.whole:
        step = min(spread, canvas.whole - spread)
        for y in range(top, bottom):
            row, shifted = keys[y, left:right], keys[y, left + step : right]
            for x in range(len(shifted)):
                copy[x] = row[x]
            for x in range(len(shifted)):
                shifted[x] = max(shifted[x], copy[x])
        for y in range(bottom - 1, top + step - 1, -1):
            row, above = keys[y, left:right], keys[y - step, left:right]
            for x in range(len(row)):
                row[x] = max(row[x], above[x])
        spread += step


@kernel
def _take_colours(canvas: _Canvas, picture: np.ndarray) -> None:
    for y in range(canvas.size):
        row, pixels = canvas.keys[y + canvas.whole, canvas.whole :], picture[y]
        for x in range(canvas.size):
            key = np.uint32(PACKED_BACKGROUND if row[x] == EMPTY else row[x])
            pixels[3 * x], pixels[3 * x + 1], pixels[3 * x + 2] = key & 255, key >> 8 & 255, key >> 16 & 255
    _clear(canvas)


@kernel
def _take_depths(canvas: _Canvas, bits: np.ndarray) -> None:
    for y in range(canvas.size):
        row, pixels = canvas.keys[y + canvas.whole, canvas.whole :], bits[y]
        for x in range(canvas.size):
            pixels[x] = NO_DEPTH if row[x] == EMPTY else _ordered(np.int32(row[x] >> 32))
    _clear(canvas)


@kernel
def _clear(canvas: _Canvas) -> None:
    for y in range(canvas.box[0], canvas.box[1]):
        row = canvas.keys[y, canvas.box[2] : canvas.box[3]]
        for x in range(len(row)):
            row[x] = EMPTY
