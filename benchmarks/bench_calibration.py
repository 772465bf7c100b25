"""Simulated studies with a known truth: coverage, false winners and screening. Each uses seed 0."""

import numpy as np
import pandas as pd

from benchmarks.harness import Result
from benchmarks.panels import simulate_panel, thesis_truth
from benchmarks.rate_studies import bd_coverage
from pointjury.analysis.rankings import Rankings
from pointjury.analysis.scores.groups import generalise_fit
from pointjury.analysis.scores.intervals import intervals
from pointjury.analysis.scores.pairwise import compare_items, leader_and_winner
from pointjury.analysis.scores.plackett_luce import fit_plackett_luce
from pointjury.analysis.screening.flags import screen_participants
from pointjury.analysis.simulation import draw_ranks

PEOPLE = 47
POPULATION = 200_000


def run():
    for scenario, studies, options in [
        ("7 cards", 500, {"cards": 7}),
        ("7 cards, taste 1", 500, {"cards": 7, "taste": 1.0}),
        ("3 cards, taste 1", 1000, {"cards": 3, "taste": 1.0}),
        ("7 cards, taste 0.5, ties", 300, {"cards": 7, "taste": 0.5, "ties": 0.15}),
        ("a group of 4 sources, 7 cards, taste 1", 500, {"cards": 7, "taste": 1.0, "sources": 4}),
    ]:
        bootstrap, robust = coverage(studies, **options)
        job = f"95% intervals that cover, {studies:,} studies of 47: {scenario}"
        figure = f"{bootstrap:.1%} bootstrap, {robust:.1%} without"
        yield Result(
            job, "", "", figure, "93 to 97%", all(0.93 <= share <= 0.97 for share in (bootstrap, robust))
        )

    for scenario, options in [
        ("24 raters, 4 sources", {"people": 24}),
        ("15 raters, 12 sources, shallow curves", {"people": 15, "sources": 12, "slope": 0.6}),
        ("24 raters, 4 sources, saturating curves", {"people": 24, "slope": 2}),
        ("24 people ranking 7 cards, 4 sources", {"people": 24, "cards": 7}),
        ("24 people, 30 pairs per source, 4 sources", {"people": 24, "cards": 2, "pages": 30}),
    ]:
        each, mean, blank = bd_coverage(150, population=5000, **options)
        job = f"BD-rate intervals that cover, 150 studies of 3 codecs at 4 rates: {scenario}"
        figure = f"{each:.1%} per source, {mean:.1%} of means, {blank:.1%} blank"
        yield Result(job, "", "", figure, "93 to 97%", all(0.93 <= share <= 0.97 for share in (each, mean)))

    for cards, sources, variation in (2, 4, 1.0), (3, 4, 0.5), (7, 4, 1.0), (2, 16, 1.0):
        general, these = winners(1000, cards, sources, variation)
        job = f"general winners, 1,000 studies: {cards} equal codecs, {sources} sources, spread {variation}"
        yield Result(
            job, "", f"{these:.1%} on those sources only", f"{general:.1%}", "at most 7%", general <= 0.07
        )
    general, these = winners(300, 3, 8, 0.5, lead=1.5)
    job = "general winners, 300 studies: 1 of 3 codecs ahead by 1.5, 8 sources, spread 0.5"
    yield Result(job, "", f"{these:.1%} on those sources only", f"{general:.1%}")

    for scenario, goal, options in [
        ("32 questions", True, {}),
        ("32 questions, 2 repeats, hidden references", True, {"checks": True}),
        ("8 questions", False, {"sources": 4}),
        ("32 questions, codecs only 0.5 apart", False, {"spread": 0.25}),
        ("32 questions, taste 1", False, {"taste": 1.0}),
    ]:
        caught, accused = screening(60, **options)
        job = f"screening, 60 studies of 42 honest people and 5 random clickers: {scenario}"
        figure = f"{caught:.1%} of clickers, {accused:.1%} of honest"
        met = caught >= 0.9 and accused <= 0.05
        yield Result(job, "", "", figure, "90% and 5%" if goal else "", met if goal else None)


def panel(truth, people, rng, taste, ties=0.0):
    """Everyone ranks each source (a row of `truth`), with one lasting taste."""
    sources, cards = truth.shape
    worths = truth + rng.normal(0, taste, (people, 1, cards))
    person, source = np.divmod(np.arange(people * sources), sources)
    ranks = draw_ranks(worths, rng, ties=ties).reshape(-1, cards)
    return Rankings("simulated", map(str, range(cards)), ranks, participants=person, sources=source)


def coverage(studies, cards, taste=0.0, ties=0.0, sources=1, resamples=2000):
    """The shares of intervals, with and without a bootstrap, that hold what a vast panel would give."""
    rng = np.random.default_rng(0)
    truth = np.tile(np.linspace(1, -1, cards), (sources, 1))
    target = fit_plackett_luce(panel(truth, POPULATION, rng, taste, ties), prior=0).log_worth
    covered = []
    for study in range(studies):
        fit = fit_plackett_luce(panel(truth, PEOPLE, rng, taste, ties))
        both = intervals(fit, resamples, study), intervals(fit)
        covered.append([(low <= target) & (target <= high) for low, high in both])
    return np.mean(covered, axis=(0, 2))


def winners(studies, cards, sources, variation, lead=0.0):
    """The shares of studies that name a general winner, and one on their own sources.

    A codec's log-worth moves with the source by a deviation of `variation`. Taste is 0.5.
    """
    rng, named = np.random.default_rng(0), []
    for _ in range(studies):
        truth = rng.normal(0, variation, (sources, cards)) + lead * (np.arange(cards) == 0)
        fit = fit_plackett_luce(panel(truth, PEOPLE, rng, 0.5))
        tests = compare_items(fit)
        both = generalise_fit(fit, tests).beats, tests.beats
        named.append([bool(leader_and_winner(fit.rankings.items, fit.log_worth, beats)[1]) for beats in both])
    return np.mean(named, axis=0)


def screening(studies, sources=16, spread=1.0, taste=0.5, checks=False):
    """The shares of clickers and of honest people who are flagged. Clickers take an honest time.

    Honest people differ in taste and in acuity (0.3), and sometimes tie cards.
    """
    rng, flagged = np.random.default_rng(0), []
    for _ in range(studies):
        truth = thesis_truth(rng, sources, spread=spread, variation=spread / 2, reference=checks)
        habits = {"taste": taste, "acuity": 0.3, "ties": 0.1, "clickers": 5, "repeats": 2 * checks}
        flagged.append(screen_participants(simulate_panel(truth, PEOPLE, seed=rng, **habits))["flagged"])
    shares = pd.concat(flagged, axis=1).mean(axis=1)
    return shares[:5].mean(), shares[5:].mean()
