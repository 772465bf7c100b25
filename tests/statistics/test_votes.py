"""Scores of a rating study, against SciPy's tests and by simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pointjury.analysis.results import analyse_answers, list_stimuli
from pointjury.analysis.results.from_votes import scores_from_votes
from pointjury.analysis.results.scores import ScoringOptions

pytestmark = pytest.mark.filterwarnings("error")
LEVELS = {1: "Bad", 2: "Poor", 3: "Fair", 4: "Good", 5: "Excellent"}
NO_METRICS = pd.DataFrame(columns=["source", "condition"])


def panel(people=20, sources=4):
    rng = np.random.default_rng(3)
    names = {"participant": [f"p{i:02}" for i in range(people)], "source": [f"s{i}" for i in range(sources)]}
    names["condition"] = ["a", "b", "reference"]
    votes = pd.MultiIndex.from_product(names.values(), names=list(names)).to_frame(index=False)
    quality = np.array([2.5, 3.2, 4.4]) + rng.normal(0, 0.15, (sources, 3))
    felt = quality + rng.normal(0, 0.4, (people, 1, 1)) + rng.normal(0, 0.6, (people, sources, 3))
    return votes.assign(criterion="quality", rating=felt.round().clip(1, 5).ravel(), question=votes.index)


def score(votes, stimuli=None, **how):
    options = ScoringOptions(list_stimuli(votes if stimuli is None else stimuli, NO_METRICS), ["quality"])
    return scores_from_votes(votes, options, levels=LEVELS, **how)


def test_means_intervals_and_tests_are_the_textbook_ones():
    votes = panel()
    found = score(votes, differential=True)
    wide = votes.pivot(index="participant", columns=["source", "condition"], values="rating")
    row = found.scores.set_index(["source", "condition"]).loc["s1", "b"]
    assert [row["low"], row["high"]] == pytest.approx(
        stats.ttest_1samp(wide["s1", "b"], 0).confidence_interval()
    )
    assert row["score"] == pytest.approx((wide["s1", "b"] - wide["s1", "reference"]).mean() + 5)
    pair = found.pairs.set_index(["source", "winner", "loser"]).loc["s1", "b", "a"]
    assert pair["p"] == pytest.approx(stats.ttest_rel(wide["s1", "b"], wide["s1", "a"]).pvalue)

    by_person = votes.groupby(["participant", "condition"])["rating"].mean().unstack()
    by_source = votes.groupby(["source", "condition"])["rating"].mean().unstack()
    assert found.group_scores["mos"].tolist() == pytest.approx(by_person.mean().tolist())
    assert found.group_scores["se"].tolist() == pytest.approx(by_person.sem().tolist())
    pooled = found.group_pairs.set_index(["winner", "loser"]).loc["b", "a"]
    assert pooled["general_p"] >= stats.ttest_rel(by_source["b"], by_source["a"]).pvalue - 1e-12
    assert found.group_fits["winner"].item() == "b"
    counted = found.distribution.query("source == 's0' and condition == 'a'")
    assert counted["votes"].tolist() == [(wide["s0", "a"] == level).sum() for level in LEVELS]
    assert found.resample(np.arange(12), 2000).std(axis=0) == pytest.approx(found.scores["se"], rel=0.1)


def test_a_condition_gains_nothing_from_being_shown_on_easy_sources():
    votes = panel(sources=2).query("condition != 'reference' and not (condition == 'a' and source == 's1')")
    votes = votes.assign(rating=np.where(votes["source"] == "s0", 4.0, 1.0) + (votes["condition"] == "b"))
    pair = score(votes).group_pairs.set_index(["winner", "loser"]).loc["b", "a"]
    assert (pair["difference"], pair["sources"]) == (pytest.approx(1), 1)


@pytest.mark.parametrize(
    "thin",
    [
        "participant == 'p00'",
        "question == 0",
        "question < 0",
        "source != 's1'",
        "condition != 'a'",
        "rating == 3",
    ],
)
def test_few_votes_give_explained_blanks(thin):
    votes = panel(people=4)
    found = score(votes.query(thin), votes, differential=True)
    assert len(found.scores) == 12
    for table in found.scores, found.group_scores:
        assert (table["note"][table[["mos", "low"]].isna().any(axis=1)] != "").all()
    assert set(found.group_fits["winner"]) == {""}


def test_metrics_are_correlated_with_the_votes_themselves():
    votes = panel()
    metrics = (
        votes.query("condition != 'reference'")
        .groupby(["source", "condition"], as_index=False)["rating"]
        .mean()
    )
    people = pd.DataFrame({"participant": votes["participant"].unique(), "finished": True})
    found = analyse_answers(
        votes,
        people,
        metrics,
        {"rating": True},
        score=scores_from_votes,
        screen=lambda _: people[["participant"]].assign(flagged=False, reasons=""),
    )
    assert found.headline.correlations["pearson"].item() == pytest.approx(1)
