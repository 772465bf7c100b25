"""From a study's answers and metrics to every number of its report."""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pointjury.analysis.correlation.correlate import correlate
from pointjury.analysis.correlation.krasula import LabelledPairs
from pointjury.analysis.correlation.within import FEWEST_TO_SPLIT, split_half_ceiling
from pointjury.analysis.rankings import REFERENCE, Rankings, first_answers, rankings_from_answers
from pointjury.analysis.results import Outcome, Results
from pointjury.analysis.score_tables import Scored, group_tables, source_tables
from pointjury.analysis.scores import score_rankings
from pointjury.analysis.scores.intervals import ALPHA, check_resamples
from pointjury.analysis.scores.plackett_luce import PRIOR, check_prior
from pointjury.analysis.screening.effects import measure_effects
from pointjury.analysis.screening.flags import screen_participants
from pointjury.errors import PointjuryError

ONE_GROUP = "all"

_MOST_THREADS = 4  # Only the bootstrap's kernel runs outside Python's lock.
_LABELS = {
    (False, False): "everyone",
    (True, False): "without flagged participants",
    (False, True): "without unfinished participants",
    (True, True): "without flagged and unfinished participants",
}
_STIMULUS = ["criterion", "group", "source", "condition"]
_PLACE = ["criterion", "group"]


@dataclass
class _Study:
    criteria: list[str]
    stimuli: pd.DataFrame  # source, condition, group: those that were built or ranked.
    metrics: pd.DataFrame
    directions: Mapping[str, bool | None]
    prior: float
    bootstrap: int
    seed: int


def analyse_answers(
    answers: pd.DataFrame,
    participants: pd.DataFrame,
    metrics: pd.DataFrame,
    directions: Mapping[str, bool | None],
    *,
    prior: float = PRIOR,
    bootstrap: int = 2000,
    seed: int = 0,
    exclude_flagged: bool = False,
    exclude_unfinished: bool = False,
) -> Results:
    """Score, screen and correlate. The same arguments always give the same numbers.

    `answers` has a row a card: participant, criterion, source, condition and rank, and if known
    shown_position, seconds, question and repeat. `participants` has participant, finished and device.
    `metrics` has a row a stimulus: source, condition, group, and a column for each key of `directions`,
    whose value says whether higher is better (None lets the data decide).
    """
    check_prior(prior)
    check_resamples(bootstrap)
    if answers.empty:
        raise PointjuryError("There are no answers to analyse. Collect some, or simulate them.")
    directions = {name: higher for name, higher in directions.items() if name in metrics}
    criteria = list(answers["criterion"].unique())
    study = _Study(sorted(criteria), _stimuli(answers, metrics), metrics, directions, prior, bootstrap, seed)

    screening = screen_participants(answers)
    unfinished = participants.loc[~participants["finished"].astype(bool), "participant"]
    screening.insert(2, "finished", ~screening["participant"].isin(unfinished))

    def included(flagged: bool, unfinished: bool) -> pd.Series:
        return ~(screening["flagged"] & flagged) & ~(~screening["finished"] & unfinished)

    def answers_of(kept: pd.Series) -> pd.DataFrame:
        return answers[answers["participant"].isin(screening.loc[kept, "participant"])]

    outcomes: dict[bytes, Outcome] = {}
    for rule in (exclude_flagged, exclude_unfinished), (False, False), (True, True):
        kept = included(*rule)
        if (key := kept.to_numpy().tobytes()) not in outcomes:
            dropped = (
                bool(rule[0] and screening["flagged"].any()),
                rule[1] and not screening["finished"].all(),
            )
            settings = replace(study, bootstrap=0) if outcomes else study
            outcomes[key] = _outcome(_LABELS[dropped], first_answers(answers_of(kept)), settings)
    headline, *alternatives = outcomes.values()
    screening["included"] = included(exclude_flagged, exclude_unfinished)
    effects = measure_effects(answers_of(screening["included"]), participants, seed=seed)
    return Results(headline, alternatives, screening, effects)


def _stimuli(answers: pd.DataFrame, metrics: pd.DataFrame) -> pd.DataFrame:
    keys = ["source", "condition"]
    if metrics.duplicated(keys).any():
        source, condition = metrics.loc[metrics.duplicated(keys), keys].iloc[0]
        raise PointjuryError(f"The metrics have two rows for {source} under {condition}. Keep one.")
    stimuli = pd.concat([metrics[keys], answers[keys].drop_duplicates()]).drop_duplicates()
    groups = metrics.reindex(columns=["source", "group"]).groupby("source")["group"].first()
    group = stimuli["source"].map(groups).astype(object)
    return stimuli.assign(group=group.where(group.notna() & (group != ""), ONE_GROUP))


