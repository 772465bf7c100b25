"""Plane-to-plane (Alexiou and Ebrahimi, ICME 2018): the angle between nearest tangent planes."""

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.normals import flattest_directions
from pointjury.clouds.spatial.fits import moments
from pointjury.clouds.spatial.neighbourhoods import visit_nearest
from pointjury.metrics.measurement import NotApplicable
from pointjury.metrics.pair import Pair
from pointjury.metrics.prepared import PreparedCloud

NEIGHBOURS = 24


def plane_to_plane(pair: Pair) -> float:
    """The mean angular similarity in the worse direction: 1 for parallel planes, 0 for perpendicular ones.

    Both clouds' normals are estimated alike, since a decoded cloud has none to set beside a file's.
    """
    theirs, ours = (cloud.derived(_normals) for cloud in reversed(pair.prepared))
    forward, backward = pair.matches
    both_ways = angular_similarity(ours, theirs[forward]), angular_similarity(theirs, ours[backward])
    return float(min(similarities.mean() for similarities in both_ways))


def angular_similarity(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    """1 - angle / (pi / 2) between unit normals (..., 3), whatever their signs."""
    cosines = np.abs(np.einsum("...i,...i->...", first, second))
    return 1 - np.arccos(np.where(cosines > 1 - 1e-15, 1, cosines)) * (2 / np.pi)


def _normals(cloud: PreparedCloud) -> NDArray[np.float64]:
    tree = cloud.surface.tree
    if len(tree.points) < 3:
        raise NotApplicable("a cloud has fewer than 3 distinct points")
    fitted = visit_nearest(
        tree, tree.points, NEIGHBOURS, lambda _, found: flattest_directions(moments(found)[1])
    )
    return np.concatenate(fitted)
