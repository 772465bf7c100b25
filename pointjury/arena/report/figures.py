"""The arena's figures, in the style that all reports share."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator
from numpy.typing import NDArray

from pointjury.report import style

Styles = dict[str, dict[str, Any]]


class Measure(NamedTuple):
    """A metric, a time or an amount of memory."""

    key: str
    label: str
    unit: str
    higher_is_better: bool
    log: bool = False  # It spans orders of magnitude.

    @property
    def heading(self) -> str:
        return f"{self.label}, {self.unit}" if self.unit else self.label

    @property
    def title(self) -> str:
        return f"{self.heading} {'↑' if self.higher_is_better else '↓'}"


def curve_figure(curves: pd.DataFrame, measures: Sequence[Measure], styles: Styles) -> Figure:
    """A panel a measure, with each codec's mean over the rate."""
    legend = {codec: look for codec, look in styles.items() if codec in set(curves.codec)}
    margins = style.Margins(left=0.5, across=0.55)
    figure, panels = _grid(len(measures), 2.0 if len(measures) <= 2 else 1.5, margins, legend)
    for axes, measure in zip(panels, measures, strict=True):
        points = curves[(curves.measure == measure.key) & np.isfinite(curves["mean"])]
        points = points[points["mean"] > 0] if measure.log else points
        for codec, look in legend.items():
            own = points[points.codec == codec]
            axes.plot(own.bpp, own["mean"], **look)
        style.log_x_axis(axes, curves.bpp.to_numpy())
        axes.set_xlim(curves.bpp.min() / 1.15, curves.bpp.max() * 1.15)
        if measure.log and len(points):
            _log_y_axis(axes, points["mean"].to_numpy())
        else:
            axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.set(title=measure.title, xlabel="Rate, bits per point")
        axes.grid()
    return figure


def interval_figure(means: pd.DataFrame, measures: Sequence[Measure], styles: Styles) -> Figure:
    """A panel a measure, with each codec's mean and interval at one rate."""
    codecs = [codec for codec in styles if codec in set(means.codec)]
    labels = [style.wrap(codec) for codec in codecs]
    margins = style.Margins(left=style.text_width(labels) + 0.15, bottom=0.26, between=0.52)
    figure, panels = _grid(len(measures), 0.12 + 0.22 * len(codecs), margins, None)
    for axes, measure in zip(panels, measures, strict=True):
        for row in means[means.measure == measure.key].to_dict("records"):
            _dot(axes, row, codecs.index(row["codec"]), styles[row["codec"]])
        _rows(axes, labels if axes.get_position().x0 == panels[0].get_position().x0 else [""] * len(labels))
        axes.set_title(measure.title)
    return figure


def group_figure(means: pd.DataFrame, measure: Measure, styles: Styles) -> Figure:
    """Each codec's mean and interval within each group of clouds."""
    groups = list(means.group.unique())
    legend = {codec: look | {"linestyle": ""} for codec, look in styles.items() if codec in set(means.codec)}
    labels = [style.wrap(group) for group in groups]
    margins = style.Margins(left=style.text_width(labels) + 0.15)
    figure, (axes,) = style.panels(1, 1, len(groups) * (0.15 + 0.11 * len(legend)), margins, legend=legend)
    for row in means.to_dict("records"):
        offset = (list(legend).index(row["codec"]) - (len(legend) - 1) / 2) / (len(legend) + 1.4)
        _dot(axes, row, groups.index(row["group"]) + offset, styles[row["codec"]])
    _rows(axes, labels)
    axes.set_xlabel(measure.title)
    return figure


def picture_figure(pictures: Sequence[NDArray[np.uint8]], titles: Sequence[str]) -> Figure:
    margins = style.Margins(left=0.02, right=0.02, bottom=0.02, across=0.06)
    figure, panels = style.panels(1, len(pictures), (style.WIDTH - 0.16) / len(pictures), margins)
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
    figure, panels = style.panels(-(-count // columns), columns, height, margins, width=width, legend=legend)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def _dot(axes: Axes, row: dict[Any, Any], y: float, look: dict[str, Any]) -> None:
    axes.plot([row["low"], row["high"]], [y, y], color=look["color"])
    axes.plot(row["mean"], y, **look)


def _rows(axes: Axes, labels: list[str]) -> None:
    axes.set_yticks(range(len(labels)), labels)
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
