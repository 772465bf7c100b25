import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.duplicates import merge_duplicates
from pointjury.clouds.neighbours import nearest_neighbours
from pointjury.clouds.normals import estimate_normals
from pointjury.clouds.spatial.diameter import diameter
from pointjury.clouds.spatial.tree import build_tree
from tests.clouds.shapes import KINDS, awkward_points, squared_distances

clouds = st.builds(awkward_points, st.sampled_from(KINDS), st.integers(1, 700), st.integers(0, 99))


@given(clouds, clouds, st.sampled_from([1, 2, 9, 40]))
def test_neighbours_equal_brute_force(points, queries, k):
    distances, indices = nearest_neighbours(points, queries, k)
    every = np.sqrt(squared_distances(queries, points))
    assert np.array_equal(distances, np.sort(every, axis=1)[:, :k])
    assert np.array_equal(distances, np.take_along_axis(every, indices, axis=1))
    assert all(len(set(row)) == len(row) for row in indices.tolist())


def test_neighbours_across_threads_equal_scipy():
    points, queries = np.random.default_rng(0).random((2, 70_000, 3), np.float32)
    assert np.array_equal(nearest_neighbours(points, queries)[1][:, 0], KDTree(points).query(queries)[1])


def test_a_tree_survives_every_magnitude():
    steps = np.float32(2) ** np.arange(-149, 100, dtype=np.float32)
    points = np.concatenate([np.outer(steps, axis) for axis in (*np.eye(3), *-np.eye(3))]).astype(np.float32)
    distances, _ = nearest_neighbours(points, points, 2)
    assert np.array_equal(distances, np.sqrt(np.sort(squared_distances(points, points))[:, :2]))


@pytest.mark.parametrize("points", [np.zeros((0, 3)), np.zeros((4, 2)), np.full((4, 3), np.nan)])
def test_a_tree_refuses_what_a_kernel_could_not_walk(points):
    with pytest.raises(ValueError, match="point"):
        build_tree(points)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=12)
@given(st.integers(1, 500), st.integers(0, 99))
def test_the_diameter_is_exact(kind, count, seed):
    points = awkward_points(kind, count, seed)
    expected = np.sqrt(squared_distances(points.astype(float), points.astype(float)).max())
    assert diameter(build_tree(points)) == pytest.approx(expected, rel=1e-12)


def test_duplicates_take_the_first_normal_and_the_mean_colour_rounded_down():
    points = np.array([[1, 2, 3], [0.0, 0, 0], [1, 2, 3], [-0.0, 0, 0], [1, 2, 3]], np.float32)
    colours = np.array([[255, 0, 1], [9, 9, 9], [255, 1, 1], [10, 10, 12], [255, 1, 0]], np.uint8)
    normals = np.arange(15, dtype=np.float32).reshape(5, 3)
    merged = merge_duplicates(Cloud(points, colours, normals, dropped=2))
    assert merged.points.tolist() == [[1, 2, 3], [0, 0, 0]]
    assert merged.colours.tolist() == [[255, 0, 0], [9, 9, 10]]
    assert (merged.normals.tolist(), merged.dropped) == (normals[:2].tolist(), 2)


@given(clouds)
def test_merging_keeps_each_position_once_in_order(points):
    firsts = np.sort(np.unique(points, axis=0, return_index=True)[1])
    assert np.array_equal(merge_duplicates(Cloud(points)).points, points[firsts])


@given(clouds)
def test_normals_are_the_flattest_direction_of_their_neighbours(points):
    normals = estimate_normals(points)
    assert np.allclose(np.linalg.norm(normals, axis=1), 1, atol=1e-6)
    distinct = np.unique(points, axis=0)
    near = distinct[nearest_neighbours(distinct, points, 16)[1]].astype(float)
    near -= near.mean(axis=1, keepdims=True)
    spreads = np.linalg.eigvalsh(near.transpose(0, 2, 1) @ near)
    along = ((near @ normals[:, :, None]) ** 2).sum(axis=(1, 2))
    assert (along <= spreads[:, 0] + 1e-6 * spreads[:, 2]).all()


def test_normals_of_a_sphere_with_many_duplicates_point_along_its_radius():
    points = np.repeat(awkward_points("sphere", 3000, 0), 20, axis=0)
    assert np.abs((estimate_normals(points) * points / 20).sum(axis=1)).min() > 0.99
