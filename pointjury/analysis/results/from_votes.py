"""Scores from votes on a rating scale: the mean of each stimulus, and of each condition over a group."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from pointjury.analysis.rankings import REFERENCE, first_answers
from pointjury.analysis.ratings import score_votes
from pointjury.analysis.ratings.means import Means
from pointjury.analysis.ratings.votes import Floats, Votes
from pointjury.analysis.results.general_columns import add_general
from pointjury.analysis.results.scores import STIMULUS, Part, Scores, ScoringOptions, Unit, merge_equal, stack
from pointjury.analysis.scores import off_diagonal
from pointjury.analysis.scores.groups import generalise
from pointjury.analysis.scores.intervals import t_quantile
from pointjury.analysis.scores.pairwise import PairTests, compare_means, leader_and_winner, pair_labels
from pointjury.analysis.scores.reliability import ceiling_from_covariance
from pointjury.analysis.screening.effects import NO_EFFECTS, measure_vote_effects

_COLUMNS = ["n", "mos", "sd", "se", "low", "high"]
_DIFFERENTIAL = ["dmos", "dmos_low", "dmos_high"]
_MODELS = {
    "mos": "",
    "bias": " Each participant's mean departure from the panel was first taken off their votes.",
    "subject": " Each participant's bias was first taken off their votes, which were then weighted by the "
    "inverse of their variance, by alternating projection as in the sureal library.",
}
_BINS = 5  # Of a scale without named levels, in the distribution of votes.


def scores_from_votes(
    answers: pd.DataFrame,
    options: ScoringOptions,
    *,
    column: str = "rating",
    levels: Mapping[Any, str] | None = None,
    ends: tuple[float, float] = (1, 5),
    name: str = "MOS",
    differential: bool = False,
) -> Scores:
    """Score a table with one row per vote: participant, criterion, source, condition and `column`.

    levels: the label of each value of the scale, which may be "". None or empty for a continuous one.
    ends: the worst and the best vote.
    name: what a mean vote is called.
    differential: add dmos, dmos_low and dmos_high against the hidden reference, and pool by DMOS.

    Beyond the columns of every Scores, the scores have n, the number of votes, and sd.
    """
    cast = first_answers(answers).dropna(subset=column)
    panel = pd.Index(sorted(cast["participant"].unique()))
    sources, groups, influences = [], [], []
    for labels, stimuli, own in options.groups(cast):
        votes = _votes(own, column, stimuli, panel)
        ratings = score_votes(votes, model=options.model if len(own) else "mos", top=ends[1])
        means, wanted = ratings.mos, _COLUMNS + _DIFFERENTIAL if differential else _COLUMNS
        columns = {key: ratings.stimuli[key].to_numpy() for key in wanted}
        columns["score"] = columns["dmos" if differential else "mos"]
        influence = sparse.csc_array(means.influence)
        cells = votes.person, votes.stimulus
        rated = sparse.csc_array((np.ones(len(own), bool), cells), influence.shape)
        influences.append(influence)
        conditions = votes.stimuli["condition"].to_numpy(object)
        for source, rows in votes.stimuli.groupby("source").indices.items():
            items: dict[str, Any] = {"condition": conditions[rows], "scale": 1}
            items |= {key: values[rows] for key, values in columns.items()}
            covariance = (influence[:, rows].T @ influence[:, rows]).toarray()
            part = _part(labels | {"source": str(source)}, items, covariance, rated[:, rows])[0]
            rivals = (items["condition"] != REFERENCE) & ~np.isnan(items["se"])
            part.fit["ceiling"] = ceiling_from_covariance(items["mos"][rivals], covariance[rivals][:, rivals])
            sources.append(part)
        if not options.quick:
            groups.append(_group(labels, votes.stimuli, means, influence, rated))

    fits, scores, pairs = stack(sources)
    people = options.participants
    effects = NO_EFFECTS if people is None else measure_vote_effects(cast, column, people, seed=options.seed)
    meaning = (
        f"A score is the mean vote ({name}), from {ends[0]:g} for the worst to {ends[1]:g} for the best. "
        "All sources share this scale."
    )
    meaning = meaning.replace(" -", " −")
    if differential:
        meaning += (
            f" DMOS is the mean of each vote less that person's vote on the reference, plus {ends[1]:g}."
        )
    return Scores(
        Unit("mos", name, meaning, "vote", "votes", ends),
        True,
        _describe(name, ends, options.model, differential),
        fits,
        scores.assign(mos=merge_equal(scores["mos"]), score=merge_equal(scores["score"])),
        pairs,
        *stack(groups),
        influence=sparse.hstack(influences, format="csc"),
        pair_labels=pair_labels(pairs["difference"], pairs["p"]),
        effects=effects,
        distribution=_distribution(cast, column, scores[STIMULUS], levels, ends),
    )


def _votes(answers: pd.DataFrame, column: str, stimuli: pd.DataFrame, panel: pd.Index) -> Votes:
    """Numbered by the study's stimuli and participants, so that those without votes keep their place."""
    keys = ["source", "condition"]
    stimulus = pd.MultiIndex.from_frame(stimuli[keys]).get_indexer(pd.MultiIndex.from_frame(answers[keys]))
    person = panel.get_indexer(pd.Index(answers["participant"]))
    names = stimuli[keys].reset_index(drop=True)
    return Votes(names, panel.tolist(), stimulus, person, answers[column].to_numpy(float))


