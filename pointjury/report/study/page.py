"""The report of a study, section by section."""

from pointjury.report.cells import counted, listed
from pointjury.report.document import Report
from pointjury.report.panels import add_panels
from pointjury.report.study.analysed import AnalysedStudy
from pointjury.report.study.correlations import add_correlations
from pointjury.report.study.findings import add_findings
from pointjury.report.study.fitted import add_fitted
from pointjury.report.study.methods_text import methods_paragraphs
from pointjury.report.study.participants import add_participants
from pointjury.report.study.rates import add_rates
from pointjury.report.study.scatter import add_scatter
from pointjury.report.study.scores import add_scores
from pointjury.report.study.stimuli import add_stimuli
from pointjury.report.study.viewpoints import add_viewpoints
from pointjury.report.study.votes import add_votes
from pointjury.report.study.winners import add_pair_tests, add_winners


def study_report(named: AnalysedStudy, *, all_metrics: bool = False) -> Report:
    """The page goes by labels. The CSV files beside it keep the names, which other tables are joined on."""
    study = named.labelled
    outcome = study.outcome
    people = counted(outcome.participants, "simulated participant" if study.simulated else "participant")
    sources = counted(study.stimuli["source"].nunique(), "source")
    subtitle = f"{sources}, judged for {listed(study.answers['criterion'].unique())} by {people}"
    report = Report(study.title, subtitle, study.simulated)
    report.data = {"scores": named.outcome.scores, "correlations": named.outcome.correlations}
    if outcome.rates.groups:
        report.data["bd_rate"] = named.outcome.rates.bd_table
    add_findings(report.section("Findings"), study)
    add_stimuli(report.section("Stimuli"), study)
    if study.groups:
        if "wins" in outcome.pairs:
            add_winners(report.section("Winner matrices"), study)
        if outcome.distribution is not None:
            add_votes(report.section("Votes"), study, outcome.distribution)
        scores = report.section("Scores")
        add_scores(scores, study)
        add_pair_tests(scores, study)
        if (outcome.scores.dropna(subset=study.unit.column)["bpp"] > 0).any():
            add_rates(report.section("Score against bitrate"), study)
        if outcome.points[["value", study.unit.column]].notna().all(axis=1).any():
            add_scatter(report.section("Score against metrics"), study, all_metrics=all_metrics)
            add_correlations(report.section("Correlation"), study)
            add_fitted(report.section("A fitted metric"), study)
    if "camera_track" in study.answers:
        add_viewpoints(report.section("Where people looked"), study)
    add_participants(report.section("Participants"), study)
    if study.results.panels:
        add_panels(report.section("Groups of participants"), study.results.panels)
    methods = report.section("Methods")
    for paragraph in methods_paragraphs(study):
        methods.paragraph(paragraph)
    return report
