"""The Cloud type."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pointjury.errors import PointjuryError


@dataclass(frozen=True, eq=False)
class Cloud:
    """Finite points (n, 3), with optional RGB colours (n, 3; 0-255) and normals (n, 3).

    Points are float32, or float64 where the file holds more than float32 can. `dropped` counts the
    points of the file that were not finite. `notes` say what was assumed or left out in reading it, each
    worded to follow the file's name.
    """

    points: NDArray[np.floating]
    colours: NDArray[np.uint8] | None = None
    normals: NDArray[np.float32] | None = None
    dropped: int = 0
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.points)


def checked_colours(cloud: Cloud) -> NDArray[np.uint8] | None:
    """The colours as bytes. A cloud made in a notebook may have Open3D's 0-1, which a cast turns black."""
    if cloud.colours is None:
        return None
    colours = np.asarray(cloud.colours)
    if colours.dtype != np.uint8:
        in_range = ((colours >= 0) & (colours <= 255)).all()
        if not in_range or ((colours <= 1).all() and (colours % 1).any()):
            raise PointjuryError(
                "A cloud's colours must run from 0 to 255. If yours run from 0 to 1, multiply them by 255."
            )
        colours = colours.round()
    if colours.shape != np.shape(cloud.points):
        raise PointjuryError("A cloud's colours must have one row of red, green and blue for each point.")
    return np.ascontiguousarray(colours, np.uint8)
