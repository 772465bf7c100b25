"""Whether panels agree: groups of participants, labs, or two studies of the same stimuli."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from pointjury.analysis.results.panels import SIDES, Panels
from pointjury.report import marks
from pointjury.report.cells import counted, listed, number, p_value, titled
from pointjury.report.document import Section
from pointjury.report.style import FONT, GREY, WIDTH, Margins, panels, wrap

_COLUMNS = 3
_MOST_PANELS = 12


def panel_findings(compared: Panels) -> list[tuple[str, str]]:
    """A sentence for each two panels and criterion."""
    found = []
    for row in compared.agreement.to_dict("records"):
        shared = all(compared.scores[row[side]].shared_scale for side in SIDES)
        pearson, spearman = (row[key if shared else f"{key}_within"] for key in ("pearson", "spearman"))
        stimuli = f"{row['stimuli']} {'stimulus' if row['stimuli'] == 1 else 'stimuli'}"
        text = f"their scores of {stimuli} have PLCC {number(pearson)} and SROCC {number(spearman)}"
        text += "." if shared else " within sources."
        if pd.isna(pearson):
            text = f"their scores of {stimuli} are too few, or too alike, to correlate."
        tests = compared.differences.merge(pd.DataFrame([row])[[*SIDES, "criterion"]]).dropna(subset="p")
        if tests["significant"].any():
            differing = tests.loc[tests["significant"].astype(bool), "condition"].unique()
            text += f" They differ on {listed(differing, 5)}, at a corrected 5%."
        elif len(tests):
            text += " They are not shown to differ on any condition."
        found.append((f"{row['first']} and {row['second']}, {row['criterion']}", text))
    return found


def add_panels(section: Section, compared: Panels) -> None:
    sizes = [
        f"{name} ({counted(scores.influence.shape[0], 'participant')})"
        for name, scores in compared.scores.items()
    ]
    section.paragraph(f"Each panel was scored by itself: {listed(sizes)}.")
    section.bullets(panel_findings(compared))
    agreement, differences = compared.agreement, compared.differences.dropna(subset="difference")
    if agreement.empty:
        return
    section.figure("panels", "Each mark is a stimulus, as scored by two panels.", partial(_scatter, compared))
    titles = {"pearson_within": "PLCC within", "spearman_within": "SROCC within"}
    titles |= {"pearson": "PLCC pooled", "spearman": "SROCC pooled"}
    shown = titled(agreement, *SIDES, "criterion", "stimuli")
    shown |= {title: agreement[key].map(number) for key, title in titles.items()}
    section.table("panels", "The correlation between panels.", agreement, shown)
    if len(differences):
        shown = titled(differences, *SIDES, "criterion", "group", "condition")
        shown |= {"Difference": differences["difference"].map(number), "SE": differences["se"].map(number)}
        shown["Corrected p"] = differences["p_corrected"].map(p_value)
        caption = (
            "Each condition's score by the first panel less that by the second: Welch's test, Holm-corrected."
        )
        section.table("panel-differences", caption, differences, shown, folded=len(differences) > 16)
    else:
        section.paragraph("A condition is tested only where both panels had the same stimuli and method.")
    points = compared.points[
        [*SIDES, "criterion", "source", "condition", "first_estimate", "second_estimate"]
    ]
    caption = "The scores of each stimulus by both panels."
    section.table("panel-scores", caption, points, titled(points, *points), folded=True)


def _scatter(compared: Panels) -> Figure:
    cases = list(compared.points.groupby(["first", "second", "criterion"], sort=False))[:_MOST_PANELS]
    columns = min(_COLUMNS, len(cases))
    margins = Margins(across=0.6, between=0.7)
    width = min(WIDTH, 0.4 + 2.4 * columns)
    figure, panel_list = panels(len(cases), 1.8, margins, columns=columns, width=width)
    for axes, ((first, second, criterion), points) in zip(panel_list, cases, strict=True):
        units = [compared.scores[str(name)].unit for name in (first, second)]
        x, y = points["first_estimate"], points["second_estimate"]
        limits = [
            marks.score_limits(values, ends=unit.ends) for values, unit in zip((x, y), units, strict=True)
        ]
        if units[0] == units[1]:
            limits = [marks.score_limits(pd.concat([x, y]), ends=units[0].ends)] * 2
            axes.plot(limits[0], limits[0], color=GREY, linewidth=0.6)
        axes.plot(x, y, "o", color="#0072B2", markersize=3, alpha=0.8)
        axes.set_title(str(criterion).capitalize(), fontsize=FONT)
        for name, unit, ends, upright in zip((first, second), units, limits, (False, True), strict=True):
            marks.score_axis(axes, ends, f"{wrap(str(name), 22, 1)} ({unit.name})", upright=upright)
    return figure
