"""The whole `analyze` command and the dashboard's live scores, on simulated studies of three sizes.

The builds are stand-ins, with small flat pictures and 20 made-up metrics, so no cloud is needed. Set
POINTJURY_QUICK=1 to leave out the largest study, which takes minutes to simulate.
"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import POINTJURY, Result, best_of, run_process
from pointjury.metrics.registry import BUILT_IN
from pointjury.study.live_scores import live_scores
from tests.report.studies import answered_study

# Groups, sources in each, codecs, rates, participants, and the goal in seconds.
SIZES = {
    "the thesis's size: 4 groups of 4 sources, 5 conditions, 47 people": (4, 4, 5, 1, 47, 5),
    "60 conditions by 8 sources, 47 people": (1, 8, 12, 5, 47, 10),
    "60 conditions by 200 sources, 5,000 people": (1, 200, 12, 5, 5000, 120),
}


def make_study(folder: Path, groups: int, sources: int, codecs: int, rates: int, people: int) -> None:
    names = {f"group{group}": [f"source{group}-{n}" for n in range(sources)] for group in range(groups)}
    ladder = {
        f"codec{codec}-r{rate}": (f"codec{codec}", 2.0 ** (1 - rate))
        for rate in range(rates)
        for codec in range(codecs)
    }
    metrics = [metric.key for metric in BUILT_IN]
    answered_study(folder, names, list(ladder), people, metrics=metrics, rates=ladder, spread=12)


def run() -> Iterator[Result]:
    for size, (*shape, goal) in list(SIZES.items())[: 2 if os.environ.get("POINTJURY_QUICK") else None]:
        with tempfile.TemporaryDirectory() as name:
            make_study(Path(name), *shape)
            cost = run_process(*POINTJURY, "analyze", name, "--simulated")
            figure = f"{cost.seconds:.1f} s, {cost.peak_mb:.0f} MB"
            yield Result(f"`analyze`, {size}", figure, goal=f"under {goal} s", met=cost.seconds < goal)
            page = [f"source0-{number}" for number in range(8)]
            seconds = best_of(1, lambda name=name, page=page: live_scores(name, simulated=True, sources=page))
            yield Result(f"live scores of a page of sources, {size}", f"{seconds:.1f} s")
