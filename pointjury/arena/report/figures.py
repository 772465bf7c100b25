"""The arena's figures, in the style that all reports share."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator
from numpy.typing import NDArray

from pointjury.report import cells, style

Styles = dict[str, dict[str, Any]]
RATE = "Rate, bits per point"


class Measure(NamedTuple):
    """A metric, a time or an amount of memory."""

    key: str
    label: str
    unit: str
    higher_is_better: bool
    log: bool = False  # It spans orders of magnitude.
    decimals: int | None = None

    @property
    def heading(self) -> str:
        return f"{self.label}, {self.unit}" if self.unit else self.label

    def printed(self, value: float) -> str:
        if self.decimals is None:
            return cells.number(value) if self.unit == "dB" else cells.significant(value)
        return cells.number(value, self.decimals)

    @property
    def title(self) -> str:
        return f"{self.heading} {'↑' if self.higher_is_better else '↓'}"


def curve_figure(
    curves: pd.DataFrame, measures: Sequence[Measure], styles: Styles, rate: str = RATE
) -> Figure:
    """A panel for each measure, with each codec's mean over the rate."""
    drawn = curves[curves.measure.isin([measure.key for measure in measures])]
    legend = _present(styles, drawn[np.isfinite(drawn["mean"])])
    margins = style.Margins(left=0.5, across=0.55)
    figure, panels = _grid(len(measures), 2.0 if len(measures) <= 2 else 1.5, margins, legend)
    for axes, measure in zip(panels, measures, strict=True):
        _curves(axes, curves[curves.measure == measure.key], "mean", measure.log, legend)
        axes.set(title=measure.title, xlabel=rate)
    return figure


def cloud_figure(points: pd.DataFrame, measure: Measure, styles: Styles) -> Figure:
    """A panel for each cloud, with each codec's own curve. A sequence's rate is in Mbit/s."""
    legend = _present(styles, points)
    clouds = points.sort_values("bpp").groupby("source")
    figure, panels = _grid(len(clouds), 1.5, style.Margins(left=0.65, across=0.5), legend)
    for axes, (source, own) in zip(panels, clouds, strict=True):
        per_bpp = (own.mbit_s / own.bpp).max()
        rates = own.bpp * per_bpp if per_bpp > 0 else own.bpp
        _curves(axes, own.assign(bpp=rates), measure.key, measure.log, legend)
        axes.set(title=style.wrap(str(source), 30, 1), xlabel="Rate, Mbit/s" if per_bpp > 0 else RATE)
        if axes.get_position().x0 == panels[0].get_position().x0:
            axes.set_ylabel(measure.title)
    return figure


def dot_figure(
    means: pd.DataFrame, measures: Sequence[Measure], styles: Styles, twins: bool = False
) -> Figure:
    """A panel for each measure, with each codec's mean and interval at one rate.

    With `twins`, each mean has that of its point-to-plane twin just below it, as an open mark.
    """
    codecs = list(_present(styles, means))
    labels = [style.wrap(codec) for codec in codecs]
    margins = style.Margins(left=style.text_width(labels) + 0.15, bottom=0.26, between=0.52)
    figure, panels = _grid(len(measures), 0.12 + (0.32 if twins else 0.22) * len(labels), margins, None)
    for axes, measure in zip(panels, measures, strict=True):
        offsets = {measure.key: -0.17, f"{measure.key}_p2pl": 0.17} if twins else {measure.key: 0}
        own = means[means.measure.isin(offsets)]
        for row in own.to_dict("records"):
            look, offset = styles[row["codec"]], offsets[row["measure"]]
            fill = {"markerfacecolor": look["color"] if offset < 0 else "white"} if twins else {}
            _dot(axes, row, codecs.index(row["codec"]) + offset, look | fill)
        _rows(axes, labels, panels)
        if twins:
            _log_x_axis(axes, own, measure)
        axes.set_title(measure.title)
    return figure


