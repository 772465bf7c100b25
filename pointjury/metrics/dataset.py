"""Measuring a whole data set, from a table with a row for each decoded cloud."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from pointjury import limits
from pointjury.clouds.sequence import FRAME_RATE
from pointjury.cluster import map_on_cluster
from pointjury.errors import PointjuryError
from pointjury.metrics.batch import Batch, Decoded, Outcome, Settings, Source, count_pairs, measure_batches
from pointjury.metrics.cache import MetricCache
from pointjury.metrics.outputs import check_outputs
from pointjury.metrics.peaks import differing_peaks
from pointjury.metrics.registry import Selection, select_metrics
from pointjury.progress import progress_bar
from pointjury.tables import Table, name_key, read_table, write_rows

REQUIRED = ("reference", "decoded")
PATHS = (*REQUIRED, "normals", "bitstream")
STATED = ("peak", "bpp")  # A filled cell of these is kept, and an empty one gets the measured value.


@dataclass(frozen=True)
class MeasuredTable:
    """What `measure_table` wrote. `errors` name the rows that were skipped, and `notes` all else to know."""

    rows: list[dict[str, Any]]
    errors: list[str]
    notes: list[str]


def measure_table(
    table: str | Path,
    output: str | Path,
    *,
    metrics: Selection = None,
    peak: float | None = None,
    views: bool = True,
    up: str = "y",
    every: int = 1,
    frame_rate: float = FRAME_RATE,
    per_frame: str | Path | None = None,
    scheduler: str | None = None,
) -> MeasuredTable:
    """Write `table` to the CSV file `output`, with the metrics of each row's `reference` and `decoded`.

    Values are kept in a folder beside `output`, so a second run computes only what is missing. The columns
    `peak` and `up` override the arguments. `per_frame` is a CSV file for each frame's values, and `scheduler`
    is the address of a Dask scheduler.
    """
    listed, output = read_table(table, expect=REQUIRED), Path(output)
    _check_request(listed, output, per_frame)
    cache = MetricCache(output.resolve().with_suffix(".cache"))
    settings = Settings(select_metrics(metrics, views=views), every, frame_rate, cache)
    cells, outcomes = _cells(listed), {}
    sources: dict[Source, dict[int, Decoded]] = defaultdict(dict)
    for row in range(len(listed)):
        try:
            source, decoded = _pair(listed, cells, row, Source(Path(), None, peak, up))
            sources[source][row] = decoded
        except PointjuryError as error:
            outcomes[row] = Outcome(error=str(error))
    batches = [Batch(source, list(decoded.values())) for source, decoded in sources.items()]
    cache.folder.mkdir(parents=True, exist_ok=True)
    with progress_bar("Measuring", count_pairs(batches, every)) as advance:
        if scheduler:
            found = _on_cluster(batches, settings, scheduler, advance)
        else:
            found = measure_batches(batches, settings, advance)
    for rows, measured in zip(sources.values(), found, strict=True):
        outcomes.update(zip(rows, measured, strict=True))
    ordered = [outcomes[row] for row in range(len(listed))]
    errors = [str(listed.error(row, outcome.error)) for row, outcome in enumerate(ordered) if outcome.error]
    if len(errors) == len(listed):
        raise PointjuryError("\n".join([f"No row of {listed.path} could be measured.", *errors[:10]]))
    notes = [*listed.notes, *(text for outcome in ordered for text in outcome.notes)]
    notes += _peak_warnings(listed, sources, ordered)
    written, frames = _output_rows(listed, ordered, notes.append)
    write_rows(output, list(written[0]), written)
    if per_frame:
        write_rows(per_frame, list(frames[0]), frames)
    return MeasuredTable(written, errors, list(dict.fromkeys(notes)))


def _check_request(listed: Table, output: Path, per_frame: str | Path | None) -> None:
    """Before the work, which may take hours."""
    check_outputs(output, per_frame, table=listed.path)
    if not len(listed):
        raise PointjuryError(f"{listed.path} has no rows. Add one for each decoded cloud.")
    if len(listed) > limits.MEASURED_ROWS:
        raise PointjuryError(f"{listed.path} is over the limit of {limits.MEASURED_ROWS:,} rows. Split it.")


def _cells(listed: Table) -> dict[str, list[Any]]:
    cells: dict[str, list[Any]] = {
        name: listed.text(name) if name in REQUIRED or listed.has(name) else [""] * len(listed)
        for name in (*PATHS, "up")
    }
    return cells | {"peak": listed.numbers("peak") if listed.has("peak") else [math.nan] * len(listed)}


def _pair(listed: Table, cells: dict[str, list[Any]], row: int, usual: Source) -> tuple[Source, Decoded]:
    """Paths start at the table's folder. Either kind of slash parts them, as tables travel.

    Links are not followed, since a link's own name gives the format and the bitstream beside it.
    """
    paths = {
        name: (listed.path.parent / Path(cells[name][row].replace("\\", "/")).expanduser()).absolute()
        for name in PATHS
        if cells[name][row]
    }
    for name in REQUIRED:
        if name not in paths:
            raise PointjuryError(f"'{name}' is empty.")
    peak = usual.peak if math.isnan(cells["peak"][row]) else cells["peak"][row]
    source = Source(paths["reference"], paths.get("normals"), peak, cells["up"][row].lower() or usual.up)
    return source, Decoded(paths["decoded"], paths.get("bitstream"))


def _on_cluster(
    batches: list[Batch], settings: Settings, address: str, advance: Callable[[], None]
) -> list[list[Outcome]]:
    found = {}
    for batch, outcomes in map_on_cluster(partial(_on_worker, settings), batches, address):
        died = Outcome(error="every worker that measured it died.")
        found[batch.source] = outcomes or [died] * len(batch.decoded)
        for _ in range(count_pairs([batch], settings.every)):
            advance()
    return [found[batch.source] for batch in batches]


def _on_worker(settings: Settings, batch: Batch) -> list[Outcome]:
    if settings.cache and not settings.cache.folder.is_dir():
        raise PointjuryError(f"A Dask worker cannot see {settings.cache.folder}. Use storage that all share.")
    return measure_batches([batch], settings)[0]


def _peak_warnings(listed: Table, sources: dict[Source, dict], outcomes: list[Outcome]) -> list[str]:
    groups = listed.labels("group") if listed.has("group") else [""] * len(listed)
    typed, peaks = listed.text("reference"), defaultdict[str, dict[str, float]](dict)
    inferred = (row for source, rows in sources.items() if source.peak is None for row in rows)
    for row in inferred:
        if outcomes[row].values:
            peaks[groups[row]][typed[row]] = outcomes[row].values["peak"]
    return [warning for group in peaks.values() if (warning := differing_peaks(group))]


def _output_rows(listed: Table, outcomes: list[Outcome], note: Callable[[str], None]) -> tuple[list, list]:
    """The rows for each decoded cloud, and those for each frame, with the table's own columns first."""
    longest = max((outcome.values for outcome in outcomes), key=len)  # A sequence's have two more keys.
    kept = _kept_columns(listed, [*longest, "notes", "error"], note)
    rows, frames = [], []
    for row, outcome in enumerate(outcomes):
        own = {name: column[row] for name, column in kept.items()}
        measured = {key: outcome.values.get(key, math.nan) for key in longest if own.get(key, "") == ""}
        notes = outcome.values.explain()
        if outcome.values.misplaced:
            notes.insert(0, f"The decoded cloud {outcome.values.misplaced}")
        rows.append(own | measured | {"notes": " ".join(notes), "error": outcome.error})
        frames += [own | frame for frame in outcome.frames if not outcome.error]
    return rows, frames


def _kept_columns(listed: Table, added: list[str], note: Callable[[str], None]) -> dict[str, list[Any]]:
    """The table's own columns as they were typed, but with decimal points, and under names that are free."""
    kept: dict[str, list[Any]] = {}
    taken = set(map(name_key, added))
    for position, typed in enumerate(listed.header):
        cells, name = listed.text(position), typed
        if not typed and not any(cells):
            continue
        if name_key(typed) in STATED:
            name = name_key(typed)
        while name in kept or not name or (name not in STATED and name_key(name) in taken):
            name = f"given_{name or position + 1}"
        if typed and name.startswith("given_") and name != typed:
            note(f"The table's own column '{typed}' is kept as '{name}'.")
        kept[name] = cells
        if name in STATED or (listed.is_numeric(position) and any("," in cell for cell in cells)):
            kept[name] = ["" if math.isnan(number) else number for number in listed.numbers(position)]
    return kept
