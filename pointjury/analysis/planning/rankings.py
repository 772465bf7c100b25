"""Panels that rank or compare, to plan with: from a guess, or drawn from a pilot's."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import optimize, special

from pointjury.analysis.planning.search import Lead, Trial, best_two
from pointjury.analysis.rankings import REFERENCE, Rankings
from pointjury.analysis.scores.pairwise import compare_items
from pointjury.analysis.scores.plackett_luce import PRIOR, NoEstimate, fit_plackett_luce
from pointjury.analysis.scores.wins import split_scales
from pointjury.analysis.simulation import draw_ranks


def guessed_trial(preference: float, conditions: int, sources: int, taste: float, *, pairs: bool) -> Trial:
    """For each source, everyone ranks all conditions or, with `pairs`, compares every two."""
    # Tastes blur a preference, so the gap must be wider than its logit to leave the stated share.
    nodes, weights = np.polynomial.hermite.hermgauss(60)
    gap = optimize.brentq(
        lambda gap: weights @ special.expit(gap + 2 * taste * nodes) / weights.sum() - preference, 0, 100
    )
    truth = np.append([gap / 2, -gap / 2], np.zeros(conditions - 2))
    items = ["A", "B", *map(str, range(conditions - 2))]
    pages = np.transpose(np.triu_indices(conditions, 1)) if pairs else np.arange(conditions)[None]

    def trial(participants: int, rng: np.random.Generator) -> bool:
        liking = truth + rng.normal(0, taste, (participants, conditions))
        people = np.arange(participants).repeat(sources * len(pages))
        cards = np.tile(pages, (participants * sources, 1))
        ranks = np.zeros((len(people), conditions), np.int32)
        np.put_along_axis(ranks, cards, draw_ranks(liking[people[:, None], cards], rng), axis=1)
        return _detects(Rankings("plan", items, ranks, participants=people), "A", "B")

    return trial


def pilot_leads(rankings: Rankings, pair: Sequence[str]) -> Iterator[Lead]:
    """The lead, in log-worth, on each scale of the rankings that has one."""
    for part in split_scales(rankings):
        try:
            fit = fit_plackett_luce(part)
        except NoEstimate:
            continue
        worth = dict(zip(part.items, fit.log_worth, strict=True))
        if len(names := best_two(worth, pair, REFERENCE)) == 2 and fit.participants > 1:
            better, worse = names
            gap = worth[better] - worth[worse]
            yield Lead(part.name, better, worse, gap, _resampled(part, better, worse))


def _resampled(rankings: Rankings, better: str, worse: str) -> Trial:
    """People are drawn with replacement, each with all of their rankings."""
    anonymous = rankings.participants is None
    labels = np.arange(len(rankings)) if rankings.participants is None else rankings.participants
    person = np.unique(labels, return_inverse=True)[1]
    order, sizes = np.argsort(person, kind="stable"), np.bincount(person)
    chances = rankings.weights / rankings.weights.sum() if anonymous else None

    def trial(participants: int, rng: np.random.Generator) -> bool:
        drawn = rng.choice(len(sizes), participants, p=chances)
        people = np.arange(participants).repeat(sizes[drawn])
        # In `order`, each person's rows stand together. This is a run of rows for everyone drawn.
        rows = order[(sizes.cumsum()[drawn] - sizes[drawn].cumsum())[people] + np.arange(len(people))]
        weights = None if anonymous else rankings.weights[rows]
        panel = Rankings("plan", rankings.items, rankings.ranks[rows], weights, people)
        return _detects(panel, better, worse)

    return trial


def _detects(rankings: Rankings, better: str, worse: str) -> bool:
    for part in split_scales(rankings):
        if {better, worse} <= set(part.items):
            try:
                beats = compare_items(fit_plackett_luce(part, prior=PRIOR)).beats
            except NoEstimate:
                return False
            return bool(beats[part.items.index(better), part.items.index(worse)])
    return False
