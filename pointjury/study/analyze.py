"""From a study's folder to its report."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import pandas as pd

from pointjury.analysis.results import Results, analyse_answers
from pointjury.errors import PointjuryError
from pointjury.files import shell_word
from pointjury.metrics.registry import declared_metrics
from pointjury.report.study.facts import Facts
from pointjury.report.study.findings import headline_findings
from pointjury.report.study.page import study_report
from pointjury.study.answers import read_answered_protocols, read_answers_and_participants
from pointjury.study.answers.backup import ARCHIVE
from pointjury.study.answers.export import no_answers
from pointjury.study.answers.protocol import Protocol, current_protocol
from pointjury.study.build.inputs import current_manifest
from pointjury.study.build.manifest import Manifest, read_manifest
from pointjury.study.build.metric_table import metric_directions, read_metrics
from pointjury.study.config.study_toml import StudyConfig, read_config
from pointjury.study.folder import StudyFolder, find_study
from pointjury.study.procedure import describe_procedure


@dataclass
class StudyReport:
    page: Path  # index.html
    results: Results = field(repr=False)  # Every number of the report, as DataFrames.
    findings: list[str]  # The sentences that it opens with.
    warnings: list[str]  # Where the study's files have moved on since the answers or the build.


def analyze_study(
    folder: str | PathLike[str], *, simulated: bool = False, all_metrics: bool = False
) -> StudyReport:
    """Analyse the real answers, or the simulated ones, and write the study's report folder."""
    study = find_study(folder)
    config, manifest = read_config(study), read_manifest(study)
    answers, people = read_answers_and_participants(study, simulated=simulated)
    protocols = read_answered_protocols(study, simulated=simulated)
    if answers.empty or not protocols:
        raise no_answers(study, simulated)
    _refuse_other_pictures(study, current_protocol(config, manifest), protocols, simulated)
    warnings = _staleness(study, config)
    metrics = read_metrics(study, config)
    directions = metric_directions(metrics, config)
    settings = config.analysis
    results = analyse_answers(
        answers,
        people,
        metrics,
        directions,
        prior=settings.prior,
        bootstrap=settings.bootstrap,
        seed=config.seed,
        exclude_flagged=settings.exclude_flagged,
        exclude_unfinished=settings.exclude_unfinished,
    )
    declared = {metric.key: metric for metric in declared_metrics()}
    facts = Facts(
        title=config.title,
        simulated=simulated,
        results=results,
        answers=answers,
        people=people.drop(columns="panel_id"),
        stimuli=_stimuli(study, manifest, metrics),
        metrics=metrics,
        labels={key: declared[key].label if key in declared else key for key in directions},
        units={key: declared[key].unit for key in directions if key in declared},
        own_metrics=[key for key in directions if key not in declared],
        demographics={key: asked for protocol in protocols for key, asked in protocol.demographics.items()},
        warnings=warnings + manifest.findings,
        procedure=describe_procedure(manifest, protocols[-1], config, simulated=simulated),
        prior=settings.prior,
        bootstrap=settings.bootstrap,
        seed=config.seed,
    )
    page = study_report(facts, all_metrics=all_metrics).write(study.report)
    return StudyReport(page, results, headline_findings(facts), warnings)


def _refuse_other_pictures(
    study: StudyFolder, built: Protocol, given: list[Protocol], simulated: bool
) -> None:
    """Scores of one set of pictures must never meet the metrics of another."""
    for protocol in given:
        for (source, condition), (_, digest) in protocol.stimuli.items():
            if built.stimuli.get((source, condition), ("", ""))[1] != digest:
                remedy = (
                    f"Simulate again: pointjury simulate {shell_word(study)} --participants 47"
                    if simulated
                    else f"Restore that stimulus, then run: pointjury build {shell_word(study)}"
                )
                raise PointjuryError(
                    f"{study.answers}: the answers are about other pictures of {source} under {condition} "
                    f"than the build has now. {remedy}"
                )


def _staleness(study: StudyFolder, config: StudyConfig) -> list[str]:
    if study.root.parent.name == ARCHIVE:  # A pilot is set aside without its clouds, and is never rebuilt.
        return []
    try:
        current_manifest(study, config)
    except PointjuryError:
        return [
            "The study's files have changed since the last build. The groups, bitrates and metrics here are "
            "those of that build; run pointjury build to bring them up to date."
        ]
    return []


def _stimuli(study: StudyFolder, manifest: Manifest, metrics: pd.DataFrame) -> pd.DataFrame:
    shown = pd.DataFrame(
        {
            "source": source.name,
            "condition": stimulus.condition,
            "group": source.group,
            "codec": stimulus.codec,
            "points": stimulus.points,
            "point_size": stimulus.point_size,
            "outside": stimulus.outside,
            "picture": study.root / stimulus.pictures / "front.png",
        }
        for source in manifest.sources
        for stimulus in (source.reference, *source.stimuli)
    )
    return shown.merge(metrics[["source", "condition", "bpp"]], how="left")
