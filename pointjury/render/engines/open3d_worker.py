"""The process that holds Open3D's one renderer. It is run as a script, and imports nothing of pointjury.

A missing driver kills the process, a renderer belongs to the thread that made it, and a second renderer
destroys the first. So each lives alone here, reads jobs from standard input, and ends when that closes.
"""

import itertools
import math
import os
import pickle
import signal
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

WIDEST_POINT = 250  # In samples. Drivers clamp a wider point, so it is put together from smaller ones.
DEPTH = 2.05  # In frames, each way. `_squeeze` brings every depth within 2.
# Never in view. They give every cloud a box with a volume, which a lone point or a plane lacks.
CORNERS = np.array([[-40, -40, -40], [40, 40, 40]], np.float32)


class Renderer:
    def __init__(self, side: int) -> None:
        os.environ.setdefault("EGL_PLATFORM", "surfaceless")  # Open3D 0.19 otherwise needs a display.
        import open3d

        self.open3d: Any = open3d
        self.side = side
        self.renderer = open3d.visualization.rendering.OffscreenRenderer(side, side)
        scene = self.scene = self.renderer.scene
        scene.view.set_post_processing(False)  # Tone mapping would change the colours.
        scene.view.set_antialiasing(False)
        scene.view.set_shadowing(False)
        scene.view.set_ambient_occlusion(False)
        scene.show_skybox(False)

    def draw(
        self,
        points: NDArray[np.float32],
        colours: NDArray[np.uint8],
        rotations: NDArray[np.float32],
        size: int,
        point_size: float,
        convergence: float,
        background: tuple[int, int, int],
    ) -> Iterator[NDArray]:
        """The samples (size, size, 3) for each rotation.

        Open3D draws an orthographic picture of the points near the middle. The others, and all that need
        perspective or several squares, are first moved to where they appear.
        """
        self.scene.set_background([*_to_srgb(np.array(background) / 255), 1.0])
        parts = math.ceil(point_size / WIDEST_POINT)
        part_size = point_size if parts == 1 else WIDEST_POINT
        shifts = np.linspace(-1, 1, parts) * (point_size - part_size) / 2 / size
        grid = np.array([(x, y, 0) for x in shifts for y in shifts], np.float32)
        paint = colours / np.float32(255)
        moved = np.abs(points).max(axis=1, initial=0) > 0.57  # The rest lie within one frame of the middle.
        moved[moved] = np.linalg.norm(points[moved].astype(np.float64), axis=1) > 1
        if convergence or parts > 1:
            moved[:] = True
        self.scene.clear_geometry()
        self._show("near", points[~moved], paint[~moved], part_size)
        for rotation in rotations:
            if moved.any():
                seen = points[moved] @ rotation.T
                distance = 1 - convergence * seen[:, 2]
                framed = np.abs(seen[:, :2]).max(axis=1) < (0.5 + point_size / size) * distance
                seen = seen[framed]
                seen[:, :2] /= distance[framed, None]
                seen[:, 2] = _squeeze(seen[:, 2])
                squares = (seen[:, None] + grid).reshape(-1, 3) @ rotation
                self.scene.remove_geometry("moved")
                self._show("moved", squares, paint[moved][framed].repeat(len(grid), axis=0), part_size)
            self.scene.camera.look_at([0, 0, 0], (1 + DEPTH) * rotation[2], rotation[1])
            yield self._tiles(size, part_size)

    def _tiles(self, size: int, point_size: float) -> NDArray:
        """Each tile is drawn in the middle of the canvas, whose rim lets a point beside it reach in."""
        tile = min(size, self.side - math.ceil(point_size))
        rim, camera = (self.side - tile) // 2, self.scene.camera
        samples = np.empty((size, size, 3), np.uint8)
        for row, column in itertools.product(range(0, size, tile), repeat=2):
            left, top, span = (column - rim) / size - 0.5, 0.5 - (row - rim) / size, self.side / size
            camera.set_projection(
                camera.Projection.Ortho, left, left + span, top - span, top, 1, 1 + 2 * DEPTH
            )
            part = samples[row : row + tile, column : column + tile]
            drawn = np.asarray(self.renderer.render_to_image())
            part[:] = drawn[rim : rim + part.shape[0], rim : rim + part.shape[1], :3]
        return samples

    def _show(self, name: str, points: NDArray, paint: NDArray, point_size: float) -> None:
        cloud = self.open3d.t.geometry.PointCloud(np.concatenate([points, CORNERS]))
        cloud.point.colors = np.concatenate([paint, np.zeros_like(CORNERS)])
        material = self.open3d.visualization.rendering.MaterialRecord()
        material.shader, material.point_size = "defaultUnlit", point_size
        self.scene.add_geometry(name, cloud, material, add_downsampled_copy_for_fast_rendering=False)


def _to_srgb(linear: NDArray) -> NDArray:
    """Without post-processing, Open3D linearises the background and nothing undoes that."""
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def _squeeze(depths: NDArray[np.float32]) -> NDArray[np.float32]:
    """Keep depths within 1 and bring the rest within 2, in order, so that no outlier is clipped."""
    distance = np.abs(depths)
    return np.where(distance > 1, np.sign(depths) * (2 - 1 / np.maximum(distance, 1)), depths)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C does.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Open3D logs to standard output.
    renderer = Renderer(int(sys.argv[1]))
    jobs = os.fdopen(0, "rb")
    while jobs.peek(1):
        for drawn in renderer.draw(*pickle.load(jobs)):
            pickle.dump(drawn, replies, protocol=5)
            replies.flush()


if __name__ == "__main__":
    main()
