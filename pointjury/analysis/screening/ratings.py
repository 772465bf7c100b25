"""The rules of screening for votes on a rating scale."""

import numpy as np
import pandas as pd
from scipy import special, stats

from pointjury.analysis.ratings.bt500 import screen_bt500
from pointjury.analysis.ratings.votes import Votes
from pointjury.analysis.screening.cards import (
    AGREEMENT_SHARE,
    CHANCE,
    FEWEST_IN_PANEL,
    RARE_CHANCE,
    SPREADS,
    Finding,
    flagged_people,
    others_mean,
    upper_spread,
    versus_typical,
)

FEWEST_VOTES = 6
FEWEST_VOTES_BT500 = 20  # With fewer, a single outlier is already over the rule's 5%.


def agreement(cards: pd.DataFrame) -> Finding:
    """The correlation of a person's votes with everyone else's means."""
    cards = cards[~cards["repeat"]]
    cards = cards.assign(others=others_mean(cards, "rating")).dropna(subset="others")
    cards = cards[cards.groupby("person")["rating"].transform("size") >= FEWEST_VOTES]
    centred = cards[["rating", "others"]] - cards.groupby("person")[["rating", "others"]].transform("mean")
    products = (centred**2).assign(match=centred["rating"] * centred["others"], votes=1)
    sums = products.groupby(cards["person"]).sum()
    if len(sums) < FEWEST_IN_PANEL:
        return pd.Series(dtype=float), {}
    constant = sums["rating"] < 1e-12
    correlation = (sums["match"] / np.sqrt(sums["rating"] * sums["others"])).mask(constant, 0.0)
    typical = correlation.median()
    fisher = correlation.clip(-0.99, 0.99).map(np.arctanh)
    noise = -special.ndtri(CHANCE) / np.sqrt(sums["votes"] - 3)
    doubt = noise.clip(lower=SPREADS * upper_spread(fisher))
    poor = (correlation < AGREEMENT_SHARE * typical) & (fisher.median() - fisher > doubt)
    poor |= constant & (typical > 0.5)
    return correlation, {
        i: "Gave the same vote throughout, where the others see differences."
        if constant[i]
        else f"Disagrees with everyone else: {versus_typical(correlation[i], typical)}."
        for i in flagged_people(poor)
    }


def bt500(cards: pd.DataFrame) -> Finding:
    cards = cards[~cards["repeat"]]
    if cards.empty:
        return pd.Series(dtype=float), {}
    table = cards[["person", "stimulus", "rating"]].set_axis(["participant", "condition", "rating"], axis=1)
    found = screen_bt500(Votes.from_table(table)).set_axis(cards["person"].unique())
    found = found[cards["person"].value_counts().reindex(found.index) >= FEWEST_VOTES_BT500]
    return found["outlier_share"], {
        i: f"Rejected by BT.500: {found['outlier_share'][i]:.0%} of their votes are far from the others'."
        for i in flagged_people(found["rejected"])
    }


def repeats(cards: pd.DataFrame) -> Finding:
    """One less the squared change in a repeated vote, over what unrelated votes would give: a correlation."""
    first = cards[~cards["repeat"]].drop_duplicates(["person", "stimulus"])[["person", "stimulus", "rating"]]
    both = cards[cards["repeat"]].merge(first, on=["person", "stimulus"], suffixes=("", "_first"))
    change = ((both["rating"] - both["rating_first"]) ** 2 / (2 * cards["rating"].var())).groupby(
        both["person"]
    )
    total, count = change.sum(), change.size()
    others = (total.sum() - total + 0.5) / (count.sum() - count + 1)
    correlation = (1 - total / count).clip(lower=-1)
    poor = (correlation < 0) & (count > 1) & (stats.chi2.sf(total / others, count) < RARE_CHANCE)
    return correlation, {
        i: f"Disagrees with their own repeats: {versus_typical(correlation[i], correlation.median())}."
        for i in flagged_people(poor & (len(count) >= FEWEST_IN_PANEL))
    }
