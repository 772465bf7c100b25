"""Building a study: deciding what has changed, having it made, and writing the manifest."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike

from filelock import FileLock, Timeout

from pointjury.errors import PointjuryError
from pointjury.files import replacing
from pointjury.render.motion import Motion
from pointjury.study.answers import lock
from pointjury.study.build.checks import inspect_source
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.jobs import plan_jobs
from pointjury.study.build.manifest import PRACTICE, REFERENCE, Box, BuiltSource, Manifest
from pointjury.study.build.measuring import StudyMetrics
from pointjury.study.build.metric_table import bitrates, write_metrics
from pointjury.study.build.practice import generated_practice
from pointjury.study.build.records import Record, read_record
from pointjury.study.config.stimuli import Source, read_stimuli
from pointjury.study.config.study_toml import StudyConfig, read_config
from pointjury.study.design.planner import expected_session
from pointjury.study.displays import find_display
from pointjury.study.folder import StudyFolder, find_study

CROP_MARGIN = 0.02  # Of a frame's side.


@dataclass(frozen=True)
class Build:
    manifest: Manifest = field(repr=False)  # Pages long in a notebook.
    engine_reason: str
    redone: int  # Stimuli and references that were rendered or measured anew.
    questions: int  # This and the next two are for one participant.
    download_bytes: int
    minutes: float

    def summary(self) -> str:
        manifest = self.manifest
        clouds = sum(1 + len(source.stimuli) for source in manifest.sources)
        lines = [
            f"Built {self.redone} of {clouds} clouds; the other {clouds - self.redone} were up to date."
            if self.redone < clouds
            else f"Built {clouds} clouds.",
            f"Engine: {manifest.engine} ({self.engine_reason}).",
            f"A participant downloads {self.download_bytes / 1e6:.1f} MB and answers {self.questions} "
            f"questions in about {max(self.minutes, 1):.0f} minutes.",
        ]
        if manifest.findings:
            lines += ["", "What could spoil the study:", *(f"- {text}" for text in manifest.findings), ""]
        return "\n".join(lines)


def build_study(folder: str | PathLike[str]) -> Build:
    """Render and measure what has changed since the last build. Safe to interrupt."""
    study = find_study(folder)
    config, sources = read_config(study), read_stimuli(study.stimuli)
    with _only_build(study):
        inputs = Inputs(study)
        engine, reason = _engine(study, config, inputs.memory.engine)
        whole = inputs.whole(sources, config, engine)
        everything = [*sources, generated_practice(study)]
        jobs = list(plan_jobs(everything, inputs, config, engine))
        served = lock.is_served(study)
        if served and jobs:
            raise PointjuryError(f"{study.root} is being served. Stop the server before its pictures change.")
        inputs.save()
        if jobs:
            from pointjury.study.build.media import run_jobs

            run_jobs(jobs, inputs, config, engine)
        rendered = {source.name: _records(study, source) for source in everything}
        rates = {s.name: bitrates(s, rendered[s.name][REFERENCE].stimulus.points, inputs) for s in sources}
        manifest = _manifest(everything, rendered, rates, config, engine, whole)
        lock.refuse_changes(study, config, manifest)
        metrics = StudyMetrics(sources, inputs, config, manifest)
        measured = metrics.measure_missing()
        write_metrics(study, config, metrics)
        with replacing(study.manifest) as partial:
            partial.write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
        inputs.memory.engine = engine
        inputs.save()
        if not served:
            _sweep(study, [record for records in rendered.values() for record in records.values()])
    redone = len(
        measured | {(job.source.name, job.stimulus.condition) for job in jobs if job.source.name != PRACTICE}
    )
    return Build(manifest, reason, redone, *expected_session(config, manifest))


@contextmanager
def _only_build(study: StudyFolder) -> Iterator[None]:
    study.build.mkdir(exist_ok=True)
    try:
        with FileLock(study.build / ".lock", timeout=0):
            yield
    except Timeout:
        raise PointjuryError(f"{study.root} is being built already. Wait for that build to end.") from None


def _engine(study: StudyFolder, config: StudyConfig, first: str | None) -> tuple[str, str]:
    if config.render.engine != "auto":
        return config.render.engine, "study.toml asks for it"
    if kept := lock.seen_engine(study) or first:
        return kept, "a study keeps the engine of its first build"
    from pointjury.render.engines import choose_engine

    choice = choose_engine("auto")
    return choice.name, choice.reason


def _records(study: StudyFolder, source: Source) -> dict[str, Record]:
    records = (read_record(study, source.name, stimulus.condition) for stimulus in source.clouds)
    return {record.stimulus.condition: record for record in records if record}


def _manifest(
    sources: list[Source],
    rendered: dict[str, dict[str, Record]],
    rates: dict[str, dict[str, float]],
    config: StudyConfig,
    engine: str,
    whole: str,
) -> Manifest:
    playback = find_display(config.display).playback(config, Motion())
    *built, practice = (
        _built_source(source, rendered[source.name], rates.get(source.name, {}), playback.size)
        for source in sources
    )
    practice.stimuli.insert(0, practice.reference.model_copy(update={"condition": "fine"}))
    return Manifest(
        **playback.model_dump(),
        inputs=whole,
        engine=engine,
        display=config.display,
        sources=built,
        practice=practice,
        findings=[text for s in built for text in inspect_source(s.name, rendered[s.name], rates[s.name])],
    )


def _built_source(
    source: Source, rendered: dict[str, Record], rates: dict[str, float], size: int
) -> BuiltSource:
    reference = rendered[REFERENCE]
    assert reference.hidden is not None
    return BuiltSource(
        name=source.name,
        group=source.group,
        reference=reference.stimulus,
        hidden_reference=reference.hidden,
        stimuli=[
            rendered[s.condition].stimulus.model_copy(
                update={"codec": s.codec, "bpp": rates.get(s.condition)}
            )
            for s in source.stimuli
        ],
        crop=_crop([record.stimulus.box for record in rendered.values() if record.stimulus.box], size),
        still_size=reference.still_size,
    )


def _crop(boxes: list[Box], size: int) -> Box:
    boxes, margin = boxes or [(0, 0, size, size)], round(CROP_MARGIN * size)
    left, top = (max(min(box[axis] for box in boxes) - margin, 0) for axis in (0, 1))
    right, bottom = (min(max(box[axis] + box[axis + 2] for box in boxes) + margin, size) for axis in (0, 1))
    return left, top, right - left, bottom - top


def _sweep(study: StudyFolder, records: list[Record]) -> None:
    """Delete media and pictures that belong to no stimulus any more."""
    used = {name for record in records for media in record.media for name in media.names}
    for path in list(study.media.iterdir()):
        if path.name not in used:
            path.unlink()
    # By identity, since a file system may ignore letter case.
    kept = {(study.root / record.stimulus.pictures).stat().st_ino for record in records}
    for path in list(study.pictures.glob("*/*/")):
        if path.stat().st_ino not in kept:
            shutil.rmtree(path)
    for path in study.pictures.glob("*/"):
        if not any(path.iterdir()):
            path.rmdir()
