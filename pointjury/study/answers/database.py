"""Opening answers.db, and transactions on it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from sqlite_utils import Database

from pointjury.errors import PointjuryError
from pointjury.study.answers.schema import migrations
from pointjury.study.folder import StudyFolder, find_study

BUSY_SECONDS = 10
# Those of Linux, macOS and Windows. There are too many network file systems to list those instead.
LOCAL_FILE_SYSTEMS = {"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay"}
LOCAL_FILE_SYSTEMS |= {"apfs", "hfs", "ntfs", "ntfs3", "refs"}


def on_local_disk(path: Path) -> bool:
    """Whether SQLite's write-ahead log is safe at `path`. It needs shared memory, which a network lacks."""
    path = path.resolve()
    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    if not mounts:
        return False
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint))  # A later mount covers an earlier.
    return mount.fstype.lower() in LOCAL_FILE_SYSTEMS and "remote" not in mount.opts.split(",")


def connect(path: Path, *, migrate: bool = True) -> Database:
    """Open or create the file, and bring it to the current format. A commit is on disk when it returns."""
    with explained(path):
        if not path.exists():
            path.touch(mode=0o600)  # It holds panel ids and the study's secrets.
        connection = sqlite3.connect(path, timeout=BUSY_SECONDS, check_same_thread=False)
        try:
            db = _checked(Database(connection, execute_plugins=False), path)
            if migrate and migrations.pending(db):
                with writing(db):
                    migrations.apply(db)
            return db
        except BaseException:
            connection.close()
            raise


def _checked(db: Database, path: Path) -> Database:
    # EXTRA is FULL, and also syncs the folder when a rollback journal is deleted. macOS needs fullfsync.
    for pragma in ("synchronous = EXTRA", "fullfsync = ON", "foreign_keys = ON", "secure_delete = ON"):
        db.execute(f"PRAGMA {pragma}")
    if db.table_names() and not migrations.applied(db):
        raise PointjuryError(f"{path} is another program's database. Move it out of the study's folder.")
    with Database(memory=True, execute_plugins=False) as empty:
        known = {migration.name for migration in migrations.pending(empty)}
    if any(migration.name not in known for migration in migrations.applied(db)):
        raise PointjuryError(f"{path} was written by a newer pointjury. Upgrade pointjury to open it.")
    return db


@contextmanager
def writing(db: Database) -> Iterator[None]:
    """A transaction that takes the write lock first. A deferred one that reads first cannot wait for it."""
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.commit()
    finally:
        db.rollback()


@contextmanager
def opened(folder: StudyFolder) -> Iterator[Database]:
    with connect(folder.answers) as db, explained(folder.answers):
        yield db


@contextmanager
def snapshot(folder: StudyFolder) -> Iterator[Database]:
    """The answers as they are at one moment, however many arrive meanwhile. Empty if there is no file.

    An older format is upgraded in memory, since the file may be read-only, or in use by an older server.
    A file on a network is copied too, since a long read would there hold up a server's answers.
    """
    with Database(memory=True, execute_plugins=False) as copy:
        if folder.answers.exists():
            with connect(folder.answers, migrate=False) as db, explained(folder.answers):
                if not migrations.pending(db) and (db.journal_mode == "wal" or on_local_disk(folder.answers)):
                    db.begin()
                    yield db
                    return
                db.conn.backup(copy.conn)
        else:
            find_study(folder)  # A mistyped path must not read as a study without answers.
        migrations.apply(copy)
        yield copy


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise PointjuryError(
            f"{path}: {error}. Check the free space, the permissions, and that no other program has it open."
        ) from None
    except sqlite3.DatabaseError as error:
        raise PointjuryError(
            f"{path} is damaged or is not an answers file ({error}). Keep a copy, then restore a backup."
        ) from None
