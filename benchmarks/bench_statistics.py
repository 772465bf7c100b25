"""The speed of a fit and of its resamples, beside choix."""

import tempfile
from pathlib import Path

import choix
import numpy as np
import pandas as pd

from benchmarks.harness import POINTJURY, Result, best_of, run_process
from benchmarks.panels import study_tables, thesis_truth
from pointjury.analysis.rankings import Rankings
from pointjury.analysis.results import analyse_answers
from pointjury.analysis.scores.intervals import bootstrap_log_worths
from pointjury.analysis.scores.plackett_luce import fit_plackett_luce
from pointjury.analysis.simulation import draw_ranks

CHOIX_SCRIPT = """
import sys, choix, numpy
ranks = numpy.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
print(choix.ilsr_rankings(ranks.shape[1], ranks.argsort(axis=1).tolist()))
"""


def run():
    yield large_fit()
    yield resamples()
    yield from ties()
    yield from commands()
    yield from whole_study()


def strict(count, cards):
    return draw_ranks(np.tile(np.linspace(1, -1, cards), (count, 1)), np.random.default_rng(0))


def fit(ranks, prior=0.0):
    return fit_plackett_luce(Rankings("benchmark", map(str, range(ranks.shape[1])), ranks), prior=prior)


def faster(job, ours, peer, goal):
    times = f"{ours:.3g} s", f"choix {peer:.3g} s"
    return Result(
        job, *times, f"{peer / ours:.1f}x", f"{goal}x" if goal else "", goal and peer / ours >= goal
    )


def large_fit():
    ranks, found = strict(100_000, 7), []
    orders = ranks.argsort(axis=1).tolist()
    peer = best_of(1, lambda: found.append(choix.ilsr_rankings(7, orders)))
    np.testing.assert_allclose(fit(ranks).log_worth, found[0], atol=1e-6)
    return faster("fit 100,000 rankings of 7, ours with errors", best_of(5, lambda: fit(ranks)), peer, 50)


def resamples():
    ranks, rng = strict(47, 7), np.random.default_rng(0)
    orders = ranks.argsort(axis=1)

    def loop():
        # Its best chance: started at the estimate, and stopped as early as our resamples are.
        start = choix.ilsr_rankings(7, orders.tolist())
        for _ in range(2000):
            choix.ilsr_rankings(7, orders[rng.integers(47, size=47)].tolist(), initial_params=start, tol=1e-3)

    ours = best_of(5, lambda: bootstrap_log_worths(fit(ranks), 2000))
    return faster("2,000 resamples of 47 rankings of 7 (choix warm-started)", ours, best_of(1, loop), 40)


def with_every_tie(ranks):
    """Half of the rankings get one tie, of 2 to all of their cards in turn, at a random place."""
    tied, cards, rng = ranks.copy(), ranks.shape[1], np.random.default_rng(0)
    for number, row in enumerate(tied[::2]):
        size = 2 + number % (cards - 1)
        first = rng.integers(1, cards - size + 2)
        row[(row >= first) & (row < first + size)] = first
    return tied


def ties():
    jobs = [
        ("47 rankings", 47, lambda ranks: fit(ranks, 0.5)),
        ("5,000 rankings", 5000, lambda ranks: fit(ranks, 0.5)),
        ("100,000 rankings", 100_000, lambda ranks: fit(ranks, 0.5)),
        ("2,000 resamples of 47", 47, lambda ranks: bootstrap_log_worths(fit(ranks, 0.5), 2000)),
    ]
    for name, count, job in jobs:
        ranks = strict(count, 12)
        tied, untied = (best_of(3, lambda r=r, job=job: job(r)) for r in (with_every_tie(ranks), ranks))
        times = f"{tied:.3g} s", f"strict {untied:.3g} s"
        cost = f"{tied / untied:.1f}x the cost"
        yield Result(
            f"ties of every size among 12 cards: {name}", *times, cost, "at most 20x", tied <= 20 * untied
        )


def commands():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "ranks.csv"
        for count in 47, 100_000:
            pd.DataFrame(strict(count, 7), columns=list("abcdefg")).to_csv(path, index=False)
            ours = best_of(2, lambda: run_process(*POINTJURY, "fit", path, "--json"))
            peer = best_of(2, lambda: run_process(POINTJURY[0], "-c", CHOIX_SCRIPT, path))
            yield faster(f"the whole `fit` command, {count:,} rankings", ours, peer, None)


def whole_study():
    for sources, people in (16, 47), (16, 470), (160, 47):
        rng = np.random.default_rng(0)
        tables = study_tables(thesis_truth(rng, sources), people, rng, taste=0.5, ties=0.15, clickers=3)
        seconds = best_of(1, lambda tables=tables: analyse_answers(*tables))
        job = f"analyse {sources} sources, 2 criteria, {people} people, 20 metrics, ties, flags"
        yield Result(job, f"{seconds:.1f} s")
