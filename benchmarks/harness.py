"""What every benchmark shares: the outside data, timing of whole processes, and the result row."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import psutil

DATA = Path(os.environ.get("POINTJURY_DATA", Path(__file__).parents[2] / "shared" / "data"))
POINTJURY = [sys.executable, "-m", "pointjury"]


class Unavailable(Exception):
    """A peer or a data set that this benchmark needs is missing."""


@dataclass
class Result:
    job: str
    ours: str
    peer: str = ""
    figure: str = ""  # The ratio or share that the goal is about.
    goal: str = ""
    met: bool | None = None


@dataclass
class Cost:
    seconds: float
    peak_mb: float  # Of the process and its children together.
    output: str


def need_program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise Unavailable(f"{name} is not on the PATH")
    return path


def need_data(relative: str) -> Path:
    if not (DATA / relative).exists():
        raise Unavailable(f"{relative} is not in the folder that POINTJURY_DATA names")
    return DATA / relative


def unpack_real_study(folder: Path) -> Path:
    shutil.unpack_archive(need_data("real-study.tar.xz"), folder)
    return folder / "real-study"


def best_of(repeats: int, job: Callable[[], object]) -> float:
    """Seconds of the quickest of `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def run_process(*command: object, env: dict[str, str] | None = None) -> Cost:
    """Run a command to its end, sampling the memory of its whole process tree."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([str(part) for part in command], stdout=out, stderr=err, env=env)
        tree, polls = [process], 0
        while process.poll() is None:
            try:
                if polls % 40 == 0:  # Listing children costs enough to disturb the timing.
                    tree = [process, *process.children(recursive=True)]
                if polls % 4 == 0:
                    peak = max(peak, sum(member.memory_info().rss for member in tree))
            except psutil.NoSuchProcess:
                pass
            polls += 1
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        if process.returncode:
            print(err.read(), file=sys.stderr)
            raise subprocess.CalledProcessError(process.returncode, process.args)
        return Cost(seconds, peak / 1e6, out.read())
