"""What the rules of screening share: the answers as numbers, and when a person falls short of the panel."""

import numpy as np
import pandas as pd
from scipy import special

from pointjury.analysis.rankings import REFERENCE

FEWEST_IN_PANEL = 5  # To compare someone with the others.
AGREEMENT_SHARE = 0.45  # Of the typical participant's agreement.
SPREADS = 2.0  # Robust standard deviations between participants.
CHANCE = 0.005
RARE_CHANCE = 0.002  # For the rules that rest on a few answers, whose distribution has a long tail.

Finding = tuple[pd.Series, dict[int, str]]  # A measure for each person, and a reason for each who is flagged.


def card_table(answers: pd.DataFrame) -> pd.DataFrame:
    """The answers with numbers for `person`, `answer`, `asked` (criterion and source) and `stimulus`.

    `place` is a card's centred mid-rank, scaled so that a ranking without ties has unit length and
    the product of two such rankings is their Spearman correlation. Lower is better. A table of
    ratings has `rating` in place of `rank` and `place`.
    """
    cards = pd.DataFrame({"person": pd.factorize(answers["participant"], sort=True)[0]})
    response = "rating" if "rating" in answers else "rank"
    for column, blank in (response, np.nan), ("shown_position", np.nan), ("seconds", np.nan), ("repeat", 0):
        cards[column] = answers[column].to_numpy(float, na_value=blank) if column in answers else blank
    cards["repeat"] = cards["repeat"].astype(bool)
    cards["reference"] = (answers["condition"] == REFERENCE).to_numpy()
    cards["asked"] = answers.groupby(["criterion", "source"]).ngroup().to_numpy()
    cards["condition"] = pd.factorize(answers["condition"], sort=True)[0]
    cards["question"] = pd.factorize(answers["question"], sort=True)[0] if "question" in answers else 0
    cards["stimulus"] = cards.groupby(["asked", "condition"]).ngroup()
    cards["answer"] = cards.groupby(["person", "asked", "repeat", "question"]).ngroup()
    responses = cards.groupby("answer")[response]
    cards["cards"] = count = responses.transform("size")
    if response == "rank":
        cards["place"] = (responses.rank() - (count + 1) / 2) / np.sqrt((count**3 - count).clip(lower=1) / 12)
    return cards


def others_mean(cards: pd.DataFrame, column: str) -> pd.Series:
    """For each row, the mean of everyone else's on that stimulus. NaN where too few people saw it."""
    own = cards.groupby(["stimulus", "person"])[column].transform("mean")
    first = ~cards.duplicated(["stimulus", "person"])
    panel = own.where(first).groupby(cards["stimulus"])
    people = panel.transform("count")
    return (panel.transform("sum") - own) / (people - 1).where(people >= FEWEST_IN_PANEL)


def upper_spread(values: pd.Series) -> float:
    """The standard deviation as seen above the median, where nobody is careless."""
    return values.quantile(special.ndtr(1)) - values.median()


def versus_typical(own: float, typical: float) -> str:
    return f"a correlation of {own:.2f}, where {typical:.2f} is typical"


def flagged_people(flags: pd.Series) -> list[int]:
    return flags.index[flags.to_numpy(bool)].tolist()
