"""The mean vote of each stimulus, with its error and its resamples over participants."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pointjury.analysis.influence import resample_linearly
from pointjury.analysis.ratings.votes import Floats, Indices, Votes
from pointjury.analysis.scores.intervals import t_quantile


@dataclass(frozen=True, eq=False)
class Means:
    """Arrays follow the stimuli of the votes. A stimulus without votes has NaN."""

    estimate: Floats
    votes: Indices
    raters: Indices
    # Participants by stimuli: how far each person moves each estimate. `influence.T @ influence` is the
    # covariance of the estimates, which allows for one person rating many stimuli, or one of them twice.
    influence: sparse.csr_array

    @property
    def se(self) -> Floats:
        """The standard error. NaN with fewer than two raters."""
        return np.where(self.raters > 1, np.sqrt(self.influence.power(2).sum(axis=0)), np.nan)

    @property
    def half_width(self) -> Floats:
        """Of the 95% interval, by Student's t with one degree of freedom fewer than there are raters."""
        counts, which = np.unique(self.raters, return_inverse=True)
        return t_quantile(counts - 1)[which] * self.se

    def resample(self, count: int, seed: int = 0) -> Floats:
        """Resamples by stimuli: the estimates of `count` panels drawn from the participants."""
        return resample_linearly(self.estimate, self.influence, count, seed)


def mean_votes(votes: Votes, weights: Floats | None = None) -> Means:
    """The mean opinion scores. `weights` has one entry per participant, and defaults to equal ones.

    With equal weights and one vote per person, the standard error is the usual s / sqrt(n). Otherwise it
    is the cluster-robust one: a person's votes on a stimulus count together, and their residual is
    enlarged by 1 / sqrt(1 - h), since a mean leans towards whoever has a share h of its weight.
    """
    shape = votes.people, len(votes.stimuli)
    weight = np.ones(len(votes.rating)) if weights is None else weights[votes.person]
    share = weight / np.bincount(votes.stimulus, weight)[votes.stimulus]
    estimate = votes.stimulus_means(votes.rating, weight)
    residual = votes.rating - estimate[votes.stimulus]
    # Both matrices add up a person's repeats, and so have the same cells in the same order.
    shares = sparse.csr_array((share, (votes.person, votes.stimulus)), shape)
    influence = sparse.csr_array((share * residual, (votes.person, votes.stimulus)), shape)
    influence.data /= np.sqrt(np.maximum(1 - shares.data, 1e-12))
    counts = np.bincount(votes.stimulus, minlength=shape[1])
    return Means(estimate, counts, np.bincount(shares.indices, minlength=shape[1]), influence)


def vote_deviations(votes: Votes, ddof: int = 1) -> Floats:
    """The standard deviation of each stimulus's votes, with the divisor n - `ddof`."""
    residual = votes.rating - votes.stimulus_means(votes.rating)[votes.stimulus]
    degrees = np.bincount(votes.stimulus, minlength=len(votes.stimuli)) - ddof
    squares = np.bincount(votes.stimulus, residual**2, len(votes.stimuli))
    return np.sqrt(squares / np.where(degrees > 0, degrees, np.nan))
