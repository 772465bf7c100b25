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
    with np.errstate(invalid="ignore"):
        colours = np.ascontiguousarray(cloud.colours, np.uint8)
    if colours.shape != np.shape(cloud.points) or (colours != cloud.colours).any():
        raise PointjuryError(
            "A cloud's colours must be whole numbers from 0 to 255, as one row of red, green and blue for "
            "each point. If yours run from 0 to 1, multiply them by 255 and round them."
        )
    return colours
