"""The six views along the axes, among which the participant chooses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pointjury.study.build.manifest import Manifest, Playback
from pointjury.study.displays.base import PAGE_MODULES, Assets, Display, Shared

if TYPE_CHECKING:
    from pointjury.render.clip import Clip
    from pointjury.render.motion import Motion
    from pointjury.study.config.study_toml import StudyConfig

VIEWS = 6


class Views(Display):
    name = "views"
    page_module = PAGE_MODULES / "frames.js"

    def playback(self, config: StudyConfig, motion: Motion) -> Playback:
        render = config.render
        return Playback(size=render.size, frames=VIEWS, seconds=render.seconds, still_frames=[*range(VIEWS)])

    def build(self, clip: Clip, shared: Shared) -> Assets:
        from pointjury.render.frames import pack_frames

        shown = clip.views()
        return Assets.of_frames(shown, pack_frames(shown), ".frames", clip.views(shared.still_size))

    def describe(self, manifest: Manifest) -> str:
        return "six lossless views along the axes"
