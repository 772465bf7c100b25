import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.rating_panels import rating_coverage, simulated_votes
from pointjury.analysis.ratings import score_votes
from pointjury.analysis.ratings.bt500 import screen_bt500
from pointjury.analysis.ratings.votes import Votes
from pointjury.errors import PointjuryError

PANELS = [
    *["nflx-public", "nflx-public-4-outliers", "compeq-mr"],
    *["itu-p910-sample", "itu-p910-sample-missing", "itu-bt500-sample-repeats"],
]


def real_panel(data, name):
    table = pd.read_csv(data / "ratings" / name / "ratings.csv", dtype={"subject": str})
    table = table.rename(columns={"subject": "participant", "score": "rating"})
    return table, json.loads((data / "ratings" / name / "expected.json").read_text())


def in_order(found, expected):
    stimuli = found.stimuli.set_index(["source", "condition"]).loc[map(tuple, expected["stimuli"])]
    return stimuli, found.participants.set_index("participant").loc[expected["subjects"]]


def same(values, expected):
    np.testing.assert_allclose(values, np.array(expected, float), rtol=0, atol=1e-6)


@pytest.mark.parametrize("name", PANELS)
@pytest.mark.parametrize(
    ("model", "key"), [("mos", "mos"), ("bias", "p913_12_4_bias_only"), ("subject", "p910_annex_e")]
)
def test_each_model_matches_sureal(data, name, model, key):
    table, expected = real_panel(data, name)
    stimuli, people = in_order(score_votes(table, model=model, interval="itu"), expected)
    same(stimuli["mos"], expected[key]["quality"])
    same(stimuli["high"] - stimuli["mos"], expected[key]["ci95"])
    for column in {"bias", "inconsistency"} & set(expected[key]):
        same(people[column], expected[key][column])


@pytest.mark.parametrize("name", PANELS[:5])
def test_bt500_follows_the_recommendation_and_can_follow_sureal(data, name):
    table, expected = real_panel(data, name)
    wanted, votes = expected["own_not_sureal"]["bt500_rejected"], Votes.from_table(table)
    found = score_votes(table, screen="bt500")
    rejected = found.participants.query("rejected")["participant"]
    assert sorted(rejected) == wanted["sample_sd_unanimous_skipped"]
    rest = table[~table["participant"].isin(rejected)]
    same(found.stimuli["mos"], rest.groupby(["source", "condition"], sort=False)["rating"].mean())
    as_sureal = np.array(votes.participants)[screen_bt500(votes, ddof=0)["rejected"]]
    assert sorted(as_sureal) == wanted["population_sd_unanimous_skipped"]


@pytest.mark.parametrize("name", PANELS[:3])
def test_dmos_is_paired(data, name):
    table, expected = real_panel(data, name)
    stimuli, _ = in_order(score_votes(table, interval="itu"), expected)
    same(stimuli["dmos"], expected["own_not_sureal"]["acr_hr"]["dmos"])
    same(stimuli["dmos_high"] - stimuli["dmos"], expected["own_not_sureal"]["acr_hr"]["ci95_paired"])


def votes_of(text):
    rows = [row.split() for row in text.split(",")]
    return pd.DataFrame(rows, columns=["participant", "condition", "rating"]).astype({"rating": float})


def test_missing_and_repeated_votes():
    table = votes_of("a x 1, b x 2, c x 4, a y 3, b y nan, a reference 4, b reference 5, a reference 5")
    x, y, reference = score_votes(table).stimuli.itertuples()
    same([x.low, x.high], stats.ttest_1samp([1, 2, 4], 0).confidence_interval())
    assert (x.dmos, y.dmos, reference.dmos) == ((1.5 + 2) / 2, 3.5, 5)
    assert (y.n, y.mos, reference.n) == (1, 3, 3) and np.isnan(y.low)
    # Saying the same twice is no more evidence.
    same(score_votes(pd.concat([table, table])).stimuli["low"], score_votes(table).stimuli["low"])


def test_without_raters_there_is_a_mos_and_no_model_of_them():
    table = votes_of("a x 1, b x 2, a reference 4, b reference 5").drop(columns="participant")
    found = score_votes(table)
    assert found.stimuli["dmos"].tolist() == [2, 5] and found.participants.empty
    with pytest.raises(PointjuryError, match="who gave each vote"):
        score_votes(table, model="subject")


@pytest.mark.parametrize("model", ["mos", "bias", "subject"])
@pytest.mark.parametrize("design", [(60, 100, 0.3), (20, 100, 1.0, 2)], ids=str)
def test_intervals_cover(model, design):
    # A panel's bias moves all of its plain means together, so those need many panels.
    people, stimuli, *rest = design
    stimuli = 12 if model == "mos" else stimuli
    assert 0.93 <= rating_coverage(model, 1200 // stimuli, people, stimuli, *rest) <= 0.97


def test_no_rater_takes_all_the_weight():
    votes, quality, panel_bias = simulated_votes(np.random.default_rng(1), 40, 6, 0.7)
    found = score_votes(votes, model="subject")
    assert "drawn towards" in found.notes[0] and found.participants["inconsistency"].min() > 0.3
    assert np.abs(found.stimuli["mos"] - quality - panel_bias).max() < 0.4


def test_resamples_keep_each_persons_votes_together():
    votes, *_ = simulated_votes(np.random.default_rng(2), 30, 4)
    means = score_votes(votes).mos
    resamples = means.resample(20_000, seed=1)
    covariance = np.cov(votes.rating.reshape(30, 4).T) / 30
    np.testing.assert_allclose(np.cov(resamples.T), covariance, atol=0.04 * covariance.max())
    assert np.array_equal(resamples, means.resample(20_000, seed=1))
