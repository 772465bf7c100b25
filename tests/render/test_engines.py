"""Both engines draw for real. Open3D runs on whatever driver there is, usually software Vulkan."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil
import pytest

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.write import write_ply
from pointjury.errors import PointjuryError
from pointjury.render import engines
from pointjury.render.batch import render_files
from pointjury.render.camera import fit_camera
from pointjury.render.engines import choose_engine, open3d_engine, open_engine
from pointjury.render.engines.shading import GREY_STEP
from pointjury.render.scene import Scene
from tests.render.clouds import (
    BLACK,
    BLUE,
    GREEN,
    RED,
    UNIT_CAMERA,
    area,
    colours_of,
    drawn,
    painted,
    plane,
    psnr,
    sphere,
)
from tests.shapes import blob

GREY = (128, 128, 128)
NO_DRIVER = dict.fromkeys(
    ("VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"), "absent.json"
)
# Where many points share a pixel, NVIDIA's driver settles near-equal depths otherwise than Mesa's.
ALIKE = 0.9 if Path("/dev/nvidia0").exists() else 0.95
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="drivers and devices are found Linux's way")


def need_open3d():
    if not find_spec("open3d"):
        pytest.skip("Open3D has no wheel for this system")


def workers():
    return [child for child in psutil.Process().children() if "open3d_worker" in " ".join(child.cmdline())]


@pytest.fixture(scope="module")
def open3d():
    need_open3d()
    with open_engine("open3d") as engine:
        yield engine


@pytest.fixture(params=["cpu", "open3d"])
def engine(request):
    return request.getfixturevalue("open3d") if request.param == "open3d" else None


@pytest.fixture
def gpu_device(tmp_path, monkeypatch):
    (tmp_path / "nvidia0").touch()
    monkeypatch.setattr(engines, "DEVICES", tmp_path)


@pytest.mark.parametrize("coloured", [True, False])
@pytest.mark.parametrize(("step", "size"), [(1, 97), (4, 256)])
def test_the_engines_draw_one_picture(open3d, coloured, step, size):
    cloud, camera = blob(coloured=coloured, step=step), fit_camera(blob(), size=size)
    ours, theirs = (
        np.concatenate([scene.turn(7, only=[1]), scene.views()])
        for scene in (Scene(cloud, camera), Scene(cloud, camera, open3d))
    )
    for a, b in zip(ours, theirs, strict=True):
        either = drawn(a) | drawn(b)
        assert (drawn(a) & drawn(b)).sum() / either.sum() >= 0.99
        assert (abs(a.astype(int) - b)[either] <= (1 if coloured else GREY_STEP)).all(axis=1).mean() >= ALIKE


def test_the_engines_agree_in_perspective_over_the_top_and_in_tiles(open3d, monkeypatch):
    monkeypatch.setattr(open3d_engine, "CANVASES", (432,))
    camera = replace(fit_camera(blob(), size=160, every_angle=True), perspective=True, over_top=True)
    ours, theirs = (Scene(blob(step=2), camera, engine).turn(10, only=[1, 7]) for engine in (None, open3d))
    assert psnr(ours, theirs) > 45


def test_a_cloud_with_more_points_than_numbers_is_shaded_the_same(open3d, monkeypatch):
    scene = Scene(blob(coloured=False), fit_camera(blob(), size=97), open3d)
    whole = scene.turn(3)
    monkeypatch.setattr(open3d_engine, "NUMBERED", 4000)
    assert drawn(whole[1]).any() and (scene.turn(3) == whole).mean() > 0.999


def test_point_and_background_colours_are_exact(engine):
    patches = [(0, 0, 0), (64, 64, 64), (127, 127, 127), (129, 129, 129), (255, 255, 255), RED, GREEN, BLUE]
    cloud = painted([(x, 0, 0) for x in np.linspace(-0.4, 0.4, 8)], patches)
    for background in (GREY, (255, 255, 255), (0, 1, 37)):
        camera = replace(UNIT_CAMERA, background=background)
        picture = Scene(cloud, camera, engine, point_size=4).turn(1)[0]
        middles = [tuple(picture[32, int(64 * (x + 0.5))]) for x, _, _ in cloud.points]
        assert (middles, tuple(picture[0, 0])) == (patches, background)


@pytest.mark.parametrize("side", [1 / 3, 1, 5, 40, 100])
def test_a_point_is_a_square_of_the_size_asked_for(engine, side):
    scene = Scene(painted([(0.004, 0.004, 0)], BLACK), UNIT_CAMERA.resized(110), engine, point_size=side)
    assert area(scene.turn(1)) == pytest.approx(side**2, rel=0.02)


def test_a_point_beside_the_frame_reaches_into_it(engine):
    scene = Scene(painted([(0.5 + 2.2 / 64, 0.004, 0)], BLACK), UNIT_CAMERA, engine, point_size=10)
    assert area(scene.turn(1)) == pytest.approx(28, abs=10 / 6)


def test_nothing_is_clipped_in_depth(engine):
    points = [(0, 0, 1e5), (0, 0, 30), (0.25, 0, -1e5), (-0.25, 0, 0)]
    scene = Scene(painted(points, [RED, (9, 9, 9), GREEN, BLUE]), UNIT_CAMERA, engine, point_size=4)
    front, back = scene.turn(2)
    assert (colours_of(front), colours_of(back)) == ({RED, GREEN, BLUE, GREY}, {(9, 9, 9), GREEN, BLUE, GREY})
    assert drawn(Scene(Cloud(np.array(points)), UNIT_CAMERA, engine, point_size=4).turn(1)).sum() == 48


@pytest.mark.parametrize("coloured", [True, False])
@pytest.mark.parametrize(
    "points",
    [[(3, 4, 5)], [(3, 4, 5)] * 50, [(0, y, 0) for y in range(50)], plane(20)],
    ids=["one point", "coincident points", "a line", "a plane"],
)
def test_degenerate_clouds_show_in_every_view(engine, points, coloured):
    cloud = painted(points, RED) if coloured else Cloud(np.array(points, float))
    scene = Scene(cloud, fit_camera(cloud, size=64), engine)
    assert drawn(scene.views()).any(axis=(1, 2)).all()
    assert scene.outside == 0


def test_many_clouds_leave_no_trace_and_no_memory_behind(open3d):
    memory, ball = [], sphere(20_000, radius=0.4)
    for number in range(36):
        cloud = painted(ball.points * (1 - number / 60), (number, 0, 255))
        picture = Scene(cloud, UNIT_CAMERA, open3d, point_size=2).turn(1)
        assert tuple(picture[0, 32, 32]) == (number, 0, 255)
        assert drawn(picture).any(axis=1).sum() < 52 * (1 - number / 60) + 5
        if number in (14, 35):
            memory.append(sum(worker.memory_info().rss for worker in workers()))
    assert memory[1] - memory[0] < 15e6  # Keeping the clouds would take 21 MB.


def test_threads_share_an_engine_at_two_sizes(engine):
    def draw(number):
        camera = UNIT_CAMERA.resized((48, 200)[number % 2])
        return Scene(painted([(0.25, 0.25, 0)], (number, 0, 0)), camera, engine, point_size=2).turn(2)

    with ThreadPoolExecutor(4) as pool:
        for number, pictures in enumerate(pool.map(draw, range(4))):
            assert pictures[drawn(pictures)].tolist() == [[number, 0, 0]] * 8


def test_a_worker_that_dies_gives_a_message_and_is_replaced(open3d):
    scene = Scene(painted([(0, 0, 0)], RED), UNIT_CAMERA, open3d, point_size=2)
    scene.turn(1)
    for worker in workers():
        worker.kill()
    with pytest.raises(PointjuryError, match="could not draw"):
        scene.turn(1)
    assert colours_of(scene.turn(1)) == {RED, GREY}


@linux_only
def test_without_a_driver_the_packages_are_named_and_nothing_is_written(tmp_path, monkeypatch):
    for name, value in NO_DRIVER.items():
        monkeypatch.setenv(name, value)
    write_ply(tmp_path / "a.ply", sphere(100))
    with pytest.raises(PointjuryError, match=r"libusb-1\.0-0, libvulkan1, mesa-vulkan-drivers"):
        render_files(tmp_path / "a.ply", tmp_path / "out", engine="open3d")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("worker", "cause"),
    [
        ("raise ImportError('libusb-1.0.so.0: cannot open shared object file')", "libusb-1.0.so.0"),
        ("import os; os._exit(139)", "without a message"),
        (
            "import pickle, sys, numpy; pickle.dump(numpy.ones((192, 192, 3), 'u1'), sys.stdout.buffer)\n"
            "sys.stdout.flush(); sys.stdin.buffer.read()",
            "drew a test cloud wrongly",
        ),
    ],
)
def test_a_broken_open3d_is_an_error_when_asked_for_and_the_cpu_under_auto(
    worker, cause, gpu_device, tmp_path, monkeypatch
):
    (tmp_path / "worker.py").write_text(worker)
    monkeypatch.setattr(open3d_engine, "WORKER", tmp_path / "worker.py")
    with pytest.raises(PointjuryError, match=f"{cause}.*pip install open3d"), open_engine("open3d"):
        pass
    choice = choose_engine("auto")
    assert choice.name == "cpu"
    assert cause in choice.reason


@linux_only
def test_auto_starts_no_process_without_a_gpu(tmp_path, monkeypatch):
    monkeypatch.setattr(engines, "DEVICES", tmp_path)
    monkeypatch.delattr(subprocess, "Popen")
    assert choose_engine("Auto") == engines.EngineChoice("cpu", "this machine has no GPU")


@linux_only
def test_auto_takes_no_software_driver_for_a_gpu(gpu_device, monkeypatch):
    need_open3d()
    lavapipe = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"), None)
    if lavapipe is None:
        pytest.skip("Mesa's software Vulkan driver is not installed")
    for name, value in (
        NO_DRIVER | dict.fromkeys(("VK_ICD_FILENAMES", "VK_DRIVER_FILES"), str(lavapipe))
    ).items():
        monkeypatch.setenv(name, value)
    choice = choose_engine()
    assert choice.name == "cpu"
    assert "software" in choice.reason


def test_an_unguarded_script_draws_with_open3d_and_never_imports_it(tmp_path):
    need_open3d()
    (tmp_path / "open3d.py").write_text("raise SystemExit('a file of the user was imported')")
    (tmp_path / "script.py").write_text(
        "import sys\n"
        "from pointjury.render.engines import open_engine\n"
        "print('started')\n"
        "with open_engine('open3d') as engine:\n"
        "    print(engine.name, 'open3d' in sys.modules)\n"
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("started\nopen3d False\n", "")


def test_an_unknown_engine_is_refused():
    with pytest.raises(PointjuryError, match="open3d or cpu"):
        choose_engine("vulkan")
