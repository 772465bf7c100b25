"""Compiling the renderer's kernels on two cores, while the demo makes its clouds.

A process compiles on one core, and the first run after an install needs many seconds of it. So a second
process compiles the engine's kernels, and leaves them in Numba's cache.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from pointjury.render.camera import Camera, turn_rotations
from pointjury.render.engines.cpu import CpuEngine
from pointjury.render.engines.raster import Raster
from pointjury.render.gif import write_gif
from pointjury.render.spacing import closing_width
from pointjury.render.splats import Splats, make_splats


@contextmanager
def compiling_meanwhile() -> Iterator[None]:
    """The block ends when the kernels are compiled. The build makes up for a process that fails."""
    with subprocess.Popen([sys.executable, "-P", "-m", __name__], stderr=subprocess.DEVNULL) as compiler:
        try:
            yield
            _compile_the_rest()
        except BaseException:
            compiler.terminate()
            raise


def _compile_the_engine() -> None:
    for colours in (np.zeros(2, np.uint32), None):
        splats, pictures = Splats(np.zeros((3, 2), np.float32), colours), np.zeros((1, 8, 8, 3), np.uint8)
        CpuEngine().draw(splats, turn_rotations(1), Raster(Camera((0, 0, 0), 1.0, 8), 0.5), pictures)


def _compile_the_rest() -> None:
    closing_width(make_splats(np.random.default_rng(0).random((3, 100), np.float32), None).positions)
    with TemporaryDirectory() as folder:
        write_gif(Path(folder, "turn.gif"), np.zeros((2, 8, 8, 3), np.uint8))


if __name__ == "__main__":
    _compile_the_engine()
