"""The tables and sentences of `correlate`'s report."""

import re

import numpy as np
import pandas as pd

from pointjury.analysis.correlation.accuracy import OUTLIER_RULES
from pointjury.analysis.correlation.metric_files import HALF_WIDTH
from pointjury.report.cells import counted, listed, number, p_value
from pointjury.report.correlate.benchmark import Benchmark, with_agreement
from pointjury.report.document import Section

_HEADLINE = {
    "plcc": "PLCC",
    "srocc": "SROCC",
    "krocc": "KROCC",
    "rmse": "RMSE",
    "outlier_ratio": "Outlier ratio",
}
_FURTHER = {
    **{"rmse_p1401": "RMSE (P.1401)", "rmse_star": "RMSE*"},
    **{"plcc_within": "PLCC within", "srocc_within": "SROCC within"},
    **{"auc_different": "AUC different or similar", "auc_better": "AUC better or worse"},
}
_MAPPINGS = {"cubic": "a monotonic cubic", "linear": "a straight line"}


def findings(benchmark: Benchmark) -> list[str]:
    best, labels = benchmark.ranked.iloc[0], benchmark.labels
    if benchmark.ranked[["plcc", "plcc_within"]].isna().all(axis=None):
        return [f"No metric has enough values that vary to be mapped to {benchmark.about}."]
    backward = ["prefer the worse stimuli"] if benchmark.table.shared_scale else []
    faults = listed(["lack over a tenth of the stimuli", "vary too little", *backward], last="or")
    if not best["contending"]:
        return [f"No metric can be said to predict {benchmark.about}: they {faults}."]
    name, among = labels[best["metric"]], ""
    if not benchmark.ranked["contending"].all():
        among = f" Metrics that {faults} were not in the running."
    if not benchmark.table.shared_scale:
        warning = "Scores of different sources share no scale, so the pooled figures understate every metric."
        if np.isnan(best["plcc_within"]):
            return [f"{warning} Add --source for the agreement within sources."]
        within = f"PLCC {number(best['plcc_within'], 3)}, SROCC {number(best['srocc_within'], 3)}"
        return [f"Within sources, {name} agrees best with {benchmark.about}: {within}.{among} {warning}"]
    count = f"{best['n_finite']:,} stimuli"
    figures = ", ".join(f"{_HEADLINE[key]} {number(best[key], 3)}" for key in ("plcc", "srocc", "rmse"))
    sentences = [f"{name} has the highest PLCC with {benchmark.about} of {count}: {figures}.{among}"]
    tests = benchmark.overall.comparisons.dropna(subset="f_p")
    tests = tests[(tests["better"] == best["metric"]) | (tests["worse"] == best["metric"])]
    rivals = tests["worse"].where(tests["better"] == best["metric"], tests["better"]).map(labels)
    if level := rivals[tests["f_winner"] != best["metric"]].tolist():
        sentences.append(f"By the F-test, it is not shown to be better than {listed(level)}.")
    elif len(tests):
        sentences.append(f"By the F-test, it is better than the {counted(len(tests), 'other metric')}.")
    return sentences


