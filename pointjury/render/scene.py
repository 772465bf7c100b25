"""A cloud before a camera: what every picture is made from."""

import copy
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pointjury import limits
from pointjury.clouds.cloud import Cloud, checked_colours
from pointjury.errors import PointjuryError
from pointjury.render.camera import VIEWS, Camera, frame_radius
from pointjury.render.engines import Engine
from pointjury.render.engines.cpu import CpuEngine
from pointjury.render.engines.raster import Raster
from pointjury.render.spacing import closing_width
from pointjury.render.splats import make_splats

WIDEST_POINT = 1 / 8  # Of the frame. A handful of points is no surface to close.
LONE_POINT = 1 / 64


class Scene:
    """Prepares `cloud` once, then draws it from any angle. A cloud without colours is shaded.

    `point_size` is in pixels; None or 0 fits it to the cloud's own spacing. `point_width` is the same as a
    share of the frame: pass one scene's on to give another the same points. `outside` counts the points
    that leave the frame at some angle. Pictures are uint8 arrays (n, size, size, 3).
    """

    def __init__(
        self,
        cloud: Cloud,
        camera: Camera,
        engine: Engine | None = None,
        *,
        point_size: float | None = None,
        point_width: float | None = None,
    ) -> None:
        if point_size and not 0 < point_size <= limits.POINT_PIXELS:
            raise PointjuryError(
                f"A point cannot be {point_size:g} pixels wide. Choose up to {limits.POINT_PIXELS}, "
                "or 0 to fit it to each cloud."
            )
        self.camera, self.engine = camera, engine or CpuEngine()
        placed = camera.place(cloud.points)
        self.outside = int(np.count_nonzero(frame_radius(placed) > 0.5))
        self.splats = make_splats(placed, checked_colours(cloud))
        self.point_width = point_size / camera.size if point_size else point_width or self._fitted_width()

    @property
    def point_size(self) -> float:
        """The side of each point's square in pixels, as it is drawn."""
        raster = Raster(self.camera, self.point_width)
        return round(raster.point_side / raster.samples, 2)

    def resized(self, size: int) -> "Scene":
        """The same scene on more or fewer pixels, with points that keep their share of the frame."""
        scene = copy.copy(self)
        scene.camera = self.camera.resized(size)
        return scene

    def turn(self, frames: int = 100, only: Sequence[int] | None = None) -> NDArray[np.uint8]:
        """One turn about the up axis, or `only` the frames with those indices."""
        check_turn(frames, self.camera.size if only is None else 1)
        rotations = self.camera.rotations(frames)
        return self.draw(rotations if only is None else rotations[list(only)])

    def views(self) -> NDArray[np.uint8]:
        """The six axis views, in the order front, back, left, right, top, bottom."""
        return self.draw(np.array(list(VIEWS.values()), np.float32))

    def draw(self, rotations: NDArray[np.floating]) -> NDArray[np.uint8]:
        """A picture for each rotation (n, 3, 3), whose rows point right, up and towards the viewer."""
        size = self.camera.size
        pictures = np.empty((len(rotations), size, size, 3), np.uint8)
        pictures[:] = np.full((size, 3), self.camera.background, np.uint8)
        raster = Raster(self.camera, self.point_width)
        self.engine.draw(self.splats, np.ascontiguousarray(rotations, np.float32), raster, pictures)
        return pictures

    def _fitted_width(self) -> float:
        width = min(closing_width(self.splats.positions) or LONE_POINT, WIDEST_POINT)
        return width / (1 - self.camera.convergence / 2)  # In perspective, the nearest side needs most.


def check_turn(frames: int, size: int) -> None:
    """Refuse a turn that is past the limits."""
    if not 1 <= frames <= limits.TURN_FRAMES:
        raise PointjuryError(f"A turn cannot have {frames} frames. Choose 1 to {limits.TURN_FRAMES}.")
    if frames * size * size > limits.TURN_PIXELS:
        raise PointjuryError(
            f"{frames} frames of {size} pixels are over the limit of {limits.TURN_PIXELS:,} pixels a turn. "
            "Choose fewer frames or a smaller size."
        )
