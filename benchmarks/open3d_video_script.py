"""The peer of `render --video`: Open3D draws 3 by 3 samples a pixel, and imageio codes them as we do.

python -m benchmarks.open3d_video_script CLOUD OUT.mp4 FRAMES POINT_SIZE
It draws the first FRAMES of a turn of 240, and prints the seconds that they took.
"""

import sys
import time

import imageio.v2 as imageio
import numpy as np
import open3d as o3d
from open3d.visualization import rendering
from PIL import Image

SIZE, SAMPLES, TURN = 1080, 3, 240
CODING = ["-crf", "10", "-preset", "veryfast", "-tune", "psnr", "-bf", "0", "-g", "15"]


def main(path: str, out: str, frames: int, point_size: float) -> None:
    renderer = rendering.OffscreenRenderer(SAMPLES * SIZE, SAMPLES * SIZE)
    scene = renderer.scene
    scene.view.set_post_processing(False)
    scene.view.set_antialiasing(False)
    scene.view.set_shadowing(False)
    scene.view.set_ambient_occlusion(False)
    scene.set_background([0.736647, 0.736647, 0.736647, 1])
    material = rendering.MaterialRecord()
    material.shader, material.point_size = "defaultUnlit", SAMPLES * point_size
    cloud = o3d.io.read_point_cloud(path)
    scene.add_geometry("cloud", cloud, material, False)
    box = cloud.get_axis_aligned_bounding_box()
    centre, half = box.get_center(), 0.55 * box.get_max_extent()
    scene.camera.set_projection(rendering.Camera.Projection.Ortho, -half, half, -half, half, half, 6 * half)
    renderer.render_to_image()  # The first frame compiles shaders, and must not be scaled up.
    with imageio.get_writer(out, fps=30, quality=None, macro_block_size=1, output_params=CODING) as writer:
        start = time.perf_counter()
        for angle in 2 * np.pi * np.arange(frames) / TURN:
            scene.camera.look_at(
                centre, centre + 3 * half * np.array([np.sin(angle), 0, np.cos(angle)]), (0, 1, 0)
            )
            samples = Image.fromarray(np.asarray(renderer.render_to_image()))
            writer.append_data(np.asarray(samples.reduce(SAMPLES)))
    print("turns", time.perf_counter() - start)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), float(sys.argv[4]))
