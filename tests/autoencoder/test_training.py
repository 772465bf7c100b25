import json
import shutil
import sys

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree
from typer.testing import CliRunner

from pointjury.arena.autoencoder.bitstream import decode_cloud, encode_cloud, split_stream
from pointjury.arena.autoencoder.model import Model, read_model
from pointjury.arena.autoencoder.recipe import Recipe
from pointjury.arena.autoencoder.training import train_models
from pointjury.arena.autoencoder.training_set import read_training_set, write_training_shapes
from pointjury.cli import app
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import read_cloud
from pointjury.demo.shapes import chair, table
from pointjury.errors import PointjuryError

QUICK = {"points": [128], "epochs": 4, "batch": 3, "device": "cpu"}


@pytest.fixture(scope="module")
def torch():
    pytest.importorskip("constriction", reason="coding needs the autoencoder extra")
    torch = pytest.importorskip("torch", reason="training needs the autoencoder extra")
    torch.set_num_threads(1)  # At this size, several threads only wait for each other.
    return torch


@pytest.fixture(scope="module")
def generated(torch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shapes")
    write_training_shapes(folder, {"chair": chair, "table": table}, 48)
    return folder


@pytest.fixture
def few(generated, tmp_path):
    (tmp_path / "few").mkdir()
    for path in sorted(generated.glob("*/*.ply"))[::6]:
        shutil.copy(path, tmp_path / "few")
    return tmp_path / "few"


@pytest.fixture(scope="module")
def shapes(generated):
    return read_training_set(generated)


@pytest.fixture(scope="module")
def trainer(shapes):
    from pointjury.arena.autoencoder.trainer import Trainer

    trainer = Trainer(Recipe(256, epochs=2, batch=4), shapes.samples(256), shapes.targets, "cpu", False)
    for epoch in range(2):
        trainer.train_epoch(epoch, np.arange(28))
    return trainer


def test_the_loss_falls_and_a_held_out_shape_comes_back_from_its_bitstream(generated, tmp_path):
    train_models(generated, tmp_path, points=[128], epochs=16, batch=4, device="cpu")
    report = json.loads((tmp_path / "128.json").read_text())
    first, last = report["history"][0], report["history"][-1]
    assert last["loss"] < first["loss"] / 2
    assert last["held_out_loss"] < first["held_out_loss"] * 0.7
    assert len(report["held_out"]) == 5
    model, cloud = read_model(tmp_path / "128.safetensors"), read_cloud(generated / report["held_out"][0])
    decoded = decode_cloud(encode_cloud(cloud, model), [model])
    assert KDTree(cloud.points).query(decoded.points)[0].mean() < 100  # The side is 1023.


def test_coded_size_is_within_five_percent_of_the_entropy_estimate(trainer, shapes):
    model = Model(trainer.network.export(), {})
    payloads = [split_stream(encode_cloud(Cloud(points), model))[2] for points in shapes.targets]
    _, estimate = trainer.evaluate(np.arange(len(payloads)))
    assert 8 * np.mean([len(payload) for payload in payloads]) == pytest.approx(estimate, rel=0.05)


def test_the_saved_model_computes_what_the_network_does(torch, trainer, shapes):
    model, samples = Model(trainer.network.export(), {}), shapes.samples(256)[:8]
    with torch.no_grad():
        latents = trainer.network.eval().analyse(torch.from_numpy(samples)).numpy()
        symbols = np.stack([model.analyse(points) for points in samples])
        rounded = (symbols + model.arrays["tables.lowest"]).astype(np.float32)
        assert np.abs(rounded - latents).max() < 0.501
        expected = trainer.network.synthesise(torch.from_numpy(rounded)).numpy()
    np.testing.assert_allclose([model.synthesise(row) for row in symbols], expected, atol=1e-5)


def test_each_latents_probabilities_sum_to_one(torch, trainer):
    values = torch.arange(-255.0, 256)[:, None].expand(-1, 64)
    np.testing.assert_allclose(trainer.network.density(values).sum(dim=0).detach(), 1, atol=1e-5)


@pytest.mark.parametrize(("points", "latents"), [(2048, 512), (1024, 256), (512, 128), (256, 64), (128, 32)])
def test_the_layers_are_the_papers(torch, points, latents):
    from pointjury.arena.autoencoder.network import Network

    network = Network(Recipe(points))
    assert [layer.out_features for layer in network.encoder] == [64, 128, 128, 256, latents]
    assert [layer.out_features for layer in network.decoder] == [256, 256, 3 * points]


def test_chamfer_distance_agrees_with_scipy(torch, shapes):
    from pointjury.arena.autoencoder.network import chamfer_distance

    a, b = shapes.targets[0, :300], shapes.targets[-1]
    expected = np.mean(KDTree(a).query(b)[0] ** 2) + np.mean(KDTree(b).query(a)[0] ** 2)
    assert chamfer_distance(torch.tensor(a[None]), torch.tensor(b[None])).item() == pytest.approx(
        expected, 1e-4
    )


def interrupt(line):
    if line.startswith("epoch 3"):
        raise KeyboardInterrupt


def test_a_resumed_run_gives_the_model_of_an_unbroken_one(few, tmp_path):
    unbroken = train_models(few, tmp_path / "a", **QUICK)
    with pytest.raises(KeyboardInterrupt):
        train_models(few, tmp_path / "b", say=interrupt, **QUICK)
    with pytest.raises(PointjuryError, match=r"128\.checkpoint was trained with seed 0"):
        train_models(few, tmp_path / "b", seed=1, **QUICK)
    lines = []
    assert train_models(few, tmp_path / "b", say=lines.append, **QUICK).equals(unbroken)
    assert lines[0].startswith("Resuming")
    assert sorted(path.name for path in (tmp_path / "b").iterdir()) == ["128.json", "128.safetensors"]
    train_models(few, tmp_path / "c", seed=1, **QUICK)
    a, b, c = (read_model(tmp_path / name / "128.safetensors").digest for name in "abc")
    assert a == b != c


def test_held_out_clouds_do_not_shape_the_model(few, tmp_path):
    train_models(few, tmp_path / "a", **QUICK)
    (held_out,) = json.loads((tmp_path / "a" / "128.json").read_text())["held_out"]
    trimesh.creation.icosphere().export(few / held_out)
    train_models(few, tmp_path / "b", **QUICK)
    a, b = (read_model(tmp_path / name / "128.safetensors").digest for name in "ab")
    assert a == b
    with pytest.raises(PointjuryError, match=r"128\.safetensors was trained with other clouds"):
        train_models(few, tmp_path / "a", **QUICK)


def test_a_heavier_rate_weight_gives_fewer_bits(few, tmp_path):
    settings = QUICK | {"epochs": 50}
    free, dear = (train_models(few, tmp_path / str(w), rate_weight=w, **settings) for w in (0, 1000))
    assert dear.bits.iloc[-1] < 0.9 * free.bits.iloc[-1]


def test_a_damaged_checkpoint_is_named(few, tmp_path):
    (tmp_path / "128.checkpoint").write_bytes(b"half")
    with pytest.raises(PointjuryError, match=r"128\.checkpoint is damaged"):
        train_models(few, tmp_path, **QUICK)


def test_meshes_are_sampled_and_broken_files_are_skipped(tmp_path):
    for name in (".hidden", ".elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "deep").symlink_to(".elsewhere")
    (tmp_path / "gone.obj").symlink_to("nowhere.obj")
    for name in ("a.obj", "b.OFF", "deep/c.ply", "d.glb", ".hidden/f.obj"):
        trimesh.creation.box((4, 2, 1)).export(tmp_path / name)
    np.savetxt(tmp_path / "e.xyz", np.random.default_rng(0).random((5000, 3)))
    (tmp_path / "broken.ply").write_text("ply\n")
    (tmp_path / "notes.md").write_text("not a shape")
    shapes = read_training_set(tmp_path)
    assert shapes.names == ["a.obj", "b.OFF", "d.glb", "deep/c.ply", "e.xyz"]
    assert [len(np.unique(cloud, axis=0)) for cloud in shapes.targets] == [2048] * 5
    np.testing.assert_allclose(shapes.targets[:4].max(axis=1), [[0.5, 0.25, 0.125]] * 4, atol=1e-3)
    assert len(shapes.skipped) == 2 and "broken.ply" in shapes.skipped[0] and "gone.obj" in shapes.skipped[1]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"points": [100]}, "one of 128"),
        ({"epochs": 0}, "epochs is 0"),
        ({"batch": 1}, "2 or more"),
        ({"held_out": 10}, "such as 0.1"),
        ({"rate_weight": float("nan")}, "rate-weight"),
        ({"seed": -1}, "seed"),
        ({"device": "cuda:99"}, "no device 'cuda:99'"),
        ({}, "has 0 usable clouds"),
    ],
)
def test_bad_choices_are_refused(torch, tmp_path, choice, message):
    with pytest.raises(PointjuryError, match=message):
        train_models(tmp_path, tmp_path / "models", **choice)
    assert not (tmp_path / "models").exists()


def test_without_pytorch_training_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(PointjuryError, match=r"\[autoencoder\]"):
        train_models(tmp_path, tmp_path)


def test_the_commands_generate_shapes_and_train(torch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in ("shapes shapes --count 4", "train shapes --points 128 --epochs 2 --json"):
        done = CliRunner().invoke(app, f"autoencoder {command}", catch_exceptions=False)
    assert [(row["points"], row["epoch"]) for row in json.loads(done.stdout)] == [(128, 1), (128, 2)]
    assert read_model(tmp_path / "models" / "128.safetensors").points == 128
