"""Votes on a rating scale as MOS and DMOS, with intervals, screening and each rater's bias."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pointjury.analysis.ratings import subject_model
from pointjury.analysis.ratings.bt500 import screen_bt500
from pointjury.analysis.ratings.means import Means, mean_votes, vote_deviations
from pointjury.analysis.ratings.votes import Floats, Votes
from pointjury.errors import PointjuryError, one_of

MODELS = ("mos", "bias", "subject")
SCREENS = ("none", "bt500")
INTERVALS = ("t", "itu")

_ITU_QUANTILE = 1.95996  # The normal 97.5% point, as the ITU's program and sureal round it.
_USUAL_TOPS = (5, 7, 9, 10, 100)


@dataclass(frozen=True, eq=False)
class Ratings:
    # source, condition, n (votes), mos, sd, se, low, high, dmos, dmos_low and dmos_high.
    stimuli: pd.DataFrame
    # participant, n (votes), bias, inconsistency and rejected. No rows if the raters are unknown.
    participants: pd.DataFrame
    mos: Means  # For resamples and covariances, in the order of `stimuli`.
    dmos: Means | None  # None without hidden references, or without the raters' names.
    notes: list[str]


def score_votes(
    votes: Votes | pd.DataFrame,
    *,
    model: str = "mos",
    screen: str = "none",
    interval: str = "t",
    top: float | None = None,
) -> Ratings:
    """The score of each stimulus with its 95% interval, and what is known of each rater.

    votes: Votes, or a table with one row per vote: participant, source, condition and rating. The
        condition `reference` is a hidden reference, and gives its source a DMOS.
    model: `mos` is the plain mean. `bias` first takes each rater's bias off their votes (P.913).
        `subject` also weights the raters by their consistency (P.910, annex E).
    screen: `bt500` first rejects raters by that recommendation's rule; under `bias`, on corrected votes.
    interval: `t` uses Student's t with the participant as the unit. `itu` is 1.96 deviations of the votes
        over the root of their number, as sureal and many papers give it.
    top: the best vote of the scale, which is a reference's DMOS. By default it is the first of 5, 7, 9, 10
        and 100 that no vote exceeds.
    """
    model, screen = one_of("--model", model, MODELS), one_of("--screen", screen, SCREENS)
    interval = one_of("--interval", interval, INTERVALS)
    given = votes if isinstance(votes, Votes) else Votes.from_table(votes)
    if given.participants is None and (model, screen) != ("mos", "none"):
        raise PointjuryError(
            "Screening and the models of bias need to know who gave each vote. Add a column `participant`, "
            "or use --model mos --screen none."
        )
    kept, weights, notes = given, None, []
    if model == "bias":
        bias = subject_model.rater_errors(given, given.stimulus_means(given.rating))[0]
        kept = subject_model.without_bias(given, bias)
    rejected = np.zeros(given.people, bool)
    if screen == "bt500":
        rejected = screen_bt500(kept)["rejected"].to_numpy()
        kept = kept.select(~rejected[kept.person])
    if model == "subject":
        fitted = subject_model.fit_subject_model(kept)
        mos, weights = subject_model.subject_scores(kept, fitted), fitted.weights
        kept = subject_model.without_bias(kept, fitted.bias)
        if fitted.prior_votes:
            notes.append(
                "With so few votes one rater would take all the weight, so each rater's inconsistency was "
                f"drawn towards the panel's, as if by {fitted.prior_votes:g} more votes."
            )
    else:
        mos = mean_votes(kept)

    # The ITU's program for the subject model divides by n.
    half_width = _half_widths(mos, kept, interval, ddof=0 if model == "subject" else 1)
    stimuli = given.stimuli.assign(n=mos.votes, mos=mos.estimate, sd=vote_deviations(kept), se=mos.se)
    stimuli = stimuli.assign(low=mos.estimate - half_width, high=mos.estimate + half_width)
    stimuli[["dmos", "dmos_low", "dmos_high"]] = np.nan
    dmos, references = None, given.reference_rows()
    if (references >= 0).any():
        top = _usual_top(given) if top is None else top
        if given.participants is None:
            stimuli["dmos"] = mos.estimate - np.append(mos.estimate, np.nan)[references] + top
            notes.append(
                f"DMOS is the MOS less the reference's, plus {top:g}. Its interval needs the raters."
            )
        else:
            differential = kept.differential(top)
            dmos = mean_votes(differential, weights)
            half_width = _half_widths(dmos, differential, interval)
            stimuli["dmos"] = dmos.estimate
            stimuli["dmos_low"], stimuli["dmos_high"] = dmos.estimate - half_width, dmos.estimate + half_width
            notes.append(f"DMOS is each vote less the same person's vote on the reference, plus {top:g}.")

    people = _participants(given, mos.estimate, rejected)
    if model == "bias":
        people["bias"] = bias
    elif model == "subject":
        people["inconsistency"] = np.where(rejected, people["inconsistency"], fitted.inconsistency)
    return Ratings(stimuli, people, mos, dmos, notes)


def _half_widths(means: Means, votes: Votes, interval: str, ddof: int = 1) -> Floats:
    if interval == "t":
        return means.half_width
    return (
        _ITU_QUANTILE * vote_deviations(votes, ddof) / np.sqrt(np.where(means.votes > 1, means.votes, np.nan))
    )


def _usual_top(votes: Votes) -> float:
    highest = float(votes.rating.max())
    return next((top for top in _USUAL_TOPS if top >= highest), highest)


def _participants(votes: Votes, quality: Floats, rejected: np.ndarray) -> pd.DataFrame:
    if votes.participants is None:
        return pd.DataFrame(columns=["participant", "n", "bias", "inconsistency", "rejected"])
    bias, inconsistency = subject_model.rater_errors(votes, quality)
    count = np.bincount(votes.person, minlength=votes.people)
    columns = {"participant": votes.participants, "n": count, "bias": bias, "inconsistency": inconsistency}
    return pd.DataFrame(columns | {"rejected": rejected})
