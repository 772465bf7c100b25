"""A turn as a GIF of 256 colours."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from pointjury.study.build.manifest import Manifest
from pointjury.study.displays.base import PAGE_MODULES, Assets, Display, Shared
from pointjury.study.displays.rotation import describe_clip

if TYPE_CHECKING:
    from pointjury.render.clip import Clip


class Gif(Display):
    name = "gif"
    page_module = PAGE_MODULES / "gif.js"

    def build(self, clip: Clip, shared: Shared) -> Assets:
        from pointjury.render.gif import write_gif

        playback = shared.playback
        shown = clip.frames(playback.frames)
        stills = clip.frames(playback.frames, shared.still_size, only=playback.still_frames)
        with TemporaryDirectory() as folder:
            path = Path(folder, "turn.gif")
            write_gif(path, shown, seconds=playback.seconds)
            return Assets.of_frames(shown, path.read_bytes(), ".gif", stills)

    def describe(self, manifest: Manifest) -> str:
        return f"{describe_clip(manifest)} as a GIF"
