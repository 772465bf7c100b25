"""PointSSIM (Alexiou and Ebrahimi, ICME Workshops 2020): how alike a local statistic is at nearest points."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.duplicates import mean_colours
from pointjury.clouds.spatial.fits import Quadrics, fit_quadrics
from pointjury.clouds.spatial.neighbourhoods import Neighbourhoods, visit_nearest
from pointjury.kernels import in_chunks
from pointjury.metrics.measurement import NotApplicable
from pointjury.metrics.pair import Pair
from pointjury.metrics.perceptual.plane_to_plane import angular_similarity
from pointjury.metrics.prepared import PreparedCloud
from pointjury.metrics.standard.colour import luma_levels

NEIGHBOURS = 12  # The point itself is one.

Values = NDArray[np.float64]  # A row for each point, and a column for each of its neighbours.


def pointssim(pair: Pair, attribute: str = "colour", statistic: str = "variance") -> float:
    """The mean similarity in the worse direction, from 0 to 1. The arguments are keys of the tables below."""
    theirs, ours = (cloud.derived(_features, attribute, statistic) for cloud in reversed(pair.prepared))
    forward, backward = pair.matches
    return min(_similarity(ours, theirs[forward]), _similarity(theirs, ours[backward]))


def _similarity(first: NDArray[np.float64], second: NDArray[np.float64]) -> float:
    errors = np.abs(first - second) / (np.maximum(np.abs(first), np.abs(second)) + np.finfo(float).eps)
    if np.isnan(errors).all():
        raise NotApplicable("its statistic is 0 / 0 at every point")
    return float(1 - np.nanmean(errors))


def _features(cloud: PreparedCloud, attribute: str, statistic: str) -> NDArray[np.float64]:
    count = len(cloud.surface.tree.points)
    if count < NEIGHBOURS:
        raise NotApplicable(f"a cloud has fewer than {NEIGHBOURS} distinct points")
    neighbours = cloud.derived(_neighbours)

    def describe(part: slice) -> NDArray[np.float64]:
        with np.errstate(invalid="ignore"):
            return STATISTICS[statistic](ATTRIBUTES[attribute](cloud, neighbours[part]))

    return np.concatenate(in_chunks(describe, count, 1 << 13))


def _neighbours(cloud: PreparedCloud) -> NDArray[np.uint32]:
    """Rows (n, 12) of the surface, of which the first is the point's own."""
    tree = cloud.surface.tree

    def own_first(part: slice, found: Neighbourhoods) -> NDArray[np.uint32]:
        rows, own = found.members.reshape(-1, NEIGHBOURS), np.arange(part.start, part.stop)
        rows[own - part.start, (rows == own[:, None]).argmax(axis=1)] = rows[:, 0]
        rows[:, 0] = own
        return rows

    return np.concatenate(visit_nearest(tree, tree.points, NEIGHBOURS, own_first))


def _lumas(cloud: PreparedCloud) -> NDArray[np.uint8]:
    """Whole numbers, from the rounded mean colour where points were merged."""
    colours, rows = cloud.surface.colours, cloud.surface.rows
    assert colours is not None and cloud.cloud.colours is not None
    if rows is not None:
        colours = (mean_colours(cloud.cloud.colours, rows) + 0.5).astype(np.uint8)
    return luma_levels(colours)


def _quadrics(cloud: PreparedCloud) -> Quadrics:
    tree, voxel = cloud.surface.tree, cloud.coordinates.voxel
    batches = visit_nearest(tree, tree.points, NEIGHBOURS, lambda _, found: fit_quadrics(found, voxel))
    return Quadrics(*map(np.concatenate, zip(*batches, strict=True)))


def _distances(cloud: PreparedCloud, neighbours: NDArray[np.uint32]) -> Values:
    points = cloud.surface.tree.points[neighbours].astype(np.float64)
    return np.linalg.norm(points[:, 1:] - points[:, :1], axis=2) / cloud.coordinates.voxel


def _angles(cloud: PreparedCloud, neighbours: NDArray[np.uint32]) -> Values:
    normals = cloud.derived(_quadrics).normals[neighbours]
    return angular_similarity(normals[:, :1], normals[:, 1:])


def _curvatures(cloud: PreparedCloud, neighbours: NDArray[np.uint32]) -> Values:
    return cloud.derived(_quadrics).curvatures[neighbours] * cloud.coordinates.voxel


def _quartile_dispersion(values: Values) -> NDArray[np.float64]:
    first, third = np.quantile(values, [0.25, 0.75], axis=1, method="hazen")
    return (third - first) / (third + first)


ATTRIBUTES: dict[str, Callable[[PreparedCloud, NDArray[np.uint32]], Values]] = {
    "colour": lambda cloud, neighbours: cloud.derived(_lumas)[neighbours].astype(np.float64),
    "geometry": _distances,
    "normal": _angles,
    "curvature": _curvatures,
}
STATISTICS: dict[str, Callable[[Values], NDArray[np.float64]]] = {
    "variance": lambda values: values.var(axis=1, ddof=1),
    "deviation": lambda values: values.std(axis=1, ddof=1),
    "meanad": lambda values: np.abs(values - values.mean(axis=1, keepdims=True)).mean(axis=1),
    "medianad": lambda values: np.median(np.abs(values - np.median(values, axis=1, keepdims=True)), axis=1),
    "cov": lambda values: values.std(axis=1, ddof=1) / values.mean(axis=1),
    "qcd": _quartile_dispersion,
    "mean": lambda values: values.mean(axis=1),
}
