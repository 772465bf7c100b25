"""A turn as a video at full resolution, coded so finely that its own error is far below any codec's."""

from __future__ import annotations

import math
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from pointjury import limits
from pointjury.errors import PointjuryError
from pointjury.render.motion import VIDEO_RATE, VIDEO_SIZE, Motion
from pointjury.study.build.manifest import Box, Manifest, Playback
from pointjury.study.displays.base import PAGE_MODULES, Assets, Display, Shared, spread_frames
from pointjury.study.displays.rotation import describe_clip

if TYPE_CHECKING:
    from pointjury.render.clip import Clip
    from pointjury.render.spool import Frames
    from pointjury.render.video import Coding
    from pointjury.study.config.study_toml import StudyConfig

FULL_DETAIL = 1024  # From this size on, a still would show no more than the video.
INVISIBLE_DB = 42.0  # A video of this PSNR is good enough whatever the codecs do.
HEADROOM_DB = 6.0  # Or else it must be this far above the source's mildest codec.
SAFETY_DB = 0.3  # For the frames that are not measured.
COMPARED_FRAMES = 4
TRIAL_FRAMES = 15
BLOCK = 16  # Of the encoder. The video is cut to whole blocks around the object.


class Video(Display):
    name = "video"
    page_module = PAGE_MODULES / "video.js"
    compares_stimuli = True

    def playback(self, config: StudyConfig, motion: Motion) -> Playback:
        render = config.render
        size = VIDEO_SIZE if render.size == type(render)().size else render.size
        frames = max(1, round(render.seconds * VIDEO_RATE))
        if frames > limits.TURN_FRAMES:
            raise PointjuryError(
                f"A video's turn can last up to {limits.TURN_FRAMES // VIDEO_RATE} seconds. "
                "Lower 'seconds' under [render] in study.toml."
            )
        frames, seconds = motion.timing(frames, frames / VIDEO_RATE)
        stills = [] if size >= FULL_DETAIL else spread_frames(frames, render.stills)
        return Playback(size=size, frames=frames, seconds=seconds, still_frames=stills)

    def prepare(self, reference: Clip, decoded: Iterable[Clip], shared: Shared) -> float:
        """The PSNR of the mildest codec's frames against the reference's, in decibels."""
        from pointjury.render.video import PixelError

        count, size = shared.playback.frames, shared.playback.size
        # Past the axes, where voxels line up and hide each other's errors.
        compared = [(frame + count // 12) % count for frame in spread_frames(count, COMPARED_FRAMES)]
        originals, psnrs = reference.frames(count, size, compared), []
        for clip in decoded:
            error = PixelError()
            for original, frame in zip(originals, clip.frames(count, size, compared), strict=True):
                error.add(original, frame, original, frame)
            psnrs.append(error.psnr)
        return max(psnrs, default=math.inf)

    def build(self, clip: Clip, shared: Shared) -> Assets:
        from pointjury.render.frames import covered_box

        playback, mildest = shared.playback, shared.prepared
        shown = clip.frames(playback.frames, playback.size)
        stills = clip.frames(playback.frames, shared.still_size, only=playback.still_frames)
        box = _whole_blocks(covered_box(shown) or (0, 0, 1, 1), playback.size)
        target = min(INVISIBLE_DB, mildest + HEADROOM_DB) + SAFETY_DB
        download, coding, psnr = _encode(shown, box, playback.frames / playback.seconds, target)
        facts = {"coding": coding.name, "codec": coding.codec, "video_psnr": psnr, "mildest_psnr": mildest}
        facts = {key: None if value == math.inf else value for key, value in facts.items()}  # JSON has none.
        return Assets.of_frames(shown, download, ".mp4", stills, card={"corner": box[:2]}, facts=facts)

    def requirements(self, manifest: Manifest) -> dict[str, Any]:
        return {"codecs": sorted({stimulus.facts["codec"] for stimulus in manifest.stimuli()})}

    def describe(self, manifest: Manifest) -> str:
        facts = [s.facts for source in manifest.sources for s in source.clouds]
        codings = ", ".join(sorted({each["coding"] for each in facts}))
        text = (
            f"{describe_clip(manifest)} as a video ({codings}), with all cards within one frame of each other"
        )
        if not (lossy := [each for each in facts if each["video_psnr"] is not None]):
            return text
        psnrs = [each["video_psnr"] for each in lossy]
        text += (
            f". Decoded to RGB, the videos had a PSNR of {min(psnrs):.1f} to {max(psnrs):.1f} dB against "
            "their uncoded frames, over the object's pixels"
        )
        margins = [
            each["video_psnr"] - each["mildest_psnr"] for each in lossy if each["video_psnr"] < INVISIBLE_DB
        ]
        if margins:
            text += (
                f". Those under {INVISIBLE_DB:g} dB were at least {min(margins):.1f} dB above the PSNR of "
                "their source's mildest codec"
            )
        return text


def _whole_blocks(box: Box, size: int) -> Box:
    """With a rim of background, since a browser may blur a video's outermost pixels."""
    left, top = (max(start - 2, 0) // BLOCK * BLOCK for start in box[:2])
    right, bottom = (min(math.ceil((box[axis] + box[axis + 2] + 2) / BLOCK) * BLOCK, size) for axis in (0, 1))
    return left, top, right - left, bottom - top


def _encode(frames: Frames, box: Box, frame_rate: float, target: float) -> tuple[bytes, Coding, float]:
    """The video in the first coding that reaches `target` decibels, that coding, and its PSNR."""
    from pointjury.render.video import h264, vp9, write_video

    left, top, width, height = box
    with TemporaryDirectory() as folder:
        path = Path(folder, "turn.mp4")

        def write(coding: Coding, count: int) -> float:
            cut = (frames[index][top : top + height, left : left + width] for index in range(count))
            return write_video(path, cut, count, frame_rate=frame_rate, coding=coding, for_page=True)

        usual, *finer, lossless = h264(12), h264(8), h264(4), vp9(10), vp9(4), vp9(0)
        for coding in (usual, *finer):
            promising = coding is usual or write(coding, min(TRIAL_FRAMES, len(frames))) >= target
            if promising and (psnr := write(coding, len(frames))) >= target:
                return path.read_bytes(), coding, psnr
        psnr = write(lossless, len(frames))  # Only the colour conversion is left, at about 52 dB.
        return path.read_bytes(), lossless, psnr
