"""answers.db as a server's threads share it: one writer that commits in groups, and one reader."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from sqlite_utils import Database

from pointjury.errors import PointjuryError
from pointjury.study.answers.database import connect, explained, on_local_disk, writing
from pointjury.study.methods.base import Refusal

CHECKPOINT_SECONDS = 0.5

T = TypeVar("T")
Write = tuple[Callable[[Database], Any], Future]


class SharedDatabase:
    """A sync takes milliseconds, so all the writes that arrive during one share the next."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._writer = connect(path)
        with explained(path):
            if on_local_disk(path):
                self._writer.enable_wal()  # So that an export never holds up an answer.
            else:
                self._writer.disable_wal()
        self._reader = connect(path)
        self._inode = path.stat().st_ino
        self._reading = threading.Lock()
        self._queueing = threading.Lock()
        self._queue: SimpleQueue[Write | None] = SimpleQueue()
        self._closed = False
        self._thread = threading.Thread(target=self._keep_writing, name="answers.db", daemon=True)
        self._thread.start()

    @contextmanager
    def reading(self) -> Iterator[Database]:
        with self._reading, explained(self._path):
            self._refuse_if_closed()
            self._refuse_if_moved()
            yield self._reader

    def write(self, change: Callable[[Database], T]) -> T:
        """The result of `change`, once it is on disk. It may raise Refusal only before it has written."""
        outcome: Future[T | Exception] = Future()
        with self._queueing:
            self._refuse_if_closed()
            self._queue.put((change, outcome))
        if isinstance(result := outcome.result(), Exception):
            raise result
        return result

    def close(self) -> None:
        """Leave one self-contained file, which can also be read in a read-only folder."""
        with self._queueing, self._reading:
            if self._closed:
                return
            self._closed = True
            self._reader.close()
        self._queue.put(None)
        self._thread.join()
        # Leaving WAL mode fails while another program reads. The checkpoint has completed the file by then.
        with self._writer as db, suppress(sqlite3.OperationalError):
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            db.execute("PRAGMA busy_timeout = 0")
            db.disable_wal()

    def _keep_writing(self) -> None:
        checkpoint_at = time.monotonic()
        while True:
            group = []
            with suppress(Empty):
                group.append(self._queue.get(timeout=CHECKPOINT_SECONDS))
                while True:
                    group.append(self._queue.get_nowait())
            if writes := [write for write in group if write]:
                self._commit(writes)
            if None in group:
                return
            if time.monotonic() >= checkpoint_at:
                # Keeps answers.db complete without its log, for someone who copies it or kills the server.
                with suppress(sqlite3.Error):  # The log still holds the answers.
                    self._writer.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
                checkpoint_at = time.monotonic() + CHECKPOINT_SECONDS

    def _commit(self, writes: list[Write]) -> None:
        results: list[Any] = []
        try:
            with explained(self._path), writing(self._writer):
                for change, _ in writes:
                    try:
                        results.append(change(self._writer))
                    except Refusal as refusal:
                        results.append(refusal)
            self._refuse_if_moved()
        except Exception as error:  # Nothing of the group counts as stored, and each client sends it again.
            results = [error] * len(writes)
        for (_, outcome), result in zip(writes, results, strict=True):
            outcome.set_result(result)

    def _refuse_if_moved(self) -> None:
        """SQLite would go on writing to a deleted file, and those answers would end with the process."""
        with suppress(OSError):
            if self._path.stat().st_ino == self._inode:
                return
        raise PointjuryError(f"{self._path} was moved or replaced while served. Restart the server.")

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise PointjuryError(f"{self._path} is closed, since the server is stopping.")
