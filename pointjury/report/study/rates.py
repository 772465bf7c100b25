"""The report's section on score against bitrate: curves, verdicts at matched rates, and BD-rates."""

import math
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pointjury.analysis.results.rates import MATCHED
from pointjury.report import marks
from pointjury.report.cells import BLANK, number, p_value, percent, significant, titled
from pointjury.report.document import PRINTED_ROWS, Section, batches
from pointjury.report.study.analysed import AnalysedStudy, where
from pointjury.report.study.findings.savings import metric_errors
from pointjury.report.style import FONT, WIDTH, Margins, log_x_axis, panels, wrap

_COLUMNS = 4
_PANELS_A_FIGURE = 16
_MOST_PANELS = 64  # For each criterion.


def add_rates(section: Section, study: AnalysedStudy) -> None:
    rates = study.outcome.rates
    points = study.outcome.scores.dropna(subset=study.unit.column).query("bpp > 0")
    if rates.groups:
        _add_bd_rates(section.subsection("BD-rate"), study)
        _add_matched(section.subsection("At matched rates"), study)
        section = section.subsection("Each source")
    else:
        section.paragraph(
            "For BD-rates, test two codecs at several rates each, and name the codec in stimuli.csv."
        )
    has_curves = points.groupby(["criterion", "source", "codec"])["bpp"].transform("nunique") > 1
    by_source = points["group"].isin(points.loc[has_curves, "group"])
    for criterion, own in points[by_source].groupby("criterion"):
        sources = [name for name in study.stimuli["source"].unique() if name in set(own["source"].unique())]
        for some in batches(sources[:_MOST_PANELS], _PANELS_A_FIGURE):
            section.figure(
                f"rates-{criterion}",
                f"{str(criterion).capitalize()} against bitrate: a panel for each source and a curve for "
                "each codec, with 95% intervals.",
                partial(_curve_panels, study, own, "source", some),
            )
        if len(sources) > _MOST_PANELS:
            section.paragraph(
                f"These are the first {_MOST_PANELS} of {len(sources)} sources. scores.csv has them all."
            )
    single = points[~by_source]
    single = single.assign(place=list(map(study.analysis_name, single["group"], single["criterion"])))
    for some in batches(single["place"].unique().tolist(), _PANELS_A_FIGURE):
        section.figure(
            "bitrates",
            "Score against bitrate, with 95% intervals. Each mark is one stimulus.",
            partial(_curve_panels, study, single, "place", some),
        )


def mean_curves(study: AnalysedStudy, group: str) -> pd.DataFrame:
    """The group's score of each condition, with its codec and its geometric mean bitrate."""
    stimuli = where(study.outcome.scores, group=group).query("bpp > 0")
    rates = (
        stimuli.assign(bpp=np.log(stimuli["bpp"])).groupby("condition").agg({"codec": "first", "bpp": "mean"})
    )
    scores = where(study.outcome.group_scores, group=group).dropna(subset=study.unit.column)
    return scores.join(rates.assign(bpp=np.exp(rates["bpp"])), on="condition", how="inner").assign(source="")


def draw_curves(
    axes: Axes, study: AnalysedStudy, rows: pd.DataFrame, limits: tuple[float, float], *, labelled: bool
) -> None:
    """A line joins the stimuli of one codec on one source and scale, and no others."""
    rows = rows.sort_values(["source", "scale", "bpp"], kind="stable")
    bpp, score, low, high = (rows[key].to_numpy(float) for key in ("bpp", study.unit.column, "low", "high"))
    curve = rows.groupby(["source", "scale"]).ngroup().to_numpy()
    for codec, own in rows.groupby("codec", sort=False).indices.items():
        style = study.codec_styles[str(codec)]
        marks.intervals(
            axes, bpp[own], low[own], high[own], limits, upright=True, color=style["color"], linewidth=0.7
        )
        breaks = np.flatnonzero(np.diff(curve[own])) + 1
        x, y = (np.insert(values[own], breaks, np.nan) for values in (bpp, score))
        axes.plot(x, y, markersize=4 if len(rows) <= 40 else 2.5, **style)
    log_x_axis(axes, bpp)
    marks.score_axis(axes, limits, study.score_label if labelled else None)


