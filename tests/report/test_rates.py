"""Codecs at several rates: BD-rates, verdicts at matched rates, and the report on them."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, interpolate, optimize

from benchmarks.rate_studies import bd_coverage, rate_answers, rate_scores, rate_stimuli
from pointjury.analysis.results.bd_rates import never_falling
from pointjury.analysis.results.rates import compare_rates
from pointjury.errors import PointjuryError
from pointjury.study.analyze import analyze_study
from tests.report.studies import rate_study

pytestmark = pytest.mark.filterwarnings("error")


def rates_of(change=lambda stimuli: stimuli, people=200, **options):
    rng = np.random.default_rng(1)
    stimuli = change(rate_stimuli(3, rng))
    scores = rate_scores(stimuli, rate_answers(stimuli, people, rng))
    return scores, compare_rates(scores, stimuli, {"quality": True}, **options)


def test_a_bd_rate_is_the_mean_gap_between_scipy_s_curves():
    scores, rates = rates_of()
    curves = [scores.scores.query(f"source == 's1' and codec == '{codec}'") for codec in ("anchor", "better")]
    low, high = max(curve["mos"].min() for curve in curves), min(curve["mos"].max() for curve in curves)
    areas = [
        integrate.quad(interpolate.PchipInterpolator(curve["mos"], np.log(curve["bpp"])), low, high)[0]
        for curve in curves
    ]
    found = rates.bd_rates.set_index(["source", "codec"])["bd_rate"]
    assert found["s1", "better"] == pytest.approx(
        100 * np.expm1((areas[1] - areas[0]) / (high - low)), abs=1e-4
    )
    means = rates.mean_bd_rates.set_index("codec")
    assert means["bd_rate"].tolist() == pytest.approx(found.groupby("codec").mean().tolist())
    assert (means["general_low"] <= means["low"]).all()
    assert rates.metric_bd_rates["error"].abs().max() < 10  # This metric is the truth.


def test_only_codecs_at_one_rate_are_compared_and_corrected_for():
    _, rates = rates_of(people=15, anchor="Worse")
    matched = rates.group_matched
    assert len(matched) == 12 and len(rates.matched) == 36 and rates.anchor == "worse"
    assert (matched["winner"].str[-1] == matched["loser"].str[-1]).all()
    assert matched["p_corrected"].min() == pytest.approx(12 * matched["p"].min())
    with pytest.raises(PointjuryError, match="anchor, better, worse"):
        rates_of(anchor="vpcc")


@pytest.mark.parametrize(
    ("quality", "reason"),
    [
        ([9, 9, 9, 9], "does not clearly rise"),
        ([1, 0.5, 0, -1], "does not clearly rise"),
        ([2.2, 2.6, 3, 9], "share no range"),
        ([0.8, 1.5, 2, 9], "range of scores"),
        ([-1, 0.5, 0.2, 1], ""),
        ([-1, 0, 9, 9], ""),
    ],
)
def test_an_odd_curve_gives_a_number_only_where_one_is_defined(quality, reason):
    def change(stimuli):
        stimuli.loc[stimuli["codec"] == "anchor", "quality"] = [-2, -1, 0, 1] * 3
        stimuli.loc[stimuli["codec"] == "better", "quality"] = quality * 3
        return stimuli

    rows = rates_of(change)[1].bd_table.query("codec == 'better'")
    assert rows["bd_rate"].isna().tolist() == [bool(reason)] * 4
    assert rows["note"][1:].str.contains(reason).all()


def test_one_curve_among_single_points_is_an_ordinary_study():
    def change(stimuli):
        return stimuli[(stimuli["codec"] == "anchor") | stimuli["condition"].str.endswith("r2")]

    rates = rates_of(change, people=5)[1]
    assert not rates.groups and rates.bd_table.empty


def test_the_rising_curve_is_scipy_s_isotonic_regression():
    rows = np.random.default_rng(0).normal(size=(50, 6))
    expected = [optimize.isotonic_regression(row).x for row in rows]
    assert never_falling(rows) == pytest.approx(np.array(expected), abs=1e-7)


def test_intervals_cover():
    assert bd_coverage(15, 24, population=4000)[0] == pytest.approx(0.95, abs=0.05)


def test_the_report_of_three_codecs_at_four_rates_speaks_of_codecs(tmp_path):
    study = rate_study(tmp_path, 40, 'method = "acr"')
    report = analyze_study(study, simulated=True)
    table = pd.read_csv(study.report / "bd_rate.csv")
    assert list(table)[:7] == ["criterion", "source", "codec", "anchor", "bd_rate", "low", "high"]
    saving = -table.set_index(["source", "codec"])["bd_rate"]["all", "better"]
    assert 25 < saving < 55
    assert report.findings[1].startswith(
        f"Quality: against anchor's bitrate for the same score, better needs {saving:.0f}% less"
    )
    assert not re.search("no winner|unequal", " ".join(report.findings))
    assert {"findings", "rates-quality", "votes-all"} <= set(report.figures)
    panels = report.figure("rates-quality").axes
    assert [axes.get_xscale() for axes in panels] == ["log"] * 3
    assert [len(line.get_xdata()) for line in panels[0].lines if line.get_marker() in list("os^")] == [4] * 3
    assert {"codec", "bpp", "mos", "dmos"} <= set(report.results.headline.scores)


def test_rates_that_agree_only_in_their_mean_are_not_matched():
    def scattered(stimuli):
        factor = stimuli["source"].map({"s0": 0.6, "s1": 1, "s2": 1 / 0.6})
        return stimuli.assign(bpp=stimuli["bpp"] * factor.where(stimuli["codec"] == "worse", 1))

    _, rates = rates_of(scattered, people=15)
    assert set(rates.group_matched[["winner_codec", "loser_codec"]].stack()) == {"anchor", "better"}
    assert set(rates.matched.query("'worse' in winner_codec or 'worse' in loser_codec")["source"]) == {"s1"}


def test_curves_that_rest_on_one_person_give_no_bd_rate():
    rng = np.random.default_rng(1)
    stimuli = rate_stimuli(3, rng)
    answers = rate_answers(stimuli, 5, rng)
    answers = answers[(answers["participant"] == "p00000") | (answers["condition"] == "anchor-r1")]
    found = compare_rates(rate_scores(stimuli, answers), stimuli, {}).bd_rates
    assert found["bd_rate"].isna().all() and found["note"].str.contains("too few people").all()
