"""The open3d engine: Open3D's OffscreenRenderer, in processes of its own.

They are started as plain programs. multiprocessing would import the caller's script or notebook again.
"""

import contextlib
import pickle
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pointjury.errors import PointjuryError
from pointjury.render.camera import turn_rotations
from pointjury.render.cpu import CpuEngine
from pointjury.render.splats import Splats, make_splats

WORKER = Path(__file__).with_name("open3d_worker.py")
SMALLEST_CANVAS = 576  # A frame of 512 pixels and its widest point.
NUMBERED = 1 << 23  # Points drawn by number at a time. Every number is then below the background's 0x808080.
PATIENCE = 300  # Seconds for one picture, after which a driver is taken to hang.
SOFTWARE = re.compile(r"software device|llvmpipe|lavapipe|softpipe|swiftshader|basic render", re.IGNORECASE)
REMEDY = (
    "It needs the Python package open3d (pip install open3d) and, on Debian or Ubuntu, the system packages "
    "libusb-1.0-0, libvulkan1, mesa-vulkan-drivers, libegl1 and libgl1. "
    "Install them, or use the cpu engine, which needs none."
)


class Open3dFailure(PointjuryError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause}. {REMEDY}")
        self.cause = cause


class Open3dEngine:
    """A renderer has one size for life, so there is a process for each doubling of the canvas."""

    name = "open3d"

    def __init__(self) -> None:
        self._workers: dict[int, _Worker] = {}
        self._lock = threading.Lock()
        self._log = ""

    def draw(
        self,
        splats: Splats,
        rotations: NDArray[np.float32],
        size: int,
        point_size: float,
        receive: Callable[[int, NDArray], None],
    ) -> None:
        points, view = splats.positions.T, (rotations, size, point_size)
        if splats.colours is not None:
            order = np.argsort(splats.colours)  # At one depth, the point that is drawn last is seen.
            self._paint(points[order], splats.colours[order], *view, receive)
            return
        # On an NVIDIA GPU, Open3D's depth images of large clouds are often blank. So each point is drawn in
        # the colour of its number, and its depth is worked out here.
        depths = np.full((len(rotations), size, size), -np.inf, np.float32)

        def deepen(batch: NDArray[np.float32], index: int, picture: NDArray) -> None:
            numbers = picture @ np.array([1, 1 << 8, 1 << 16])
            seen = numbers < len(batch)
            depths[index][seen] = np.maximum(depths[index][seen], batch[numbers[seen]] @ rotations[index, 2])

        for start in range(0, len(points), NUMBERED):
            batch = points[start : start + NUMBERED]
            self._paint(batch, np.arange(len(batch), dtype=np.uint32), *view, partial(deepen, batch))
        for index, depth in enumerate(depths):
            receive(index, depth)

    def _paint(
        self,
        points: NDArray[np.float32],
        packed: NDArray[np.uint32],
        rotations: NDArray[np.float32],
        size: int,
        point_size: float,
        receive: Callable[[int, NDArray], None],
    ) -> None:
        side = SMALLEST_CANVAS
        while side < size + point_size:
            side *= 2
        colours = packed.view(np.uint8).reshape(-1, 4)[:, :3]
        with self._lock:
            if side not in self._workers:
                self._workers[side] = _Worker(side)
            worker = self._workers[side]
            try:
                worker.send((points, colours, rotations, size, point_size))
                for index in range(len(rotations)):
                    receive(index, worker.reply())
            except BaseException as error:  # Its unread pictures must not be taken for the next cloud's.
                log = self._workers.pop(side).stop(grace=0)
                if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                    raise Open3dFailure(f"Open3D could not draw here ({_last_words(log)})") from None
                raise

    def check(self) -> None:
        """Draw a test cloud with all 256 levels of each channel, and compare it with the cpu engine's."""
        level = np.arange(256)
        placed = (np.stack([level % 16 + 0.56, level // 16 + 0.56, level / 16]) / 16 - 0.5).astype(np.float32)
        colours = np.stack([level, level[::-1], level * 7], axis=1).astype(np.uint8)
        drawn: list[NDArray] = []
        for splats in (make_splats(placed, colours), make_splats(placed, None)):
            for engine in (self, CpuEngine()):
                engine.draw(
                    splats, turn_rotations(1), 64, 3.0, lambda _, picture: drawn.append(picture.copy())
                )
            if not np.allclose(drawn[-2], drawn[-1], rtol=0, atol=1e-4):
                raise Open3dFailure("Open3D drew a test cloud wrongly with this graphics driver")

    def close(self) -> None:
        for side in list(self._workers):
            self._log += self._workers.pop(side).stop(grace=5)

    @property
    def drew_in_software(self) -> bool:
        """Whether the driver was no GPU. Open3D only logs this, so it is known once the engine is closed."""
        return bool(SOFTWARE.search(self._log))


class _Worker:
    def __init__(self, side: int) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by stop)
        command = [sys.executable, "-P", str(WORKER), str(side)]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log
        )
        assert self._process.stdin and self._process.stdout
        self._jobs, self._replies = self._process.stdin, self._process.stdout

    def send(self, job: tuple) -> None:
        pickle.dump(job, self._jobs, protocol=5)
        self._jobs.flush()

    def reply(self) -> NDArray:
        watchdog = threading.Timer(PATIENCE, self._process.kill)
        watchdog.start()
        try:
            return pickle.load(self._replies)
        finally:
            watchdog.cancel()

    def stop(self, grace: float) -> str:
        """End the process, by force after `grace` seconds, and return what it printed."""
        if not grace:
            self._process.kill()
        with contextlib.suppress(OSError):
            self._jobs.close()
        self._replies.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(grace)
        self._process.kill()
        self._process.wait()
        with self._log:
            self._log.seek(0)
            return self._log.read().decode(errors="replace")


def _last_words(log: str) -> str:
    lines = re.findall(r"\w.*\w", re.sub(r"\x1b\[[\d;]*m", "", log))
    reasons = [line for line in lines if re.search("error|reason|fail", line, re.IGNORECASE)]
    return (reasons or lines or ["its process ended without a message"])[-1][:200]
