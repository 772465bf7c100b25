from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from pointjury.analysis.correlation import Protocol, correlate, within
from pointjury.analysis.correlation.coefficients import pooled_coefficients, standardise
from pointjury.analysis.correlation.krasula import krasula
from pointjury.analysis.correlation.mapping import fit_logistic, fit_mapping, logistic
from pointjury.analysis.correlation.metric_files import correlate_files
from pointjury.analysis.correlation.metric_tests import williams_p
from pointjury.errors import PointjuryError


@pytest.fixture
def table():
    rng = np.random.default_rng(3)
    score = rng.normal(size=42)
    columns = {"source": np.arange(42) // 7, "score": score, "ci": 0.3}
    return pd.DataFrame(columns | {"good": score + rng.normal(0, 0.2, 42), "noise": rng.normal(size=42)})


def row(table, metric, **options):
    return correlate(table, "score", [metric], **options).table.iloc[0]


def test_pooled_coefficients_match_scipy_and_keep_their_sign(table):
    table["distance"] = (-table["good"] - table["noise"]).round(1) * 1e-9
    found = row(table, "distance")
    for name, test in (
        ("pearson", stats.pearsonr),
        ("spearman", stats.spearmanr),
        ("kendall", stats.kendalltau),
    ):
        assert (found[name], found[f"{name}_p"]) == pytest.approx(
            tuple(test(table["distance"], table["score"]))
        )
        assert found[f"{name}_low"] < found[name] < found[f"{name}_high"] < 0
    assert found["pearson_mapped"] >= -found["pearson"] - 1e-6


def test_fishers_interval_for_a_known_case():
    x, z = np.linalg.qr(standardise(np.random.default_rng(0).normal(size=(50, 2))))[0].T
    found = pooled_coefficients(x, 0.9 * x + 0.19**0.5 * z)
    assert (found["pearson_low"], found["pearson_high"]) == pytest.approx((0.8294, 0.9423), abs=1e-4)


def test_a_perfect_metric_is_perfect_within_sources_of_unequal_difficulty():
    table = pd.DataFrame({"source": np.arange(12) // 3, "score": [1, 0.4, 0] * 4})
    table["metric"] = (2 - table["score"]) * 5.0 ** table["source"]
    found = row(table, "metric", source="source")
    assert found["pearson"] > -0.4
    assert (found["pearson_within"], found["spearman_within"], found["sources"]) == pytest.approx((-1, -1, 4))
    assert found["spearman_within_p"] == pytest.approx(2 / 6**4, abs=0.001)


def test_three_cards_in_perfect_order_are_not_significant():
    found = row(
        pd.DataFrame({"source": "a", "score": [1, 2, 3], "metric": [1, 5, 6]}), "metric", source="source"
    )
    assert (found["spearman_p"], found["spearman_within_p"]) == pytest.approx((1 / 3, 1 / 3), abs=0.02)


@pytest.mark.parametrize("size", [3, 8])
def test_many_sources_need_no_shuffles_for_the_same_p(size, monkeypatch):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=within.MANY_SOURCES * size)
    values = scores[:, None] * [0, 0.05, 0.1, 0.15] + rng.normal(size=(len(scores), 4))
    sources = np.split(np.arange(len(scores)), within.MANY_SOURCES)
    normal = within.correlate_within(values, scores, sources, ranked=False, seed=0).p
    monkeypatch.setattr(within, "MANY_SOURCES", 10**6)
    shuffled = within.correlate_within(values, scores, sources, ranked=False, seed=0).p
    assert normal == pytest.approx(shuffled, rel=0.05, abs=0.003)
    assert (normal != shuffled).all()


def test_within_is_the_mean_over_sources_with_a_t_interval(table):
    own = [stats.pearsonr(rows["noise"], rows["score"])[0] for _, rows in table.groupby("source")]
    found = row(table, "noise", source="source")
    expected = (np.mean(own), *stats.ttest_1samp(own, 0).confidence_interval())
    assert tuple(found[["pearson_within", "pearson_within_low", "pearson_within_high"]]) == pytest.approx(
        expected
    )


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.parametrize("ends", [(1, 5), (5, 1)])
def test_the_mapping_finds_a_logistic_at_any_scale(unit, ends):
    values = np.linspace(20, 70, 30) * unit
    curve = (*ends, 52 * unit, 0.2 / unit)
    assert astuple(fit_logistic(values, logistic(values, *curve)))[:4] == pytest.approx(curve, rel=1e-4)


@pytest.mark.parametrize("sign", [1, -1])
def test_five_parameters_find_a_logistic_with_a_line(sign):
    values = np.linspace(20, 70, 40)
    scores = sign * (logistic(values, 1, 4, 52, 0.4) + 0.02 * values)
    assert fit_logistic(values, scores, 5)(values) == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize("mapping", [("logistic", 4), ("logistic", 5), ("cubic", 4)])
def test_every_mapping_is_monotonic_and_no_worse_than_a_line(mapping):
    rng = np.random.default_rng(0)
    for _ in range(10):
        values = rng.normal(size=25)
        scores = np.sin(rng.uniform(0.5, 3) * values) + rng.normal(0, 0.3, 25)
        curve = fit_mapping(values, scores, *mapping)
        steps = np.diff(curve(np.linspace(values.min(), values.max(), 500)))
        assert steps.min() > -1e-9 or steps.max() < 1e-9
        assert np.var(curve(values) - scores) < 1.01 * np.var(
            fit_mapping(values, scores, "linear")(values) - scores
        )


def test_the_monotonic_cubic_matches_a_constrained_optimiser():
    t = np.linspace(0, 1, 30)
    scores, powers = np.sin(5 * t) + 3.5 * t, np.vander(t, 4)
    rising = {"type": "ineq", "fun": lambda c: np.polyval(np.polyder(c), np.linspace(0, 1, 200))}
    best = optimize.minimize(
        lambda c: ((powers @ c - scores) ** 2).sum(), [0, 0, 1, 0], constraints=rising, tol=1e-12
    )
    assert fit_mapping(t, scores, "cubic")(t) == pytest.approx(powers @ best.x, abs=2e-3)


def test_a_step_is_refitted_and_noted():
    table = pd.DataFrame(
        {"metric": np.arange(12.0), "score": [1.1, 0.9, 1, 1.2, 1, 0.8, 4.2, 4, 3.9, 4, 4, 3.9]}
    )
    found = correlate(table, "score", ["metric"])
    assert "was a step" in found.table["note"][0] and found.mapped["metric"].between(1.2, 3.8).sum() >= 2


def test_the_figures_of_p1401_and_the_f_test_by_hand(table):
    protocol = Protocol(mapping="linear", outliers="P1401")
    found = correlate(table, "score", ["good", "noise"], half_width="ci", protocol=protocol)
    good, noise = (
        np.abs(np.polyval(np.polyfit(table[name], table["score"], 1), table[name]) - table["score"])
        for name in ("good", "noise")
    )
    outside = (good - 0.3).clip(lower=0)
    expected = [
        (good @ good / 42) ** 0.5,
        (good @ good / 40) ** 0.5,
        (outside @ outside / 40) ** 0.5,
        (good > 0.3).mean(),
    ]
    assert found.table.loc[0, ["rmse", "rmse_p1401", "rmse_star", "outlier_ratio"]].tolist() == pytest.approx(
        expected
    )
    f = (noise @ noise) / (good @ good)
    assert found.comparisons.loc[0, ["f", "f_p"]].tolist() == pytest.approx([f, 2 * stats.f.sf(f, 40, 40)])
    assert (found.comparisons["f_winner"][0], found.table["outlier_rule"][0]) == ("good", "p1401")


@pytest.mark.parametrize(("sources", "each"), [(2, 4), (4, 3)])
def test_an_interval_holds_zero_exactly_when_its_test_is_not_significant(sources, each):
    rng = np.random.default_rng(0)
    score = rng.normal(size=sources * each)
    table = pd.DataFrame(
        score[:, None] + rng.normal(size=(len(score), 40)) * np.linspace(0.1, 2, 40)
    ).add_prefix("m")
    table = table.assign(score=score, source=np.arange(len(score)) // each)
    found = correlate(table, "score", list(table)[:40], source="source", protocol=Protocol(mapping="linear"))
    for name in ("pearson", "spearman", "kendall", "pearson_within", "spearman_within"):
        rows = found.table.dropna(subset=f"{name}_low")
        assert (rows[f"{name}_p"] < 0.05).equals(rows[f"{name}_low"] * rows[f"{name}_high"] > 0)
    assert sources != 2 or not found.comparisons["significant"].any()


def test_constant_missing_and_infinite_values_are_explained(table):
    table["constant"], table["absent"] = 0.1, np.nan
    table["holes"] = table["good"].mask(table.index < 3)
    table["lossless"] = table["good"].mask(table["good"] == table["good"].max(), np.inf)
    metrics = ["good", "constant", "absent", "holes", "lossless"]
    found = correlate(table, "score", metrics, source="source", half_width="ci").table.set_index("metric")
    assert found["n"].tolist() == [42, 42, 0, 39, 42]
    assert found.loc[["constant", "absent"], ["pearson", "rmse", "spearman_within_p"]].isna().all(axis=None)
    for metric, words in zip(metrics[1:], ["the same", "42 of 42", "3 of 42", "infinite"], strict=True):
        assert words in found.loc[metric, "note"]
    assert found.loc["lossless", "n_finite"] == 41
    for key in "spearman", "kendall", "spearman_within":
        assert found.loc["lossless", key] == found.loc["good", key]


VALUES = st.sampled_from([0.0, 1.0, -2.5, 1e-12, 1e12, np.inf, -np.inf, np.nan])


@pytest.mark.filterwarnings("error")
@given(
    st.lists(st.tuples(st.integers(0, 2), st.sampled_from([0, 0.3, 1, np.nan]), VALUES, VALUES), max_size=14)
)
def test_any_table_gives_numbers_in_range_or_a_note(rows):
    table = pd.DataFrame(rows, columns=["source", "score", "a", "b"], dtype=float).assign(ci=0.2)
    found = correlate(table, "score", ["a", "b"], source="source", half_width="ci").table
    numbers = found[["pearson", "spearman", "kendall", "pearson_within", "pearson_mapped", "auc_better"]]
    assert not (numbers.abs() > 1).any(axis=None)
    assert (found["note"][numbers.isna().any(axis=1)] != "").all()


def test_krasula_by_hand():
    found = krasula(np.array([1, 1, -1, 1, 0, 0, 0]), np.array([3, 1, -2, -0.5, 0.2, -0.8, 1.5]))
    assert (found["auc_different"], found["auc_better"], found["correct_share"]) == (0.75, 0.9375, 0.75)


def test_a_declared_direction_is_not_turned_round_by_the_data(table):
    assert row(table, "good", half_width="ci")["auc_better"] > 0.99
    assert row(table, "good", half_width="ci", directions={"good": False})["auc_better"] < 0.01


@pytest.mark.parametrize("source", [None, "source"])
def test_a_good_metric_beats_noise_but_not_its_own_transform(table, source):
    table["curved"] = np.exp(-3 * table["good"])
    found = correlate(table, "score", ["noise", "good", "curved"], source=source).comparisons
    assert found.loc[found["significant"], ["better", "worse"]].to_numpy().tolist() == [
        ["good", "noise"],
        ["curved", "noise"],
    ]


def test_williams_test_keeps_its_level():
    rng = np.random.default_rng(0)
    samples = rng.multivariate_normal([0] * 3, [[1, 0.6, 0.6], [0.6, 1, 0.7], [0.6, 0.7, 1]], (2000, 30))
    p = [williams_p(*np.corrcoef(sample.T)[np.triu_indices(3, 1)], 30) for sample in samples]
    assert np.mean(np.array(p) < 0.05) == pytest.approx(0.05, abs=0.015)


@pytest.fixture
def files(tmp_path):
    scores, metrics = tmp_path / "scores.csv", tmp_path / "metrics.csv"
    rows = [f"{s},{c},{m}" for s in "xy" for c, m in zip(["a", "b", "c", "reference"], "1249", strict=True)]
    scores.write_text("\n".join(["source,condition,mos", *rows]))
    text = (
        "Our metrics\n\nCondition;SOURCE;CD\nc;Y;1,5\nb;y;3,5\nA;y;4,5\na;x;8\nb;x;6\nc;x;2\nreference;x;0\n"
    )
    metrics.write_text(text, encoding="utf-16")
    return scores, metrics


def test_two_files_are_matched_by_name_however_they_were_saved(files):
    found, notes = correlate_files(*files, score="MOS", source="Source")
    assert found.table[["metric", "n", "n_missing"]].to_numpy().tolist() == [["CD", 6, 0]]
    assert found.table["pearson_within"][0] == pytest.approx(-1)
    assert "2 hidden references were left out" in notes[-1]
    assert correlate_files(*files, score="mos", keep_references=True)[0].table["n"][0] == 7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"score": "dmos"}, "scores.csv has no column 'dmos'"),
        ({"score": "condition"}, "scores.csv, line 2"),
        ({"score": "mos", "metrics": ["hd"]}, "metrics.csv has no column 'hd'"),
        ({"score": "mos", "on": ["source"]}, "metrics.csv, line 5: an earlier row"),
    ],
)
def test_a_bad_table_is_named(files, options, message):
    with pytest.raises(PointjuryError, match=message):
        correlate_files(*files, **options)