def _part(
    labels: dict[str, str], items: dict[str, Any], covariance: Floats, rated: sparse.csc_array
) -> tuple[Part, PairTests]:
    """Test every pair of `items`. `rated` is participants by items, true where the person voted."""
    names, means = items["condition"], items["mos"]
    both = (rated.T.astype(np.int64) @ rated).toarray()
    tests = compare_means(means, covariance, np.diag(both))
    leader, winner = leader_and_winner(names, means, tests.beats)
    raters = np.diag(both)
    alone = "With one participant there are no errors, intervals or tests."
    notes = np.select([raters == 0, raters == 1], ["Nobody rated it, so it has no score.", alone], "")
    fit: dict[str, Any] = {"participants": len(np.unique(rated.indices)), "votes": int(items["n"].sum())}
    fit |= {"leader": leader, "winner": winner, "note": ""}
    if (unrated := names[raters == 0]).size:
        fit["note"] = f"Nobody rated {', '.join(unrated)}." if fit["votes"] else "Nobody rated it."
    pairs = dict(zip(["winner", "loser"], np.broadcast_arrays(names[:, None], names), strict=True))
    pairs |= {"n": both, "difference": tests.difference, "p": tests.p, "p_corrected": tests.corrected}
    pairs["significant"] = tests.beats
    flat = {key: off_diagonal(matrix) for key, matrix in pairs.items()}
    return Part(labels | fit, [labels | items | {"bound": "", "note": notes}], [labels | flat]), tests


