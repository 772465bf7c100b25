"""The camera of a source, and the directions it looks from."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from pointjury import limits
from pointjury.clouds.cloud import Cloud
from pointjury.errors import PointjuryError

Colour = tuple[int, int, int]  # Red, green and blue, from 0 to 255.

MARGIN = 1.1  # Holds the corners of a cloud quantised in steps of 6% of its extent.
BACKGROUND = 128
GREY = (BACKGROUND, BACKGROUND, BACKGROUND)
EYE_DISTANCE = 2.5  # In frames, from the centre, in perspective. The field of view is then 23 degrees.
STRAY_SHARE = 1 / 200  # At most this share of a cloud, on each side, can be strays.
STRAY_GAP = 0.05  # Of the longest side: the empty stretch that parts strays from the rest.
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
    """A square of side `width` (in the cloud's units) about `centre`, drawn on `size` by `size` pixels.

    A turn begins `start_angle` degrees after the front view. With `over_top`, its second half is another
    orbit, over the top.
    """

    centre: tuple[float, float, float]
    width: float
    size: int = 512
    up: str = "y"
    start_angle: float = 0.0
    over_top: bool = False
    perspective: bool = False
    background: Colour = GREY

    def __post_init__(self) -> None:
        if not 1 <= self.size <= limits.PICTURE_SIDE:
            raise PointjuryError(
                f"A picture cannot be {self.size} pixels wide. Choose 1 to {limits.PICTURE_SIDE}."
            )
        if self.up not in UPRIGHT:
            raise PointjuryError(f"'{self.up}' is not an up axis. Choose one of {', '.join(UPRIGHT)}.")
        if not math.isfinite(self.start_angle):
            raise PointjuryError(f"A turn cannot start at {self.start_angle} degrees. Give a number.")

    @property
    def convergence(self) -> float:
        """A point at depth z, in frames, is magnified by 1 / (1 - convergence * z)."""
        return 1 / EYE_DISTANCE if self.perspective else 0.0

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

    def rotations(self, frames: int) -> NDArray[np.float32]:
        """One rotation (frames, 3, 3) for each frame of a turn."""
        if not self.over_top:
            return turn_rotations(frames, self.start_angle)
        level = turn_rotations(frames - frames // 2, self.start_angle)
        # A turn about the picture's horizontal axis is a level turn with x and y exchanged.
        tilts = turn_rotations(frames // 2)[:, [1, 0, 2]][:, :, [1, 0, 2]].transpose(0, 2, 1)
        return np.concatenate([level, tilts @ level[0]])


def parse_colour(colour: str | Colour) -> Colour:
    """From a name, `#rrggbb`, `red,green,blue` or one grey level."""
    from PIL import ImageColor

    text = colour.strip() if isinstance(colour, str) else ",".join(map(str, colour))
    levels = re.split(r"[\s,;]+", text)
    if len(levels) in (1, 3) and all(re.fullmatch("[0-9]{1,3}", level) for level in levels):
        text = f"rgb({','.join(levels * (3 // len(levels)))})"
    try:
        red, green, blue = ImageColor.getrgb(text)  # type: ignore[misc]
        if max(red, green, blue) <= 255:
            return red, green, blue
    except ValueError:
        pass
    raise PointjuryError(f"'{colour}' is not a colour. Give a name such as white, #c0c0c0, or 0,0,255.")


def fit_camera(
    reference: Cloud, *, size: int = 512, up: str = "y", every_angle: bool = False, strays: bool = False
) -> Camera:
    """The camera that holds `reference`, with a margin, at every angle of a turn and in all six views.

    With `every_angle` it holds it at any rotation, and in perspective. The points of `find_strays` are
    ignored, unless `strays` asks for them.
    """
    if len(reference) == 0:
        raise PointjuryError("A camera cannot be fitted to a cloud without points. Check the reference.")
    points = reference.points
    if not strays and (stray := find_strays(points)).any():
        points = points[~stray]
    low = np.array([axis.min() for axis in points.T], np.float64)
    high = np.array([axis.max() for axis in points.T], np.float64)
    x, y, z = (low / 2 + high / 2).tolist()
    camera = Camera((x, y, z), float((high - low).max()) or 1.0, size, up.strip().lower().lstrip("+"))
    placed = camera.place(points)
    radii = np.linalg.norm(placed, axis=0) if every_angle else frame_radius(placed)
    return replace(camera, width=2 * (float(radii.max()) or 0.5) * MARGIN * camera.width)


def fit_sequence_camera(
    references: Iterable[Cloud], *, size: int = 512, up: str = "y", every_angle: bool = False
) -> Camera:
    """The one camera that holds every frame of a sequence. Only the outline of each frame is kept."""
    clouds = iter(references)
    first = next(clouds)
    outlines = [_outline(cloud.points) for cloud in clouds]
    if not outlines:
        return fit_camera(first, size=size, up=up, every_angle=every_angle)
    outline = Cloud(np.concatenate([_outline(first.points), *outlines]))
    return fit_camera(outline, size=size, up=up, every_angle=every_angle, strays=True)


def _outline(points: NDArray[np.floating]) -> NDArray[np.floating]:
    """The points that lie farthest along the axes and diagonals, and from the middle. No stray is one."""
    points = points[~find_strays(points)]
    offsets = np.ascontiguousarray((points - points[0]).T, np.float32)
    ends = []
    for direction in list(product((1, 0, -1), repeat=3))[:13]:  # The other 13 are their opposites.
        along = sum(sign * row for sign, row in zip(direction, offsets, strict=True) if sign)
        ends += [np.argmin(along), np.argmax(along)]
    squares = (offsets - (offsets.min(axis=1, keepdims=True) + offsets.max(axis=1, keepdims=True)) / 2) ** 2
    whole = squares.sum(axis=0)
    return points[[*ends, np.argmax(whole), *(np.argmax(whole - row) for row in squares)]]


def find_strays(points: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Which of `points` (n, 3) are the outermost few along an axis, and lie beyond an empty stretch.

    A thin part that is joined to the rest leaves no such stretch, however few its points are.
    """
    strays = np.zeros(len(points), bool)
    if len(points) < 50:  # Too few to tell a rest from its strays.
        return strays
    few = math.ceil(STRAY_SHARE * len(points))
    axes = np.sort(points.T, axis=1)
    longest = float((axes[:, -1 - few].astype(np.float64) - axes[:, few]).max())
    gap = longest * max(STRAY_GAP, 3 / math.sqrt(len(points)))  # A sparse cloud has wide gaps of its own.
    for coordinates, ordered in zip(points.T, axes, strict=True):
        for sign, outwards in ((1, ordered[-1 - few :]), (-1, -ordered[few::-1])):
            stretches = np.flatnonzero(np.diff(outwards) > gap)
            if len(stretches):
                strays |= sign * coordinates > outwards[stretches[0]]
    return strays


def frame_radius(placed: NDArray[np.float32]) -> NDArray[np.float32]:
    """How far from the middle of the picture each placed point gets, sideways in a turn or upwards."""
    x, y, z = placed
    with np.errstate(over="ignore"):
        return np.maximum(np.sqrt(x * x + z * z), np.abs(y))


def turn_rotations(frames: int, start_angle: float = 0.0) -> NDArray[np.float32]:
    """One rotation (frames, 3, 3) a frame. Angle 0, in degrees, is the front; the near side moves right."""
    angles = np.radians(start_angle + np.linspace(0, 360, frames, endpoint=False))
    cos, sin = np.cos(angles).round(12), np.sin(angles).round(12)  # Quarter turns are the axis views.
    rotations = np.zeros((frames, 3, 3), np.float32)
    rotations[:, 0, 0], rotations[:, 0, 2] = cos, sin
    rotations[:, 1, 1] = 1
    rotations[:, 2, 0], rotations[:, 2, 2] = -sin, cos
    return rotations
