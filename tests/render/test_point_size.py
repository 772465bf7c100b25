"""The fitted point size, judged on the pictures."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import read_cloud
from pointjury.render.camera import BACKGROUND, fit_camera
from pointjury.render.scene import Scene
from tests.render.clouds import BLACK, RED, drawn, painted, plane, sphere, voxel_sphere

RADIUS = 30
VOXELS = voxel_sphere(RADIUS)
SAMPLINGS = {
    "voxels": lambda rng: VOXELS,
    "jittered voxels": lambda rng: VOXELS + rng.uniform(-0.5, 0.5, VOXELS.shape),
    "voxels, 2% missing": lambda rng: VOXELS[rng.random(len(VOXELS)) > 0.02],
    "voxels, 50% missing": lambda rng: VOXELS[rng.random(len(VOXELS)) > 0.5],
    "random": lambda rng: sphere(12_000, radius=RADIUS).points,
    "sparse": lambda rng: sphere(2048, radius=RADIUS).points,
    "random, in fine cells": lambda rng: sphere(12_000, radius=RADIUS).points.round(),
    "random, in coarse cells": lambda rng: 2.5 * sphere(12_000, radius=RADIUS / 2.5).points.round(),
}
ROTATIONS = [np.eye(3), *Rotation.random(4, rng=0).as_matrix()]


def pinholes(points, camera, point_size, rotation):
    """The share of a sphere's near side, without its rim, that can be seen through."""
    turned = points @ rotation.T
    picture = Scene(painted(turned[turned[:, 2] > 0], BLACK), camera, point_size=point_size).turn(1)[0]
    from_middle = np.hypot(*(np.indices(picture.shape[:2]) - camera.size / 2)) / camera.pixels_per_unit
    return picture[from_middle < 0.9 * RADIUS].mean() / BACKGROUND


def test_a_haze_of_outliers_does_not_swell_the_points():
    ball = sphere(40_000)
    hazy = np.vstack([ball.points, np.random.default_rng(1).uniform(-5, 5, (10_000, 3))])
    camera = fit_camera(ball)
    assert Scene(Cloud(hazy), camera).point_size == pytest.approx(Scene(ball, camera).point_size, rel=0.06)


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_the_fitted_size_just_closes_a_surface_at_every_angle(sampling):
    points = SAMPLINGS[sampling](np.random.default_rng(0))
    camera = fit_camera(Cloud(points), size=256)
    fitted = Scene(Cloud(points), camera).point_size
    assert max(pinholes(points, camera, fitted, rotation) for rotation in ROTATIONS) < 0.0002
    assert pinholes(points, camera, 0.5 * fitted, ROTATIONS[-1]) > 0.002


@pytest.mark.parametrize(("sampling", "width"), [("voxels", 2), ("jittered voxels", 3), ("random", 5)])
def test_cracks_stay_open_and_do_not_swell_the_points(sampling, width):
    points = SAMPLINGS[sampling](np.random.default_rng(0))
    cracked = points[abs(points @ (0.9, 0.436, 0) - 5) > width / 2]
    camera = fit_camera(Cloud(points), size=256)
    whole, fitted = (Scene(Cloud(each), camera).point_size for each in (points, cracked))
    assert fitted == pytest.approx(whole, rel=0.1)
    assert pinholes(cracked, camera, fitted, np.eye(3)) > 0.01


def test_the_size_of_a_grid_is_its_diagonal_whatever_its_duplicates():
    camera = fit_camera(Cloud(plane()))
    sizes = [Scene(Cloud(plane().repeat(n, axis=0)), camera).point_size for n in (1, 40)]
    assert sizes[0] == sizes[1] == pytest.approx(2**0.5 * camera.pixels_per_unit, rel=0.002)


@pytest.mark.parametrize("missing", [1, 3])
def test_a_straight_crack_in_a_grid_stays_open(missing):
    whole = painted(plane(), RED)
    cracked = painted(plane()[(plane()[:, 0] < 30) | (plane()[:, 0] >= 30 + missing)], RED)
    camera = fit_camera(whole, size=256)
    assert drawn(Scene(whole, camera).turn(1))[0, 128, 20:-20].all()
    assert (~drawn(Scene(cracked, camera).turn(1))[0, 128, 20:-20]).sum() >= 2 * missing


def test_real_dracos_duplicates_are_drawn_at_its_true_spacing(real_study):
    reference, draco = (read_cloud(real_study / name / "chair.ply") for name in ("reference", "draco"))
    camera = fit_camera(reference)
    step = np.diff(np.unique(draco.points[:, 0])).min() * camera.pixels_per_unit
    scene = Scene(draco, camera)
    assert step <= scene.point_size <= 1.75 * step
    assert scene.outside == 0
