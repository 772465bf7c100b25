"""Which metric predicts the scores."""

from typing import Any

import pandas as pd

from pointjury.analysis.results.agreement import COEFFICIENTS
from pointjury.report.cells import counted, interval, listed, number, p_clause, span
from pointjury.report.study.analysed import AnalysedStudy, where
from pointjury.report.study.findings.preferences import name_places
from pointjury.report.study.findings.savings import closest_metric

_MOST_NAMED = 2


def in_full(study: AnalysedStudy) -> list[tuple[str, str]]:
    analyses = _analyses(study)
    found = [(study.analysis_name(*place), _best_metric(study, rows)) for place, rows in analyses.items()]
    if len(found) == 1:
        [(name, text)], [rows] = found, analyses.values()
        return [(name, f"{text} {closest_metric(study, [_named(rows)['metric']])}".strip())]
    return found


def summed_up(study: AnalysedStudy) -> str:
    """A sentence or two over all groups and criteria."""
    analyses = _analyses(study)
    leaders = {place: _named(rows) for place, rows in analyses.items() if rows["agrees"].any()}
    if not leaders:
        text = f"in none of the {len(analyses)} analyses is a metric shown to agree with the scores."
        return f"{text} {closest_metric(study)}".strip()
    best = pd.DataFrame(list(leaders.values()))
    counts = best["metric"].value_counts(sort=False).sort_values(ascending=False, kind="stable")
    clauses: list[str] = []
    for metric in counts.index[:_MOST_NAMED]:
        own = where(best, metric=metric)
        places = name_places(own.to_dict("records"), [rows.iloc[0] for rows in analyses.values()])
        places = listed(own["criterion"]) if len(study.groups) == 1 else places
        coefficient = listed((COEFFICIENTS[key] for key in own["coefficient"].unique()), last="or")
        verb = "" if clauses else " is the best predictor"
        clauses.append(
            f"{study.metric_names[metric].in_full}{verb} for {places}, with {coefficient} "
            f"{span(own['r'], number)}"
        )
    sentences = [f"{'; '.join(clauses)}."]
    higher = pd.concat(_higher(analyses[place], leader) for place, leader in leaders.items())["metric"]
    if len(higher):
        names = listed(higher.map(study.labels).unique(), 3)
        sentences.append(f"A higher value, on less evidence, goes to {names}.")
    if lacking := len(analyses) - len(best):
        share = f"{lacking} of the {len(analyses)} analyses"
        sentences.append(f"In {share}, no metric is shown to agree with the scores.")
    return " ".join([*sentences, closest_metric(study, counts.index[:_MOST_NAMED])]).strip()


def _named(rows: pd.DataFrame) -> pd.Series:
    """The first metric that agrees, or else the closest."""
    return rows.iloc[int(rows["agrees"].argmax())]


def _higher(rows: pd.DataFrame, best: pd.Series) -> pd.DataFrame:
    """The metrics whose printed value is better than that of the one that is named."""
    return rows[rows["agreement"].round(2) > round(best["agreement"], 2)]


def _analyses(study: AnalysedStudy) -> dict[tuple[str, str], pd.DataFrame]:
    """The ranked metrics of each group and criterion in which any could be correlated."""
    ranked = {place: rows.dropna(subset="agreement") for place, rows in study.ranked_metrics.items()}
    return {place: rows for place, rows in ranked.items() if len(rows)}


def _best_metric(study: AnalysedStudy, rows: pd.DataFrame) -> str:
    agreeing = rows[rows["agrees"]]
    best = _named(rows)
    name = study.metric_names[best["metric"]].in_full
    if len(agreeing):
        count = f"{len(agreeing)} of the {counted(len(rows), 'metric')}"
        sentences = [
            f"{name} is the best predictor, with {_value(best)} and corrected "
            f"{p_clause(best['r_corrected'])}.",
            f"{count} {'agrees' if len(agreeing) == 1 else 'agree'} with the scores beyond chance.",
        ]
    else:
        tried = f", allowing for the {len(rows)} that were tried" if len(rows) > 1 else ""
        sentences = [
            f"no metric is shown to agree with the scores{tried}. The closest is {name}, with {_value(best)}."
        ]
    if len(higher := _higher(rows, best)):
        top = higher.iloc[higher["agreement"].argmax()]
        fewer = top["n"] < best["n"] or top["sources"] < best["sources"]
        reason = "on fewer stimuli" if fewer else "which its test does not support"
        sentences.append(f"{study.labels[top['metric']]} has {number(top['r'])}, {reason}.")
    if best["coefficient"] == "pearson_within" and pd.notna(best["ceiling"]):
        sentences.append(f"A perfect metric can expect about {number(best['ceiling'])}.")
    return " ".join(sentences)


def _value(row: Any) -> str:
    ends = f" {interval(row['r_low'], row['r_high'])}" if pd.notna(row["r_low"]) else ""
    return f"{COEFFICIENTS[row['coefficient']]} {number(row['r'])}{ends}"
