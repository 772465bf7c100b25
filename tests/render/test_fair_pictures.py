from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import read_cloud
from pointjury.errors import PointjuryError
from pointjury.render.camera import UPRIGHT, VIEWS, Camera, fit_camera, turn_rotations
from pointjury.render.scene import Scene
from tests.render.clouds import (
    BLUE,
    GREEN,
    RED,
    UNIT_CAMERA,
    colours_of,
    drawn,
    painted,
    plane,
    psnr,
    sphere,
)


def scene_of(cloud, size=128, **options):
    return Scene(cloud, fit_camera(cloud, size=size), **options)


@given(st.integers(0, 10**6), st.integers(5, 32), st.integers(34, 1500), st.integers(0, 11), st.booleans())
def test_a_frame_is_the_mean_of_squares_painted_from_far_to_near(seed, size, hundredths, frame, perspective):
    rng, side = np.random.default_rng(seed), hundredths / 100
    cloud = Cloud(rng.uniform(-0.7, 0.7, (40, 3)), rng.integers(0, 256, (40, 3), np.uint8))
    camera = replace(UNIT_CAMERA, size=size, perspective=perspective, background=(200, 30, 0))
    picture = Scene(cloud, camera, point_size=side).turn(12, only=[frame])[0]

    angle, (x, y, z) = np.pi * frame / 6, cloud.points.T
    across, depth = x * np.cos(angle) + z * np.sin(angle), z * np.cos(angle) - x * np.sin(angle)
    if perspective:
        across, y = across * 2.5 / (2.5 - depth), y * 2.5 / (2.5 - depth)
    centres, samples = (np.arange(3 * size) + 0.5) / 3, np.full((3 * size, 3 * size, 3), camera.background)
    for i in np.argsort(depth):
        rows = abs(centres - (0.5 - y[i]) * size) < side / 2
        columns = abs(centres - (0.5 + across[i]) * size) < side / 2
        samples[np.ix_(rows, columns)] = cloud.colours[i]
    assert (picture == samples.reshape(size, 3, size, 3, 3).mean(axis=(1, 3)).round()).all()


