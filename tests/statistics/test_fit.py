from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks import bench_calibration as calibration
from pointjury.analysis.rankings import Rankings
from pointjury.analysis.scores import score_rankings
from pointjury.analysis.scores.concordance import kendall_w
from pointjury.analysis.scores.intervals import bootstrap_log_worths, intervals
from pointjury.analysis.scores.pairwise import compare_items, holm, sign_test
from pointjury.analysis.scores.plackett_luce import NoEstimate, fit_plackett_luce
from pointjury.analysis.simulation import draw_ranks
from pointjury.errors import PointjuryError

# Any mixture of ties, items not shown (0) and unranked tails (-1).
ANY_RANKS = st.integers(2, 6).flatmap(
    lambda items: st.lists(st.lists(st.integers(-1, 4), min_size=items, max_size=items), max_size=12)
)


def lettered(ranks, weights=None, participants=None):
    return Rankings(
        "test", "abcdefghijkl"[: len(ranks[0]) if len(ranks) else 2], ranks, weights, participants
    )


def drawn(people, cards, *, ties=0.0, spread=1.0):
    return draw_ranks(
        np.tile(np.linspace(spread, -spread, cards), (people, 1)), np.random.default_rng(5), ties=ties
    )


def by_enumeration(ranks, log_worth, log_ties):
    """The log-likelihood straight from its definition, over every subset."""

    def weight(chosen):
        return np.exp(log_ties.get(len(chosen), 0) + np.mean(log_worth[list(chosen)]))

    total = 0.0
    for row in np.asarray(ranks):
        left = set(np.flatnonzero(row))
        for rank in np.unique(row[row > 0]):
            chosen = set(np.flatnonzero(row == rank))
            if len(left) > 1:
                subsets = [subset for size in [1, *log_ties] for subset in combinations(left, size)]
                total += np.log(weight(chosen) / sum(map(weight, subsets)))
            left -= chosen
    return total


@given(ANY_RANKS)
def test_any_rankings_give_the_defined_likelihood_or_a_reason(ranks):
    scales = score_rankings(lettered(ranks), bootstrap=20)
    assert sorted(item for scale in scales for item in scale.items["item"]) == list(lettered(ranks).items)
    for scale in scales:
        items = scale.items
        blank = ~np.isfinite(items[["log_worth", "score", "se", "quasi_se", "low", "high"]]).all(axis=1)
        assert (items["note"][blank] != "").all()
        assert not (items["high"] - items["low"] < 0.1).any()
        if fit := scale.fit:
            expected = by_enumeration(fit.rankings.ranks, fit.log_worth, fit.log_ties)
            assert fit.log_likelihood == pytest.approx(expected, abs=1e-8)


def test_ties_subsets_and_top_k_together_reach_the_optimum():
    ranks = drawn(40, 6, ties=0.4)
    ranks[:10, 2] = 0
    ranks[10:20][ranks[10:20] > 2] = -1
    fit = fit_plackett_luce(lettered(ranks), prior=0)
    assert len(fit.log_ties) >= 3
    point = np.append(fit.log_worth, list(fit.log_ties.values()))
    for step in 1e-4 * np.eye(len(point)):
        up, down = (
            by_enumeration(ranks, at[:6], dict(zip(fit.log_ties, at[6:], strict=True)))
            for at in (point + step, point - step)
        )
        assert abs(up - down) / 2e-4 < 1e-6


def test_a_batched_refit_equals_fitting_each_weighting_alone():
    ranks = np.vstack([drawn(30, 7, ties=0.2), np.ones((1, 7), int)])
    fit = fit_plackett_luce(lettered(ranks, participants=np.arange(31)))
    weights = np.random.default_rng(0).multinomial(31, np.full(31, 1 / 31), 70).astype(float)
    assert (weights[:, -1] == 0).any()  # Some resamples lack the only tie of seven.
    for row, found in zip(weights, fit.refit(fit.people[0], weights), strict=True):
        assert found == pytest.approx(fit_plackett_luce(lettered(ranks, row)).log_worth, abs=2e-3)


def test_one_step_refits_of_a_large_fit_are_close_to_exact_ones():
    ranks = drawn(400, 12)
    fit = fit_plackett_luce(lettered(ranks, participants=np.arange(400)))
    weights = np.random.default_rng(0).multinomial(400, np.full(400, 1 / 400), 30).astype(float)
    one_step, exact = fit.refit(fit.people[0], weights)[:5], fit.refit(fit.people[0], weights[:5])
    assert 0 < np.abs(one_step - exact).max() < 0.4 * (exact - fit.log_worth).std()


