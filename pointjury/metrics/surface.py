"""A cloud made ready for measuring, and the precision and peak that its reference sets."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.duplicates import merge_duplicates
from pointjury.clouds.precision import central_point, is_far_from_origin, needs_float64
from pointjury.clouds.tree import Tree, build_tree


@dataclass(frozen=True, eq=False)
class Surface:
    """Distinct points in a tree, with their colours and normals in the tree's order."""

    tree: Tree
    colours: NDArray[np.uint8] | None
    normals: NDArray[np.float32] | None


def common_origin(reference: Cloud) -> NDArray[np.float64] | None:
    """What to subtract from both clouds before working in float64. None where pc_error's float32 will do."""
    return central_point(reference.points) if needs_float64(reference.points) else None


def prepare_surface(cloud: Cloud, origin: NDArray[np.float64] | None) -> Surface:
    # Rounding comes first, as in pc_error: points that it makes equal are duplicates.
    points = cloud.points.astype(np.float32, copy=False) if origin is None else cloud.points - origin
    merged = merge_duplicates(Cloud(points, cloud.colours, cloud.normals))
    tree = build_tree(merged.points)
    return Surface(
        tree,
        None if merged.colours is None else merged.colours.take(tree.order, axis=0),
        None
        if merged.normals is None
        else merged.normals.take(tree.order, axis=0).astype(np.float32, copy=False),
    )


def default_peak(reference: Cloud) -> float:
    """2^b - 1 for an integer grid of b bits, else the largest extent."""
    points = reference.points
    on_grid = bool((points == np.rint(points)).all())
    top = float(points.max())
    # A grid counts from zero, unless it is centred on zero or lies far out, as whole map coordinates do.
    if not on_grid or points.min() < 0 or (top >= 1 << 16 and is_far_from_origin(points)):
        top = max(float(axis.max()) - float(axis.min()) for axis in points.T)
    return float(2 ** max(int(top).bit_length(), 1) - 1) if on_grid else top
