"""The report's scores: of each group, and of each source."""

import math
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pointjury.report import marks
from pointjury.report.cells import interval, number, p_value, titled
from pointjury.report.document import PRINTED_ROWS, Section
from pointjury.report.study.analysed import AnalysedStudy, where
from pointjury.report.style import (
    FONT,
    GREY,
    INK,
    LINE,
    WIDTH,
    Margins,
    column_room,
    panels,
    text_width,
    wrap_apart,
)

_BOUND = " An arrow is a bound: that condition, alone or with a few, never lost to the rest, or never won."
_APART = " Conditions that were never compared lie on separate scales: see the table."
_MARKS_A_ROW = 64
_MOST_ROWS = 2  # Of sources in a figure, for each criterion. The tables have any number.
# The further columns that a method's scores may have, with their titles and decimals.
_EXTRAS = {
    "se": ("SE", 2),
    "quasi_se": ("Quasi-SE", 2),
    "worth": ("Worth", 3),
    "sd": ("SD", 2),
    "n": ("n", 0),
}
_OTHER_SCALES = {"jod": "JOD", "dmos": "DMOS"}


def add_scores(section: Section, study: AnalysedStudy) -> None:
    section.paragraph(study.unit.meaning)
    value = study.unit.column
    for group in study.groups:
        pooled = where(study.outcome.group_scores, group=group)
        scores = where(study.outcome.scores, group=group).dropna(subset=value)
        conditions, criteria = study.conditions(group), study.criteria(group)
        part = section.subsection(group) if len(study.groups) > 1 else section
        sources = scores["source"].nunique()
        general = pooled["general_low"].notna().any()
        caption = f"Scores of {study.named(group)}, with 95% intervals on "
        caption += "these sources" if sources > 1 else "this source"
        caption += " (thick) and allowing for variation between sources (thin)." if general else "."
        if sources > 1:
            caption += " Grey ticks are single sources."
        single = scores if sources > 1 else scores[:0]
        part.figure(
            f"scores-{group}",
            caption + _remarks(study, pooled),
            partial(_group_scores, study, pooled, single, conditions, criteria),
        )
        best_first = pooled["condition"].map(conditions.index)
        pooled = pooled.iloc[np.lexsort((best_first, pd.factorize(pooled["criterion"])[0]))]
        rows = pooled.dropna(subset=value)
        shown = _printed(study, rows, ["criterion"])
        shown.insert(4, "In general", list(map(interval, rows["general_low"], rows["general_high"])))
        caption = f"Scores of {study.named(group)}. The 95% interval holds on these sources"
        caption += "; the one in general allows for variation between them." if general else "."
        part.table(f"scores-{group}", caption, pooled, shown, notes=rows["note"], folded=len(rows) > 30)
        # The curves against bitrate already show each source's scores.
        fits = 1 < sources <= _MOST_ROWS * max(1, _MARKS_A_ROW // len(conditions))
        if fits and group not in study.outcome.rates.groups:
            part.figure(
                f"source-scores-{group}",
                f"Scores of {study.named(group)}, source by source, with 95% "
                f"intervals.{_remarks(study, scores)}",
                partial(_source_scores, study, scores, conditions, criteria),
            )
    _add_source_tables(section.subsection("Each source") if len(study.groups) > 1 else section, study)


def _add_source_tables(section: Section, study: AnalysedStudy) -> None:
    fits, scores = study.outcome.fits, study.outcome.scores
    answered = fits[fits[study.unit.count] > 0]
    shown = titled(answered, "criterion", "source") | {
        f"{study.unit.answer.capitalize()}s": answered[study.unit.count].map("{:.0f}".format),
        "Highest score": answered["leader"],
        "Winner": answered["winner"].replace("", "none"),
    }
    if "kendall_w" in fits:
        shown["Kendall's W"] = answered["kendall_w"].map(number)
        shown["p of W"] = answered["kendall_w_p"].map(p_value)
    caption = "Each source's winner, where the corrected tests support one."
    section.table("sources", caption, fits, shown, notes=answered["note"], folded=len(fits) > 12)
    rows = scores.dropna(subset=study.unit.column)[:PRINTED_ROWS]
    caption = "Scores of every stimulus, with 95% intervals."
    if len(unscored := scores[scores[study.unit.column].isna()]):
        caption += f" The CSV says why {len(unscored)} more have none."
    printed = _printed(study, rows, ["criterion", "source"])
    section.table("scores", caption, scores, printed, notes=rows["note"], folded=True)


def _printed(study: AnalysedStudy, scores: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    name = study.unit.name
    shown = titled(scores, *keys, "condition")
    shown[name[0].upper() + name[1:]] = scores[study.unit.column].map(number)
    shown["95% interval"] = list(map(interval, scores["low"], scores["high"]))
    for key, (title, decimals) in _EXTRAS.items():
        if key in scores:
            shown[title] = scores[key].map(partial(number, decimals=decimals))
    for key, title in _OTHER_SCALES.items():
        if key in scores:
            shown[title] = scores[key].map(number)
            shown[f"{title} interval"] = list(map(interval, scores[f"{key}_low"], scores[f"{key}_high"]))
    if not study.outcome.shared_scale:
        shown["Scaled to 0..1"] = scores["score"].map(number)
    if _split(study, scores):
        shown["Scale"] = scores["scale"].map(partial(number, decimals=0))
    return pd.DataFrame(shown)


def _split(study: AnalysedStudy, scores: pd.DataFrame) -> bool:
    """Whether some conditions were never compared with the rest."""
    return bool((scores.dropna(subset=study.unit.column)["scale"] > 1).any())


def _remarks(study: AnalysedStudy, scores: pd.DataFrame) -> str:
    return (_BOUND if (scores["bound"] != "").any() else "") + (_APART if _split(study, scores) else "")


def _group_scores(
    study: AnalysedStudy,
    pooled: pd.DataFrame,
    single: pd.DataFrame,
    conditions: list[str],
    criteria: list[str],
) -> Figure:
    value, labels = study.unit.column, wrap_apart(conditions, 26)
    step = (0.14 if len(labels) <= 20 else 0.01) + LINE * max(label.count("\n") + 1 for label in labels)
    margins = Margins(left=text_width(labels) + 0.14)
    width = min(WIDTH, margins.left + 3.2 * len(criteria))
    figure, panel_list = panels(len(criteria), step * len(labels), margins, width=width)
    ends = [pooled[name] for name in ("low", "high", "general_low", "general_high")]
    limits = marks.score_limits(pd.concat([pooled[value], single[value]]), *ends, ends=study.unit.ends)
    place = {name: index for index, name in enumerate(conditions)}
    for axes, criterion in zip(panel_list, criteria, strict=True):
        rows, own = where(pooled, criterion=criterion), where(single, criterion=criterion)
        y = rows["condition"].map(place).to_numpy(float)
        tick = own["condition"].map(place).to_numpy(float)[:, None] + [0.17, 0.36]
        marks.strokes(axes, own[[value, value]], tick, color=GREY, linewidth=0.7, alpha=0.8)
        marks.intervals(axes, y, rows["general_low"], rows["general_high"], limits, color=INK, linewidth=0.6)
        marks.intervals(axes, y, rows["low"], rows["high"], limits, color="#0072B2", linewidth=2.6)
        axes.plot(rows[value], y, "o", color=INK, markerfacecolor="white", markersize=4)
        if _split(study, rows):
            for x, at, scale in zip(rows[value], y, rows["scale"], strict=True):
                axes.annotate(f"scale {scale:.0f}", (x, at - 0.2), ha="center", fontsize=FONT - 1.5)
        axes.set_title(criterion.capitalize())
        marks.score_axis(axes, limits, study.score_label, upright=False)
        marks.name_rows(axes, labels, labelled=axes is panel_list[0])
    return figure


def _source_scores(
    study: AnalysedStudy, scores: pd.DataFrame, conditions: list[str], criteria: list[str]
) -> Figure:
    value, styles = study.unit.column, study.styles
    sources = scores["source"].unique().tolist()
    parts = math.ceil(len(sources) / max(1, _MARKS_A_ROW // len(conditions)))
    each = math.ceil(len(sources) / parts)
    labels = wrap_apart(sources, 22)
    angle, below = column_room(labels, (WIDTH - 0.65) / each)
    margins = Margins(bottom=below, between=below + 0.25, left=0.9 if angle == 40 else 0.55)
    legend = {name: styles[name] for name in conditions}
    figure, panel_list = panels(parts * len(criteria), 1.3, margins, columns=1, legend=legend)
    limits = study.score_limits(scores)
    shift = {name: 0.76 * ((index + 0.5) / len(conditions) - 0.5) for index, name in enumerate(conditions)}
    for index, axes in enumerate(panel_list):
        criterion, start = criteria[index // parts], index % parts * each
        place = {name: x for x, name in enumerate(sources[start : start + each])}
        rows = where(scores[scores["source"].isin(place)], criterion=criterion)
        rows = rows.assign(
            x=rows["source"].map(place).astype(float) + rows["condition"].map(shift).astype(float)
        )
        marks.intervals(
            axes, rows["x"], rows["low"], rows["high"], limits, upright=True, color=GREY, linewidth=0.8
        )
        marks.by_condition(axes, rows, "x", value, styles)
        walls = np.arange(len(place) - 1)[:, None] + [0.5, 0.5]
        marks.strokes(axes, walls, np.tile(limits, (len(walls), 1)), color=GREY, linewidth=0.4)
        axes.set_title(criterion.capitalize())
        marks.score_axis(axes, limits, study.score_label)
        marks.name_columns(axes, labels[start : start + each], angle)
    return figure
