"""Marks that several figures share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.markers import CARETDOWNBASE, CARETLEFTBASE, CARETRIGHTBASE, CARETUPBASE
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from pointjury.report.style import FONT, GREY, log_x_axis, text_width, wrap

_WIDE_RANGE = 30  # Values that span this ratio get a logarithmic axis.
_MOST_TICKS = 20
_PAD = 4  # Points between an axis and its names.


def score_limits(
    estimates: ArrayLike, *interval_ends: ArrayLike, ends: tuple[float, float] | None = None
) -> tuple[float, float]:
    """Axis limits: the `ends` of a bounded scale, or else room for the estimates and their intervals.

    An interval that is open, or so wide that it would flatten the rest, runs to an arrow at the edge.
    """
    centres = np.asarray(estimates, float)
    centres = centres[np.isfinite(centres)]
    if ends:
        low, high = centres.min(initial=ends[0]), centres.max(initial=ends[1])
    else:
        low, high = centres.min(initial=-0.5), centres.max(initial=0.5)
        room = max(0.6 * (high - low), 1.0)
        values = np.concatenate([centres, *(np.asarray(column, float) for column in interval_ends)])
        values = values[~np.isnan(values)].clip(low - room, high + room)
        low, high = values.min(initial=low), values.max(initial=high)
    return low - 0.07 * (high - low), high + 0.07 * (high - low)


def strokes(axes: Axes, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
    """A line for each row of `x` and `y`, drawn as one path, which is far quicker than one each."""
    xs, ys = (np.pad(np.asarray(v, float), ((0, 0), (0, 1)), constant_values=np.nan).ravel() for v in (x, y))
    axes.plot(xs, ys, solid_capstyle="butt", **style)


def intervals(
    axes: Axes,
    at: ArrayLike,
    low: ArrayLike,
    high: ArrayLike,
    limits: tuple[float, float],
    *,
    upright: bool = False,
    **style: Any,
) -> None:
    """Interval bars. An open end, as a unanimous ranking leaves it, runs to an arrow at the edge."""
    at = np.asarray(at, float)
    ends = np.column_stack([low, high]).astype(float)
    inset = 0.04 * (limits[1] - limits[0])
    drawn = ends.clip(limits[0] + inset, limits[1] - inset)
    flip = slice(None, None, -1 if upright else 1)
    strokes(axes, *[drawn, np.column_stack([at, at])][flip], **style)
    for side, head in enumerate((CARETDOWNBASE, CARETUPBASE) if upright else (CARETLEFTBASE, CARETRIGHTBASE)):
        if (beyond := np.abs(ends[:, side] - drawn[:, side]) > 0).any():
            bases = [drawn[beyond, side], at[beyond]][flip]
            axes.plot(*bases, ls="none", marker=head, ms=3 + 1.5 * style["linewidth"], color=style["color"])


def by_condition(
    axes: Axes, rows: pd.DataFrame, x: str, y: str, styles: dict[str, dict[str, Any]], size: float = 4.5
) -> None:
    size = size if len(rows) <= 100 else 2.5
    conditions, xs, ys = (rows[name].to_numpy() for name in ("condition", x, y))
    for condition in dict.fromkeys(conditions):
        own = conditions == condition
        axes.plot(xs[own], ys[own], markersize=size, zorder=3, **styles[condition])


def join_sources(axes: Axes, rows: pd.DataFrame, x: str, y: str) -> None:
    """A faint line through each source's stimuli, since only those share a scale."""
    rows = rows.sort_values(["source", x])
    sources = rows["source"].to_numpy()
    breaks = np.flatnonzero(sources[1:] != sources[:-1]) + 1
    xs, ys = (np.insert(rows[name].to_numpy(float), breaks, np.nan) for name in (x, y))
    axes.plot(xs, ys, color=GREY, linewidth=0.5, alpha=0.6 if len(breaks) < 12 else 0.2, zorder=1)


def score_axis(axes: Axes, limits: tuple[float, float], label: str | None, *, upright: bool = True) -> None:
    """With a label of None the numbers are left out too, since a neighbouring panel has them."""
    axis = axes.yaxis if upright else axes.xaxis
    (axes.set_ylim if upright else axes.set_xlim)(limits)
    ticks = np.asarray(MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(*limits))
    axis.set_ticks(ticks[(ticks >= limits[0]) & (ticks <= limits[1])])
    axis.grid(True)
    if label is None:
        axis.set_tick_params(label1On=False)
    else:
        axis.set_label_text(label)


def metric_axis(axes: Axes, values: np.ndarray, label: str, infinite: int) -> np.ndarray:
    """Set up the x axis for a metric's finite values, and say which of them it can show.

    A distance that spans decades gets a logarithmic axis, on which the zero of a lossless cloud has no place.
    """
    shown = values > 0
    if values.min() >= 0 and shown.mean() > 0.75 and values.max() > _WIDE_RANGE * values[shown].min():
        log_x_axis(axes, values[shown])
    else:
        shown = np.ones(len(values), bool)
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    counts = {"infinite": infinite, "at 0": (~shown).sum()}
    unseen = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)
    axes.set_xlabel(f"{wrap(label, 26, 1)}\n({unseen} not shown)" if unseen else wrap(label, 26))
    axes.margins(x=0.07)
    return shown


def name_rows(axes: Axes, labels: Sequence[str], *, labelled: bool = True, size: float = FONT) -> None:
    """Rows from the top down."""
    axes.set_ylim(len(labels) - 0.5, -0.5)
    _name(axes.yaxis, labels if labelled else [], fontsize=size, ha="right", va="center_baseline")


def name_columns(axes: Axes, labels: Sequence[str], angle: int, *, size: float = FONT) -> None:
    axes.set_xlim(-0.5, len(labels) - 0.5)
    place = {"ha": "right" if angle else "center", "va": "center" if angle == 90 else "top"}
    _name(axes.xaxis, labels, fontsize=size, rotation=angle, rotation_mode="anchor", **place)


def _name(axis: XAxis | YAxis, labels: Sequence[str], **look: Any) -> None:
    """Many names are set as plain text, since a tick takes five times as long to make and to draw."""
    axis.set_tick_params(length=0, pad=_PAD)
    if len(labels) <= _MOST_TICKS:
        axis.set_ticks(range(len(labels)), labels, **look)
        return
    axis.set_ticks([])
    axes, upright = axis.axes, isinstance(axis, YAxis)
    beside = (axes.get_yaxis_text1_transform if upright else axes.get_xaxis_text1_transform)(_PAD)[0]
    for place, label in enumerate(labels):
        x, y = (0, place) if upright else (place, 0)
        axes.text(x, y, label, transform=beside, **look)
    axis.labelpad += _PAD + 72 * text_width(labels) * look["fontsize"] / FONT
