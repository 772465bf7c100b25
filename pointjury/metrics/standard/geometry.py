"""Point-to-point and point-to-plane errors, with pc_error's transfer of normals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.neighbours import Ties
from pointjury.clouds.normals import tree_normals
from pointjury.kernels import kernel
from pointjury.metrics.surface import Surface

UNIT_TOLERANCE = 0.02  # On the squared length. Normals written with a few digits stay as pc_error reads them.


class Distances(NamedTuple):
    """The mean squared distance each way, and the largest of all."""

    ref_dec: float
    dec_ref: float
    hausdorff: float

    @property
    def chamfer(self) -> float:
        return (self.ref_dec + self.dec_ref) / 2

    def scaled(self, factor: float) -> "Distances":
        """Those of clouds that are `factor` times as large."""
        return Distances(*(squared * factor**2 for squared in self))


class Normals(NamedTuple):
    vectors: NDArray[np.float32]
    estimated: NDArray[np.uint8]  # 1 where the sign means nothing.


def reference_normals(surface: Surface) -> Normals:
    """The file's normals at unit length, and estimates wherever one is missing, zero or not finite."""
    if surface.normals is None:
        return Normals(tree_normals(surface.tree), np.ones(len(surface.tree.points), np.uint8))
    vectors = surface.normals.copy()
    squared = np.einsum("ij,ij->i", vectors, vectors)
    missing = ~(np.isfinite(squared) & (squared > 0))
    scaled = ~missing & (np.abs(squared - 1) > UNIT_TOLERANCE)
    vectors[scaled] /= np.sqrt(squared[scaled, None])
    if missing.any():
        vectors[missing] = tree_normals(surface.tree)[missing]
    return Normals(vectors, missing.view(np.uint8))


def point_distances(forward: Ties, backward: Ties) -> Distances:
    return _summary(forward.squared, backward.squared)


def plane_distances(
    reference: Surface, decoded: Surface, normals: Normals, forward: Ties, backward: Ties
) -> Distances:
    ours, theirs = reference.tree.points, decoded.tree.points
    transferred = np.zeros(theirs.shape, np.float32)
    _transfer(normals, forward, backward, transferred, np.zeros(len(theirs), np.int32))
    there, back = np.empty(len(ours)), np.empty(len(theirs))
    _project(ours, theirs, transferred, forward, there)
    _project(theirs, ours, normals.vectors, backward, back)
    return _summary(there, back)


def _summary(there: NDArray[np.float64], back: NDArray[np.float64]) -> Distances:
    return Distances(float(there.mean()), float(back.mean()), float(max(there.max(), back.max())))


@kernel
def _transfer(normals: Normals, forward: Ties, backward: Ties, sums: np.ndarray, counts: np.ndarray) -> None:
    """Give each decoded point the mean normal of the reference points that are nearest to it.

    One that is nobody's nearest takes the mean of its own nearest. Means are not rescaled. The file's normals
    are added first, so that estimated ones have something to agree with.
    """
    for estimated in range(2):
        for i in range(len(forward.exact)):
            if normals.estimated[i] == estimated:
                for place in range(forward.starts[i], forward.starts[i] + forward.exact[i]):
                    _add(normals.vectors[i], estimated, sums[forward.members[place]])
                    counts[forward.members[place]] += 1
    for j in range(len(counts)):
        if counts[j] == 0:
            counts[j] = backward.exact[j]
            for estimated in range(2):
                for place in range(backward.starts[j], backward.starts[j] + backward.exact[j]):
                    if normals.estimated[backward.members[place]] == estimated:
                        _add(normals.vectors[backward.members[place]], estimated, sums[j])
        for axis in range(3):
            sums[j, axis] /= counts[j]


@kernel
def _add(normal: np.ndarray, estimated: int, total: np.ndarray) -> None:
    """An estimated normal is turned to agree with the sum so far, so that opposite signs cannot cancel."""
    sign = 1
    if estimated:
        agreement = normal[0] * total[0] + normal[1] * total[1] + normal[2] * total[2]
        for axis in range(3):  # At a right angle, its first component that is not zero decides.
            agreement = agreement if agreement != 0 else normal[axis]
        sign = -1 if agreement < 0 else 1
    for axis in range(3):
        total[axis] += normal[axis] if sign > 0 else -normal[axis]


@kernel
def _project(
    queries: np.ndarray, points: np.ndarray, normals: np.ndarray, ties: Ties, errors: np.ndarray
) -> None:
    """Each query's squared distance to its neighbours' planes, averaged over its tie set."""
    for i in range(len(queries)):
        total = 0.0
        for place in range(ties.starts[i], ties.starts[i + 1]):
            j, along = ties.members[place], 0.0
            for axis in range(3):
                along += np.float64(queries[i, axis] - points[j, axis]) * normals[j, axis]
            total += along * along
        errors[i] = total / (ties.starts[i + 1] - ties.starts[i])
