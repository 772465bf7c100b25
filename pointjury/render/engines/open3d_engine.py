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
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from pathlib import Path
from subprocess import PIPE

import numpy as np
from numpy.typing import NDArray

from pointjury.errors import PointjuryError
from pointjury.render.camera import BACKGROUND, GREY, Camera, turn_rotations
from pointjury.render.engines.cpu import CpuEngine
from pointjury.render.engines.raster import Raster
from pointjury.render.engines.shading import GREY_STEP, shade
from pointjury.render.splats import Splats, make_splats

WORKER = Path(__file__).with_name("open3d_worker.py")
CANVASES = (432, 864, 1728)  # The last holds 512 pixels and their widest point. More is drawn in tiles.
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
    """A renderer has one size for life, so there is a process for each size of canvas."""

    name = "open3d"

    def __init__(self) -> None:
        self._workers: dict[int, _Worker] = {}
        self._lock = threading.Lock()
        self._log = ""

    def draw(
        self, splats: Splats, rotations: NDArray[np.float32], raster: Raster, pictures: NDArray[np.uint8]
    ) -> None:
        points, size, count = splats.positions.T, raster.camera.size, raster.samples
        if splats.colours is not None:
            order = np.argsort(splats.colours)  # At one depth, the point that is drawn last is seen.
            painted = self._paint(points[order], splats.colours[order], rotations, raster)
            for index, samples in enumerate(painted):
                rows = samples.reshape(size, count, size, count, 3).sum(axis=1, dtype=np.uint16)
                pictures[index] = (sum(rows[:, :, i] for i in range(count)) + count**2 // 2) // count**2
        elif len(points) <= NUMBERED:
            for index, depths in enumerate(self._depths(points, rotations, raster)):
                shade(depths, raster, pictures[index])
        else:
            parts = [points[start : start + NUMBERED] for start in range(0, len(points), NUMBERED)]
            for rotation, picture in zip(rotations, pictures, strict=True):
                layers = (depths for part in parts for depths in self._depths(part, rotation[None], raster))
                shade(reduce(np.maximum, layers), raster, picture)

    def _depths(self, points: NDArray, rotations: NDArray, raster: Raster) -> Iterator[NDArray[np.float32]]:
        """For each rotation, draw each point in the colour of its number, and look its depth up.

        On an NVIDIA GPU, Open3D's own depth images of large clouds are often blank.
        """
        on_grey = replace(raster, camera=replace(raster.camera, background=GREY))
        painted = self._paint(points, np.arange(len(points), dtype=np.uint32), rotations, on_grey)
        for index, samples in enumerate(painted):
            numbers = samples @ np.array([1, 1 << 8, 1 << 16], np.int32)
            depths = np.append(points @ rotations[index, 2], np.float32(-np.inf))
            yield depths.take(numbers, mode="clip")

    def _paint(self, points: NDArray, packed: NDArray, rotations: NDArray, raster: Raster) -> Iterator:
        """The samples (side, side, 3) for each rotation, of `points` (n, 3) in colours packed as in Splats.

        Other threads wait for the engine until the last has been taken.
        """
        side = next((side for side in CANVASES if side >= raster.side + raster.point_side), CANVASES[-1])
        colours, camera = packed.view(np.uint8).reshape(-1, 4)[:, :3], raster.camera
        view = raster.side, raster.point_side, camera.convergence, camera.background
        with self._lock:
            if side not in self._workers:
                self._workers[side] = _Worker(side)
            worker = self._workers[side]
            try:
                worker.send((points, colours, rotations, *view))
                for _ in rotations:
                    yield worker.reply()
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
        raster = Raster(Camera((0, 0, 0), 1.0, 64), 3 / 64)
        for splats, tolerance in ((make_splats(placed, colours), 0), (make_splats(placed, None), GREY_STEP)):
            ours, theirs = np.full((2, 1, 64, 64, 3), BACKGROUND, np.uint8)
            self.draw(splats, turn_rotations(1), raster, theirs)
            CpuEngine().draw(splats, turn_rotations(1), raster, ours)
            if np.abs(ours.astype(int) - theirs).max() > tolerance:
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
        self._process = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=self._log)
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
