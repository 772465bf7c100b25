"""Panels of raters to plan with: from a guess, or drawn from a pilot's."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from pointjury.analysis.planning.search import Lead, Trial, best_two, require
from pointjury.analysis.ratings.means import mean_votes
from pointjury.analysis.ratings.votes import Floats, Votes
from pointjury.analysis.scores.pairwise import compare_means

_GUMBEL_VARIANCE = np.pi**2 / 6  # Of what one look adds to a log-worth.


def guessed_trial(difference: float, deviation: float, conditions: int, sources: int, taste: float) -> Trial:
    """Votes are normal. `taste` makes as large a share of their variance last as it does in a ranking."""
    lasting = taste**2 / (taste**2 + _GUMBEL_VARIANCE)
    spread = deviation * np.sqrt(lasting + (1 - lasting) / sources)  # Of a person's mean over the sources.
    truth = np.append([difference / 2, -difference / 2], np.zeros(conditions - 2))
    return lambda participants, rng: _detects(rng.normal(truth, spread, (participants, conditions)), 0, 1)


def pilot_leads(pilot: Votes, pair: Sequence[str]) -> Iterator[Lead]:
    """The lead, in points of the scale, on each source that has one."""
    require(pilot.participants is not None, "A pilot must say who gave each vote. Add that, or use a guess")
    votes = pilot.stimuli.take(pilot.stimulus).assign(person=pilot.person, rating=pilot.rating)
    for source, own in votes.groupby("source"):
        wide = own.pivot_table("rating", "person", "condition")
        means = dict(wide.mean())
        if len(names := best_two(means, pair, pilot.reference)) == 2 and len(wide) > 1:
            better, worse = names
            trial = _resampled(wide.to_numpy(float), list(wide).index(better), list(wide).index(worse))
            yield Lead(str(source), better, worse, means[better] - means[worse], trial)


def _resampled(votes: Floats, better: int, worse: int) -> Trial:
    return lambda participants, rng: _detects(rng.choice(votes, participants), better, worse)


def _detects(votes: Floats, better: int, worse: int) -> bool:
    """`votes` is participants by conditions, with NaN where there is none."""
    person, condition = np.nonzero(~np.isnan(votes))
    stimuli = pd.DataFrame(index=range(votes.shape[1]))
    means = mean_votes(Votes(stimuli, None, condition, person, votes[person, condition]))
    influence = means.influence.toarray()
    return bool(compare_means(means.estimate, influence.T @ influence, means.raters).beats[better, worse])