def test_counts_equal_repeated_rows_whatever_the_order_of_rows_and_items():
    ranks, counts = drawn(12, 4, ties=0.3), np.arange(12)
    (counted,) = score_rankings(lettered(ranks, counts))
    (repeated,) = score_rankings(lettered(3 * ranks.repeat(counts, axis=0)[::-1, ::-1]))
    for column in "log_worth", "se", "low", "high", "rankings":
        assert counted.item_columns[column] == pytest.approx(repeated.item_columns[column][::-1], abs=1e-6)


@pytest.mark.parametrize("bootstrap", [0, 200])
def test_unanimous_rankings_give_bounds_and_name_the_prior(bootstrap):
    (scale,) = score_rankings(lettered([[1, 2, 3]] * 10), bootstrap=bootstrap)
    items = scale.items
    assert items["bound"].tolist() == ["lower", "", "upper"]
    assert 0 < items["low"][0] < items["log_worth"][0] < items["high"][0] == np.inf
    assert items["low"][2] == -np.inf
    assert items["high"][1] - items["low"][1] > 1
    assert "prior of 0.5" in scale.notes[0]
    assert (scale.winner, scale.kendall_w) == ("a", pytest.approx(1))
    assert scale.pairs["p_corrected"].tolist() == pytest.approx([3 * 2 / 2**10] * 6)


def test_a_preference_that_is_unanimous_but_for_ties_has_a_winner():
    (scale,) = score_rankings(lettered([[1, 2, 3], [1, 1, 2]], [15, 5]))
    assert (scale.winner, scale.items["bound"][0]) == ("a", "lower")


def test_one_item_that_always_loses_leaves_the_others_their_intervals():
    (scale,) = score_rankings(lettered(np.hstack([drawn(30, 4), np.full((30, 1), 5)])))
    assert scale.items["bound"].tolist() == ["", "", "", "", "upper"]
    assert np.isfinite(scale.items[["low", "high"]][:4]).all(axis=None)


@pytest.mark.parametrize("prior", [1e-6, 1e-2, 0.5, 100])
def test_a_long_unanimous_chain_converges_under_any_prior(prior):
    fit = fit_plackett_luce(lettered([list(range(1, 13))], [1e6]), prior=prior)
    assert (np.diff(fit.log_worth) < -1).all()


def test_items_never_compared_get_separate_scales():
    rankings = lettered([[1, 2, 0, 0, 0], [2, 1, 0, 0, 0], [0, 0, 1, 2, 0], [0, 0, 1, 2, 0], [0, 0, 0, 0, 1]])
    scales = score_rankings(rankings)
    assert [scale.items["item"].tolist() for scale in scales] == [["a", "b"], ["c", "d"], ["e"]]
    assert scales[1].items["worth"].sum() == pytest.approx(1)
    assert scales[2].items["log_worth"].isna().all()
    with pytest.raises(NoEstimate, match="never compared"):
        fit_plackett_luce(rankings)


@pytest.mark.parametrize(
    ("ranks", "prior", "reason"),
    [
        ([], 0.5, "Nobody ranked"),
        ([[1, 1, 1]] * 5, 0.5, "ties all"),
        ([[1, 2, 3], [1, 3, 2]], 0, "a did not"),
    ],
)
def test_no_estimate_is_a_blank_with_a_reason(ranks, prior, reason):
    (scale,) = score_rankings(lettered(ranks), prior=prior)
    assert reason in scale.notes[0]
    assert scale.items[["log_worth", "score", "low"]].isna().all(axis=None)
    assert not scale.winner


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Rankings.from_orders("x", "abc", [["a", "b", "a"]]), "'a' twice"),
        (lambda: Rankings.from_orders("x", "abc", [["a", ["b", "z"]]]), "'z', which is not an item"),
        (lambda: Rankings("x", "aa", [[1, 2]]), "two items are called"),
        (lambda: lettered([[1, -2]]), "whole number"),
        (lambda: lettered([[1, np.nan]]), "whole number"),
        (lambda: lettered([[1, 2]], [-1]), "count"),
        (lambda: score_rankings(lettered([[1, 2]]), prior=np.nan), "prior"),
        (lambda: score_rankings(lettered([[1, 2]]), bootstrap=10**9), "resamples"),
    ],
)
def test_bad_input_is_refused(make, message):
    with pytest.raises(PointjuryError, match=message):
        make()


@pytest.mark.parametrize("resamples", [0, 1000])
def test_a_persons_further_rankings_do_not_count_as_further_people(resamples):
    ranks = drawn(60, 4)
    once = fit_plackett_luce(lettered(ranks))
    tenfold = fit_plackett_luce(lettered(ranks.repeat(10, axis=0), participants=np.arange(60).repeat(10)))
    widths = [np.subtract(*intervals(fit, resamples)) for fit in (once, tenfold)]
    assert widths[1] == pytest.approx(widths[0], rel=0.2)


