"""The orthographic camera of a source, and the directions it looks from."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from pointjury import limits
from pointjury.clouds.cloud import Cloud
from pointjury.errors import PointjuryError

MARGIN = 1.1  # Holds the corners of a cloud quantised in steps of 6% of its extent.
FARTHEST = 1e30  # In frames. Keeps the wildest outlier finite in float32.

# Rows: the world directions that are right, up and towards the viewer in the front view. All are
# rotations, since a mirrored picture would be a wrong one.
UPRIGHT = {
    "y": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "-y": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    "z": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "-z": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "x": ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
    "-x": ((0, 1, 0), (-1, 0, 0), (0, 0, 1)),
}

# The same rows for each view of an upright cloud. Each is absolute, so none can repeat another.
VIEWS = {
    "front": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "back": ((-1, 0, 0), (0, 1, 0), (0, 0, -1)),
    "left": ((0, 0, 1), (0, 1, 0), (-1, 0, 0)),
    "right": ((0, 0, -1), (0, 1, 0), (1, 0, 0)),
    "top": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "bottom": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
}


@dataclass(frozen=True)
class Camera:
    """A square of side `width` (in the cloud's units) about `centre`, drawn on `size` by `size` pixels."""

    centre: tuple[float, float, float]
    width: float
    size: int = 512
    up: str = "y"

    def __post_init__(self) -> None:
        if not 1 <= self.size <= limits.PICTURE_SIDE:
            raise PointjuryError(
                f"A picture cannot be {self.size} pixels wide. Choose 1 to {limits.PICTURE_SIDE}."
            )
        if self.up not in UPRIGHT:
            raise PointjuryError(f"'{self.up}' is not an up axis. Choose one of {', '.join(UPRIGHT)}.")

    @property
    def pixels_per_unit(self) -> float:
        return self.size / self.width

    def resized(self, size: int) -> "Camera":
        """The same square on more or fewer pixels."""
        return replace(self, size=size)

    def place(self, points: NDArray[np.floating]) -> NDArray[np.float32]:
        """Rows x, y, z (3, n) of the upright points, in frames: the picture spans -0.5 to 0.5."""
        placed = np.empty((3, len(points)), np.float32)
        for row, direction in zip(placed, np.array(UPRIGHT[self.up]), strict=True):
            axis = int(np.abs(direction).argmax())
            # Subtracting in float64 first keeps the detail of map coordinates.
            offsets = np.subtract(points[:, axis], self.centre[axis], dtype=np.float64)
            with np.errstate(over="ignore"):
                offsets *= direction[axis] / self.width
            np.clip(offsets, -FARTHEST, FARTHEST, out=row, casting="same_kind")
        return placed


def fit_camera(reference: Cloud, *, size: int = 512, up: str = "y") -> Camera:
    """The camera that holds `reference`, with a margin, at every angle of a turn and in all six views."""
    if len(reference) == 0:
        raise PointjuryError("A camera cannot be fitted to a cloud without points. Check the reference.")
    low = np.array([axis.min() for axis in reference.points.T], np.float64)
    high = np.array([axis.max() for axis in reference.points.T], np.float64)
    x, y, z = (low / 2 + high / 2).tolist()
    camera = Camera((x, y, z), float((high - low).max()) or 1.0, size, up.strip().lower().lstrip("+"))
    farthest = float(frame_radius(camera.place(reference.points)).max()) or 0.5
    return replace(camera, width=2 * farthest * MARGIN * camera.width)


def frame_radius(placed: NDArray[np.float32]) -> NDArray[np.float32]:
    """How far from the middle of the picture each placed point gets, sideways in a turn or upwards."""
    x, y, z = placed
    with np.errstate(over="ignore"):
        return np.maximum(np.sqrt(x * x + z * z), np.abs(y))


def turn_rotations(frames: int) -> NDArray[np.float32]:
    """One rotation (frames, 3, 3) a frame. The first is the front view; the near side moves right."""
    angles = 2 * np.pi * np.arange(frames) / frames
    cos, sin = np.cos(angles).round(12), np.sin(angles).round(12)  # Quarter turns are the axis views.
    rotations = np.zeros((frames, 3, 3), np.float32)
    rotations[:, 0, 0], rotations[:, 0, 2] = cos, sin
    rotations[:, 1, 1] = 1
    rotations[:, 2, 0], rotations[:, 2, 2] = -sin, cos
    return rotations
