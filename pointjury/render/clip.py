"""A sequence of clouds before a camera. A static cloud is a sequence of one frame."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.sequence import CloudSequence
from pointjury.limits import MIB
from pointjury.render.camera import VIEWS, Camera
from pointjury.render.engines import Engine
from pointjury.render.scene import Scene
from pointjury.render.spool import Frames, Spool

HELD_BYTES = 96 * MIB  # More frames than fit in this go to a temporary file.
SIZED_CLOUDS = 5  # The point size of a sequence is the median of this many clouds' own.


class Counts(NamedTuple):
    """The points of one cloud."""

    points: int
    dropped: int  # Not finite.
    outside: int  # Leave the frame at some angle.


class Clip:
    """Draws `clouds` through one camera with one point size, holding one cloud at a time beside the first.

    `point_size` is in the camera's pixels; None or 0 fits it. Without `orbit`, the camera stands in front of
    a sequence. What has been drawn is remembered, so asking again costs nothing.
    """

    def __init__(
        self,
        clouds: CloudSequence | Sequence[Cloud],
        camera: Camera,
        engine: Engine | None = None,
        *,
        point_size: float | None = None,
        orbit: bool = True,
    ) -> None:
        self.clouds, self.camera, self.engine = clouds, camera, engine
        self.orbit = orbit or len(clouds) == 1
        self.counts: dict[int, Counts] = {}  # Of each cloud that has been drawn.
        self._point_size = point_size
        self._frames: dict[tuple[int, int], Frames] = {}
        self._views: dict[int, NDArray[np.uint8]] = {}

    @cached_property
    def cloud(self) -> Cloud:
        """The first."""
        return self.clouds[0]

    @cached_property
    def scene(self) -> Scene:
        """Of the first cloud, with the point size that all of them get."""
        if self._point_size or len(self.clouds) == 1:
            return self._prepared(0, self.cloud, point_size=self._point_size)
        spread = np.unique(np.linspace(0, len(self.clouds) - 1, SIZED_CLOUDS).astype(int))
        widths = [Scene(self.clouds[index], self.camera).point_width for index in spread]
        return self._prepared(0, self.cloud, point_width=float(np.median(widths)))

    def frames(self, count: int, size: int | None = None, only: Sequence[int] | None = None) -> Frames:
        """`count` frames of `size` pixels, or `only` those with these indices, as uint8 (n, size, size, 3).

        The camera makes one turn, if it orbits, and frame i shows cloud i modulo their number.
        """
        size = size or self.camera.size
        rotations = self.camera.rotations(count)
        if not self.orbit:
            rotations = rotations[[0] * count]
        if only is not None:
            return self._draw(rotations, size, only)
        if (count, size) not in self._frames:
            self._frames[count, size] = self._draw(rotations, size, range(count))
        return self._frames[count, size]

    def stream(self, count: int, size: int) -> Iterator[NDArray[np.uint8]]:
        """The same frames one by one, none of them kept. The next few are drawn while these are used."""
        at_once = max(2, HELD_BYTES // (6 * size * size))
        batches = [range(start, min(start + at_once, count)) for start in range(0, count, at_once)]
        with ThreadPoolExecutor(1) as drawing:
            coming = drawing.submit(self.frames, count, size, batches[0])
            for batch in batches[1:]:
                frames, coming = coming.result(), drawing.submit(self.frames, count, size, batch)
                yield from frames
            yield from coming.result()

    def views(self, size: int | None = None) -> NDArray[np.uint8]:
        """The six axis views of the first cloud."""
        size = size or self.camera.size
        if size not in self._views:
            self._views[size] = self.scene.resized(size).views()
        return self._views[size]

    def tour(self, count: int, size: int | None = None, only: Sequence[int] | None = None) -> Frames:
        """Like `frames`, but the camera stands at each of the six views for a sixth of the time."""
        views = np.array(list(VIEWS.values()), np.float32)
        rotations = views[np.arange(count) * len(views) // count]
        return self._draw(rotations, size or self.camera.size, range(count) if only is None else only)

    def _draw(self, rotations: NDArray[np.float32], size: int, wanted: Sequence[int]) -> Frames:
        at_once = max(1, HELD_BYTES // (3 * size * size))
        if len(self.clouds) == 1 and len(wanted) <= at_once:
            return self.scene.resized(size).draw(rotations[list(wanted)])
        frames = Spool(len(wanted), size)
        places: dict[int, list[int]] = {}  # By cloud, so that each is read once however often it plays.
        for place, frame in enumerate(wanted):
            places.setdefault(frame % len(self.clouds), []).append(place)
        for index, own in places.items():
            scene = self._scene_of(index).resized(size)
            for start in range(0, len(own), at_once):
                batch = own[start : start + at_once]
                pictures = scene.draw(rotations[[wanted[place] for place in batch]])
                for place, picture in zip(batch, pictures, strict=True):
                    frames[place] = picture
        return frames

    def _scene_of(self, index: int) -> Scene:
        if index == 0:
            return self.scene
        return self._prepared(index, self.clouds[index], point_width=self.scene.point_width)

    def _prepared(self, index: int, cloud: Cloud, **size: float | None) -> Scene:
        scene = Scene(cloud, self.camera, self.engine, **size)
        self.counts[index] = Counts(len(cloud), cloud.dropped, scene.outside)
        return scene
