"""What is worked out once for a cloud, however many metrics, pairs and threads use it."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.duplicates import group_duplicates
from pointjury.clouds.grid import find_grid
from pointjury.clouds.placement import Box, bulk_box
from pointjury.clouds.read import LARGEST_COORDINATE
from pointjury.clouds.spatial.diameter import diameter
from pointjury.errors import PointjuryError
from pointjury.metrics.standard.geometry import Normals, reference_normals
from pointjury.metrics.surface import (
    Coordinates,
    Surface,
    default_peak,
    prepare_surface,
    restore_duplicates,
    working_coordinates,
)
from pointjury.once import compute_once, once
from pointjury.render.camera import Camera, fit_camera

T = TypeVar("T")

SAMPLED_POINTS = 20_000


class PreparedCloud:
    """A cloud in its reference's working `coordinates`."""

    def __init__(self, cloud: Cloud, coordinates: Coordinates) -> None:
        self.cloud, self.coordinates = cloud, coordinates
        self._derived: dict[Hashable, Any] = {}

    @once
    def surface(self) -> Surface:
        return prepare_surface(self.cloud, self.coordinates)

    @once
    def sample(self) -> NDArray[np.floating]:
        """Some thousands of distinct points, in the cloud's own unit."""
        points = self.cloud.points[:: len(self.cloud) // SAMPLED_POINTS + 1]
        return points[group_duplicates(points)[0]]

    @once
    def box(self) -> Box:
        return bulk_box(self.sample)

    @once
    def with_duplicates(self) -> Surface:
        """The surface of the metrics that merge no points."""
        return restore_duplicates(self.surface, self.cloud.colours)

    def derived(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(self, *arguments)`, worked out once. A reference's then serves every decoded cloud."""
        return compute_once(self._derived, (compute, *arguments), lambda: compute(self, *arguments))


class PreparedReference(PreparedCloud):
    """A reference's share of the work. `pointjury.metrics.measure.Reference` describes the parameters."""

    def __init__(self, cloud: Cloud, *, peak: float | None = None, views: bool = True, up: str = "y") -> None:
        if peak is not None and not 1e-30 < peak < 1e30:
            raise PointjuryError(
                f"The peak cannot be {peak:g}. Give a positive number, such as 1023 for 10 bits."
            )
        cloud = checked(cloud, "reference")
        self.grid, self.views, self.up = find_grid(cloud.points), views, up
        super().__init__(cloud, working_coordinates(cloud.points, self.grid))
        self.peak = default_peak(cloud.points, self.grid) if peak is None else float(peak)

    @once
    def normals(self) -> Normals:
        return reference_normals(self.surface)

    @once
    def diameter(self) -> float:
        return diameter(self.surface.tree) * self.coordinates.scale

    @once
    def camera(self) -> Camera:
        return fit_camera(self.cloud, up=self.up)

    @once
    def coloured_views(self) -> NDArray[np.uint8]:
        return self.draw(self.cloud)

    @once
    def shaded_views(self) -> NDArray[np.uint8]:
        return self.draw(Cloud(self.cloud.points))

    def draw(self, cloud: Cloud) -> NDArray[np.uint8]:
        """Six views through the reference's camera, always on the cpu engine, so that machines agree."""
        from pointjury.render.scene import Scene

        return Scene(cloud, self.camera).views()


def checked(cloud: Cloud, role: str) -> Cloud:
    """Clouds made in a notebook have not been through `read_cloud`, and kernels check no bounds."""
    points = np.asarray(cloud.points)
    if points.ndim != 2 or points.shape[1] != 3 or len(points) == 0:
        raise PointjuryError(
            f"The {role} cloud has shape {points.shape}. It needs at least one row of x, y, z."
        )
    if not -LARGEST_COORDINATE <= float(points.min()) <= float(points.max()) <= LARGEST_COORDINATE:
        raise PointjuryError(f"The {role} cloud has points that are not finite. Drop them first.")
    if any(part is not None and np.shape(part) != points.shape for part in (cloud.colours, cloud.normals)):
        raise PointjuryError(
            f"The {role} cloud's colours or normals do not match its points. Give a row each."
        )
    if cloud.colours is not None and np.asarray(cloud.colours).dtype != np.uint8:
        raise PointjuryError(f"The {role} cloud's colours are not uint8. Convert them to 0-255.")
    return replace(cloud, points=points if points.dtype.kind == "f" else points.astype(np.float64))
