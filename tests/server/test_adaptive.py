"""The adaptive design: its posterior, its choice of pages, and a study that follows it."""

import json

import choix
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.bench_adaptive import Case, errors, simulated_study
from pointjury.study.answers import read_answers
from pointjury.study.answers.database import opened
from pointjury.study.design.adaptive import DESCRIPTION, PRIOR_DEVIATION, Wins, choose_pages, fit_posterior
from pointjury.study.methods.base import Answer, Question
from pointjury.study.simulate import simulate_answers
from tests.server.people import answer, finish, joined

LADDER = [f"c{number}" for number in range(10)]  # Best first.


def test_the_posterior_has_choixs_mode():
    rng = np.random.default_rng(0)
    shown = np.array([rng.choice(8, 2, replace=False) for _ in range(300)])
    pairs = np.take_along_axis(shown, np.argsort(-shown - rng.gumbel(size=shown.shape)), axis=1)
    wins = np.zeros((8, 8))
    np.add.at(wins, tuple(pairs.T), 1)
    expected = choix.opt_pairwise(8, pairs, alpha=0.5 / PRIOR_DEVIATION**2, tol=1e-9)
    np.testing.assert_allclose(fit_posterior(wins).mean, expected, atol=1e-3)


def test_wins_count_ties_as_halves_and_each_answer_once():
    answers = [Answer(Question("quality", "s", ("c", "a", "b")), [1, 2, 2])]
    wins = Wins("abc", answers)
    wins.catch_up()
    answers.append(Answer(Question("quality", "s", ("a", "c")), [1, 2]))
    wins.catch_up()
    assert wins.counts.tolist() == [[0, 0.375, 1], [0.375, 0, 0], [0.75, 0.75, 0]]
    assert wins.shown.tolist() == [2, 1, 2]


@settings(max_examples=20)
@given(st.integers(3, 30), st.integers(2, 9), st.integers(1, 80), st.sampled_from([0, 1, 10_000]))
def test_pages_are_whole_whatever_the_answers(conditions, cards, pages, unanimous):
    cards = min(cards, conditions - 1)
    posterior = fit_posterior(np.triu(np.full((conditions, conditions), float(unanimous)), 1))
    chosen = choose_pages(posterior, pages, cards, np.random.default_rng(0))
    assert [len(set(page)) for page in chosen] == [cards] * pages


def test_two_groups_that_never_met_are_joined_first():
    wins = np.kron(np.eye(2), 20 * (1 - np.eye(3)))
    (page,) = choose_pages(fit_posterior(wins), 1, 2, np.random.default_rng(0))
    assert {condition // 3 for condition in page} == {0, 1}


def test_adaptive_pairs_give_a_smaller_error_from_as_many_answers():
    case = Case(2, 20, 10)
    balanced, adaptive = (
        np.mean([errors(case, *simulated_study(case, adapt, seed), 30)[0] for seed in range(3)])
        for adapt in (False, True)
    )
    assert adaptive < 0.75 * balanced


@pytest.mark.parametrize(
    "typed", ['method = "pairs"\n[design]', 'criteria = ["quality"]\n[design]\nmax_cards = 3']
)
def test_newcomers_get_close_rivals_also_after_a_restart_and_in_a_simulation(launch, typed):
    def take_part(app):
        """Answer rightly, and give how far apart on the ladder the cards were."""
        client, spans = joined(app), []
        with opened(app.study.folder) as db:
            planned = db.execute(
                "SELECT conditions FROM questions WHERE participant = ? AND role = 'test' ORDER BY number",
                [int(client.name[1:])],
            ).fetchall()
        for (conditions,) in planned:
            places = [LADDER.index(name) for name in json.loads(conditions)]
            answer(client, (np.argsort(places) + 1).tolist())
            spans.append(np.ptp(places))
        return np.mean(spans)

    build = {"sources": ["loot"], "conditions": LADDER}
    app = launch(f"{typed}\nadaptive = true", **build)
    first, *_ = (take_part(app) for _ in range(3 if "pairs" in typed else 12))
    launch.stop()
    app = launch(f"{typed}\nadaptive = true", **build)
    assert np.mean([take_part(app) for _ in range(1 if "pairs" in typed else 4)]) < 0.8 * first

    simulate_answers(app.study.folder, 14)
    answers = read_answers(app.study.folder, simulated=True)
    places = answers.condition.map(LADDER.index).groupby([answers.participant, answers.question])
    spans = (places.max() - places.min()).groupby("participant").mean()
    assert spans.iloc[-10:].mean() < spans.iloc[:2].mean()
    assert DESCRIPTION in app.study.store.planner.method.describe("People", len(LADDER))


def test_a_source_that_fits_one_page_keeps_the_balanced_design(launch):
    plans = []
    for name, typed in (("adaptive", "[design]\nadaptive = true"), ("balanced", "")):
        app = launch(typed, name)
        for _ in range(4):
            finish(joined(app))
        plans.append(read_answers(app.study.folder).condition.tolist())
        assert DESCRIPTION not in app.study.store.planner.method.describe("People", 3)
    assert plans[0] == plans[1]
