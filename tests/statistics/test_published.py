"""Outside answers: R's PlackettLuce, choix, and the ICIP2020 table of Quach et al."""

import json

import choix
import numpy as np
import pandas as pd
import pytest

from pointjury.analysis.correlation import Protocol
from pointjury.analysis.correlation.metric_files import correlate_files
from pointjury.analysis.formats.read import read_rankings
from pointjury.analysis.rankings import Rankings
from pointjury.analysis.scores import score_rankings
from pointjury.analysis.scores.intervals import difference_errors, quasi_standard_errors, standard_errors
from pointjury.analysis.scores.plackett_luce import fit_plackett_luce
from pointjury.analysis.simulation import draw_ranks

R_CONVERGENCE = 3e-7  # R stops at 1e-7 in the statistics, and prints up to eight decimals.
PUDDING = 2e-4  # That fit was stopped after seven iterations.


def printed_precision(value):
    return max(0.5 * 10.0 ** -len(repr(float(value)).split(".")[1]), R_CONVERGENCE)


def test_fits_match_every_published_fit_of_r(data):
    files, compared = sorted(data.glob("rankings/**/*.published.json")), 0
    for path in files:
        published = json.loads(path.read_text())
        (rankings,) = read_rankings(path.with_name(published["data"])).sets
        for theirs in published["fits"]:
            options = theirs["options"]
            fit = fit_plackett_luce(
                rankings.select(items=list(theirs["log_worth"])), prior=options["npseudo"]
            )
            base = fit.rankings.items.index(options["reference"])
            by_item = {
                "log_worth": fit.log_worth - fit.log_worth[base],
                "worth": np.exp(fit.log_worth) / np.exp(fit.log_worth).sum(),
                "se": difference_errors(fit.covariance)[base],
                "quasi_se": quasi_standard_errors(fit.covariance),
                "log_worth_mean_reference": fit.log_worth,
                "se_mean_reference": standard_errors(fit.covariance),
            }
            single = {f"tie{size}": value for size, value in fit.log_ties.items()}
            single["residual_deviance"] = -2 * fit.log_likelihood
            checks = [(key, ours, theirs[key]) for key, ours in single.items() if key in theirs]
            for key in by_item.keys() & theirs.keys():
                checks += [(key, *both) for both in zip(by_item[key], theirs[key].values(), strict=True)]
            for key, ours, value in checks:
                if value is not None:
                    slack = max(printed_precision(value), PUDDING * (options.get("converged") is False))
                    assert ours == pytest.approx(value, abs=slack), (path.name, key)
                    compared += 1
    assert len(files) == 5
    assert compared == 90


@pytest.mark.parametrize(("people", "items", "shown"), [(47, 7, 7), (300, 12, 4), (400, 5, 2), (60, 30, 30)])
def test_strict_rankings_without_a_prior_match_choix(people, items, shown):
    rng = np.random.default_rng(items)
    ranks = draw_ranks(np.tile(np.linspace(1.5, -1.5, items), (people, 1)), rng)
    ranks *= draw_ranks(np.zeros((people, items)), rng) <= shown
    orders = [[item for item in np.argsort(row) if row[item]] for row in ranks]
    fit = fit_plackett_luce(Rankings("x", map(str, range(items)), ranks), prior=0)
    assert fit.log_worth == pytest.approx(choix.ilsr_rankings(items, orders, tol=1e-10), abs=1e-7)
    assert fit.log_likelihood == pytest.approx(choix.log_likelihood_rankings(orders, fit.log_worth))


def test_top_one_answers_match_choix():
    rng = np.random.default_rng(1)
    ranks = draw_ranks(np.tile(np.linspace(1, -1, 5), (200, 1)), rng)
    picks = [(int(row.argmin()), np.flatnonzero(row > 1).tolist()) for row in ranks]
    fit = fit_plackett_luce(Rankings("x", "abcde", np.where(ranks == 1, 1, -1)), prior=0)
    assert fit.log_worth == pytest.approx(choix.ilsr_top1(5, picks), abs=1e-6)


def test_the_dots_come_out_in_their_true_order(data, cli):
    done = cli("fit", data / "rankings/preflib/dots-00024-00000001.soc", "--json")
    (fit,) = json.loads(done.stdout)["fits"]
    items = sorted(fit["items"], key=lambda item: -item["log_worth"])
    assert [item["item"] for item in items] == ["200", "203", "206", "209"]
    assert (fit["winner"], items[0]["score"], items[-1]["score"]) == ("200", 1, 0)
    assert sum(item["worth"] for item in items) == pytest.approx(1)
    assert sum(item["log_worth"] for item in items) == pytest.approx(0, abs=1e-12)
    for item in items:
        assert item["high"] - item["low"] == pytest.approx(2 * 1.96 * item["se"], rel=0.15)
    assert "Read as PrefLib" in done.stderr


def test_every_real_ranking_file_gets_scores(data):
    files = [path for path in data.glob("rankings/**/*") if path.suffix not in ("", ".json", ".txt")]
    assert len(files) == 12
    unsure = []
    for path in [*files, data / "subjective/pwcmp/tmo-pairwise.csv"]:
        for rankings in read_rankings(path).sets:
            items = score_rankings(rankings, bootstrap=20)[0].items
            assert np.isfinite(items["log_worth"]).all(), path
            blank = items["low"].isna()
            unsure += items.loc[blank, "item"].tolist()
            items = items[~blank]
            assert ((items["low"] < items["log_worth"]) & (items["log_worth"] < items["high"])).all(), path
    assert sorted(unsure) == ["Computer Networks", "D", "Data Mining", "Physics"]  # Each is in one ranking.


def test_correlate_reproduces_the_icip2020_table(data, cli):
    folder = data / "subjective/icip2020"
    published = json.loads((folder / "published.json").read_text())
    metrics, table = list(published["all"]), folder / "mos-and-metrics.csv"
    protocol = [
        "--source",
        "pc_name",
        "--logistic",
        2,
        "--leave-one-out",
        "--score-range",
        4,
        "--ci",
        "mos_ci",
    ]
    done = cli("correlate", table, "--score", "mos", "--metrics", ",".join(metrics), *protocol, "--json")
    by_codec, _ = correlate_files(
        table,
        score="mos",
        metrics=metrics,
        source="pc_name",
        by=["codec_id"],
        protocol=Protocol(2, True, True, 4),
    )
    ours = pd.concat([pd.DataFrame(json.loads(done.stdout)), by_codec.table]).set_index(["metric", "group"])
    names = {"plcc": "pearson_mapped", "srocc": "spearman_mapped"}
    for metric in metrics:
        for group, row in {"all": published["all"][metric], **published["by_codec"][metric]}.items():
            for key, value in row.items():
                found = ours.loc[(metric, group), names.get(key, key)]
                assert found == pytest.approx(value, abs=0.002), (metric, group, key)
