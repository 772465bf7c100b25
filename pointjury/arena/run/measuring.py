"""The metrics of a job's output. A cloud is measured as a sequence of one frame."""

from functools import partial
from pathlib import Path
from typing import Any

from pointjury.arena.codec.source import OpenSource
from pointjury.arena.config import ArenaConfig
from pointjury.clouds.sequence import check_pairing, open_sequence
from pointjury.files import file_digest
from pointjury.metrics.cache import MetricCache, pair_key
from pointjury.metrics.measure import Reference
from pointjury.metrics.measurement import Measurement, pool_frames
from pointjury.metrics.registry import Metric, select_metrics
from pointjury.metrics.sequence import survey_reference

CACHE = ".metrics"


def measure_output(source: OpenSource, decoded: Path, settings: ArenaConfig, output: Path) -> dict[str, Any]:
    """`points`, `peak` and the metrics, pooled over frames. Only what the cache lacks is computed."""
    frames, outputs, peak, up = source.frames, open_sequence(decoded), settings.peak, settings.up
    check_pairing(frames, outputs)
    if peak is None and len(frames) > 1:
        peak = source.shared("survey", lambda: survey_reference(frames)).peak

    def compute(index: int, missing: list[Metric]) -> Measurement:
        reference = source.per_frame("reference", lambda: Reference(source[index], peak=peak, up=up))
        return reference.measure(outputs[index], metrics=missing)

    cache, metrics = MetricCache(output / CACHE), select_metrics(settings.metrics, views=settings.views)
    rows = []
    for index in range(0, len(frames), settings.every):
        digest = source.shared(("digest", index), partial(file_digest, frames.files[index]))
        key = pair_key(digest, file_digest(outputs.files[index]), peak=peak, up=up, colour=frames.colour)
        rows.append(cache.measure(key, metrics, partial(compute, index)))
    return pool_frames(rows)
