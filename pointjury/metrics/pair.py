"""A decoded cloud beside its reference: what metrics are computed from. Each part is worked out once."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.neighbours import Ties, lowest_nearest, nearest_ties
from pointjury.clouds.placement import misplacement
from pointjury.clouds.spatial.tree import scaled_tree
from pointjury.metrics.measurement import NotApplicable, mean_of_parts
from pointjury.metrics.prepared import PreparedCloud, PreparedReference, checked
from pointjury.metrics.standard.colour import luma_histogram, yuv_errors
from pointjury.metrics.standard.geometry import Distances, plane_distances, point_distances
from pointjury.metrics.standard.views import view_errors
from pointjury.metrics.surface import Surface
from pointjury.once import once

Views = tuple[NDArray[np.uint8], NDArray[np.uint8]]  # The reference's six pictures, and the decoded cloud's.

VQOE_WEIGHT = 0.6597
VQOE_PEAK = 1023  # The weight has meaning at one scale only: that of the thesis's 10-bit grid.


def psnr(peak_squared: float, error: float) -> float:
    if error == 0:
        return math.inf
    if peak_squared == 0:
        raise NotApplicable("the reference is a single point")
    return 10 * math.log10(peak_squared / error)


class Pair:
    """`reference` and `decoded` are the clouds as they were read. A metric must not change them."""

    def __init__(
        self, prepared: PreparedReference, decoded: Cloud, pictures: Callable[[], Views] | None = None
    ) -> None:
        decoded = checked(decoded, "decoded")
        self.reference, self.decoded, self.peak = prepared.cloud, decoded, prepared.peak
        self.coloured = self.reference.colours is not None and decoded.colours is not None
        self._prepared, self._pictures, self._scale = prepared, pictures, prepared.coordinates.scale
        self.prepared = prepared, PreparedCloud(Cloud(decoded.points, decoded.colours), prepared.coordinates)

    @once
    def misplaced(self) -> str:
        """How the decoded cloud is out of place, or "". Its metrics then mostly measure that."""
        ours, theirs = self.prepared
        points = min(len(ours.sample), len(theirs.sample))
        spacing = 2 * math.dist(*ours.box) / math.sqrt(points)  # As on a surface.
        return misplacement(theirs.box, ours.box, spacing) or ""

    @once
    def working_surfaces(self) -> tuple[Surface, Surface]:
        """The reference and the decoded cloud in working coordinates, with duplicates merged."""
        decoded = self.prepared[1].surface  # First, since another thread may be at work on the reference.
        return self._prepared.surface, decoded

    @once
    def working_ties(self) -> tuple[Ties, Ties]:
        """The nearest decoded points of each reference point, and the reverse, as rows of the surfaces."""
        ours, theirs = (surface.tree for surface in self.working_surfaces)
        voxel = self._prepared.coordinates.voxel
        return nearest_ties(theirs, ours.points, voxel), nearest_ties(ours, theirs.points, voxel)

    @once
    def matches(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        """One nearest decoded point for each reference point, and the reverse, as rows of the surfaces."""
        (ours, theirs), (forward, backward) = self.working_surfaces, self.working_ties
        return lowest_nearest(forward, theirs.tree.points), lowest_nearest(backward, ours.tree.points)

    @once
    def surfaces(self) -> tuple[Surface, ...]:
        """`working_surfaces` in the clouds' own unit."""
        return tuple(replace(s, tree=scaled_tree(s.tree, self._scale)) for s in self.working_surfaces)

    @once
    def ties(self) -> tuple[Ties, ...]:
        """`working_ties` in the clouds' own unit."""
        return tuple(ties._replace(squared=ties.squared * self._scale**2) for ties in self.working_ties)

    @once
    def normals(self) -> NDArray[np.float32]:
        """The reference's unit normals, as rows of its surface."""
        return self._prepared.normals.vectors

    @once
    def views(self) -> Views:
        """The six pictures (6, 512, 512, 3) of each cloud. Both are shaded unless both have colour."""
        if self._pictures:
            return self._pictures()
        decoded = self._prepared.draw(self.decoded if self.coloured else Cloud(self.decoded.points))
        return self._prepared.coloured_views if self.coloured else self._prepared.shaded_views, decoded

    @once
    def to_point(self) -> Distances:
        return point_distances(*self.working_ties).scaled(self._scale)

    @once
    def to_plane(self) -> Distances:
        distances = plane_distances(*self.working_surfaces, self._prepared.normals, *self.working_ties)
        return distances.scaled(self._scale)

    def chamfer_psnr(self, distances: Distances) -> float:
        return psnr(self._prepared.diameter**2, distances.chamfer)

    def mpeg_psnr(self, distances: Distances) -> float:
        return psnr(3 * self.peak**2, max(distances.ref_dec, distances.dec_ref))

    @once
    def yuv_psnr(self) -> list[float]:
        (ours, theirs), (forward, backward) = self._colours, self.working_ties
        worse = np.maximum(yuv_errors(ours, theirs, forward), yuv_errors(theirs, ours, backward))
        return [psnr(1, error) for error in worse]

    @property
    def colour_psnr(self) -> float:
        """MPEG's (6 Y + U + V) / 8. A grey cloud's lossless chroma must not make it infinite."""
        y, u, v = self.yuv_psnr
        return mean_of_parts([*[y] * 6, u, v])

    @property
    def hausdorff_psnr(self) -> float:
        return psnr(3 * self.peak**2, self.to_point.hausdorff)

    @once
    def histogram_distance(self) -> float:
        return math.dist(*map(luma_histogram, self._colours))

    def vqoe(self, distances: Distances) -> float:
        if self.peak == 0:
            raise NotApplicable("the reference is a single point")
        scale = (VQOE_PEAK / self.peak) ** 2
        return VQOE_WEIGHT * scale * distances.chamfer + (1 - VQOE_WEIGHT) * self.histogram_distance

    @property
    def view_psnr(self) -> float:
        return psnr(255**2, self._view_errors[0])

    @property
    def view_ssim(self) -> float:
        return self._view_errors[1]

    @once
    def _view_errors(self) -> tuple[float, float]:
        return view_errors(*self.views)

    @once
    def _colours(self) -> list[NDArray[np.uint8]]:
        return [surface.colours for surface in self.working_surfaces if surface.colours is not None]
