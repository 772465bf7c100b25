"""Correlating the columns of other people's tables of scores and metrics."""

from collections.abc import Mapping, Sequence
from os import PathLike

import numpy as np
import pandas as pd

from pointjury.analysis.correlation.correlate import Correlations, Protocol, correlate
from pointjury.analysis.rankings import REFERENCE
from pointjury.analysis.scores import ITEM_BLANKS
from pointjury.errors import PointjuryError
from pointjury.numerals import MISSING
from pointjury.tables import Table, label_key, name_key, read_table

# Numbers that name a row, or that come with a fit's score, are not metrics unless they are asked for.
_IDENTIFIERS = {"id", "source", "condition", "stimulus", "content", "group", "criterion", "item", "name"}
_NOT_METRICS = {*_IDENTIFIERS, "peak"}
_OF_A_FIT = {*ITEM_BLANKS, "scale", "general_low", "general_high"}


def correlate_files(
    path: str | PathLike[str],
    metrics_path: str | PathLike[str] | None = None,
    *,
    score: str,
    metrics: Sequence[str] = (),
    source: str | None = None,
    by: Sequence[str] = (),
    on: Sequence[str] = (),
    half_width: str | None = None,
    directions: Mapping[str, bool] | None = None,
    keep_references: bool = False,
    protocol: Protocol = Protocol(),  # noqa: B008 (it is frozen)
    seed: int = 0,
) -> tuple[Correlations, list[str]]:
    """Correlate a table's `score` with its `metrics` (by default every other column of numbers).

    A second table of metrics is matched to the first by the columns `on`, by default those that both
    have and that name things. Also gives sentences on how the files were read.
    """
    expect = [name for name in (score, *metrics, source, *by, *on, half_width) if name]
    tables = [read_table(file, expect=expect) for file in (path, metrics_path) if file is not None]
    for table in tables:
        if not len(table):
            raise PointjuryError(
                f"{table.path} has column names but no rows. Check that it is the right file."
            )
    notes = [f"{table.path}: {note}" for table in tables for note in table.notes]
    first, last = tables[0], tables[-1]
    labels = [name for name in (source, *by) if name]
    keys = [] if last is first else list(on) or _shared_labels(first, last, labels)
    match = np.arange(len(first)) if last is first else _match(first, last, keys, notes)

    def numbers(name: str, tables: list[Table]) -> np.ndarray:
        table = next((table for table in tables if table.has(name)), tables[0])
        values = np.array(table.numbers(name))
        return values if table is first else np.append(values, np.nan)[match]

    def text(name: str) -> np.ndarray:
        if first.has(name) or not last.has(name):
            return np.array(first.labels(name, required=True), object)
        return np.array([*last.labels(name, required=True), "(no metrics)"], object)[match]

    taken = _NOT_METRICS | {name_key(name) for name in (score, half_width, *labels, *keys) if name}
    if last.has("log_worth"):
        taken |= set(map(name_key, _OF_A_FIT))
    names = list(dict.fromkeys(metrics)) or _numeric_columns(last, taken)
    frame = pd.DataFrame({name: numbers(name, tables[::-1]) for name in names})
    frame[" score"] = numbers(score, tables)
    if np.isinf(frame[" score"]).any():
        raise first.error(int(np.isinf(frame[" score"]).argmax()), f"'{score}' is infinite. Leave it blank.")
    if half_width:
        frame[" width"] = numbers(half_width, tables)
    if not by and first.has("criterion") and len(set(text("criterion"))) > 1:
        by = ["criterion"]
        notes.append("Each criterion is correlated apart. Choose other groups with --by.")
    if by:
        frame[" group"] = ["/".join(cells) for cells in zip(*map(text, by), strict=True)]
    if source:
        # A score belongs to the scale of one fit, so one source's criteria and scales stay apart too.
        scale = [source, *(name for name in ("criterion", "scale") if first.has(name, "log_worth"))]
        frame[" source"] = ["\n".join(cells) for cells in zip(*map(text, scale), strict=True)]
    elif first.has("source"):
        notes.append("The rows are pooled. For agreement within each source, add --source source.")
    if not keep_references and first.has("condition"):
        hidden = np.array([cell.casefold() == REFERENCE for cell in first.text("condition")])
        if hidden.any():
            frame = frame[~hidden]
            notes.append(f"{hidden.sum()} hidden references were left out. --keep-references keeps them.")

    known = {name_key(name): higher for name, higher in (directions or {}).items()}
    found = correlate(
        frame,
        " score",
        names,
        source=" source" if source else None,
        by=" group" if by else None,
        directions={name: known.get(name_key(name)) for name in names},
        half_width=" width" if half_width else None,
        protocol=protocol,
        seed=seed,
    )
    return found, notes


def _numeric_columns(table: Table, taken: set[str]) -> list[str]:
    names = [
        name
        for name in table.header
        if name and name_key(name) not in taken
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
        return ", ".join(f"{table.rows[row][table.position(key)]!r:.60}" for key in keys)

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
