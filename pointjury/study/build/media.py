"""One stimulus's pictures: the files that participants download, and those under its real name."""

import hashlib
import hmac
import math
from dataclasses import dataclass

import numpy as np

from pointjury import __version__, limits
from pointjury.clouds.cloud import Cloud
from pointjury.files import replacing
from pointjury.render.camera import Camera, fit_camera
from pointjury.render.engines import Engine
from pointjury.render.frames import covered_box, pack_frames
from pointjury.render.pictures import write_pictures
from pointjury.render.scene import Scene
from pointjury.study.build.manifest import REFERENCE, BuiltStimulus, Media, still_frames
from pointjury.study.build.records import Rendered
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.folder import StudyFolder

TEN_BITS = 1023


@dataclass(frozen=True)
class Framing:
    """What all stimuli of a source share."""

    camera: Camera
    still_size: int


def frame_source(reference: Cloud, size: int, up: str) -> Framing:
    """From the default frame size up, the stills give a 10-bit cloud a pixel a voxel."""
    camera = fit_camera(reference, size=size, up=up)
    extent_pixels = float(np.ptp(reference.points, axis=0).max()) * camera.pixels_per_unit
    needed = math.ceil(size * (TEN_BITS + 1) / max(extent_pixels, 1))
    return Framing(camera, min(max(needed, size), 4 * size, limits.PICTURE_SIDE))


@dataclass(frozen=True)
class Studio:
    folder: StudyFolder
    config: StudyConfig
    engine: Engine
    salt: str

    def render(self, cloud: Cloud, framing: Framing, source: str, condition: str, recipe: str) -> Rendered:
        settings, display = self.config.render, self.config.display
        scene = Scene(cloud, framing.camera, self.engine, point_size=settings.point_size or None)
        turn, views = scene.turn(settings.frames), scene.views()
        pictures = self.folder.pictures_of(source, condition)
        write_pictures(pictures, turn, views, seconds=settings.seconds)
        large = scene.resized(framing.still_size)
        if display == "views":
            shown, stills = views, large.views()
        else:
            shown, stills = turn, large.turn(settings.frames, only=still_frames(display, settings.frames))
        if display == "gif":
            download, suffix = (pictures / "rotation.gif").read_bytes(), ".gif"
        else:
            download, suffix = pack_frames(shown), ".frames"
        files = [(download, suffix), *((pack_frames(still[None]), ".still") for still in stills)]
        # A few outliers must not pass for another scale or position.
        low, high = np.percentile(cloud.points[:: len(cloud) // 100_000 + 1], [0.5, 99.5], axis=0).tolist()
        return Rendered(
            release=__version__,
            stimulus=BuiltStimulus(
                condition=condition,
                codec=condition,
                recipe=recipe,
                digest=hashlib.sha256(np.ascontiguousarray(shown).data).hexdigest(),
                media=self._publish(files, (source, condition)),
                pictures=pictures.relative_to(self.folder.root).as_posix(),
                points=len(cloud),
                point_size=scene.point_size,
                outside=scene.outside,
                coloured=cloud.colours is not None,
                box=covered_box(shown),
            ),
            hidden=self._publish(files, (source, condition, "hidden")) if condition == REFERENCE else None,
            still_size=framing.still_size,
            dropped=cloud.dropped,
            low=low,
            high=high,
            spacing=scene.point_size / framing.camera.pixels_per_unit,
        )

    def _publish(self, files: list[tuple[bytes, str]], role: tuple[str, ...]) -> Media:
        """A name follows from the content, so no file that someone has seen is ever given other bytes."""
        names = []
        for content, suffix in files:
            names.append(hmac.digest(repr((self.salt, role)).encode(), content, "sha256")[:16].hex() + suffix)
            with replacing(self.folder.media / names[-1]) as partial:
                partial.write_bytes(content)
        return Media(frames=names[0], stills=names[1:], size_bytes=len(files[0][0]))
