"""The rules of screening for rankings and pairs."""

import numpy as np
import pandas as pd
from scipy import special, stats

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

FEWEST_CHOICES = 4  # Two rankings of three cards, or four pairs. Less says nothing about a person.

_KINDS, _ANSWERS_OF_A_KIND = 50, 10


def shown_order(cards: pd.DataFrame) -> Finding:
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
        for i in flagged_people((2 * count >= total) & (p < CHANCE))
    }


def all_tied(cards: pd.DataFrame) -> Finding:
    by_answer = cards[cards["cards"] > 1].groupby("answer")
    tied = (by_answer["rank"].nunique() == 1).groupby(by_answer["person"].first())
    count, total = tied.sum(), tied.size()
    others = (count.sum() - count + 0.5) / (total.sum() - total + 1)
    # The median keeps a few people who tie everything from excusing each other.
    usual = others.clip(upper=(count / total).median() + 0.05)
    poor = (
        (count >= 0.75 * total)
        & (count > 2 * usual * total)
        & (stats.binom.sf(count - 1, total, usual) < CHANCE)
    )
    return count / total, {
        i: f"Tied all the cards in {count[i]} of {total[i]} questions; the others did in {others[i]:.0%}."
        for i in flagged_people(poor & (len(total) >= FEWEST_IN_PANEL))
    }


def agreement(cards: pd.DataFrame) -> Finding:
    """The correlation of a person's places with everyone else's, within each question."""
    cards = cards[~cards["repeat"]]
    cards = cards.assign(others=others_mean(cards, "place"))
    cards["panel"] = cards.groupby("stimulus")["place"].transform("mean")
    cards = cards.dropna(subset="others")
    means = cards[["others", "panel"]] - cards.groupby("answer")[["others", "panel"]].transform("mean")
    # A question counts for as much as the others agree on it.
    products = {"match": cards["place"] * means["others"], "consensus": means["others"] ** 2}
    products |= {"own": cards["place"] ** 2, "clarity": means["panel"] ** 2}
    answers = (
        cards.assign(**products).groupby(["answer", "person", "cards"], as_index=False)[list(products)].sum()
    )
    sums = answers.groupby("person")[["match", "consensus", "own"]].sum()
    correlation = sums["match"] / np.sqrt(sums["consensus"] * sums["own"])

    # People get different cards, so an answer is compared with those to questions that are about as clear.
    kinds = min(_KINDS, len(answers) / _ANSWERS_OF_A_KIND)
    kind = (answers["clarity"].round(9).rank(pct=True, method="min") * kinds * 0.999).astype(int)
    poor = _falls_short(answers["match"], answers, kind, CHANCE)
    typical = correlation.median()
    return correlation.where(poor.reindex(sums.index).notna()), {
        i: f"Disagrees with everyone else: {versus_typical(correlation[i], typical)}."
        for i in flagged_people(poor)
        if sums["own"][i] > 0  # Whoever ties everything has a rule of their own.
    }


def repeats(cards: pd.DataFrame) -> Finding:
    # A person may have several questions on one source. Random labels add up to one for each set of cards.
    labels = np.random.default_rng(0).integers(1 << 48, size=cards["stimulus"].max() + 1)
    cards = cards.assign(shown=labels[cards["stimulus"]])
    cards["shown"] = cards.groupby("answer")["shown"].transform("sum")
    first = cards.loc[~cards["repeat"], ["person", "shown", "stimulus", "place"]]
    first = first.drop_duplicates(["person", "shown", "stimulus"])
    both = cards[cards["repeat"]].merge(first, on=["person", "shown", "stimulus"], suffixes=("", "_first"))
    # One less half the squared distance is Spearman's correlation, and also suits ties that are repeated.
    both["distance"] = (both["place"] - both["place_first"]) ** 2 / 2
    answers = both.groupby(["answer", "person", "cards"], as_index=False)[["distance"]].sum()
    alike = 1 - answers["distance"]
    correlation = alike.groupby(answers["person"]).mean()
    poor = _falls_short(alike, answers, answers["cards"], RARE_CHANCE)
    poor &= correlation.reindex(poor.index) < 0
    typical = correlation.median()
    return correlation, {
        i: f"Disagrees with their own repeats: {versus_typical(correlation[i], typical)}."
        for i in flagged_people(poor)
    }


def reference(cards: pd.DataFrame) -> Finding:
    cards = cards[cards["reference"] & (cards["cards"] > 1)]
    low = (cards["place"] > 1e-9).groupby(cards["person"])
    count, total = low.sum(), low.size()
    others = (count.sum() - count + 1) / (total.sum() - total + 2)
    poor = (3 * count >= total) & (count > 1) & (stats.binom.sf(count - 1, total, others) < RARE_CHANCE)
    return count / total, {
        i: f"Ranked the hidden reference in the worse half in {count[i]} of {total[i]} questions;"
        f" the others did in {others[i]:.0%}."
        for i in flagged_people(poor)
    }


def _falls_short(values: pd.Series, answers: pd.DataFrame, kinds: pd.Series, chance: float) -> pd.Series:
    """For each person with enough answers, whether `values` sum to far less than is usual for their `kinds`.

    The shortfall must be beyond `chance` for so few answers, and beyond how much people differ.
    """
    enough = values.groupby(kinds).transform("size") >= FEWEST_IN_PANEL
    choices = (answers["cards"] - 1).where(enough, 0).groupby(answers["person"]).transform("sum")
    enough &= choices >= FEWEST_CHOICES
    values, people, kinds = values[enough], answers["person"][enough], kinds[enough]
    poor = pd.Series(False, people.unique()).sort_index()
    if len(poor) < FEWEST_IN_PANEL:
        return poor[:0]
    # Careless people blur what is usual. A lenient first round spots them, and the second is without them.
    for strictness in (0.6, 1):
        panel = values.mask(people.map(poor).astype(bool)).groupby(kinds)
        parts = {"own": values, "usual": panel.transform("mean"), "variance": panel.transform("var")}
        sums = pd.DataFrame(parts).groupby(people).sum()
        ratio = sums["own"] / sums["usual"].where(sums["usual"] > 0)
        typical = ratio[~poor].median()
        noise = -strictness * special.ndtri(chance) * np.sqrt(sums["variance"]) / sums["usual"]
        doubt = noise.clip(lower=SPREADS * upper_spread(ratio[~poor]))
        poor = (ratio < AGREEMENT_SHARE * typical) & (typical - ratio > doubt)
    return poor
