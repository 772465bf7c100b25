"""The report's section on how well each metric predicts the scores."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pointjury.report import marks
from pointjury.report.cells import BLANK, interval, number, p_value
from pointjury.report.document import Section
from pointjury.report.study.analysed import AnalysedStudy, where
from pointjury.report.study.findings.metrics import COEFFICIENTS, ranked_metrics
from pointjury.report.style import GREY, Margins, panels, series_styles, text_width, wrap_apart

_SIGNS = (
    "PLCC, SROCC and KROCC are Pearson's, Spearman's and Kendall's coefficients. They keep their sign, so a "
    "good metric marked ↓ (lower is better) has a negative one."
)
_APART = (
    "Scores of different sources share no scale, so the result to quote is the correlation within sources. "
    "The pooled one mixes the scales, and can make even a perfect metric look poor."
)
_SHARED = (
    "All sources share one scale, so the pooled correlation is the one that papers quote. The one within "
    "sources says how well a metric orders the versions of one cloud."
)


def add_correlations(section: Section, study: AnalysedStudy) -> None:
    section.paragraph(f"{_SHARED if study.outcome.shared_scale else _APART} {_SIGNS}")
    for group in study.groups:
        ranked = {
            criterion: ranked_metrics(study.outcome, group, criterion) for criterion in study.criteria(group)
        }
        rows = pd.concat(ranked.values()).dropna(subset="agreement")
        if not any(map(len, ranked.values())):
            continue
        part = section.subsection(group) if len(study.groups) > 1 else section
        if len(rows):
            caption = (
                f"Agreement of each metric with the scores of {study.named(group)}, turned so that agreement "
                "is positive, with its 95% interval."
            )
            if rows.loc[rows["coefficient"] == "pearson_within", "ceiling"].notna().any():
                caption += (
                    " An upright line is what a perfect metric can expect, given the noise in the scores."
                )
            part.figure(f"agreement-{group}", caption, partial(_agreement, rows, study.labels))
        for criterion, own in ranked.items():
            if len(own):
                _add_tables(part, study, own, group, criterion)
    measured = set(study.outcome.correlations.query("n > 0")["metric"])
    names = pd.DataFrame(
        [
            (key, metric.label, metric.name, metric.unit, "higher" if metric.higher_is_better else "lower")
            for key, metric in study.metric_names.items()
            if key in measured
        ],
        columns=["Key", "Metric", "In full", "Unit", "Better"],
    )
    section.table("metric-names", "What each metric is, and its direction.", names, folded=True)


def _add_tables(
    section: Section, study: AnalysedStudy, rows: pd.DataFrame, group: str, criterion: str
) -> None:
    name, about = f"{group}-{criterion}", f"{study.named(group)}, {criterion}"
    frame = rows[study.outcome.correlations.columns]
    names = {
        "Metric": rows["metric"].map(study.labels) + np.where(rows["sign"] > 0, " ↑", " ↓"),
        "n": rows["n"].map("{:.0f}".format),
    }
    within = _estimate(rows, "pearson_within", "PLCC within", "p") | _estimate(
        rows, "spearman_within", "SROCC within", "p "
    )
    pooled = _estimate(rows, "pearson", "PLCC", "p") | _estimate(rows, "spearman", "SROCC", "p ")
    pooled |= _estimate(rows, "kendall", "KROCC", "p  ")
    mapped = {
        "PLCC mapped": rows["pearson_mapped"].map(number),
        "RMSE": rows["rmse"].map(partial(number, decimals=3)),
        "Outlier ratio": rows["outlier_ratio"].map(number),
    }
    pairs = {
        "AUC different or similar": rows["auc_different"].map(number),
        "AUC better or worse": rows["auc_better"].map(number),
        "Correct share": rows["correct_share"].map(number),
        "Different pairs": rows["pairs_different"].map(partial(number, decimals=0)),
        "Similar pairs": rows["pairs_similar"].map(partial(number, decimals=0)),
    }
    ceiling = rows["ceiling"].dropna()
    limit = (
        f" Within sources, a perfect metric can expect about {number(ceiling.iloc[0])}."
        if len(ceiling)
        else ""
    )
    scaled = "" if study.outcome.shared_scale else ", on scores scaled to 0..1"
    outliers = "An outlier is a prediction that misses by more than the score's 95% half-width."
    tables = {
        "pooled": (f"Pooled over sources{scaled}: {about}. Brackets hold 95% intervals.", pooled),
        "mapped": (
            f"After the logistic mapping (pooled), and Krasula's analysis (pairs within sources): {about}. "
            f"{outliers}",
            mapped | pairs,
        ),
    }
    if study.outcome.shared_scale:
        headline = _estimate(rows, "spearman", "SROCC", "p") | {"KROCC": rows["kendall"].map(number)} | mapped
        caption = (
            f"Correlation with the scores of {about}. PLCC and RMSE follow a logistic mapping. {outliers}"
        )
        tables["within"] = f"Correlation within sources: {about}. Brackets hold 95% intervals.{limit}", within
    else:
        headline = within | {
            "PLCC pooled": rows["pearson"].map(number),
            "p  ": rows["pearson_p"].map(p_value),
        }
        caption = (
            f"Correlation with the scores of {about}: within sources, with 95% intervals, and pooled.{limit}"
        )
    for kind, (text, columns) in ({"correlations": (caption, headline)} | tables).items():
        shown = pd.DataFrame(names | columns)
        section.table(f"{kind}-{name}", text, frame, shown, notes=rows["note"], folded=kind in tables)
    tests = where(study.outcome.comparisons, group=group, criterion=criterion).dropna(subset="p")
    if len(tests):
        printed = {
            "Ahead": tests["better"].map(study.labels),
            "Behind": tests["worse"].map(study.labels),
            "Difference": tests["difference"].map(partial(number, decimals=3)),
            "n": tests["n"].map(partial(number, decimals=0)),
            "p": tests["p"].map(p_value),
            "Corrected p": tests["p_corrected"].map(p_value),
        }
        caption = (
            f"Whether one metric beats another in SROCC: {about}. The correction is Benjamini and Hochberg's."
        )
        section.table(f"metric-tests-{name}", caption, tests, pd.DataFrame(printed), folded=True)


def _estimate(rows: pd.DataFrame, key: str, title: str, p_title: str) -> dict[str, list[str]]:
    """Two columns. Trailing spaces keep several that are headed `p` apart."""
    spans = map(interval, rows[f"{key}_low"], rows[f"{key}_high"])
    values = [
        f"{number(r)} {span}".removesuffix(f" {BLANK}") for r, span in zip(rows[key], spans, strict=True)
    ]
    return {title: values, p_title: list(map(p_value, rows[f"{key}_p"]))}


def _agreement(rows: pd.DataFrame, labels: dict[str, str]) -> Figure:
    metrics = rows.groupby("metric", sort=False).agg({"n": "max", "agreement": "mean"})
    metrics = metrics.sort_values(["n", "agreement"], ascending=False, kind="stable")
    most = metrics["n"].max()
    fewer = [f", {count:.0f} of {most:.0f} stimuli" if count < most else "" for count in metrics["n"]]
    names = wrap_apart((labels[key] + part for key, part in zip(metrics.index, fewer, strict=True)), 44, 1)
    criteria = sorted(rows["criterion"].unique())
    styles = series_styles(criterion.capitalize() for criterion in criteria)
    margins = Margins(left=text_width(names) + 0.14, top=0.06, right=0.15)
    height = max(0.6, len(names) * (0.1 + 0.04 * len(criteria)))
    legend = styles if len(criteria) > 1 else None
    figure, (axes,) = panels(1, 1, height, margins, width=margins.left + 4.2, legend=legend)
    ends = rows[["r_low", "r_high"]].to_numpy(float) * rows[["sign"]].to_numpy()
    rows = rows.assign(least=ends.min(1), most=ends.max(1))
    limits = (min(0.0, rows["agreement"].min(), np.nan_to_num(rows["least"].min())) - 0.1, 1.1)
    for index, (criterion, style) in enumerate(zip(criteria, styles.values(), strict=True)):
        own = where(rows, criterion=criterion)
        y = metrics.index.get_indexer(pd.Index(own["metric"])) + 0.36 * (index - (len(criteria) - 1) / 2)
        marks.intervals(axes, y, own["least"], own["most"], limits, color=style["color"], linewidth=0.8)
        (dots,) = axes.plot(own["agreement"], y, markersize=3.5, **style)
        dots.set_linestyle("none")
        for ceiling in where(own, coefficient="pearson_within")["ceiling"].dropna()[:1]:
            axes.axvline(ceiling, color=style["color"], linestyle=style["linestyle"], linewidth=0.8)
    axes.axvline(0, color=GREY, linewidth=0.6)
    marks.score_axis(
        axes, limits, " or ".join(COEFFICIENTS[key] for key in rows["coefficient"].unique()), upright=False
    )
    marks.name_rows(axes, names)
    return figure
