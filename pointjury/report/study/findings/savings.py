"""Which codec needs the fewest bits, in the groups that compare codecs over rates."""

from collections import Counter
from collections.abc import Container
from typing import Any

import pandas as pd

from pointjury.analysis.results.rates import Rates
from pointjury.report.cells import counted, listed, percent
from pointjury.report.study.analysed import AnalysedStudy, where

NO_NUMBER = "undefined"

_MOST_CODECS = 3


def verdict(row: Any) -> str:
    if pd.isna(row["bd_rate"]):
        return NO_NUMBER
    return "a saving" if row["high"] < 0 else "a loss" if row["low"] > 0 else "no clear difference"


def sentences(study: AnalysedStudy) -> list[tuple[str, str]]:
    rates, found = study.outcome.rates, []
    for criterion in sorted({name for group in rates.groups for name in study.criteria(group)}):
        parts = [*_bd_rates(rates, criterion), _matched(where(rates.group_matched, criterion=criterion))]
        found.append((criterion.capitalize(), " ".join(filter(None, parts))))
    return found


def closest_metric(study: AnalysedStudy, spelled_out: Container[str] = ()) -> str:
    """The metric whose BD-rates lie nearest to the participants', among those that have them all."""
    errors = metric_errors(study.outcome.rates.metric_bd_rates)
    if errors.empty:
        return ""
    metric = study.metric_names[errors.index[0]]
    name = metric.label if errors.index[0] in spelled_out else metric.in_full
    return (
        f"{name} comes closest to the participants' BD-rates, "
        f"{errors.iloc[0]:.0f} percentage points off on average."
    )


def metric_errors(rows: pd.DataFrame) -> pd.Series:
    """The mean absolute error of each metric that has every BD-rate, the least first."""
    errors = rows["error"].astype(float).abs().groupby(rows["metric"], sort=False).mean(skipna=False)
    return errors.dropna().sort_values(kind="stable")


def _bd_rates(rates: Rates, criterion: str) -> list[str]:
    means = where(rates.mean_bd_rates, criterion=criterion)
    known = means.dropna(subset="bd_rate").sort_values("bd_rate", kind="stable")
    clauses, not_general = [], []
    for row in known[:_MOST_CODECS].to_dict("records"):
        size = f"{abs(row['bd_rate']):.0f}% {'less' if row['bd_rate'] < 0 else 'more'}"
        tested = len(where(rates.bd_rates, criterion=criterion, codec=row["codec"]))
        sources = counted(tested, "source")
        if row["sources"] < tested:
            sources = f"{row['sources']} of {sources}"
        ends = f"95% interval {percent(row['low'], 0)} to {percent(row['high'], 0)}, {sources}"
        if row["low"] <= 0 <= row["high"]:
            claim = f"shows no clear difference ({percent(row['bd_rate'], 0)}, {ends})"
        else:
            claim = f"needs {size} ({ends})"
            if row["general_low"] <= 0 <= row["general_high"]:
                not_general.append(row["codec"])
        clauses.append(f"{row['codec']} {claim}")
    found = []
    if clauses:
        found.append(f"against {known['anchor'].iloc[0]}'s bitrate for the same score, {listed(clauses)}.")
    if not_general:
        found.append(f"For {listed(not_general)}, that is not shown to hold for other sources.")
    if len(known) > _MOST_CODECS:
        found.append(f"The table of BD-rates has {len(known) - _MOST_CODECS} more, which are higher.")
    if len(blank := means.drop(known.index)):
        found.append(f"No BD-rate is defined for {listed(blank['codec'], 4)}: its table says why.")
    return found


def _matched(matched: pd.DataFrame) -> str:
    """For each two codecs, how many of their matched rates each won."""
    if matched.empty:
        return "No two codecs had matching rates over all sources."
    decided = matched[matched["significant"]]
    if decided.empty:
        return f"None of the {counted(len(matched), 'comparison')} at matched rates shows a difference."
    wins, met = (
        Counter(zip(rows["winner_codec"], rows["loser_codec"], strict=True)) for rows in (decided, matched)
    )
    clauses, told = [], set()
    for (one, other), count in wins.most_common():
        if (other, one) not in told:
            told.add((one, other))
            lost = wins[other, one]
            total = met[one, other] + met[other, one]
            clauses.append(f"{one} beat {other} in {count} of {total}{f' (and lost {lost})' if lost else ''}")
    if len(clauses) > _MOST_CODECS:
        return f"Of the {len(matched)} comparisons at matched rates, {len(decided)} show a difference."
    return f"At matched rates, {listed(clauses)}."
