from itertools import pairwise

import numpy as np
import pytest

from pointjury.arena.autoencoder.model import (
    DECODER_WIDTHS,
    ENCODER_WIDTHS,
    Model,
    model_path,
    read_model,
    write_model,
)
from pointjury.arena.autoencoder.placement import Placement
from pointjury.arena.autoencoder.sampling import farthest_points
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.meshes import sample_to_grid
from pointjury.demo import shapes


def untrained(points, cloud):
    """A model of random weights, whose output lies near `cloud`. Making it needs no PyTorch."""
    rng, arrays, latents = np.random.default_rng(points), {}, points // 4
    for part, widths in (
        ("encoder", (*ENCODER_WIDTHS, latents)),
        ("decoder", (latents, *DECODER_WIDTHS, 3 * points)),
    ):
        for layer, (before, after) in enumerate(pairwise(widths)):
            arrays[f"{part}.{layer}.weight"] = rng.normal(0, before**-0.5, (after, before))
            arrays[f"{part}.{layer}.bias"] = np.zeros(after)
            if part == "encoder":
                arrays |= {
                    f"{part}.{layer}.gain": np.full(after, 2),
                    f"{part}.{layer}.shift": np.zeros(after),
                }
    arrays["decoder.2.weight"] *= 0.01
    arrays["decoder.2.bias"] = farthest_points(
        Placement.of(cloud.points).normalise(cloud.points), points
    ).ravel()
    tables = {"tables.counts": np.tile(np.arange(8, 0, -1), (latents, 1)), "tables.lowest": np.zeros(latents)}
    floats = {name: array.astype(np.float32) for name, array in arrays.items()}
    return Model(floats | {name: array.astype(np.int32) for name, array in tables.items()}, {})


@pytest.fixture(scope="session")
def chair():
    return Cloud(sample_to_grid(shapes.chair(0), 2048, 10).points)


@pytest.fixture(scope="session")
def models(chair, tmp_path_factory):
    """A folder with untrained models of 128 and 256 points."""
    pytest.importorskip("constriction", reason="coding needs the autoencoder extra")
    folder = tmp_path_factory.mktemp("models")
    for points in (128, 256):
        write_model(model_path(folder, points), untrained(points, chair))
    return folder


@pytest.fixture(scope="session")
def model(models):
    return read_model(models / "128.safetensors")
