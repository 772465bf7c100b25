"""Picture files: the GIF, the six views and the contact sheet."""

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
        with replacing(Path(folder, f"{name}.png")) as partial:
            partial.write_bytes(iio.imwrite("<bytes>", picture, extension=".png", compress_level=1))


def read_views(folder: str | Path) -> NDArray[np.uint8]:
    """The six views that `write_pictures` wrote, as (6, size, size, 3)."""
    return np.stack([iio.imread(Path(folder, f"{name}.png")) for name in VIEWS])


def contact_sheet(views: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The six views in two rows, each above its name, so that no label hides a point."""
    size = views.shape[1]
    strip, gap = max(14, size // 18), max(1, size // 256)
    across, down = size + gap, size + strip
    sheet = Image.new("RGB", (SHEET_COLUMNS * across - gap, len(views) // SHEET_COLUMNS * down), (48, 48, 48))
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(0.62 * strip)
    for number, (name, view) in enumerate(zip(VIEWS, views, strict=True)):
        left, top = number % SHEET_COLUMNS * across, number // SHEET_COLUMNS * down
        sheet.paste(Image.fromarray(view), (left, top))
        pen.text((left + size / 2, top + size + strip / 2), name, fill="white", font=font, anchor="mm")
    return np.asarray(sheet)
