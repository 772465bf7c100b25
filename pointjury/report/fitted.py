"""The section on a metric that is fitted to the scores, in a study's report and in that of `correlate`."""

from collections.abc import Collection, Mapping

import pandas as pd

from pointjury.analysis.correlation.fitted import MOST_TERMS, VQOE_WEIGHT, CannotFit, FittedMetric, fit_metric
from pointjury.combination import Combination
from pointjury.report.cells import listed, number, p_clause, significant
from pointjury.report.document import Section

METHOD = (
    f"A weighted sum of at most {MOST_TERMS} metrics is fitted to the scores by ridge regression, with "
    "distances taken by their logarithm. Every figure here comes from sources that were left out of the fit, "
    "and out of the choice of metrics. The rival is the single metric that does best on those sources."
)

_VERDICTS = {"better": "beats", "worse": "does worse than", "undecided": "is not shown to beat"}
_FIGURES = {
    **{"pearson": "PLCC", "spearman": "SROCC", "rmse": "RMSE"},
    **{"pearson_within": "PLCC within", "spearman_within": "SROCC within"},
}


def add_fitted_metric(
    section: Section,
    table: pd.DataFrame,
    columns: tuple[str, str],
    directions: Mapping[str, bool],
    *,
    labels: Mapping[str, str],
    measured: Collection[str],
    shared_scale: bool,
    about: str,
    suffix: str = "",
    simulated: bool = False,
) -> str:
    """Fit the metrics of `directions` to the scores, add the result and its files, and give the verdict.

    `columns` names the scores and the sources of `table`. `about` says in words whose scores they are, and
    `suffix` tells apart the files of several fits. `measured` has the metrics that pointjury computes
    itself. Where nothing can be fitted, the verdict is "".
    """
    score, source = columns
    try:
        fitted = fit_metric(table, score, directions, source, shared_scale=shared_scale)
    except CannotFit as reason:
        section.paragraph(f"No metric was fitted to {about}. {reason}")
        return ""
    verdict = _verdict(fitted, labels, about, shared_scale)
    section.paragraph(verdict)
    models = {
        "combination": "Fitted combination",
        "single": f"{labels[fitted.best_single]}, the best single metric",
        "vqoe": "VQoE as published",
        "vqoe_refitted": "VQoE with its weight refitted",
    }
    shown = {"Model": [models[name] for name in fitted.table["model"]]}
    shown |= {
        title: [number(x, 3) for x in fitted.table[key]]
        for key, title in _FIGURES.items()
        if key in fitted.table
    }
    how = (
        "each source in turn" if fitted.folds == fitted.sources else f"{fitted.folds} sets of sources in turn"
    )
    caption = f"Prediction of {about}, with {how} left out of the fit."
    section.table(f"fitted-metric{suffix}", caption, fitted.table, shown)

    stamp = "SIMULATED answers. " if simulated else ""
    name = section.attach(f"fitted-metric{suffix}", ".json", _saved(fitted.combination, stamp + verdict))
    mapped = ", followed by a logistic curve" if fitted.combination.link else ""
    formula = _formula(fitted.combination, labels)
    sentences = [
        f"Fitted to all sources, it is {formula}{mapped}. {_use(fitted.combination, name, measured)}"
    ]
    if fitted.vqoe is not None:
        name = section.attach(
            f"fitted-vqoe{suffix}", ".json", _saved(fitted.vqoe, f"{stamp}Fitted to {about}.")
        )
        sentences.append(
            f"VQoE's weight on geometry comes out as {significant(fitted.vqoe_weight)}, where the published "
            f"one is {VQOE_WEIGHT}. {_use(fitted.vqoe, name, measured)}"
        )
    section.bullets(sentences)
    return verdict


def _verdict(fitted: FittedMetric, labels: Mapping[str, str], about: str, shared_scale: bool) -> str:
    key, figure = ("rmse", "an RMSE") if shared_scale else ("pearson_within", "a PLCC within sources")
    ours, single = (number(value, 3) for value in fitted.table[key][:2])
    return (
        f"For {about}, a fitted combination {_VERDICTS[fitted.verdict]} the best single metric, "
        f"{labels[fitted.best_single]}: {figure} of {ours} against {single} on left-out sources "
        f"({p_clause(fitted.p)}, over {fitted.sources} sources)."
    )


def _formula(combination: Combination, labels: Mapping[str, str]) -> str:
    parts = [significant(combination.intercept)]
    for term in combination.terms:
        value = f"ln({labels[term.metric]})" if term.log else labels[term.metric]
        parts.append(f"{'−' if term.weight < 0 else '+'} {significant(abs(term.weight))} × {value}")
    return " ".join(parts)


def _use(combination: Combination, name: str, measured: Collection[str]) -> str:
    if foreign := [metric for metric in combination.inputs if metric not in measured]:
        return f"It is saved as {name}, but pointjury does not measure {listed(foreign)} itself."
    return f"To measure other clouds with it, give {name} to --metrics."


def _saved(combination: Combination, about: str) -> bytes:
    return combination.model_copy(update={"about": about}).model_dump_json(indent=2).encode()
