"""Participants whose answers look careless, each with the reason. Nobody is dropped here.

Each rule asks for a shortfall that is both large and beyond chance, so that someone who answered
few questions, or a study in which nobody can tell the cards apart, is not flagged for noise.
"""

import pandas as pd

from pointjury.analysis.screening import rankings, ratings
from pointjury.analysis.screening.cards import FEWEST_IN_PANEL, Finding, card_table, flagged_people

SPEED_SHARE = 0.3  # Of the time that others took for the same questions.
SECONDS_A_CARD = 0.4  # Too quick whatever the others do.

_RANKING_RULES = {
    "shown_order_share": rankings.shown_order,
    "all_tied_share": rankings.all_tied,
    "agreement": rankings.agreement,
    "repeat_agreement": rankings.repeats,
    "reference_low_share": rankings.reference,
}
_RATING_RULES = {
    "agreement": ratings.agreement,
    "outlier_share": ratings.bt500,
    "repeat_agreement": ratings.repeats,
}


def screen_participants(answers: pd.DataFrame) -> pd.DataFrame:
    """One row for everyone in a table of rankings, pairs or ratings, which has one row per card.

    The columns are `participant`, `questions`, a measure for each rule (NaN where it could not run),
    `flagged`, `reasons`, and `screened`: whether there was enough to compare the person with the others.
    """
    cards = card_table(answers)
    table = pd.DataFrame({"participant": pd.factorize(answers["participant"], sort=True)[1]})
    table["questions"] = cards.groupby("person")["answer"].nunique()
    reasons = pd.Series("", table.index)
    rules = _RATING_RULES if "rating" in cards else _RANKING_RULES
    for column, rule in ({"median_seconds": _speed} | rules).items():
        table[column], found = rule(cards)
        for person, reason in found.items():
            reasons[person] = f"{reasons[person]} {reason}".strip()
    flagged = reasons != ""
    return table.assign(flagged=flagged, reasons=reasons, screened=flagged | table["agreement"].notna())


def _speed(cards: pd.DataFrame) -> Finding:
    answers = cards.drop_duplicates("answer").dropna(subset="seconds")
    seconds, people = answers["seconds"], answers["person"]
    panel = seconds.groupby(answers["asked"])
    usual = panel.transform("median").where(panel.transform("size") >= FEWEST_IN_PANEL)
    median, share = seconds.groupby(people).median(), (seconds / usual).groupby(people).median()
    hasty = (seconds / answers["cards"]).groupby(people).median() < SECONDS_A_CARD
    quick = (share < SPEED_SHARE) & (seconds.groupby(people).size() > 1)
    found = {
        i: f"Took {median[i]:.1f} s a question, too little to look at the cards."
        for i in flagged_people(hasty)
    }
    return median, found | {
        i: f"Took {median[i]:.1f} s a question, {share[i]:.0%} of the usual time."
        for i in flagged_people(quick)
    }
