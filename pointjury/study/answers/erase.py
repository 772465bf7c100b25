"""Erasing a participant who withdraws, from a study and from its own archives, backups and reports."""

import time
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from sqlite_utils import Database

from pointjury.errors import PointjuryError
from pointjury.files import shell_word
from pointjury.report.folder import CONTENTS, PAGE, is_simulated, replace_report
from pointjury.study.answers.backup import answer_files
from pointjury.study.answers.database import BUSY_SECONDS, connect, explained, snapshot, writing
from pointjury.study.answers.schema import participant_name, participant_number
from pointjury.study.folder import StudyFolder, find_study


@dataclass(frozen=True)
class Record:
    """A real participant in one file."""

    path: Path
    run: str  # The same in an answers.db, its backups and the archive that it becomes.
    number: int
    token: str
    panel_id: str | None
    answers: int
    joined_at: float

    @property
    def name(self) -> str:
        return participant_name(self.number)

    def __str__(self) -> str:
        panel = f", panel id {self.panel_id}" if self.panel_id else ""
        joined = time.strftime("%Y-%m-%d %H:%M", time.gmtime(self.joined_at))
        return f"{self.name}{panel}, joined {joined} UTC, {self.answers} answers, in {self.path}"


@dataclass(frozen=True)
class Withdrawal:
    records: list[Record]  # The person, wherever they are stored. The one that was named comes first.
    namesakes: list[Record]  # Other people, who had the same name in another run.
    unreadable: list[Path]


@dataclass(frozen=True)
class Erased:
    participant: str
    answers: int
    copies: list[Path]  # Archives, backups and reports that could not be cleared, and may still hold them.
    cleared: list[Path]  # The files that they were erased from, and the reports that were deleted.


def find_withdrawal(folder: str | PathLike[str], participant: str) -> Withdrawal:
    """What `erase_participant` would remove. Nothing is changed."""
    study, typed = find_study(folder), participant.strip()
    records, unreadable = [], []
    for path in answer_files(study):
        try:
            records += _records(path)
        except PointjuryError:
            if path == study.answers:
                raise
            unreadable.append(path)
    person = _identify(study, typed, records)
    # A name says nothing across runs. Naming an archive keeps the erasure to that run.
    by_panel = person.panel_id is not None and not study.is_archive
    same = [r for r in records if r.token == person.token or (by_panel and r.panel_id == person.panel_id)]
    namesakes = [r for r in records if r.number == person.number and r not in same]
    return Withdrawal(same, namesakes, unreadable)


def erase_participant(folder: str | PathLike[str], participant: str) -> Erased:
    """Remove one real participant, named as in exports or by panel id, and overwrite what they gave.

    They also leave the study's archives and backups. A report that was made since they joined is deleted.
    """
    withdrawal = find_withdrawal(folder, participant)
    person = withdrawal.records[0]
    cleared, left = [], list(withdrawal.unreadable)
    for report in dict.fromkeys(report for record in withdrawal.records for report in _reports_of(record)):
        try:
            replace_report(report, {})  # Every figure and table draws on everyone's answers.
            cleared.append(report)
        except OSError:
            left.append(report)
    for record in withdrawal.records[1:]:
        try:
            _delete(record)
            cleared.append(record.path)
        except PointjuryError:
            left.append(record.path)
    _delete(person)  # Last, so that the same command finds them again after an interruption.
    return Erased(person.name, person.answers, left, [person.path, *cleared])


def _records(path: Path) -> list[Record]:
    with connect(path, migrate=False) as db, explained(path):
        rows = db.execute(
            "SELECT cookie_key, id, token, panel_id, answered, joined_at FROM study, participants "
            "WHERE simulated = 0"
        )
        return [Record(path, *row) for row in rows]


def _identify(study: StudyFolder, typed: str, records: list[Record]) -> Record:
    number = participant_number(typed)
    with snapshot(study) as db:
        run, first_number = db.execute("SELECT cookie_key, first_number FROM study").fetchone()
    matches = [record for record in records if record.panel_id == typed or record.number == number]
    # Only a name that this run cannot have given out is looked for in the archives.
    earlier = number is None or number < first_number or not study.answers.exists()
    found = [record for record in matches if record.run == run]
    if not found and earlier and not study.is_archive:
        found = matches
    if not found:
        raise PointjuryError(
            f"{study.answers} has no real participant '{typed}'. "
            "Give a name as the dashboard shows it, such as p0007, or a panel id."
            + "".join(f"\nAnother run has {record}" for record in matches)
        )
    named = [record for record in found if record.panel_id != typed]
    other = next((record for record in found if record.panel_id == typed), None)
    if named and other:
        raise PointjuryError(
            f"'{typed}' is one participant's name and the panel id of {other.name}. "
            f"Write p0{typed[1:]} for the first, or {other.name} for the second."
        )
    if len({record.token for record in named}) > 1:
        raise PointjuryError(
            "".join(f"There is {record}\n" for record in named)
            + f"Name the archive, as in: pointjury erase {shell_word(named[0].path.parent)} {typed}"
        )
    return found[0]


def _delete(record: Record) -> None:
    with connect(record.path, migrate=False) as db, explained(record.path):
        with writing(db):
            db.execute("DELETE FROM participants WHERE token = ?", [record.token])
        db.vacuum()  # Pages that were split earlier can hold old copies of a row.
        if not _clear_log(db):
            raise PointjuryError(
                f"{record.name} is erased, but another program is reading {record.path}, so its log still "
                "holds their data. Close that program, then stop the server, which clears the log."
            )


def _clear_log(db: Database) -> bool:
    """SQLite waits for readers here, but gives up at once while a server's own checkpoint runs."""
    deadline = time.monotonic() + BUSY_SECONDS
    while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def _reports_of(record: Record) -> list[Path]:
    """The real reports since they joined: the run's own, and those of a subset, a merger or a comparison."""
    pages = sorted(StudyFolder(record.path.parent).report.rglob(PAGE))
    ours = [page for page in pages if page.with_name(CONTENTS).is_file() and not is_simulated(page)]
    # Some disks round times by 2 s.
    return [page.parent for page in ours if page.stat().st_mtime >= record.joined_at - 2]