def _fits_wanted(answers: pd.DataFrame, study: _Study) -> Iterator[tuple[dict[str, str], Rankings]]:
    """Under each criterion, every group's rankings and each of its sources'."""
    for criterion in study.criteria:
        asked = answers[answers["criterion"] == criterion]
        for group, stimuli in study.stimuli.groupby("group"):
            labels = {"criterion": criterion, "group": str(group)}
            rows = asked[asked["source"].isin(stimuli["source"].unique())]
            pooled = rankings_from_answers(rows, f"{criterion}/{group}", stimuli["condition"])
            yield labels, pooled
            for source, conditions in stimuli.groupby("source")["condition"]:
                own = pooled.select(np.asarray(pooled.sources == str(source)), sorted(conditions))
                yield labels | {"source": str(source)}, own


def _outcome(label: str, answers: pd.DataFrame, study: _Study) -> Outcome:
    def score(job: tuple[dict[str, str], Rankings]) -> Scored:
        labels, rankings = job
        scales = score_rankings(rankings, prior=study.prior, bootstrap=study.bootstrap, seed=study.seed)
        fits = [scale.fit for scale in scales if scale.fit and "source" in labels]
        return Scored(labels, rankings, scales, [split_half_ceiling(fit, study.seed) for fit in fits])

    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        scored = list(pool.map(score, list(_fits_wanted(answers, study))))
    sources = [one for one in scored if "source" in one.labels]
    groups = [one for one in scored if "source" not in one.labels]
    fits, scores, pairs = source_tables(sources)
    agreement = _agreement(scores, pairs, sources, study)
    people = answers["participant"].nunique()
    group_fits, group_scores, group_pairs = group_tables(groups, fits)
    return Outcome(label, people, fits, scores, pairs, group_fits, group_scores, group_pairs, *agreement)


def _agreement(
    scores: pd.DataFrame, pairs: pd.DataFrame, sources: list[Scored], study: _Study
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The correlations, the comparisons of metrics, and the points behind them."""
    stimuli = scores[scores["condition"] != REFERENCE].reset_index(drop=True)
    scales = stimuli.groupby(["criterion", "source", "scale"])

    # A user's metric may have any name, so the other columns get names that no table would use.
    names = list(study.directions)
    values = stimuli[["source", "condition"]].merge(study.metrics, how="left")[names].astype(float)
    table = values.copy()
    table[" score"], table[" scale"] = stimuli["score"], scales.ngroup()
    table[" place"] = stimuli.groupby(_PLACE, sort=False).ngroup()
    found = correlate(
        table,
        " score",
        names,
        source=" scale",
        by=" place",
        directions=study.directions,
        pairs=_labelled_pairs(stimuli, pairs),
        seed=study.seed,
    )
    labels = stimuli[_PLACE].drop_duplicates(ignore_index=True)
    correlations, comparisons = (
        labels.join(part.set_index("group"), how="inner").reset_index(drop=True)
        for part in (found.table, found.comparisons)
    )
    points = stimuli.loc[np.tile(stimuli.index, len(names)), [*_STIMULUS, "log_worth", "score"]]
    points.insert(len(_STIMULUS), "metric", np.repeat(names, len(stimuli)))
    points.insert(len(_STIMULUS) + 1, "value", values.to_numpy().ravel("F"))
    points["mapped"] = found.mapped.to_numpy().ravel("F")
    return _with_ceiling(correlations, sources), comparisons, points.reset_index(drop=True)


def _labelled_pairs(stimuli: pd.DataFrame, pairs: pd.DataFrame) -> LabelledPairs:
    """Pairs that were shown together, labelled by the sign test: one vote a person, and no model."""
    pairs = pairs[(pairs["winner"] < pairs["loser"]) & pairs["sign_p"].notna()]
    index = pd.MultiIndex.from_frame(stimuli[["criterion", "source", "condition"]])
    first, second = (
        index.get_indexer(pd.MultiIndex.from_frame(pairs[["criterion", "source", side]]))
        for side in ("winner", "loser")
    )
    label = (np.sign(pairs["wins"] - pairs["losses"]) * (pairs["sign_p"] < ALPHA)).to_numpy(np.int64)
    kept = (first >= 0) & (second >= 0)
    return first[kept], second[kept], label[kept]


def _with_ceiling(correlations: pd.DataFrame, sources: list[Scored]) -> pd.DataFrame:
    rows = [one.labels | {"ceiling": ceiling} for one in sources for ceiling in [*one.ceilings, np.nan]]
    table = correlations.join(pd.DataFrame(rows).groupby(_PLACE)["ceiling"].mean(), on=_PLACE)
    table.insert(list(table).index("pearson"), "ceiling", table.pop("ceiling"))
    lacking = table["ceiling"].isna() & (table["n"] > 0)
    reason = f" The ceiling needs {FEWEST_TO_SPLIT} participants who saw differences."
    table.loc[lacking, "note"] = [(note + reason).strip() for note in table.loc[lacking, "note"]]
    return table
