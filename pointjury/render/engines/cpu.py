"""The cpu engine: a Numba z-buffer of square points.

A sample holds one key: 32 bits of depth, above 32 bits of colour if there is any. So the depth test is a
single maximum, and 0 is empty.

Each point is put in at most four cells, at its lower right corner. One pass down the buffer then widens
the keys into squares, averages them and clears it, so big points cost little more than small ones.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointjury.kernels import CORES, inner_kernel, kernel
from pointjury.render.engines.raster import Raster
from pointjury.render.engines.shading import shade
from pointjury.render.splats import Splats

BLOCK = 1024  # Points projected at a time, so that projection vectorises and stays in the cache.
THREADS = min(CORES, 16)
CELLS_AT_ONCE = 1 << 27  # Of all threads' buffers together: 1 GiB.
DEPTH_OFFSET = 1 << 30  # Makes every key positive.
NO_DEPTH = int(np.float32(-np.inf).view(np.int32))


class _Canvas(NamedTuple):
    """One thread's working memory. Sample p of a row or column is the maximum of `whole` cells from p on."""

    size: int  # In pixels.
    samples: int
    whole: int  # A square is this many samples across, or one more.
    spare: float  # Its side less `whole`.
    keys: NDArray[np.signedinteger]
    lefts: NDArray[np.int64]  # For each row of pixels, the pixels that points may cover.
    rights: NDArray[np.int64]
    lines: NDArray[np.signedinteger]  # Two rows, in which keys are widened.
    sums: NDArray[np.int64]  # Of each column of samples, over a row of pixels.


