"""A turn of lossless frames, which the page keeps at one angle on all cards."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pointjury.study.build.manifest import Manifest
from pointjury.study.displays.base import PAGE_MODULES, Assets, Display, Shared

if TYPE_CHECKING:
    from pointjury.render.clip import Clip


class Rotation(Display):
    name = "rotation"
    page_module = PAGE_MODULES / "frames.js"

    def build(self, clip: Clip, shared: Shared) -> Assets:
        from pointjury.render.frames import pack_frames

        playback = shared.playback
        shown = clip.frames(playback.frames)
        stills = clip.frames(playback.frames, shared.still_size, only=playback.still_frames)
        return Assets.of_frames(shown, pack_frames(shown), ".frames", stills)

    def describe(self, manifest: Manifest) -> str:
        turn = f"{manifest.frames} frames in {manifest.seconds:g} s"
        return f"a full turn of lossless frames ({turn}), with all cards at the same angle"
