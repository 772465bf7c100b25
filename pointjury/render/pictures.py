"""Picture files: the GIF, the six views and the contact sheet."""

import math
from pathlib import Path

import imageio.v3 as iio
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from pointjury.files import replacing
from pointjury.render.camera import GREY, VIEWS, Colour
from pointjury.render.gif import write_gif
from pointjury.render.spool import Frames

SHEET_COLUMNS = 3


def write_pictures(
    folder: str | Path,
    turn: Frames,
    views: NDArray[np.uint8],
    *,
    seconds: float = 8.0,
    background: Colour = GREY,
) -> None:
    """Write rotation.gif, front.png, back.png, left.png, right.png, top.png, bottom.png and sheet.png."""
    write_gif(Path(folder, "rotation.gif"), turn, seconds=seconds, background=background)
    for name, picture in (*zip(VIEWS, views, strict=True), ("sheet", contact_sheet(views))):
        write_png(Path(folder, f"{name}.png"), picture)


def write_png(path: Path, picture: NDArray[np.uint8]) -> None:
    with replacing(path) as partial:
        partial.write_bytes(iio.imwrite("<bytes>", picture, extension=".png", compress_level=1))


def read_views(folder: str | Path) -> NDArray[np.uint8]:
    """The six views that `write_pictures` wrote, as (6, size, size, 3)."""
    return np.stack([iio.imread(Path(folder, f"{name}.png")) for name in VIEWS])


def contact_sheet(views: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The six views in two rows."""
    return captioned_grid(list(zip(VIEWS, views, strict=True)), SHEET_COLUMNS, paper="#303030", ink="white")


def captioned_grid(
    panels: list[tuple[str, NDArray[np.uint8]]], columns: int, *, paper: str, ink: str
) -> NDArray[np.uint8]:
    """Square pictures of one size, each above its caption, so that no text hides a point."""
    size = len(panels[0][1])
    strip, gap = max(14, size // 18), max(1, size // 256)
    across, down = size + gap, size + strip
    sheet = Image.new("RGB", (columns * across - gap, math.ceil(len(panels) / columns) * down), paper)
    pen, height = ImageDraw.Draw(sheet), 0.62 * strip
    longest = max(ImageFont.load_default(height).getlength(caption) for caption, _ in panels)
    font = ImageFont.load_default(max(1, height * size / max(longest, size)))
    for number, (caption, picture) in enumerate(panels):
        left, top = number % columns * across, number // columns * down
        sheet.paste(Image.fromarray(picture), (left, top))
        pen.text((left + size / 2, top + size + strip / 2), caption, fill=ink, font=font, anchor="mm")
    return np.asarray(sheet)
