"""The process that holds Open3D's one renderer. It is run as a script, and imports nothing of pointjury.

A missing driver kills the process, a renderer belongs to the thread that made it, and a second renderer
destroys the first. So each lives alone here, reads jobs from standard input, and ends when that closes.
"""

import os
import pickle
import signal
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

BACKGROUND = 0.736647  # Without post-processing, Open3D linearises this to grey 128.
DEPTH = 2.05  # In frames, each way. `_squeeze` brings every depth within 2.
# Never in view. They give every cloud a box with a volume, which a lone point or a plane lacks.
CORNERS = np.array([[-40, -40, -40], [40, 40, 40]], np.float32)


class Renderer:
    def __init__(self, side: int) -> None:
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
        scene.set_background([BACKGROUND, BACKGROUND, BACKGROUND, 1.0])

    def draw(
        self,
        points: NDArray[np.float32],
        colours: NDArray[np.uint8],
        rotations: NDArray[np.float32],
        size: int,
        point_size: float,
    ) -> Iterator[NDArray]:
        """Draw in the middle of the canvas, whose rim lets a point beside the picture reach into it."""
        rim, camera = (self.side - size) // 2, self.scene.camera
        low, high = -0.5 - rim / size, -0.5 + (self.side - rim) / size
        window = np.s_[rim : rim + size, rim : rim + size]
        paint = colours / np.float32(255)
        far = np.abs(points).max(axis=1, initial=0) > 0.57  # The rest lie within one frame of the middle.
        far[far] = np.linalg.norm(points[far].astype(np.float64), axis=1) > 1
        self.scene.clear_geometry()
        self._show("near", points[~far], paint[~far], point_size)
        for rotation in rotations:
            if far.any():
                seen = points[far] @ rotation.T
                framed = np.abs(seen[:, :2]).max(axis=1) < high - low
                seen[:, 2] = _squeeze(seen[:, 2])
                self.scene.remove_geometry("far")
                self._show("far", seen[framed] @ rotation, paint[far][framed], point_size)
            camera.set_projection(camera.Projection.Ortho, low, high, -high, -low, 1.0, 1 + 2 * DEPTH)
            camera.look_at([0, 0, 0], (1 + DEPTH) * rotation[2], rotation[1])
            yield np.asarray(self.renderer.render_to_image())[window][..., :3].copy()

    def _show(self, name: str, points: NDArray, paint: NDArray, point_size: float) -> None:
        cloud = self.open3d.t.geometry.PointCloud(np.concatenate([points, CORNERS]))
        cloud.point.colors = np.concatenate([paint, np.zeros_like(CORNERS)])
        material = self.open3d.visualization.rendering.MaterialRecord()
        material.shader, material.point_size = "defaultUnlit", point_size
        self.scene.add_geometry(name, cloud, material, add_downsampled_copy_for_fast_rendering=False)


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
