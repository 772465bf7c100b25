"""The report of a study, section by section."""

import pandas as pd

from pointjury.report.cells import counted, listed, number
from pointjury.report.document import Report, Section
from pointjury.report.study import findings
from pointjury.report.study.correlations import add_correlations
from pointjury.report.study.facts import Facts, where
from pointjury.report.study.methods import methods_paragraphs
from pointjury.report.study.participants import add_participants
from pointjury.report.study.scatter import add_scatter
from pointjury.report.study.scores import add_bitrates, add_scores
from pointjury.report.study.stimuli import add_stimuli
from pointjury.report.study.winners import add_winners

_WARNINGS_IN_VIEW = 8


def study_report(facts: Facts, *, all_metrics: bool = False) -> Report:
    sources = counted(facts.stimuli["source"].nunique(), "source")
    people = counted(
        facts.outcome.participants, "simulated participant" if facts.simulated else "participant"
    )
    subtitle = f"{sources}, ranked for {listed(facts.answers['criterion'].unique())} by {people}"
    report = Report(facts.title, subtitle, facts.simulated)
    report.data = {"scores": facts.outcome.scores, "correlations": facts.outcome.correlations}
    _add_findings(report.section("Findings"), facts)
    add_stimuli(report.section("Stimuli"), facts)
    if facts.groups:
        add_winners(report.section("Winner matrices"), facts)
        add_scores(report.section("Scores"), facts)
        add_bitrates(report.section("Score against bitrate"), facts)
        add_scatter(report.section("Score against metrics"), facts, all_metrics=all_metrics)
        add_correlations(report.section("Correlation"), facts)
    add_participants(report.section("Participants"), facts)
    methods = report.section("Methods")
    for paragraph in methods_paragraphs(facts):
        methods.paragraph(paragraph)
    return report


def _add_findings(section: Section, facts: Facts) -> None:
    section.paragraph(findings.who_took_part(facts))
    preferred = section.subsection("What was preferred")
    preferred.bullets(findings.preferences(facts))
    if facts.groups:
        section.subsection("Which metric predicts it").bullets(findings.best_metrics(facts))
    doubts = section.subsection("What could change this")
    doubts.bullets(findings.cautions(facts))
    if facts.warnings:
        doubts.paragraph("Building the study found things that could spoil it:")
        doubts.bullets(facts.warnings[:_WARNINGS_IN_VIEW], warning=True)
    if more := facts.warnings[_WARNINGS_IN_VIEW:]:
        doubts.subsection(f"{len(more)} more", folded=True).bullets(more, warning=True)
    fits = pd.concat(
        where(facts.outcome.group_fits, group=group) for group in facts.stimuli["group"].unique()
    )
    shown = {
        "Group": fits["group"],
        "Criterion": fits["criterion"],
        "Sources": fits["sources"].map("{:.0f}".format),
        "Rankings": fits["rankings"].map("{:.0f}".format),
        "Highest score": fits["leader"],
        "Winner": list(map(findings.verdict, fits.to_dict("records"))),
        "Kendall's W": fits["kendall_w"].map(number),
    }
    caption = "The verdicts. A winner is above every other condition at a corrected 5%."
    preferred.table("verdicts", caption, fits, pd.DataFrame(shown), notes=fits["note"])
