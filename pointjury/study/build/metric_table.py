"""build/metrics.csv: a row a stimulus, with its bitrate, every metric and the user's own columns."""

import math
from collections.abc import Iterable

import pandas as pd

from pointjury.errors import PointjuryError
from pointjury.metrics.registry import BUILT_IN, find_metric, select_metrics
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.manifest import REFERENCE, Manifest
from pointjury.study.build.measuring import Names, StudyMetrics, Values
from pointjury.study.config.stimuli import Source
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.folder import StudyFolder
from pointjury.tables import label_key, name_key, read_own_table, read_table, write_rows

LABELS = ("source", "condition", "group", "codec")
QUANTITIES = ("points", "bpp", "mbit_s", "peak")  # Numbers about a stimulus that are not metrics.


def bitrates(source: Source, reference_points: int, inputs: Inputs) -> dict[str, float]:
    """Bits per reference point of each condition that has a bitstream or a stated rate.

    `reference_points` counts the points of all frames.
    """
    rates = {}
    for stimulus in source.stimuli:
        if stimulus.bitstream:
            bits = 8 * sum(file.stat[0] for file in inputs.frames(stimulus.bitstream))
            rate = rates[stimulus.condition] = bits / reference_points
            if stimulus.bpp and not math.isclose(stimulus.bpp, rate, rel_tol=0.02, abs_tol=0.005):
                raise PointjuryError(
                    f"{inputs.folder.stimuli}: '{stimulus.condition}' of '{source.name}' has bpp "
                    f"{stimulus.bpp:g}, but its bitstream gives {rate:.4g}. Empty the cell that is wrong."
                )
        elif stimulus.bpp:
            rates[stimulus.condition] = stimulus.bpp
    return rates


def write_metrics(folder: StudyFolder, config: StudyConfig, manifest: Manifest, values: Values) -> None:
    rows = metric_rows(manifest, values)
    extra = _extra_columns(folder, config, [(str(row["source"]), str(row["condition"])) for row in rows])
    for name, column in extra.items():
        for row, value in zip(rows, column, strict=True):
            row[name] = value
    chosen = [metric.key for metric in select_metrics(config.analysis.metrics)]
    moving = any(source.playback for source in manifest.sources)
    quantities = [name for name in QUANTITIES if moving or name != "mbit_s"]
    write_rows(folder.metrics, [*LABELS, *quantities, *_not_replaced(chosen, extra), *extra], rows)


def write_frame_metrics(folder: StudyFolder, measured: StudyMetrics) -> None:
    """build/frame-metrics.csv: a row for each measured frame of each sequence, counted from 0."""
    rates = {
        source.name: source.playback.frame_rate for source in measured.manifest.sources if source.playback
    }
    rows = [
        {"source": source, "condition": condition, "frame": frame, "seconds": frame / rates[source], **values}
        for (source, condition), frames in measured.frame_values().items()
        for frame, values in frames.items()
        if source in rates and values
    ]
    if rows:
        write_rows(folder.frame_metrics, list(rows[0]), rows)
    else:
        folder.frame_metrics.unlink(missing_ok=True)


def metric_rows(manifest: Manifest, values: Values) -> list[dict[str, object]]:
    return [
        {
            **dict(zip(LABELS, (source.name, stimulus.condition, source.group, stimulus.codec), strict=True)),
            **(values.get((source.name, stimulus.condition)) or {}),
            "bpp": stimulus.bpp,
            "mbit_s": stimulus.mbit_s,
        }
        for source in manifest.sources
        for stimulus in source.stimuli
    ]


def read_metrics(folder: StudyFolder, config: StudyConfig, kept: bytes | None = None) -> pd.DataFrame:
    """The built table, or the copy that was `kept` with the answers.

    The user's own columns are as their file has them now. If that file is gone, they are those of the build.
    """
    table = read_own_table(folder.metrics, kept)
    measured = [name for name in table.header if name in QUANTITIES or _is_measured(name)]
    extra = {name: table.numbers(name) for name in table.header if name not in (*LABELS, *measured)}
    typed = config.analysis.extra_metrics
    if not (typed and extra and not folder.extra_metrics(typed).exists()):
        names = list(zip(table.text("source"), table.text("condition"), strict=True))
        extra = _extra_columns(folder, config, names)
    labels = {name: table.text(name) for name in LABELS}
    return pd.DataFrame(
        labels | {name: table.numbers(name) for name in _not_replaced(measured, extra)} | extra
    )


def read_frame_metrics(folder: StudyFolder) -> pd.DataFrame:
    if not folder.frame_metrics.exists():
        return pd.DataFrame()
    table = read_own_table(folder.frame_metrics)
    return pd.DataFrame(
        {name: table.text(name) if name in LABELS else table.numbers(name) for name in table.header}
    )


def metric_directions(metrics: pd.DataFrame, config: StudyConfig) -> dict[str, bool]:
    """Whether higher is better, for each metric of `read_metrics`."""
    lower = set(map(name_key, config.analysis.lower_is_better))
    known = {name: find_metric(name) for name in metrics.columns if name not in LABELS + QUANTITIES}
    return {
        name: name_key(name) not in lower and (metric is None or metric.higher_is_better)
        for name, metric in known.items()
    }


def _is_measured(column: str) -> bool:
    metric = find_metric(column)
    return metric is not None and metric.key == column


def _not_replaced(columns: list[str], extra: Iterable[str]) -> list[str]:
    """Someone who brings the values of the authors' own PCQM program means those to be used."""
    return [name for name in columns if name_key(name) not in map(name_key, extra)]


def _extra_columns(folder: StudyFolder, config: StudyConfig, names: list[Names]) -> dict[str, list[float]]:
    """The user's own metrics, with a value for each of `names`."""
    typed = config.analysis.extra_metrics
    columns = _read_extra(folder, typed, names) if typed else {}
    for name in config.analysis.lower_is_better:
        if name_key(name) not in map(name_key, columns):
            raise PointjuryError(
                f"{folder.config}: lower_is_better names '{name}', which is not a column of extra_metrics. "
                "Correct or remove it."
            )
    return columns


def _read_extra(folder: StudyFolder, typed: str, names: list[Names]) -> dict[str, list[float]]:
    table = read_table(folder.extra_metrics(typed), expect=LABELS[:2])
    wanted = [(label_key(source), label_key(condition)) for source, condition in names]
    known, rows = set(wanted), {}
    sources, conditions = table.text("source", required=True), table.text("condition", required=True)
    for row, (source, condition) in enumerate(zip(sources, conditions, strict=True)):
        key = label_key(source), label_key(condition)
        if key in rows:
            raise table.error(row, f"'{condition}' of '{source}' is listed twice. Keep one row.")
        if key not in known and key[1] != REFERENCE:
            raise table.error(
                row,
                f"the study has no '{condition}' of '{source}'; its names are like '{names[0][1]}' of "
                f"'{names[0][0]}'. Correct or remove the row.",
            )
        rows[key] = row
    columns = {}
    for name in table.header:
        if not name or name_key(name) in LABELS + QUANTITIES or not table.is_numeric(name):
            continue
        if name_key(name) in (metric.key for metric in BUILT_IN):
            raise PointjuryError(f"{table.path}: pointjury measures '{name}' itself. Rename that column.")
        values = table.numbers(name)
        columns[name] = [values[rows[key]] if key in rows else math.nan for key in wanted]
    if not columns:
        raise PointjuryError(f"{table.path} has no column of numbers. Add one for each of your metrics.")
    return columns
