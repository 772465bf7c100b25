import numpy as np
import pytest
from scipy.spatial import KDTree

from pointjury.clouds.cloud import Cloud
from pointjury.demo.clay import Layer, sample_layers
from pointjury.demo.distortions import cracks, noise, outlier_blocks
from pointjury.demo.paints import plain
from pointjury.demo.shapes import BACKS, CHAIR_LEGS, TABLE_LEGS, chair, table
from tests.shapes import blob


@pytest.mark.parametrize("make", [chair, table])
def test_furniture_follows_from_its_seed_and_no_two_are_alike(make):
    assert np.array_equal(make(3).vertices, make(3).vertices)
    assert len({tuple(make(seed).extents) for seed in range(20)}) == 20


def test_every_style_is_a_solid_that_stands_on_the_floor():
    chairs = [chair(1, back=back, legs=legs, arms=True) for back in BACKS for legs in CHAIR_LEGS]
    for mesh in chairs + [table(1, legs=legs) for legs in TABLE_LEGS]:
        assert abs(mesh.bounds[0, 1]) < 0.03
        assert (mesh.extents > 0.35).all()
        assert 0 < mesh.volume < mesh.extents.prod() / 4


def test_clay_gives_points_on_the_outer_surface_in_each_layers_colour():
    left, right = Layer(plain((255, 0, 0))), Layer(plain((0, 0, 255)))
    left.ball((-0.05, 0, 0), 0.1)
    right.ball((0.05, 0, 0), 0.1)
    points, normals, colours = sample_layers([left, right], 0.005)
    radial = points - np.where(colours[:, :1] == 255, (-0.05, 0, 0), (0.05, 0, 0))
    assert np.abs(np.linalg.norm(radial, axis=1) - 0.1).max() < 0.002
    assert np.median((normals * radial).sum(axis=1)) > 0.099


def test_each_distortion_is_what_its_name_says():
    cloud, rng = blob(), np.random.default_rng(0)
    tree = KDTree(cloud.points)
    moved, cracked, blocky = (f(cloud, rng) for f in (noise, cracks, outlier_blocks))
    assert len(moved) == len(cloud)
    assert 0 < np.abs(moved.points - cloud.points).mean() < 1
    assert 0.6 * len(cloud) < len(cracked) < 0.97 * len(cloud)
    assert not tree.query(cracked.points)[0].any()
    assert np.array_equal(blocky.points[: len(cloud)], cloud.points)
    assert tree.query(blocky.points)[0].max() > 2
    assert outlier_blocks(Cloud(cloud.points), rng).colours is None
