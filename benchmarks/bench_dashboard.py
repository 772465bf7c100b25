"""Every dashboard page over HTTP, on a simulated study of 60 conditions, 200 sources and 5,000 people."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench_analysis import make_study
from benchmarks.harness import Result
from tests.server.serving import Server, Visitor

PAGES = {
    "Progress": "?simulated",
    "a participant": "participant?name=sim0007&simulated",
    "Stimuli": "stimuli?page=3",
    "Report and data": "results?simulated",
    "Scores": "scores?simulated",
}


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        make_study(Path(name), groups=1, sources=200, codecs=12, rates=5, people=5000)
        yield from measure(Path(name))


def measure(folder: Path) -> Iterator[Result]:
    with Server(folder) as server:
        researcher = Visitor(server.dashboard)
        for name, path in PAGES.items():
            start = time.perf_counter()
            status, page = researcher.fetch(path)
            seconds = time.perf_counter() - start
            assert status == 200, page
            yield Result(name, f"{seconds:.2f} s, {len(page) / 1e3:.0f} kB", goal="2 s", met=seconds < 2)
        while b"data-soon" in researcher.fetch(PAGES["Scores"])[1]:
            time.sleep(0.3)
        yield Result("until that page has its scores", f"{time.perf_counter() - start:.1f} s")
