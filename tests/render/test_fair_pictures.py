import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import read_cloud
from pointjury.errors import PointjuryError
from pointjury.render.camera import UPRIGHT, VIEWS, fit_camera, turn_rotations
from pointjury.render.scene import VIEW_NAMES, Scene
from tests.render.clouds import (
    BLUE,
    GREEN,
    RED,
    UNIT_CAMERA,
    colours_of,
    drawn,
    painted,
    plane,
    sphere,
    voxel_sphere,
)


def scene_of(cloud, size=128, **options):
    return Scene(cloud, fit_camera(cloud, size=size), **options)


def holes(picture):
    filled = ndimage.binary_fill_holes(drawn(picture))
    return 1 - drawn(picture).sum() / filled.sum()


@given(st.integers(0, 10**6), st.integers(5, 48), st.integers(100, 1500), st.integers(0, 11))
def test_a_frame_is_what_painting_squares_from_far_to_near_gives(seed, size, hundredths, frame):
    rng, side = np.random.default_rng(seed), hundredths / 100
    cloud = Cloud(rng.uniform(-0.7, 0.7, (40, 3)), rng.integers(0, 256, (40, 3), np.uint8))
    picture = Scene(cloud, UNIT_CAMERA.resized(size), point_size=side).turn(12, only=[frame])[0]

    angle, (x, y, z) = np.pi * frame / 6, cloud.points.T
    across, depth = x * np.cos(angle) + z * np.sin(angle), z * np.cos(angle) - x * np.sin(angle)
    centres, expected = np.arange(size) + 0.5, np.full((size, size, 3), 128, np.uint8)
    for i in np.argsort(depth):
        rows = abs(centres - (0.5 - y[i]) * size) < side / 2
        columns = abs(centres - (0.5 + across[i]) * size) < side / 2
        expected[np.ix_(rows, columns)] = cloud.colours[i]
    assert (picture == expected).all()


def test_each_view_looks_at_its_own_side_unmirrored():
    axes = dict(
        zip(VIEW_NAMES, [(0, 0, 1), (0, 0, -1), (-1, 0, 0), (1, 0, 0), (0, 1, 0), (0, -1, 0)], strict=True)
    )
    colours = {name: (40 * number, 0, 0) for number, name in enumerate(axes)}
    scene = scene_of(painted(list(axes.values()), list(colours.values())), 64, point_size=5)
    views = dict(zip(VIEW_NAMES, scene.views(), strict=True))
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


def test_a_haze_of_outliers_does_not_swell_the_points():
    ball = sphere(40_000)
    hazy = np.vstack([ball.points, np.random.default_rng(1).uniform(-5, 5, (10_000, 3))])
    camera = fit_camera(ball)
    assert Scene(Cloud(hazy), camera).point_size == pytest.approx(Scene(ball, camera).point_size, rel=0.06)


@pytest.mark.parametrize("sampling", ["random", "sparse", "voxels", "thinned voxels"])
def test_the_fitted_size_just_closes_a_surface(sampling):
    points = {
        "random": lambda: sphere(30_000).points,
        "sparse": lambda: sphere(2048).points,
        "voxels": voxel_sphere,
        "thinned voxels": lambda: np.random.default_rng(0).permutation(voxel_sphere(45))[:12_000],
    }[sampling]()
    camera = fit_camera(Cloud(points), size=384)
    fitted = Scene(Cloud(points), camera).point_size
    for rotation in turn_rotations(16)[:3]:
        near = painted(points[points @ rotation[2] > 0] @ rotation.T, RED)  # The far side would hide holes.
        assert holes(Scene(near, camera, point_size=fitted).turn(1)[0]) < 0.003
    assert holes(Scene(near, camera, point_size=0.55 * fitted).turn(1)[0]) > 0.01


def test_the_size_of_a_grid_is_its_diagonal_whatever_its_duplicates():
    camera = fit_camera(Cloud(plane()))
    sizes = [Scene(Cloud(plane().repeat(n, axis=0)), camera).point_size for n in (1, 40)]
    assert sizes[0] == sizes[1] == pytest.approx(2**0.5 * camera.pixels_per_unit, rel=0.07)


@pytest.mark.parametrize("missing", [1, 3])
def test_a_crack_stays_open(missing):
    whole = painted(plane(), RED)
    cracked = painted(plane()[(plane()[:, 0] < 30) | (plane()[:, 0] >= 30 + missing)], RED)
    camera = fit_camera(whole, size=256)
    assert drawn(Scene(whole, camera).turn(1))[0, 128, 20:-20].all()
    assert (~drawn(Scene(cracked, camera).turn(1))[0, 128, 20:-20]).sum() >= 2 * missing


def test_a_crack_shows_without_colour_though_a_surface_lies_behind_it():
    front = plane()[abs(plane()[:, 0] - 30) > 1]
    row = scene_of(Cloud(np.vstack([front, plane() - (0, 0, 30)])), 256).turn(1)[0, 128, 50:-50, 0]
    assert 128 not in row
    assert row.min() < 0.8 * np.median(row)


def test_pixels_have_their_points_own_colours_even_among_duplicates():
    points = plane().repeat(3, axis=0)
    for size in (24, 200):  # Many points a pixel, and many pixels a point.
        front = scene_of(painted(points, [RED, GREEN, BLUE] * 3600), size).turn(1)
        assert colours_of(front) == {RED, GREEN, BLUE, (128, 128, 128)}
        assert front[drawn(front)].mean(axis=0) == pytest.approx([85, 85, 85], abs=15)  # No hue is favoured.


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


def test_shading_follows_the_surface_and_never_takes_the_backgrounds_grey():
    ball = sphere(60_000)
    picture = scene_of(Cloud(ball.points)).turn(1)[0]
    assert (picture == picture[..., :1]).all()
    assert (drawn(picture) == drawn(scene_of(ball).turn(1)[0])).all()
    y, x = (np.indices((128, 128)) - 63.5) / (64 / 1.1)
    inner = x**2 + y**2 < 0.8
    lambert = -0.3 * x[inner] - 0.42 * y[inner] + 0.856 * np.sqrt(1 - x[inner] ** 2 - y[inner] ** 2)
    assert np.abs(picture[inner][:, 0] - (70 + 176 * lambert)).mean() < 5


def test_a_resized_scene_shows_the_same_square():
    scene = scene_of(sphere(3000), point_size=4)
    large = scene.resized(256)
    assert (scene.point_size, large.point_size) == (4, 8)
    assert large.camera.pixels_per_unit == 2 * scene.camera.pixels_per_unit
    assert drawn(large.views()).sum() == pytest.approx(4 * drawn(scene.views()).sum(), rel=0.01)


def test_a_cloud_out_of_sight_is_blank_and_all_outside():
    scene = Scene(Cloud(sphere(500).points + np.array([0, 50, 0])), UNIT_CAMERA)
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


def test_real_dracos_duplicates_are_drawn_at_its_true_spacing(real_study):
    reference, draco = (read_cloud(real_study / name / "chair.ply") for name in ("reference", "draco"))
    camera = fit_camera(reference)
    step = np.diff(np.unique(draco.points[:, 0])).min() * camera.pixels_per_unit
    scene = Scene(draco, camera)
    assert step <= scene.point_size <= 1.6 * step
    assert scene.outside == 0
