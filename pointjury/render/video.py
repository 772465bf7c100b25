"""MP4 files, and the error that their coding adds to the frames."""

import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import imageio.v2 as imageio
import numpy as np
from numpy.typing import NDArray

from pointjury.errors import PointjuryError
from pointjury.files import replacing
from pointjury.render.camera import GREY, Colour
from pointjury.render.motion import VIDEO_RATE

KEY_FRAME_EVERY = 15  # A jump to any frame decodes at most this many.
MEASURED_FRAMES = 8
BAND, BITS, BIT_WIDTH = 16, 20, 4  # As displays/video.js has them.
# The tags must match the conversion, or players shift the colours. The frames' values are sRGB.
TO_YUV = (
    "scale=out_color_matrix={matrix}:out_range=tv:flags=area+accurate_rnd+full_chroma_inp,"
    "setparams=colorspace={matrix}:color_primaries=bt709:color_trc=iec61966-2-1:range=tv"
)
# Browsers either repeat or interpolate chroma. Repeating it is the worse of the two.
TO_RGB = "scale=flags=neighbor+accurate_rnd+full_chroma_int"

# Or imageio starts ffmpeg by a full fork, which can hang for ever while other threads are drawing.
os.environ["IMAGEIO_FFMPEG_NO_PREVENT_SIGINT"] = "1"


@dataclass(frozen=True)
class Coding:
    name: str  # For reports.
    codec: str  # As browsers name it.
    encoder: str
    pixel_format: str
    options: str


def h264(crf: int) -> Coding:
    """Plays everywhere, with colour at half resolution."""
    options = f"-crf {crf} -preset veryfast -tune psnr -bf 0"
    return Coding(f"H.264 4:2:0 at CRF {crf}", "avc1.640028", "libx264", "yuv420p", options)


def vp9(crf: int) -> Coding:
    """Keeps colour at full resolution. CRF 0 is lossless."""
    quality = f"-crf {crf} -b:v 0" if crf else "-lossless 1"
    options = f"{quality} -deadline realtime -cpu-used 6 -row-mt 1 -aq-mode 0"
    return Coding(f"VP9 4:4:4 at CRF {crf}", "vp09.01.40.08.03", "libvpx-vp9", "yuv444p", options)


class PixelError:
    """The squared error between pairs of pictures, over the pixels that any of `covering` covers."""

    def __init__(self, background: Colour = GREY) -> None:
        self._background, self._squares, self._values = np.array(background, np.uint8), 0.0, 0

    def add(self, first: NDArray[np.uint8], second: NDArray[np.uint8], *covering: NDArray[np.uint8]) -> None:
        covered = np.zeros(first.shape[:2], bool)
        for picture in covering:
            for channel, level in enumerate(self._background):
                covered |= picture[..., channel] != level
        errors = np.subtract(first[covered], second[covered], dtype=np.float64)
        self._squares += float(np.square(errors).sum())
        self._values += errors.size

    @property
    def psnr(self) -> float:
        """Of red, green and blue together, in decibels. Infinite if there is no error."""
        return 10 * math.log10(255**2 * self._values / self._squares) if self._squares else math.inf


def write_video(
    path: str | Path,
    frames: Iterable[NDArray[np.uint8]],
    count: int,
    *,
    frame_rate: float = VIDEO_RATE,
    coding: Coding = h264(10),  # noqa: B008 (frozen)
    background: Colour = GREY,
    for_page: bool = False,
) -> float:
    """Write `count` frames (height, width, 3) as they come, and return the PSNR of the video in decibels.

    It is measured by decoding the file to RGB, over the object's pixels in frames spread over its length.
    An odd width or height grows by a pixel, which 4:2:0 needs.

    A video `for_page` has each frame's number above it, and uses the BT.601 matrix in place of BT.709,
    with which browsers turn a blue of 255 into 243.
    """
    measured = sorted({count - 1 - part * count // MEASURED_FRAMES for part in range(MEASURED_FRAMES)})
    originals, error = [], PixelError(background)
    to_yuv = TO_YUV.format(matrix="smpte170m" if for_page else "bt709")
    options = ["-vf", to_yuv, *coding.options.split(), "-g", str(KEY_FRAME_EVERY), "-movflags", "+faststart"]
    with replacing(Path(path)) as partial:
        with imageio.get_writer(
            partial,
            format="FFMPEG",
            fps=frame_rate,
            codec=coding.encoder,
            pixelformat=coding.pixel_format,
            quality=None,
            macro_block_size=1,
            ffmpeg_log_level="error",
            output_params=options,
        ) as writer:
            for index, frame in enumerate(map(_even, frames)):
                writer.append_data(_numbered(frame, index, background) if for_page else frame)
                if index in measured:
                    originals.append(frame.copy())  # A view would hold on to its whole batch.
        decoded = list(_decode(partial, measured))
        if len(decoded) != len(measured):  # imageio does not tell when the encoder fails at the end.
            raise PointjuryError(f"{path} came out incomplete. Check that the disk is not full.")
    for shown, original in zip(decoded, originals, strict=True):
        height, width = original.shape[:2]
        error.add(original, shown[-height:, :width], original)
    return error.psnr


def _even(frame: NDArray[np.uint8]) -> NDArray[np.uint8]:
    height, width = frame.shape[:2]
    return (
        np.pad(frame, ((0, height % 2), (0, width % 2), (0, 0)), "edge") if height % 2 or width % 2 else frame
    )


def _numbered(frame: NDArray[np.uint8], number: int, background: Colour) -> NDArray[np.uint8]:
    """Put a band above the frame whose upper half holds `number` in black and white, lowest bit first.

    Firefox does not tell truly which frame a video shows, so the page reads it from there.
    """
    height, width = frame.shape[:2]
    numbered = np.empty((BAND + height, max(width, BITS * BIT_WIDTH), 3), np.uint8)
    numbered[:BAND] = numbered[:, width:] = background
    bits = number >> np.arange(BITS) & 1
    numbered[: BAND // 2, : BITS * BIT_WIDTH] = 255 * bits.repeat(BIT_WIDTH)[:, None]
    numbered[BAND:, :width] = frame
    return numbered


def _decode(path: Path, wanted: list[int]) -> Iterator[NDArray[np.uint8]]:
    select = "+".join(f"eq(n,{index})" for index in wanted)
    options = ["-vf", f"select='{select}',{TO_RGB}", "-fps_mode", "passthrough"]
    with imageio.get_reader(path, format="FFMPEG", output_params=options) as reader:
        yield from reader.iter_data()
