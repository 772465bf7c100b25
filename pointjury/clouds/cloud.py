"""The Cloud type."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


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
