"""The report's plots of scores against objective metrics."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pointjury.report import marks
from pointjury.report.cells import number
from pointjury.report.document import Section
from pointjury.report.study.facts import Facts, by_agreement, where
from pointjury.report.style import FONT, INK, WIDTH, Margins, log_x_axis, panels, wrap

_COLUMNS = 4
_PANELS_A_FIGURE = 16
_WIDE_RANGE = 30  # Values that span this ratio get a logarithmic axis.


def add_scatter(section: Section, facts: Facts, *, all_metrics: bool) -> None:
    points = facts.outcome.points.dropna(subset=["value", "log_worth"])
    correlations = facts.outcome.correlations
    for group in facts.groups:
        own = where(points, group=group)
        drawable = set(
            own.loc[np.isfinite(own["value"].astype(float)), ["criterion", "metric"]].itertuples(False, None)
        )
        chosen = []
        for criterion in facts.criteria(group):
            ranked = by_agreement(where(correlations, group=group, criterion=criterion)).to_dict("records")
            ranked = [row for row in ranked if (criterion, row["metric"]) in drawable]
            chosen += [
                row
                for place, row in enumerate(ranked)
                if all_metrics or place < _COLUMNS or row["metric"] in facts.own_metrics
            ]
        which = "each metric" if all_metrics else "the metrics that agree with them best"
        for start in range(0, len(chosen), _PANELS_A_FIGURE):
            section.figure(
                f"scatter-{group}",
                f"Scores of {facts.named(group)} against "
                f"{which}{', and your own' * bool(facts.own_metrics and not all_metrics)}. A line joins the "
                "stimuli of one source, and r is the mean Pearson correlation within sources.",
                partial(_scatter, facts, own, chosen[start : start + _PANELS_A_FIGURE]),
            )
    mapped = correlations.dropna(subset="pearson_mapped").sort_values(
        "pearson_mapped", ascending=False, kind="stable"
    )
    best = [
        row
        for group in facts.groups
        for criterion in facts.criteria(group)
        for row in where(mapped, group=group, criterion=criterion)[:1].to_dict("records")
    ]
    for start in range(0, len(best), _PANELS_A_FIGURE):
        section.figure(
            "mapping",
            "Pooled over sources: scores stretched to 0..1 within each source, against the metric with the "
            "highest Pearson correlation (r) after the logistic mapping, which is the curve.",
            partial(_mappings, facts, points, best[start : start + _PANELS_A_FIGURE]),
        )
    if not section.blocks:
        section.paragraph("No ranked stimulus has a finite metric value.")
    elif not all_metrics:
        section.paragraph("To plot every metric, run pointjury analyze with --all-metrics.")


def _grid(facts: Facts, points: pd.DataFrame, count: int, titles: int) -> tuple[Figure, list[Axes], int]:
    columns = min(_COLUMNS, count)
    present = set(points["condition"])
    legend = {name: style for name, style in facts.styles.items() if name in present}
    margins = Margins(
        top=0.1 + 0.14 * titles, between=0.62 + 0.14 * titles, bottom=0.55, across=0.2, right=0.15
    )
    width = min(WIDTH, 1.0 + 2.4 * columns)
    figure, panel_list = panels(-(-count // columns), columns, 1.35, margins, width=width, legend=legend)
    for spare in panel_list[count:]:
        spare.remove()
    return figure, panel_list[:count], columns


def _scatter(facts: Facts, points: pd.DataFrame, chosen: list[dict]) -> Figure:
    figure, panel_list, columns = _grid(facts, points, len(chosen), 1)
    limits = marks.score_limits(points["log_worth"])
    for index, (axes, row) in enumerate(zip(panel_list, chosen, strict=True)):
        finite = _metric_axis(axes, facts, points, row)
        marks.join_sources(axes, finite, "value", "log_worth")
        marks.by_condition(axes, finite, "value", "log_worth", facts.styles)
        axes.set_title(f"{row['criterion'].capitalize()}, r = {number(row['pearson_within'])}", fontsize=FONT)
        marks.score_axis(axes, limits, labelled=index % columns == 0)
    return figure


def _mappings(facts: Facts, points: pd.DataFrame, best: list[dict]) -> Figure:
    from pointjury.analysis.correlation.mapping import logistic

    figure, panel_list, columns = _grid(facts, points, len(best), 2)
    for index, (axes, row) in enumerate(zip(panel_list, best, strict=True)):
        finite = _metric_axis(axes, facts, points, row)
        spaced = np.geomspace if axes.get_xscale() == "log" else np.linspace
        x = spaced(finite["value"].min(), finite["value"].max(), 120)
        curve = logistic(x, *(row[f"map_{name}"] for name in ("start", "end", "centre", "slope")))
        axes.plot(x, curve, color=INK, linewidth=0.9, zorder=4)
        marks.by_condition(axes, finite, "value", "score", facts.styles)
        group = wrap(facts.named(row["group"]), 24, 1)
        axes.set_title(f"{group}\n{row['criterion']}, r = {number(row['pearson_mapped'])}", fontsize=FONT)
        marks.score_axis(axes, (-0.08, 1.08), labelled=index % columns == 0)
        axes.set_ylabel("Score (0..1)" * (index % columns == 0))
    return figure


def _metric_axis(axes: Axes, facts: Facts, points: pd.DataFrame, row: dict) -> pd.DataFrame:
    """Set up the x axis for one metric, and give the points that it can show."""
    own = where(points, group=row["group"], criterion=row["criterion"], metric=row["metric"])
    finite = own[np.isfinite(own["value"].astype(float))]
    values = finite["value"].to_numpy(float)
    if values.min() > 0 and values.max() > _WIDE_RANGE * values.min():
        log_x_axis(axes, values, most=3)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    unseen = f", {len(own) - len(finite)} infinite not shown" * (len(own) > len(finite))
    axes.set_xlabel(wrap(facts.axis_label(row["metric"]) + unseen, 26))
    axes.margins(x=0.07)
    return finite
