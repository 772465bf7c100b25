"""The report's plots of scores against objective metrics."""

import math
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pointjury.analysis.correlation.mapping import Logistic
from pointjury.analysis.results.agreement import COEFFICIENTS
from pointjury.report import marks
from pointjury.report.cells import listed, number
from pointjury.report.document import Section, batches
from pointjury.report.study.analysed import AnalysedStudy, where
from pointjury.report.style import FONT, INK, WIDTH, Margins, panels, wrap

_COLUMNS = 4
_BEST_IN_ALL = 8  # Shared between the groups and criteria.
_PANELS_A_FIGURE = 16
_MOST_STIMULI = 1500  # In a panel. More would only make the page heavy.


def add_scatter(section: Section, study: AnalysedStudy, *, all_metrics: bool) -> None:
    points = study.outcome.points.dropna(subset=["value", study.unit.column])
    if study.outcome.rates.groups:  # One mark for each codec is easier to read than one for each rate.
        codecs = study.stimuli.drop_duplicates("condition").set_index("condition")["codec"]
        points = points.assign(condition=points["condition"].map(codecs).fillna(points["condition"]))
    crowded = points.value_counts(["criterion", "group", "metric"]).max() > _MOST_STIMULI
    sampled = (
        f" A panel shows a random choice of sources, with about {_MOST_STIMULI:,} stimuli." if crowded else ""
    )
    which = "each metric" if all_metrics else "the metrics that agree with them best"
    if not all_metrics and any(metric.own for metric in study.metric_names.values()):
        which += ", and your own"
    joined = "" if study.outcome.shared_scale else " A line joins the stimuli of one source."
    best, chosen = [], []
    most = max(1, min(_COLUMNS, _BEST_IN_ALL // len(study.ranked_metrics)))
    for ranked in study.ranked_metrics.values():
        ranked = ranked[ranked["n_finite"] > 0]
        best += ranked.dropna(subset="pearson_mapped").nlargest(1, "pearson_mapped").to_dict("records")
        chosen += [
            row
            for place, row in enumerate(ranked.to_dict("records"))
            if all_metrics or place < most or study.metric_names[row["metric"]].own
        ]
    name = f"scatter-{study.groups[0]}" if len(study.groups) == 1 else "scatter"
    for some in batches(chosen, _PANELS_A_FIGURE):
        coefficients = listed(dict.fromkeys(COEFFICIENTS[row["coefficient"]] for row in chosen), last="or")
        caption = f"The scores against {which}.{joined} r is the {coefficients}.{sampled}"
        section.figure(name, caption, partial(_scatter, study, points, some))
    scores = "the scores" if study.outcome.shared_scale else "scores scaled to 0..1 within each source,"
    for some in batches(best, _PANELS_A_FIGURE):
        section.figure(
            "mapping",
            f"Pooled over sources: {scores} against the metric with the highest PLCC (r) after the logistic "
            f"mapping, which is the curve.{sampled}",
            partial(_mappings, study, points, some),
        )
    if not section.blocks:
        section.paragraph("No scored stimulus has a finite metric value.")
    elif not all_metrics:
        section.paragraph("To plot every metric, run pointjury analyze with --all-metrics.")


def _styles(study: AnalysedStudy) -> dict[str, dict]:
    if not study.outcome.rates.groups:
        return study.styles
    return study.styles | {name: style | {"linestyle": "none"} for name, style in study.codec_styles.items()}


def _pooled_label(study: AnalysedStudy) -> str:
    if not study.outcome.shared_scale:
        return "Score (0..1)"
    return "DMOS" if "dmos" in study.outcome.scores else study.unit.name


def _grid(study: AnalysedStudy, points: pd.DataFrame, count: int) -> tuple[Figure, list[Axes]]:
    columns, titles = min(_COLUMNS, count), min(2, len(study.groups))
    present = set(points["condition"].unique())
    legend = {name: style for name, style in _styles(study).items() if name in present}
    top = 0.1 + 0.14 * titles
    margins = Margins(top=top, between=top + 0.52, bottom=0.55, across=0.2, right=0.15)
    width = min(WIDTH, 1.0 + 2.4 * columns)
    return panels(count, 1.35, margins, columns=columns, width=width, legend=legend)


def _title(study: AnalysedStudy, row: dict, key: str) -> str:
    title = f"{row['criterion'].capitalize()}, r = {number(row[key])}"
    return f"{wrap(row['group'], 24, 1)}\n{title}" if len(study.groups) > 1 else title


def _scatter(study: AnalysedStudy, points: pd.DataFrame, chosen: list[dict]) -> Figure:
    figure, panel_list = _grid(study, points, len(chosen))
    shared = study.outcome.shared_scale
    y, label = ("score", _pooled_label(study)) if shared else (study.unit.column, study.score_label)
    limits = marks.score_limits(points[y], ends=study.unit.ends)
    for index, (axes, row) in enumerate(zip(panel_list, chosen, strict=True)):
        finite = _metric_axis(axes, study, points, row)
        if not shared:
            marks.join_sources(axes, finite, "value", y)
        marks.by_condition(axes, finite, "value", y, _styles(study))
        axes.set_title(_title(study, row, "r"), fontsize=FONT)
        marks.score_axis(axes, limits, label if index % _COLUMNS == 0 else None)
    return figure


def _mappings(study: AnalysedStudy, points: pd.DataFrame, best: list[dict]) -> Figure:
    limits = marks.score_limits(points["score"], ends=study.unit.ends or (0, 1))
    figure, panel_list = _grid(study, points, len(best))
    for index, (axes, row) in enumerate(zip(panel_list, best, strict=True)):
        finite = _metric_axis(axes, study, points, row)
        curve = Logistic(*(row[f"map_{name}"] for name in ("start", "end", "centre", "slope", "linear")))
        spaced = np.geomspace if axes.get_xscale() == "log" else np.linspace
        along = spaced(finite["value"].min(), finite["value"].max(), 200)
        axes.plot(along, curve(along), color=INK, linewidth=0.9, zorder=4)
        marks.by_condition(axes, finite, "value", "score", _styles(study))
        axes.set_title(_title(study, row, "pearson_mapped"), fontsize=FONT)
        marks.score_axis(axes, limits, _pooled_label(study) if index % _COLUMNS == 0 else None)
    return figure


def _metric_axis(axes: Axes, study: AnalysedStudy, points: pd.DataFrame, row: dict) -> pd.DataFrame:
    """Set up the x axis for one metric, and give the points that it can show."""
    own = where(points, group=row["group"], criterion=row["criterion"], metric=row["metric"])
    finite = own[np.isfinite(own["value"].astype(float))]
    label = study.metric_names[row["metric"]].with_unit
    shown = finite[marks.metric_axis(axes, finite["value"].to_numpy(float), label, len(own) - len(finite))]
    sources = shown["source"].drop_duplicates()
    count = min(len(sources), math.ceil(len(sources) * _MOST_STIMULI / len(shown)))
    return shown[shown["source"].isin(sources.sample(count, random_state=0))]
