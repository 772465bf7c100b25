"""The scatter plots and the significance matrix of `correlate`'s report."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from pointjury.analysis.correlation.metric_files import HALF_WIDTH, KIND, SCORE
from pointjury.report import marks
from pointjury.report.cells import BLANK, number
from pointjury.report.correlate.benchmark import Benchmark
from pointjury.report.document import Section, batches
from pointjury.report.style import (
    FAINT,
    FONT,
    GREY,
    INK,
    WIDTH,
    Margins,
    column_room,
    panels,
    series_styles,
    text_width,
    wrap,
    wrap_apart,
)

_COLUMNS, _PANELS_A_FIGURE = 3, 12
_MOST_KINDS = 12  # More could not be told apart by their marks.
_MOST_BARS = 300
_MOST_POINTS = 3000  # More would only make the files heavy.
_MOST_IN_MATRIX = 30
_SYMBOLS = {1: "1", -1: "0", 0: BLANK}


def add_scatter(section: Section, benchmark: Benchmark) -> None:
    rows = benchmark.ranked.query("n_finite > 1 and spearman == spearman").to_dict("records")
    frame = benchmark.table.frame
    caption = f"{benchmark.about.capitalize()} against each metric, with the mapping fitted to all stimuli."
    if HALF_WIDTH in frame and len(frame) <= _MOST_BARS:
        caption += " Bars are the scores' 95% intervals."
    if len(frame) > _MOST_POINTS:
        caption += f" {_MOST_POINTS:,} of the stimuli are drawn, chosen at random."
    for some in batches(rows, _PANELS_A_FIGURE):
        section.figure(f"scatter{benchmark.suffix}", caption, partial(_scatter, benchmark, some))
    if not rows:
        section.paragraph("No metric has finite values that vary.")


def add_significance(section: Section, benchmark: Benchmark) -> None:
    names = benchmark.ranked.dropna(subset="rmse")["metric"].tolist()
    if len(names) < 2:
        return
    matrix = pd.DataFrame(0.0, names, names)
    for test in benchmark.overall.comparisons.query("f_winner != ''").to_dict("records"):
        loser = test["worse"] if test["f_winner"] == test["better"] else test["better"]
        matrix.loc[test["f_winner"], loser], matrix.loc[loser, test["f_winner"]] = 1, -1
    matrix = matrix.loc[names, names].rename(index=benchmark.labels, columns=benchmark.labels)
    caption = (
        f"F-tests of the errors in predicting {benchmark.about}, at a corrected 5%. 1: the row's metric is "
        f"better than the column's. 0: it is worse. {BLANK}: no difference is shown."
    )
    most = slice(_MOST_IN_MATRIX)
    cut = f" These are the best {_MOST_IN_MATRIX}." if len(names) > _MOST_IN_MATRIX else ""
    section.figure(
        f"significance{benchmark.suffix}", caption + cut, partial(_matrix, matrix.iloc[most, most])
    )
    # Numbered columns keep the table within a page.
    symbols = np.where(np.eye(len(names)), "·", matrix.map(lambda value: _SYMBOLS[int(value)]))
    shown = pd.DataFrame(symbols, columns=[str(i + 1) for i in range(len(names))])
    shown.insert(0, "Metric", [f"{i + 1}. {name}" for i, name in enumerate(matrix.index)])
    frame = matrix.map({1: "1", -1: "0", 0: ""}.get).rename_axis(" metric").reset_index()
    section.table(f"significance{benchmark.suffix}", caption, frame, shown, folded=True)


def _scatter(benchmark: Benchmark, rows: list[dict]) -> Figure:
    frame = benchmark.table.frame.dropna(subset=SCORE)
    frame = frame.sample(_MOST_POINTS, random_state=0) if len(frame) > _MOST_POINTS else frame
    marked = KIND in frame and 1 < frame[KIND].nunique() <= _MOST_KINDS
    kinds = frame[KIND].replace("", "(none)") if marked else pd.Series("", frame.index)
    styles = {
        name: style | {"linestyle": "none"} for name, style in series_styles(sorted(set(kinds))).items()
    }
    columns = min(_COLUMNS, len(rows))
    margins = Margins(top=0.24, between=0.8, bottom=0.55, across=0.22, right=0.15)
    width = min(WIDTH, 0.9 + 2.6 * columns)
    legend = styles if marked else None
    figure, panel_list = panels(len(rows), 1.6, margins, columns=columns, width=width, legend=legend)
    bars = frame[HALF_WIDTH].fillna(0) if HALF_WIDTH in frame and len(frame) <= _MOST_BARS else 0.0
    points = pd.DataFrame({"condition": kinds, "score": frame[SCORE], "bar": bars})
    points = points.assign(low=points["score"] - bars, high=points["score"] + bars)
    limits = marks.score_limits(points["score"], ends=(points["low"].min(), points["high"].max()))
    for index, (axes, row) in enumerate(zip(panel_list, rows, strict=True)):
        name = row["metric"]
        own = points.assign(value=frame[name])[np.isfinite(frame[name])]
        known = benchmark.known.get(name)
        unit = f" ({known.unit})" if known and known.unit else ""
        label, infinite = benchmark.labels[name] + unit, row["n"] - row["n_finite"]
        own = own[marks.metric_axis(axes, own["value"].to_numpy(), label, infinite)]
        if own["bar"].any():
            marks.strokes(axes, own[["value", "value"]], own[["low", "high"]], color=GREY, linewidth=0.4)
        marks.by_condition(axes, own, "value", "score", styles, size=3.2)
        spacing = np.geomspace if axes.get_xscale() == "log" else np.linspace
        spaced = spacing(own["value"].min(), own["value"].max(), 200)
        axes.plot(spaced, benchmark.overall.curves["all", name](spaced), color=INK, linewidth=0.9, zorder=4)
        axes.set_title(f"PLCC {number(row['plcc'], 3)}, SROCC {number(row['srocc'], 3)}", fontsize=FONT)
        score = benchmark.table.score
        label = score.upper() if score.casefold() in ("mos", "dmos", "jod") else wrap(score, 26, 1)
        marks.score_axis(axes, limits, label if index % columns == 0 else None)
    return figure


def _matrix(matrix: pd.DataFrame) -> Figure:
    labels, count = wrap_apart(matrix.index, 30, 1), len(matrix)
    left = 1.25 * text_width(labels) + 0.14  # A browser's font may be wider.
    cell = min(0.26, (WIDTH - left - 0.1) / count)
    angle, below = column_room(labels, cell)
    margins = Margins(left=left, bottom=1.2 * below, top=0.06, right=0.1)
    figure, (axes,) = panels(1, cell * count, margins, width=left + cell * count + 0.1)
    values = np.ma.masked_where(np.eye(count, dtype=bool), matrix.to_numpy())
    edges = np.arange(count + 1) - 0.5
    colours = ListedColormap(["#f6c98a", FAINT, "#0072B2"])
    axes.pcolormesh(edges, edges, values, cmap=colours, vmin=-1, vmax=1, edgecolors="white", linewidth=0.6)
    for row, column in zip(*np.nonzero(~np.eye(count, dtype=bool)), strict=True):
        value = int(values[row, column])
        axes.text(column, row, _SYMBOLS[value], ha="center", va="center", color="white" if value > 0 else INK)
    marks.name_rows(axes, labels)
    marks.name_columns(axes, labels, angle)
    axes.spines[:].set_visible(False)
    return figure