def add_performance(section: Section, benchmark: Benchmark) -> None:
    rows, suffix, protocol = benchmark.ranked, benchmark.suffix, benchmark.protocol
    outliers = f"An outlier is an error {OUTLIER_RULES[protocol.outliers][1]}."
    if HALF_WIDTH not in benchmark.table.frame:
        section.paragraph(
            "The outlier ratio and RMSE* need the scores' intervals. Name their column with --ci."
        )
        outliers = ""
    mapped = f"PLCC and RMSE are taken after mapping by {_mapping(benchmark)}"
    caption = f"How well each metric predicts {benchmark.about}. {mapped}. {outliers}".strip()
    section.table(
        f"performance{suffix}", caption, rows, _shown(benchmark, rows, _HEADLINE), notes=_notes(rows)
    )
    if benchmark.by_kind is not None:
        kind, groups = benchmark.table.kind, with_agreement(benchmark.by_kind.table, protocol)
        kind = kind.removesuffix("_id")
        blank = groups.groupby("group")["srocc"].transform("count") == 0
        if blank.any():
            names = listed(name or "(none)" for name in groups.loc[blank, "group"].unique())
            section.paragraph(f"Within {names}, too few values vary to correlate.")
            groups = groups[~blank]
        order = pd.Index(rows["metric"]).get_indexer(groups["metric"])
        groups = groups.assign(order=order).sort_values(["group", "order"]).drop(columns="order")
        shown = _shown(benchmark, groups, _HEADLINE)
        shown.insert(0, f"{kind.capitalize()} ", groups["group"].mask(groups["group"].duplicated(), ""))
        fitted = "to all stimuli" if protocol.shared else f"for each {kind} apart"
        caption = f"Prediction of {benchmark.about}, by {kind}. {mapped}, fitted {fitted}. {outliers}"
        section.table(f"performance-by-{kind}{suffix}", caption.strip(), groups, shown, notes=_notes(groups))
    caption = (
        "Further figures. P.1401's RMSE divides by the number of stimuli less the mapping's parameters, and "
        "RMSE* counts only the part of an error outside the score's 95% interval. 'Within' is the mean over "
        "sources, and the AUCs are Krasula's."
    )
    section.table(f"further{suffix}", caption, rows, _shown(benchmark, rows, _FURTHER), folded=True)


def add_tests(section: Section, benchmark: Benchmark) -> None:
    tests, labels = benchmark.overall.comparisons, benchmark.labels
    if tests.empty:
        section.paragraph("With one metric there is nothing to compare.")
        return
    shown = {
        "Ahead in SROCC": tests["better"].map(labels),
        "Behind": tests["worse"].map(labels),
        "Difference": [number(gap, 3) for gap in tests["difference"]],
        "Corrected p": tests["p_corrected"].map(p_value),
        "F": tests["f"].map(number),
        "Corrected p of F": tests["f_p_corrected"].map(p_value),
        "Better by F": tests["f_winner"].map(labels),
    }
    caption = f"Each pair of metrics: the difference in SROCC ({tests['test'].iloc[0]}), and the F-test."
    section.table(f"tests{benchmark.suffix}", caption, tests, shown, folded=True)


def method(benchmark: Benchmark) -> str:
    protocol = benchmark.protocol
    sentences = [f"Each metric was mapped to the scores by {_mapping(benchmark)}, fitted by least squares."]
    if protocol.leave_one_out:
        sentences.append("All figures use each source's predictions by a mapping fitted to the others.")
    else:
        sentences.append("SROCC and KROCC use the metric's own values, turned so that agreement is positive.")
    sentences.append("RMSE divides by the number of stimuli.")
    if protocol.score_range != 1:
        sentences.append(f"It is given as a share of the scale's range, {protocol.score_range:g}.")
    sentences.append(
        "Two metrics were compared by a two-sided F-test on their squared errors at 5%, corrected over all "
        "pairs by Benjamini and Hochberg's method. That test takes the errors as independent and normal."
    )
    return " ".join(sentences)


def everything(benchmarks: list[Benchmark]) -> pd.DataFrame:
    """Every figure, overall and by codec, for a CSV file."""
    parts = [
        with_agreement(found.table, one.protocol).assign(
            **({"criterion": one.criterion} if one.criterion else {})
        )
        for one in benchmarks
        for found in (one.overall, one.by_kind)
        if found is not None
    ]
    return pd.concat(parts, ignore_index=True)


def _notes(rows: pd.DataFrame) -> list[str]:
    """Without the sentences on intervals, single sources and AUCs, which these tables do not show."""
    return [
        " ".join(re.sub(r"[^.]*(interval|sources|AUC)[^.]*\.", "", note).split()) for note in rows["note"]
    ]


def _mapping(benchmark: Benchmark) -> str:
    protocol = benchmark.protocol
    return _MAPPINGS.get(protocol.mapping, f"a {protocol.parameters}-parameter logistic")


def _shown(benchmark: Benchmark, rows: pd.DataFrame, columns: dict[str, str]) -> pd.DataFrame:
    names = rows["metric"].map(benchmark.labels) + rows["higher_is_better"].map({True: " ↑", False: " ↓"})
    figures = {title: [number(value, 3) for value in rows[key]] for key, title in columns.items()}
    return pd.DataFrame({"Metric": names, "n": rows["n"].map("{:.0f}".format), **figures})
