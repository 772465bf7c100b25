"""The metrics of a study's stimuli. Each is computed once, and then read from the cache."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from pointjury.metrics.cache import MetricCache, pair_key
from pointjury.metrics.measurement import Measurement
from pointjury.metrics.registry import Metric, select_metrics
from pointjury.progress import progress_bar
from pointjury.render.description import DRAWING
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.manifest import REFERENCE, Manifest
from pointjury.study.config.stimuli import Source, Stimulus
from pointjury.study.config.study_toml import Render, StudyConfig

if TYPE_CHECKING:
    import numpy as np

    from pointjury.clouds.cloud import Cloud
    from pointjury.metrics.measure import Reference

Names = tuple[str, str]  # Source and condition.
Values = dict[Names, Measurement | None]  # None for a stimulus that is not wholly measured yet.


@dataclass(frozen=True)
class Pair:
    """A decoded cloud and its reference."""

    source: Source
    stimulus: Stimulus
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
        self.pairs = [self._pair(source, stimulus) for source in sources for stimulus in source.stimuli]

    def measure_missing(self) -> set[Names]:
        """Compute what the cache lacks, holding one reference at a time, and return those stimuli."""
        pending = [pair for pair in self.pairs if self.cache.read(pair.key, self.metrics) is None]
        if pending:
            self._measure_all(pending)
        return {pair.names for pair in pending}

    def forget_others(self) -> None:
        self.cache.keep_only([pair.key for pair in self.pairs])

    def values(self) -> Values:
        return {pair.names: self.cache.read(pair.key, self.metrics) for pair in self.pairs}

    def _pair(self, source: Source, stimulus: Stimulus) -> Pair:
        reference, decoded = (self.inputs.known(item.path).digest for item in (source.reference, stimulus))
        key = pair_key(reference, decoded, peak=source.peak, up=source.up, colour=source.colour)
        return Pair(source, stimulus, key)

    def _measure_all(self, pairs: list[Pair]) -> None:
        from pointjury.metrics.measure import CLOUDS_AT_ONCE, Reference

        pool = ThreadPoolExecutor(CLOUDS_AT_ONCE)
        try:
            with progress_bar("Measuring", len(pairs)) as advance:
                for source, own in groupby(pairs, lambda pair: pair.source):
                    reference = Reference(
                        self._read(source, source.reference), peak=source.peak, up=source.up
                    )
                    for job in [pool.submit(self._measure, pair, reference) for pair in own]:
                        job.result()
                        advance()
        finally:
            pool.shutdown(cancel_futures=True)

    def _measure(self, pair: Pair, reference: Reference) -> None:
        def compute(missing: list[Metric]) -> Measurement:
            decoded = self._read(pair.source, pair.stimulus)
            alike = (decoded.colours is None) == (reference.cloud.colours is None)
            drawn = (lambda: self._views(pair)) if alike and self._drawn_as_metrics_would(pair) else None
            return reference.measure(decoded, metrics=missing, pictures=drawn)

        self.cache.measure(pair.key, self.metrics, compute)

    def _read(self, source: Source, stimulus: Stimulus) -> Cloud:
        return self.inputs.clouds(source, stimulus)[0]

    def _drawn_as_metrics_would(self, pair: Pair) -> bool:
        """The view metrics never depend on the picture settings, so only usual pictures are used again."""
        timing = {"engine", "frames", "seconds"}
        usual = self.config.render.model_dump(exclude=timing) == Render().model_dump(exclude=timing)
        fitted = not (pair.stimulus.point_size or pair.source.reference.point_size)
        return usual and fitted and (self.manifest.engine, self.manifest.drawing) == ("cpu", DRAWING)

    def _views(self, pair: Pair) -> tuple[np.ndarray, np.ndarray]:
        from pointjury.render.pictures import read_views

        study = self.inputs.folder
        return read_views(study.pictures_of(pair.source.name, REFERENCE)), read_views(
            study.pictures_of(*pair.names)
        )
