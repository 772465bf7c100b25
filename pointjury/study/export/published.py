"""The part of a published archive from which `analyze` makes the study's report again."""

import zipfile
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, ValidationError

from pointjury import limits
from pointjury.errors import PointjuryError
from pointjury.files import BAD_ZIP, check_size
from pointjury.report.study.analysed import MetricName, StudyData
from pointjury.study.config.study_toml import Analysis, StudyConfig
from pointjury.study.loading import LoadedStudy
from pointjury.study.methods import study_method
from pointjury.tables import Table, csv_text, read_own_table

RECORD = "report.json"

_FRAMES = "frame-metrics.csv"  # Only where there are sequences.
_STIMULUS = ["source", "condition"]
_COLUMNS = {  # Those that the analysis cannot do without.
    "answers.csv": ["participant", "criterion", *_STIMULUS, "question", "repeat", "seconds"],
    "participants.csv": ["participant", "finished", "device", "minutes"],
    "stimuli.csv": [*_STIMULUS, "label", "group", "codec", "points", "point_size", "outside", "bpp"],
    "metrics.csv": _STIMULUS,
    _FRAMES: [*_STIMULUS, "seconds"],
}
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
        # The archive has these three applied, and a reader may lack a metric's plugin.
        analysis=Analysis(**study.settings.model_dump(exclude={"metrics", "extra_metrics", "exclude"})),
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
        with zipfile.ZipFile(path) as archive:
            record = _Record.model_validate_json(_unpack(path, archive, RECORD))
            config = StudyConfig.model_validate(record.method)
            names = [name for name in _COLUMNS if name != _FRAMES or name in archive.namelist()]
            answers, people, stimuli, metrics, *frames = (
                _typed(read_own_table(path / name, _unpack(path, archive, name))) for name in names
            )
    except (*BAD_ZIP, KeyError, ValidationError) as problem:
        raise PointjuryError(
            f"{path} is not an archive that can be analysed. Name a study's folder, or the file of "
            "pointjury export --format archive."
        ) from problem
    method = study_method(config)
    if method.column not in answers:
        raise PointjuryError(
            f"{path / 'answers.csv'} has no column '{method.column}'. Fetch the archive again."
        )
    _check_stimuli(path, pd.concat([table[_STIMULUS] for table in (answers, stimuli, metrics)]))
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


def _unpack(path: Path, archive: zipfile.ZipFile, name: str) -> bytes:
    size = archive.getinfo(name).file_size
    check_size(path / name, size, limits.TABLE_BYTES)
    with archive.open(name) as stream:
        return stream.read(size)  # No more than was checked, whatever the entry unpacks to.


def _check_stimuli(path: Path, rows: pd.DataFrame) -> None:
    """Every two conditions are compared on every source, so a small file could ask for vast tables."""
    stimuli = rows.drop_duplicates()
    if len(stimuli) > limits.ARCHIVE_STIMULI or stimuli.nunique().max() > limits.FIT_ITEMS:
        raise PointjuryError(
            f"{path} is over the limit of {limits.ARCHIVE_STIMULI:,} stimuli, or of {limits.FIT_ITEMS:,} "
            "sources or conditions. Analyse the study's own folder."
        )


def _typed(table: Table) -> pd.DataFrame:
    if lacking := [name for name in _COLUMNS[table.path.name] if name not in table.header]:
        raise PointjuryError(f"{table.path} has no column '{lacking[0]}'. Fetch the archive again.")
    columns: dict[str, Any] = {}
    for index, name in enumerate(table.header):
        if name in _FLAGS:
            columns[name] = pd.Series(table.text(index), dtype=str).str.lower().isin(["true", "1"])
        elif name in _TEXTS or name.startswith("about_"):
            columns[name] = pd.Series(table.text(index), dtype=str)
        else:
            columns[name] = pd.Series(table.numbers(index), dtype=float)
    return pd.DataFrame(columns)
