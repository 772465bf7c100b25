"""A whole study's tables: scores, screening and effects."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import bench_calibration as calibration
from benchmarks.panels import study_tables, thesis_truth
from pointjury.analysis.correlation.metric_files import correlate_files
from pointjury.analysis.results import analyse_answers
from pointjury.analysis.screening.effects import measure_effects
from pointjury.analysis.screening.flags import screen_participants

pytestmark = pytest.mark.filterwarnings("error")
TABLES = ["fits", "scores", "pairs", "group_fits", "group_scores", "group_pairs"]
TABLES += ["correlations", "comparisons", "points"]


def study(people=30, sources=4, groups=True, **panel):
    rng = np.random.default_rng(11)
    truth = thesis_truth(rng, sources, reference=True)
    answers, participants, metrics, directions = study_tables(truth, people, rng, metrics=3, **panel)
    return answers, participants, metrics if groups else metrics.drop(columns="group"), directions


def analyse(answers, *rest, **options):
    return analyse_answers(answers, *rest, **{"bootstrap": 50} | options)


@pytest.fixture(scope="module")
def usual():
    tables = study(groups=False, ties=0.1, repeats=2, clickers=1)
    return tables, analyse(*tables)


def test_the_truth_is_found_and_the_reference_neither_wins_nor_correlates(usual):
    outcome = usual[1].headline
    assert outcome.scores.groupby("source").size().tolist() == [16, 16, 8, 8]
    assert (outcome.scores["rankings"] == 30).all()  # Repeats do not count.
    assert (outcome.scores.loc[outcome.scores["score"] > 1, "condition"] == "reference").all()
    ends = outcome.points.groupby(["criterion", "source"])["score"].agg(["min", "max"])
    assert ends.to_numpy().tolist() == [[0, pytest.approx(1)]] * 8
    assert "reference" not in {*outcome.fits["leader"], *outcome.points["condition"]}
    perfect = outcome.correlations.query("metric == 'm0'")
    assert perfect["n"].tolist() == [20, 20]
    assert (perfect["pearson_within"] > 0.9).all()
    assert perfect["ceiling"].to_numpy() == pytest.approx(perfect["pearson_within"], abs=0.06)
    assert (perfect["pairs_different"] + perfect["pairs_similar"]).tolist() == [48, 48]
    assert (perfect["auc_better"] > 0.98).all()


def test_the_lead_of_a_hidden_reference_does_not_spoil_a_perfect_metric():
    leads = {"near": 0.2, "far": 4.0}
    rows = [(source, f"codec{i}", float(i)) for source in leads for i in range(3)]
    rows += [(source, "reference", 2 + lead) for source, lead in leads.items()]
    truth = pd.DataFrame(rows, columns=["source", "condition", "log_worth"]).assign(criterion="quality")
    outcome = analyse(*study_tables(truth, 400, np.random.default_rng(0), metrics=1)).headline
    assert outcome.correlations["pearson"].item() > 0.99


def test_a_general_claim_is_never_stronger_and_needs_three_sources(usual):
    scores, pairs = usual[1].headline.group_scores, usual[1].headline.group_pairs
    assert set(scores.dropna(subset="general_low")["condition"]) == {
        "codec0",
        "codec1",
        "codec2",
        "reference",
    }
    assert scores.loc[scores["general_low"].isna(), "note"].str.contains("needs 3").all()
    assert not ((scores["general_low"] > scores["low"]) | (scores["general_high"] < scores["high"])).any()
    assert not (pairs["general_p_corrected"] < pairs["p_corrected"]).any()


def test_the_same_seed_gives_the_same_numbers_in_any_row_order(usual):
    (answers, *rest), results = usual
    again = analyse(answers.sample(frac=1, random_state=0), *rest)
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(again.headline, name), getattr(results.headline, name))


def test_nobody_is_dropped_unless_asked_and_both_ways_are_shown(usual):
    (answers, participants, *rest), results = usual
    flagged = results.screening["flagged"].sum()
    assert results.screening["flagged"][0]
    assert [(one.label, one.participants) for one in (results.headline, *results.alternatives)] == [
        ("everyone", 30),
        ("without flagged participants", 30 - flagged),
    ]
    participants = participants.assign(finished=participants.index != 29)
    answers = answers[(answers["participant"] != "simulated-29") | (answers["question"] == 1)]
    results = analyse(answers, participants, *rest, exclude_unfinished=True)
    assert [one.label for one in results.alternatives] == [
        "everyone",
        "without flagged and unfinished participants",
    ]
    assert results.headline.participants == results.screening["included"].sum() == 29


THIN_STUDIES = {
    "one participant": lambda a: a[a["participant"] == "simulated-0"],
    "one answer": lambda a: a[(a["participant"] == "simulated-0") & (a["question"] == 1)],
    "two participants": lambda a: a[a["participant"] < "simulated-2"],
    "a source unanswered": lambda a: a[a["source"] != "source1"],
    "a card never shown": lambda a: a[a["condition"] != "codec1"],
    "all tied": lambda a: a.assign(rank=1),
    "unanimous": lambda a: a.assign(rank=a["condition"].rank(method="dense")),
    "subsets": lambda a: a[a["shown_position"] <= 2],
    "single cards": lambda a: a[a["shown_position"] == 1],
    "no timings": lambda a: a.drop(columns=["seconds", "shown_position", "question", "repeat"]),
}


@pytest.mark.parametrize("case", THIN_STUDIES)
def test_a_thin_study_gives_explained_blanks(case, usual):
    answers, *rest = study(people=6, sources=3, groups=False)
    results = analyse(THIN_STUDIES[case](answers), *rest)
    outcome = results.headline
    for name in TABLES:
        assert list(getattr(outcome, name)) == list(getattr(usual[1].headline, name))
    assert outcome.scores.groupby("criterion").size().min() >= 17
    for table, columns in [
        (outcome.scores, ["log_worth", "score", "se", "low"]),
        (outcome.group_scores, ["log_worth", "low", "general_low"]),
        (outcome.fits, ["log_likelihood"]),
        (outcome.correlations, ["pearson", "pearson_within", "rmse", "ceiling", "auc_different"]),
    ]:
        assert (table["note"][table[columns].isna().any(axis=1)] != "").all()
    assert (results.effects["finding"] != "").all()
    if case in ("one participant", "one answer", "all tied"):
        assert outcome.scores["low"].isna().all()
        assert outcome.pairs["p"].isna().all()
        assert set(outcome.group_fits["winner"]) == {""}


@pytest.mark.parametrize("seed", range(3))
def test_sparse_tied_answers_without_a_prior_never_crash(seed):
    rng = np.random.default_rng(seed)
    truth = thesis_truth(rng, 3, spread=8, reference=True)
    answers, *rest = study_tables(truth, 5, rng, metrics=1, ties=3)
    scores = analyse(answers[rng.random(len(answers)) < 0.6], *rest, prior=0).headline.scores
    assert (scores["note"][~np.isfinite(scores["high"] - scores["low"])] != "").all()


def test_excluding_everyone_or_having_no_metrics_gives_blanks():
    answers, participants, metrics, directions = study(people=3, sources=1)
    nobody = analyse(
        answers, participants.assign(finished=False), metrics, directions, exclude_unfinished=True
    )
    assert (nobody.headline.participants, nobody.alternatives[0].participants) == (0, 3)
    assert nobody.headline.scores["log_worth"].isna().all()
    assert analyse(answers, participants, metrics, {}).headline.correlations.empty


def test_each_kind_of_carelessness_gets_its_reason():
    answers = study(people=40, sources=8, repeats=4)[0]
    who = answers["participant"].str[-2:].astype(int)
    answers.loc[who == 0, "seconds"] /= 10
    answers.loc[who == 1, "rank"] = answers["shown_position"]
    answers.loc[(who == 2) | ((who == 3) & answers["repeat"]), "rank"] = 10 - answers["rank"]
    answers.loc[(who == 4) & (answers["condition"] == "reference"), "rank"] = 10
    answers.loc[who == 5, "rank"] = 1
    found = screen_participants(answers)
    expected = [
        "usual time",
        "order shown in 20 of 20",
        "everyone else",
        "own repeats",
        "hidden reference",
        "Tied all",
    ]
    for reasons, words in zip(found["reasons"], expected, strict=False):
        assert words in reasons
    assert not found["flagged"][6:].any()


def test_screening_catches_clickers_and_spares_honest_people():
    caught, accused = calibration.screening(8)
    assert caught >= 0.9
    assert accused <= 0.05


def test_position_and_device_effects_are_found_only_where_they_are():
    answers, participants, *_ = study(people=40)
    assert not measure_effects(answers, participants)["significant"].any()
    drawn_to_the_top = answers.assign(rank=answers["rank"] + 0.5 * answers["shown_position"])
    found = measure_effects(drawn_to_the_top, participants)
    assert found["significant"].tolist() == [True, False]
    assert 0 < found["low"][0] < found["estimate"][0] < found["high"][0]
    phones = answers["participant"].isin(participants.query("device == 'phone'")["participant"])
    answers.loc[phones & (answers["condition"] == "codec0"), "rank"] += 3
    assert measure_effects(answers, participants)["significant"].tolist() == [False, True]


@pytest.mark.parametrize("people", [1, 30])
def test_the_written_scores_give_the_correlations_again(people, tmp_path):
    """With a hidden reference, and for one person, whose ties are equal scores."""
    tables = study(people, groups=False, ties=0.4)
    outcome, paths = analyse(*tables).headline, (tmp_path / "scores.csv", tmp_path / "metrics.csv")
    outcome.scores.to_csv(paths[0], index=False)
    tables[2].to_csv(paths[1], index=False)
    again = correlate_files(*paths, score="score", source="source")[0].table
    for column in "n", "pearson", "spearman", "kendall", "pearson_within", "spearman_within":
        assert again[column].tolist() == pytest.approx(outcome.correlations[column].tolist(), abs=1e-12)
    gaps = np.diff(np.sort(outcome.scores["score"]))
    assert not ((gaps > 0) & (gaps < 1e-8)).any()
