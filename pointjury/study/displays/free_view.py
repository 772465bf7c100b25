"""Free viewing: the page gets the points themselves, and draws them with WebGL as the server would."""

from __future__ import annotations

import hashlib
import math
import zlib
from typing import TYPE_CHECKING, Any

import numpy as np

from pointjury.errors import PointjuryError
from pointjury.study.build.manifest import Manifest, Playback
from pointjury.study.displays.base import PAGE_MODULES, Assets, Display, Shared

if TYPE_CHECKING:
    from pointjury.render.clip import Clip
    from pointjury.render.motion import Motion
    from pointjury.study.config.study_toml import StudyConfig

ANGLES = 360  # Places of the page's slider.


class FreeView(Display):
    name = "3d"
    page_module = PAGE_MODULES / "3d.js"
    every_angle = True

    def playback(self, config: StudyConfig, motion: Motion) -> Playback:
        if motion.clouds > 1:
            raise PointjuryError(
                'display = "3d" shows static clouds, and this study has a sequence. Choose "video".'
            )
        return Playback(
            size=config.render.size, frames=ANGLES, seconds=config.render.seconds, still_frames=[]
        )

    def build(self, clip: Clip, shared: Shared) -> Assets:
        from pointjury.render.point_pack import pack_points

        pack, size = pack_points(clip.scene), shared.playback.size
        # Another zlib may compress the same points to other bytes.
        digest = hashlib.sha256(zlib.decompress(pack)).hexdigest()
        radii = np.hypot.reduce(clip.scene.splats.positions, axis=0)
        if not (radii < 0.5).any():
            return Assets(pack, ".points", digest, box=None)
        margin = math.floor((0.5 - radii[radii < 0.5].max()) * size)
        return Assets(pack, ".points", digest, box=(margin, margin, size - 2 * margin, size - 2 * margin))

    def requirements(self, manifest: Manifest) -> dict[str, Any]:
        return {"points": max(cloud.points for source in manifest.sources for cloud in source.clouds)}

    def describe(self, manifest: Manifest) -> str:
        return (
            "the cloud itself, drawn in the browser by the same rules. It turned once in "
            f"{manifest.seconds:g} s until the participant turned, tilted or zoomed it, and all cards shared "
            "one camera"
        )
