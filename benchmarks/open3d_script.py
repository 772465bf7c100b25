"""The peer of `render`: a plain script of Open3D at its fastest settings, and imageio.

python -m benchmarks.open3d_script OUT FRAMES CLOUD...
It prints the seconds that its turns took. With OUT as -, it writes nothing and prints those of its
quickest frame.
"""

import sys
import time
from pathlib import Path

import imageio.v3 as iio
import numpy as np
import open3d as o3d
from open3d.visualization import rendering

SIZE = 512
VIEWS = {
    "front": ((0, 0, 1), (0, 1, 0)),
    "back": ((0, 0, -1), (0, 1, 0)),
    "left": ((-1, 0, 0), (0, 1, 0)),
    "right": ((1, 0, 0), (0, 1, 0)),
    "top": ((0, 1, 0), (0, 0, -1)),
    "bottom": ((0, -1, 0), (0, 0, 1)),
}


def main(out: str, frames: int, paths: list[str]) -> None:
    renderer = rendering.OffscreenRenderer(SIZE, SIZE)
    scene = renderer.scene
    scene.view.set_post_processing(False)
    scene.view.set_antialiasing(False)
    scene.view.set_shadowing(False)
    scene.view.set_ambient_occlusion(False)
    scene.set_background([0.736647, 0.736647, 0.736647, 1])
    material = rendering.MaterialRecord()
    material.shader, material.point_size = (
        "defaultUnlit",
        1.0,
    )  # Its quickest, though sparse clouds need more.
    box, times, turning = None, [], 0.0

    def shoot(direction, up):
        start, centre = time.perf_counter(), box.get_center()
        half = 0.55 * box.get_max_extent()
        scene.camera.set_projection(rendering.Camera.Projection.Ortho, -half, half, -half, half, 1, 6 * half)
        scene.camera.look_at(centre, centre + 3 * half * np.array(direction), up)
        picture = np.asarray(renderer.render_to_image())
        times.append(time.perf_counter() - start)
        return picture

    for path in paths:
        cloud = o3d.io.read_point_cloud(path)
        box = box or cloud.get_axis_aligned_bounding_box()
        scene.clear_geometry()
        scene.add_geometry("cloud", cloud, material, False)
        angles = np.linspace(0, 2 * np.pi, frames, endpoint=False)
        start = time.perf_counter()
        turn = [shoot((np.sin(angle), 0, np.cos(angle)), (0, 1, 0)) for angle in angles]
        if out == "-":
            print("seconds", min(times))
            continue
        folder = Path(out, Path(path).stem)
        folder.mkdir(parents=True, exist_ok=True)
        iio.imwrite(folder / "rotation.gif", turn, duration=80, loop=0)
        turning += time.perf_counter() - start
        views = [shoot(*view) for view in VIEWS.values()]
        for name, view in zip(VIEWS, views, strict=True):
            iio.imwrite(folder / f"{name}.png", view)
        iio.imwrite(folder / "sheet.png", np.vstack([np.hstack(views[:3]), np.hstack(views[3:])]))
    print("turns", turning)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3:])