@pytest.mark.parametrize("size", [40, 1540])
def test_every_flat_colour_is_exact(size):
    levels = np.arange(256)
    colours = np.stack([levels, levels[::-1], levels * 7 % 256], axis=1)
    points = (np.stack([levels % 16, levels // 16, levels], axis=1) - 7.5) / 16
    picture = Scene(painted(points, colours), UNIT_CAMERA.resized(size), point_size=size / 16).turn(1)[0]
    assert (
        picture[((0.5 - points[:, 1]) * size).astype(int), ((0.5 + points[:, 0]) * size).astype(int)]
        == colours
    ).all()


@pytest.mark.parametrize(("name", "frame"), [("loot", 0), ("guanyin", 1)])
def test_a_real_frame_is_close_to_one_drawn_eight_times_as_large(real_study, name, frame):
    scene = scene_of(read_cloud(real_study / "reference" / f"{name}.ply"), 512)
    (usual,), (large,) = scene.turn(12, [frame]), scene.resized(4096).turn(12, [frame])
    assert psnr(usual, np.asarray(Image.fromarray(large).reduce(8))) >= 41


def test_each_view_looks_at_its_own_side_unmirrored():
    axes = dict(
        zip(VIEWS, [(0, 0, 1), (0, 0, -1), (-1, 0, 0), (1, 0, 0), (0, 1, 0), (0, -1, 0)], strict=True)
    )
    colours = {name: (40 * number, 0, 0) for number, name in enumerate(axes)}
    scene = scene_of(painted(list(axes.values()), list(colours.values())), 64, point_size=5)
    views = dict(zip(VIEWS, scene.views(), strict=True))
    rightwards = {
        "front": "right",
        "back": "left",
        "left": "front",
        "right": "back",
        "top": "right",
        "bottom": "right",
    }
    for name, view in views.items():
        assert tuple(view[32, 32]) == colours[name]
        assert tuple(view[32, 61]) == colours[rightwards[name]]
        assert tuple(view[3, 32]) == colours[{"top": "back", "bottom": "front"}.get(name, "top")]
    assert (scene.turn(4) == [views[name] for name in ("front", "left", "back", "right")]).all()


@pytest.mark.parametrize("up", UPRIGHT)
def test_the_up_axis_points_up_and_nothing_is_mirrored(up):
    tip = np.eye(3)["xyz".index(up[-1])] * (-1 if "-" in up else 1)
    cloud = painted([tip, -tip], [RED, BLUE])
    for frame in Scene(cloud, fit_camera(cloud, size=64, up=up.upper()), point_size=5).turn(3):
        assert (tuple(frame[3, 32]), tuple(frame[60, 32])) == (RED, BLUE)
    assert np.linalg.det([UPRIGHT[up], *VIEWS.values(), *turn_rotations(5)]) == pytest.approx(1)


@given(st.integers(0, 10**6))
def test_a_reference_and_its_coarse_quantisation_stay_in_the_frame(seed):
    rng = np.random.default_rng(seed)
    points = rng.random((300, 3)) * 10 ** rng.uniform(-1, 1, 3) + rng.normal(0, 100, 3)
    camera, step = fit_camera(Cloud(points), size=64), 0.06 * np.ptp(points, axis=0).max()
    covered = drawn(Scene(Cloud(points), camera, point_size=1).turn(16)).any(axis=0)
    assert covered.sum() == covered[2:-2, 2:-2].sum() > 0
    assert Scene(Cloud(np.round(points / step) * step), camera, point_size=1).outside == 0


def test_an_outlier_moves_nothing_and_is_counted():
    ball = sphere()
    stray = Cloud(
        np.vstack([ball.points, [[0, 900, 0], [1e300, 1e300, 0]]]),
        np.vstack([ball.colours, ball.colours[:2]]),
    )
    camera = fit_camera(ball, size=128)
    clean, spoilt = Scene(ball, camera), Scene(stray, camera)
    assert (clean.outside, spoilt.outside) == (0, 2)
    assert spoilt.point_size == pytest.approx(clean.point_size, rel=0.04)
    assert (Scene(ball, camera, point_size=3).turn(4) == Scene(stray, camera, point_size=3).turn(4)).all()


@pytest.mark.parametrize("strays", [[(0, 0, 1e4)], [(1.3, 0, 0)], [(-90, 3, 0), (-90, 3, 1), (0, 1e300, 0)]])
def test_a_stray_point_of_the_reference_moves_nothing_and_is_counted(strays):
    ball = sphere()
    spoilt = Cloud(np.vstack([ball.points, strays]))
    assert fit_camera(spoilt) == fit_camera(ball)
    assert Scene(spoilt, fit_camera(spoilt)).outside == len(strays)


def test_a_thin_part_and_a_small_object_apart_stay_in_the_frame():
    aerial = np.linspace((0, 1, 0), (0, 3, 0), 40)
    for part in (aerial, sphere(400, radius=0.1).points + np.array([3, 0, 0])):
        cloud = Cloud(np.vstack([sphere().points, part]))
        assert Scene(cloud, fit_camera(cloud)).outside == 0


def test_a_turn_can_start_at_any_angle_and_go_on_over_the_top():
    cloud = painted([(1, 1, 1), (-1, -1, -1), (1, -1, 0)], [RED, GREEN, BLUE])
    camera = fit_camera(cloud, size=64, every_angle=True)
    views = dict(zip(VIEWS, Scene(cloud, camera, point_size=3).views(), strict=True))
    assert (Scene(cloud, replace(camera, start_angle=90), point_size=3).turn(4)[0] == views["left"]).all()
    turn = Scene(cloud, replace(camera, over_top=True), point_size=3).turn(8)
    assert (turn[[0, 2, 4, 5, 7]] == [views[n] for n in ("front", "back", "front", "top", "bottom")]).all()
    covered = drawn(Scene(cloud, replace(camera, over_top=True, perspective=True), point_size=1).turn(60))
    assert covered.sum() == covered[:, 1:-1, 1:-1].sum()


def test_a_crack_shows_without_colour_though_a_surface_lies_behind_it():
    front = plane()[abs(plane()[:, 0] - 30) > 1]
    row = scene_of(Cloud(np.vstack([front, plane() - (0, 0, 30)])), 256).turn(1)[0, 128, 50:-50, 0]
    assert 128 not in row
    assert row.min() < 0.8 * np.median(row)


def test_duplicates_keep_their_own_colours_and_no_hue_is_favoured():
    cloud = painted(plane(32).repeat(3, axis=0), [RED, GREEN, BLUE] * 1024)
    camera = Camera((15.5, 15.5, 0), 32, 64)  # A point is two pixels.
    assert colours_of(Scene(cloud, camera, point_size=2).turn(1)) == {RED, GREEN, BLUE}
    for size in (12, 200):  # Many points a pixel, and many pixels a point.
        front = Scene(cloud, camera.resized(size)).turn(1)[0]
        assert front.mean(axis=(0, 1)) == pytest.approx([85, 85, 85], abs=15)


@pytest.mark.parametrize("coloured", [True, False])
def test_order_normals_and_number_type_change_no_pixel(coloured):
    ball = sphere(radius=20)
    points, colours = ball.points.round(), ball.colours if coloured else None
    order = np.random.default_rng(0).permutation(len(points))
    first = Cloud(points, colours, np.ones(points.shape, np.float32))
    second = Cloud((points[order] + 0).astype(np.float32), colours[order] if coloured else None)
    assert (scene_of(first).turn(5) == scene_of(second).turn(5)).all()


def test_map_coordinates_keep_their_detail():
    ball = sphere()
    far = Cloud(ball.points / 8 + (500_000, 4_000_000, 300), ball.colours)
    assert (scene_of(far).views() == scene_of(ball).views()).mean() > 0.995


def test_shading_follows_the_surface_and_has_the_outline_of_the_coloured_cloud():
    ball = sphere(60_000)
    picture = scene_of(Cloud(ball.points)).turn(1)[0]
    assert (picture == picture[..., :1]).all()
    assert (drawn(picture) == drawn(scene_of(ball).turn(1)[0])).mean() > 0.998
    y, x = (np.indices((128, 128)) - 63.5) / (64 / 1.1)
    inner = x**2 + y**2 < 0.8
    lambert = -0.3 * x[inner] - 0.42 * y[inner] + 0.856 * np.sqrt(1 - x[inner] ** 2 - y[inner] ** 2)
    assert np.abs(picture[inner][:, 0] - (70 + 176 * lambert)).mean() < 5


def test_a_resized_scene_shows_the_same_square():
    scene = scene_of(sphere(3000), point_size=4)
    large = scene.resized(256)
    assert (scene.point_size, large.point_size) == (4, 8)
    assert large.camera.pixels_per_unit == 2 * scene.camera.pixels_per_unit
    assert drawn(large.views()).sum() == pytest.approx(4 * drawn(scene.views()).sum(), rel=0.03)


@pytest.mark.parametrize("shift", [(0, 50, 0), (0, -50, 0), (50, 0, 0), (-50, 0, 0)])
def test_a_cloud_out_of_sight_is_blank_and_all_outside(shift):
    scene = Scene(Cloud(sphere(500).points + shift), UNIT_CAMERA)
    assert scene.outside == 500
    assert not drawn(scene.turn(3)).any()


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda cloud: fit_camera(cloud, size=0), "0 pixels"),
        (lambda cloud: fit_camera(cloud, size=5000), "4096"),
        (lambda cloud: fit_camera(cloud, up="w"), "-z"),
        (lambda cloud: fit_camera(Cloud(cloud.points[:0])), "without points"),
        (lambda cloud: scene_of(cloud, point_size=-1), "-1 pixels"),
        (lambda cloud: scene_of(cloud, point_size=float("nan")), "nan pixels"),
        (lambda cloud: scene_of(cloud).turn(0), "0 frames"),
        (lambda cloud: scene_of(cloud, 4096).turn(720), "fewer frames"),
    ],
)
def test_impossible_settings_are_refused(attempt, message):
    with pytest.raises(PointjuryError, match=message):
        attempt(sphere(10))
