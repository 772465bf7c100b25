"""The autoencoder as one of the arena's codecs."""

from functools import cached_property
from pathlib import Path

import numpy as np

from pointjury.arena.autoencoder.bitstream import decode_cloud, encode_cloud
from pointjury.arena.autoencoder.entropy_coding import stream_coders
from pointjury.arena.autoencoder.model import Model, find_models, read_model
from pointjury.arena.codec import Codec, Parameter, Rate
from pointjury.clouds.cloud import Cloud
from pointjury.settings import Settings


class AutoencoderOptions(Settings):
    """Options of the `autoencoder` codec."""

    models: str = "models"  # The folder that training wrote, or one model file.


class Autoencoder(Codec):
    """Its rate parameter is the number of points that a model puts out."""

    Options = AutoencoderOptions

    def __init__(self, options: AutoencoderOptions, folder: Path) -> None:
        super().__init__(options, folder)
        stream_coders()  # Refuse now, and not in every job.
        self._models: dict[Parameter, Model] = {}

    def rate(self) -> Rate:
        return Rate(steps=list(self._paths))

    def files(self, parameter: Parameter | None) -> list[Path]:
        return [path for points, path in self._paths.items() if parameter in (None, points)]

    def load(self, parameter: Parameter | None) -> None:
        if not self._models:
            self._models = {points: read_model(path) for points, path in self._paths.items()}
        if parameter is not None:  # An encode follows, whose time must not include loading Numba.
            encode_cloud(Cloud(np.eye(300, 3, dtype=np.float32)), self._models[min(self._paths)])

    def encode(self, cloud: Cloud, parameter: Parameter) -> bytes:
        return encode_cloud(cloud, self._models[parameter])

    def decode(self, bitstream: bytes, parameter: Parameter | None) -> Cloud:
        return decode_cloud(bitstream, self._models.values())

    @cached_property
    def _paths(self) -> dict[int, Path]:
        return find_models(self.folder / Path(self.options.models).expanduser())
