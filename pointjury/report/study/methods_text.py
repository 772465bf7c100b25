"""The half of a report's methods that says how answers became numbers. docs/statistics.md has the detail."""

from pointjury.analysis.results.bd_rates import LEAST_OVERLAP
from pointjury.analysis.results.rates import MATCHED
from pointjury.report.cells import listed
from pointjury.report.study.analysed import AnalysedStudy
from pointjury.report.study.findings.participation import who_took_part
from pointjury.report.study.participants import MEASURES

_CLAIMS = (
    "Holm's correction was applied within each source or group, and a winner is named only where it is above "
    "every other condition at a corrected 5%. Claims that reach beyond the sources shown treat sources and "
    "participants as crossed random effects, and need at least three sources."
)


def methods_paragraphs(study: AnalysedStudy) -> list[str]:
    paragraphs = [f"{study.procedure} {_screening(study)}", f"{study.outcome.description} {_CLAIMS}"]
    if study.outcome.rates.groups:
        paragraphs.append(_rates(study))
    if study.outcome.correlations["spearman"].notna().any():
        paragraphs.append(_correlation(study))
    return paragraphs


def _screening(study: AnalysedStudy) -> str:
    screening = study.results.screening
    ran = screening.columns[screening.notna().any()]
    checks = [check for key, (_, check) in MEASURES.items() if key in ran]
    screened = f"Participants were screened for {listed(checks)}. " if checks else ""
    return screened + who_took_part(study)


def _rates(study: AnalysedStudy) -> str:
    rates = study.outcome.rates
    anchor = next(iter(rates.mean_bd_rates["anchor"]), rates.anchor)
    return (
        f"Codecs were compared where their bitrates were each other's nearest and within {MATCHED - 1:.0%}, "
        f"with Holm's correction over those comparisons only. Subjective BD-rates against {anchor} were "
        "computed for each source, by piecewise cubic (PCHIP) interpolation of log rate against score after "
        "isotonic regression, and averaged over sources. None is given where a curve does not clearly rise, "
        f"or where two curves share under {LEAST_OVERLAP:.0%} of the flatter one's range. Their 95% "
        f"intervals are percentiles of {rates.resamples:,} linearised resamples of the participants, "
        "corrected for bias and widened by Student's t."
    )


def _correlation(study: AnalysedStudy) -> str:
    outcome = study.outcome
    within = "correlated with the scores within each source, and the coefficients were averaged over sources."
    mapping = "with the metric as it is and after a monotonic four-parameter logistic mapping."
    if outcome.shared_scale:
        pooled = "DMOS" if "dmos" in outcome.scores else study.unit.name
        text = f"Each metric was correlated with the {pooled} of all stimuli, {mapping} It was also {within}"
    else:
        text = (
            f"Scores of different sources share no scale, so each metric was {within} Pooled coefficients "
            f"use the scores scaled to 0..1 within each source, {mapping}"
        )
    text += (
        " A metric is said to agree with the scores where its p-value stays under 0.05 after the "
        "Benjamini-Hochberg correction over the metrics. Krasula's areas under the ROC curve use pairs "
        "within a source, labelled by a test at 5%. The ceiling is the square root of the scores' "
        "reliability."
    )
    if tests := outcome.comparisons["test"].dropna().unique().tolist():
        text += f" Metrics were compared on their SROCC ({listed(tests)}), with the same correction."
    return text
