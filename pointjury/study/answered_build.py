"""The stimuli and metrics that a set of answers is about. Neither build/ nor the clouds are needed."""

from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from pointjury.errors import PointjuryError
from pointjury.files import shell_word
from pointjury.study.answers.kept_build import keep_build, read_kept_build
from pointjury.study.answers.protocol import Protocol, has_pictures
from pointjury.study.build.inputs import current_manifest
from pointjury.study.build.manifest import Manifest, read_manifest
from pointjury.study.build.metric_table import metric_rows, read_frame_metrics, read_metrics
from pointjury.study.build.pipeline import measured_manifest
from pointjury.study.build.recovery import recover_build
from pointjury.study.config.labels import Labels, read_labels
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.folder import StudyFolder
from pointjury.tables import csv_text

STALE = (
    "The study's files have changed since the last build. The groups, bitrates and metrics here are "
    "those of that build; run pointjury build to bring them up to date."
)
LOST = (
    "The build that these answers are about is lost, so the report has no pictures, and metrics only for the "
    "clouds that are still as they were. Restore build/ from a copy to get the rest."
)
UNMEASURED = "Some metrics have not been computed yet. Run pointjury build where the clouds are."


@dataclass(frozen=True)
class AnsweredBuild:
    manifest: Manifest
    metrics: pd.DataFrame  # As `read_metrics` gives them.
    frame_metrics: pd.DataFrame  # Of sequences. Empty without build/.
    labels: Labels  # As stimuli.csv has them now.
    warnings: list[str]


def answered_build(
    study: StudyFolder, config: StudyConfig, protocols: list[Protocol], *, simulated: bool = False
) -> AnsweredBuild:
    """The build in the study's folder if it has the pictures of `protocols`, else the one in answers.db.

    Scores of one set of pictures never meet the metrics of another.
    """
    manifest, metrics, warnings = _find_build(study, config, protocols, simulated)
    try:
        labels = read_labels(study.stimuli)
    except PointjuryError as problem:
        labels, warnings = Labels(), [*warnings, f"No labels are used: {problem}"]
    is_present = bool(manifest.practice.reference.pictures)
    frames = read_frame_metrics(study) if is_present else pd.DataFrame()
    return AnsweredBuild(manifest, read_metrics(study, config, metrics), frames, labels, warnings)


def _find_build(
    study: StudyFolder, config: StudyConfig, protocols: list[Protocol], simulated: bool
) -> tuple[Manifest, bytes, list[str]]:
    present, warnings = _present_build(study, config)
    matches = present is not None and has_pictures(present, protocols)
    if present and not matches and simulated:
        raise PointjuryError(
            f"{study.answers}: the simulated answers are about other pictures than the build has now. "
            f"Simulate again: pointjury simulate {shell_word(study)} --participants 47"
        )
    if present and matches:
        with suppress(PointjuryError):  # A folder that cannot be written to can still be read.
            keep_build(study, present)
        if present.measured:
            return present, study.metrics.read_bytes(), warnings
    kept = read_kept_build(study, simulated=simulated)
    if kept is None:
        manifest, values = recover_build(study, config, protocols[-1])
        table = pd.DataFrame(metric_rows(manifest, values))
        return manifest, csv_text(table).encode(), [LOST]
    if not matches:
        for stimulus in kept.manifest.stimuli():
            stimulus.pictures = ""  # Any that lie there are of other clouds.
    return kept.manifest, kept.metrics, [] if kept.manifest.measured else [UNMEASURED]


def _present_build(study: StudyFolder, config: StudyConfig) -> tuple[Manifest | None, list[str]]:
    if not study.metrics.exists():
        return None, []
    try:
        manifest = read_manifest(study)
    except PointjuryError:
        return None, []
    if study.is_archive:  # A pilot is set aside without its clouds, and is never rebuilt.
        return manifest, []
    try:
        current_manifest(study, config)
    except PointjuryError:
        return manifest, [STALE]
    with suppress(PointjuryError):  # The clouds may be elsewhere, or a build may be measuring them.
        manifest = measured_manifest(study, config)
    return manifest, []
