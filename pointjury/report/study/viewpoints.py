"""The report's section on where people looked from, in a study with free viewing."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pointjury.analysis.camera_tracks import camera_stays, viewing_shares
from pointjury.report.document import Section
from pointjury.report.study.analysed import AnalysedStudy
from pointjury.report.style import Margins, panels, wrap

CELL_DEGREES = 15
MOST_PANELS = 24
COLUMNS = 3


def add_viewpoints(section: Section, study: AnalysedStudy) -> None:
    stays = camera_stays(study.answers)
    held = stays[(stays["by_hand"] == 1) & (stays["seconds"] > 0)]
    if held.empty:
        section.paragraph("Nobody stopped or turned the objects, so everyone saw the same level turn.")
        return
    section.paragraph(
        f"Participants held the camera themselves for {held['seconds'].sum() / stays['seconds'].sum():.0%} "
        "of the time. For the rest, the objects turned by themselves."
    )
    sources = held["source"].unique()
    which = f"the first {MOST_PANELS} sources" if len(sources) > MOST_PANELS else "each source"
    section.figure(
        "viewpoints",
        f"Where people looked at {which} from, while they held the camera. Darker is longer.",
        partial(_maps, held, sorted(sources)[:MOST_PANELS]),
    )
    shares = viewing_shares(stays)
    shown = shares.set_index("source").drop(columns="seconds").map("{:.0%}".format, na_action="ignore")
    section.table(
        "viewpoints",
        "The share of the time in which people held the camera, and how they spent that time.",
        shares,
        shown.reset_index().rename(columns=lambda name: name.replace("_", " ").capitalize()),
        folded=True,
    )


def _maps(held: pd.DataFrame, sources: list[str]) -> Figure:
    columns = min(COLUMNS, len(sources))
    figure, panel_list = panels(len(sources), 1.15, Margins(right=0.2, across=0.4), columns=columns)
    # Cells are centred on the front, where the camera starts.
    across = np.arange(-180, 180 + 2 * CELL_DEGREES, CELL_DEGREES) - CELL_DEGREES / 2
    up = np.arange(-90, 90 + 2 * CELL_DEGREES, CELL_DEGREES) - CELL_DEGREES / 2
    for index, axes in enumerate(panel_list):
        own = held[held["source"] == sources[index]]
        azimuth = (180 - own["azimuth"]) % 360 - 180  # So that the view from the right is on the right.
        seconds, *_ = np.histogram2d(own["elevation"], azimuth, [up, across], weights=own["seconds"])
        axes.pcolormesh(across, up, np.ma.masked_equal(seconds, 0), cmap="Blues", vmin=-0.15 * seconds.max())
        axes.set_xticks([-180, -90, 0, 90, 180], ["back", "left", "front", "right", "back"])
        axes.set_yticks([-90, 0, 90], ["below", "level", "above"] if index % columns == 0 else [""] * 3)
        axes.set_title(wrap(sources[index], lines=1))
    return figure
