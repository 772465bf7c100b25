import re

import numpy as np
import pandas as pd
import pytest
from scipy import special
from typer.testing import CliRunner

from pointjury import PointjuryError, report_correlations
from pointjury.analysis.correlation import fitted
from pointjury.analysis.correlation.fitted import fit_metric
from pointjury.cli import app
from pointjury.combination import read_combination
from pointjury.metrics.pair import VQOE_WEIGHT

DIRECTIONS = {"cd": False, "y_psnr": True, "noise": True}


def stimuli(colour=1.0, sources=8, seed=0):
    """People see geometry and, by the share `colour`, colour."""
    rng, count = np.random.default_rng(seed), 12 * sources
    geometry, luma = rng.normal(size=(2, count))
    table = pd.DataFrame({"source": np.arange(count) // 12, "codec": np.tile(["a", "b"], count // 2)})
    table = table.assign(cd=np.exp(-2 * geometry), y_psnr=35 + 5 * luma, noise=rng.normal(size=count))
    return table.assign(
        mos=1 + 4 * special.expit(geometry + colour * luma) + rng.normal(0, 0.15, count), ci=0.3
    )


@pytest.mark.parametrize("shared", [True, False])
def test_a_combination_wins_only_where_it_should(shared):
    table = stimuli()
    if not shared:
        table["mos"] += 10 * table["source"]
    found = fit_metric(table, "mos", DIRECTIONS, "source", shared_scale=shared)
    assert (found.verdict, set(found.combination.inputs)) == ("better", {"cd", "y_psnr"})
    assert found.table["pearson_within"][0] > 0.95
    plain = fit_metric(stimuli(colour=0), "mos", DIRECTIONS, "source", shared_scale=shared)
    assert (plain.verdict, plain.best_single) == ("undecided", "cd")


def test_the_rival_is_the_metric_with_the_least_error_and_not_the_best_order():
    table = stimuli(sources=3)
    noise, order = table["noise"], table["mos"].rank()
    # Each has the scores' exact order, in clumps that no logistic curve can undo.
    clumped = {f"m{size}": 100 ** (order // size) + order / 100 for size in (4, 5, 6)}
    table = table.assign(**clumped, close=table["mos"] + 0.1 * noise)
    assert fit_metric(table, "mos", dict.fromkeys([*clumped, "close"], True), "source").best_single == "close"


def test_a_source_never_helps_to_predict_itself():
    table = stimuli()
    own = table["source"] == 3
    changed = table.assign(mos=table["mos"].mask(own, 3 + table["noise"]))
    one, other = (fit_metric(rows, "mos", DIRECTIONS, "source").held_out for rows in (table, changed))
    assert one.loc[own, "combination"].equals(other.loc[own, "combination"])


def test_the_weight_of_vqoe_is_recovered():
    assert fitted.VQOE_WEIGHT == VQOE_WEIGHT
    table = stimuli()
    table["luma_hist"] = np.exp(table["noise"]) / 10
    table["vqoe"] = VQOE_WEIGHT * table["cd"] + (1 - VQOE_WEIGHT) * table["luma_hist"]
    felt = 0.1 * table["cd"] + 0.9 * table["luma_hist"]
    found = fit_metric(
        table.assign(mos=-np.log(felt)),
        "mos",
        {"vqoe": False, "luma_hist": False},
        "source",
        shared_scale=False,
    )
    assert found.vqoe_weight == pytest.approx(0.1, abs=0.01)
    assert found.vqoe.predict(table.iloc[0]) == pytest.approx(-felt[0], rel=0.1)


def test_two_sources_are_too_few():
    with pytest.raises(PointjuryError, match="needs 3 sources"):
        fit_metric(stimuli(sources=2), "mos", DIRECTIONS, "source")


def test_on_icip2020_the_combination_is_not_shown_to_beat_d2(data):
    table = pd.read_csv(data / "subjective/icip2020/mos-and-metrics.csv")
    names = ["max_d1_mse", "max_d2_mse", "min_d1_psnr", "min_d2_psnr", "min_y_psnr_color"]
    found = fit_metric(table, "mos", {name: "psnr" in name for name in names}, "pc_name")
    assert (found.verdict, found.best_single) == ("undecided", "max_d2_mse")
    assert found.table["pearson"].min() > 0.946  # The best that Quach et al. give for one metric.


def test_the_report_has_a_papers_tables_and_a_metric_that_can_be_used(tmp_path):
    table = stimuli(sources=4).rename(columns={"cd": "PCQM", "noise": "a&b_<i>"})
    table.loc[0, ["PCQM", "y_psnr"]] = 0, np.inf
    table.to_csv(tmp_path / "table.csv", index=False)
    words = ["correlate", tmp_path / "table.csv", "--score", "mos", "--source", "source", "--ci", "ci"]
    done = CliRunner().invoke(app, [*map(str, words), "-o", str(tmp_path / "out"), "--outliers", "p1401"])
    assert done.exit_code == 0, done.output
    for name in ("performance", "performance-by-codec"):
        latex = (tmp_path / f"out/tables/{name}.tex").read_text("utf-8")
        assert "PLCC & SROCC & KROCC & RMSE & Outlier ratio" in latex and "P.1401" in latex
        assert r"PCQM $\downarrow$" in latex and r"a\&b\_" in latex
    matrix = pd.read_csv(tmp_path / "out/tables/significance.csv", index_col=0)
    np.testing.assert_array_equal(matrix, 1 - matrix.T)  # As printed: 1 is better, 0 worse, blank neither.
    assert matrix.iloc[0, -1] == 1
    assert {path.name for path in (tmp_path / "out/figures").iterdir()} == {"scatter.pdf", "significance.pdf"}
    assert "<i>" not in (tmp_path / "out/index.html").read_text("utf-8")

    saved = read_combination(tmp_path / "out/fitted-metric.json")
    predicted = [saved.predict(row) for row in table.to_dict("records")]
    assert np.corrcoef(predicted[1:], table["mos"][1:])[0, 1] > 0.9 and predicted[0] == max(predicted)
    assert np.isnan(saved.predict({"PCQM": 1, "y_psnr": np.nan}))
    with pytest.raises(PointjuryError, match="not a fitted metric"):
        read_combination(tmp_path / "table.csv")


@pytest.mark.parametrize("rows", ["1,2,\n2,2,\n", "1,2,inf\n2,3,inf\n4,5,inf\n"])
def test_a_thin_table_still_gets_a_report_and_no_other_page_is_replaced(tmp_path, rows):
    (tmp_path / "table.csv").write_text(f"mos,a,b\n{rows}")
    page = report_correlations(tmp_path / "table.csv", score="mos", out=tmp_path / "out")
    assert "No metric has enough values" in page.read_text("utf-8")
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(PointjuryError, match="Name another folder"):
        report_correlations(tmp_path / "table.csv", score="mos", out=tmp_path)


def test_a_metric_that_prefers_the_worse_stimuli_is_not_called_the_best(tmp_path):
    rng = np.random.default_rng(0)
    mos = rng.uniform(1, 5, 40)
    table = pd.DataFrame({"mos": mos, "cd": mos, "d1_psnr": mos + rng.normal(0, 0.5, 40)})
    for metrics, finding in [
        ("cd,d1_psnr", "D1 PSNR has the highest PLCC.*prefer the worse stimuli were not in the running"),
        ("cd", "No metric can be said to predict the scores"),
    ]:
        table.to_csv(tmp_path / "table.csv", index=False)
        words = ["correlate", tmp_path / "table.csv", "--score", "mos", "--metrics", metrics]
        done = CliRunner().invoke(app, [*map(str, words), "-o", str(tmp_path / "out")])
        assert done.exit_code == 0, done.output
        assert re.search(finding, (tmp_path / "out/index.html").read_text("utf-8"))


def test_a_note_is_printed_once_and_an_unnamed_column_of_stimuli_is_pointed_out(tmp_path):
    metrics = "name,a,b\nu,1,2\nv,2,\nw,3,1\nx,5,4\n"
    (tmp_path / "metrics.csv").write_text(metrics)
    words = ["correlate", str(tmp_path / "mos.csv"), str(tmp_path / "metrics.csv"), "--score", "mos"]
    (tmp_path / "mos.csv").write_text(",mos\nu,1\nv,2\nw,4\nx,3\n")
    assert "the column that holds 'x' has no name" in str(CliRunner().invoke(app, words).exception)
    (tmp_path / "mos.csv").write_text("name,mos\nu,1\nv,2\nw,4\nx,3\n")
    lines = CliRunner().invoke(app, words).stdout.splitlines()
    assert "all, every metric: The mapping needs 6 stimuli that vary, to fit to." in lines
    assert "all, b: 1 of 4 stimuli lack a value or a score, and are left out." in lines
