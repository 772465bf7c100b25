"""The metrics of a job's output. A cloud is measured as a sequence of one frame."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pointjury.arena.codec.coding import Memo
from pointjury.arena.config import ArenaConfig
from pointjury.clouds.sequence import CloudSequence, check_pairing, open_sequence
from pointjury.files import file_digest
from pointjury.metrics.cache import MetricCache, pair_key
from pointjury.metrics.measurement import Measurement, pool_frames
from pointjury.metrics.registry import Metric, select_metrics

CACHE = ".metrics"


class Measuring(NamedTuple):
    """The settings that change a row's metrics, but not its bitstream. They are sent to workers."""

    colour: bool
    metrics: list[str]
    views: bool
    peak: float | None
    up: str
    every: int
    frame_rate: float


def metric_names(config: ArenaConfig, folder: Path) -> list[str]:
    """The standard metrics, which the report rests on, and the chosen ones. A saved metric is a path."""
    return ["standard", *(str(folder / name) if name.endswith(".json") else name for name in config.metrics)]


def measure_output(
    frames: CloudSequence, decoded: Path, measuring: Measuring, output: Path, memo: Memo
) -> dict[str, Any]:
    """`points`, `peak` and the metrics, pooled over frames. Only what the cache lacks is computed."""
    from pointjury.metrics.measure import Reference
    from pointjury.metrics.sequence import survey_reference

    outputs, peak, up = open_sequence(decoded), measuring.peak, measuring.up
    check_pairing(frames, outputs)
    if peak is None and len(frames) > 1:
        peak = memo.get("survey", lambda: survey_reference(frames)).peak

    def compute(index: int, missing: list[Metric]) -> Measurement:
        if len(frames) == 1:
            reference = memo.get(
                "reference", lambda: Reference(memo.get("cloud", lambda: frames[0]), peak=peak, up=up)
            )
        else:
            reference = Reference(frames[index], peak=peak, up=up)  # Kept, frames would fill the memory.
        return reference.measure(outputs[index], metrics=missing)

    cache, metrics = MetricCache(output / CACHE), select_metrics(measuring.metrics, views=measuring.views)
    rows = []
    for index in range(0, len(frames), measuring.every):
        digest = memo.get(("digest", index), partial(file_digest, frames.files[index]))
        key = pair_key(digest, file_digest(outputs.files[index]), peak=peak, up=up, colour=measuring.colour)
        rows.append(cache.measure(key, metrics, partial(compute, index)))
    return pool_frames(rows)
