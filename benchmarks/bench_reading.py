"""Reading large ranking files."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Result, best_of
from pointjury.analysis.formats.read import read_rankings

CONDITIONS = ["vpcc", "geocnn1", "gpcc", "pcgc1", "pcgc2", "draco", "geocnn2"]
RANKINGS = 100_000


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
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
