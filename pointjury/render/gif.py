"""Looping GIFs with one palette for all frames, so that nothing flickers."""

from pathlib import Path

import imageio.v3 as iio
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pointjury.files import replacing
from pointjury.kernels import kernel
from pointjury.render.camera import GREY, Colour
from pointjury.render.spool import Frames

TICKS_A_SECOND = 100  # A GIF counts time in hundredths.
SHORTEST_DELAY = 2  # Browsers slow anything shorter down to a tenth of a second.
PALETTE_SAMPLES, SAMPLED_FRAMES = 20_000, 25


def write_gif(path: str | Path, frames: Frames, *, seconds: float = 8.0, background: Colour = GREY) -> None:
    """Write frames (n, height, width, 3) as a loop of `seconds`, without dither.

    Up to 255 colours beside the background are kept exactly. Above 50 frames a second, frames are left out.
    """
    ticks = max(SHORTEST_DELAY, round(seconds * TICKS_A_SECOND))
    count = min(len(frames), ticks // SHORTEST_DELAY)
    # Rounding each frame's end, rather than its delay, keeps the length of the turn.
    delays = np.diff(np.linspace(0, ticks, count + 1).round()) * 1000 / TICKS_A_SECOND
    palette = _palette(frames, background)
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


def _palette(frames: Frames, background: Colour) -> NDArray[np.uint8]:
    """Up to 256 colours (n, 3), of which the first is the background."""
    colours, seen = np.empty((257, 3), np.uint8), np.zeros(1 << 24, np.uint8)
    count = _add_new_colours(np.array(background, np.uint8), seen, colours, 0)
    for frame in frames:
        count = _add_new_colours(frame.ravel(), seen, colours, count)
        if count == len(colours):
            return np.concatenate([colours[:1], _reduced(frames, colours)])
    return colours[:count]


def _reduced(frames: Frames, met: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """255 colours that stand for a sample of the pixels, beside the background `met[0]`."""
    rng, picked = np.random.default_rng(0), []
    for number in np.linspace(0, len(frames) - 1, SAMPLED_FRAMES).astype(int):
        pixels = frames[number].reshape(-1, 3)
        picked.append(pixels[rng.integers(len(pixels), size=10 * PALETTE_SAMPLES // SAMPLED_FRAMES)])
    pixels = np.stack(picked, axis=1).reshape(-1, 3)  # The frames take turns.
    pixels = np.concatenate([met[1:], pixels[(pixels != met[0]).any(axis=1)][:PALETTE_SAMPLES]])
    reduced = Image.fromarray(pixels[None]).quantize(255, Image.Quantize.MAXCOVERAGE)
    return np.array(reduced.getpalette(), np.uint8).reshape(-1, 3)[:255]


@kernel
def _add_new_colours(channels: np.ndarray, seen: np.ndarray, found: np.ndarray, count: int) -> int:
    """Add to the first `count` of `found` until it is full, and return how many there are then."""
    for i in range(len(channels) // 3):
        colour = channels[3 * i] | channels[3 * i + 1] << 8 | channels[3 * i + 2] << 16
        if not seen[colour]:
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
    background = palette[0, 0] | palette[0, 1] << 8 | palette[0, 2] << 16
    for i in range(len(indices)):
        colour = np.int64(channels[3 * i] | channels[3 * i + 1] << 8 | channels[3 * i + 2] << 16)
        if colour == background:
            continue
        if known[colour] == 0:
            red, green, blue, best = colour & 255, colour >> 8 & 255, colour >> 16, np.int32(1 << 30)
            for entry in range(1, len(palette)):
                r, g, b = palette[entry, 0] - red, palette[entry, 1] - green, palette[entry, 2] - blue
                best = min(best, np.int32((r * r + g * g + b * b) << 8 | entry))
            known[colour] = best & 255
        indices[i] = known[colour]
