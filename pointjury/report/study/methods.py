"""The half of a report's methods that says how answers became numbers. docs/statistics.md has the detail."""

from pointjury.report.cells import counted
from pointjury.report.study.facts import Facts
from pointjury.report.study.findings import who_took_part


def methods_paragraphs(facts: Facts) -> list[str]:
    return [f"{facts.procedure} {_screening(facts)}", _scoring(facts), *_correlation(facts)]


def _screening(facts: Facts) -> str:
    screening = facts.results.screening
    checks = ["speed", "keeping the order shown", "disagreement with the others"]
    checks += ["disagreement with their own repeats"] * bool(screening["repeat_agreement"].notna().any())
    checks += ["ranking the hidden reference low"] * bool(screening["reference_low_share"].notna().any())
    return f"Participants were screened for {', '.join(checks[:-1])} and {checks[-1]}. {who_took_part(facts)}"


def _scoring(facts: Facts) -> str:
    prior = f"a prior of {facts.prior:g} pseudo-comparisons an item" if facts.prior else "no prior"
    intervals = (
        f"percentile intervals from {counted(facts.bootstrap, 'resample')} of the participants (seed "
        f"{facts.seed})"
        if facts.bootstrap
        else "t intervals with variances clustered by participant"
    )
    return (
        f"Rankings were fitted with the Plackett-Luce model, with Davidson-Luce ties and {prior}, for each "
        "criterion and source, and pooled for each group. Scores are log-worths centred on zero. The 95% "
        f"intervals are {intervals}, widened to the model's Wald interval where that is wider. Pairs of "
        "conditions were compared by Wald tests, with the model's errors and with errors clustered by "
        "participant, taking the larger p-value, or by the exact sign test where no chain of wins reversed "
        "their order. Holm's correction was applied within each fit, and a winner is named only where it "
        "is above every other condition at a corrected 5%. Claims that reach beyond the sources shown add "
        "a jackknife variance over sources, and need at least three of them."
    )


def _correlation(facts: Facts) -> list[str]:
    if facts.outcome.correlations["pearson"].isna().all():
        return []
    alone = facts.outcome.fits.groupby("group")["source"].nunique().min() == 1
    tests = "paired tests over sources" + " (Williams's test in a group of one source)" * bool(alone)
    return [
        "Scores of different sources share no scale, so each metric was correlated with the log-worths "
        "within each source, and the coefficients were averaged, with p-values from permutations within "
        "sources and t intervals over sources. The p-value of the best metric was multiplied by the number "
        "of metrics. Pooled coefficients use the scores stretched to 0..1 within each source, with the "
        "metric as it is and after a monotonic four-parameter logistic mapping. Krasula's areas under the "
        "ROC curve use pairs within a source, labelled by an exact sign test at 5%. Metrics were compared "
        f"on their Spearman correlations by {tests}, with the Benjamini-Hochberg "
        "correction. The ceiling is the square root of the Spearman-Brown reliability of split halves of "
        "the participants."
    ]