def test_names_match_across_tables_as_within_one_and_a_failed_join_shows_both(files):
    files[1].write_text("source,condition,cd\nX,a.,3\nx,B,2\nx,c,1\n")
    assert correlate_files(*files, score="mos")[0].table["n"][0] == 3
    files[1].write_text("source,condition,cd\nx.ply,a,3\n")
    with pytest.raises(PointjuryError, match=r"one has 'x', 'a', and the other 'x\.ply', 'a'"):
        correlate_files(*files, score="mos")


def test_a_range_of_scores_can_be_kept(files):
    assert correlate_files(*files, score="mos", min_score=2)[0].table["n"][0] == 4
    with pytest.raises(PointjuryError, match="lies from 5 to 6"):
        correlate_files(*files, score="mos", min_score=5, max_score=6)


def test_plackett_luce_scores_are_correlated_within_sources_unasked(tmp_path):
    rows = [
        f"{name},{worth},{worth + level}\n" for name, level in [("a", 0), ("b", 50)] for worth in (-1, 0, 1)
    ]
    (tmp_path / "table.csv").write_text("source,log_worth,psnr\n" + "".join(rows))
    (row,) = correlate_files(tmp_path / "table.csv", score="log_worth")[0].table.to_dict("records")
    assert row["pearson_within"] == pytest.approx(1) and row["pearson"] < 0.1


def test_too_many_metrics_are_refused():
    table = pd.DataFrame(np.eye(3, 302)).rename(columns=str)
    with pytest.raises(PointjuryError, match="301 metrics are over the limit"):
        correlate(table, "0", list(table)[1:])


def test_a_metric_may_be_called_score_unless_the_table_is_a_fit(tmp_path):
    path = tmp_path / "table.csv"
    for column, metrics in ("mos", ["score", "cd"]), ("log_worth", ["cd"]):
        path.write_text(f"{column},score,cd\n1,2,3\n2,4,1\n3,5,0")
        assert correlate_files(path, score=column)[0].table["metric"].tolist() == metrics
