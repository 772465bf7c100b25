"""The results of an arena: a row a job in results.db, and a copy of the current rows in results.csv."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import sqlite_utils

from pointjury.analysis.rate_points import output_fault
from pointjury.errors import PointjuryError
from pointjury.metrics.registry import Metric
from pointjury.tables import write_rows

CODING = {
    "parameter": str,
    "colour_options": str,
    "bpp": float,
    "geometry_bpp": float,
    "colour_bpp": float,
    "miss": float,
    "on_target": int,
    "encodes": int,
    "bytes": int,
    "reference_points": int,
    "frames": int,
    "colour": str,
    "encode_seconds": float,
    "decode_seconds": float,
    "encode_cpu_seconds": float,
    "decode_cpu_seconds": float,
    "encode_memory_mb": float,
    "decode_memory_mb": float,
    "decoded": str,
    "bitstream": str,
}
COLUMNS = {
    **dict.fromkeys(["source", "group", "codec", "condition", "status", "fault"], str),
    "target_bpp": float,
    **CODING,
    **dict.fromkeys(["reference", "up", "error", "log"], str),
    "points": int,
    "peak": float,
    "frame_rate": float,
    "mbit_s": float,
}
# `current` is 0 for a job that is stale or no longer asked for. It is kept in case the settings revert.
BOOKKEEPING = {
    "current": int,
    **dict.fromkeys(["cloud_stamp", "cloud_digest", "coding_key", "code_key", "measure_key"], str),
}


class Record(NamedTuple):
    """What is needed to tell whether a job must run again."""

    id: int
    status: str
    current: int
    group: str
    reference: str
    decoded: str
    bitstream: str
    colour: str
    frames: int | None
    cloud_stamp: str
    cloud_digest: str
    coding_key: str
    code_key: str | None  # A row of format version 1 has none, until a run finds it still right.
    measure_key: str


class Store:
    def __init__(self, output: Path, db: sqlite_utils.Database, metrics: Iterable[Metric]) -> None:
        self.output, self.db = output, db
        self.columns = COLUMNS | {metric.key: float for metric in metrics}
        self.jobs = db.table("jobs")

    def prepare(self) -> None:
        """Make the table, and a column for each metric that has been installed since."""
        wanted = self.columns | BOOKKEEPING
        self.jobs.create(wanted, pk=("source", "condition"), if_not_exists=True)
        present = self.jobs.columns_dict
        for name in [name for name in wanted if name not in present]:
            self.jobs.add_column(name, wanted[name])

    def records(self) -> dict[tuple[str, str], Record]:
        rows = self.db.execute(f"select source, condition, rowid, {_names(Record._fields[1:])} from jobs")
        return {row[:2]: Record._make(row[2:]) for row in rows}

    def references(self) -> set[Path]:
        """The clouds and sequences of the latest run."""
        rows = (
            self.db.execute("select distinct reference from jobs where current") if self.jobs.exists() else []
        )
        output = self.output.resolve()
        return {Path(os.path.normpath(output / reference)) for (reference,) in rows}

    def coding_of(self, record: Record) -> dict[str, Any]:
        row = self.db.execute(f"select {_names(CODING)} from jobs where rowid = ?", [record.id]).fetchone()
        return dict(zip(CODING, row, strict=True))

    def amend(self, names: list[str], rows: list[tuple[Any, ...]]) -> None:
        """Set the columns `names`. Each row holds their values and then a record's id."""
        settings = ", ".join(f"{_names([name])} = ?" for name in names)
        with self.db.conn:
            self.db.conn.executemany(f"update jobs set {settings} where rowid = ?", rows)

    def save(self, row: dict[str, Any]) -> None:
        known = {name: row.get(name) for name in self.columns | BOOKKEEPING} | {"current": 1}
        known["parameter"] = None if row["parameter"] is None else str(row["parameter"])
        self.jobs.insert(known, replace=True)

    def results(self) -> pd.DataFrame:
        frame = pd.DataFrame.from_records(list(self._current()), columns=list(self.columns))
        numbers = {name: float for name, kind in self.columns.items() if kind is not str}
        whole = {name: "Int64" for name, kind in self.columns.items() if kind is int}
        return frame.astype(numbers).astype(whole | {"on_target": "boolean"})

    def write_csv(self) -> None:
        """Bring results.csv up to date, unless it is newer than the database."""
        path = self.output / "results.csv"
        if not path.exists() or path.stat().st_mtime_ns <= (self.output / "results.db").stat().st_mtime_ns:
            write_rows(path, list(self.columns), self._current())

    def _current(self) -> Iterator[dict[str, Any]]:
        present = self.jobs.columns_dict
        names = ", ".join(_names([name]) if name in present else "null" for name in self.columns)
        for values in self.db.execute(f"select {names} from jobs where current order by source, condition"):
            row = dict(zip(self.columns, values, strict=True))
            yield row | {"fault": output_fault(row["bpp"], row["target_bpp"], row["cd_psnr"]) or None}


@contextmanager
def open_store(output: Path, metrics: Iterable[Metric]) -> Iterator[Store]:
    """The database keeps SQLite's rollback journal, since WAL does not work on a cluster's shared storage."""
    path = output / "results.db"
    try:
        with closing(sqlite3.connect(path, timeout=120)) as connection:
            yield Store(output, sqlite_utils.Database(connection), metrics)
    except sqlite3.OperationalError as error:
        raise PointjuryError(
            f"{path} cannot be used ({error}). Check its permissions and the free space."
        ) from None
    except sqlite3.DatabaseError as error:
        raise PointjuryError(f"{path} is damaged ({error}). Move it away, and run the arena again.") from None


def _names(names: Iterable[str]) -> str:
    return ", ".join('"{}"'.format(name.replace('"', '""')) for name in names)
