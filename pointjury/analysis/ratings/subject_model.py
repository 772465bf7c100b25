"""Each rater's bias and inconsistency: P.913's bias removal, and the subject model of P.910, annex E."""

from dataclasses import dataclass, replace

import numpy as np

from pointjury.analysis.ratings.means import Means, mean_votes
from pointjury.analysis.ratings.votes import Floats, Votes

PRIOR_VOTES = 10.0

_ROUNDS, _TOLERANCE, _LEAST_VARIANCE = 1000, 1e-8, 1e-8  # As in the recommendation's own program.
_COLLAPSED = 0.01  # Of the panel's variance. No real rater is ten times as precise as the rest.


@dataclass(frozen=True, eq=False)
class SubjectModel:
    """Arrays follow the participants of the votes."""

    bias: Floats  # They sum to zero.
    inconsistency: Floats  # The standard deviation of the person's noise, in units of the scale.
    prior_votes: float  # 0, or PRIOR_VOTES where the plain model collapsed.

    @property
    def weights(self) -> Floats:
        return 1 / (self.inconsistency**2 + _LEAST_VARIANCE)


def rater_errors(votes: Votes, quality: Floats) -> tuple[Floats, Floats]:
    """Each participant's bias and inconsistency: the mean and the deviation of their vote less `quality`."""
    error = votes.rating - quality[votes.stimulus]
    known, error = votes.select(~np.isnan(error)), error[~np.isnan(error)]
    bias = known.person_means(error)
    return bias, np.sqrt(known.person_means((error - bias[known.person]) ** 2))


def without_bias(votes: Votes, bias: Floats) -> Votes:
    return replace(votes, rating=votes.rating - bias[votes.person])


def fit_subject_model(votes: Votes) -> SubjectModel:
    """Fit vote = quality of the stimulus + bias of the person + inconsistency of the person x noise.

    The likelihood has no upper bound: with few votes, one rater can be fitted exactly and take all the
    weight. Where that happens, every rater's variance is drawn towards the panel's, as if by PRIOR_VOTES
    more votes of the usual consistency.
    """
    plain = _alternate(votes, 0.0)
    return _alternate(votes, PRIOR_VOTES) if _collapsed(plain.inconsistency**2) else plain


def subject_scores(votes: Votes, model: SubjectModel) -> Means:
    """The qualities, with errors that allow for each person's bias and weight having been estimated."""
    means = mean_votes(without_bias(votes, model.bias), model.weights)
    count = np.bincount(votes.person, minlength=votes.people)
    # A bias costs one of a person's degrees of freedom. Estimated weights raise the variance of a weighted
    # mean by about 2 / degrees, and hide twice as much again, since a large residual lowers its own weight.
    degrees = np.maximum(count - 1, 1)
    inflation = np.sqrt(count / degrees * (1 + 6 / (degrees + model.prior_votes)))
    return replace(means, influence=means.influence.multiply(inflation[:, None]).tocsr())


def _alternate(votes: Votes, prior_votes: float) -> SubjectModel:
    """Annex E's alternating projection. It stops early if it collapses onto one rater."""
    quality = votes.stimulus_means(votes.rating)
    count = np.bincount(votes.person, minlength=votes.people)
    error = votes.rating - quality[votes.stimulus]
    bias = votes.person_means(error)
    for _ in range(_ROUNDS):
        own_bias = bias[votes.person]
        squares = (error - own_bias) ** 2
        variance = votes.person_means(squares)
        if prior_votes:
            variance = (count * variance + prior_votes * squares.mean()) / (count + prior_votes)
        elif _collapsed(variance):
            break
        weights = 1 / (variance + _LEAST_VARIANCE)
        previous, quality = quality, votes.stimulus_means(votes.rating - own_bias, weights[votes.person])
        error = votes.rating - quality[votes.stimulus]
        bias = votes.person_means(error)
        if np.sqrt(np.nansum((quality - previous) ** 2)) < _TOLERANCE:
            break
    return SubjectModel(bias - np.nanmean(bias), np.sqrt(variance), prior_votes)


def _collapsed(variances: Floats) -> bool:
    return bool(np.nanmin(variances) < _COLLAPSED * np.nanmean(variances))
