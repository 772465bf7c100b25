"""A turn of lossless frames, which the page keeps at one angle on all cards."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pointjury.study.build.manifest import Manifest
from pointjury.study.displays.base import PAGE_MODULES, Assets, Display, Shared

if TYPE_CHECKING:
    from pointjury.render.clip import Clip
    from pointjury.render.spool import Frames


class Rotation(Display):
    name = "rotation"
    page_module = PAGE_MODULES / "frames.js"

    def build(self, clip: Clip, shared: Shared) -> Assets:
        playback = shared.playback
        shown = clip.frames(playback.frames)
        stills = clip.frames(playback.frames, shared.still_size, only=playback.still_frames)
        return Assets.of_frames(shown, *self.encode(shown, playback.seconds), stills)

    def encode(self, frames: Frames, seconds: float) -> tuple[bytes, str]:
        """The download, and its file's suffix."""
        from pointjury.render.frames import pack_frames

        return pack_frames(frames), ".frames"

    def describe(self, manifest: Manifest) -> str:
        return f"{describe_clip(manifest)} as lossless frames, with all cards on the same frame"


def describe_clip(manifest: Manifest) -> str:
    """What moves on a card, for `Display.describe`."""
    turn = f"a full turn ({manifest.frames} frames in {manifest.seconds:g} s)"
    moving = {source.playback is not None for source in manifest.sources}
    if True not in moving:
        return turn
    return f"its sequence, or for a static cloud {turn}," if False in moving else "its sequence"
