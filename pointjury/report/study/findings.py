"""The sentences that a report opens with. Each claims no more than its test supports."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from pointjury.analysis.rankings import REFERENCE, first_answers
from pointjury.analysis.results.outcome import Outcome
from pointjury.report.cells import counted, interval, listed, number, p_clause, significant
from pointjury.report.study.facts import Facts, by_agreement, where

LEVEL = 0.05
_RATE_GAP = 1.1


def headline_findings(facts: Facts) -> list[str]:
    return [who_took_part(facts), *map(": ".join, preferences(facts))]


def who_took_part(facts: Facts) -> str:
    screening = facts.results.screening
    took_part = screening[screening["questions"] > 0]
    rankings = len(first_answers(facts.answers)[["participant", "question"]].drop_duplicates())
    flagged, unfinished = int(took_part["flagged"].sum()), int((~took_part["finished"].astype(bool)).sum())
    included = int(took_part["included"].sum())
    who = counted(len(took_part), "SIMULATED participant" if facts.simulated else "participant")
    doubts = [f"{unfinished} did not finish"] * bool(unfinished)
    doubts += [f"screening flagged {flagged}"] * bool(flagged)
    doubt = (
        f"{listed(doubts).capitalize()}." if doubts else "Everyone finished, and screening flagged nobody."
    )
    scope = "include everyone" if included == len(took_part) else f"rest on {included}, {facts.outcome.label}"
    return f"{who} gave {counted(rankings, 'ranking')}. {doubt} The results {scope}."


def preferences(facts: Facts) -> list[tuple[str, str]]:
    fits = facts.outcome.group_fits
    return [
        (_lead(facts, group, fit["criterion"]), _preference(facts, fit))
        for group in facts.stimuli["group"].unique()
        for fit in where(fits, group=group).to_dict("records")
    ]


def verdict(fit: Any) -> str:
    """A group's winner, with how far the claim reaches."""
    if fit["general_winner"]:
        return fit["general_winner"]
    return f"{fit['winner']} (on these sources only)" if fit["winner"] else "none"


def best_metrics(facts: Facts) -> Iterator[tuple[str, str]]:
    for group in facts.groups:
        for criterion in facts.criteria(group):
            yield _lead(facts, group, criterion), _best_metric(facts, group, criterion)


def cautions(facts: Facts) -> Iterator[str]:
    for other in facts.results.alternatives:
        changed = listed(_changes(facts, other), 6)
        result = f"the winner changes {changed}" if changed else "every group's verdict is the same"
        who = "With everyone" if other.label == "everyone" else other.label.capitalize()
        yield f"{who} (n = {other.participants}), {result}."
    yield from filter(None, facts.results.effects["finding"])


def _lead(facts: Facts, group: str, criterion: str) -> str:
    return criterion.capitalize() + f" of {group}" * (facts.stimuli["group"].nunique() > 1)


def _preference(facts: Facts, fit: Any) -> str:
    keys = {"group": fit["group"], "criterion": fit["criterion"]}
    leader, sources = fit["leader"], int(fit["sources"])
    if not leader:
        return f"there is no verdict. {fit['note']}".strip() if fit["rankings"] else "no answer counts yet."
    pairs = where(facts.outcome.group_pairs, winner=leader, **keys)
    pairs = pairs[pairs["loser"] != REFERENCE]
    if fit["general_winner"]:
        text = (
            f"{leader} was preferred to every other condition, and this holds when variation between the "
            f"{sources} sources is allowed for ({_weakest(pairs['general_p_corrected'])})."
        )
    elif fit["winner"]:
        scope = "this source" if sources == 1 else f"these {sources} sources"
        weakest = _weakest(pairs["p_corrected"])
        text = f"{leader} was preferred to every other condition on {scope} only ({weakest})."
    elif fit["participants"] < 2:
        text = f"the highest score is that of {leader}, but one participant is too few to test it."
    else:
        rivals = pairs.loc[~pairs["significant"].astype(bool), "loser"]
        close = f", but the tests do not put it above {listed(rivals, 5)}" if len(rivals) else ""
        beaten = pairs.loc[pairs["significant"].astype(bool), "loser"]
        clear = f" It is above {listed(beaten, 5)}, on these sources only." * bool(len(beaten))
        text = f"there is no winner. The highest score is that of {leader}{close}.{clear}"
    caveat = _rate_caveat(facts, fit["group"], leader) if fit["winner"] or fit["general_winner"] else ""
    return f"{text} {caveat}".strip()


def _weakest(corrected: pd.Series) -> str:
    return f"{'largest ' * (len(corrected) > 1)}corrected {p_clause(corrected.max())}"


def _rate_caveat(facts: Facts, group: str, winner: str) -> str:
    rates = where(facts.stimuli, group=group).groupby("condition")["bpp"].mean().dropna()
    others = rates.drop(winner, errors="ignore")
    if winner not in rates or not len(others) or rates[winner] <= _RATE_GAP * others.min():
        return ""
    low, high = significant(others.min()), significant(others.max())
    span = low if low == high else f"{low} to {high}"
    return f"Bitrates were unequal: it averaged {significant(rates[winner])} bpp, and the others {span}."


def _best_metric(facts: Facts, group: str, criterion: str) -> str:
    rows = by_agreement(where(facts.outcome.correlations, group=group, criterion=criterion))
    rows = rows.dropna(subset="agreement")
    if rows.empty:
        return "no metric could be correlated within sources. The correlation tables say why."
    best = rows.iloc[0]
    label = facts.labels[best["metric"]]
    low, high = best["pearson_within_low"], best["pearson_within_high"]
    value = f"r = {number(best['pearson_within'])}" + f" {interval(low, high)}" * pd.notna(low)
    ceiling = f" A perfect metric can expect about {number(best['ceiling'])}." * pd.notna(best["ceiling"])
    if round(best["agreement"], 2) > round(best["ceiling"], 2):
        ceiling += " A higher value is luck, or that estimate is too low."
    # The best of many metrics looks good by chance, so its p-value is corrected for their number.
    corrected = best["pearson_within_p"] * len(rows)
    if not (best["agreement"] > 0 and corrected < LEVEL):
        tried = f", allowing for the {len(rows)} that were tried" * (len(rows) > 1)
        return (
            f"no metric is shown to agree with the scores{tried}. The closest is {label} ({value}).{ceiling}"
        )
    text = f"{label} agreed best with the scores within sources ({value}, corrected {p_clause(corrected)})."
    tests = where(facts.outcome.comparisons, group=group, criterion=criterion, better=best["metric"])
    if tests["p"].notna().any():
        beaten = int(tests["significant"].sum())
        text += (
            f" By rank correlation it significantly beat {beaten} of the {counted(len(rows) - 1, 'other')}."
            if beaten
            else " By rank correlation it did not significantly beat any other."
        )
    return text + ceiling


def _changes(facts: Facts, other: Outcome) -> Iterator[str]:
    fits = facts.outcome.group_fits.to_dict("records")
    before = {(fit["group"], fit["criterion"]): verdict(fit) for fit in fits}
    for fit in other.group_fits.to_dict("records"):
        was = before.get((fit["group"], fit["criterion"]), "none")
        if was != verdict(fit):
            yield f"from {was} to {verdict(fit)} for the {fit['criterion']} of {facts.named(fit['group'])}"
