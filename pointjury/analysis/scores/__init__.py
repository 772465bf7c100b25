"""Any rankings as scores, tests and a winner, with a reason for whatever cannot be given."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from pointjury.analysis.rankings import NOT_SHOWN, REFERENCE, Rankings
from pointjury.analysis.scores.concordance import kendall_w
from pointjury.analysis.scores.intervals import (
    bounds,
    check_resamples,
    intervals,
    quasi_standard_errors,
    standard_errors,
)
from pointjury.analysis.scores.pairwise import PairTests, compare_items, leader_and_winner
from pointjury.analysis.scores.plackett_luce import PRIOR, Fit, NoEstimate, check_prior, fit_plackett_luce
from pointjury.analysis.scores.wins import count_wins, split_scales

Columns = dict[str, NDArray]

ITEM_BLANKS: dict[str, Any] = {
    "rankings": 0,
    **dict.fromkeys(["log_worth", "worth", "score", "se", "quasi_se", "low", "high"], np.nan),
    "bound": "",
    "note": "",
}
PAIR_BLANKS: dict[str, Any] = {
    **dict.fromkeys(["difference", "p", "p_corrected"], np.nan),
    "significant": False,
    "test": "",
    "sign_p": np.nan,
}
_TEST_NAMES = np.array(["", "sign", "Wald"], object)
_BOUND_NOTES = {
    "lower": "never lost to the others, so only a lower bound can be given.",
    "upper": "never beat the others, so only an upper bound can be given.",
}


@dataclass
class Scale:
    """The result for items that were compared with each other. `fit` is None if it has no scores."""

    name: str
    item_columns: Columns  # item, and the keys of ITEM_BLANKS.
    pair_columns: Columns  # winner, loser, wins, losses, ties, n, share, and the keys of PAIR_BLANKS.
    participants: int = 0
    rankings: int = 0
    fit: Fit | None = field(default=None, repr=False)
    tests: PairTests | None = field(default=None, repr=False)
    kendall_w: float = np.nan
    kendall_w_p: float = np.nan
    leader: str = ""
    winner: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def log_likelihood(self) -> float:
        return self.fit.log_likelihood if self.fit else np.nan

    @property
    def items(self) -> pd.DataFrame:
        return pd.DataFrame(self.item_columns)

    @property
    def pairs(self) -> pd.DataFrame:
        return pd.DataFrame(self.pair_columns)


def score_rankings(
    rankings: Rankings, *, prior: float = PRIOR, bootstrap: int = 0, seed: int = 0
) -> list[Scale]:
    """A Scale for each set of items that were compared, directly or through others: usually one.

    Items that were compared with nothing come last, in a Scale without scores.

    prior: the wins, and the losses, that each item gets against a ghost item. 0 is maximum likelihood.
    bootstrap: resamples of the participants for the intervals. 0 gives robust t intervals.
    """
    check_prior(prior)
    check_resamples(bootstrap)
    scales = [_score(part, prior, bootstrap, seed) for part in split_scales(rankings)]
    if len(scales) > 1:
        for number, scale in enumerate(scales, 1):
            scale.name += f" (scale {number} of {len(scales)})"
            scale.notes.append("Some items were never compared with each other, and have separate scales.")
    placed = {item for scale in scales for item in scale.item_columns["item"]}
    if left := [item for item in rankings.items if item not in placed]:
        name = f"{rankings.name} (not compared)" if scales else rankings.name
        reason = "Nobody compared it with anything." if scales else "Nobody ranked it, so it has no scores."
        scales.append(_blank(Rankings(name, left, []), reason))
    return scales


def _min_max(fit: Fit) -> NDArray:
    """Log-worths from 0 for the worst condition to 1 for the best. NaN if they are all equal.

    A hidden reference sets neither end, or its lead would squeeze each source's conditions differently.
    """
    rivals = fit.log_worth[np.array(fit.rankings.items) != REFERENCE]
    span = np.ptp(rivals)
    return (fit.log_worth - rivals.min()) / (span if span > 1e-6 else np.nan)


def off_diagonal(matrix: NDArray) -> NDArray:
    """A square matrix over the items as a column of a table of ordered pairs."""
    return matrix[~np.eye(len(matrix), dtype=bool)]


def _score(rankings: Rankings, prior: float, bootstrap: int, seed: int) -> Scale:
    try:
        fit = fit_plackett_luce(rankings, prior=prior)
    except NoEstimate as refusal:
        return _blank(rankings, refusal.reason)
    scale, tests = _counted(rankings, fit.wins, fit.ties), compare_items(fit)
    scale.fit, scale.tests = fit, tests
    scale.leader, scale.winner = leader_and_winner(rankings.items, fit.log_worth, tests.beats)
    low, high = intervals(fit, bootstrap, seed)
    scale.item_columns |= {
        "log_worth": fit.log_worth,
        "worth": special.softmax(fit.log_worth),
        "score": _min_max(fit),
        "low": low,
        "high": high,
    }
    if scale.participants > 1:
        scale.item_columns |= {
            "se": standard_errors(fit.covariance),
            "quasi_se": quasi_standard_errors(fit.covariance),
            "bound": bounds(fit),
        }
    matrices = {
        "difference": tests.difference,
        "p": tests.p,
        "p_corrected": tests.corrected,
        "significant": tests.beats,
        "test": _TEST_NAMES[np.select([np.isnan(tests.p), tests.by_sign], [0, 1], 2)],
        "sign_p": tests.sign_p,
    }
    scale.pair_columns |= {key: off_diagonal(matrix) for key, matrix in matrices.items()}
    _add_concordance(scale, fit)
    _explain(scale, fit)
    return scale


def _add_concordance(scale: Scale, fit: Fit) -> None:
    if scale.participants < 2:
        return
    rivals = [item for item in fit.rankings.items if item != REFERENCE]
    scale.kendall_w, p = kendall_w(fit.choices.distinct.select(items=rivals))
    # Friedman's test needs independent rankings, and two by one person are not.
    scale.kendall_w_p = p if scale.participants == scale.rankings else np.nan


def _explain(scale: Scale, fit: Fit) -> None:
    columns, notes = scale.item_columns, []
    if scale.participants < 2:
        notes.append("With one participant there are no errors, intervals or tests.")
    if np.isnan(columns["score"]).all():
        notes.append("No two conditions differ in log-worth, so there is no score from 0 to 1.")
    if fit.tiers.any():
        notes.append(
            f"Nobody reversed part of the order, so those gaps depend on the prior of {fit.prior:g}."
        )
    scale.notes += notes
    reasons = []
    for index, bound in enumerate(columns["bound"]):
        own = [_bound_note(fit, index, bound)] if bound else []
        if scale.participants > 1 and fit.judges[index] < 2:
            own.append("Only one participant judged it, so it has no interval or tests.")
        elif scale.participants > 1 and np.isnan(columns["se"][index]):
            own.append("The rankings say too little about it for an error or an interval.")
        elif scale.participants > 1 and np.isnan(columns["quasi_se"][index]):
            own.append("No quasi-standard error approximates its comparisons.")
        if not bound and np.isinf([columns["low"][index], columns["high"][index]]).any():
            own.append("Too many resamples have no finite scores to close the interval. Use a prior.")
        reasons.append(" ".join(own + notes))
    columns["note"] = np.array(reasons)


def _bound_note(fit: Fit, index: int, bound: str) -> str:
    """The items of one tier share their bound, and may well have lost to each other."""
    peers = int((fit.tiers == fit.tiers[index]).sum()) - 1
    who = f"It and {peers} more {'item' if peers == 1 else 'items'}" if peers else "It"
    return f"{who} {_BOUND_NOTES[bound]}"


def _blank(rankings: Rankings, reason: str) -> Scale:
    scale = _counted(rankings, *count_wins(rankings))
    scale.item_columns["note"] = np.full(len(rankings.items), reason)
    scale.notes.append(reason)
    return scale


def _counted(rankings: Rankings, wins: NDArray, ties: NDArray) -> Scale:
    """A Scale with what needs no model, and blanks for the rest."""
    items = np.array(rankings.items, object)
    winner, loser = np.broadcast_arrays(items[:, None], items)
    met = wins + wins.T + ties
    counts = {"wins": wins, "losses": wins.T, "ties": ties, "n": met}
    matrices = {
        "winner": winner,
        "loser": loser,
        **{key: _whole(matrix) for key, matrix in counts.items()},
        "share": (wins + ties / 2) / np.where(met > 0, met, np.nan),
        **{key: np.full(wins.shape, blank) for key, blank in PAIR_BLANKS.items()},
    }
    item_columns = {"item": items} | {key: np.full(len(items), blank) for key, blank in ITEM_BLANKS.items()}
    item_columns["rankings"] = _whole(rankings.weights @ (rankings.ranks != NOT_SHOWN))
    total = round(rankings.weights.sum())
    return Scale(
        rankings.name,
        item_columns,
        {key: off_diagonal(matrix) for key, matrix in matrices.items()},
        participants=total if rankings.participants is None else len(np.unique(rankings.participants)),
        rankings=total,
    )


def _whole(counts: NDArray) -> NDArray:
    return counts.astype(np.int64) if (counts == counts.round()).all() else counts
