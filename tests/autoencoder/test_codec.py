import json
import os
import shutil
import sys

import numpy as np
import pytest

from pointjury.arena.autoencoder.bitstream import decode_cloud
from pointjury.arena.codec.registry import codec_states
from pointjury.arena.encode import decode_file, encode_cloud
from pointjury.arena.run import run_arena
from pointjury.clouds.read import read_cloud
from pointjury.clouds.write import write_ply
from pointjury.errors import PointjuryError
from pointjury.study.config.init import init_study


@pytest.fixture
def folder(models, chair, tmp_path, monkeypatch):
    shutil.copytree(models, tmp_path / "models")
    write_ply(tmp_path / "chair.ply", chair)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_cloud_goes_through_the_arena_and_into_a_study(folder, model):
    (folder / "arena.toml").write_text(
        'clouds = "chair.ply"\nviews = false\nmetrics = "standard"\n'
        "[codecs.autoencoder]\nbpp = 0.1\n[codecs.draco]\nbpp = 4\n"
    )
    job = run_arena(folder, workers=1).set_index("codec").loc["autoencoder"]
    stream = (folder / "results" / job.bitstream).read_bytes()
    assert (job.status, job.points, job.bpp) == ("ok", 128, 8 * len(stream) / 2048)
    assert job.d1_psnr > 24  # A cloud in the wrong place or at the wrong scale is far below this.
    decoded = read_cloud(folder / "results" / job.decoded)
    np.testing.assert_allclose(decoded.points, decode_cloud(stream, [model]).points, atol=1e-3)

    study = init_study(folder / "study", clouds=folder / "results", bpp=0.05)
    assert sorted(study.conditions) == ["autoencoder", "draco"]


def test_the_file_and_its_model_decode_elsewhere_without_pytorch(folder, model, cli):
    (folder / "blocked").mkdir()
    (folder / "blocked" / "torch.py").write_text("raise ImportError('PyTorch is not installed')")
    path = os.pathsep.join([str(folder / "blocked"), *sys.path])
    without = {"env": os.environ | {"PYTHONPATH": path}}
    options = ("--codec", "autoencoder", "--parameter", 128, "-o", "out", "--json")
    stream = folder / json.loads(cli("arena", "encode", "chair.ply", *options, **without).stdout)["bitstream"]
    (folder / "models" / "128.safetensors").rename(folder / "renamed")
    decode_file(stream, "autoencoder", "again.ply", options={"models": "renamed"})
    expected = decode_cloud(stream.read_bytes(), [model]).points
    np.testing.assert_allclose(read_cloud("again.ply").points, expected, atol=1e-3)
    with pytest.raises(PointjuryError, match="encoded with another model"):
        decode_file(stream, "autoencoder", "wrong.ply")


def test_without_a_model_the_codec_says_how_to_train_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(PointjuryError, match="pointjury autoencoder train CLOUDS -o"):
        encode_cloud("chair.ply", "autoencoder", "out", bpp=0.1)


def test_without_the_range_coder_the_message_names_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "constriction", None)
    assert "pip install constriction" in codec_states(tmp_path)["autoencoder"]
