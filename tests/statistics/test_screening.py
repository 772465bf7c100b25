import numpy as np
import pandas as pd
import pytest

from benchmarks.rating_panels import table_of, three_card_screening
from pointjury.analysis.screening.flags import screen_participants

pytestmark = pytest.mark.filterwarnings("error")


def flagged(answers):
    return screen_participants(answers).query("flagged").set_index("participant")["reasons"].to_dict()


def as_rankings(votes, cards):
    """Each person's votes on a source, dealt at random into questions of so many cards."""
    dealt = votes.sample(frac=1, random_state=1)
    dealt["question"] = dealt.groupby(["participant", "source"]).cumcount() // cards
    ranks = dealt.groupby(["participant", "source", "question"])["rating"].rank("dense", ascending=False)
    return dealt.assign(rank=ranks).drop(columns="rating")


@pytest.mark.parametrize("cards", [None, 100, 3, 2])
def test_four_scrambled_raters_are_found_in_a_real_panel(data, cards):
    votes = pd.read_csv(data / "ratings/nflx-public-4-outliers/ratings.csv").assign(criterion="quality")
    votes = votes.rename(columns={"subject": "participant", "score": "rating"})
    assert list(flagged(as_rankings(votes, cards) if cards else votes)) == ["s27", "s28", "s29", "s30"]


def test_with_three_cards_a_clicker_and_someone_who_ties_everything_are_found():
    clicker, tier, honest = three_card_screening(6, questions=8, gap=2.5)
    assert clicker > 0.8 and tier == 1 and honest < 0.05


def test_careless_raters_get_their_reasons():
    rng = np.random.default_rng(0)
    votes = (rng.uniform(1, 5, (3, 6)) + rng.normal(0, 0.5, (2, 20, 3, 6))).round().clip(1, 5)
    votes[:, 0], votes[:, 1], votes[1, 2] = rng.integers(1, 6, (3, 6)), 3, 6 - votes[0, 2]
    first, again = (table_of(one, "rating") for one in votes)
    answers = pd.concat([first.assign(repeat=False), again.query("source == 0").assign(repeat=True)])
    found = flagged(answers.assign(question=np.arange(len(answers))))
    assert list(found) == [0, 1, 2]
    assert "everyone else" in found[0] and "same vote" in found[1] and "own repeats" in found[2]


@pytest.mark.parametrize("column", ["rank", "rating"])
@pytest.mark.parametrize("shape", [(1, 1, 1), (4, 6, 3), (12, 1, 2)])
def test_too_little_to_screen_is_said(column, shape):
    found = screen_participants(table_of(np.broadcast_to(np.arange(shape[2]) + 1, shape), column))
    assert not found["screened"].any()


@pytest.mark.parametrize("column", ["rank", "rating"])
def test_nobody_is_flagged_where_nobody_sees_a_difference(column):
    assert not flagged(table_of(np.ones((12, 6, 3)), column))
