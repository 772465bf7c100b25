"""What an adaptive design saves over the balanced one, with simulated participants, and what joining costs.

Both designs are the product's own, and so are the fits. People choose between pairs by Thurstone's model,
and rank by Plackett-Luce, at ln 3 of log-worth for each JOD. Errors are those of the centred scores.
"""

import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.harness import Result
from pointjury.analysis.rankings import Rankings
from pointjury.analysis.scores import score_rankings
from pointjury.analysis.scores.thurstone import JOD_SIGMA, fit_jod
from pointjury.analysis.simulation import draw_ranks
from pointjury.app import create_app
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.methods import study_method
from pointjury.study.methods.base import Answer, Share
from tests.server.people import finish, joined
from tests.server.studies import make_study

STUDIES = 100
PEOPLE = 30  # Under the balanced design. The adaptive one is scored at each of STOPS.
STOPS = (10, 15, 20, 30)
PAIRS_EACH = 60
LOG_WORTH_A_JOD = np.log(3)
INTERVAL = ("log_worth", "low", "high")


@dataclass(frozen=True)
class Case:
    cards: int
    conditions: int
    spread: float  # In JOD.
    together: int = 1  # People who join before any of them answers.
    goal: float | None = None

    def __str__(self) -> str:
        method = "pairs" if self.cards == 2 else f"rankings of {self.cards}"
        waves = f", {self.together} joining at once" if self.together > 1 else ""
        return f"{method}, {self.conditions} conditions over {self.spread:g} JOD{waves}"


CASES = [
    Case(2, 20, 10, goal=0.25),
    Case(2, 20, 10, together=5, goal=0.25),
    Case(2, 20, 3),
    Case(2, 6, 3),
    Case(4, 20, 10, goal=0.5),
    Case(7, 20, 10, goal=0.5),
    Case(7, 20, 3),
]


def run() -> Iterator[Result]:
    yield from map(savings, CASES)
    yield from (joining(method) for method in ("pairs", "rank"))


def simulated_study(case: Case, adaptive: bool, seed: int) -> tuple[np.ndarray, Rankings]:
    """The true scores in JOD, and the answers of PEOPLE people, in the order in which they came."""
    rng, names = np.random.default_rng(seed), [f"c{number:02d}" for number in range(case.conditions)]
    truth = rng.permutation(np.linspace(-0.5, 0.5, case.conditions) * case.spread)
    design = {"adaptive": adaptive, "max_cards": case.cards}
    settings = {"method": "pairs" if case.cards == 2 else "rank", "seed": seed, "design": design}
    method = study_method(StudyConfig.model_validate(settings))
    pages = min(PAIRS_EACH, method.extent(names, []).pages)
    answers: list[Answer] = []
    ranks, people = [], []
    for first in range(0, PEOPLE, case.together):
        wave = range(first, first + case.together)
        plans = [method.plan(Share("quality", "s", names, [], pages, seat, 0, answers)) for seat in wave]
        for seat, question in ((seat, q) for seat, plan in zip(wave, plans, strict=True) for q in plan):
            shown = [names.index(name) for name in question.conditions]
            if case.cards == 2:
                left_wins = truth[shown[0]] - truth[shown[1]] > rng.normal(0, JOD_SIGMA)
                response = [1, 2] if left_wins else [2, 1]
            else:
                response = draw_ranks(LOG_WORTH_A_JOD * truth[shown], rng).tolist()
            answers.append(Answer(question, response))
            ranks.append(np.bincount(shown, response, case.conditions))
            people.append(seat)
    return truth, Rankings("simulated", names, ranks, participants=people)


def errors(case: Case, truth: np.ndarray, rankings: Rankings, people: int) -> tuple[float, float]:
    """The mean squared error in JOD, and the share of 95% intervals that hold the truth."""
    rankings = rankings.select(np.asarray(rankings.participants) < people)
    if case.cards == 2:
        fit = fit_jod(rankings)
        scores, low, high = fit.jod, fit.low, fit.high
    else:
        columns = score_rankings(rankings)[0].item_columns
        order = np.argsort(columns["item"])
        scores, low, high = (np.asarray(columns[key])[order] / LOG_WORTH_A_JOD for key in INTERVAL)
    return float(np.mean((scores - truth) ** 2)), float(np.mean((low <= truth) & (truth <= high)))


def savings(case: Case, studies: int = STUDIES) -> Result:
    balanced, adaptive = [], []
    for seed in range(studies):
        balanced.append(errors(case, *simulated_study(case, False, seed), PEOPLE))
        study = simulated_study(case, True, seed)
        adaptive.append([errors(case, *study, people) for people in STOPS])
    (error, coverage), (curve, covered) = np.mean(balanced, axis=0), np.mean(adaptive, axis=0).T
    # The people that the adaptive design needs for the balanced one's error. Beyond STOPS, error is 1 / n.
    needed = np.exp(np.interp(-np.log(error), -np.log(curve), np.log(STOPS)))
    saved = 1 - (needed / PEOPLE if curve[-1] < error else curve[-1] / error)
    return Result(
        str(case),
        f"RMSE {np.sqrt(curve[-1]):.3f} JOD, intervals cover {covered[-1]:.1%}",
        f"balanced: {np.sqrt(error):.3f} JOD, {coverage:.1%}",
        f"{abs(saved):.0%} {'fewer' if saved > 0 else 'more'} answers",
        f"{case.goal:.0%}" if case.goal else "",
        bool(saved >= case.goal) if case.goal else None,
    )


def joining(method: str) -> Result:
    """The join request in this process, on 8 sources of 20 conditions, each after one more full session."""
    with tempfile.TemporaryDirectory() as scratch:
        names = {"sources": [f"s{n}" for n in range(8)], "conditions": [f"c{n:02d}" for n in range(20)]}
        app = create_app(
            make_study(Path(scratch), f'method = "{method}"\n[design]\nadaptive = true', **names)
        )
        store, times, answers = app.extensions["pointjury"].store, [], 0
        while answers < 3000:
            start = time.perf_counter()
            client = joined(app)
            times.append(time.perf_counter() - start)
            finish(client)
            answers += len(store.planner.questions(0))
        store.close()
    usual, worst = 1000 * statistics.median(times[-10:]), 1000 * max(times[1:])
    job = f"joining an adaptive study ({method}), with up to {answers:,} answers"
    return Result(job, f"{usual:.0f} ms, at worst {worst:.0f} ms", goal="50 ms", met=worst < 50)
