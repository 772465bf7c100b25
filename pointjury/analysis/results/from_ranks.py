"""Scores from rankings and pairs: a Plackett-Luce fit of each source, and one pooled over each group."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pointjury.analysis.rankings import REFERENCE, Rankings, first_answers, rankings_from_answers
from pointjury.analysis.results.general_columns import add_general
from pointjury.analysis.results.scores import PLACE, Part, Scores, ScoringOptions, Unit, merge_equal, stack
from pointjury.analysis.scores import Scale, score_rankings
from pointjury.analysis.scores.groups import generalise_fit
from pointjury.analysis.scores.pairwise import pair_labels
from pointjury.analysis.scores.plackett_luce import NoEstimate
from pointjury.analysis.scores.reliability import split_half_ceiling
from pointjury.analysis.scores.thurstone import fit_jod
from pointjury.analysis.screening.effects import NO_EFFECTS, measure_effects
from pointjury.kernels import CORES
from pointjury.parallel import parallel_map
from pointjury.progress import progress_bar

_MOST_THREADS = 4  # Only the likelihood's kernel runs outside Python's lock.
_FEWEST_TO_FORK = 2000  # Cards.
_MEANING = (
    "A score is a Plackett-Luce log-worth, centred on zero. A lead of 1.1 means being preferred three times "
    "in four, ties aside. Scores can be compared within a source or within a group, never between them."
)
_JOD = " On the JOD scale, a lead of 1 means being preferred three times in four."


@dataclass
class _Job:
    labels: dict[str, str]  # criterion, group and, for a source, source.
    rankings: Rankings


def scores_from_ranks(answers: pd.DataFrame, options: ScoringOptions, *, jod: bool = False) -> Scores:
    """Score a table with one row per card: participant, criterion, source, condition, question and rank.

    Beyond the columns of every Scores, the scores have rankings, worth and quasi_se; the fits have
    log_likelihood, kendall_w (for a group, the mean of its sources') and kendall_w_p; and the pairs have
    test ("Wald" or "sign") and sign_p, the exact test of the counts alone. `jod` is for a study of pairs,
    and adds jod, jod_low and jod_high.
    """
    panel = pd.Index(sorted(answers["participant"].unique()))
    groups, sources = [], []
    for labels, stimuli, own in options.groups(first_answers(answers)):
        pooled = rankings_from_answers(own, "/".join(labels.values()), stimuli["condition"].unique())
        if not options.quick:
            groups.append(_Job(labels, pooled))
        rows_of = pd.DataFrame({"source": pooled.sources}).groupby("source").indices
        for source, conditions in stimuli.groupby("source")["condition"]:
            rankings = pooled.select(np.asarray(rows_of.get(source, []), int), conditions.tolist())
            sources.append(_Job(labels | {"source": str(source)}, rankings))

    def score(job: _Job) -> tuple[Part, list[sparse.csc_array]]:
        return _score(job, options, panel, jod)

    *jobs, last = groups + sources
    done, last_done = [], score(last)  # This loads the compiled likelihood, once for every worker.
    fork, people = len(answers) >= _FEWEST_TO_FORK, options.participants
    with (
        parallel_map(score, jobs, fork=fork, threads=min(CORES, _MOST_THREADS)) as results,
        progress_bar("Scoring" if options.progress else "", len(jobs)) as advance,
    ):
        effects = NO_EFFECTS if people is None else measure_effects(answers, people, seed=options.seed)
        for result in results:
            done.append(result)
            advance()
    done.append(last_done)
    parts = [part for part, _ in done]
    fits, scores, pairs = stack(parts[len(groups) :])
    group_fits, group_scores, group_pairs = stack(parts[: len(groups)])
    if groups:
        concordance = fits.groupby(PLACE)["kendall_w"].mean()
        group_fits = group_fits.assign(
            kendall_w=group_fits[PLACE].join(concordance, on=PLACE)["kendall_w"], kendall_w_p=np.nan
        )
    meaning, answer = (_MEANING + _JOD, "comparison") if jod else (_MEANING, "ranking")
    return Scores(
        unit=Unit("log_worth", "log-worth", meaning, answer, "rankings"),
        shared_scale=False,
        description=_describe(options, jod),
        fits=fits,
        scores=scores.assign(log_worth=merge_equal(scores["log_worth"]), score=merge_equal(scores["score"])),
        pairs=pairs,
        group_fits=group_fits,
        group_scores=group_scores,
        group_pairs=group_pairs,
        influence=sparse.hstack([block for _, blocks in done for block in blocks], format="csc"),
        # One vote per person and no model, so that no metric is judged on a pair that nobody saw.
        pair_labels=pair_labels(pairs["wins"] - pairs["losses"], pairs["sign_p"]),
        effects=effects,
        distribution=None,
    )


def _score(
    job: _Job, options: ScoringOptions, panel: pd.Index, jod: bool
) -> tuple[Part, list[sparse.csc_array]]:
    """The rows of one source or group and, for a source, the columns of the influence."""
    scales = score_rankings(job.rankings, prior=options.prior, bootstrap=options.bootstrap, seed=options.seed)
    part = Part(job.labels | _summary(job.rankings, scales), [], [])
    for number, scale in enumerate(scales, 1):
        columns = scale.item_columns | (_jod(scale, options.prior) if jod else {})
        part.scores.append(job.labels | {"condition": columns.pop("item"), "scale": number} | columns)
        part.pairs.append(job.labels | scale.pair_columns)
    if "source" in job.labels:
        fits = [scale.fit for scale in scales if scale.fit and not options.quick]
        ceilings = [split_half_ceiling(fit, options.seed) for fit in fits]
        part.fit["ceiling"] = pd.Series(ceilings, dtype=float).mean()
        return part, [_influence(scale, panel) for scale in scales]
    part.fit["sources"] = len(np.unique(np.asarray(job.rankings.sources)))
    for scale, items, pairs in zip(scales, part.scores, part.pairs, strict=True):
        general = generalise_fit(scale.fit, scale.tests) if scale.fit and scale.tests else None
        add_general(part.fit, items, pairs, items["log_worth"], general)
    return part, []


def _summary(rankings: Rankings, scales: list[Scale]) -> dict[str, Any]:
    """With several scales, no condition can be said to lead the others."""
    first = scales[0]
    rivals = [scale for scale in scales if set(scale.item_columns["item"]) != {REFERENCE}]
    answered = [scale for scale in scales if scale.rankings or scale is first]
    notes = [note for scale in answered for note in scale.notes]
    if first.rankings and not scales[-1].rankings:
        notes.append(f"Nobody compared {', '.join(scales[-1].item_columns['item'])} with anything.")
    whole = len(rivals) == 1
    return {
        "participants": len(np.unique(np.asarray(rankings.participants))),
        "rankings": len(rankings),
        "log_likelihood": sum(scale.log_likelihood for scale in answered),
        "kendall_w": first.kendall_w if whole else np.nan,
        "kendall_w_p": first.kendall_w_p if whole else np.nan,
        "leader": first.leader if whole else "",
        "winner": first.winner if whole else "",
        "note": " ".join(dict.fromkeys(notes)),
    }


def _jod(scale: Scale, prior: float) -> dict[str, Any]:
    blank = dict.fromkeys(["jod", "jod_low", "jod_high"], np.nan)
    if scale.fit is None:
        return blank
    try:
        scaled = fit_jod(scale.fit.rankings, prior=prior)
    except NoEstimate as refusal:
        return blank | {"note": np.char.strip(np.char.add(scale.item_columns["note"], f" {refusal.reason}"))}
    return {"jod": scaled.jod, "jod_low": scaled.low, "jod_high": scaled.high}


def _influence(scale: Scale, panel: pd.Index) -> sparse.csc_array:
    """The scale's columns. Everyone in the study has a row, so that sources are resampled together."""
    shape = len(panel), len(scale.item_columns["item"])
    if scale.fit is None or scale.participants < 2:
        return sparse.csc_array(shape)
    own = scale.fit.influence_of(*scale.fit.people)
    rows = panel.get_indexer(pd.Index(np.unique(np.asarray(scale.fit.rankings.participants))))
    return sparse.csc_array(
        (own.ravel(), (rows.repeat(shape[1]), np.tile(np.arange(shape[1]), len(rows)))), shape
    )


def _describe(options: ScoringOptions, jod: bool) -> str:
    prior = f"a prior of {options.prior:g} pseudo-comparisons per item" if options.prior else "no prior"
    intervals = "t intervals with variances clustered by participant"
    if options.bootstrap:
        intervals = (
            f"percentile intervals from {options.bootstrap:,} resamples of the participants (seed "
            f"{options.seed}), by one Newton step each in a large fit"
        )
    model = (
        "Comparisons were fitted with the Bradley-Terry model, with Davidson ties"
        if jod
        else "Rankings were fitted with the Plackett-Luce model, with Davidson-Luce ties"
    )
    text = (
        f"{model} and {prior}, for each criterion and source, and pooled for each group. Scores are "
        f"log-worths centred on zero. The 95% intervals are {intervals}, widened to the model's Wald "
        "interval where that is wider. Pairs of conditions were compared by Wald tests, with the model's "
        "errors and with errors clustered by participant, taking the larger p-value, or by the exact sign "
        "test where no chain of wins reversed their order."
    )
    if jod:
        text += " JOD scores come from Thurstone's case V model, in which a lead of 1 is a 75% preference."
    return text
