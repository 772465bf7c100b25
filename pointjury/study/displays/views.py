"""The six views along the axes, for the participant to choose. A sequence is seen from each in turn."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pointjury.study.build.manifest import Manifest, Playback
from pointjury.study.displays.base import Assets, Shared
from pointjury.study.displays.rotation import Rotation

if TYPE_CHECKING:
    from pointjury.render.clip import Clip
    from pointjury.render.motion import Motion
    from pointjury.study.config.study_toml import StudyConfig

VIEWS = 6


class Views(Rotation):
    name = "views"

    def playback(self, config: StudyConfig, motion: Motion) -> Playback:
        if motion.clouds > 1:
            orbiting = super().playback(config, replace(motion, orbit=True))
            return orbiting.model_copy(update={"camera": "views"})
        render = config.render
        return Playback(size=render.size, frames=VIEWS, seconds=render.seconds, still_frames=[*range(VIEWS)])

    def build(self, clip: Clip, shared: Shared) -> Assets:
        playback = shared.playback
        if playback.camera == "views":
            shown = clip.tour(playback.frames)
            stills = clip.tour(playback.frames, shared.still_size, only=playback.still_frames)
        else:
            shown, stills = clip.views(), clip.views(shared.still_size)
        return Assets.of_frames(shown, *self.encode(shown, playback.seconds), stills)

    def page(self, playback: Playback) -> dict[str, Any]:
        return super().page(playback) | ({"mode": "rotation"} if playback.clouds > 1 else {})

    def describe(self, manifest: Manifest) -> str:
        return "six lossless views along the axes"
