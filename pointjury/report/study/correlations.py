"""The report's section on how well each metric predicts the scores."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pointjury.analysis.results.agreement import COEFFICIENTS
from pointjury.report import marks
from pointjury.report.cells import BLANK, interval, number, p_value
from pointjury.report.document import Section, batches
from pointjury.report.study.analysed import AnalysedStudy, where
from pointjury.report.style import INK, WIDTH, Margins, panels, series_styles, text_width, wrap, wrap_apart

_GROUPS_A_FIGURE = 4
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
    rows = pd.concat(study.ranked_metrics.values()).dropna(subset="agreement")
    groups = rows["group"].unique().tolist()
    caption = "Each metric's agreement with the scores, turned to be positive, with its 95% interval."
    if where(rows, coefficient="pearson_within")["ceiling"].notna().any():
        caption += " An upright line is what a perfect metric can expect, given the noise in the scores."
    for some_groups in batches(groups, _GROUPS_A_FIGURE):
        some = rows[rows["group"].isin(some_groups)]
        name = f"agreement-{groups[0]}" if len(study.groups) == 1 else "agreement"
        section.figure(name, caption, partial(_agreement, some, study.labels, titled=len(study.groups) > 1))
    parts: dict[str, Section] = {}
    for (group, criterion), own in study.ranked_metrics.items():
        if len(own):
            if group not in parts:
                parts[group] = section.subsection(group) if len(study.groups) > 1 else section
            _add_tables(parts[group], study, own, group, criterion)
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
    names: dict[str, Any] = {
        "Metric": rows["metric"].map(study.labels) + np.where(rows["sign"] > 0, " ↑", " ↓"),
        "n": rows["n"].map("{:.0f}".format),
    }
    within = _estimate(rows, "pearson_within", "PLCC within", "p")
    within |= _estimate(rows, "spearman_within", "SROCC within", "p ")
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
    limit = "".join(f" Within sources, a perfect metric can expect about {number(r)}." for r in ceiling[:1])
    scaled = "" if study.outcome.shared_scale else ", on scores scaled to 0..1"
    outliers = "An outlier is a prediction that misses by more than the score's 95% half-width."
    tables: dict[str, tuple[str, dict[str, Any]]] = {
        "pooled": (f"Pooled over sources{scaled}: {about}. Brackets hold 95% intervals.", pooled),
        "mapped": (
            f"After the logistic mapping (pooled), and Krasula's analysis (pairs within sources): {about}. "
            f"{outliers}",
            mapped | pairs,
        ),
    }
    if study.outcome.shared_scale:
        headline: dict[str, Any] = _estimate(rows, "spearman", "SROCC", "p")
        headline |= {"KROCC": rows["kendall"].map(number)} | mapped
        caption = f"Correlation with the scores of {about}. PLCC and RMSE follow a logistic mapping. "
        caption += outliers
        tables["within"] = f"Correlation within sources: {about}. Brackets hold 95% intervals.{limit}", within
    else:
        headline = within | {"PLCC pooled": rows["pearson"].map(number), "p  ": pooled["p"]}
        caption = f"Correlation with the scores of {about}: within sources, with 95% intervals, and pooled."
        caption += limit
    for kind, (text, columns) in ({"correlations": (caption, headline)} | tables).items():
        section.table(
            f"{kind}-{name}", text, frame, names | columns, notes=rows["note"], folded=kind in tables
        )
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
        section.table(f"metric-tests-{name}", caption, tests, printed, folded=True)


def _estimate(rows: pd.DataFrame, key: str, title: str, p_title: str) -> dict[str, list[str]]:
    """Two columns. Trailing spaces keep several that are headed `p` apart."""
    spans = map(interval, rows[f"{key}_low"], rows[f"{key}_high"])
    values = [
        f"{number(r)} {span}".removesuffix(f" {BLANK}") for r, span in zip(rows[key], spans, strict=True)
    ]
    return {title: values, p_title: list(map(p_value, rows[f"{key}_p"]))}


def _agreement(rows: pd.DataFrame, labels: dict[str, str], *, titled: bool) -> Figure:
    """A panel for each group. A cross marks a metric that had fewer stimuli than the others."""
    metrics = rows.groupby("metric", sort=False)["agreement"].mean()
    metrics = metrics.sort_values(ascending=False, kind="stable")
    names = wrap_apart(map(labels.__getitem__, metrics.index), 30, 1)
    criteria, groups = sorted(rows["criterion"].unique()), rows["group"].unique()
    styles = series_styles(criterion.capitalize() for criterion in criteria)
    ends = rows[["r_low", "r_high"]].to_numpy(float) * rows[["sign"]].to_numpy()
    fewer = rows["n"].to_numpy() < rows.groupby(["group", "criterion"])["n"].transform("max").to_numpy()
    rows = rows.assign(least=ends.min(1), most=ends.max(1), fewer=fewer)
    cross: dict[str, Any] = {"marker": "x", "color": INK, "linestyle": "none"}
    legend = (styles if len(criteria) > 1 else {}) | ({"On fewer stimuli": cross} if fewer.any() else {})
    margins = Margins(left=text_width(names) + 0.14, top=0.24 if titled else 0.06, right=0.15)
    height = max(0.6, len(names) * (0.1 + 0.04 * len(criteria)))
    width = min(WIDTH, margins.left + 4.2 * len(groups))
    figure, panel_list = panels(len(groups), height, margins, width=width, legend=legend)
    limits = (min(0.0, rows["agreement"].min(), np.nan_to_num(rows["least"].min())) - 0.1, 1.1)
    for axes, group in zip(panel_list, groups, strict=True):
        for index, (criterion, style) in enumerate(zip(criteria, styles.values(), strict=True)):
            own = where(rows, group=group, criterion=criterion)
            y = metrics.index.get_indexer(pd.Index(own["metric"])) + 0.36 * (index - (len(criteria) - 1) / 2)
            marks.intervals(axes, y, own["least"], own["most"], limits, color=style["color"], linewidth=0.8)
            (dots,) = axes.plot(own["agreement"], y, markersize=3.5, **style)
            dots.set_linestyle("none")
            axes.plot(own["agreement"][own["fewer"]], y[own["fewer"].to_numpy()], **cross)
            for ceiling in where(own, coefficient="pearson_within")["ceiling"].dropna()[:1]:
                axes.axvline(ceiling, color=style["color"], linestyle=style["linestyle"], linewidth=0.8)
        coefficients = where(rows, group=group)["coefficient"].unique()
        label = " or ".join(COEFFICIENTS[key] for key in coefficients)
        marks.score_axis(axes, limits, wrap(label, 80 // len(groups)), upright=False)
        marks.name_rows(axes, names, labelled=axes is panel_list[0])
        axes.set_title(wrap(group, 80 // len(groups), 1) if titled else "")
    return figure
