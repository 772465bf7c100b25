"""The metrics of a study's stimuli. Each is computed once, and then read from the cache."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from pointjury.metrics.cache import MetricCache, pair_key
from pointjury.metrics.measurement import Measurement, pool_frames
from pointjury.metrics.registry import Metric, select_metrics
from pointjury.progress import progress_bar
from pointjury.render.description import DRAWING
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.manifest import REFERENCE, Manifest
from pointjury.study.config.stimuli import Source, Stimulus
from pointjury.study.config.study_toml import Render, StudyConfig
from pointjury.study.displays import find_display

if TYPE_CHECKING:
    import numpy as np

    from pointjury.clouds.sequence import CloudSequence
    from pointjury.metrics.measure import Reference

Names = tuple[str, str]  # Source and condition.
Values = dict[Names, Measurement | None]  # None for a stimulus that is not wholly measured yet.


@dataclass(frozen=True)
class Pair:
    """A decoded cloud and its reference: a static stimulus, or one frame of a sequence."""

    source: Source
    stimulus: Stimulus
    frame: int
    key: str  # In the cache.

    @property
    def names(self) -> Names:
        return self.source.name, self.stimulus.condition


class StudyMetrics:
    def __init__(
        self, sources: list[Source], inputs: Inputs, config: StudyConfig, manifest: Manifest
    ) -> None:
        self.sources, self.inputs, self.config, self.manifest = sources, inputs, config, manifest
        self.metrics = select_metrics(config.analysis.metrics)
        self.cache = MetricCache(inputs.folder.build / "records" / "metrics")

    def measure_missing(self) -> set[Names]:
        """Compute what the cache lacks, holding one reference cloud at a time, and return those stimuli."""
        pending = [pair for pair in self._pairs() if self.cache.read(pair.key, self.metrics) is None]
        if pending:
            with progress_bar("Measuring", len(pending)) as advance:
                for source, pairs in groupby(pending, lambda pair: pair.source):
                    self._measure_source(source, pairs, advance)
        return {pair.names for pair in pending}

    def forget_others(self) -> None:
        """Drop the values of clouds that have left the study. Those of frames that are passed over stay."""
        self.cache.keep_only([pair.key for pair in self._pairs(every=1)])

    def frame_values(self) -> dict[Names, dict[int, Measurement | None]]:
        values: dict[Names, dict[int, Measurement | None]] = {}
        for pair in self._pairs():
            values.setdefault(pair.names, {})[pair.frame] = self.cache.read(pair.key, self.metrics)
        return values

    def values(self) -> Values:
        """The metrics of each stimulus, pooled over its frames."""
        pooled: Values = {}
        for names, frames in self.frame_values().items():
            measured = [values for values in frames.values() if values]
            pooled[names] = pool_frames(measured) if len(measured) == len(frames) else None
        return pooled

    def _pairs(self, every: int | None = None) -> Iterator[Pair]:
        """Those with the same reference cloud come together."""
        for source in self.sources:
            references = self.inputs.frames(source.reference.path)
            # An inferred peak depends on all frames of the reference.
            whole = self.inputs.digest(source.reference.path) if references[1:] and not source.peak else ""
            for frame in range(0, len(references), every or self.config.sequence.metrics_every):
                for stimulus in source.stimuli:
                    decoded = self.inputs.frames(stimulus.path)[frame]
                    digests = references[frame].digest + whole, decoded.digest
                    key = pair_key(*digests, peak=source.peak, up=source.up, colour=source.colour)
                    yield Pair(source, stimulus, frame, key)

    def _measure_source(self, source: Source, pairs: Iterable[Pair], advance: Callable[[], None]) -> None:
        from pointjury.metrics.batch import CLOUDS_AT_ONCE
        from pointjury.metrics.measure import Reference
        from pointjury.metrics.sequence import survey_reference

        references = self.inputs.clouds(source, source.reference)
        decoded = {stimulus: self.inputs.clouds(source, stimulus) for stimulus in source.stimuli}
        peak = source.peak or (survey_reference(references).peak if len(references) > 1 else None)
        pool = ThreadPoolExecutor(min(CLOUDS_AT_ONCE, len(decoded)))
        try:
            for frame, own in groupby(pairs, lambda pair: pair.frame):
                reference = Reference(references[frame], peak=peak, up=source.up)
                for job in [pool.submit(self._measure, p, reference, decoded[p.stimulus]) for p in own]:
                    job.result()
                    advance()
        finally:
            pool.shutdown(cancel_futures=True)

    def _measure(self, pair: Pair, reference: Reference, clouds: CloudSequence) -> None:
        def compute(missing: list[Metric]) -> Measurement:
            decoded = clouds[pair.frame]
            alike = len(clouds) == 1 and (decoded.colours is None) == (reference.cloud.colours is None)
            drawn = (lambda: self._views(pair)) if alike and self._drawn_as_metrics_would(pair) else None
            return reference.measure(decoded, metrics=missing, pictures=drawn)

        self.cache.measure(pair.key, self.metrics, compute)

    def _drawn_as_metrics_would(self, pair: Pair) -> bool:
        """The view metrics never depend on the picture settings, so only usual pictures are used again."""
        unrelated = {"engine", "frames", "seconds", "stills"}
        usual = self.config.render.model_dump(exclude=unrelated) == Render().model_dump(exclude=unrelated)
        fitted = not (pair.stimulus.point_size or pair.source.reference.point_size)
        framed = not find_display(self.config.display).every_angle
        same_engine = self.manifest.engine == "cpu" and self.manifest.drawing == DRAWING
        return usual and fitted and framed and same_engine

    def _views(self, pair: Pair) -> tuple[np.ndarray, np.ndarray]:
        from pointjury.render.pictures import read_views

        pictures = self.inputs.folder.pictures_of
        return read_views(pictures(pair.source.name, REFERENCE)), read_views(pictures(*pair.names))
