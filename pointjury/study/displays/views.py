"""The six views along the axes, for the participant to choose. A sequence is seen from each in turn."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pointjury.study.build.manifest import Manifest, Playback
from pointjury.study.displays.base import PAGE_MODULES, Assets, Display, Shared

if TYPE_CHECKING:
    from pointjury.render.clip import Clip
    from pointjury.render.motion import Motion
    from pointjury.render.spool import Frames
    from pointjury.study.config.study_toml import StudyConfig

VIEWS = 6


class Views(Display):
    name = "views"
    page_module = PAGE_MODULES / "frames.js"

    def playback(self, config: StudyConfig, motion: Motion) -> Playback:
        if motion.clouds > 1:
            return (
                super().playback(config, replace(motion, orbit=True)).model_copy(update={"camera": "views"})
            )
        render = config.render
        return Playback(size=render.size, frames=VIEWS, seconds=render.seconds, still_frames=[*range(VIEWS)])

    def build(self, clip: Clip, shared: Shared) -> Assets:
        from pointjury.render.frames import pack_frames

        frames, still_frames = shared.playback.frames, shared.playback.still_frames
        shown: Frames
        stills: Frames
        if len(clip.clouds) > 1:
            shown, stills = clip.tour(frames), clip.tour(frames, shared.still_size, only=still_frames)
        else:
            shown, stills = clip.views(), clip.views(shared.still_size)
        return Assets.of_frames(shown, pack_frames(shown), ".frames", stills)

    def page(self, playback: Playback) -> dict[str, Any]:
        return super().page(playback) | ({"mode": "rotation"} if playback.clouds > 1 else {})

    def describe(self, manifest: Manifest) -> str:
        return "six lossless views along the axes"
