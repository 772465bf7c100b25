"""A trained model and its file. It runs in NumPy, so coding a cloud does not wait for PyTorch to load."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from pointjury.arena.autoencoder.recipe import RATE_WEIGHTS
from pointjury.errors import PointjuryError
from pointjury.files import replacing

SUFFIX = ".safetensors"
FORMAT = "pointjury-autoencoder-1"
ENCODER_WIDTHS = (3, 64, 128, 128, 256)  # The latent size follows.
DECODER_WIDTHS = (256, 256)  # Three coordinates for each point follow.
HOW_TO_TRAIN = (
    "Train one with `pointjury autoencoder train CLOUDS -o {0}`. "
    "`pointjury autoencoder shapes CLOUDS` generates chairs and tables to train on."
)


@dataclass(frozen=True, eq=False)
class Model:
    """The arrays of a model, and a record of its training.

    `encoder.N.weight`, `.bias`, `.gain` and `.shift` are a layer and its batch normalisation, and
    `decoder.N.weight` and `.bias` a layer. Row c of `tables.counts` holds whole numbers in proportion to
    the probabilities of latent c being `tables.lowest[c]`, the integer after it, and so on; zeros pad it.
    """

    arrays: dict[str, NDArray]
    training: dict[str, Any]

    @property
    def points(self) -> int:
        return len(self.arrays[f"decoder.{len(DECODER_WIDTHS)}.bias"]) // 3

    @cached_property
    def digest(self) -> bytes:
        digest = hashlib.sha256()
        for name, array in sorted(self.arrays.items()):
            digest.update(f"{name} {array.dtype} {array.shape}".encode() + array.tobytes())
        return digest.digest()

    @cached_property
    def tables(self) -> list[NDArray[np.int32]]:
        return [row[row > 0] for row in self.arrays["tables.counts"]]

    def analyse(self, points: NDArray[np.float32]) -> NDArray[np.int32]:
        """For normalised points, each rounded latent's place in its table."""
        features = points
        for layer in range(len(ENCODER_WIDTHS)):
            features = np.maximum(self._linear(f"encoder.{layer}", features), 0)
            features = features * self.arrays[f"encoder.{layer}.gain"] + self.arrays[f"encoder.{layer}.shift"]
        places = np.rint(features.max(axis=0)) - self.arrays["tables.lowest"]
        # A shape unlike those of the training can give a latent beyond its table.
        return np.clip(places, 0, [len(table) - 1 for table in self.tables]).astype(np.int32)

    def synthesise(self, symbols: NDArray[np.int32]) -> NDArray[np.float32]:
        features = (symbols + self.arrays["tables.lowest"]).astype(np.float32)
        for layer in range(len(DECODER_WIDTHS)):
            features = np.maximum(self._linear(f"decoder.{layer}", features), 0)
        return self._linear(f"decoder.{len(DECODER_WIDTHS)}", features).reshape(-1, 3)

    def _linear(self, layer: str, features: NDArray[np.float32]) -> NDArray[np.float32]:
        return features @ self.arrays[f"{layer}.weight"].T + self.arrays[f"{layer}.bias"]


def write_model(path: Path, model: Model) -> None:
    about = {"digest": model.digest.hex(), "training": model.training}
    with replacing(path) as partial:
        partial.write_bytes(save(model.arrays, {FORMAT: json.dumps(about)}))


def read_model(path: str | Path) -> Model:
    """Read a safetensors file, which holds only numbers and text, so nothing in it can be run."""
    try:
        with safe_open(path, "numpy") as file:
            about = json.loads(file.metadata()[FORMAT])
            model = Model(file.get_tensors(), about["training"])
        if model.digest.hex() == about["digest"]:
            return model
    except (SafetensorError, KeyError, TypeError, ValueError):
        pass
    raise PointjuryError(
        f"{path} is damaged, or is not a model that `pointjury autoencoder train` wrote. "
        "Copy it again, or train a new one."
    )


def model_path(folder: Path, points: int) -> Path:
    return folder / f"{points}{SUFFIX}"


def find_models(place: str | Path) -> dict[int, Path]:
    """The models of a folder, or one model file, by the points that each puts out, fewest first."""
    place = Path(place)
    if place.is_file():
        return {read_model(place).points: place}
    paths = {points: model_path(place, points) for points in RATE_WEIGHTS}
    found = {points: path for points, path in paths.items() if path.is_file()}
    if not found:
        folder = place.parent if place.suffix == SUFFIX else place
        raise PointjuryError(f"There is no autoencoder model at {place}. {HOW_TO_TRAIN.format(folder)}")
    return found
