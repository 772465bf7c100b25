"""Which condition was best, in the groups that do not compare codecs over rates."""

from typing import Any

import pandas as pd

from pointjury.analysis.rankings import REFERENCE
from pointjury.analysis.scores.groups import FEWEST_SOURCES
from pointjury.report.cells import counted, listed, number, p_clause, significant, span
from pointjury.report.study.analysed import AnalysedStudy, where

_RATE_GAP = 1.1
_MOST_WINNERS = 3


def fits_of(study: AnalysedStudy) -> list[Any]:
    """A row of `group_fits` for each analysis, in the study's order."""
    groups = [group for group in study.stimuli["group"].unique() if group not in study.outcome.rates.groups]
    return [
        fit for group in groups for fit in where(study.outcome.group_fits, group=group).to_dict("records")
    ]


def verdict(fit: Any) -> str:
    """A group's winner, with how far the claim reaches."""
    if fit["general_winner"]:
        return fit["general_winner"]
    return f"{fit['winner']} (on these sources)" if fit["winner"] else "none"


def in_full(study: AnalysedStudy) -> list[tuple[str, str]]:
    return [
        (study.analysis_name(fit["group"], fit["criterion"]), _preference(study, fit))
        for fit in fits_of(study)
    ]


def summed_up(study: AnalysedStudy) -> list[tuple[str, str]]:
    """One sentence for each winner, over all groups and criteria."""
    fits = fits_of(study)
    won: dict[str, list[Any]] = {}
    for fit in fits:
        won.setdefault(fit["winner"], []).append(fit)
    undecided, found = won.pop("", []), []
    winners = sorted(won, key=lambda name: -len(won[name]))
    for winner in winners[:_MOST_WINNERS]:
        own = won[winner]
        pairs = [_rivals(study, fit) for fit in own]
        leads = span([rivals["difference"].min() for rivals in pairs], number)
        weakest = _weakest(pd.concat(pairs)["p_corrected"])
        text = f"{winner} scored highest for {name_places(own, fits)}, "
        text += f"ahead of the next by {leads} {study.unit.name} ({weakest})."
        general = [fit for fit in own if fit["general_winner"]]
        if general:
            part = "" if len(general) == len(own) else f" for {name_places(general, fits)}"
            text += f" That holds{part} when variation between sources is allowed for."
        else:
            text += " That is not shown to hold for other sources."
        if not all(_met_everywhere(fit, rivals) for fit, rivals in zip(own, pairs, strict=True)):
            text += " It did not meet every rival on every source."
        if any(_rate_caveat(study, fit["group"], winner) for fit in own):
            text += " It had more bits than some rivals."
        found.append(("Winner", text))
    if more := winners[_MOST_WINNERS:]:
        found.append(("Other winners", f"{listed(more)}, as the table of verdicts shows."))
    if undecided:
        found.append(
            ("No winner", f"for {name_places(undecided, fits)}, no condition is shown to beat all others.")
        )
    return found


def name_places(some: list[Any], fits: list[Any]) -> str:
    """Such as "avatars and objects (quality)": a group's name alone stands for all of its criteria."""
    criteria = {fit["criterion"] for fit in fits}
    groups: dict[str, list[str]] = {}
    for fit in some:
        groups.setdefault(fit["group"], []).append(fit["criterion"])
    return listed(
        (group if len(own) == len(criteria) else f"{group} ({listed(own)})" for group, own in groups.items()),
        6,
    )


def _rivals(study: AnalysedStudy, fit: Any) -> pd.DataFrame:
    """The leader against each other condition, the closest first."""
    pairs = where(
        study.outcome.group_pairs, group=fit["group"], criterion=fit["criterion"], winner=fit["leader"]
    )
    return pairs[pairs["loser"] != REFERENCE].sort_values("difference", kind="stable")


def _met_everywhere(fit: Any, rivals: pd.DataFrame) -> bool:
    return bool(((rivals["sources"] == fit["sources"]) & (rivals["n"] > 0)).all())


def _preference(study: AnalysedStudy, fit: Any) -> str:
    leader = fit["leader"]
    if not fit[study.unit.count]:
        return "no answer counts yet."
    if not leader:
        return f"there is no verdict. {fit['note'] or 'No condition has the highest score alone.'}"
    if fit["participants"] < 2:
        return f"the highest score is that of {leader}, but one participant is too few to test it."
    rivals = _rivals(study, fit)
    beaten = rivals[rivals["significant"].astype(bool) & (rivals["sources"] > 0)]
    if fit["winner"]:
        verb = "was preferred to" if "share" in rivals and _met_everywhere(fit, rivals) else "scored above"
        sentences = [
            f"{leader} {verb} every other condition {_scope(fit, rivals)} "
            f"({_weakest(rivals['p_corrected'])})."
        ]
        sentences.append(_lead(study, rivals.iloc[0]))
    else:
        close = listed(rivals["loser"].drop(beaten.index), 5, last="or")
        sentences = [
            f"there is no winner. {leader} has the highest score, but is not shown to be above {close}."
        ]
        if len(beaten):
            sentences.append(f"It is above {listed(beaten['loser'], 5)} {_scope(fit, beaten)}.")
    if len(beaten):
        sentences.append(_generality(beaten))
    if len(unmet := beaten[beaten["n"] == 0]):
        sentences.append(
            f"Nobody judged it beside {listed(unmet['loser'], 5)}, so that comparison is indirect."
        )
    if fit["winner"]:
        sentences.append(_rate_caveat(study, fit["group"], leader))
    return " ".join(filter(None, sentences))


def _scope(fit: Any, rivals: pd.DataFrame) -> str:
    if (rivals["sources"] == fit["sources"]).all():
        return "on this source" if fit["sources"] == 1 else f"over these {fit['sources']} sources"
    return f"on the sources that they share, {span(rivals['sources'], str)} of {fit['sources']}"


def _lead(study: AnalysedStudy, pair: pd.Series) -> str:
    text = f"It led {pair['loser']} by {number(pair['difference'])} {study.unit.name}"
    if "share" in pair and pair["n"] > 0:
        tied = f" and tied {pair['ties']:,.0f}" if pair["ties"] else ""
        text += f", and won {pair['wins']:,.0f}{tied} of their {counted(int(pair['n']), 'meeting')}"
    return f"{text}."


def _generality(beaten: pd.DataFrame) -> str:
    general = beaten["general_significant"].astype(bool)
    if general.all():
        return "That holds when variation between sources is allowed for."
    if general.any():
        names = listed(beaten.loc[general, "loser"], 5)
        return f"When variation between sources is allowed for, only its lead over {names} holds."
    if (beaten["sources"] < FEWEST_SOURCES).all():
        return f"A claim about other sources would need {FEWEST_SOURCES} or more."
    return "That is not shown to hold for other sources."


def _weakest(corrected: pd.Series) -> str:
    return f"{'largest corrected' if len(corrected) > 1 else 'corrected'} {p_clause(corrected.max())}"


def _rate_caveat(study: AnalysedStudy, group: str, winner: str) -> str:
    """Rates are compared on the sources that the winner has."""
    stimuli = where(study.stimuli, group=group)
    stimuli = stimuli[stimuli["source"].isin(where(stimuli, condition=winner)["source"])]
    rates = stimuli.groupby("condition")["bpp"].mean().dropna()
    others = rates.drop(winner, errors="ignore")
    if winner not in rates or not len(others) or rates[winner] <= _RATE_GAP * others.min():
        return ""
    return (
        f"Bitrates were unequal: it averaged {significant(rates[winner])} bpp, and the others "
        f"{span(others, significant)}."
    )
