"""The chosen metrics of one pair of clouds."""

import math
from collections.abc import Iterable

from pointjury.errors import PointjuryError
from pointjury.metrics.measurement import Measurement, NotApplicable
from pointjury.metrics.pair import Pair
from pointjury.metrics.registry import Metric


def evaluate(pair: Pair, metrics: Iterable[Metric], bits: float | None = None) -> Measurement:
    """`points`, `bpp`, `peak` and each metric by its key. `bits` is the size of the bitstream."""
    bpp = math.nan if bits is None else bits / len(pair.reference)
    values = Measurement({"points": len(pair.decoded), "bpp": bpp, "peak": pair.peak})
    values.misplaced = pair.misplaced
    for metric in metrics:
        try:
            values[metric.key] = _compute(metric, pair)
        except NotApplicable as reason:
            values[metric.key], values.reasons[metric.key] = math.nan, str(reason)
    return values


def _compute(metric: Metric, pair: Pair) -> float:
    if "colour" in metric.needs and not pair.coloured:
        plain = "reference" if pair.reference.colours is None else "decoded cloud"
        raise NotApplicable(f"the {plain} has no colour")
    if "views" in metric.needs and not pair.prepared[0].views:
        raise NotApplicable("views are turned off")
    try:
        return float(metric.compute(pair))
    except Exception as error:
        if isinstance(error, NotApplicable) or not metric.package:
            raise
        raise PointjuryError(
            f"The metric {metric.key} failed: {error!r}. Mend or uninstall {metric.package}, which adds it."
        ) from error
