"""Simulated studies of three codecs at four rates, whose true BD-rates are known."""

import numpy as np
import pandas as pd

from pointjury.analysis.bjontegaard import rate_difference
from pointjury.analysis.results import list_stimuli
from pointjury.analysis.results.from_ranks import scores_from_ranks
from pointjury.analysis.results.from_votes import scores_from_votes
from pointjury.analysis.results.rates import compare_rates
from pointjury.analysis.results.scores import ScoringOptions
from pointjury.analysis.simulation import draw_ranks

COSTS = {"anchor": 1.0, "better": 0.6, "worse": 1.3}  # Bits for a given quality.
RATES = (0.1, 0.3, 0.9, 2.7)


def rate_stimuli(sources, rng, slope=1.0, costs=COSTS):
    """source, condition, codec, bpp and the true `quality`, which rises by `slope` per unit of log rate."""
    rows = []
    for source in range(sources):
        for codec, cost in costs.items():
            own = cost * rng.lognormal(0, 0.1)
            for step, target in enumerate(RATES, 1):
                bpp = target * rng.lognormal(0, 0.02)
                rows.append((f"s{source}", f"{codec}-r{step}", codec, bpp, slope * np.log(bpp / own / 0.5)))
    return pd.DataFrame(rows, columns=["source", "condition", "codec", "bpp", "quality"])


def rate_answers(stimuli, people, rng, cards=0, pages=2, taste=0.3):
    """Five-level votes or, with `cards`, that many `pages` of random cards per source. People have a lasting
    liking for each codec, and voters a bias."""
    codec = pd.factorize(stimuli["codec"])[0]
    felt = stimuli["quality"].to_numpy() + rng.normal(0, taste, (people, codec.max() + 1))[:, codec]
    if cards:
        sources = stimuli["source"].nunique()
        each = len(stimuli) // sources
        shown = rng.random((people, sources, pages, each)).argsort()[..., :cards]
        row = (shown + each * np.arange(sources)[:, None, None]).reshape(people, -1)
        ranks = draw_ranks(np.take_along_axis(felt, row, axis=1).reshape(-1, cards), rng)
        columns = {"rank": ranks.ravel(), "question": np.arange(row.size) // cards}
    else:
        row = np.tile(np.arange(len(stimuli)), (people, 1))
        votes = 3 + 0.8 * felt + rng.normal(0, 0.3, (people, 1)) + rng.normal(0, 0.6, felt.shape)
        columns = {"rating": votes.round().clip(1, 5).ravel(), "question": np.arange(row.size)}
    names = np.array([f"p{number:05}" for number in range(people)]).repeat(row.shape[1])
    answers = stimuli[["source", "condition"]].take(row.ravel()).reset_index(drop=True)
    return answers.assign(participant=names, criterion="quality", **columns)


def rate_scores(stimuli, answers, prior=0.5):
    options = ScoringOptions(list_stimuli(answers, stimuli), ["quality"], prior)
    scores = (scores_from_ranks if "rank" in answers else scores_from_votes)(answers, options)
    scores.scores = scores.scores.merge(stimuli[["source", "condition", "codec", "bpp"]])
    return scores


def bd_coverage(studies, people, sources=4, slope=1.0, population=20_000, **design):
    """The shares of sources' and of means' intervals that hold what a vast panel gives, and of blanks."""
    rng = np.random.default_rng(0)
    stimuli = rate_stimuli(sources, rng, slope)
    vast = rate_scores(stimuli, rate_answers(stimuli, population, rng, **design))
    truth = {}
    for (source, codec), own in vast.scores.groupby(["source", "codec"]):
        anchor = vast.scores.query("source == @source and codec == 'anchor'")
        curves = [curve[key] for curve in (anchor, own) for key in ("bpp", vast.unit.column)]
        truth[source, codec] = rate_difference(*curves).value
    truth, by_source, means, blanks = pd.Series(truth), [], [], []
    for study in range(studies):
        scores = rate_scores(stimuli, rate_answers(stimuli, people, rng, **design))
        rates = compare_rates(scores, stimuli, {}, seed=study)
        found = rates.bd_rates.dropna(subset="bd_rate").set_index(["source", "codec"])
        true = truth[found.index]
        by_source += true.between(found["low"], found["high"]).tolist()
        mean = rates.mean_bd_rates.dropna(subset="bd_rate").set_index("codec")
        means += true.groupby(level=1).mean().between(mean["low"], mean["high"]).tolist()
        blanks.append(1 - len(found) / len(rates.bd_rates))
    return np.mean(by_source), np.mean(means), np.mean(blanks)
