"""The demo as a new user meets it: from the command to its first link, with no kernel compiled yet."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.harness import POINTJURY, Result

GOAL_SECONDS = 30


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        study, cold = Path(name, "demo"), os.environ | {"NUMBA_CACHE_DIR": str(Path(name, "kernels"))}
        command, start = [*POINTJURY, "demo", str(study), "--port", "0"], time.perf_counter()
        with psutil.Popen(command, stdout=subprocess.PIPE, text=True, env=cold) as demo:
            try:
                for link in ("Questionnaire", "Sample report"):
                    next(line for line in demo.stdout if line.startswith(link))
                    seconds, cpu = time.perf_counter() - start, sum(demo.cpu_times()[:4])  # With children.
                    size = sum(path.stat().st_size for path in study.rglob("*") if path.is_file())
                    result = Result(
                        f"`demo`, first run ever, until the link to the {link.lower()}",
                        f"{seconds:.0f} s, {cpu:.0f} s of CPU, a folder of {size / 1e6:.0f} MB",
                    )
                    if link == "Questionnaire":
                        result.goal, result.met = f"{GOAL_SECONDS} s", seconds < GOAL_SECONDS
                    yield result
            finally:
                demo.terminate()
