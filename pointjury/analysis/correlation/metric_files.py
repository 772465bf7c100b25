"""Correlating the columns of other people's tables of scores and metrics."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pointjury.analysis.correlation import Correlations, Protocol, correlate
from pointjury.analysis.formats.common import is_simulated
from pointjury.analysis.rankings import REFERENCE
from pointjury.analysis.scores import ITEM_BLANKS
from pointjury.errors import PointjuryError
from pointjury.numerals import MISSING
from pointjury.tables import Table, label_key, name_key, read_table

# Numbers that name a row, or that come with a fit's score, are not metrics unless they are asked for.
_IDENTIFIERS = {"id", "source", "condition", "stimulus", "content", "group", "criterion", "item", "name"}
_NOT_METRICS = {*_IDENTIFIERS, "peak", "note", "error", "label", "codec"}
_SPREAD = re.compile(r"(d?mos_?)?(ci|ci_?95|std|sd)")
_OF_A_FIT = {*ITEM_BLANKS, "scale", "general_low", "general_high", "jod", "jod_low", "jod_high"}
_OF_VOTES = {"n", "votes", "mos", "se", "low", "high", "dmos", "dmos_low", "dmos_high", "score", "scale"}
_OWN_COLUMNS = {  # By the columns that mark a table of `fit`, of `mos` and of `metrics`.
    ("log_worth",): _OF_A_FIT,
    ("mos", "low", "high"): _OF_VOTES,
    ("reference", "decoded"): {"points", "frames", "notes", "normals", "bitstream"},
}
_INTERVAL_ENDS = {"mos": ("low", "high"), "dmos": ("dmos_low", "dmos_high")}

# A metric may have any name, so the other columns get names that no table would use.
SCORE, HALF_WIDTH, SOURCE, GROUP = " score", " half-width", " source", " group"
CRITERION, KIND = " criterion", " kind"


@dataclass
class MetricTable:
    """Scores and metrics with one row per stimulus, as read from files."""

    path: Path
    score: str  # The name that the file has for SCORE.
    frame: pd.DataFrame  # The metrics and SCORE, and those of the other named columns that the files give.
    metrics: list[str]
    kind: str  # What the column KIND tells apart, such as `codec`.
    shared_scale: bool  # Scores compare across sources, which Plackett-Luce scores do not.
    simulated: bool
    notes: list[str]  # Sentences on how the files were read.

    def correlate(
        self, by: str | None, directions: Mapping[str, bool] | None, protocol: Protocol, seed: int
    ) -> Correlations:
        known = {name_key(name): higher for name, higher in (directions or {}).items()}
        return correlate(
            self.frame,
            SCORE,
            self.metrics,
            source=SOURCE if SOURCE in self.frame else None,
            by=by if by in self.frame else None,
            directions={name: known.get(name_key(name)) for name in self.metrics},
            half_width=HALF_WIDTH if HALF_WIDTH in self.frame else None,
            protocol=protocol,
            seed=seed,
        )


def correlate_files(
    path: str | PathLike[str],
    metrics_path: str | PathLike[str] | None = None,
    *,
    directions: Mapping[str, bool] | None = None,
    protocol: Protocol = Protocol(),  # noqa: B008 (it is frozen)
    seed: int = 0,
    **columns: Any,
) -> tuple[Correlations, list[str]]:
    """Correlate a table's `score` with its metrics, and give sentences on how the files were read.

    `columns` are the keywords of `read_metric_table`: score, metrics, source, by, on, half_width,
    keep_references, min_score and max_score. The others are those of `correlate`.
    """
    table = read_metric_table(path, metrics_path, **columns)
    return table.correlate(GROUP, directions, protocol, seed), table.notes


def read_metric_table(
    path: str | PathLike[str],
    metrics_path: str | PathLike[str] | None = None,
    *,
    score: str,
    metrics: Sequence[str] = (),
    source: str | None = None,
    by: Sequence[str] = (),
    on: Sequence[str] = (),
    half_width: str | None = None,
    keep_references: bool = False,
    min_score: float | None = None,
    max_score: float | None = None,
) -> MetricTable:
    """Read the column `score`, and `metrics`: by default every other column of numbers.

    A second table of metrics is matched to the first by the columns `on`, by default those that both have
    and that name things. `source`, `by` and `half_width` name columns as in `correlate`. Hidden references,
    and scores outside `min_score` to `max_score`, are left out.
    """
    expect = [name for name in (score, *metrics, source, *by, *on, half_width) if name]
    tables = [read_table(file, expect=expect) for file in (path, metrics_path) if file is not None]
    for table in tables:
        table.require_rows("rows")
    notes = [f"{table.path}: {note}" for table in tables for note in table.notes]
    if len(tables) == 2 and all(table.has("source") for table in tables):
        tables[0] = _without_unknown_source(tables[0])
    first, last = tables[0], tables[-1]
    shared_scale = not (first.has("log_worth") and name_key(score) in _OF_A_FIT)
    if not shared_scale and not source and first.has("source"):
        source = "source"  # Pooling alone would mix the sources' scales.
    labels = [name for name in (source, *by) if name]
    keys = [] if last is first else list(on) or _shared_labels(first, last, labels)
    match = np.arange(len(first)) if last is first else _match(first, last, keys, notes)

    # A row without a match has -1, which picks the blank that is appended here.
    def numbers(name: str, tables: list[Table]) -> np.ndarray:
        table = next((table for table in tables if table.has(name)), tables[0])
        values = np.array(table.numbers(name))
        return values if table is first else np.append(values, np.nan)[match]

    def text(name: str, required: bool = True) -> np.ndarray:
        if first.has(name) or not last.has(name):
            return np.array(first.labels(name, required=required), object)
        return np.array([*last.labels(name, required=required), "(no metrics)"], object)[match]

    taken = {name_key(name) for name in (score, half_width, *labels, *keys) if name}
    names = list(dict.fromkeys(metrics)) or _numeric_columns(last, taken)
    frame = pd.DataFrame({name: numbers(name, tables[::-1]) for name in names})
    frame[SCORE] = numbers(score, tables)
    if np.isinf(frame[SCORE]).any():
        raise first.error(int(np.isinf(frame[SCORE]).argmax()), f"'{score}' is infinite. Leave it blank.")
    if half_width:
        frame[HALF_WIDTH] = numbers(half_width, tables)
        if (frame[HALF_WIDTH] < 0).any():
            raise PointjuryError(f"'{half_width}' has a value below 0. Name the column of half-widths.")
    elif (ends := _INTERVAL_ENDS.get(name_key(score))) and first.has(*ends):
        frame[HALF_WIDTH] = (numbers(ends[1], tables) - numbers(ends[0], tables)) / 2
        notes.append(f"The scores' intervals are taken from '{ends[0]}' and '{ends[1]}'.")
    if first.has("criterion") and len(set(text("criterion"))) > 1:
        frame[CRITERION] = text("criterion")
        if not by:
            by = ["criterion"]
            notes.append("Each criterion is correlated apart. Choose other groups with --by.")
    if by:
        frame[GROUP] = ["/".join(cells) for cells in zip(*map(text, by), strict=True)]
    if kinds := [name for name in by if name_key(name) != "criterion"] or _codec_column(tables):
        frame[KIND] = ["/".join(cells) for cells in zip(*(text(name, False) for name in kinds), strict=True)]
    if source:
        # A score belongs to the scale of one fit, so one source's criteria and scales stay apart too.
        scale = [source, *(name for name in ("criterion", "scale") if first.has(name, "log_worth"))]
        frame[SOURCE] = ["\n".join(cells) for cells in zip(*map(text, scale), strict=True)]
    elif first.has("source"):
        notes.append("The rows are pooled. For agreement within each source, add --source source.")
    if not keep_references and first.has("condition"):
        hidden = np.array([cell.casefold() == REFERENCE for cell in first.text("condition")])
        if hidden.any():
            frame = frame[~hidden]
            notes.append(f"{hidden.sum()} hidden references were left out. --keep-references keeps them.")

    if min_score is not None or max_score is not None:
        low, high = -np.inf if min_score is None else min_score, np.inf if max_score is None else max_score
        kept = frame[SCORE].between(low, high)
        if not kept.any():
            raise PointjuryError(f"No '{score}' of {first.path} lies from {low:g} to {high:g}.")
        frame = frame[kept]
        notes.append(f"Only the {kept.sum()} of {len(kept)} scores from {low:g} to {high:g} are used.")
    kind = " and ".join(kinds)
    return MetricTable(first.path, score, frame, names, kind, shared_scale, is_simulated(first), notes)


def _without_unknown_source(scores: Table) -> Table:
    """`mos` gives the source `all` to votes that name none. The table of metrics then has the sources."""
    if set(scores.text("source")) != {"all"}:
        return scores
    column = scores.position("source")
    return replace(scores, header=["" if i == column else name for i, name in enumerate(scores.header)])


def _codec_column(tables: list[Table]) -> list[str]:
    return [name for name in ("codec", "codec_id") if any(table.has(name) for table in tables)][:1]


def _numeric_columns(table: Table, taken: set[str]) -> list[str]:
    taken = taken | _NOT_METRICS
    for marks, own_columns in _OWN_COLUMNS.items():
        if table.has(*marks):
            taken |= own_columns
    if table.has("reference", "decoded"):  # `metrics` leaves blank what cannot apply, such as colour or bpp.
        taken |= {name_key(name) for name in table.header if name and not any(table.text(name))}
    names = [
        name
        for name in table.header
        if name and name_key(name) not in taken and not _SPREAD.fullmatch(name_key(name))
        if table.is_numeric(name) or all(cell.casefold() in MISSING for cell in table.text(name))
    ]
    if not names:
        raise PointjuryError(f"{table.path} has no column of metrics. Add one, or name it with --metrics.")
    return names


def _shared_labels(first: Table, second: Table, labels: list[str]) -> list[str]:
    named = _IDENTIFIERS | set(map(name_key, labels))
    keys = [
        name
        for name in first.header
        if name and second.has(name) and name_key(name) != "note"
        if name_key(name) in named or (any(first.text(name)) and not first.is_numeric(name))
    ]
    if not keys:
        for table in (first, second):
            if unnamed := [i for i, name in enumerate(table.header) if not name and any(table.text(i))]:
                raise PointjuryError(
                    f"{table.path}: the column that holds {max(table.text(unnamed[0]))!r:.60} has no name."
                    " Head the columns that name the stimuli alike in both tables."
                )
        raise PointjuryError(
            f"{first.path} and {second.path} share no column that names the stimuli."
            " Give both a `source` and a `condition` column, or name the shared columns with --on."
        )
    return keys


def _match(first: Table, second: Table, keys: list[str], notes: list[str]) -> np.ndarray:
    """For each row of the first table, the row of the second with the same keys, or -1."""

    def identities(table: Table) -> list[tuple[str, ...]]:
        return list(zip(*(map(label_key, table.text(key)) for key in keys), strict=True))

    def example(table: Table, row: int) -> str:
        return ", ".join(f"{table.text(key)[row]!r:.60}" for key in keys)

    rows: dict[tuple[str, ...], int] = {}
    for row, identity in enumerate(identities(second)):
        if rows.setdefault(identity, row) != row:
            raise second.error(
                row,
                f"an earlier row has the same {' and '.join(keys)} ({', '.join(identity)})."
                " Remove one, or name the columns that tell them apart with --on.",
            )
    match = np.array([rows.get(identity, -1) for identity in identities(first)])
    if (match < 0).all():
        raise PointjuryError(
            f"No row of {first.path} has the same {' and '.join(keys)} as a row of {second.path}:"
            f" one has {example(first, 0)}, and the other {example(second, 0)}."
            " Spell the names alike, or choose the columns with --on."
        )
    notes.append(
        f"{(match >= 0).sum()} of {len(match)} rows of {first.path} were matched by {', '.join(keys)}."
    )
    if (match < 0).any():
        notes.append(f"The first without a match is {example(first, int(match.argmin()))}.")
    return match
