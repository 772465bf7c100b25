"""The report's section on how well each metric predicts the scores."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pointjury.report import marks
from pointjury.report.cells import BLANK, interval, number, p_value
from pointjury.report.document import Section
from pointjury.report.study.facts import Facts, by_agreement, where
from pointjury.report.style import GREY, Margins, panels, series_styles, text_width, wrap_apart

_CORRECTION = "The correction is Benjamini and Hochberg's."


def add_correlations(section: Section, facts: Facts) -> None:
    section.paragraph(
        "Scores of different sources share no scale, so the result to quote is the correlation within "
        "sources. The pooled one stands beside it for comparison with earlier work: it mixes the scales, "
        "and can make even a perfect metric look poor. Coefficients keep their sign, so a good metric "
        "marked ↓ (lower is better) has a negative one."
    )
    for group in facts.groups:
        rows = by_agreement(where(facts.outcome.correlations, group=group))
        part = section.subsection(group) if len(facts.groups) > 1 else section
        if rows["agreement"].notna().any():
            part.figure(
                f"agreement-{group}",
                f"Agreement of each metric with the scores of {facts.named(group)}: the mean Pearson "
                "correlation within sources, turned so that agreement is positive, with its 95% interval "
                "where there are several sources. An upright line is what a perfect metric can expect, "
                "given the noise in the scores.",
                partial(_agreement, rows.dropna(subset="agreement"), facts.labels),
            )
        for criterion in facts.criteria(group):
            if len(own := where(rows, criterion=criterion)):
                _add_tables(part, facts, own, group, criterion)


def _add_tables(section: Section, facts: Facts, rows: pd.DataFrame, group: str, criterion: str) -> None:
    name, about = f"{group}-{criterion}", f"{facts.named(group)}, {criterion}"
    frame = rows.drop(columns=["sign", "agreement"])
    names = {
        "Metric": rows["metric"].map(facts.labels) + np.where(rows["sign"] > 0, " ↑", " ↓"),
        "n": rows["n"].map("{:.0f}".format),
    }
    headline = {
        **_estimate(rows, "pearson_within", "Pearson within", "p"),
        **_estimate(rows, "spearman_within", "Spearman within", "p "),
        "Pearson pooled": rows["pearson"].map(number),
        "p  ": rows["pearson_p"].map(p_value),
    }
    ceiling = rows["ceiling"].dropna()
    limit = f" A perfect metric can expect about {number(ceiling.iloc[0])}." if len(ceiling) else ""
    caption = (
        f"Correlation with the scores of {about}: within sources, with 95% intervals, and pooled.{limit}"
    )
    section.table(f"correlations-{name}", caption, frame, pd.DataFrame(names | headline), notes=rows["note"])
    pooled = {
        **_estimate(rows, "pearson", "Pearson", "p"),
        **_estimate(rows, "spearman", "Spearman", "p "),
        **_estimate(rows, "kendall", "Kendall", "p  "),
    }
    caption = f"Pooled over sources, on scores stretched to 0..1: {about}. Brackets hold 95% intervals."
    section.table(
        f"pooled-{name}", caption, frame, pd.DataFrame(names | pooled), notes=rows["note"], folded=True
    )
    mapped = {
        "Pearson mapped": rows["pearson_mapped"].map(number),
        "RMSE": rows["rmse"].map(partial(number, decimals=3)),
        "AUC different or similar": rows["auc_different"].map(number),
        "AUC better or worse": rows["auc_better"].map(number),
        "Correct share": rows["correct_share"].map(number),
        "Different pairs": rows["pairs_different"].map(partial(number, decimals=0)),
        "Similar pairs": rows["pairs_similar"].map(partial(number, decimals=0)),
    }
    caption = f"After the logistic mapping (pooled), and Krasula's analysis (pairs within sources): {about}."
    section.table(
        f"mapped-{name}", caption, frame, pd.DataFrame(names | mapped), notes=rows["note"], folded=True
    )
    tests = where(facts.outcome.comparisons, group=group, criterion=criterion)
    if len(tests):
        shown = {
            "Ahead": tests["better"].map(facts.labels),
            "Behind": tests["worse"].map(facts.labels),
            "Difference": tests["difference"].map(partial(number, decimals=3)),
            "n": tests["n"].map(partial(number, decimals=0)),
            "p": tests["p"].map(p_value),
            "Corrected p": tests["p_corrected"].map(p_value),
        }
        caption = f"Whether one metric beats another in Spearman within sources: {about}. {_CORRECTION}"
        section.table(
            f"metric-tests-{name}", caption, tests, pd.DataFrame(shown), notes=tests["note"], folded=True
        )


def _estimate(rows: pd.DataFrame, key: str, title: str, p_title: str) -> dict[str, list[str]]:
    """Two columns. Trailing spaces keep several that are headed `p` apart."""
    spans = map(interval, rows[f"{key}_low"], rows[f"{key}_high"])
    values = [
        f"{number(r)} {span}".removesuffix(f" {BLANK}") for r, span in zip(rows[key], spans, strict=True)
    ]
    return {title: values, p_title: list(map(p_value, rows[f"{key}_p"]))}


def _agreement(rows: pd.DataFrame, labels: dict[str, str]) -> Figure:
    metrics = rows.groupby("metric", sort=False).agg({"sources": "max", "agreement": "mean"})
    metrics = metrics.sort_values(["sources", "agreement"], ascending=False, kind="stable")
    most = metrics["sources"].max()
    fewer = [f", {count:.0f} of {most:.0f} sources" * bool(count < most) for count in metrics["sources"]]
    names = wrap_apart((labels[key] + part for key, part in zip(metrics.index, fewer, strict=True)), 44, 1)
    criteria = sorted(rows["criterion"].unique())
    styles = series_styles(criterion.capitalize() for criterion in criteria)
    margins = Margins(left=text_width(names) + 0.14, top=0.06, right=0.15)
    height = max(0.6, len(names) * (0.09 + 0.045 * len(criteria)))
    figure, (axes,) = panels(1, 1, height, margins, width=margins.left + 4.2, legend=styles)
    ends = rows[["pearson_within_low", "pearson_within_high"]].to_numpy(float) * rows[["sign"]].to_numpy()
    rows = rows.assign(least=ends.min(1), most=ends.max(1))
    limits = (min(0.0, rows["agreement"].min(), np.nan_to_num(rows["least"].min())) - 0.05, 1.05)
    for index, (criterion, style) in enumerate(zip(criteria, styles.values(), strict=True)):
        own = where(rows, criterion=criterion)
        y = metrics.index.get_indexer(pd.Index(own["metric"])) + 0.36 * (index - (len(criteria) - 1) / 2)
        marks.intervals(axes, y, own["least"], own["most"], limits, color=style["color"], linewidth=0.8)
        (dots,) = axes.plot(own["agreement"], y, markersize=3.5, **style)
        dots.set_linestyle("none")
        for ceiling in own["ceiling"].dropna()[:1]:
            axes.axvline(ceiling, color=style["color"], linestyle=style["linestyle"], linewidth=0.8)
    axes.axvline(0, color=GREY, linewidth=0.6)
    marks.score_axis(axes, limits, upright=False)
    axes.set_xlabel("Agreement within sources")
    marks.name_rows(axes, names)
    return figure
