"""A study whose build is made by hand, so that the server can be tested at any size without rendering."""

import hashlib
import io
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from pointjury.render.description import DRAWING
from pointjury.render.frames import pack_frames
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.manifest import BuiltSource, BuiltStimulus, Manifest, Media
from pointjury.study.config.stimuli import read_stimuli
from pointjury.study.config.study_toml import read_config
from pointjury.study.folder import StudyFolder

SOURCES = ("loot", "soldier")
CONDITIONS = ("vpcc", "gpcc", "draco")  # Best first, by every metric.
SIZE, FRAMES = 64, 4


def make_study(root, settings="", *, sources=SOURCES, conditions=CONDITIONS, padding=0, changed=()):
    """Write or rewrite a built study. `changed` lists the (source, condition) that get other pictures."""
    folder = StudyFolder(root)
    folder.media.mkdir(parents=True, exist_ok=True)
    folder.config.write_text(settings, encoding="utf-8")
    (folder.root / "cloud.ply").write_text("never read")
    rows = [f"{source},{name},cloud.ply" for source in sources for name in ("reference", *conditions)]
    folder.stimuli.write_text("\n".join(["source,condition,path", *rows]), encoding="utf-8")
    metrics = [
        f"{source},{name},all,{name},1000,0.5,1023,{2**place},{70 - 3 * place},{60 - 3 * place},{35 - place}"
        for source in sources
        for place, name in enumerate(conditions)
    ]
    header = "source,condition,group,codec,points,bpp,peak,cd,d1_psnr,cd_psnr,view_psnr"
    folder.metrics.write_text("\n".join([header, *metrics]), encoding="utf-8")
    config = read_config(folder)
    manifest = make_manifest(sources, conditions, changed, lambda *key: _write_media(folder, padding, *key))
    manifest.inputs = Inputs(folder).summary(read_stimuli(folder.stimuli), config, "cpu")
    folder.manifest.write_text(manifest.model_dump_json(), encoding="utf-8")
    return folder


def make_manifest(sources=SOURCES, conditions=CONDITIONS, changed=(), write=lambda name, colour: 1000):
    def stimulus(source, condition):
        digest = hashlib.sha256(
            repr((source, condition, (source, condition) in changed)).encode()
        ).hexdigest()
        media = Media(frames=digest[:24], stills=[f"{digest[:24]}.still"], size_bytes=0)
        media.size_bytes = write(media.frames, f"#{digest[:6]}")
        return BuiltStimulus(
            condition=condition,
            codec=condition,
            recipe=digest[::-1],
            digest=digest,
            media=media,
            pictures=f"build/pictures/{media.frames}",
            points=1000,
            point_size=1.0,
            outside=0,
            coloured=True,
            box=(0, 0, SIZE, SIZE),
        )

    def source(name, conditions):
        return BuiltSource(
            name=name,
            group="all",
            reference=stimulus(name, "reference"),
            hidden_reference=stimulus(name, "hidden").media,
            stimuli=[stimulus(name, condition) for condition in conditions],
            crop=(0, 0, SIZE, SIZE),
            still_size=SIZE,
        )

    return Manifest(
        inputs="",
        engine="cpu",
        drawing=DRAWING,
        display="rotation",
        size=SIZE,
        frames=FRAMES,
        seconds=8.0,
        still_frames=[0],
        sources=[source(name, conditions) for name in sources],
        practice=source("practice", ("clean", "noisy", "broken")),
        findings=[],
    )


def _write_media(folder, padding, name, colour):
    still, png, gif = _drawn(colour)
    (folder.media / f"{name}.still").write_bytes(still)
    pictures = Path(folder.pictures, name)
    pictures.mkdir(parents=True, exist_ok=True)
    for file, content in (("front.png", png), ("sheet.png", png), ("rotation.gif", gif)):
        (pictures / file).write_bytes(content)
    return (folder.media / name).write_bytes(still * FRAMES + bytes(padding))


@cache
def _drawn(colour):
    picture = Image.new("RGB", (SIZE, SIZE), (128, 128, 128))
    ImageDraw.Draw(picture).ellipse((12, 6, 52, 58), colour)
    return pack_frames(np.asarray(picture)[None]), encoded(picture, "PNG"), encoded(picture, "GIF")


def encoded(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()
