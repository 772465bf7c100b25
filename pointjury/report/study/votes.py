"""The report's distribution of votes over a rating scale."""

from functools import partial

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from pointjury.analysis.results.scores import STIMULUS
from pointjury.report import marks
from pointjury.report.document import Section
from pointjury.report.study.analysed import AnalysedStudy, where
from pointjury.report.style import GREY, LINE, Margins, panels, text_width, wrap_apart


def add_votes(section: Section, study: AnalysedStudy, distribution: pd.DataFrame) -> None:
    levels = distribution["level"].unique().tolist()
    for group in study.groups:
        votes, conditions = where(distribution, group=group), study.conditions(group)
        caption = f"The votes on each condition, over {study.named(group)}. The best level is on the right."
        draw = partial(_shares, votes, conditions, study.criteria(group), levels)
        section.figure(f"votes-{group}", caption, draw)
    counts = pd.DataFrame(distribution["votes"].to_numpy().reshape(-1, len(levels)), columns=levels)
    names = distribution[STIMULUS][:: len(levels)].drop(columns="group").reset_index(drop=True)
    shown = pd.concat([names.rename(columns=str.capitalize), counts], axis=1)[counts.sum(axis=1) > 0]
    section.table("votes", "The number of votes at each level.", distribution, shown, folded=True)


def _shares(rows: pd.DataFrame, conditions: list[str], criteria: list[str], levels: list[str]) -> Figure:
    labels = wrap_apart(conditions, 26)
    colours = mpl.colormaps["RdBu"](np.linspace(0.12, 0.88, len(levels)))
    patch = {"marker": "s", "markersize": 7, "linestyle": "none"}
    patch |= {"markeredgecolor": GREY, "markeredgewidth": 0.3}
    legend = {level: patch | {"color": colour} for level, colour in zip(levels, colours, strict=True)}
    step = (0.08 if len(labels) <= 20 else 0.01) + LINE * max(label.count("\n") + 1 for label in labels)
    margins = Margins(left=text_width(labels) + 0.14, right=0.2, across=0.35)
    figure, panel_list = panels(len(criteria), step * len(labels), margins, legend=legend)
    y = np.arange(len(labels))[:, None] + [-0.38, -0.38, 0.38, 0.38]
    for axes, criterion in zip(panel_list, criteria, strict=True):
        counts = where(rows, criterion=criterion).groupby(["condition", "level"])["votes"].sum().unstack()
        votes = counts.reindex(index=conditions, columns=levels).fillna(0).to_numpy(float)
        totals = votes.sum(axis=1, keepdims=True).clip(1)
        edges = 100 * np.pad(votes.cumsum(axis=1), [(0, 0), (1, 0)]) / totals
        for level, colour in enumerate(colours):
            bars = np.dstack([edges[:, [level, level + 1, level + 1, level]], y])
            axes.add_collection(PolyCollection(list(bars), facecolor=colour, edgecolor=GREY, linewidth=0.3))
        axes.set(title=criterion.capitalize(), xlim=(0, 100), xlabel="Share of votes (%)")
        marks.name_rows(axes, labels, labelled=axes is panel_list[0])
    return figure
