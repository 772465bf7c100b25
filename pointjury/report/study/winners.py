"""The report's winner matrices, and the tests of each pair."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pointjury.report import marks
from pointjury.report.cells import number, p_value, titled
from pointjury.report.document import PRINTED_ROWS, Section
from pointjury.report.study.analysed import AnalysedStudy, where
from pointjury.report.style import FONT, INK, WIDTH, Margins, column_room, panels, text_width, wrap_apart

_MOST_SIDE_BY_SIDE = 7
_MOST_PAIRS = 20_000  # Of all sources together. More would take longer to write than to compute.
_MOST_NUMBERED = 18  # With more conditions the cells have only their shade.
_NUMBERED = (
    ", and its wins in brackets. A star marks a significant win on these sources (Holm-corrected p < 0.05)."
)
_SHADED = ". Darker is a larger share, and white means that the two never met."


def add_winners(section: Section, study: AnalysedStudy) -> None:
    section.paragraph(
        "How often each condition was ranked above each other one, counted over a group's sources. "
        "A tie counts half for each."
    )
    for group in study.groups:
        pairs = where(study.outcome.group_pairs, group=group)
        conditions, criteria = study.conditions(group), study.criteria(group)
        caption = (
            f"Winner matrix of {study.named(group)}: the share of {study.unit.answer}s in which the row's "
            "condition beat the column's, with a tie as half a win"
        )
        caption += _NUMBERED if len(conditions) <= _MOST_NUMBERED else _SHADED
        for some in [criteria] if len(conditions) <= _MOST_SIDE_BY_SIDE else [[one] for one in criteria]:
            name = f"winners-{group}" if len(some) == len(criteria) else f"winners-{group}-{some[0]}"
            section.figure(name, caption, partial(_matrices, pairs, conditions, some))


def add_pair_tests(section: Section, study: AnalysedStudy) -> None:
    for group in study.groups:
        pairs = where(study.outcome.group_pairs, group=group)
        once = _each_pair_once(pairs)
        shown = _printed(once, "criterion") | {"In general": once["general_p_corrected"].map(p_value)}
        caption = (
            f"Pairwise tests for {study.named(group)}. The difference is in {study.unit.name}. The first "
            "p-value holds on these sources; the one in general allows for variation between sources, and "
            "needs three."
        )
        section.table(f"pairs-{group}", caption, pairs, shown, folded=True)
    pairs = study.outcome.pairs
    if len(pairs) > _MOST_PAIRS:
        section.paragraph(
            f"The {len(pairs):,} tests within sources are too many to list. Python has them, as `pairs`."
        )
        return
    caption = "Pairwise tests for each source, Holm-corrected within it."
    caption += f" The difference is in {study.unit.name}."
    shown = _printed(_each_pair_once(pairs), "criterion", "source")
    section.table("pairs", caption, pairs, shown, folded=True)


def _each_pair_once(pairs: pd.DataFrame) -> pd.DataFrame:
    lead = pairs["difference"].astype(float)
    return pairs[(lead > 0) | ((lead == 0) & (pairs["winner"] < pairs["loser"]))][:PRINTED_ROWS]


def _printed(pairs: pd.DataFrame, *keys: str) -> dict[str, Any]:
    names = titled(pairs, *keys) | {"Ahead": pairs["winner"], "Behind": pairs["loser"]}
    counted = [key for key in ("wins", "ties", "losses") if key in pairs]
    counts = {key.capitalize(): pairs[key].map("{:.0f}".format) for key in counted}
    tests = {"Difference": pairs["difference"].map(number), "Corrected p": pairs["p_corrected"].map(p_value)}
    return names | counts | tests


def _matrices(pairs: pd.DataFrame, conditions: list[str], criteria: list[str]) -> Figure:
    count, labels = len(conditions), wrap_apart(conditions, 20)
    left = text_width(labels) + 0.32
    across = 0.25 * (len(criteria) - 1)
    cell = min(0.6, (WIDTH - left - 0.1 - across) / len(criteria) / count)
    tall = min(cell, 0.34 if count > 5 else 0.45)
    angle, below = column_room(labels, cell)
    width = left + 0.1 + len(criteria) * cell * count + across
    margins = Margins(left=left, bottom=below + 0.18)
    figure, panel_list = panels(len(criteria), tall * count, margins, width=width)
    size = min(FONT, 68 * tall)
    place = {name: index for index, name in enumerate(conditions)}
    for index, (axes, criterion) in enumerate(zip(panel_list, criteria, strict=True)):
        shares = np.full((count, count), np.nan)
        for pair in where(pairs, criterion=criterion).dropna(subset="share").to_dict("records"):
            y, x = place[pair["winner"]], place[pair["loser"]]
            shares[y, x] = pair["share"]
            if count <= _MOST_NUMBERED:
                text = f"{pair['share']:.0%}{'*' if pair['significant'] else ''}\n({pair['wins']:.0f})"
                axes.text(x, y, text, ha="center", va="center", fontsize=FONT - 1, color=INK)
        # Only the lighter shades are used, so that one ink can be read on all of them.
        darkest = 1.7 if count <= _MOST_NUMBERED else 1
        axes.imshow(shares, aspect="auto", interpolation="none", cmap="Blues", vmin=-0.08, vmax=darkest)
        lines, ends = np.arange(1, count)[:, None] - [0.5, 0.5], np.tile([-0.5, count - 0.5], (count - 1, 1))
        marks.strokes(axes, np.vstack([lines, ends]), np.vstack([ends, lines]), color="white", linewidth=0.6)
        axes.set_title(criterion.capitalize())
        marks.name_rows(axes, labels, labelled=index == 0, size=size)
        marks.name_columns(axes, labels, angle, size=size)
        axes.set(xlabel="Loser", ylabel="Winner" if index == 0 else "")
        axes.set_frame_on(False)
    return figure
