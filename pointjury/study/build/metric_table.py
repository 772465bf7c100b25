"""build/metrics.csv: a row a stimulus, with its bitrate, every metric and the user's own columns."""

import math
from typing import TYPE_CHECKING

from pointjury.errors import PointjuryError
from pointjury.metrics.registry import declared_metrics
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.manifest import REFERENCE
from pointjury.study.build.measuring import Names, StudyMetrics
from pointjury.study.config.stimuli import Source
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.folder import StudyFolder
from pointjury.tables import name_key, read_table, write_rows

if TYPE_CHECKING:
    import pandas as pd

LABELS = ("source", "condition", "group", "codec")
FACTS = ("points", "bpp", "peak")


def bitrates(source: Source, reference_points: int, inputs: Inputs) -> dict[str, float]:
    """Bits per reference point of each condition that has a bitstream or a stated rate."""
    rates = {}
    for stimulus in source.stimuli:
        if stimulus.bitstream:
            rate = rates[stimulus.condition] = 8 * inputs.known(stimulus.bitstream).stat[0] / reference_points
            if stimulus.bpp and not math.isclose(stimulus.bpp, rate, rel_tol=0.02, abs_tol=0.005):
                raise PointjuryError(
                    f"{inputs.folder.stimuli}: '{stimulus.condition}' of '{source.name}' has bpp "
                    f"{stimulus.bpp:g}, but its bitstream gives {rate:.4g}. Empty the cell that is wrong."
                )
        elif stimulus.bpp:
            rates[stimulus.condition] = stimulus.bpp
    return rates


def write_metrics(folder: StudyFolder, config: StudyConfig, measured: StudyMetrics) -> None:
    values, rows = measured.values(), []
    for source in measured.manifest.sources:
        for stimulus in source.stimuli:
            labels = dict(
                zip(LABELS, (source.name, stimulus.condition, source.group, stimulus.codec), strict=True)
            )
            rows.append({**labels, **(values[source.name, stimulus.condition] or {}), "bpp": stimulus.bpp})
    extra = _extra_columns(folder, config, [(str(row["source"]), str(row["condition"])) for row in rows])
    for name, column in extra.items():
        for row, value in zip(rows, column, strict=True):
            row[name] = value
    write_rows(folder.metrics, [*_own_columns(), *extra], rows)


def read_metrics(folder: StudyFolder, config: StudyConfig) -> "pd.DataFrame":
    """The built table, with the user's own columns as their file has them now."""
    import pandas as pd

    table = read_table(folder.metrics, expect=LABELS)
    own = [name for name in _own_columns() if table.has(name)]
    columns = {name: table.text(name) if name in LABELS else table.numbers(name) for name in own}
    names = list(zip(table.text("source"), table.text("condition"), strict=True))
    return pd.DataFrame({**columns, **_extra_columns(folder, config, names)})


def metric_directions(metrics: "pd.DataFrame", config: StudyConfig) -> dict[str, bool]:
    """Whether higher is better, for each metric of `read_metrics`."""
    declared = {metric.key: metric.higher_is_better for metric in declared_metrics()}
    lower = set(map(name_key, config.analysis.lower_is_better))
    return {
        name: declared.get(name, name_key(name) not in lower)
        for name in metrics.columns
        if name not in LABELS + FACTS
    }


def _own_columns() -> list[str]:
    return [*LABELS, *FACTS, *(metric.key for metric in declared_metrics())]


def _extra_columns(folder: StudyFolder, config: StudyConfig, names: list[Names]) -> dict[str, list[float]]:
    columns = (
        _read_extra(folder, config.analysis.extra_metrics, names) if config.analysis.extra_metrics else {}
    )
    for name in config.analysis.lower_is_better:
        if name_key(name) not in map(name_key, columns):
            raise PointjuryError(
                f"{folder.config}: lower_is_better names '{name}', which is not a column of extra_metrics. "
                "Correct or remove it."
            )
    return columns


def _read_extra(folder: StudyFolder, typed: str, names: list[Names]) -> dict[str, list[float]]:
    table = read_table(folder.extra_metrics(typed), expect=LABELS[:2])
    wanted = [(source.casefold(), condition.casefold()) for source, condition in names]
    known, rows = set(wanted), {}
    typed_names = zip(
        table.text("source", required=True), table.text("condition", required=True), strict=True
    )
    for row, (source, condition) in enumerate(typed_names):
        key = source.casefold(), condition.casefold()
        if key in rows:
            raise table.error(row, f"'{condition}' of '{source}' is listed twice. Keep one row.")
        if key not in known and key[1] != REFERENCE:
            raise table.error(
                row, f"the study has no '{condition}' of '{source}'. Correct or remove the row."
            )
        rows[key] = row
    columns = {}
    for name in table.header:
        if not name or name_key(name) in LABELS + FACTS or not table.is_numeric(name):
            continue
        if name_key(name) in _own_columns():
            raise PointjuryError(f"{table.path}: pointjury measures '{name}' itself. Rename that column.")
        values = table.numbers(name)
        columns[name] = [values[rows[key]] if key in rows else math.nan for key in wanted]
    if not columns:
        raise PointjuryError(f"{table.path} has no column of numbers. Add one for each of your metrics.")
    return columns
