"""The one figure of the report's first screen."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pointjury.report import marks
from pointjury.report.cells import percent
from pointjury.report.document import Section
from pointjury.report.study.analysed import AnalysedStudy, where
from pointjury.report.study.rates import draw_curves, mean_curves
from pointjury.report.style import (
    FONT,
    GREY,
    WIDTH,
    Margins,
    panels,
    series_styles,
    text_width,
    wrap,
    wrap_apart,
)

_MOST_GROUPS = 4
_MOST_ROWS = 12


def add_figure(section: Section, study: AnalysedStudy) -> None:
    if rate_groups := [group for group in study.groups if group in study.outcome.rates.groups]:
        group = rate_groups[0]
        caption = f"Score against bitrate, pooled over {study.named(group)}, with 95% intervals."
        means = study.outcome.rates.mean_bd_rates.dropna(subset="bd_rate")
        if len(means):
            caption += f" On the right, the mean BD-rate against {means['anchor'].iloc[0]}"
            caption += ", over the sources of every group." if len(rate_groups) > 1 else "."
        section.figure("findings", caption, partial(_rates, study, group, means))
    elif study.groups:
        caption = "The scores, best first, with 95% intervals on these sources."
        longest = max(len(study.conditions(group)) for group in study.groups[:_MOST_GROUPS])
        if len(study.groups) > _MOST_GROUPS or longest > _MOST_ROWS:
            caption += " The section on scores has the rest."
        section.figure("findings", caption, partial(_scores, study, study.groups[:_MOST_GROUPS]))


def _scores(study: AnalysedStudy, groups: list[str]) -> Figure:
    value = study.unit.column
    conditions = [study.conditions(group)[:_MOST_ROWS] for group in groups]
    labels = [wrap_apart(names, 30, 1) for names in conditions]
    criteria = sorted({criterion for group in groups for criterion in study.criteria(group)})
    styles = series_styles(criterion.capitalize() for criterion in criteria)
    styles = {name: style | {"linestyle": "none"} for name, style in styles.items()}
    room, columns = max(map(text_width, labels)) + 0.18, min(2, len(groups))
    step = 0.16 if len(groups) > 2 or len(conditions[0]) > 8 else 0.27
    margins = Margins(left=room, across=room + 0.1, between=0.5, top=0.24 if len(groups) > 1 else 0.08)
    height, width = step * max(map(len, labels)), WIDTH if columns > 1 else min(WIDTH, room + 4.2)
    legend = styles if len(criteria) > 1 else None
    figure, panel_list = panels(len(groups), height, margins, columns=columns, width=width, legend=legend)
    for index, axes in enumerate(panel_list):
        place = {name: row for row, name in enumerate(conditions[index])}
        rows = where(study.outcome.group_scores, group=groups[index])
        rows = rows[rows["condition"].isin(place)]
        limits = study.score_limits(rows)
        for number, (criterion, style) in enumerate(zip(criteria, styles.values(), strict=True)):
            own = where(rows, criterion=criterion)
            y = own["condition"].map(place).to_numpy(float) + 0.34 * (number - (len(criteria) - 1) / 2)
            marks.intervals(axes, y, own["low"], own["high"], limits, color=style["color"], linewidth=1.4)
            axes.plot(own[value], y, markersize=4 if step < 0.2 else 5, **style)
        if len(groups) > 1:
            axes.set_title(wrap(groups[index], 40, 1))
        lowest = index + columns >= len(groups)
        marks.score_axis(axes, limits, study.score_label if lowest else "", upright=False)
        marks.name_rows(axes, labels[index])
    return figure


def _rates(study: AnalysedStudy, group: str, means: pd.DataFrame) -> Figure:
    """A panel of curves for each criterion, and one of BD-rates."""
    curves, criteria = mean_curves(study, group), study.criteria(group)
    legend = {name: style for name, style in study.codec_styles.items() if name in set(curves["codec"])}
    count = len(criteria) + (1 if len(means) else 0)
    margins, width = Margins(across=0.3, right=0.15), WIDTH if count > 1 else 4.4
    figure, panel_list = panels(count, 1.5, margins, width=width, legend=legend)
    limits = study.score_limits(curves)
    for index, (axes, criterion) in enumerate(zip(panel_list, criteria, strict=False)):
        draw_curves(axes, study, where(curves, criterion=criterion), limits, labelled=index == 0)
        axes.set(title=criterion.capitalize(), xlabel="Bitrate (bits per point)")
    if len(means):
        _bd_rates(panel_list[-1], study, means)
    return figure


def _bd_rates(axes: Axes, study: AnalysedStudy, means: pd.DataFrame) -> None:
    codecs = means.groupby("codec")["bd_rate"].mean().sort_values(kind="stable").index[:5]
    rows = pd.concat(where(means, codec=codec) for codec in codecs)
    limits = marks.score_limits(np.append(rows["bd_rate"], 0), rows["low"], rows["high"])
    several = means["criterion"].nunique() > 1
    for y, row in enumerate(rows[:6].to_dict("records")):
        style: dict[str, Any] = study.codec_styles[row["codec"]] | {"linestyle": "none"}
        marks.intervals(axes, [y], [row["low"]], [row["high"]], limits, color=style["color"], linewidth=1.6)
        axes.plot(row["bd_rate"], y, **style)
        name = wrap(row["codec"], 18, 1) + (f", {row['criterion']}" if several else "")
        left = row["bd_rate"] < sum(limits) / 2
        axes.annotate(
            f"{name}: {percent(row['bd_rate'], 0)}",
            (0.02 if left else 0.98, y),
            (0, 5),
            axes.get_yaxis_transform(),
            "offset points",
            ha="left" if left else "right",
            fontsize=FONT,
            bbox={"facecolor": "white", "linewidth": 0, "pad": 0.5},
        )
    axes.axvline(0, color=GREY, linewidth=0.8)
    marks.score_axis(axes, limits, "BD-rate (%): lower is better", upright=False)
    axes.set(ylim=(min(len(rows), 6) - 0.6, -0.8), yticks=[])
    axes.set_title(f"Against {wrap(rows['anchor'].iloc[0], 24, 1)}")
    axes.spines["left"].set_visible(False)
