"""The report's first screen: which codec, by how much, how sure, and which metric.

Each sentence claims no more than the tables below it support.
"""

from collections.abc import Iterator

import pandas as pd

from pointjury.analysis.results.outcome import Outcome
from pointjury.report.cells import listed, number, span, titled
from pointjury.report.document import Section
from pointjury.report.panels import panel_findings
from pointjury.report.study.analysed import AnalysedStudy, where
from pointjury.report.study.findings import figure, metrics, preferences, savings
from pointjury.report.study.findings.participation import who_took_part

_MOST_IN_FULL = 2  # More analyses than this are summed up, and spelled out in a folded list.
_WARNINGS_IN_VIEW = 4


def lead_findings(study: AnalysedStudy) -> list[tuple[str, str]]:
    """The few sentences that answer the study's question, each with its lead-in."""
    fits, best = preferences.fits_of(study), metrics.in_full(study)
    found = savings.sentences(study)
    found += preferences.in_full(study) if len(fits) <= _MOST_IN_FULL else preferences.summed_up(study)
    if len(best) == 1:
        found.append(("Metrics", best[0][1]))
    elif best:
        found.append(("Metrics", metrics.summed_up(study)))
    return found


def headline_findings(study: AnalysedStudy) -> list[str]:
    """As plain sentences, for the terminal."""
    panels = panel_findings(study.results.panels) if study.results.panels else []
    return [who_took_part(study), *map(": ".join, lead_findings(study) + panels)]


def add_findings(section: Section, study: AnalysedStudy) -> None:
    section.bullets(lead_findings(study), prominent=True)
    figure.add_figure(section, study)
    doubts = section.subsection("What could change this")
    doubts.bullets([who_took_part(study), *cautions(study)])
    doubts.bullets(study.warnings[:_WARNINGS_IN_VIEW], warning=True)
    if more := study.warnings[_WARNINGS_IN_VIEW:]:
        doubts.subsection(f"{len(more)} more warnings", folded=True).bullets(more, warning=True)
    fits, best = preferences.fits_of(study), metrics.in_full(study)
    if len(fits) > _MOST_IN_FULL or len(best) > 1:
        each = section.subsection("Each analysis in words", folded=True)
        each.bullets(preferences.in_full(study) if len(fits) > _MOST_IN_FULL else [])
        each.bullets(best if len(best) > 1 else [])
    if fits:
        _add_verdicts(section, study, pd.DataFrame(fits))


def cautions(study: AnalysedStudy) -> Iterator[str]:
    included = study.results.screening.query("included")["participant"]
    judges = study.answers[study.answers["participant"].isin(included)].groupby("condition")["participant"]
    counts = judges.nunique()
    if len(few := counts[2 * counts < counts.max()]):
        yield f"Only {span(few, str)} of the {len(included)} participants judged {listed(few.index, 4)}."
    for other in study.results.alternatives:
        changed = listed(_changes(study, other), 4)
        who = "With everyone" if other.label == "everyone" else other.label.capitalize()
        yield f"{who} (n = {other.participants}), {changed or 'every verdict is the same'}."
    effects = study.results.effects
    yield from effects.loc[effects["significant"].astype(bool), "finding"]


def _changes(study: AnalysedStudy, other: Outcome) -> Iterator[str]:
    others = {(fit["group"], fit["criterion"]): fit for fit in other.group_fits.to_dict("records")}
    for fit in preferences.fits_of(study):
        was, now = preferences.verdict(fit), preferences.verdict(others[fit["group"], fit["criterion"]])
        if was != now:
            place = f"{fit['criterion']} of {study.named(fit['group'])}"
            yield f"the winner for the {place} goes from {was} to {now}"
    for row in study.outcome.rates.mean_bd_rates.to_dict("records"):
        again = where(other.rates.mean_bd_rates, criterion=row["criterion"], codec=row["codec"])
        now = savings.verdict(again.iloc[0]) if len(again) else savings.NO_NUMBER
        if (was := savings.verdict(row)) != now:
            yield f"the {row['criterion']} BD-rate of {row['codec']} goes from {was} to {now}"
    keys = ["criterion", "group", "winner", "loser"]
    wins = [
        set(matched.loc[matched["significant"], keys].itertuples(index=False))
        for matched in (study.outcome.rates.group_matched, other.rates.group_matched)
    ]
    if changed := len(wins[0] ^ wins[1]):
        yield f"the verdict changes in {changed} of the comparisons at matched rates"


def _add_verdicts(section: Section, study: AnalysedStudy, fits: pd.DataFrame) -> None:
    shown = titled(fits, "group", "criterion") | {
        "Sources": fits["sources"].map("{:.0f}".format),
        f"{study.unit.answer.capitalize()}s": fits[study.unit.count].map("{:,.0f}".format),
        "Highest score": fits["leader"],
        "Winner": list(map(preferences.verdict, fits.to_dict("records"))),
    }
    if "kendall_w" in fits:
        shown["Kendall's W"] = fits["kendall_w"].map(number)
    caption = "The verdicts. A winner is above every other condition at a corrected 5%."
    section.table("verdicts", caption, fits, shown, notes=fits["note"])
