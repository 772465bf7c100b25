"""Small clouds and studies that many tests share."""

import io
import re
import struct
from functools import cache

import numpy as np
from PIL import Image

from pointjury.app import create_app
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.write import write_ply

STEPS = {"codec-fine": 2, "codec-mid": 4, "codec-rough": 6}


def distinct(cells):
    """np.unique(cells, axis=0) for whole numbers from 0 to 1023, in a tenth of the time."""
    return cells[np.unique(cells @ [1 << 20, 1 << 10, 1], return_index=True)[1]]


def blob(seed=0, coloured=True, step=1):
    """A lumpy, lopsided surface on a 7-bit grid, quantised to `step`."""
    points = _blob_points(seed, step).copy()
    return Cloud(points, (points * [1.5, 1, 0.5] + 20).astype(np.uint8) if coloured else None)


@cache
def _blob_points(seed, step):
    rng = np.random.default_rng(seed)
    directions = rng.normal(size=(100_000, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    radius = 48 + 8 * np.sin(4 * directions @ rng.normal(size=3))
    points = 64 + directions * radius[:, None] * [0.6, 1, 0.4]
    return distinct(np.round(points / step) * step).astype(np.float32)


def write_clouds(folder):
    """<condition>/<source>.ply for a coloured and a plain source, with bitstreams of equal size."""
    for seed, source in enumerate(["painted", "plain"]):
        for condition, step in {"reference": 1, **STEPS}.items():
            (folder / condition).mkdir(parents=True, exist_ok=True)
            write_ply(folder / condition / f"{source}.ply", blob(seed, source == "painted", step))
            if condition != "reference":
                (folder / condition / f"{source}.bin").write_bytes(bytes(500))
    return folder


def set_keys(study, **keys):
    """Change keys of study.toml in place, as a user would. Values are TOML text or numbers."""
    path = study / "study.toml"
    text = path.read_text(encoding="utf-8")
    for key, value in keys.items():
        text, count = re.subn(rf"(?m)^(# )?{key} = .*$", lambda _, k=key, v=value: f"{k} = {v}", text)
        assert count == 1, key
    path.write_text(text, encoding="utf-8")


def answer_all(study):
    """Take part once, keeping the order shown."""
    app = create_app(study)
    client = app.test_client()
    client.post("/api/join", json={"consent": True, "about": {}})
    while not (question := client.get("/api/question").json).get("done"):
        ranking = [[card["id"]] for card in question["cards"]]
        assert client.post("/api/answer", json={"question": question["id"], "ranking": ranking}).json[
            "stored"
        ]
    app.extensions["pointjury"].store.close()


def unpack_frames(pack):
    frames = []
    while pack:
        side, left, top, _, length = struct.unpack("<3H4sI", pack[:14])
        frame = Image.new("RGB", (side, side), (128, 128, 128))
        frame.paste(Image.open(io.BytesIO(pack[6 : 14 + length])), (left, top))
        frames.append(frame)
        pack = pack[14 + length :]
    return np.stack(frames)