def _group(
    labels: dict[str, str],
    stimuli: pd.DataFrame,
    means: Means,
    influence: sparse.csc_array,
    rated: sparse.csc_array,
) -> Part:
    """Each condition's mean over the sources."""
    condition, names = pd.factorize(stimuli["condition"], sort=True)
    source, voted = pd.factorize(stimuli["source"])[0], means.votes > 0
    of_condition = np.eye(len(names))[condition] * voted[:, None]
    of_source = np.eye(source.max() + 1)[source] * voted[:, None]
    weights = _condition_weights(of_condition, of_source)
    shown = of_source.T @ of_condition > 0
    known = np.nan_to_num(means.estimate)
    estimates = np.where(shown.any(axis=0), weights @ known, np.nan)

    pooled = influence @ weights.T
    covariance, within_sources = pooled.T @ pooled, np.zeros((len(names), len(names)))
    for number in range(len(shown)):
        rows = np.flatnonzero(source == number)
        within_sources += weights[:, rows] @ (influence[:, rows].T @ influence[:, rows] @ weights[:, rows].T)
    count = int(shown.any(axis=1).sum())
    by_source = (weights * (known - np.nan_to_num(estimates)[condition])) @ of_source
    between = by_source @ by_source.T * count / max(count - 1, 1)

    rated_condition = sparse.csc_array(rated @ of_condition > 0)
    raters = rated_condition.sum(axis=0)
    # Where each stimulus has one vote, nothing shows how much people differ.
    has_spread = (means.raters > 1) @ of_condition > 0
    se = np.where(has_spread, np.sqrt(np.diag(covariance)), np.nan)
    covariance = np.where(np.outer(has_spread, has_spread), covariance, np.nan)
    half_width = t_quantile(raters - 1) * se
    items = {
        "condition": names.to_numpy(object),
        "scale": 1,
        "n": (means.votes @ of_condition).astype(np.int64),
    }
    items |= {"mos": estimates, "se": se, "low": estimates - half_width, "high": estimates + half_width}
    part, tests = _part(labels, items, covariance, rated_condition)
    part.fit["sources"] = count
    general = generalise(tests, shown, between, covariance - within_sources)
    add_general(part.fit, part.scores[0], part.pairs[0], estimates, general)
    return part


def _condition_weights(of_condition: NDArray, of_source: NDArray) -> Floats:
    """Conditions by stimuli: the least squares of mean vote = condition's effect + source's effect.

    Where every source has every condition, that is the plain mean over sources. Elsewhere it keeps a
    condition from gaining by having been shown on easy sources. The arguments are stimuli by indicators.
    """
    average = of_condition.T / np.maximum(of_condition.sum(axis=0), 1)[:, None]
    unexplained = of_source - of_condition @ (average @ of_source)
    source_effects = np.linalg.pinv(unexplained.T @ unexplained, rcond=1e-9, hermitian=True) @ unexplained.T
    return average - (average @ of_source) @ source_effects


def _distribution(
    cast: pd.DataFrame,
    column: str,
    stimuli: pd.DataFrame,
    levels: Mapping[Any, str] | None,
    ends: tuple[float, float],
) -> pd.DataFrame:
    """The votes that each level got, worst level first. A continuous scale is cut into equal parts."""
    if levels:
        values = np.array(sorted(levels), float)
        names = [(f"{value:g} ".replace("-", "−") + levels[value]).strip() for value in sorted(levels)]
        cuts = (values[1:] + values[:-1]) / 2
    else:
        edges = np.linspace(*ends, _BINS + 1)
        names, cuts = [f"{low:g} to {high:g}" for low, high in pairwise(edges)], edges[1:-1]
    keys = ["criterion", "source", "condition"]
    row = pd.MultiIndex.from_frame(stimuli[keys]).get_indexer(pd.MultiIndex.from_frame(cast[keys]))
    cell = row * len(names) + np.searchsorted(cuts, cast[column].to_numpy(float), "right")
    counts = np.bincount(cell[row >= 0], minlength=len(stimuli) * len(names))
    table = stimuli.loc[stimuli.index.repeat(len(names))].reset_index(drop=True)
    return table.assign(level=np.tile(names, len(stimuli)), votes=counts)


def _describe(name: str, ends: tuple[float, float], model: str, differential: bool) -> str:
    text = f"A stimulus's score is the mean of its votes ({name}), with a 95% interval from Student's t."
    text += _MODELS[model]
    if differential:
        text += (
            " Its DMOS is the mean over participants of their vote less their vote on the hidden reference, "
            f"plus {ends[1]:g}; values above {ends[1]:g} were kept."
        )
    return (
        f"{text} A condition's score over a group is the least-squares mean of its stimuli, with errors "
        "clustered by participant. Pairs of conditions were compared by t tests, paired where the same "
        "people rated both. No p-value was put below that of a sign test in which everyone agrees."
    )
