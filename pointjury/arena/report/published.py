"""Other people's rate points, read from a table and set beside the arena's own."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from pointjury import limits
from pointjury.errors import PointjuryError
from pointjury.metrics.registry import find_metric
from pointjury.report import cells
from pointjury.tables import Table, label_key, name_key, read_table

SUFFIX = " (published)"
NAMES = ("source", "cloud", "sequence")  # Of the column that names the cloud.


def read_published(path: Path, done: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Rows like the finished jobs `done`, for the clouds that they share, and warnings for the reader."""
    table = read_table(path, expect=("source", "cloud", "codec", "bpp"))
    if not len(table):
        raise PointjuryError(f"{path} has no rate points. Add a row for each, below the column names.")
    source = table.find(*NAMES)
    points = pd.DataFrame({"typed": table.labels("source" if source is None else source, required=True)})
    points["codec"] = [name + SUFFIX for name in table.labels("codec", required=True)]
    points["bpp"] = table.numbers("bpp", required=True)
    if (wrong := ~points.bpp.between(1e-12, 1e12)).any():
        raise table.error(int(wrong.argmax()), "the rate must be a number above zero. Correct it.")
    metrics = _metric_columns(table, done)
    parts = {name: name for name in ("geometry_bpp", "colour_bpp") if table.has(name)}
    points = points.assign(**{key: table.numbers(column) for key, column in (metrics | parts).items()})
    points["source"] = _match(table, points.typed.tolist(), done.source.unique().tolist())
    warnings = [
        f"The points of {cells.listed(points.codec.unique())} are as {path.name} states them. They compare "
        "fairly only if they used the same references and peak, and their rates count colour as these do."
    ]
    used = {*map(name_key, metrics.values()), *parts, *NAMES, "codec", "bpp"}
    numeric = [name for position, name in enumerate(table.header) if name and table.is_numeric(position)]
    if unused := [name for name in numeric if name_key(name) not in used]:
        warnings.append(f"{path.name} has columns that name no metric of this arena: {cells.listed(unused)}.")
    if len(unknown := points.typed[points.source.isna()].unique()):
        warnings.append(
            f"{path.name} has points for clouds that are not here: {cells.listed(unknown, 6)}. "
            f"The clouds here have names such as {done.source.iloc[0]}."
        )
    if points.source.isna().all():
        return done.iloc[:0], warnings[1:]
    points = points.dropna(subset="source").sort_values("bpp", kind="stable")
    rates = points.groupby(["codec", "source"]).cumcount() + 1
    if points.codec.nunique() > limits.PUBLISHED_CODECS or rates.max() > limits.PUBLISHED_RATES:
        raise PointjuryError(
            f"{path} is over the limit of {limits.PUBLISHED_CODECS} codecs, with {limits.PUBLISHED_RATES} "
            "rates for each cloud. Keep the curves that you compare, and put no rate in a codec's name."
        )
    points["condition"] = points.codec + "@r" + rates.astype(str)
    facts = done.groupby("source")[["group", "colour", "frames"]].first()
    return points.drop(columns="typed").join(facts, on="source"), warnings


def _metric_columns(table: Table, done: pd.DataFrame) -> dict[str, str]:
    """The column of each metric that the arena has too, by the metric's key."""
    columns: dict[str, str] = {}
    for column in table.header:
        if (key := _metric_key(column)) and key in done and columns.setdefault(key, column) != column:
            raise PointjuryError(f"{table.path}: '{columns[key]}' and '{column}' are both {key}. Rename one.")
    if not columns:
        raise PointjuryError(
            f"{table.path} has no column of a metric. Name one as in results.csv, such as d1_psnr."
        )
    return columns


def _metric_key(header: str) -> str | None:
    """Papers head their columns "D1", "D1 PSNR" or "Y-PSNR (dB)"."""
    name = re.sub(r"[,(\[_]+d_?b[)\]]?$", "", name_key(header))
    metric = find_metric(name) or find_metric(f"{name} psnr")
    return metric.key if metric else None


def _match(table: Table, typed: Sequence[str], sources: list[str]) -> list[str | None]:
    """The arena's source for each row. A name may leave out its folders, or add its ending."""
    by_name: dict[str, set[str]] = {}
    for source in sources:
        for name in (source, source.rpartition("/")[2]):
            by_name.setdefault(label_key(name), set()).add(source)
    found = [by_name.get(label_key(name.removesuffix(".ply")), set()) for name in typed]
    for row, candidates in enumerate(found):
        if len(candidates) > 1:
            raise table.error(row, f"'{typed[row]}' could be {' or '.join(sorted(candidates))}. Write which.")
    return [min(candidates, default=None) for candidates in found]
