"""What an engine is, and which one to use."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pointjury.errors import PointjuryError
from pointjury.render.cpu import CpuEngine
from pointjury.render.splats import Splats


class Engine(Protocol):
    """Turns points and a camera into pixels, and nothing more. Several threads may share one."""

    name: str

    def draw(
        self,
        splats: Splats,
        rotations: NDArray[np.float32],
        size: int,
        point_size: float,
        receive: Callable[[int, NDArray], None],
    ) -> None:
        """Call `receive(index, drawn)` for each rotation, in any order and from any thread.

        `drawn` is uint8 (size, size, 3) for splats with colours. For those without, it is the float32 depth
        (size, size) in frames: greater is nearer, and -inf is empty.
        """


@dataclass(frozen=True)
class EngineChoice:
    name: str
    reason: str


def choose_engine(wanted: str = "auto") -> EngineChoice:
    return EngineChoice("cpu", "it was asked for")


@contextmanager
def open_engine(name: str) -> Iterator[Engine]:
    if name != "cpu":
        raise PointjuryError(f"There is no engine '{name}'. Choose auto, open3d or cpu.")
    yield CpuEngine()
