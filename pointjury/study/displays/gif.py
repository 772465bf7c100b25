"""A turn as a GIF of 256 colours."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from pointjury.study.build.manifest import Manifest
from pointjury.study.displays.base import PAGE_MODULES
from pointjury.study.displays.rotation import Rotation, describe_clip

if TYPE_CHECKING:
    from pointjury.render.spool import Frames


class Gif(Rotation):
    name = "gif"
    page_module = PAGE_MODULES / "gif.js"

    def encode(self, frames: Frames, seconds: float) -> tuple[bytes, str]:
        from pointjury.render.gif import write_gif

        with TemporaryDirectory() as folder:
            path = Path(folder, "turn.gif")
            write_gif(path, frames, seconds=seconds)
            return path.read_bytes(), ".gif"

    def describe(self, manifest: Manifest) -> str:
        return f"{describe_clip(manifest)} as a GIF"
