"""The tables that the analysis of a study gives. docs/statistics.md explains each number.

Every table has all of its columns even when it has no rows. An undefined number is NaN and the
row's `note` says why, in sentences; otherwise `note` is "". Intervals are 95%.
"""

from dataclasses import dataclass

import pandas as pd


@dataclass
class Outcome:
    """What one set of participants says.

    fits: a row a criterion and source, answered or not. criterion, group, source, participants,
        rankings, log_likelihood, kendall_w, kendall_w_p, leader (the highest score), winner ("" unless
        the corrected tests put the leader above every other condition; the hidden reference is neither),
        note.
    scores: a row a criterion and stimulus, hidden reference included. criterion, group, source,
        condition, scale (1, 2, ...: only rows of one scale can be compared), rankings, log_worth, worth,
        score, se, quasi_se, low, high, bound, note. `bound` is "lower" where the condition never lost
        (high is inf), "upper" where it never won (low is -inf), else "".
    pairs: the winner matrix and its tests, a row an ordered pair. criterion, group, source, winner,
        loser, wins, losses, ties, n, share ((wins + ties / 2) / n), difference (in log-worth), p,
        p_corrected (Holm), significant (the winner is better, at a corrected 5%), test ("Wald" or
        "sign"), sign_p (the exact test of the counts alone).
    group_fits, group_scores, group_pairs: the same without `source`, for a group's pooled rankings.
        Their low, high, p and winner hold on these sources only. They add what allows for variation
        between sources: sources and general_winner; general_low and general_high; general_p,
        general_p_corrected and general_significant. A group's kendall_w is the mean of its sources'.
    correlations: a row a criterion, group and metric. criterion, group, metric, higher_is_better,
        n, n_finite, n_missing, sources;
        the headline: pearson_within and spearman_within, each with _p, _low and _high; ceiling (the
        pearson_within that a perfect metric could reach, unsigned);
        pooled as in the thesis, on `score`: pearson, spearman and kendall, each with _p, _low and _high;
        pearson_mapped, spearman_mapped, rmse, outlier_ratio, and map_start, map_end, map_centre and
        map_slope, the arguments of `mapping.logistic`;
        Krasula's auc_different, auc_better, correct_share, pairs_different and pairs_similar; note.
    comparisons: a row a pair of metrics, the better one first. criterion, group, better, worse,
        difference, n, test, p, p_corrected (Benjamini-Hochberg), significant, note.
    points: what was correlated, a row a criterion, stimulus and metric. criterion, group, source,
        condition, metric, value, log_worth, score, mapped. The hidden reference is left out.
    """

    label: str  # Such as "everyone" or "without flagged and unfinished participants".
    participants: int
    fits: pd.DataFrame
    scores: pd.DataFrame
    pairs: pd.DataFrame
    group_fits: pd.DataFrame
    group_scores: pd.DataFrame
    group_pairs: pd.DataFrame
    correlations: pd.DataFrame
    comparisons: pd.DataFrame
    points: pd.DataFrame


@dataclass
class Results:
    """Every number of a study's report.

    screening: a row a participant. participant, questions, finished, median_seconds, shown_order_share,
        agreement, repeat_agreement, reference_low_share, flagged, reasons (sentences), included (in the
        headline).
    effects: a row each for "position" and "device". effect, estimate, low, high, p, participants,
        significant, finding (a sentence, also where there is no test).
    """

    headline: Outcome
    alternatives: list[Outcome]  # The other way round, with no bootstrap. Empty if nobody would differ.
    screening: pd.DataFrame
    effects: pd.DataFrame
