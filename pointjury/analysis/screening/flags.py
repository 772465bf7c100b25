"""Participants whose answers look careless, each with the reason. Nobody is dropped here.

Each rule asks for a shortfall that is both large and beyond chance, so that someone who answered
few questions, or a study in which nobody can tell the cards apart, is not flagged for noise.
"""

import numpy as np
import pandas as pd
from scipy import special, stats

from pointjury.analysis.rankings import REFERENCE

FEWEST_IN_PANEL = 5  # To compare someone with the others.
FEWEST_CHOICES = 6  # Three rankings of three cards. Less than that says little about a person.
SPEED_SHARE = 0.3  # Of the time that others took for the same questions.
SECONDS_A_CARD = 0.4  # Too quick whatever the others do.
AGREEMENT_SHARE = 0.45  # Of the typical participant's agreement.
SPREADS = 2.0  # Robust standard deviations between participants.
CHANCE = 0.005
RARE_CHANCE = 0.002  # For the rules that rest on a few answers, whose distribution has a long tail.

COLUMNS = [
    *["participant", "questions", "median_seconds", "shown_order_share", "agreement", "repeat_agreement"],
    *["reference_low_share", "flagged", "reasons"],
]


def card_table(answers: pd.DataFrame) -> pd.DataFrame:
    """The answers with numbers for `person`, `answer`, `asked` (criterion and source) and `stimulus`.

    `place` is a card's centred mid-rank, scaled so that a ranking without ties has unit length and
    the product of two such rankings is their Spearman correlation. Lower is better.
    """
    cards = pd.DataFrame({"person": pd.factorize(answers["participant"], sort=True)[0]})
    for column, blank in ("rank", np.nan), ("shown_position", np.nan), ("seconds", np.nan), ("repeat", 0):
        cards[column] = answers[column].to_numpy(float, na_value=blank) if column in answers else blank
    cards["repeat"] = cards["repeat"].astype(bool)
    cards["reference"] = (answers["condition"] == REFERENCE).to_numpy()
    cards["asked"] = answers.groupby(["criterion", "source"]).ngroup().to_numpy()
    cards["condition"] = pd.factorize(answers["condition"], sort=True)[0]
    cards["question"] = pd.factorize(answers["question"], sort=True)[0] if "question" in answers else 0
    cards["stimulus"] = cards.groupby(["asked", "condition"]).ngroup()
    cards["answer"] = cards.groupby(["person", "asked", "repeat", "question"]).ngroup()
    ranks = cards.groupby("answer")["rank"]
    cards["cards"] = count = ranks.transform("size")
    cards["place"] = (ranks.rank() - (count + 1) / 2) / np.sqrt((count**3 - count).clip(lower=1) / 12)
    return cards


def screen_participants(answers: pd.DataFrame) -> pd.DataFrame:
    """A row for everyone in an answers table, with the measures, `flagged` and `reasons`."""
    cards = card_table(answers)
    table = pd.DataFrame({"participant": pd.factorize(answers["participant"], sort=True)[1]})
    table["questions"] = cards.groupby("person")["answer"].nunique()
    reasons = pd.Series("", table.index)
    for column, rule in {
        "median_seconds": _speed,
        "shown_order_share": _shown_order,
        "agreement": _agreement,
        "repeat_agreement": _repeats,
        "reference_low_share": _reference,
    }.items():
        table[column], found = rule(cards)
        for person, reason in found.items():
            reasons[person] = f"{reasons[person]} {reason}".strip()
    return table.assign(flagged=reasons != "", reasons=reasons)[COLUMNS]


Finding = tuple[pd.Series, dict[int, str]]  # A measure a person, and a reason for each who is flagged.


def _speed(cards: pd.DataFrame) -> Finding:
    answers = cards.drop_duplicates("answer").dropna(subset="seconds")
    seconds, people = answers["seconds"], answers["person"]
    panel = seconds.groupby(answers["asked"])
    usual = panel.transform("median").where(panel.transform("size") >= FEWEST_IN_PANEL)
    median, share = seconds.groupby(people).median(), (seconds / usual).groupby(people).median()
    hasty = (seconds / answers["cards"]).groupby(people).median() < SECONDS_A_CARD
    quick = (share < SPEED_SHARE) & (seconds.groupby(people).size() > 1)
    found = {i: f"Took {median[i]:.1f} s a question, too little to look at the cards." for i in _who(hasty)}
    return median, found | {
        i: f"Took {median[i]:.1f} s a question, {share[i]:.0%} of the usual time." for i in _who(quick)
    }


