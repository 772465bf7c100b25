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
    compression_level: int = Field(default=10, ge=1, le=10)  # Draco's effort.
    merge: bool | None = None  # Keep one point in each cell. By default, if the cloud has colour.


class Draco(Codec):
    """The parameter is the number of quantisation bits.

    One more bit can triple the rate, so fractions are allowed: 6.5 bits is a 7-bit grid in a cube so much
    larger than the cloud that 2**6.5 cells span it. The stream is plain Draco either way.

    Draco codes every point's colour without loss, also where many share a cell. That costs several bits per
    point even with one cell for the whole cloud, so a coloured cloud is first merged into its cells.
    """

    Options = DracoOptions
    suffix = ".drc"
    colour = True

    def rate(self) -> Rate:
        return Rate(low=1, high=20, start=6.5, doubling=0.6)

    def version(self) -> str:
        return version("DracoPy")

    def colour_version(self) -> str:
        return "merged" if self.options.merge is None else ""

    def encode(self, cloud: Cloud, parameter: Parameter) -> bytes:
        bits = math.ceil(float(parameter))
        axes = np.ascontiguousarray(cloud.points.T)
        origin = axes.min(axis=1)
        side = float((axes.max(axis=1) - origin).max()) or 1.0
        cell = side / (2 ** float(parameter) - 1)
        merge = cloud.colours is not None if self.options.merge is None else self.options.merge
        if merge:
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
    """The middle of each occupied cell, with its mean colour.

    merge_duplicates would load Numba into the encoder, and add its memory and start to Draco's figures.
    """
    cells = np.rint((cloud.points - origin) / cell).astype(np.int64)
    keys = cells @ (1 << 42, 1 << 21, 1)
    _, first, cell_of, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    points = (cells[first] * cell + origin).astype(np.float32)
    if cloud.colours is None:
        return Cloud(points)
    means = [np.bincount(cell_of, channel) / counts for channel in cloud.colours.T]
    return Cloud(points, np.rint(np.column_stack(means)).astype(np.uint8))


def _nudged(axes: NDArray[np.floating], origin: float, cell: float) -> NDArray[np.floating]:
    """The points, with x moved a little towards the middle of its cell. The stream stays the same.

    Draco looks for repeated points with a hash that whole numbers defeat, which makes a voxelised cloud ten
    times slower to encode. The nudge depends only on the point, so repeats remain repeats.
    """
    x = axes[0].astype(np.float64)
    cells = (x - origin) / cell
    off_centre = cells - np.rint(cells)
    scatter = axes.T @ (0.6180339887, 0.7548776662, 0.5698402910)  # Its fractions are as good as random.
    nudge = np.copysign(0.2 * min(cell, 1) * (scatter - np.floor(scatter)), off_centre)
    safe = np.abs(off_centre) < 0.5 - 1e-6 * (np.abs(x) + abs(origin)) / cell  # Rounding cannot tip it over.
    return np.column_stack([np.where(safe, x - nudge, x).astype(np.float32), axes[1], axes[2]])
