"""Where a cloud is and how large, as the few integers that a bitstream carries."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pointjury.errors import PointjuryError

STEPS_AN_OCTAVE = 256
STEPS_A_SIDE = 1024


@dataclass(frozen=True)
class Placement:
    """A cloud's bounding box: its longest side on a log scale, and its centre in fractions of that side.

    The encoder normalises with these rounded values, so their rounding adds no error of its own.
    """

    size: int
    centre: tuple[int, ...]

    @classmethod
    def of(cls, points: NDArray[np.floating]) -> Self:
        low, high = points.min(axis=0).astype(float), points.max(axis=0).astype(float)
        largest = max(np.abs(low).max(), np.abs(high).max())
        if largest > 1e37:
            raise PointjuryError(f"A coordinate of {largest:.3g} is too large to code. Scale the cloud down.")
        # A single point has no side, but still needs a scale in which to give its position.
        side = max((high - low).max(), largest * 2**-40, 2**-100)
        size = round(math.log2(side) * STEPS_AN_OCTAVE)
        step = 2 ** (size / STEPS_AN_OCTAVE) / STEPS_A_SIDE
        return cls(size, tuple(round(middle / step) for middle in (low + high) / 2))

    @property
    def side(self) -> float:
        return 2 ** (self.size / STEPS_AN_OCTAVE)

    def normalise(self, points: NDArray[np.floating]) -> NDArray[np.float32]:
        """The points in a cube of side 1 about the origin."""
        return (points.astype(float) / self.side - self._offset()).astype(np.float32)

    def restore(self, points: NDArray[np.float32]) -> NDArray[np.floating]:
        restored = (points + self._offset()) * self.side
        # Far from the origin, as in survey coordinates, float32 would blur the shape.
        return restored if np.abs(self._offset()).max() > 64 else restored.astype(np.float32)

    def _offset(self) -> NDArray[np.float64]:
        return np.array(self.centre, dtype=float) / STEPS_A_SIDE
