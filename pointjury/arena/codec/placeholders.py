"""The placeholders of a command that follow the rate parameter or the cloud."""

import math
from collections.abc import Iterable
from string import Formatter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointjury.arena.codec import Parameter
from pointjury.arena.codec.driver import Setting
from pointjury.arena.codec.sandbox import CodecError
from pointjury.arena.config import CodecEntry, Knots
from pointjury.clouds.cloud import Cloud

# Doubling a grid's cell leaves a quarter of a closed surface's cells, and nearly all of a sparse cloud's.
CLOSED_RATIO = 3


def placeholders(template: list[str]) -> set[str]:
    return {field for word in template for _, field, _, _ in Formatter().parse(word) if field is not None}


def along(knots: Knots, x: float) -> int | float:
    """Interpolate between (x, value) pairs. Whole values give whole results, rounded down."""
    value = round(float(np.interp(x, *np.transpose(sorted(knots)))), 6)
    return math.floor(value) if all(isinstance(y, int) for _, y in knots) else value


def rate_values(tied: dict[str, Knots], parameter: Parameter | None) -> dict[str, Any]:
    if parameter is None:
        return {}
    return {"rate": parameter} | {name: along(knots, float(parameter)) for name, knots in tied.items()}


def grid_values(entry: CodecEntry, bits: int) -> dict[str, Any]:
    bits = max(bits, entry.least_bits)
    tied = {name: along(knots, bits) for name, knots in entry.tied_to_bits.items()}
    return {"bits": bits, "resolution": 2**bits, "frames": 1} | tied


class Grid(NamedTuple):
    """What an encoder's placeholders need to know of a cloud, or of all the frames of a sequence."""

    bits: int
    spacing: int  # Cells between points, as a power of two. It is measured only for `shrink`.
    coloured: bool


def survey_grid(entry: CodecEntry, frames: Iterable[Cloud]) -> Grid:
    largest, spacing, coloured = 0, 1, True
    for index, cloud in enumerate(frames):
        largest = max(largest, int(cloud.points.max()))
        coloured = coloured and cloud.colours is not None
        if entry.shrink and index == 0:
            spacing = closing_cell(cloud.points)
    return Grid(largest.bit_length(), spacing, coloured)


def encoder_values(entry: CodecEntry, setting: Setting, grid: Grid) -> dict[str, Any]:
    """What follows the parameter and the grid. A value that the codec would get wrong is refused."""
    tied = entry.tied | (entry.tied_if_sparse if grid.spacing > 1 else {})
    tied |= entry.tied_with_colour if grid.coloured else {}
    values = rate_values(tied, setting.parameter) | grid_values(entry, grid.bits)
    if entry.shrink and grid.spacing > 1:
        # A surface codec finds no surface between points that are far apart, so bring them to two cells.
        values[entry.shrink] *= 2 / grid.spacing
    values |= dict(setting.colour)
    for name, knots in entry.most_for_bits.items():
        value, most = (values | entry.options)[name], along(knots, values["bits"])
        if float(value) > most:
            raise CodecError(
                f"would scramble a cloud of {values['bits']} bits with {name} = {value}. "
                f"Set the option {name} to at most {most}, or put the cloud on another grid"
            )
    return values


def closing_cell(points: NDArray[np.floating]) -> int:
    """The smallest cell, a power of two, in which a grid's points (n, 3) make a closed surface."""
    cells, counts = points.astype(np.int64), list[int]()
    while not counts or counts[-1] > 1:
        keys = np.unique(cells @ (1, 1 << 21, 1 << 42), return_index=True)[1]
        counts.append(len(keys))
        if len(counts) > 1 and counts[-2] >= CLOSED_RATIO * counts[-1]:
            break
        cells = cells[keys] >> 1
    # A cloud that never closes, such as a lidar sweep, is taken where it comes nearest.
    return 2 ** int(np.argmax(np.divide(counts[:-1], counts[1:]))) if len(counts) > 1 else 1
