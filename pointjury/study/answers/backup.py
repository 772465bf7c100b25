"""Looking after real answers: backing them up, and setting them aside as an archive."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime
from itertools import count
from os import PathLike
from pathlib import Path

from sqlite_utils import Database

from pointjury.errors import PointjuryError
from pointjury.files import replacing
from pointjury.study.answers.database import connect, explained, opened
from pointjury.study.answers.lock import sole_use
from pointjury.study.config.study_toml import read_config
from pointjury.study.folder import ARCHIVE, StudyFolder, find_study

BACKUPS = "backups"


def backup_answers(folder: str | PathLike[str], output: str | PathLike[str] | None = None) -> Path:
    """Write answers.db as it is at one moment to a new file, and return its path.

    `output` is a file that does not exist yet, or a folder, which may be new if its name ends in a slash.
    By default it is the study's `backups` folder.
    """
    study = _with_answers(folder)
    path = Path(output).expanduser() if output else study.root / BACKUPS
    if not output or path.is_dir() or str(output).endswith(("/", os.sep)):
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
        for path in (study.config, study.stimuli, study.manifest, study.metrics, study.frame_metrics):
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


def answer_files(study: StudyFolder) -> list[Path]:
    """The study's answers.db first, then those of its other runs and their backups, as far as they exist."""
    home = study.root.parents[1] if study.is_archive else study.root
    runs = [home, *sorted((home / ARCHIVE).glob("*"))]
    paths = [study.answers, *(StudyFolder(run).answers for run in runs)]
    paths += [path for run in runs for path in sorted((run / BACKUPS).glob("*.db"))]
    return [path for path in dict.fromkeys(paths) if path.is_file() and path.stat().st_size]


def last_number_elsewhere(study: StudyFolder) -> int:
    """The highest number in a participant's name that an archive or a backup has given out."""
    last = _last_number_in([path for path in answer_files(study) if path != study.answers])
    with suppress(FileNotFoundError, ValueError):
        last = max(last, int(study.last_number.read_text("utf-8")))
    return last


def last_archived_number(study: StudyFolder) -> int:
    """The highest number that a run which was set aside has given out."""
    runs = [path for path in answer_files(study) if path.parent.name != BACKUPS and path != study.answers]
    return _last_number_in(runs)


def _last_number_in(paths: list[Path]) -> int:
    last = 0
    for path in paths:
        # A damaged file must not keep the study from being served.
        with suppress(PointjuryError), connect(path, migrate=False) as db, explained(path):
            last = max(last, last_number(db))
    return last


def last_number(db: Database) -> int:
    """The highest number that this file has given a participant, even one who was erased since."""
    query = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'participants'"
    return db.execute(query).fetchone()[0]


def continue_numbers(db: Database, last: int) -> None:
    """Give the next participants numbers above `last`. Call it inside a write transaction."""
    given = last_number(db)
    if given < last:
        db.execute("DELETE FROM sqlite_sequence WHERE name = 'participants'")
        db.execute("INSERT INTO sqlite_sequence VALUES ('participants', ?)", [last])
        if not given:
            db.execute("UPDATE study SET first_number = ?", [last + 1])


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