def test_the_bootstrap_follows_its_seed_and_agrees_with_the_model():
    fit = fit_plackett_luce(lettered(drawn(3000, 3)))
    rows = bootstrap_log_worths(fit, 1000, seed=1)
    assert (rows == bootstrap_log_worths(fit, 1000, seed=1)).all()
    assert (rows != bootstrap_log_worths(fit, 1000, seed=2)).any()
    assert rows.std(axis=0) == pytest.approx(np.sqrt(np.diag(fit.covariance)), rel=0.1)


def test_the_winner_matrix_counts_ties_subsets_and_tails():
    (scale,) = score_rankings(lettered([[2, 3, 1], [1, 1, 2], [0, 1, 2], [1, -1, -1]], [2, 1, 1, 1]))
    pairs = scale.pairs.set_index(["winner", "loser"])[["wins", "losses", "ties", "n", "share"]]
    assert pairs.loc["a", "b"].tolist() == [3, 0, 1, 4, 0.875]
    assert pairs.loc["c", "b"].tolist() == [2, 2, 0, 4, 0.5]


def test_holm_and_the_sign_test_by_hand():
    p = np.array([[np.nan, 0.01, 0.04], [0.01, np.nan, 0.03], [0.04, 0.03, np.nan]])
    assert holm(p)[np.triu_indices(3, 1)] == pytest.approx([0.03, 0.06, 0.06])
    assert sign_test(np.array([[0, 31], [16, 0]]))[0, 1] == pytest.approx(stats.binomtest(31, 47).pvalue)


def test_kendall_w_matches_friedman_with_ties():
    ranks = drawn(20, 5, ties=0.3)
    statistic, p = stats.friedmanchisquare(*ranks.T)
    assert kendall_w(lettered(ranks)) == pytest.approx((statistic / (20 * 4), p))


def test_kendall_w_of_subsets_is_durbins():
    ranks = np.array([[1, 2, 3, 0], [2, 1, 0, 3], [1, 0, 3, 2], [0, 1, 2, 3]])
    # Each of t = 4 items is ranked r = 3 times, and each pair meets twice.
    expected = 12 * ((ranks.sum(axis=0) - 6) ** 2).sum() / (2**2 * 4 * (4**2 - 1))
    assert kendall_w(lettered(ranks))[0] == pytest.approx(expected)


def test_intervals_cover_when_tastes_differ():
    assert calibration.coverage(100, 4, taste=1.0, sources=4, resamples=400) == pytest.approx(0.95, abs=0.035)


def test_equal_codecs_that_vary_by_source_rarely_get_a_general_winner():
    general, on_these_sources = calibration.winners(150, 2, 4, 1.0)
    assert general < 0.08
    assert on_these_sources > 0.4
    assert calibration.winners(20, 3, 8, 0.5, lead=1.5)[0] > 0.7


def test_an_item_that_one_person_judged_gets_no_interval_and_no_test():
    panel = [[1, 2, 0], [2, 1, 0], [1, 2, 0]] * 4
    late = [[1, 2, 3]] * 11 + [[2, 3, 1]]
    people = [f"p{number}" for number in range(12)] + ["late"] * 12
    (scale,) = score_rankings(Rankings("x", "abc", panel + late, participants=people), bootstrap=50)
    assert scale.items["low"].isna().tolist() == [False, False, True]
    assert "Only one participant" in scale.items["note"][2]
    pairs = scale.pairs
    assert (pairs["p"].isna() == ((pairs["winner"] == "c") | (pairs["loser"] == "c"))).all()


def test_a_pair_is_tested_with_the_degrees_of_freedom_of_those_who_judged_it():
    rng = np.random.default_rng(0)
    ranks = draw_ranks(np.tile([2.0, 1, 0], (43 * 8, 1)), rng)
    people = np.arange(43).repeat(8)
    ranks[people >= 3, 2] = 0
    fit = fit_plackett_luce(Rankings("x", "abc", ranks, participants=people))
    tests, spread = compare_items(fit), fit.clustered_covariance
    error = np.sqrt(spread[0, 0] + spread[2, 2] - 2 * spread[0, 2])
    assert fit.judges.tolist() == [43, 43, 3]
    assert tests.p[0, 2] == pytest.approx(2 * stats.t.sf(tests.difference[0, 2] / error, 2))


def test_items_that_share_a_bound_do_not_each_claim_never_to_have_lost():
    (scale,) = score_rankings(Rankings("x", "abcd", [[1, 2, 3, 4], [2, 1, 4, 3]] * 3))
    assert scale.items["note"][0].startswith("It and 1 more item never lost to the others")
