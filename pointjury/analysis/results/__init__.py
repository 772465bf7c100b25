"""From a study's answers and metrics to every number of its report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from pointjury.analysis.results.agreement import correlate_scores
from pointjury.analysis.results.from_ranks import scores_from_ranks
from pointjury.analysis.results.outcome import Outcome
from pointjury.analysis.results.scores import Scores, ScoringOptions
from pointjury.analysis.scores.intervals import check_resamples
from pointjury.analysis.scores.plackett_luce import PRIOR, check_prior
from pointjury.analysis.screening.flags import screen_participants
from pointjury.errors import PointjuryError

ONE_GROUP = "all"


@dataclass
class Results:
    """Every number of a study's report.

    screening: one row per participant who answered. participant, questions, finished, the method's
        measures, flagged, reasons (sentences) and included (in the headline).
    """

    headline: Outcome
    alternatives: list[Outcome]  # The other way round, with no bootstrap. Empty if nobody would differ.
    screening: pd.DataFrame

    @property
    def effects(self) -> pd.DataFrame:
        return self.headline.effects


def analyse_answers(
    answers: pd.DataFrame,
    participants: pd.DataFrame,
    metrics: pd.DataFrame,
    directions: Mapping[str, bool | None],
    *,
    score: Callable[[pd.DataFrame, ScoringOptions], Scores] = scores_from_ranks,
    screen: Callable[[pd.DataFrame], pd.DataFrame] = screen_participants,
    prior: float = PRIOR,
    bootstrap: int = 2000,
    seed: int = 0,
    model: str = "mos",
    exclude_flagged: bool = False,
    exclude_unfinished: bool = False,
    progress: bool = False,
) -> Results:
    """Score, screen and correlate. The same arguments always give the same numbers.

    answers: one row per card: participant, criterion, source, condition and the response (`rank` by
        default), and if known shown_position, seconds, question and repeat.
    participants: participant, finished and device.
    metrics: one row per stimulus: source, condition, and a column for each key of `directions`, whose value
        says whether higher is better (None lets the data decide). It may have group, codec and bpp.
    score, screen: a method's. The defaults are those of ranking.
    """
    check_prior(prior)
    check_resamples(bootstrap)
    if answers.empty:
        raise PointjuryError("There are no answers to analyse. Collect some, or simulate them.")
    directions = {name: higher for name, higher in directions.items() if name in metrics}
    criteria = sorted(answers["criterion"].unique())
    options = ScoringOptions(
        list_stimuli(answers, metrics), criteria, prior, 0, seed, model, progress=progress
    )
    screening = screen_answers(answers, participants, screen)

    def outcome(kept: pd.Series, options: ScoringOptions) -> Outcome:
        people = screening.loc[kept, "participant"]
        scores = score(answers[answers["participant"].isin(people)], options)
        agreement = correlate_scores(scores, metrics, directions, seed)
        tables = dict(zip(["correlations", "comparisons", "points"], agreement, strict=True))
        return Outcome(**vars(scores), **tables, label=_label(screening, kept), participants=len(people))

    def included(without_flagged: bool, without_unfinished: bool) -> pd.Series:
        return ~(screening["flagged"] & without_flagged) & (screening["finished"] | (not without_unfinished))

    panels = [included(exclude_flagged, exclude_unfinished)]
    for other in included(False, False), included(True, True):
        if not any(other.equals(panel) for panel in panels):
            panels.append(other)
    headline = outcome(panels[0], replace(options, bootstrap=bootstrap, participants=participants))
    alternatives = [outcome(panel, options) for panel in panels[1:]]
    return Results(headline, alternatives, screening.assign(included=panels[0]))


def screen_answers(
    answers: pd.DataFrame, participants: pd.DataFrame, screen: Callable[[pd.DataFrame], pd.DataFrame]
) -> pd.DataFrame:
    """What `screen` finds, with each person's number of questions and whether they finished."""
    screening = screen(answers).reset_index(drop=True)
    if "questions" not in screening:
        asked = answers.groupby("participant")["question"].nunique()
        screening.insert(1, "questions", screening["participant"].map(asked))
    unfinished = participants.loc[~participants["finished"].astype(bool), "participant"]
    screening.insert(2, "finished", ~screening["participant"].isin(unfinished))
    return screening


def list_stimuli(answers: pd.DataFrame, metrics: pd.DataFrame) -> pd.DataFrame:
    """source, condition and group of everything that was built or answered."""
    keys = ["source", "condition"]
    if metrics.duplicated(keys).any():
        source, condition = metrics.loc[metrics.duplicated(keys), keys].iloc[0]
        raise PointjuryError(f"The metrics have two rows for {source} under {condition}. Keep one.")
    stimuli = pd.concat([metrics[keys], answers[keys].drop_duplicates()]).drop_duplicates(ignore_index=True)
    groups = metrics.reindex(columns=["source", "group"]).groupby("source")["group"].first()
    group = stimuli["source"].map(groups).astype(object)
    return stimuli.assign(group=group.where(group.notna() & (group != ""), ONE_GROUP))


def _label(screening: pd.DataFrame, kept: pd.Series) -> str:
    doubts = {"flagged": screening["flagged"], "unfinished": ~screening["finished"]}
    gone = [name for name, who in doubts.items() if who.any() and not (who & kept).any()]
    return f"without {' and '.join(gone)} participants" if gone else "everyone"
