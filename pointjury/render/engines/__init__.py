"""What an engine is, and which one to use."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pointjury.errors import PointjuryError
from pointjury.render.engines.cpu import CpuEngine
from pointjury.render.engines.open3d_engine import Open3dEngine, Open3dFailure
from pointjury.render.engines.raster import Raster
from pointjury.render.splats import Splats

ENGINES = ("open3d", "cpu")
DEVICES = Path("/dev")
GPU_DEVICES = ("dri/renderD*", "nvidia[0-9]*", "dxg")  # Mesa's drivers, NVIDIA's, and WSL's.


class Engine(Protocol):
    """Turns points and a camera into pixels, and nothing more. Several threads may share one."""

    name: str

    def draw(
        self, splats: Splats, rotations: NDArray[np.float32], raster: Raster, pictures: NDArray[np.uint8]
    ) -> None:
        """Draw on `pictures` (n, size, size, 3), which hold the background, one for each rotation (n, 3, 3).

        Each pixel is the mean of its samples. For splats without colours, `shade` lights their depths.
        """


@dataclass(frozen=True)
class EngineChoice:
    name: str
    reason: str


def choose_engine(wanted: str = "auto") -> EngineChoice:
    """Settle `auto`: Open3D where it starts on a hardware GPU and draws a test cloud correctly, else cpu."""
    wanted = wanted.strip().lower()
    if wanted in ENGINES:
        return EngineChoice(wanted, "it was asked for")
    if wanted != "auto":
        raise PointjuryError(f"There is no engine '{wanted}'. Choose auto, {' or '.join(ENGINES)}.")
    # Starting Open3D takes seconds, so rule it out without that where possible.
    if sys.platform == "linux" and not any(any(DEVICES.glob(pattern)) for pattern in GPU_DEVICES):
        return EngineChoice("cpu", "this machine has no GPU")
    try:
        with closing(Open3dEngine()) as engine:
            engine.check()
    except Open3dFailure as failure:
        return EngineChoice("cpu", failure.cause)
    if engine.drew_in_software:
        return EngineChoice("cpu", "Open3D found only a software driver, which is slower")
    return EngineChoice("open3d", "it starts on a GPU and draws a test cloud correctly")


@contextmanager
def open_engine(name: str) -> Iterator[Engine]:
    """The engine of that name. Where Open3D cannot draw, the error names the packages to install."""
    if choose_engine(name).name == "cpu":
        yield CpuEngine()
        return
    with closing(Open3dEngine()) as engine:
        engine.check()
        yield engine
