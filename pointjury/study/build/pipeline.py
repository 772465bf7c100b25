"""Building a study: deciding what has changed, having it made, and writing the manifest."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike

from filelock import FileLock, Timeout

from pointjury.errors import PointjuryError
from pointjury.files import replacing
from pointjury.study.answers import lock
from pointjury.study.answers.kept_build import keep_build
from pointjury.study.build.assemble import assemble_manifest
from pointjury.study.build.checks import inspect_peaks
from pointjury.study.build.inputs import Inputs, current_manifest
from pointjury.study.build.jobs import Job, plan_jobs, seen_drawing
from pointjury.study.build.manifest import Manifest
from pointjury.study.build.measuring import StudyMetrics
from pointjury.study.build.metric_table import write_frame_metrics, write_metrics
from pointjury.study.build.practice import set_aside_practice
from pointjury.study.build.records import read_records
from pointjury.study.config.stimuli import Source, read_stimuli
from pointjury.study.config.study_toml import StudyConfig, read_config
from pointjury.study.design.planner import expected_judgements, expected_session
from pointjury.study.folder import StudyFolder, find_study

PANEL = 30  # A usual number of participants.


@dataclass(frozen=True)
class Build:
    manifest: Manifest = field(repr=False)  # Pages long in a notebook.
    engine_reason: str
    redone: int  # Stimuli and references that were rendered or measured anew.
    questions: int  # This and the next two are for one participant.
    download_bytes: int
    minutes: float
    judgements: tuple[int, int]  # The fewest and the most that a stimulus gets from PANEL people.

    def summary(self) -> str:
        manifest = self.manifest
        clouds = sum(len(source.clouds) for source in manifest.sources)
        lines = [
            f"Built {self.redone} of {clouds} clouds; the other {clouds - self.redone} were up to date."
            if self.redone < clouds
            else f"Built {clouds} clouds.",
            f"Engine: {manifest.engine} ({self.engine_reason}).",
            f"A participant downloads {self.download_bytes / 1e6:.1f} MB and answers {self.questions} "
            f"questions in about {max(self.minutes, 1):.0f} minutes.",
            f"From {PANEL} people, each stimulus gets {' to '.join(map(str, sorted(set(self.judgements))))} "
            "judgements in each part.",
        ]
        if not manifest.measured:
            lines.append("Some metrics are left for the next build, or for analyze.")
        if manifest.findings:
            lines += ["", "What could spoil the study:", *(f"- {text}" for text in manifest.findings), ""]
        return "\n".join(lines)


def build_study(
    folder: str | PathLike[str], *, metrics: bool = True, announce: Callable[[str], None] = lambda text: None
) -> Build:
    """Render what has changed since the last build, and then measure it. Safe to interrupt.

    The study can be served as soon as its pictures are there. With `metrics=False` the build ends at that
    point, and the next build or analysis measures the rest. `announce` hears when that point is reached.
    """
    study = find_study(folder)
    config, listed = read_config(study), read_stimuli(study.stimuli)
    with _only_build(study):
        inputs = Inputs(study)
        engine, reason = _engine(study, config, inputs.memory.engine)
        sources, practice = set_aside_practice(study, config, listed)
        drawing = seen_drawing(sources, inputs, config, engine)
        jobs = list(plan_jobs([*sources, practice], inputs, config, engine, drawing))
        _render(jobs, inputs, config, engine)
        manifest = assemble_manifest(sources, practice, inputs, config, engine, drawing)
        manifest.inputs = inputs.summary(listed, config, engine, drawing)
        lock.refuse_changes(study, config, manifest)
        inputs.memory.engine = engine
        inputs.save()
        measured = StudyMetrics(sources, inputs, config, manifest)
        measured.forget_others()
        manifest = _publish(study, config, measured)
        if not lock.is_served(study):
            _sweep(study, [*sources, practice])
        redone = {(job.source.name, job.stimulus.condition) for job in jobs if job.source is not practice}
        if metrics and not manifest.measured:
            announce("The pictures are done, so the study can be served while its metrics are computed.")
            redone |= measured.measure_missing()
            manifest = _publish(study, config, measured)
    design = lock.design_in_force(study, config)
    session, judgements = expected_session(design, manifest), expected_judgements(design, manifest, PANEL)
    return Build(manifest, reason, len(redone), *session, judgements)


def measured_manifest(study: StudyFolder, config: StudyConfig) -> Manifest:
    """The manifest of a build that is up to date, once it has every metric that study.toml chooses."""
    manifest = current_manifest(study, config)
    chosen = config.analysis.metrics, config.sequence.metrics_every
    as_chosen = manifest.metrics is None or (manifest.metrics, manifest.metrics_every) == chosen
    return manifest if manifest.measured and as_chosen else build_study(study).manifest


def _render(jobs: list[Job], inputs: Inputs, config: StudyConfig, engine: str) -> None:
    if jobs and lock.is_served(inputs.folder):
        raise PointjuryError(
            f"{inputs.folder.root} is being served. Stop the server before its pictures change."
        )
    inputs.save()
    # What people have seen comes first, so that nothing else is redrawn for a change that is then refused.
    for batch in ([job for job in jobs if job.seen], [job for job in jobs if not job.seen]):
        if batch:
            from pointjury.study.build.media import run_jobs

            run_jobs(batch, inputs, config, engine)


def _publish(study: StudyFolder, config: StudyConfig, measured: StudyMetrics) -> Manifest:
    """Write the metrics that there are so far, and the manifest, and keep both with the answers."""
    values = measured.values()
    findings = [*measured.manifest.findings, *inspect_peaks(measured.sources, values)]
    manifest = measured.manifest.model_copy(update={"measured": all(values.values()), "findings": findings})
    write_metrics(study, config, manifest, values)
    write_frame_metrics(study, measured)
    with replacing(study.manifest) as partial:
        partial.write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
    keep_build(study, manifest)
    return manifest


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


def _sweep(study: StudyFolder, sources: list[Source]) -> None:
    """Delete media and pictures that belong to no stimulus any more."""
    records = [record for source in sources for record in read_records(study, source).values()]
    used = {name for record in records for media in record.media for name in media.names}
    for path in list(study.media.iterdir()):
        if path.name not in used:
            path.unlink()
    # By identity, since a file system may ignore letter case.
    folders = (study.root / record.stimulus.pictures for record in records)
    kept = {path.stat().st_ino for path in folders if path.exists()}
    for path in list(study.pictures.glob("*/*/")):
        if path.stat().st_ino not in kept:
            shutil.rmtree(path)
    for path in study.pictures.glob("*/"):
        if not any(path.iterdir()):
            path.rmdir()
