"""The metrics of sequences, frame by frame."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pointjury.report.document import Section, batches
from pointjury.report.study.analysed import AnalysedStudy
from pointjury.report.style import FONT, Margins, panels, wrap

_PREFERRED = ("d1_psnr", "y_psnr", "pcqm", "view_psnr")
_METRICS = 3
_SOURCES_A_FIGURE = 4
_MOST_SOURCES = 24
_MARKERS = 8  # On a line.


def add_over_time(section: Section, study: AnalysedStudy) -> None:
    frames = study.frame_metrics
    ranked = dict.fromkeys([*_PREFERRED, *study.labels])
    keys = [key for key in ranked if key in frames and np.isfinite(frames[key]).any()][:_METRICS]
    if not keys:
        return
    caption = "Metrics of each measured frame. A lossless frame leaves a gap in a PSNR."
    sources = frames["source"].unique().tolist()[:_MOST_SOURCES]
    for some in batches(sources, _SOURCES_A_FIGURE):
        rows = frames[frames["source"].isin(some)]
        section.figure("metrics-over-time", caption, partial(_over_time, study, rows, keys))


def _over_time(study: AnalysedStudy, frames: pd.DataFrame, keys: list[str]) -> Figure:
    styles: dict[str, dict[str, Any]] = {
        name: study.styles[name] | {"linestyle": "-"} for name in frames["condition"].unique()
    }
    margins = Margins(left=0.65, across=0.7, between=0.55)
    count = frames["source"].nunique() * len(keys)
    figure, axes_list = panels(count, 1.3, margins, columns=len(keys), legend=styles)
    remaining = iter(axes_list)
    for source, own in frames.groupby("source", sort=False):
        for key, axes in zip(keys, remaining, strict=False):
            for condition, line in own.groupby("condition", sort=False):
                values, every = line[key].replace(np.inf, np.nan), max(1, len(line) // _MARKERS)
                axes.plot(line["seconds"], values, markevery=every, markersize=3, **styles[str(condition)])
            axes.set_title(wrap(str(source), 120 // len(keys), 1), fontsize=FONT)
            axes.set(xlabel="Time (s)", ylabel=study.metric_names[key].with_unit)
    return figure
