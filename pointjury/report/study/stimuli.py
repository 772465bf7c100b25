"""The report's section on what participants saw."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image, ImageChops

from pointjury.report.cells import number, significant, titled
from pointjury.report.document import PRINTED_ROWS, Section, batches
from pointjury.report.marks import name_columns, name_rows
from pointjury.report.study.analysed import AnalysedStudy
from pointjury.report.study.over_time import add_over_time
from pointjury.report.style import WIDTH, Margins, column_room, panels, text_width, wrap_apart

_SOURCES_A_FIGURE, _CONDITIONS_A_FIGURE = 8, 31
_PIXELS_IN_ALL = 5_000_000  # Shared between the pictures, which keeps the page to a few megabytes.
_MOST_PICTURES = 250  # Each takes some milliseconds to read.
_METRICS_A_TABLE = 7


def add_stimuli(section: Section, study: AnalysedStudy) -> None:
    stimuli = study.stimuli
    first = stimuli["source"].unique()[: max(1, _MOST_PICTURES * stimuli["source"].nunique() // len(stimuli))]
    wanted = stimuli[stimuli["source"].isin(first)]
    side = int(np.clip(np.sqrt(_PIXELS_IN_ALL / len(wanted)), 48, 320))
    pictured = wanted[[Path(path).is_file() for path in wanted["picture"]]]
    if len(pictured) < len(wanted):
        section.paragraph(
            "Pictures are missing here. With the study's clouds, pointjury build draws them again."
        )
    elif len(wanted) < len(stimuli):
        section.paragraph(f"These are the first {len(first)} sources. build/pictures has them all.")
    many = len(first) > 3 * _SOURCES_A_FIGURE
    for group, rows in pictured.groupby("group", sort=False):
        part = section.subsection(str(group), folded=True) if many else section
        caption = f"The stimuli of {study.named(str(group))}, from the front, each row at one scale."
        for sources in batches(rows["source"].unique().tolist(), _SOURCES_A_FIGURE * (2 if many else 1)):
            chosen = rows[rows["source"].isin(sources)]
            for conditions in batches(chosen["condition"].unique().tolist(), _CONDITIONS_A_FIGURE):
                some = chosen[chosen["condition"].isin(conditions)]
                part.figure(f"stimuli-{group}", caption, partial(_contact_sheet, some, side))
    shown = titled(stimuli, "source", "condition") | {
        "Points": stimuli["points"].map("{:,.0f}".format),
        "Bitrate (bpp)": stimuli["bpp"].map(significant),
        "Point size (px)": stimuli["point_size"].map(partial(number, decimals=1)),
        "Points out of frame": stimuli["outside"].map("{:,.0f}".format),
    }
    columns = ["source", "condition", "group", "codec", "points", "bpp", "point_size", "outside"]
    if "mbit_s" in study.metrics and study.metrics["mbit_s"].notna().any():
        stimuli = stimuli.merge(study.metrics[["source", "condition", "mbit_s"]], how="left")
        shown["Bitrate (Mbit/s)"] = stimuli["mbit_s"].map(significant)
        columns.append("mbit_s")
    add_over_time(section, study)
    section.table("stimuli", "The stimuli.", stimuli[columns], shown, folded=True)
    measured = study.metrics
    keys = [key for key in study.labels if measured[key].notna().any()]
    for part_number, chunk in enumerate(batches(keys, _METRICS_A_TABLE), 1):
        frame = measured[["source", "condition", *chunk]]
        rows = frame.dropna(subset=chunk, how="all")[:PRINTED_ROWS]
        printed = rows.assign(**{key: rows[key].map(partial(significant, digits=4)) for key in chunk})
        printed.columns = ["Source", "Condition", *(study.metric_names[key].with_unit for key in chunk)]
        which = f", part {part_number}" if len(keys) > _METRICS_A_TABLE else ""
        caption = f"Objective metrics{which}. A dash means undefined."
        section.table("metrics", caption, frame, printed, folded=True)


def _contact_sheet(rows: pd.DataFrame, side: int) -> Figure:
    sources, conditions = rows["source"].unique().tolist(), rows["condition"].unique().tolist()
    gap = max(1, side // 50)
    sheet = Image.new("RGB", (len(conditions) * (side + gap), len(sources) * (side + gap)), "white")
    for y, (_, own) in enumerate(rows.groupby("source", sort=False)):
        for condition, tile in zip(own["condition"], _tiles(own["picture"].tolist(), side), strict=True):
            sheet.paste(tile, (conditions.index(condition) * (side + gap) + gap // 2, y * (side + gap)))
    across, down = wrap_apart(conditions, 22), wrap_apart(sources, 16, 3)
    left = text_width(down) + 0.12
    cell = min(1.5, (WIDTH - left - 0.05) / len(conditions), 8 / len(sources))
    angle, below = column_room(across, cell)
    if angle == 40:
        left = max(left, 0.77 * text_width(across[:1]))
    margins = Margins(left=left, right=0.05, top=0.05, bottom=below)
    width = max(3.0, left + 0.05 + cell * len(conditions))
    figure, (axes,) = panels(1, cell * len(sources), margins, width=width)
    axes.imshow(sheet, interpolation="none", extent=(-0.5, len(conditions) - 0.5, len(sources) - 0.5, -0.5))
    name_rows(axes, down)
    name_columns(axes, across, angle)
    axes.set_frame_on(False)
    return figure


def _tiles(paths: list[str], side: int) -> list[Image.Image]:
    """One source's pictures, cut to the square that holds all that any of them shows."""
    pictures = []
    for path in paths:
        with Image.open(path) as picture:
            pictures.append(picture.convert("RGB"))
    size = pictures[0].width
    ground = Image.new("RGB", pictures[0].size, pictures[0].getpixel((0, 0)))
    covered = [box for picture in pictures if (box := ImageChops.difference(picture, ground).getbbox())]
    boxes = np.array(covered or [(0, 0, size, size)])
    low, high = boxes[:, :2].min(0), boxes[:, 2:].max(0)
    radius = min(size, 1.08 * (high - low).max()) / 2
    x, y = ((low + high) / 2).clip(radius, size - radius)
    box = (max(0, x - radius), max(0, y - radius), min(size, x + radius), min(size, y + radius))
    return [picture.resize((side, side), Image.Resampling.BOX, box) for picture in pictures]
