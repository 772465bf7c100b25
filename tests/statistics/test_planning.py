"""How many participants a study needs, against the textbook formulas."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from typer.testing import CliRunner

from pointjury import PointjuryError, Rankings, plan_from_guess, plan_from_pilot
from pointjury.analysis.ratings.votes import Votes
from pointjury.cli import app

pytestmark = pytest.mark.filterwarnings("error")


def plan_command(*words):
    return CliRunner().invoke(app, ["plan", *map(str, words)], catch_exceptions=False)


def test_a_plan_for_two_cards_agrees_with_the_binomial_formula():
    formula = ((stats.norm.ppf(0.975) * 0.5 + stats.norm.ppf(0.8) * 0.21**0.5) / 0.2) ** 2
    found = json.loads(plan_command("--preference", 0.7, "--studies", 100, "--json").stdout)
    assert found["participants"] == pytest.approx(formula, rel=0.25)
    pilot = Rankings("pilot", ["x", "y"], [[2, 1], [1, 2]], [14, 6])
    plan = plan_from_pilot(pilot, studies=60)
    assert plan.participants == pytest.approx(formula, rel=0.25)
    assert "y leads x" in plan.scenario
    assert plan_from_guess(0.7, sources=4, studies=20).participants < formula / 2


def test_a_plan_for_ratings_agrees_with_the_power_of_the_paired_t_test():
    effect = 0.4 / (0.7 * 2**0.5)
    formula = (stats.norm.ppf(0.975) + stats.norm.ppf(0.8)) ** 2 / effect**2 + 2
    guessed = plan_from_guess(method="ACR", difference=0.4, studies=100)
    assert guessed.participants == pytest.approx(formula, rel=0.2)
    noise = np.random.default_rng(0).normal(size=100)
    gaps = stats.zscore(noise) * 0.7 * 2**0.5 + 0.4
    votes = {"participant": np.tile(np.arange(100), 2), "condition": np.repeat(["x", "y"], 100)}
    pilot = Votes.from_table(pd.DataFrame(votes | {"rating": np.append(np.full(100, 3), 3 + gaps)}))
    piloted = plan_from_pilot(pilot, studies=100)
    assert piloted.participants == pytest.approx(formula, rel=0.2) and "y leads x by 0.40" in piloted.scenario


def test_comparing_every_pair_needs_fewer_people_than_one_ranking():
    sizes = [
        plan_from_guess(0.8, method=method, conditions=4, studies=20).participants
        for method in ("pairs", "rank")
    ]
    assert sizes[0] < sizes[1]


@pytest.mark.parametrize(
    "plan",
    [
        lambda: plan_from_guess(0.5),
        lambda: plan_from_guess(difference=0.5),
        lambda: plan_from_guess(method="acr", difference=float("nan")),
        lambda: plan_from_guess(0.7, power=80),
        lambda: plan_from_pilot(Rankings("pilot", "ab", [[1, 2], [2, 1]])),
        lambda: plan_from_pilot(Rankings("pilot", "ab", [[1, 2]] * 3), pair=["a", "z"]),
        lambda: plan_from_pilot(Rankings("pilot", "ab", [[1, 2]] * 3), fit="another"),
    ],
)
def test_a_plan_that_cannot_be_made_is_refused(plan):
    with pytest.raises(PointjuryError):
        plan()


def test_a_pilots_hidden_reference_never_leads_whatever_it_is_called(tmp_path):
    (path := tmp_path / "votes.csv").write_text("name,ref,x,y\na,5,4,1\nb,5,3,2\nc,5,4,2\n")
    done = plan_command("--pilot", path, "--method", "acr", "--layout", "raters", "--studies", 20)
    assert "x leads y by 2.00 points" in done.stdout


def test_a_pilot_of_votes_counts_every_criterion(tmp_path):
    gaps = {"quality": 1, "similarity": 3}
    rows = [
        f"p{person},{criterion},loot,{condition},{1 + person % 2 + (gap if condition == 'x' else 0)}"
        for person in range(4)
        for criterion, gap in gaps.items()
        for condition in "xy"
    ]
    (path := tmp_path / "votes.csv").write_text(
        "\n".join(["participant,criterion,source,condition,rating", *rows])
    )
    done = plan_command("--pilot", path, "--method", "acr", "--fit", "similarity/loot", "--studies", 20)
    assert "x leads y by 3.00 points (similarity/loot)" in done.stdout
