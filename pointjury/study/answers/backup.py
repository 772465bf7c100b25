"""Looking after real answers: backing them up, setting them aside and erasing a participant."""

import os
import re
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from os import PathLike
from pathlib import Path

from sqlite_utils import Database

from pointjury.errors import PointjuryError
from pointjury.files import replacing
from pointjury.study.answers.database import BUSY_SECONDS, explained, opened, writing
from pointjury.study.answers.lock import sole_use
from pointjury.study.answers.schema import participant_name
from pointjury.study.config.study_toml import read_config
from pointjury.study.folder import StudyFolder, find_study

BACKUPS = "backups"
ARCHIVE = "archive"


@dataclass(frozen=True)
class Erased:
    participant: str
    answers: int
    copies: list[Path]  # Backups and reports in the study's folder that were made while they were in it.


def backup_answers(folder: str | PathLike[str], output: str | PathLike[str] | None = None) -> Path:
    """Write answers.db as it is at one moment to a new file, and return its path.

    `output` is a file that does not exist yet, or a folder, which may be new if its name ends in a slash.
    By default it is the study's `backups` folder.
    """
    study = _with_answers(folder)
    path = Path(output).expanduser() if output else study.root / BACKUPS
    if output is None or path.is_dir() or str(output).endswith(("/", os.sep)):
        path = _dated(path, "answers-", ".db")
    elif path.exists():
        raise PointjuryError(f"{path} exists, and a backup never replaces a file. Choose another name.")
    with opened(study) as db, replacing(path) as partial, explained(path):
        partial.touch(mode=0o600)
        with closing(sqlite3.connect(partial)) as copy:
            db.conn.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise PointjuryError(
                f"{study.answers} is damaged ({verdict}). Keep a copy, then restore a backup."
            )
    return path


def archive_answers(folder: str | PathLike[str]) -> Path:
    """Move all answers to a dated folder under `archive`, with the settings and metrics, and return it."""
    study = _with_answers(folder)
    with sole_use(study):
        with opened(study) as db:
            db.disable_wal()  # Folds in the log of a killed server, and fails if anything has the file open.
        place = StudyFolder(_dated(study.root / ARCHIVE, "", ""))
        place.build.mkdir(parents=True)
        for path in (study.config, study.stimuli, study.manifest, study.metrics):
            if path.exists():
                shutil.copy2(path, place.root / path.relative_to(study.root))
        with suppress(PointjuryError):  # A fault in study.toml must not keep the study locked.
            extra = study.extra_metrics(read_config(study).analysis.extra_metrics)
            if extra.is_file():
                place.archived_metrics.mkdir()
                shutil.copy2(extra, place.archived_metrics)
        if study.pictures.exists():  # The report shows the views, and the next build may replace them.
            shutil.copytree(study.pictures, place.pictures, ignore=shutil.ignore_patterns("*.gif"))
        if study.report.exists():
            study.report.rename(place.report)
        study.answers.rename(place.answers)  # Last, and in one step: the answers are never in neither place.
    return place.root


def erase_participant(folder: str | PathLike[str], participant: str) -> Erased:
    """Remove one real participant, named as in exports or by panel id, and overwrite what they gave."""
    study = _with_answers(folder)
    with opened(study) as db:
        with writing(db):
            number, answers, joined_at = _identify(db, participant.strip(), study)
            db.execute("DELETE FROM participants WHERE id = ?", [number])
        db.vacuum()  # Pages that were split earlier can hold old copies of a row.
        cleared = _clear_log(db)
    if not cleared:
        raise PointjuryError(
            f"{participant_name(number)} is erased, but another program is reading {study.answers}, so its "
            "log still holds their data. Close that program, then stop the server, which clears the log."
        )
    derived = [*sorted((study.root / BACKUPS).glob("*.db")), study.report]
    copies = [path for path in derived if path.exists() and path.stat().st_mtime >= joined_at - 2]
    return Erased(participant_name(number), answers, copies)


def _clear_log(db: Database) -> bool:
    """SQLite waits for readers here, but gives up at once while a server's own checkpoint runs."""
    deadline = time.monotonic() + BUSY_SECONDS
    while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def _identify(db: Database, typed: str, study: StudyFolder) -> tuple[int, int, float]:
    name = re.fullmatch(r"[pP](\d{1,15})", typed)
    matches = db.execute(
        "SELECT id, answered, joined_at FROM participants WHERE simulated = 0 AND (panel_id = ? OR id = ?)",
        [typed, int(name[1]) if name else None],
    ).fetchall()
    if not matches:
        raise PointjuryError(
            f"{study.answers} has no real participant '{typed}'. "
            "Give a name as the dashboard shows it, such as p0007, or a panel id."
        )
    if len(matches) > 1:
        other = next(number for number, *_ in matches if name and number != int(name[1]))
        raise PointjuryError(
            f"'{typed}' is one participant's name and the panel id of {participant_name(other)}. "
            f"Write p0{typed[1:]} for the first, or {participant_name(other)} for the second."
        )
    return matches[0]


def _with_answers(folder: str | PathLike[str]) -> StudyFolder:
    study = find_study(folder)
    if not study.answers.exists():
        raise PointjuryError(f"{study.root} has no answers.db yet. Collect answers with: pointjury serve")
    return study


def _dated(parent: Path, prefix: str, suffix: str) -> Path:
    """A path in `parent` that does not exist yet, named after the time in UTC."""
    stamp = f"{prefix}{datetime.now(UTC):%Y-%m-%d-%H%M%S}"
    paths = (parent / f"{stamp}{f'-{again}' if again else ''}{suffix}" for again in count())
    return next(path for path in paths if not path.exists())
