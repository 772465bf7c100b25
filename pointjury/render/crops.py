"""A figure of one region, magnified, in each of several versions of a cloud."""

import copy
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from pointjury.clouds.sequence import CloudSequence
from pointjury.errors import PointjuryError
from pointjury.render.camera import VIEWS
from pointjury.render.clip import Clip
from pointjury.render.pictures import captioned_grid, write_png
from pointjury.render.scene import Scene

MAGNIFICATION = 6  # Of a region that is found.
MARK = (230, 30, 30)
COLUMNS = 5


@dataclass(frozen=True)
class Region:
    """A square of one of the six views, in its pixels."""

    view: str
    left: int
    top: int
    side: int

    def __str__(self) -> str:
        return f"{self.view},{self.left},{self.top},{self.side}"


def parse_region(text: str, size: int) -> Region:
    """From text such as `front,230,40,80`, for views of `size` pixels."""
    view, *numbers = re.split(r"[\s,;:]+", text.strip().lower())
    if view not in VIEWS or len(numbers) != 3 or not all(re.fullmatch(r"[0-9]{1,6}", n) for n in numbers):
        raise PointjuryError(
            f"'{text}' is not a region. Give a view ({', '.join(VIEWS)}) and the left, top and side of a "
            "square in its pixels, such as front,230,40,80."
        )
    region = Region(view, *map(int, numbers))
    if not 0 < region.side <= size - max(region.left, region.top):
        raise PointjuryError(f"The region {region} does not lie within a picture of {size} pixels. Move it.")
    return region


def write_crops(
    out: Path,
    reference: CloudSequence,
    named: dict[str, CloudSequence],
    open_clip: Callable[[CloudSequence], Clip],
    region: Region | None,
) -> Region:
    """Write out/crops.png, and out/<name>/crop.png for each of `named`. One cloud is held at a time."""

    def scene_of(sequence: CloudSequence) -> Scene:
        scene = copy.copy(open_clip(sequence).scene)
        scene.camera = replace(scene.camera, perspective=False)  # A close-up would look from elsewhere.
        return scene

    views = scene_of(reference).views()
    region = region or most_different(views, (scene_of(each).views() for each in named.values()))
    crops = {name: draw_region(scene_of(each), region) for name, each in named.items()}
    for name, crop in crops.items():
        write_png(out / name / "crop.png", crop)
    panels = list(crops.items())
    if not any(each.path.resolve() == reference.path.resolve() for each in named.values()):
        panels.insert(0, ("reference", draw_region(scene_of(reference), region)))
    write_png(out / "crops.png", _figure(views[list(VIEWS).index(region.view)], region, panels))
    return region


def most_different(reference: NDArray[np.uint8], others: Iterable[NDArray[np.uint8]]) -> Region:
    """The square where the others' six views, each (6, size, size, 3), have the most squared error."""
    errors = np.zeros(reference.shape[:3])
    for views in others:
        for error, ours, theirs in zip(errors, reference, views, strict=True):
            error += np.square(np.subtract(ours, theirs, dtype=np.float32)).sum(axis=2)
    errors[-2:] /= 2  # A turn never shows the top or the bottom, so they must differ much more.
    side = max(1, reference.shape[1] // MAGNIFICATION)
    table = np.pad(errors.cumsum(axis=1).cumsum(axis=2), ((0, 0), (1, 0), (1, 0)))  # Summed areas.
    strips = table[:, side:] - table[:, :-side]
    sums = strips[:, :, side:] - strips[:, :, :-side]
    # Many squares hold all of a small fault. The middle one of them has it in its middle.
    view = int(sums.max(axis=(1, 2)).argmax())
    best = np.argwhere(sums[view] >= sums[view].max() * (1 - 1e-9))
    top, left = best[np.abs(best - best.mean(axis=0)).sum(axis=1).argmin()].tolist()
    return Region(list(VIEWS)[view], left, top, side)


def draw_region(scene: Scene, region: Region) -> NDArray[np.uint8]:
    """The region drawn anew on a whole picture, with its points magnified."""
    size, rotation = scene.camera.size, np.array(VIEWS[region.view], np.float32)
    share = region.side / size
    right, up = region.left / size + share / 2 - 0.5, 0.5 - region.top / size - share / 2
    middle = np.array([right, up, 0]) @ rotation
    close = copy.copy(scene)
    positions = (scene.splats.positions - middle[:, None].astype(np.float32)) / np.float32(share)
    close.splats = replace(scene.splats, positions=positions)
    close.point_width = min(scene.point_width / share, 1.0)
    return close.draw(rotation[None])[0]


def _figure(
    whole: NDArray[np.uint8], region: Region, crops: list[tuple[str, NDArray[np.uint8]]]
) -> NDArray[np.uint8]:
    """The view `whole` with the region marked, and then each crop above its name."""
    marked, line = Image.fromarray(whole), max(1, len(whole) // 256)
    left, top, span = region.left - line, region.top - line, region.side + 2 * line - 1
    ImageDraw.Draw(marked).rectangle((left, top, left + span, top + span), outline=MARK, width=line)
    panels = [("", np.asarray(marked)), *crops]
    rows = math.ceil(len(panels) / COLUMNS)
    return captioned_grid(panels, math.ceil(len(panels) / rows), paper="white", ink="black")
