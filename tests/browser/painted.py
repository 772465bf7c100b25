"""A built study whose pictures are painted, so that each frame says which it is and every pixel is known."""

from functools import cache

import numpy as np
from PIL import Image

from pointjury.render.frames import pack_frames
from pointjury.study.build.manifest import read_manifest
from pointjury.study.config.study_toml import read_config
from tests.server.studies import encoded, make_study

SIZE, STILL_SIZE, FRAMES = 96, 1100, 12
STILL_FRAMES = [0, 6]
CROP = (16, 8, 56, 80)
CONDITIONS = (
    "vpcc",
    "gpcc",
    "draco",
    "pcgcv1",
    "pcgcv2",
    "geocnn",
    "trisoup",
    "quantised",
    "thinned",
    "noisy",
)
NAMES = ("reference", *CONDITIONS, "clean", "broken")


def picture(condition, frame, size=SIZE):
    """Seeded noise, which nothing lossy would keep. The first pixel holds the condition and the frame."""
    code = NAMES.index(condition)
    noise = np.random.default_rng([code, frame]).integers(0, 256, (SIZE, SIZE, 3), dtype=np.uint8)
    pixels = np.full((size, size, 3), 128, np.uint8)
    left, top, width, height = CROP
    pixels[top : top + height, left : left + width] = noise[:height, :width]
    pixels[0, 0] = code, frame, 0
    return pixels


def shown(me, selector="#board canvas"):
    """(condition, frame) of each canvas, having checked every one of its pixels."""
    found = []
    for pixels in me.pixels(selector):
        found.append((NAMES[pixels[0, 0, 0]], int(pixels[0, 0, 1])))
        np.testing.assert_array_equal(pixels, picture(*found[-1], len(pixels)))
    return found


def paint_study(root, settings="", *, cards=3, sources=("loot",), crop=CROP):
    """`settings` is study.toml. Without a [page] table, nothing has to be waited for or practised."""
    if "[page]" not in settings:
        settings += "\n[page]\nmin_view_seconds = 0\npractice = false"
    folder = make_study(root, settings, sources=sources, conditions=CONDITIONS[:cards])
    manifest = read_manifest(folder)
    manifest.display = read_config(folder).display
    manifest.frames = 6 if manifest.display == "views" else FRAMES
    manifest.still_frames = list(range(6)) if manifest.display == "views" else STILL_FRAMES
    manifest.size, manifest.seconds = SIZE, 2.0
    for source in (*manifest.sources, manifest.practice):
        source.crop, source.still_size = crop, STILL_SIZE
        for stimulus in (source.reference, *source.stimuli):
            _paint(folder, manifest, stimulus.media, stimulus.condition)
        _paint(folder, manifest, source.hidden_reference, "reference")
    folder.manifest.write_text(manifest.model_dump_json(), encoding="utf-8")
    return folder


def _paint(folder, manifest, media, condition):
    frames = range(manifest.frames)
    if manifest.display == "gif":
        first, *others = (Image.fromarray(picture(condition, frame)) for frame in frames)
        download = encoded(first, "GIF", save_all=True, append_images=others, duration=100, loop=0)
    else:
        download = b"".join(_packed(condition, frame, SIZE) for frame in frames)
    media.size_bytes = (folder.media / media.frames).write_bytes(download)
    media.stills = [f"{media.frames}-{frame}.still" for frame in manifest.still_frames]
    for name, frame in zip(media.stills, manifest.still_frames, strict=True):
        (folder.media / name).write_bytes(_packed(condition, frame, STILL_SIZE))


@cache
def _packed(*which):
    return pack_frames(picture(*which)[None])