def group_figure(
    means: pd.DataFrame, measures: Sequence[Measure], styles: Styles, mark: float | None
) -> Figure:
    """A panel for each measure, with each codec's mean and interval in each group, and a line at `mark`."""
    groups = list(means.group.unique())
    legend = {codec: look | {"linestyle": ""} for codec, look in _present(styles, means).items()}
    labels = [style.wrap(group) for group in groups]
    margins = style.Margins(left=style.text_width(labels) + 0.15)
    height = len(groups) * (0.15 + 0.11 * len(legend))
    figure, panels = style.panels(len(measures), height, margins, legend=legend)
    for axes, measure in zip(panels, measures, strict=True):
        own = means[means.measure == measure.key]
        for row in own.to_dict("records"):
            offset = (list(legend).index(row["codec"]) - (len(legend) - 1) / 2) / (len(legend) + 1.4)
            _dot(axes, row, groups.index(row["group"]) + offset, styles[row["codec"]])
        _rows(axes, labels, panels)
        _log_x_axis(axes, own, measure, mark)
        finite = own["mean"][np.isfinite(own["mean"])]
        if not measure.log and (spread := finite.max() - finite.min()) > 0:
            # The interval of a group of two clouds must not flatten the panel.
            low, high = axes.get_xlim()
            axes.set_xlim(max(low, finite.min() - spread), min(high, finite.max() + spread))
        if mark:
            axes.axvline(mark, color="0.4", linestyle="--", linewidth=0.8)
        axes.set_xlabel(measure.title)
    return figure


def picture_figure(pictures: Sequence[NDArray[np.uint8]], titles: Sequence[str]) -> Figure:
    margins = style.Margins(left=0.02, right=0.02, bottom=0.02, across=0.06)
    figure, panels = style.panels(len(pictures), (style.WIDTH - 0.16) / len(pictures), margins)
    for axes, picture, title in zip(panels, pictures, titles, strict=True):
        axes.imshow(picture, interpolation="none")
        axes.set_axis_off()
        axes.set_title(style.wrap(title, 40, 1))
    return figure


def _grid(
    count: int, height: float, margins: style.Margins, legend: Styles | None
) -> tuple[Figure, list[Axes]]:
    columns = 2 if count == 4 else min(count, 3)
    width = style.WIDTH / 2 if count == 1 else style.WIDTH
    return style.panels(count, height, margins, columns=columns, width=width, legend=legend)


def _present(styles: Styles, rows: pd.DataFrame) -> Styles:
    codecs = set(rows.codec)
    return {codec: look for codec, look in styles.items() if codec in codecs}


def _dot(axes: Axes, row: dict[Any, Any], y: float, look: dict[str, Any]) -> None:
    axes.plot([row["low"], row["high"]], [y, y], color=look["color"])
    axes.plot(row["mean"], y, **look)


def _curves(axes: Axes, points: pd.DataFrame, column: str, log: bool, legend: Styles) -> None:
    style.log_x_axis(axes, points.bpp.to_numpy())
    axes.set_xlim(points.bpp.min() / 1.15, points.bpp.max() * 1.15)
    points = points[np.isfinite(points[column]) & (points[column] > (0 if log else -np.inf))]
    for codec, look in legend.items():
        own = points[points.codec == codec]
        axes.plot(own.bpp, own[column], **look)
    if log and len(points):
        _log_y_axis(axes, points[column].to_numpy())
    else:
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.grid()


def _log_x_axis(axes: Axes, means: pd.DataFrame, measure: Measure, mark: float | None = None) -> None:
    """For a measure that spans orders of magnitude. An interval that reaches zero runs off the panel."""
    values = np.append(means[["mean", "high"]].to_numpy(float), mark or np.nan)
    values = values[np.isfinite(values) & (values > 0)]
    if measure.log and len(values):
        ends = np.array([values.min() / 2, values.max() * 1.4])
        style.log_x_axis(axes, ends)
        axes.set_xlim(*ends)


def _rows(axes: Axes, labels: list[str], panels: list[Axes]) -> None:
    """Rows for dots, which are labelled in the first column of `panels`."""
    first = axes.get_position().x0 == panels[0].get_position().x0
    axes.set_yticks(range(len(labels)), labels if first else [""] * len(labels))
    axes.set_ylim(len(labels) - 0.45, -0.55)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")


def _log_y_axis(axes: Axes, values: NDArray[np.float64]) -> None:
    decades = np.log10(values.max() / values.min())
    if decades > 0.8:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1.0, 2.0, 5.0) if decades < 2 else (1.0,), numticks=7))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.minorticks_off()
