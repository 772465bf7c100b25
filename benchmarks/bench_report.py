"""`analyze` and `export` at the thesis's size and ten times it, and reading large ranking files.

The studies have simulated answers, and small stand-ins for their pictures and metrics. No peer writes such a
report, so these rows show growth and have no ratio.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import POINTJURY, Result, best_of, run_process
from pointjury.analysis.formats.read import read_rankings
from tests.report.studies import answered_study

CONDITIONS = ["vpcc", "geocnn1", "gpcc", "pcgc1", "pcgc2", "draco", "geocnn2"]
RANKINGS = 100_000


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        for each in (4, 40):
            groups = {group: [f"{group}{n}" for n in range(each)] for group in "abcd"}
            study = answered_study(Path(scratch, str(each)), groups, CONDITIONS, 47).root
            size = f"{4 * each} sources, 7 conditions, 47 participants"
            for command in (["analyze"], ["export", "-o", study / "answers.csv"]):
                cost = run_process(*POINTJURY, *command, study, "--simulated")
                yield Result(f"{command[0]}: {size}", f"{cost.seconds:.1f} s, {cost.peak_mb:.0f} MB")
        yield from _reading(Path(scratch, "rankings.csv"))


def _reading(path: Path) -> Iterator[Result]:
    orders = np.random.default_rng(0).random((RANKINGS, len(CONDITIONS))).argsort(1)
    ranks = pd.DataFrame(orders.argsort(1) + 1, columns=CONDITIONS)
    tables = {
        "a table of ranks": ranks,
        "a LimeSurvey export": pd.DataFrame(np.array(CONDITIONS)[orders]).rename(
            columns=lambda n: f"Q[{n + 1}]"
        ),
        "our export": ranks.reset_index(names="participant").melt("participant", None, "condition", "rank"),
    }
    for layout, table in tables.items():
        table.to_csv(path, index=False)
        seconds = best_of(2, partial(read_rankings, path))
        yield Result(f"read {RANKINGS:,} rankings of 7 from {layout}", f"{seconds:.2f} s")
