"""Google's Draco, through DracoPy."""

import math
from importlib.metadata import version

import DracoPy
import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from pointjury.arena.codec import Codec, Parameter, Rate
from pointjury.clouds.cloud import Cloud
from pointjury.settings import Settings


class DracoOptions(Settings):
    compression_level: int = Field(default=10, ge=1, le=10, description="Draco's effort.")
    merge: bool = Field(default=False, description="Keep one point a cell. Draco itself codes them all.")


class Draco(Codec):
    """The parameter is the number of quantisation bits.

    One more bit can triple the rate, so fractions are allowed: 6.5 bits is a 7-bit grid in a cube so much
    larger than the cloud that 2**6.5 cells span it. The stream is plain Draco either way.
    """

    Options = DracoOptions
    suffix = ".drc"
    colour = True

    def rate(self) -> Rate:
        return Rate(low=1, high=20, start=6.5, doubling=0.6)

    def version(self) -> str:
        return version("DracoPy")

    def load(self, parameter: Parameter | None) -> None:
        if (
            self.options.merge and parameter is not None
        ):  # Loads the compiled kernels before the clock starts.
            _merged(
                Cloud(np.zeros((2, 3), np.float32), np.zeros((2, 3), np.uint8)), np.zeros(3, np.float32), 1
            )

    def encode(self, cloud: Cloud, parameter: Parameter) -> bytes:
        bits = math.ceil(float(parameter))
        axes = np.ascontiguousarray(cloud.points.T)
        origin = axes.min(axis=1)
        side = float((axes.max(axis=1) - origin).max()) or 1.0
        cell = side / (2 ** float(parameter) - 1)
        if self.options.merge:
            cloud = _merged(cloud, origin, cell)
        elif np.array_equal(axes, np.rint(axes)):
            cloud = Cloud(_nudged(axes, float(origin[0]), cell), cloud.colours)
        return DracoPy.encode(
            cloud.points,
            colors=cloud.colours,
            quantization_bits=bits,
            quantization_range=cell * (2**bits - 1),
            quantization_origin=origin.tolist(),
            compression_level=self.options.compression_level,
        )

    def decode(self, bitstream: bytes, parameter: Parameter | None) -> Cloud:
        decoded = DracoPy.decode(bitstream)
        return Cloud(decoded.points, decoded.colors)


def _merged(cloud: Cloud, origin: NDArray[np.floating], cell: float) -> Cloud:
    """The middle of each occupied cell, with its mean colour."""
    from pointjury.clouds.duplicates import merge_duplicates

    cells = merge_duplicates(Cloud(np.rint((cloud.points - origin) / cell), cloud.colours))
    return Cloud(cells.points * cell + origin, cells.colours)


def _nudged(axes: NDArray[np.floating], origin: float, cell: float) -> NDArray[np.floating]:
    """The points, with x moved a little towards the middle of its cell. The stream stays the same.

    Draco looks for repeated points with a hash that whole numbers defeat, which makes a voxelised cloud ten
    times slower to encode. The nudge depends only on the point, so repeats remain repeats.
    """
    x = axes[0].astype(np.float64)
    cells = (x - origin) / cell
    off_centre = cells - np.rint(cells)
    scatter = (
        x * 0.6180339887 + axes[1].astype(np.float64) * 0.7548776662 + axes[2] * np.float64(0.5698402910)
    )
    nudge = np.copysign(0.2 * min(cell, 1) * (scatter - np.floor(scatter)), off_centre)
    safe = np.abs(off_centre) < 0.5 - 1e-6 * (np.abs(x) + abs(origin)) / cell  # Rounding cannot tip it over.
    return np.column_stack([np.where(safe, x - nudge, x).astype(np.float32), axes[1], axes[2]])
