"""Measuring files: many decoded clouds or sequences for each reference, which is prepared once."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.normals import with_normals
from pointjury.clouds.read import read_cloud
from pointjury.clouds.sequence import FRAME_RATE, CloudSequence, check_pairing, is_sequence, open_sequence
from pointjury.errors import PointjuryError
from pointjury.files import file_digest
from pointjury.kernels import CORES
from pointjury.metrics.bitstreams import bitstream_bytes
from pointjury.metrics.cache import MetricCache, pair_key
from pointjury.metrics.evaluate import evaluate
from pointjury.metrics.measurement import Measurement, pool_frames
from pointjury.metrics.pair import Pair
from pointjury.metrics.prepared import PreparedReference
from pointjury.metrics.registry import Metric
from pointjury.metrics.sequence import survey_reference
from pointjury.once import once

# Searches use every core anyway, so more clouds at once would only take memory.
CLOUDS_AT_ONCE = min(CORES, 4)
REFERENCES_AT_ONCE = 2  # The next is read while the last decoded clouds of one are measured.
# Stored beside the metrics, so that a rate needs no cloud to be read again.
REFERENCE_POINTS = Metric("reference points", "", True, "", (), lambda pair: len(pair.reference))


@dataclass(frozen=True)
class Settings:
    metrics: list[Metric]
    every: int = 1  # Of a sequence's frames, counted from the first.
    frame_rate: float = FRAME_RATE
    cache: MetricCache | None = None

    def __post_init__(self) -> None:
        if self.every < 1:
            raise PointjuryError(
                f"`every` cannot be {self.every}. Give 1 for all frames, or n for every nth."
            )
        if not 0 < self.frame_rate < math.inf:
            raise PointjuryError(f"The frame rate cannot be {self.frame_rate:g}. Give frames a second.")


class Source(NamedTuple):
    """A reference, which is a cloud or a sequence, and how to measure against it."""

    path: Path
    normals: Path | None = None
    peak: float | None = None
    up: str = "y"


class Decoded(NamedTuple):
    path: Path
    bitstream: Path | None = None


class Batch(NamedTuple):
    source: Source
    decoded: list[Decoded]


@dataclass
class Outcome:
    """Either `error`, or `values`: those of a cloud, or those of a sequence pooled from `frames`."""

    values: Measurement = field(default_factory=lambda: Measurement({}))
    frames: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # What was dropped, estimated or ambiguous.
    error: str = ""


class _Pools(NamedTuple):
    helpers: ThreadPoolExecutor  # Prepare the references.
    clouds: ThreadPoolExecutor  # Measure the decoded clouds.


def count_pairs(batches: Sequence[Batch], every: int) -> int:
    """How many pairs of frames there are to measure. A reference that cannot be opened has none."""
    count = 0
    for batch in batches:
        with suppress(PointjuryError):
            count += len(open_sequence(batch.source.path).files[::every]) * len(batch.decoded)
    return count


def measure_batches(
    batches: Sequence[Batch], settings: Settings, advance: Callable[[], None] = lambda: None
) -> list[list[Outcome]]:
    """An outcome for each decoded cloud of each batch. `advance` is called `count_pairs` times."""
    sequences = any(is_sequence(batch.source.path) for batch in batches)
    with (
        _threads(1 if sequences else REFERENCES_AT_ONCE) as references,
        _threads(REFERENCES_AT_ONCE) as helpers,
        _threads(CLOUDS_AT_ONCE) as clouds,
    ):
        return list(references.map(partial(_measure, settings, _Pools(helpers, clouds), advance), batches))


@contextmanager
def _threads(count: int) -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _noting_errors(*outcomes: Outcome) -> Iterator[None]:
    """A fault in one pair's files stops that pair alone."""
    try:
        yield
    except (PointjuryError, PermissionError) as error:
        for outcome in outcomes:
            outcome.error = outcome.error or str(error)


