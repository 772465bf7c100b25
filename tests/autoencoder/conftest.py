import pytest

from pointjury.arena.autoencoder.model import read_model
from pointjury.arena.autoencoder.training import train_models
from pointjury.arena.autoencoder.training_set import write_training_shapes
from pointjury.clouds.read import read_cloud
from pointjury.demo.shapes import chair, table


@pytest.fixture(scope="session")
def torch():
    pytest.importorskip("constriction", reason="coding needs the autoencoder extra")
    torch = pytest.importorskip("torch", reason="training needs the autoencoder extra")
    torch.set_num_threads(
        1
    )  # Several threads only wait for each other at this size, more so beside other tests.
    return torch


@pytest.fixture(scope="session")
def trained(torch, made_once):
    """48 generated `shapes`, and `models`: a tiny one of 128 points and a barely trained one of 256."""

    def make(folder):
        write_training_shapes(folder / "shapes", {"chair": chair, "table": table}, 48)
        train_models(folder / "shapes", folder / "models", points=[128], epochs=16, batch=4, device="cpu")
        train_models(folder / "shapes", folder / "models", points=[256], epochs=1, batch=8, device="cpu")

    return made_once("autoencoder", make)


@pytest.fixture(scope="session")
def model(trained):
    return read_model(trained / "models" / "128.safetensors")


@pytest.fixture(scope="session")
def clouds(trained):
    return [read_cloud(path) for path in sorted(trained.glob("shapes/*/*.ply"))]
