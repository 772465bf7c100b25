"""The report's scores: of each group, of each source, and against the bitrate."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pointjury.report import marks
from pointjury.report.cells import interval, number, p_value
from pointjury.report.document import Section
from pointjury.report.study.facts import Facts, where
from pointjury.report.style import (
    FONT,
    GREY,
    INK,
    LINE,
    WIDTH,
    Margins,
    column_room,
    log_x_axis,
    panels,
    text_width,
    wrap_apart,
)

_BOUND = " An arrow is a bound: that condition never lost to the rest, or never beat them."
_MARKS_A_ROW = 64
_MOST_ROWS = 2  # Of sources in a figure, for each criterion. The tables have any number.


def add_scores(section: Section, facts: Facts) -> None:
    section.paragraph(
        "A score is a Plackett-Luce log-worth, centred on zero. A lead of 1.1 means being preferred three "
        "times in four, ties aside. Scores can be compared within a source or within a group, never "
        "between them."
    )
    for group in facts.groups:
        pooled = where(facts.outcome.group_scores, group=group)
        scores = where(facts.outcome.scores, group=group).dropna(subset="log_worth")
        conditions, criteria = facts.conditions(group), facts.criteria(group)
        part = section.subsection(group) if len(facts.groups) > 1 else section
        sources = scores["source"].nunique()
        general = pooled["general_low"].notna().any()
        part.figure(
            f"scores-{group}",
            f"Scores of {facts.named(group)}, with 95% intervals on "
            f"{'these sources' if sources > 1 else 'this source'} only"
            + " (thick) and allowing for variation between sources (thin)" * bool(general)
            + ". Grey ticks are single sources" * (sources > 1)
            + f".{_bounds(pooled)}",
            partial(_group_scores, pooled, scores if sources > 1 else scores[:0], conditions, criteria),
        )
        order = {name: index for index, name in enumerate(conditions)}
        pooled = pooled.iloc[
            np.lexsort((pooled["condition"].map(order), pd.factorize(pooled["criterion"])[0]))
        ]
        shown = _printed(pooled, ["criterion"])
        if general:
            shown.insert(4, "In general", list(map(interval, pooled["general_low"], pooled["general_high"])))
        part.table(
            f"scores-{group}",
            f"Scores of {facts.named(group)}. The 95% interval holds on these sources only"
            + "; the one in general allows for variation between them" * bool(general)
            + ". Worths sum to one. The last score is stretched to 0..1, noise and all.",
            pooled,
            shown,
            notes=pooled["note"],
        )
        if 1 < sources <= _MOST_ROWS * max(1, _MARKS_A_ROW // len(conditions)):
            part.figure(
                f"source-scores-{group}",
                f"Scores of {facts.named(group)}, source by source, with 95% intervals.{_bounds(scores)}",
                partial(_source_scores, scores, conditions, criteria, facts.styles),
            )
    _add_source_tables(section.subsection("Each source") if len(facts.groups) > 1 else section, facts)


def add_bitrates(section: Section, facts: Facts) -> None:
    rates = facts.stimuli.loc[facts.stimuli["bpp"] > 0, ["source", "condition", "bpp"]]
    rated = facts.outcome.scores.dropna(subset="log_worth").merge(rates, on=["source", "condition"])
    if rated.empty:
        section.paragraph("No ranked stimulus has a bitrate. Give a bitstream or a bpp in stimuli.csv.")
    for group in facts.groups:
        rows = where(rated, group=group)
        if len(rows):
            barred = len(rows) <= 160
            total = where(facts.outcome.scores, group=group)["log_worth"].count()
            section.figure(
                f"bitrate-{group}",
                f"Score against bitrate for {facts.named(group)}{', with 95% intervals' * barred}. A line "
                f"joins the stimuli of one source.{_bounds(rows) * barred}"
                + " Stimuli without a bitrate are left out."
                * bool(len(rows) < total),
                partial(_against_bitrate, rows, facts.styles, barred),
            )


def _add_source_tables(section: Section, facts: Facts) -> None:
    fits, scores = facts.outcome.fits, facts.outcome.scores
    shown = {
        "Criterion": fits["criterion"],
        "Source": fits["source"],
        "Rankings": fits["rankings"].map("{:.0f}".format),
        "Highest score": fits["leader"],
        "Winner": fits["winner"].replace("", "none"),
        "Kendall's W": fits["kendall_w"].map(number),
        "p of W": fits["kendall_w_p"].map(p_value),
    }
    caption = (
        "Each source's winner, where the corrected tests support one, and the agreement of participants."
    )
    section.table("sources", caption, fits, pd.DataFrame(shown), notes=fits["note"], folded=len(fits) > 12)
    caption = "Scores of every stimulus, with 95% intervals."
    printed = _printed(scores, ["criterion", "source"])
    section.table("scores", caption, scores, printed, notes=scores["note"], folded=True)


def _printed(scores: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    shown = {key.capitalize(): scores[key] for key in [*keys, "condition"]}
    numbers = {
        "Log-worth": scores["log_worth"].map(number),
        "95% interval": list(map(interval, scores["low"], scores["high"])),
        "SE": scores["se"].map(number),
        "Quasi-SE": scores["quasi_se"].map(number),
        "Worth": scores["worth"].map(partial(number, decimals=3)),
        "Score": scores["score"].map(number),
    }
    scales = {"Scale": scores["scale"].map(partial(number, decimals=0))} if _split(scores) else {}
    return pd.DataFrame(shown | numbers | scales)


def _split(scores: pd.DataFrame) -> bool:
    """Whether some conditions were never compared with the rest."""
    return bool((scores.dropna(subset="log_worth")["scale"] > 1).any())


def _bounds(scores: pd.DataFrame) -> str:
    apart = " Conditions that were never compared lie on separate scales: see the table."
    return _BOUND * bool((scores["bound"] != "").any()) + apart * _split(scores)


def _group_scores(
    pooled: pd.DataFrame, single: pd.DataFrame, conditions: list[str], criteria: list[str]
) -> Figure:
    labels = wrap_apart(conditions, 26)
    step = 0.14 + LINE * max(label.count("\n") + 1 for label in labels)
    margins = Margins(left=text_width(labels) + 0.14)
    width = min(WIDTH, margins.left + 3.2 * len(criteria))
    figure, panel_list = panels(1, len(criteria), step * len(labels), margins, width=width)
    ends = [pooled[name] for name in ("log_worth", "low", "high", "general_low", "general_high")]
    limits = marks.score_limits(*ends, single["log_worth"])
    place = {name: index for index, name in enumerate(conditions)}
    for axes, criterion in zip(panel_list, criteria, strict=True):
        rows, own = where(pooled, criterion=criterion), where(single, criterion=criterion)
        y = rows["condition"].map(place).to_numpy(float)
        tick = own["condition"].map(place).to_numpy(float)[:, None] + [0.17, 0.36]
        marks.strokes(axes, own[["log_worth", "log_worth"]], tick, color=GREY, linewidth=0.7, alpha=0.8)
        marks.intervals(axes, y, rows["general_low"], rows["general_high"], limits, color=INK, linewidth=0.6)
        marks.intervals(axes, y, rows["low"], rows["high"], limits, color="#0072B2", linewidth=2.6)
        axes.plot(rows["log_worth"], y, "o", color=INK, markerfacecolor="white", markersize=4)
        if _split(rows):
            for x, at, scale in zip(rows["log_worth"], y, rows["scale"], strict=True):
                axes.annotate(f"scale {scale:.0f}", (x, at - 0.2), ha="center", fontsize=FONT - 1.5)
        axes.set_title(criterion.capitalize())
        marks.score_axis(axes, limits, upright=False)
        marks.name_rows(axes, labels, labelled=axes is panel_list[0])
    return figure


def _source_scores(
    scores: pd.DataFrame, conditions: list[str], criteria: list[str], styles: dict[str, dict[str, Any]]
) -> Figure:
    sources = scores["source"].unique().tolist()
    parts = -(-len(sources) // max(1, _MARKS_A_ROW // len(conditions)))
    each = -(-len(sources) // parts)
    labels = wrap_apart(sources, 22)
    angle, below = column_room(labels, (WIDTH - 0.65) / each)
    margins = Margins(bottom=below, between=below + 0.25, left=0.9 if angle == 40 else 0.55)
    legend = {name: styles[name] for name in conditions}
    figure, panel_list = panels(parts * len(criteria), 1, 1.3, margins, legend=legend)
    limits = marks.score_limits(scores["log_worth"], scores["low"], scores["high"])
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
        marks.by_condition(axes, rows, "x", "log_worth", styles)
        walls = np.arange(len(place) - 1)[:, None] + [0.5, 0.5]
        marks.strokes(axes, walls, np.tile(limits, (len(walls), 1)), color=GREY, linewidth=0.4)
        axes.set_title(criterion.capitalize())
        marks.score_axis(axes, limits)
        marks.name_columns(axes, labels[start : start + each], angle)
    return figure


def _against_bitrate(rows: pd.DataFrame, styles: dict[str, dict[str, Any]], barred: bool) -> Figure:
    criteria = rows["criterion"].unique().tolist()
    legend = {name: style for name, style in styles.items() if name in set(rows["condition"])}
    figure, panel_list = panels(
        1, len(criteria), 2.0, width=WIDTH if len(criteria) > 1 else 4.6, legend=legend
    )
    limits = marks.score_limits(rows["log_worth"], *[rows["low"], rows["high"]] * barred)
    for axes, criterion in zip(panel_list, criteria, strict=True):
        own = where(rows, criterion=criterion)
        marks.join_sources(axes, own, "bpp", "log_worth")
        if barred:
            marks.intervals(
                axes, own["bpp"], own["low"], own["high"], limits, upright=True, color=GREY, linewidth=0.7
            )
        marks.by_condition(axes, own, "bpp", "log_worth", styles)
        if rows["bpp"].max() > 10 * rows["bpp"].min():
            log_x_axis(axes, rows["bpp"].to_numpy())
        axes.set_title(criterion.capitalize())
        axes.set_xlabel("Bitrate (bits per point)")
        marks.score_axis(axes, limits, labelled=axes is panel_list[0])
    return figure
