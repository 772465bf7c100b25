"""Looping GIFs with one palette for all frames, so that nothing flickers."""

from pathlib import Path

import imageio.v3 as iio
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pointjury.clouds.kernels import kernel
from pointjury.files import replacing
from pointjury.render.splats import BACKGROUND, PACKED_BACKGROUND

TICKS_A_SECOND = 100  # A GIF counts time in hundredths.
SHORTEST_DELAY = 2  # Browsers slow anything shorter down to a tenth of a second.
PALETTE_SAMPLES = 20_000


def write_gif(path: str | Path, frames: NDArray[np.uint8], *, seconds: float = 8.0) -> None:
    """Write frames (n, height, width, 3) as a loop of `seconds`, without dither.

    Up to 255 colours beside the background are kept exactly. Above 50 frames a second, frames are left out.
    """
    ticks = max(SHORTEST_DELAY, round(seconds * TICKS_A_SECOND))
    count = min(len(frames), ticks // SHORTEST_DELAY)
    # Rounding each frame's end, rather than its delay, keeps the length of the turn.
    delays = np.diff(np.linspace(0, ticks, count + 1).round()) * 1000 / TICKS_A_SECOND
    frames = np.ascontiguousarray(frames)
    palette = _palette(frames)
    known = np.zeros(1 << 24, np.uint8)  # The palette index of each colour met so far.
    images = []
    for number in range(count):
        indices = np.zeros(frames.shape[1:3], np.uint8)
        _find_indices(frames[number * len(frames) // count].ravel(), palette, known, indices.ravel())
        images.append(Image.fromarray(indices))
        images[-1].putpalette(palette.tobytes())
    # Images that bring their palette are written as they are. The `palette` option would remap each one.
    options = {"append_images": images[1:], "duration": delays.tolist(), "loop": 0, "optimize": False}
    with replacing(Path(path)) as partial, partial.open("wb") as stream:
        iio.imwrite(stream, np.asarray(images[0].convert("RGB")), extension=".gif", save_all=True, **options)


def _palette(frames: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Up to 256 colours (n, 3), of which the first is the background."""
    pixels = frames.reshape(-1, 3)
    colours = np.empty((256, 3), np.uint8)
    colours = colours[: _few_colours(pixels.ravel(), np.zeros(1 << 24, np.uint8), colours)]
    if len(colours) > 255:
        picked = pixels[np.random.default_rng(0).integers(len(pixels), size=10 * PALETTE_SAMPLES)]
        picked = np.concatenate([colours, picked[(picked != BACKGROUND).any(axis=1)][:PALETTE_SAMPLES]])
        reduced = Image.fromarray(picked[None]).quantize(255, Image.Quantize.MAXCOVERAGE)
        colours = np.array(reduced.getpalette(), np.uint8).reshape(-1, 3)[:255]
    return np.insert(colours, 0, BACKGROUND, axis=0)


@kernel
def _few_colours(channels: np.ndarray, seen: np.ndarray, found: np.ndarray) -> int:
    """Fill `found` with distinct colours other than the background, and return how many there are."""
    count = 0
    for i in range(len(channels) // 3):
        colour = channels[3 * i] | channels[3 * i + 1] << 8 | channels[3 * i + 2] << 16
        if colour != PACKED_BACKGROUND and not seen[colour]:
            seen[colour] = 1
            for channel in range(3):
                found[count, channel] = channels[3 * i + channel]
            count += 1
            if count == len(found):
                break
    return count


@kernel
def _find_indices(channels: np.ndarray, palette: np.ndarray, known: np.ndarray, indices: np.ndarray) -> None:
    """Each pixel's nearest palette entry. Only the background takes entry 0, so no hole is added."""
    for i in range(len(indices)):
        colour = np.int64(channels[3 * i] | channels[3 * i + 1] << 8 | channels[3 * i + 2] << 16)
        if colour == PACKED_BACKGROUND:
            continue
        if known[colour] == 0:
            red, green, blue, best = colour & 255, colour >> 8 & 255, colour >> 16, np.int32(1 << 30)
            for entry in range(1, len(palette)):
                r, g, b = palette[entry, 0] - red, palette[entry, 1] - green, palette[entry, 2] - blue
                best = min(best, np.int32((r * r + g * g + b * b) << 8 | entry))
            known[colour] = best & 255
        indices[i] = known[colour]