class _Frame:
    """One frame of a reference. It is read only if the cache lacks something, and then once."""

    def __init__(self, path: Path, normals: Path | None, source: Source) -> None:
        self.path, self.normals, self.source = path, normals, source
        self.notes: list[str] = []

    @once
    def reference(self) -> PreparedReference:
        cloud = _read(self.path, self.notes)
        if self.normals:
            cloud = with_normals(cloud, read_cloud(self.normals), self.normals)
        return PreparedReference(cloud, peak=self.source.peak, up=self.source.up)

    @once
    def digest(self) -> str:
        return " ".join(file_digest(path) for path in (self.path, self.normals) if path)

    def measure(self, path: Path, settings: Settings, pools: _Pools, notes: list[str]) -> Measurement:
        def compute(metrics: list[Metric]) -> Measurement:
            needs_normals = any("normals" in metric.needs for metric in metrics)
            # The reference is prepared while the decoded cloud is. Any error comes up again below.
            pools.helpers.submit(lambda: self.reference.normals if needs_normals else self.reference.surface)
            decoded = _read(path, notes)
            values = evaluate(Pair(self.reference, decoded), metrics)
            notes.extend(self.notes)
            if needs_normals and (count := int(self.reference.normals.estimated.sum())):
                which = f"{count:,} points" if self.path == self.source.path else "points"
                notes.append(f"{self.source.path}: estimated the normals of {which}, which have none.")
            return values

        metrics = [*settings.metrics, REFERENCE_POINTS]
        if settings.cache is None:
            return compute(metrics)
        key = pair_key(self.digest, file_digest(path), peak=self.source.peak, up=self.source.up, colour=True)
        return settings.cache.measure(key, metrics, compute)


def _measure(settings: Settings, pools: _Pools, advance: Callable[[], None], batch: Batch) -> list[Outcome]:
    """Frame by frame, so that a sequence needs no more memory than a cloud."""
    source, outcomes = batch.source, [Outcome() for _ in batch.decoded]
    measured: list[list[Measurement]] = [[] for _ in outcomes]
    sequences: dict[int, CloudSequence] = {}
    sizes: dict[int, int] = {}  # The largest cloud goes first, or it would end the batch on one core.

    def measure(frame: _Frame, index: int, row: int) -> None:
        outcome = outcomes[row]
        with _noting_errors(outcome):
            if not outcome.error:
                path = sequences[row].files[index]
                measured[row].append(frame.measure(path, settings, pools, outcome.notes))
            if len(measured[row]) == len(indices):
                bits = 8 * bitstream_bytes(sequences[row], batch.decoded[row].bitstream, outcome.notes.append)
                outcome.values = _pooled(measured[row], sequences[row], bits, points, settings)
                outcome.frames = _frame_rows(measured[row], sequences[row], settings)
                if outcome.values.misplaced:
                    outcome.notes.append(f"Warning: {sequences[row].path} {outcome.values.misplaced}")
        advance()

    with _noting_errors(*outcomes):
        frames, normals = open_sequence(source.path), source.normals and open_sequence(source.normals)
        if normals:
            check_pairing(frames, normals)
        for row, decoded in enumerate(batch.decoded):
            with _noting_errors(outcomes[row]):
                sequences[row] = open_sequence(decoded.path)
                check_pairing(frames, sequences[row])
                sizes[row] = sequences[row].files[0].stat().st_size
        points, indices = None, range(0, len(frames), settings.every)
        if len(frames) > 1 and not all(outcome.error for outcome in outcomes):
            survey = survey_reference(frames)
            points, source = sum(survey.points), source._replace(peak=source.peak or survey.peak)
        rows = sorted(range(len(outcomes)), key=lambda row: -sizes.get(row, 0))
        for index in indices:
            frame = _Frame(frames.files[index], normals.files[index] if normals else None, source)
            list(pools.clouds.map(partial(measure, frame, index), rows))
    return outcomes


def _pooled(
    measured: list[Measurement], frames: CloudSequence, bits: float, points: int | None, settings: Settings
) -> Measurement:
    """With the rate, which counts all frames. `points` are all of a reference sequence's."""
    pooled = pool_frames(measured)
    bpp = bits / (points or pooled[REFERENCE_POINTS.key])
    values = {"points": pooled["points"], "bpp": bpp, "peak": pooled["peak"]}
    if is_sequence(frames.path):
        values |= {"frames": len(frames), "mbit_s": bits / len(frames) * settings.frame_rate / 1e6}
    values |= {metric.key: pooled[metric.key] for metric in settings.metrics}
    return Measurement(values, pooled.reasons, pooled.misplaced)


def _frame_rows(measured: list[Measurement], frames: CloudSequence, settings: Settings) -> list[dict]:
    keys = ["points", *(metric.key for metric in settings.metrics)]
    return [
        {"frame": index, "seconds": index / settings.frame_rate, "file": frames.files[index].name}
        | {key: values[key] for key in keys}
        for index, values in zip(range(0, len(frames), settings.every), measured, strict=True)
    ]


def _read(path: Path, notes: list[str]) -> Cloud:
    cloud = read_cloud(path)
    if cloud.dropped:
        notes.append(f"{path}: dropped {cloud.dropped:,} points that are not finite.")
    notes.extend(f"{path} {text}" for text in cloud.notes)
    return cloud