def _shown_order(cards: pd.DataFrame) -> Finding:
    cards = cards[cards["cards"] > 1].dropna(subset="shown_position")
    by_answer = cards.groupby("answer")
    moved = by_answer["rank"].rank() != by_answer["shown_position"].rank()
    answers = by_answer[["person", "cards"]].first()
    kept = (~moved.groupby(cards["answer"]).any()).groupby(answers["person"])
    chance = pd.Series(1 / special.factorial(answers["cards"]), answers.index)
    count, total = kept.sum(), kept.size()
    p = stats.binom.sf(count - 1, total, chance.groupby(answers["person"]).mean())
    return count / total, {
        i: f"Left the cards in the order shown in {count[i]} of {total[i]} questions."
        for i in _who((2 * count >= total) & (p < CHANCE))
    }


def _agreement(cards: pd.DataFrame) -> Finding:
    cards = cards[~cards["repeat"]]
    panel = cards.groupby("stimulus")["place"]
    others = panel.transform("size") - 1
    consensus = (panel.transform("sum") - cards["place"]) / others
    cards = cards.assign(match=cards["place"] * consensus, consensus=consensus**2, own=cards["place"] ** 2)
    cards = cards[others + 1 >= FEWEST_IN_PANEL]
    # A question counts for as much as the others agree on it.
    answers = cards.groupby(["person", "asked", "cards"], as_index=False)[["match", "consensus", "own"]].sum()
    sums = answers.groupby("person")[["match", "consensus", "own"]].sum()
    agreement = sums["match"] / np.sqrt(sums["consensus"] * sums["own"])
    poor = _falls_short(answers["match"], answers, "asked", AGREEMENT_SHARE, CHANCE)
    typical = agreement.median()
    return agreement, {
        i: f"Disagrees with everyone else: {_against(agreement[i], typical)}."
        if sums["own"][i] > 0
        else "Tied all the cards in every question, where the others see differences."
        for i in _who(poor)
    }


def _repeats(cards: pd.DataFrame) -> Finding:
    first = cards.loc[~cards["repeat"], ["person", "stimulus", "place"]]
    both = cards[cards["repeat"]].merge(first, on=["person", "stimulus"], suffixes=("", "_first"))
    # One less half the squared distance is Spearman's correlation, and also suits ties that are repeated.
    both["distance"] = (both["place"] - both["place_first"]) ** 2 / 2
    answers = both.groupby(["answer", "person", "cards"], as_index=False)[["distance"]].sum()
    alike = 1 - answers["distance"]
    agreement = alike.groupby(answers["person"]).mean()
    poor = _falls_short(alike, answers, "cards", 0.0, RARE_CHANCE)
    typical = agreement.median()
    return agreement, {
        i: f"Disagrees with their own repeats: {_against(agreement[i], typical)}." for i in _who(poor)
    }


def _reference(cards: pd.DataFrame) -> Finding:
    cards = cards[cards["reference"] & (cards["cards"] > 1)]
    low = (cards["place"] > 1e-9).groupby(cards["person"])
    count, total = low.sum(), low.size()
    others = (count.sum() - count + 1) / (total.sum() - total + 2)
    poor = (3 * count >= total) & (count > 1) & (stats.binom.sf(count - 1, total, others) < RARE_CHANCE)
    return count / total, {
        i: f"Ranked the hidden reference in the worse half in {count[i]} of {total[i]} questions;"
        f" the others did in {others[i]:.0%}."
        for i in _who(poor)
    }


def _falls_short(
    values: pd.Series, answers: pd.DataFrame, kind: str, share: float, chance: float
) -> pd.Series:
    """Whose answers sum to under `share` of what is usual for answers alike in `kind`.

    The shortfall must be beyond `chance` for so few answers, and beyond how much people differ.
    """
    enough = values.groupby(answers[kind]).transform("size") >= FEWEST_IN_PANEL
    enough &= ((answers["cards"] - 1) * enough).groupby(answers["person"]).transform("sum") >= FEWEST_CHOICES
    values, people, kinds = values[enough], answers["person"][enough], answers[kind][enough]
    poor = pd.Series(False, people.unique()).sort_index()
    if len(poor) < FEWEST_IN_PANEL:
        return poor
    for _ in range(2):  # Careless people blur what is usual, so the second round is without them.
        panel = values.mask(people.map(poor).astype(bool)).groupby(kinds)
        parts = {"own": values, "usual": panel.transform("mean"), "variance": panel.transform("var")}
        sums = pd.DataFrame(parts).groupby(people).sum()
        ratio = sums["own"] / sums["usual"].where(sums["usual"] > 0)
        typical = ratio[~poor].median()
        spread = ratio[~poor].quantile(special.ndtr(1)) - typical  # From above, where nobody is careless.
        noise = -special.ndtri(chance) * np.sqrt(sums["variance"]) / sums["usual"]
        poor = (ratio < share * typical) & (typical - ratio > np.maximum(noise, SPREADS * spread))
    return poor


def _against(own: float, typical: float) -> str:
    return f"a correlation of {own:.2f}, where {typical:.2f} is typical"


def _who(flags: pd.Series) -> list[int]:
    return flags.index[flags.to_numpy(bool)].tolist()
