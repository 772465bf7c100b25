"""Runs codecs in child processes, so that a crash or a hang costs one job and leaves nothing behind."""

import contextlib
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from pointjury.arena.codec import host
from pointjury.errors import PointjuryError


class CodecError(PointjuryError):
    """A codec crashed, ran out of time or wrote nothing usable."""


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    memory_mb: float


def total_usage(usages: list[Usage]) -> Usage:
    seconds, cpu_seconds, memory_mb = zip(*usages, strict=True)
    return Usage(sum(seconds), sum(cpu_seconds), max(memory_mb))


class Host:
    """One process that runs `pointjury.arena.codec.host`, with a scratch folder that goes when it does."""

    def __init__(self, env: dict[str, str], folder: Path | None) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="pointjury-"))
        self._timed_out = False
        # As a script, the host imports nothing of pointjury until a Python codec needs it. The module path
        # is an argument: in PYTHONPATH it would break every command that has another Python.
        module_path = [Path(entry).absolute() for entry in sys.path]
        self._process = psutil.Popen(
            [sys.executable, "-P", "-u", host.__file__, self.scratch, *module_path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder or self.scratch,
            env=os.environ | env,
            start_new_session=True,
        )

    def call(self, task: str, arguments: tuple[Any, ...], log: Path, time_limit: float) -> tuple[Any, Usage]:
        """Run a function of the host. A CodecError's text completes "The encoder ..."."""
        timer = threading.Timer(time_limit, self._time_out)
        timer.daemon = True
        timer.start()
        try:
            request = (task, arguments, str(log.absolute()), time_limit)
            pickle.dump(request, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()
            outcome, problem = pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            problem = host.describe_exit(self._process.wait() or 0)
        finally:
            timer.cancel()
        if problem:
            raise CodecError(f"ran past its time limit of {time_limit:g} s" if self._timed_out else problem)
        result, seconds, cpu_seconds, peak_bytes = outcome
        return result, Usage(seconds, cpu_seconds, peak_bytes / 1e6)

    def usable(self) -> bool:
        return not self._timed_out and self._process.poll() is None

    def kill(self) -> None:
        host.end_descendants(self._process)
        with contextlib.suppress(psutil.Error, ProcessLookupError, PermissionError):
            if sys.platform != "win32":  # The group holds what a crashed host left behind.
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        for stream in (self._process.stdin, self._process.stdout):
            with contextlib.suppress(OSError):
                stream.close()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _time_out(self) -> None:
        self._timed_out = True
        self.kill()


class Hosts:
    """Keeps hosts between jobs, since starting Python and loading a model can take longer than coding."""

    def __init__(self) -> None:
        self._idle: defaultdict[Hashable, list[Host]] = defaultdict(list)
        self._busy: set[Host] = set()
        self._lock = threading.Lock()
        self.closed = threading.Event()

    @contextlib.contextmanager
    def borrow(self, key: Hashable, env: dict[str, str], folder: Path | None) -> Iterator[Host]:
        with self._lock:
            if self.closed.is_set():
                raise CodecError("was stopped")
            while self._idle[key] and not self._idle[key][-1].usable():
                self._idle[key].pop().close()
            borrowed = self._idle[key].pop() if self._idle[key] else Host(env, folder)
            self._busy.add(borrowed)
        sound = False
        try:
            yield borrowed
            sound = borrowed.usable()
        finally:
            with self._lock:
                self._busy.discard(borrowed)
                sound &= not self.closed.is_set()
                if sound:
                    self._idle[key].append(borrowed)
            if not sound:
                borrowed.close()

    def dismiss(self, key: Hashable) -> None:
        with self._lock:
            dismissed = self._idle.pop(key, [])
        for idle in dismissed:
            idle.close()

    def close(self) -> None:
        """End every host. Calls under way in other threads then fail at once."""
        with self._lock:
            self.closed.set()
            for busy in self._busy:
                busy.kill()
        for key in list(self._idle):
            self.dismiss(key)


@dataclass(frozen=True)
class Sandbox:
    """Where one job's encodes and decodes run."""

    codec: str
    hosts: Hosts
    log: Path
    env: dict[str, str]  # Names the job's GPU, if it has one.

    def note(self, line: str) -> None:
        with self.log.open("a", encoding="utf-8") as log:
            log.write(f"{line}\n")

    @contextlib.contextmanager
    def blaming(self, role: str) -> Iterator[None]:
        """Complete the message of a CodecError with the encoder or decoder that it is about."""
        try:
            yield
        except CodecError as error:
            message = f"The {role} of {self.codec} {error}."
            self.note(f"\n{message}")
            raise CodecError(message) from None
