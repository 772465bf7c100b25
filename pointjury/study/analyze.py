"""From a study's folder to its report."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import pandas as pd

from pointjury.analysis.results import Results, analyse_answers
from pointjury.metrics.registry import declared_metrics
from pointjury.report.study.facts import Facts
from pointjury.report.study.findings import headline_findings
from pointjury.report.study.page import study_report
from pointjury.study.answered_build import AnsweredBuild, answered_build
from pointjury.study.answers import read_answered_protocols, read_answers_and_participants
from pointjury.study.answers.export import no_answers
from pointjury.study.build.metric_table import metric_directions
from pointjury.study.config.study_toml import read_config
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
    config = read_config(study)
    answers, people = read_answers_and_participants(study, simulated=simulated)
    protocols = read_answered_protocols(study, simulated=simulated)
    if answers.empty or not protocols:
        raise no_answers(study, simulated)
    built = answered_build(study, config, protocols, simulated=simulated)
    manifest, metrics, warnings = built.manifest, built.metrics, built.warnings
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
        stimuli=_stimuli(study, built),
        metrics=metrics,
        labels={key: declared[key].label if key in declared else key for key in directions},
        units={key: declared[key].unit for key in directions if key in declared},
        own_metrics=[key for key in directions if key not in declared],
        demographics={key: asked for protocol in protocols for key, asked in protocol.demographics.items()},
        warnings=warnings + manifest.findings,
        procedure=describe_procedure(
            manifest, protocols[-1], config, simulated=simulated, earlier=protocols[:-1]
        ),
        prior=settings.prior,
        bootstrap=settings.bootstrap,
        seed=config.seed,
    )
    page = study_report(facts, all_metrics=all_metrics).write(study.report)
    return StudyReport(page, results, headline_findings(facts), warnings)


def _stimuli(study: StudyFolder, built: AnsweredBuild) -> pd.DataFrame:
    shown = pd.DataFrame(
        {
            "source": source.name,
            "condition": stimulus.condition,
            "label": built.labels.of(source.name, stimulus.condition),
            "group": source.group,
            "codec": stimulus.codec,
            "points": stimulus.points,
            "point_size": stimulus.point_size,
            "outside": stimulus.outside,
            "picture": study.root / stimulus.pictures / "front.png",
        }
        for source in built.manifest.sources
        for stimulus in (source.reference, *source.stimuli)
    )
    return shown.merge(built.metrics[["source", "condition", "bpp"]], how="left")
