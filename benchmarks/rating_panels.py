"""Simulated panels with a known truth, for the coverage of MOS and JOD intervals, and for screening."""

import numpy as np
import pandas as pd
from scipy import special

from pointjury.analysis.rankings import Rankings
from pointjury.analysis.ratings import score_votes
from pointjury.analysis.ratings.votes import Votes
from pointjury.analysis.scores.thurstone import JOD_SIGMA, fit_jod
from pointjury.analysis.screening.flags import screen_participants
from pointjury.analysis.simulation import draw_ranks


def simulated_votes(rng, people, stimuli, share=1.0, repeats=1):
    """Votes by the subject model, the true qualities, and the panel's mean bias."""
    quality, bias = rng.uniform(1, 5, stimuli), rng.normal(0, 0.35, people)
    person, stimulus = np.repeat(np.nonzero(rng.random((people, stimuli)) < share), repeats, axis=1)
    noise = rng.uniform(0.4, 1.0, people)[person] * rng.normal(size=len(person))
    names = pd.DataFrame({"source": "s", "condition": np.arange(stimuli).astype(str)})
    rating = quality[stimulus] + bias[person] + noise
    return Votes(names, list(map(str, range(people))), stimulus, person, rating), quality, bias.mean()


def rating_coverage(model, panels, *design):
    """The share of intervals that hold the truth, which for the models of bias includes the panel's own."""
    rng, covered = np.random.default_rng(0), []
    for _ in range(panels):
        votes, quality, panel_bias = simulated_votes(rng, *design)
        found = score_votes(votes, model=model).stimuli
        truth = quality if model == "mos" else quality + panel_bias
        covered += ((found["low"] <= truth) & (truth <= found["high"])).tolist()
    return np.mean(covered)


def five_level_coverage(model, panels, people, stimuli):
    """With whole votes from 1 to 5: the share of all intervals that cover, and of those near an end.

    The truth is a stimulus's expected vote: of any panel for `mos`, and of this one for the models of bias.
    """
    rng, covered, near_end = np.random.default_rng(0), [], []
    names = pd.DataFrame({"source": "s", "condition": np.arange(stimuli).astype(str)})
    person, stimulus = np.indices((people, stimuli)).reshape(2, -1)
    for _ in range(panels):
        quality = rng.uniform(0.5, 5.5, stimuli)
        bias, spread = rng.normal(0, 0.35, (1000, 1)), rng.uniform(0.4, 1.0, (1000, 1))
        expected = 1 + sum(special.ndtr((quality + bias - cut) / spread) for cut in (1.5, 2.5, 3.5, 4.5))
        truth = expected[: None if model == "mos" else people].mean(axis=0)
        felt = quality + bias[:people] + spread[:people] * rng.normal(size=(people, stimuli))
        votes = Votes(names, list(map(str, range(people))), stimulus, person, felt.round().clip(1, 5).ravel())
        found = score_votes(votes, model=model).stimuli
        covered += ((found["low"] <= truth) & (truth <= found["high"])).tolist()
        near_end += (np.abs(truth - 3) > 1.75).tolist()
    return np.mean(covered), np.mean(covered, where=near_end)


def jod_coverage(panels, items, spread, people):
    """Everyone compares every pair of `items`, which lie evenly over `spread` JOD."""
    rng, truth, covered = np.random.default_rng(0), np.linspace(-spread / 2, spread / 2, items), []
    first, second = np.tile(np.triu_indices(items, 1), people)
    rows, person = np.arange(len(first)), np.arange(people).repeat(len(first) // people)
    for _ in range(panels):
        won = truth[first] - truth[second] > rng.normal(0, JOD_SIGMA, len(rows))
        ranks = np.zeros((len(rows), items), int)
        ranks[rows, first], ranks[rows, second] = 2 - won, 1 + won
        found = fit_jod(Rankings("x", map(str, range(items)), ranks, participants=person))
        covered += ((found.low <= truth) & (truth <= found.high)).tolist()
    return np.mean(covered)


def table_of(responses, column):
    """From an array of people by sources by conditions."""
    person, source, condition = np.indices(responses.shape).reshape(3, -1)
    labels = {"participant": person, "criterion": "quality", "source": source, "condition": condition}
    return pd.DataFrame(labels | {column: responses.ravel()})


def three_card_screening(panels, questions, gap):
    """The shares flagged of a random clicker, of someone who ties everything, and of 18 honest people.

    The cards are about `gap` apart in log-worth.
    """
    rng, found = np.random.default_rng(0), []
    for _ in range(panels):
        sharpness = np.r_[0, np.ones(19)][:, None, None]
        ranks = draw_ranks(sharpness * rng.normal([gap, 0, -gap], gap / 5, (questions, 3)), rng, ties=0.1)
        ranks[1] = 1
        found.append(screen_participants(table_of(ranks, "rank"))["flagged"])
    clicker, tier, *honest = np.mean(found, axis=0)
    return clicker, tier, np.mean(honest)
