"""How figures look: sized for a journal page, and readable in greyscale and by colour-blind readers."""

import io
import math
import re
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font_names
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path

WIDTH = 7.0  # Inches across both columns of a journal page.
FONT = 8.5
LINE = 0.135  # Inches for a line of text.
INK, GREY, FAINT = "#1a1a1a", "#777777", "#e4e4e4"
SIMULATED = "SIMULATED answers, not from people"

# Okabe and Ito's colours. No series differs by colour alone: each has its own marker, fill and dashes.
_COLOURS = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#444444"]
_MARKERS = "os^DvPX<>p*h"
_DASHES = ["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))]
_FACE = "STIXGeneral"  # Matplotlib's own Times.
_ASIAN = ["Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS"]
_STYLE: dict[Any, Any] = {
    "font.size": FONT,
    "font.serif": [_FACE, "Times New Roman", "Times", "Liberation Serif"],  # For browsers, in the SVG.
    "axes.titlesize": FONT + 0.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.titlepad": 5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.limits": (-4, 5),
    "axes.formatter.useoffset": False,
    **{
        f"{axis}tick.major.{key}": n
        for axis in "xy"
        for key, n in [("size", 2.5), ("width", 0.6), ("pad", 2)]
    },
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.0,
    "lines.markersize": 4.5,
    "lines.markeredgewidth": 0.8,
    "legend.frameon": False,
    "text.parse_math": False,  # A dollar sign in a name stays one.
    "svg.fonttype": "none",
    "svg.hashsalt": "pointjury",
}
_DIGIT, _TICK_GAP = 0.07, 0.12  # Inches for a digit, and between two numbers on an axis.
_NOT_IN_XML = bytes(set(range(32)) - set(b"\t\n\r"))
_DRAWING = threading.RLock()  # Matplotlib's settings are shared by all threads.


class Drawn(NamedTuple):
    svg: bytes
    inches: tuple[float, float]
    glyphs_missing: bool  # The PDF's fonts lack a letter of some name.


@cache
def _families() -> list[str]:
    return [_FACE, "serif", "DejaVu Sans", *sorted(set(_ASIAN) & set(get_font_names()))]


def font_files() -> list[str]:
    with _report_style():
        return [findfont(FontProperties(family=name)) for name in _families()]


@contextmanager
def _report_style() -> Iterator[None]:
    with _DRAWING, mpl.style.context(["default", _STYLE | {"font.family": _families()}]):
        yield


def styled_figure(draw: Callable[[], Figure], *, simulated: bool = False) -> Figure:
    """Call `draw` in the report's style."""
    with _report_style():
        figure = draw()
        if simulated:
            _stamp(figure)
    return figure


def draw_figure(draw: Callable[[], Figure], *, simulated: bool = False) -> Drawn:
    """A `styled_figure` as SVG. The same figure always gives the same bytes."""
    with _report_style(), warnings.catch_warnings(record=True) as met:
        warnings.filterwarnings("always", "Glyph")
        figure, svg = styled_figure(draw, simulated=simulated), io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    width, height = figure.get_size_inches()
    missing = any(str(warning.message).startswith("Glyph") for warning in met)
    return Drawn(svg.getvalue().translate(None, _NOT_IN_XML), (float(width), float(height)), missing)


def series_styles(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Keywords for `Axes.plot`, for each name. Make them once, so that a name looks the same everywhere."""
    styles = {}
    for i, name in enumerate(dict.fromkeys(names)):
        colour = _COLOURS[i % len(_COLOURS)]
        styles[name] = {
            "color": colour,
            "marker": _MARKERS[i % len(_MARKERS)],
            "markerfacecolor": "white" if (i + i // len(_MARKERS)) % 2 else colour,
            "linestyle": _DASHES[i % len(_DASHES)],
        }
    return styles


def wrap(name: str, letters: int = 24, lines: int = 2) -> str:
    """A name that fits beside a plot. A very long one loses its middle, since names differ at their ends."""
    name = " ".join("".join(c if c.isprintable() else " " for c in name).split())
    room = letters * lines
    if len(name) > room:
        name = f"{name[: room // 2 - 1]}…{name[-(room - room // 2) :]}"
    parts = [""]
    for word in re.split(r"(?<=[ _/…-])", name):
        if parts[-1] and len(parts[-1] + word.rstrip()) > letters:
            parts.append("")
        parts[-1] += word
    if len(parts) > lines or max(map(len, parts)) > letters + 1:
        parts = [name[start : start + letters] for start in range(0, len(name), letters)]
    return "\n".join(part.strip() for part in parts)


def wrap_apart(names: Iterable[str], letters: int = 24, lines: int = 2) -> list[str]:
    """`wrap` each name, on as many more lines as it takes for different names to stay different."""
    names = list(names)
    for more in range(lines, lines + 8):
        labels = [wrap(name, letters, more) for name in names]
        if len(set(labels)) == len(set(names)):
            break
    return labels


def text_width(labels: Iterable[str]) -> float:
    """Inches taken by the widest line, in the wider face that a browser without Times falls back on."""
    font = FontProperties(family="DejaVu Serif", size=FONT)
    lines = [line for label in labels for line in label.splitlines()]
    lines = sorted(lines, key=len)[-10:]  # Measuring is slow, and the widest is among the longest.
    return max((text_to_path.get_text_width_height_descent(t, font, False)[0] for t in lines), default=0) / 72


def column_room(labels: Sequence[str], spacing: float) -> tuple[int, float]:
    """The angle at which labels fit `spacing` inches apart, and the inches that they need below an axis."""
    width, height = text_width(labels), LINE * max(label.count("\n") + 1 for label in labels)
    angle = 0 if width < spacing - 0.06 else 40 if height < 0.55 * spacing else 90
    return angle, 0.12 + float(width * np.sin(np.radians(angle)) + height * np.cos(np.radians(angle)))


@dataclass(frozen=True)
class Margins:
    """Inches around and between panels."""

    left: float = 0.55
    bottom: float = 0.42
    top: float = 0.24
    right: float = 0.1
    across: float = 0.25
    between: float = 0.62


def panels(
    count: int,
    height: float,
    margins: Margins | None = None,
    *,
    columns: int | None = None,
    width: float = WIDTH,
    legend: dict[str, dict[str, Any]] | None = None,
) -> tuple[Figure, list[Axes]]:
    """Panels `height` inches high, in one row or in rows of `columns`, over a legend of `series_styles`.

    Margins are given, not found: Matplotlib's layout engines would double the time that a report takes.
    """
    m, columns = margins or Margins(), columns or count
    rows = math.ceil(count / columns)
    labels = wrap_apart(legend or {}, 30)
    across = max(1, min(len(labels), int((width - 0.1) // (text_width(labels) + 0.5))))
    lines = max((label.count("\n") + 1 for label in labels), default=0)
    below = math.ceil(len(labels) / across) * (lines * LINE + 0.03) + (0.06 if labels else 0)
    total = below + m.bottom + rows * height + (rows - 1) * m.between + m.top
    inner = (width - m.left - m.right - (columns - 1) * m.across) / columns
    figure = Figure((width, total))
    axes = []
    for index in range(count):
        row, column = divmod(index, columns)
        x, y = m.left + column * (inner + m.across), total - m.top - height - row * (height + m.between)
        axes.append(figure.add_axes((x / width, y / total, inner / width, height / total)))
    if legend:
        handles = [Line2D([], [], **style) for style in legend.values()]
        spacing = {"handletextpad": 0.4, "columnspacing": 2.2, "borderaxespad": 0.1}
        figure.legend(handles, labels, loc="lower center", ncols=across, **spacing)
    return figure, axes


def log_x_axis(axes: Axes, values: Sequence[float] | np.ndarray) -> None:
    """A logarithmic x axis with as many plain numbers as fit. Matplotlib's own labels need mathtext."""
    low, high = 0.9 * float(np.min(values)), 1.1 * float(np.max(values))
    decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)) + 1)
    inches_per_decade = axes.bbox.width / axes.figure.dpi / np.log10(high / low)
    choices = [np.outer(decades, steps).ravel() for steps in ([1, 1.5, 2, 3, 4, 5, 7], [1, 2, 5], [1, 3])]
    for choice in [*choices, *(decades[::step] for step in range(1, len(decades) + 1))]:
        inside = [tick for tick in choice if low <= tick <= high] or [low, high]
        ticks = [float(f"{tick:.2g}") for tick in inside]
        labels = [f"{tick:,.9g}" for tick in ticks]
        room = _TICK_GAP + _DIGIT * max(map(len, labels))
        if (np.diff(np.log10(ticks)) * inches_per_decade >= room).all():
            break
    axes.set_xscale("log")
    axes.set_xticks(ticks, labels)
    axes.minorticks_off()


def _stamp(figure: Figure) -> None:
    """Say on a strip above the figure that its answers are simulated."""
    width, height = figure.get_size_inches()
    scale = height / (height + 0.24)
    figure.set_size_inches(width, height / scale)
    for axes in figure.axes:
        x, y, w, h = axes.get_position(original=True).bounds
        axes.set_position((x, y * scale, w, h * scale))
    strip = (1 - scale) * 0.8
    figure.add_artist(Rectangle((0, 1 - strip), 1, strip, facecolor="#fff3d6", linewidth=0, zorder=0))
    figure.text(0.5, 1 - strip / 2, SIMULATED, ha="center", va="center", color="#5c3200", fontsize=FONT - 1)
