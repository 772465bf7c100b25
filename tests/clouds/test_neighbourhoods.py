import numpy as np
import pytest
from scipy.spatial import KDTree

from pointjury.clouds.spatial import neighbourhoods
from pointjury.clouds.spatial.fits import fit_quadrics
from pointjury.clouds.spatial.neighbourhoods import visit_balls, visit_nearest
from pointjury.clouds.spatial.tree import build_tree
from tests.clouds.shapes import KINDS, awkward_points


def collect(visit, tree, queries, size):
    found = {}

    def keep(part, batch):
        for i, query in enumerate(range(part.start, part.stop)):
            places = slice(*batch.starts[i : i + 2])
            found[query] = batch.members[places].copy()
            assert np.allclose(
                batch.offsets[:, places].T, tree.points[found[query]] - queries[query], 1e-4, 1e-4
            )

    visit(tree, queries, size, keep)
    return [found[query] for query in range(len(queries))]


@pytest.mark.parametrize("kind", KINDS)
def test_neighbourhoods_equal_scipys(kind, monkeypatch):
    monkeypatch.setattr(neighbourhoods, "BATCH", 256)  # So that batches fill up, and must grow.
    tree, queries = build_tree(awkward_points(kind, 3000, 0)), build_tree(awkward_points(kind, 150, 1)).points
    outside, k = KDTree(tree.points), min(20, len(tree.points))
    distances = outside.query(queries, np.arange(1, k + 1))[0]
    for query, rows, expected in zip(
        queries, collect(visit_nearest, tree, queries, 20), distances, strict=True
    ):
        assert len(set(rows)) == k
        assert np.allclose(np.sort(np.linalg.norm(tree.points[rows] - query, axis=1)), expected, 1e-4, 0)
    radius = float(np.median(distances)) * 1.01
    balls = collect(visit_balls, tree, queries, radius)
    assert [sorted(rows) for rows in balls] == [
        sorted(rows) for rows in outside.query_ball_point(queries, radius)
    ]


def test_of_equally_near_points_the_lowest_are_taken():
    tree = build_tree(np.mgrid[:6, :6, :6].reshape(3, -1).T.astype(np.float32))
    for query, rows in zip(tree.points, collect(visit_nearest, tree, tree.points, 12), strict=True):
        order = np.lexsort((*tree.points.T[::-1], ((tree.points - query) ** 2).sum(axis=1)))
        assert sorted(rows) == sorted(order[:12])


def test_a_quadric_finds_a_spheres_surface_and_curvature():
    tree = build_tree(awkward_points("sphere", 5000, 0))
    queries, fitted = tree.points[:50] * np.float32(1.01), []
    visit_nearest(tree, queries, 20, lambda _, found: fitted.append(fit_quadrics(found, 1.0)))
    assert np.allclose(fitted[0].curvatures, 1 / 20, 0.01)
    assert np.allclose(np.linalg.norm(queries + fitted[0].projections, axis=1), 20, 1e-4)