class CpuEngine:
    name = "cpu"

    def draw(
        self, splats: Splats, rotations: NDArray[np.float32], raster: Raster, pictures: NDArray[np.uint8]
    ) -> None:
        threads = max(1, min(THREADS, len(rotations), CELLS_AT_ONCE // raster.side**2))

        def draw_share(first: int) -> None:
            canvas = _empty_canvas(raster, np.int32 if splats.colours is None else np.int64)
            for index in range(first, len(rotations), threads):
                _draw_one(splats, rotations[index], raster, canvas, pictures[index])

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(draw_share, range(threads)))


def _empty_canvas(raster: Raster, key_type: type[np.signedinteger]) -> _Canvas:
    whole, spare = divmod(raster.point_side, 1.0)
    side = raster.side + int(whole) + 2 * raster.samples  # Room for squares that end beyond the picture.
    keys = np.zeros((side, side + int(whole)), key_type)
    lefts, rights = np.empty((2, side // raster.samples + 1), np.int64)
    lines, sums = np.empty_like(keys[:2]), np.zeros(keys.shape[1], np.int64)
    return _Canvas(raster.camera.size, raster.samples, int(whole), spare, keys, lefts, rights, lines, sums)


def _draw_one(
    splats: Splats, rotation: NDArray[np.float32], raster: Raster, canvas: _Canvas, picture: NDArray[np.uint8]
) -> None:
    size, samples = canvas.size, canvas.samples
    colours = np.empty(0, np.uint32) if splats.colours is None else splats.colours
    _scatter(splats.positions, colours, rotation, raster.camera.convergence, canvas)
    if splats.colours is not None:
        red, green, blue = raster.camera.background
        _resolve(canvas, picture.reshape(size, -1), red | green << 8 | blue << 16, None, 0, 0)
        return
    rows = np.flatnonzero(canvas.rights[:size] > canvas.lefts[:size])
    if not len(rows):
        canvas.keys.fill(0)
        return
    top, bottom = int(rows[0]), int(rows[-1]) + 1
    left, right = int(canvas.lefts[rows].min()), min(int(canvas.rights[rows].max()), size)
    depths = np.full(((bottom - top) * samples, max(right - left, 0) * samples), -np.inf, np.float32)
    _resolve(canvas, None, 0, depths.view(np.int32), top, left)
    shade(depths, raster, picture, top, left)


@inner_kernel
def _ordered(bits: np.int32) -> np.int32:
    """Turn a float's bits into an integer of the same order, or back."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@inner_kernel
def _cell(place: np.float32, last: np.float32) -> np.int32:
    return np.int32(min(last, max(np.float32(0), place)))  # In this order, NaN becomes 0.


@kernel
def _scatter(
    positions: np.ndarray, colours: np.ndarray, rotation: np.ndarray, convergence: float, canvas: _Canvas
) -> None:
    """Put each point at the corner of the one, two or four whole-sample squares that make up its own."""
    samples, whole, cells = canvas.samples, canvas.whole, canvas.keys.ravel()
    side, stride = canvas.size * samples, np.int32(canvas.keys.shape[1])
    keys, steps = np.empty(BLOCK, cells.dtype), np.empty((3, BLOCK), np.uint32)
    corner, across, down = steps[0], steps[1], steps[2]
    start, spare = np.float32((side + whole - canvas.spare - 1) / 2), np.float32(canvas.spare)
    last, zero, one = np.float32(side + whole - 1), np.float32(0), np.float32(1)
    xx, xy, xz = rotation[0, 0], rotation[0, 1], rotation[0, 2]
    yx, yy, yz = rotation[1, 0], rotation[1, 1], rotation[1, 2]
    zx, zy, zz = rotation[2, 0], rotation[2, 1], rotation[2, 2]
    for line in range(len(canvas.lefts)):
        canvas.lefts[line], canvas.rights[line] = stride, 0
    columns, rows = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32)
    for first in range(0, positions.shape[1], BLOCK):
        xs, ys, zs = positions[0, first:], positions[1, first:], positions[2, first:]
        count, shown = min(len(xs), BLOCK), colours[first : first + BLOCK]
        for i in range(count):
            depth = np.float32(zx * xs[i] + zy * ys[i] + zz * zs[i] + zero)  # Never -0.
            scale = np.float32(side) / (one - np.float32(convergence) * depth)
            x = start + scale * (xx * xs[i] + xy * ys[i] + xz * zs[i])
            y = start - scale * (yx * xs[i] + yy * ys[i] + yz * zs[i])
            seen = (x + spare >= zero) & (y + spare >= zero) & (scale > zero)
            keys[i] = (_ordered(depth.view(np.int32)) >> 1) + DEPTH_OFFSET
            columns[i], rows[i] = x, y if seen else last  # The last row lies beyond the picture.
        for i in range(len(shown)):
            keys[i] = keys[i] << 32 | shown[i]
        top, bottom, left, right = stride, np.int32(0), stride, np.int32(0)
        for i in range(count):
            column, row = _cell(columns[i], last), _cell(rows[i], last)
            corner[i], across[i] = row * stride + column, _cell(columns[i] + spare, last) - column
            down[i] = (_cell(rows[i] + spare, last) - row) * stride
            top, bottom, left, right = min(top, row), max(bottom, row), min(left, column), max(right, column)
        for i in range(count):
            key, upper, lower, step = keys[i], corner[i], corner[i] + down[i], across[i]
            a, b, c, d = cells[upper], cells[upper + step], cells[lower], cells[lower + step]
            cells[upper], cells[upper + step] = max(a, key), max(b, key)
            cells[lower], cells[lower + step] = max(c, key), max(d, key)
        left_pixel, right_pixel = max(int(left) - whole + 1, 0) // samples, (int(right) + 1) // samples + 1
        for line in range(max(int(top) - whole + 1, 0) // samples, (int(bottom) + 1) // samples + 1):
            canvas.lefts[line] = min(canvas.lefts[line], left_pixel)
            canvas.rights[line] = max(canvas.rights[line], right_pixel)


@kernel
def _resolve(
    canvas: _Canvas,
    pixels: np.ndarray | None,
    background: int,
    depths: np.ndarray | None,
    top: int,
    left: int,
) -> None:
    """Write mean colours into `pixels` (size, 3 * size), and leave the canvas empty.

    Or give `depths` the bits of each sample's depth, from pixel (`left`, `top`) on. Numba compiles only
    the branch whose array is not None.
    """
    size, samples, keys, sums = canvas.size, canvas.samples, canvas.keys, canvas.sums
    for newest in range(len(keys) + canvas.whole - 1):
        row = _widen_upwards(canvas, newest)
        if row < 0:
            continue
        first, end = canvas.lefts[row // samples], canvas.rights[row // samples]
        count = (min(end, size) - first) * samples
        if row < size * samples and count > 0:
            line = _widen_leftwards(keys[row, first * samples :], count, canvas.whole, canvas.lines)
            if depths is not None:
                _take_depths(line, depths[row - top * samples, (first - left) * samples :])
            if pixels is not None:
                _add_colours(line, background, sums)
                if row % samples == samples - 1:
                    _take_means(sums[:count], samples, pixels[row // samples, 3 * first :])
        used = keys[row, first * samples : end * samples]
        for x in range(len(used)):
            used[x] = 0


@inner_kernel
def _widen_upwards(canvas: _Canvas, newest: int) -> int:
    """Spread row `newest` over `whole` rows, and return the row that is then finished.

    Each pass doubles the spread. The passes follow each other down the buffer, so rows stay in the cache.
    """
    keys, samples, row, spread = canvas.keys, canvas.samples, newest, 1
    while spread < canvas.whole:
        step = min(spread, canvas.whole - spread)
        row, spread = row - step, spread + step
        if row >= 0 and row + step < len(keys):
            first, end = canvas.lefts[row // samples] * samples, canvas.rights[row // samples] * samples
            upper, lower = keys[row, first:end], keys[row + step, first:end]
            for x in range(len(upper)):
                upper[x] = max(upper[x], lower[x])
    return row


@inner_kernel
def _widen_leftwards(line: np.ndarray, count: int, whole: int, lines: np.ndarray) -> np.ndarray:
    """The first `count` cells of `line`, each as the maximum of `whole` cells."""
    spread, spare = 1, 0
    while spread < whole:
        step = min(spread, whole - spread)
        spread += step
        wider, ahead = lines[spare], line[step:]
        for x in range(count + whole - spread):
            wider[x] = max(line[x], ahead[x])
        line, spare = wider, 1 - spare
    return line[:count]


@inner_kernel
def _add_colours(line: np.ndarray, background: int, sums: np.ndarray) -> None:
    """One number holds three sums of 16 bits: from the lowest, red, blue and green."""
    for x in range(len(line)):
        colour = line[x] if line[x] else background
        sums[x] += colour & 0xFF00FF | (colour & 0xFF00) << 24


@inner_kernel
def _take_means(sums: np.ndarray, samples: int, pixels: np.ndarray) -> None:
    share = 0x10000 // samples**2  # In 16-bit fixed point, which rounds these sums as a division does.
    for x in range(len(sums) // samples):
        total = sums[samples * x] + sums[samples * x + 1] + (sums[3 * x + 2] if samples == 3 else 0)
        pixels[3 * x] = (total & 0xFFFF) * share + 0x8000 >> 16
        pixels[3 * x + 1] = (total >> 32) * share + 0x8000 >> 16
        pixels[3 * x + 2] = (total >> 16 & 0xFFFF) * share + 0x8000 >> 16
    for x in range(len(sums)):
        sums[x] = 0


@inner_kernel
def _take_depths(line: np.ndarray, bits: np.ndarray) -> None:
    for x in range(len(line)):
        bits[x] = _ordered(np.int32((line[x] - DEPTH_OFFSET) << 1)) if line[x] else NO_DEPTH