def _curve_panels(study: AnalysedStudy, points: pd.DataFrame, key: str, names: list[str]) -> Figure:
    points = points[points[key].isin(names)]
    rows = math.ceil(len(names) / _COLUMNS)
    columns, present = math.ceil(len(names) / rows), set(points["codec"].unique())
    legend = {name: style for name, style in study.codec_styles.items() if name in present}
    margins, width = Margins(across=0.2, between=0.5), min(WIDTH, 1.2 + 2.9 * columns)
    figure, panel_list = panels(len(names), 1.45, margins, columns=columns, width=width, legend=legend)
    limits = study.score_limits(points)
    for index, axes in enumerate(panel_list):
        draw_curves(axes, study, points[points[key] == names[index]], limits, labelled=index % columns == 0)
        axes.set_title(wrap(names[index], 120 // columns, 1), fontsize=FONT)
        if index + columns >= len(names):
            axes.set_xlabel("Bitrate (bits per point)")
    return figure


def _add_bd_rates(section: Section, study: AnalysedStudy) -> None:
    rates = study.outcome.rates
    means, each = rates.mean_bd_rates, rates.bd_rates
    section.paragraph(
        "A BD-rate is the bitrate that a codec needs beyond the anchor's for the same score, averaged over "
        "the scores that both reach. Negative is a saving. Set the anchor under [analysis] in study.toml."
    )
    shown = titled(means, "criterion", "codec", "anchor") | _with_interval(means)
    shown |= {"In general": _ends(means["general_low"], means["general_high"]), "Sources": means["sources"]}
    caption = (
        "Mean subjective BD-rate. The 95% interval holds on these sources; the one in general allows for "
        "variation between them, and needs three. Sources without a BD-rate are left out."
    )
    section.table("bd-rate", caption, means, shown, notes=means["note"])
    shown = titled(each, "criterion", "source", "codec") | _with_interval(each)
    caption = "Subjective BD-rate on each source."
    section.table("bd-rate-sources", caption, each, shown, notes=each["note"], folded=True)
    for criterion, rows in rates.metric_bd_rates.groupby("criterion"):
        wide = rows.pivot(index="metric", columns="codec", values="bd_rate").dropna(how="all")
        if wide.empty:
            continue
        errors = metric_errors(rows).reindex(wide.index).sort_values(kind="stable")
        printed = pd.concat(
            [rows.groupby("codec")["subjective"].first().to_frame().T, wide.loc[errors.index]]
        )
        printed = printed.map(percent).reset_index(drop=True)
        printed.insert(0, "Judge", ["Participants", *errors.index.map(study.labels)], allow_duplicates=True)
        printed["Mean error (points) "] = [BLANK, *(number(error, 1) for error in errors)]
        caption = f"Mean BD-rate for {criterion}: the participants', and each metric's on the same sources."
        section.table(f"bd-rate-metrics-{criterion}", caption, rows, printed)


def _add_matched(section: Section, study: AnalysedStudy) -> None:
    pooled, each = study.outcome.rates.group_matched, study.outcome.rates.matched
    if each.empty and pooled.empty:
        section.paragraph(f"No two codecs were tested at rates within {MATCHED - 1:.0%} of each other.")
        return
    keys = ["criterion", "group"] if len(study.groups) > 1 else ["criterion"]
    shown = _verdicts(pooled, keys) | {"In general": pooled["general_p_corrected"].map(p_value)}
    caption = (
        f"Codecs whose geometric mean rates match, over all sources. The lead is in {study.unit.name}. "
        "Holm's correction covers these comparisons only. A p-value in general allows for variation between "
        "sources, and needs three."
    )
    if len(pooled):
        section.table("matched-rates", caption, pooled, shown, folded=len(pooled) > 30)
    caption = "Codecs at matched rates on each source, corrected within the source."
    shown = _verdicts(each[:PRINTED_ROWS], ["criterion", "source"])
    if len(each):
        section.table("matched-rates-sources", caption, each, shown, folded=True)


def _ends(low: pd.Series, high: pd.Series) -> list[str]:
    return [BLANK if pd.isna(a) else f"[{percent(a)}, {percent(b)}]" for a, b in zip(low, high, strict=True)]


def _with_interval(rows: pd.DataFrame) -> dict:
    return {"BD-rate": rows["bd_rate"].map(percent), "95% interval": _ends(rows["low"], rows["high"])}


def _verdicts(rows: pd.DataFrame, keys: list[str]) -> dict:
    return titled(rows, *keys) | {
        "Ahead": rows["winner"],
        "bpp": rows["winner_bpp"].map(significant),
        "Behind": rows["loser"],
        "bpp ": rows["loser_bpp"].map(significant),
        "Lead": rows["difference"].map(number),
        "Better codec": rows["winner_codec"].where(rows["significant"], "undecided"),
        "Corrected p": rows["p_corrected"].map(p_value),
    }
