"""From a study's answers and metrics to every number of its report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from pointjury import limits
from pointjury.analysis.results.agreement import correlate_scores
from pointjury.analysis.results.from_ranks import scores_from_ranks
from pointjury.analysis.results.outcome import Outcome
from pointjury.analysis.results.panels import Panels, compare_panels
from pointjury.analysis.results.rates import compare_rates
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
        measures, screened (every rule could run), flagged, reasons and included (in the headline).
    """

    headline: Outcome
    alternatives: list[Outcome]  # The other way round, with no bootstrap. Empty if nobody would differ.
    screening: pd.DataFrame
    panels: Panels | None = None  # The groups of participants that were compared.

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
    anchor: str = "",
    by: str = "",
    progress: bool = False,
) -> Results:
    """Score, screen and correlate. The same arguments always give the same numbers.

    answers: one row per card: participant, criterion, source, condition and the response (`rank` by
        default), and if known shown_position, seconds, question and repeat.
    participants: participant, finished and device.
    metrics: one row per stimulus: source, condition, and a column for each key of `directions`, whose value
        says whether higher is better (None lets the data decide). It may have group, codec and bpp.
    score, screen: a method's. The defaults are those of ranking.
    anchor: the codec that BD-rates are measured against.
    by: a column of `participants`, whose groups are also scored apart and compared.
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

    def scores_of(people: pd.Series, options: ScoringOptions) -> Scores:
        return _with_rates(score(answers[answers["participant"].isin(people)], options), metrics)

    def outcome(kept: pd.Series, options: ScoringOptions) -> Outcome:
        scores = scores_of(screening.loc[kept, "participant"], options)
        correlations, comparisons, points = correlate_scores(scores, metrics, directions, seed)
        found = correlations.groupby("metric")["higher_is_better"].first()  # Also where the data decided.
        settled = {name: bool(found.get(name, True)) for name in directions}
        return Outcome(
            **vars(scores),
            label=_label(screening, kept),
            participants=int(kept.sum()),
            correlations=correlations,
            comparisons=comparisons,
            points=points,
            rates=compare_rates(scores, metrics, settled, anchor=anchor, seed=seed),
        )

    def included(without_flagged: bool, without_unfinished: bool) -> pd.Series:
        return ~(screening["flagged"] & without_flagged) & (screening["finished"] | (not without_unfinished))

    choices = [included(exclude_flagged, exclude_unfinished)]
    for other in included(False, False), included(True, True):
        if not any(other.equals(kept) for kept in choices):
            choices.append(other)
    screening["included"] = choices[0]
    groups = _groups(participants, screening.loc[choices[0], "participant"], by) if by else {}
    return Results(
        outcome(choices[0], replace(options, bootstrap=bootstrap, participants=participants)),
        [outcome(kept, options) for kept in choices[1:]],
        screening,
        compare_panels({name: scores_of(people, options) for name, people in groups.items()}) if by else None,
    )


def screen_answers(
    answers: pd.DataFrame, participants: pd.DataFrame, screen: Callable[[pd.DataFrame], pd.DataFrame]
) -> pd.DataFrame:
    """What `screen` finds, with each person's questions, whether they finished, and failed checks."""
    screening = screen(answers).reset_index(drop=True)
    if "questions" not in screening:
        asked = answers.groupby("participant")["question"].nunique()
        screening.insert(1, "questions", screening["participant"].map(asked))
    unfinished = participants.loc[~participants["finished"].astype(bool), "participant"]
    screening.insert(2, "finished", ~screening["participant"].isin(unfinished))
    if "screened" not in screening:
        screening["screened"] = True
    if "failed_checks" in participants:
        failed = (
            screening["participant"].map(participants.set_index("participant")["failed_checks"]).fillna("")
        )
        screening["reasons"] = (screening["reasons"] + " " + failed).str.strip()
        screening["flagged"] |= failed != ""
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


def _with_rates(scores: Scores, metrics: pd.DataFrame) -> Scores:
    keys = ["source", "condition"]
    known = scores.scores[keys].merge(metrics.reindex(columns=[*keys, "codec", "bpp"]), how="left")
    codec = known["codec"].where(known["codec"].notna() & (known["codec"] != ""), known["condition"])
    after = list(scores.scores).index("condition") + 1
    scores.scores.insert(after, "codec", codec.astype(str))
    scores.scores.insert(after + 1, "bpp", known["bpp"].astype(float))
    return scores


def _groups(participants: pd.DataFrame, included: pd.Series, by: str) -> dict[str, pd.Series]:
    people = participants[participants["participant"].isin(included)]
    groups = {
        str(name): own["participant"] for name, own in people.groupby(by) if name != "" and len(own) > 1
    }
    if not 2 <= len(groups) <= limits.COMPARED_PANELS:
        raise PointjuryError(
            f"By {by.removeprefix('about_')}, the number of groups of two people or more is {len(groups)}. "
            f"A comparison takes 2 to {limits.COMPARED_PANELS}, so choose another question."
        )
    return groups


def _label(screening: pd.DataFrame, kept: pd.Series) -> str:
    doubts = {"flagged": screening["flagged"], "unfinished": ~screening["finished"]}
    gone = [name for name, who in doubts.items() if who.any() and not (who & kept).any()]
    return f"without {' and '.join(gone)} participants" if gone else "everyone"
