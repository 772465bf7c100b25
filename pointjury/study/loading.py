"""Gathering all that an analysis needs: from a study's folder, from its archive, or from several labs."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from pointjury.errors import PointjuryError
from pointjury.metrics.registry import declared_metrics
from pointjury.report.cells import listed
from pointjury.report.study.analysed import MetricName, StudyData
from pointjury.study.answered_build import AnsweredBuild, answered_build
from pointjury.study.answers import no_answers, read_answered_protocols, read_answers_and_participants
from pointjury.study.answers.exclusions import all_exclusions, refuse_mistyped_exclusions, without_excluded
from pointjury.study.build.metric_table import metric_directions
from pointjury.study.config.study_toml import Analysis, StudyConfig, read_config
from pointjury.study.folder import StudyFolder, find_study
from pointjury.study.methods.base import Method
from pointjury.study.procedure import describe_checks, describe_procedure

LAB = "lab"  # The column of participants that says which of the merged runs they took part in.


@dataclass
class LoadedStudy:
    data: StudyData
    method: Method  # With the settings that the answers were given under.
    settings: Analysis
    seed: int

    def of_participants(self, names: Collection[str]) -> "LoadedStudy":
        wanted, people, answers = set(names), self.data.people, self.data.answers
        if unknown := wanted - {*people["participant"], *self.data.excluded}:
            raise PointjuryError(
                f"There are no answers by {listed(sorted(map(str, unknown)), 5)}. Check the names."
            )
        some = people[people["participant"].isin(wanted)]
        data = replace(self.data, people=some, answers=answers[answers["participant"].isin(wanted)], silent=0)
        data.procedure += f" This report is of a chosen {len(some)} of the {len(people)} who answered."
        return replace(self, data=data)


def load_study(folder: str | PathLike[str], *, simulated: bool = False) -> LoadedStudy:
    """The real answers, or the simulated ones, without the people who are left out by name."""
    study = find_study(folder)
    config = read_config(study)
    answers, people = read_answers_and_participants(study, simulated=simulated)
    protocols = read_answered_protocols(study, simulated=simulated)
    if answers.empty or not protocols:
        raise no_answers(study, simulated)
    if not simulated:
        refuse_mistyped_exclusions(study, people, config)
    excluded = all_exclusions(people, config)
    checks = describe_checks(people)
    people = people[~people["participant"].isin(excluded)]
    answers = without_excluded(answers, excluded)
    answered = people["participant"].isin(answers["participant"].unique())
    built = answered_build(study, config, protocols, simulated=simulated)
    asked = [(key, question) for protocol in protocols for key, question in protocol.demographics.items()]
    free_text = {key for key, question in asked if not question["options"]}  # It can name a person.
    procedure = describe_procedure(
        built.manifest, protocols, config, simulated=simulated, labels=built.labels
    )
    data = StudyData(
        title=config.title,
        simulated=simulated,
        answers=answers,
        people=people[answered].drop(columns=["panel_id", *(f"about_{key}" for key in free_text)]),
        silent=int((~answered).sum()),
        excluded=excluded,
        stimuli=_stimuli(study, built),
        metrics=built.metrics,
        frame_metrics=built.frame_metrics,
        metric_names=_metric_names(built.metrics, config),
        demographics={key: question for key, question in asked if key not in free_text},
        warnings=built.warnings + built.manifest.findings,
        procedure=procedure + checks,
        changes=built.warnings,
    )
    return LoadedStudy(data, protocols[-1].method(), config.analysis, config.seed)


def run_names(paths: list[str | PathLike[str]]) -> list[str]:
    """A short name for each study: as much of the end of its path as tells them apart."""
    places = [Path(path).expanduser().resolve() for path in paths]
    if len(set(places)) < len(places):
        raise PointjuryError("One study is named twice. Name each once.")
    depth = 1
    while len({place.parts[-depth:] for place in places}) < len(places):
        depth += 1
    return ["/".join(place.parts[-depth:]) for place in places]


def merge_studies(labs: dict[str, LoadedStudy]) -> LoadedStudy:
    """The runs of several labs as one study, under the first one's settings. Names gain their lab's."""
    (first_name, first), *others = labs.items()
    for name, other in others:
        _check_alike(first_name, first, name, other)
    runs = {name: lab.data for name, lab in labs.items()}
    answers = [
        run.answers.assign(participant=f"{name}:" + run.answers["participant"]) for name, run in runs.items()
    ]
    people = [
        run.people.assign(participant=f"{name}:" + run.people["participant"], **{LAB: name})
        for name, run in runs.items()
    ]
    keys = ["source", "condition"]
    procedure = f"{first.data.procedure} The answers of {len(runs)} runs were pooled: {listed(runs)}."
    procedure += "".join(
        f" In {name}: {run.procedure}" for name, run in runs.items() if run.procedure != first.data.procedure
    )
    data = replace(
        first.data,
        answers=pd.concat(answers, ignore_index=True),
        people=pd.concat(people, ignore_index=True),
        silent=sum(run.silent for run in runs.values()),
        excluded={f"{name}:{who}": why for name, run in runs.items() for who, why in run.excluded.items()},
        stimuli=pd.concat(run.stimuli for run in runs.values()).drop_duplicates(keys, ignore_index=True),
        metrics=pd.concat(run.metrics for run in runs.values()).drop_duplicates(keys, ignore_index=True),
        warnings=list(dict.fromkeys(text for run in runs.values() for text in run.warnings)),
        procedure=procedure,
    )
    return replace(first, data=data)


def check_same_stimuli(first_name: str, first: StudyData, name: str, other: StudyData) -> None:
    """Machines draw slightly different pixels, so a stimulus is known by its names, points and bitrate."""
    both = first.stimuli.merge(other.stimuli, on=["source", "condition"])
    if both.empty:
        raise PointjuryError(f"{first_name} and {name} have no stimulus in common. Give them the same names.")
    rates = both[["bpp_x", "bpp_y"]].to_numpy(float)
    unlike = both[(both["points_x"] != both["points_y"]) | (np.abs(rates[:, 0] / rates[:, 1] - 1) > 0.02)]
    if len(unlike):
        source, condition = unlike.iloc[0][["source", "condition"]]
        raise PointjuryError(
            f"{source} under {condition} is not the same cloud in {first_name} and {name}: the points or the "
            "bitrates differ."
        )


def _check_alike(first_name: str, first: LoadedStudy, name: str, other: LoadedStudy) -> None:
    methods = [(lab.method.name, lab.method.config.scale) for lab in (first, other)]
    if methods[0] != methods[1]:
        raise PointjuryError(
            f"{first_name} and {name} used different methods or scales, so their answers cannot be pooled. "
            "Use pointjury compare."
        )
    if first.data.simulated != other.data.simulated:
        raise PointjuryError(f"Only one of {first_name} and {name} is simulated, so they cannot be pooled.")
    check_same_stimuli(first_name, first.data, name, other.data)
    keys = ["participant", "question", "condition", first.method.column, "seconds"]
    same = first.data.answers[keys].merge(other.data.answers[keys]).dropna(subset="seconds")
    if 2 * len(same) > min(len(first.data.answers), len(other.data.answers)):
        raise PointjuryError(
            f"{first_name} and {name} hold the same answers, which would count twice. Name one."
        )


def _metric_names(metrics: pd.DataFrame, config: StudyConfig) -> dict[str, MetricName]:
    declared = {metric.key: metric for metric in declared_metrics()}
    return {
        key: MetricName(declared[key].label, declared[key].name, declared[key].unit, higher, own=False)
        if key in declared
        else MetricName(key, "", "", higher, own=True)
        for key, higher in metric_directions(metrics, config).items()
    }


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
            "picture": str(study.root / stimulus.pictures / "front.png") if stimulus.pictures else "",
        }
        for source in built.manifest.sources
        for stimulus in (source.reference, *source.stimuli)
    )
    return shown.merge(built.metrics[["source", "condition", "bpp"]], how="left")
