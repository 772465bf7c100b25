"""The part of a published archive from which `analyze` makes the study's report again."""

import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from pydantic import BaseModel, ValidationError

from pointjury import limits
from pointjury.errors import PointjuryError
from pointjury.report.study.analysed import MetricName, StudyData
from pointjury.study.config.study_toml import Analysis, StudyConfig
from pointjury.study.loading import LoadedStudy
from pointjury.study.methods import study_method
from pointjury.tables import csv_text, read_own_table

RECORD = "report.json"

_FRAMES = "frame-metrics.csv"  # Only where there are sequences.
_TABLES = ("answers.csv", "participants.csv", "stimuli.csv", "metrics.csv")
_TEXTS = {"participant", "criterion", "source", "condition", "label", "group", "codec", "device"}
_TEXTS |= {"reference_side", "failed_checks", "camera_track"}
_FLAGS = {"repeat", "finished", "simulated"}


class _Record(BaseModel):
    title: str
    simulated: bool
    silent: int
    excluded: dict[str, str]
    metric_names: dict[str, MetricName]
    demographics: dict[str, dict[str, Any]]
    warnings: list[str]
    procedure: str
    method: dict[str, Any]  # The keys of study.toml that decide what an answer means.
    analysis: Analysis
    seed: int


def report_files(study: LoadedStudy) -> dict[str, bytes]:
    """What an archive needs beside answers.csv and participants.csv."""
    data = study.data
    record = _Record(
        **{name: value for name, value in vars(data).items() if name in _Record.model_fields},
        method=study.method.config.model_dump(include={"method", "criteria", "design", "scale"}),
        analysis=study.settings.model_copy(update={"extra_metrics": "", "exclude": []}),
        seed=study.seed,
    )
    frames = {} if data.frame_metrics.empty else {_FRAMES: csv_text(data.frame_metrics).encode()}
    return {
        **frames,
        "metrics.csv": csv_text(data.metrics).encode(),
        "stimuli.csv": csv_text(data.stimuli.drop(columns="picture")).encode(),
        RECORD: record.model_dump_json(indent=2).encode(),
    }


def load_published(path: Path) -> LoadedStudy:
    """Read the zip of `export --format archive`."""
    try:
        with zipfile.ZipFile(path) as archive, TemporaryDirectory() as folder:
            optional = [name for name in archive.namelist() if name == _FRAMES]
            if (
                max(archive.getinfo(name).file_size for name in (RECORD, *_TABLES, *optional))
                > limits.TABLE_BYTES
            ):
                raise PointjuryError(
                    f"{path} holds a file over the limit of {limits.TABLE_BYTES // limits.MIB} MiB."
                )
            record = _Record.model_validate_json(archive.read(RECORD))
            method = study_method(StudyConfig.model_validate(record.method))
            answers, people, stimuli, metrics, *frames = (
                _read(Path(archive.extract(name, folder))) for name in (*_TABLES, *optional)
            )
    except (zipfile.BadZipFile, KeyError, ValidationError) as problem:
        raise PointjuryError(
            f"{path} is not an archive that can be analysed. Name a study's folder, or the file of "
            "pointjury export --format archive."
        ) from problem
    texts = {name: value for name, value in record if name not in ("method", "analysis", "seed")}
    data = StudyData(
        **texts,
        answers=answers,
        people=people,
        stimuli=stimuli.assign(picture=""),
        metrics=metrics,
        changes=[],
        frame_metrics=frames[0] if frames else pd.DataFrame(),
    )
    return LoadedStudy(data, method, record.analysis, record.seed)


def _read(path: Path) -> pd.DataFrame:
    table = read_own_table(path)
    columns: dict[str, Any] = {}
    for name in table.header:
        if name in _FLAGS:
            columns[name] = pd.Series(table.text(name)).str.lower().isin(["true", "1"])
        elif name in _TEXTS or name.startswith("about_"):
            columns[name] = pd.Series(table.text(name), dtype=str)
        else:
            columns[name] = pd.Series(table.numbers(name), dtype=float)
    return pd.DataFrame(columns)
