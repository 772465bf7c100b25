"""The axis of one source's live scores."""

from statistics import median
from typing import Any, NamedTuple


class Axis(NamedTuple):
    low: float
    high: float

    def percent(self, value: float) -> float:
        """Where `value` lies, held within the axis."""
        return round(100 * min(max((value - self.low) / (self.high - self.low), 0), 1), 1)


def score_axis(scores: list[dict[str, Any]], ends: list[float] | None) -> Axis:
    """A rating scale's `ends`, or room for every estimate and a usual interval. A wider one runs off."""
    if ends and ends[0] < ends[1]:
        return Axis(*ends)
    estimates = [score["estimate"] for score in scores] or [0.0]
    widths = [score["high"] - score["low"] for score in scores if None not in (score["low"], score["high"])]
    margin = max(0.75 * median(widths or [0]), 0.1 * (max(estimates) - min(estimates)), 0.1)
    return Axis(min(estimates) - margin, max(estimates) + margin)
