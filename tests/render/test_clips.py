import numpy as np
import pytest

from pointjury import Cloud, Scene
from pointjury.render.camera import fit_sequence_camera, frame_radius
from pointjury.render.clip import Clip
from pointjury.render.motion import Motion
from tests.shapes import blob


def walking(steps):
    clouds = [blob(step=step) for step in steps]
    return [
        Cloud(cloud.points + np.float32([12 * i, 3 * i, 0]), cloud.colours) for i, cloud in enumerate(clouds)
    ]


@pytest.mark.parametrize("up", ["y", "z", "-x"])
def test_one_camera_just_holds_every_frame_and_no_stray(up):
    clouds = walking([3] * 4)
    spoilt = [*clouds[:3], Cloud(np.vstack([clouds[3].points, [[0, 9000, 0]]]))]
    camera = fit_sequence_camera(iter(spoilt), size=64, up=up)
    assert 0.45 < max(frame_radius(camera.place(cloud.points)).max() for cloud in clouds) < 0.48


def test_a_sequence_has_one_point_size_and_plays_in_order():
    clouds = walking([6, 3, 3])
    camera = fit_sequence_camera(clouds, size=48)
    standing, orbiting = (Clip(clouds, camera, orbit=orbit) for orbit in (False, True))
    width = standing.scene.point_width
    assert width == pytest.approx(Scene(clouds[1], camera).point_width, rel=0.05)
    scenes = [Scene(cloud, camera, point_width=width) for cloud in clouds]
    assert np.array_equal(list(standing.frames(3)), [scene.views()[0] for scene in scenes])
    assert np.array_equal(list(orbiting.frames(6)), [scenes[i % 3].turn(6)[i] for i in range(6)])
    assert np.array_equal(list(orbiting.tour(6)), [scenes[i % 3].views()[i] for i in range(6)])


def test_an_orbit_holds_whole_plays_at_the_sequence_s_own_speed():
    assert Motion(300).timing(100, 8) == (300, 10)
    assert Motion(16).timing(100, 8) == (240, 8)
    assert Motion(25, 50, orbit=False).timing(100, 8) == (25, 0.5)
