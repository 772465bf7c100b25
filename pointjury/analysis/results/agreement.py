"""How well each metric agrees with a study's Scores."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pointjury.analysis.correlation import Protocol, correlate
from pointjury.analysis.correlation.krasula import LabelledPairs
from pointjury.analysis.rankings import REFERENCE
from pointjury.analysis.results.scores import PLACE, STIMULUS, Scores, half_widths
from pointjury.analysis.scores.intervals import ALPHA
from pointjury.analysis.scores.pairwise import benjamini_hochberg

COEFFICIENTS = {
    "pearson_within": "PLCC within sources",
    "spearman_within": "SROCC within sources",
    "spearman": "SROCC",
}


def correlate_scores(
    scores: Scores, metrics: pd.DataFrame, directions: Mapping[str, bool | None], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """An Outcome's correlations, comparisons and points."""
    stimuli = scores.scores[scores.scores["condition"] != REFERENCE].reset_index(drop=True)
    names = list(directions)
    values = stimuli[["source", "condition"]].merge(metrics, how="left")[names].astype(float)
    # A user's metric may have any name, so the other columns get names that no table would use.
    table = values.copy()
    table[" score"], table[" half-width"] = stimuli["score"], _score_half_widths(scores, stimuli)
    table[" scale"] = stimuli.groupby(["criterion", "source", "scale"]).ngroup()
    table[" place"] = stimuli.groupby(PLACE, sort=False).ngroup()
    found = correlate(
        table,
        " score",
        names,
        source=" scale",
        by=" place",
        directions=directions,
        half_width=" half-width",
        pairs=_labelled_pairs(scores, stimuli),
        protocol=Protocol(outliers="p1401"),
        seed=seed,
    )
    labels = stimuli[PLACE].drop_duplicates(ignore_index=True)
    correlations, comparisons = (
        labels.join(part.set_index("group"), how="inner").reset_index(drop=True)
        for part in (found.table, found.comparisons)
    )
    points = stimuli.loc[np.tile(stimuli.index, len(names)), [*STIMULUS, scores.unit.column, "score"]]
    points.insert(len(STIMULUS), "metric", np.repeat(names, len(stimuli)))
    points.insert(len(STIMULUS) + 1, "value", values.to_numpy().ravel("F"))
    points["mapped"] = found.mapped.to_numpy().ravel("F")
    return _with_ceiling(correlations, scores.fits), comparisons, points.reset_index(drop=True)


def rank_metrics(correlations: pd.DataFrame, *, shared_scale: bool) -> pd.DataFrame:
    """One analysis's correlations, best first, without the metrics that have no values.

    New columns: `coefficient`, the one to quote; its value `r`, with r_low, r_high and r_p; `agreement`,
    which is r turned so that the right direction is positive; `r_corrected`, its p-value corrected for the
    number of metrics; and `agrees`. A metric that covers fewer stimuli had another task, and comes after.
    """
    rows = correlations[correlations["n"] > 0]
    # Pearson must leave out a lossless codec's infinite PSNR, and would compare metrics on unlike stimuli.
    within = "spearman_within" if (rows["n_finite"] < rows["n"]).any() else "pearson_within"
    key = "spearman" if shared_scale else within
    rows = rows.assign(**{f"r{end}": rows[key + end].astype(float) for end in ("", "_low", "_high", "_p")})
    sign = np.where(rows["higher_is_better"].astype(bool), 1.0, -1.0)
    corrected = benjamini_hochberg(rows["r_p"])
    rows = rows.assign(coefficient=key, sign=sign, agreement=sign * rows["r"], r_corrected=corrected)
    rows["agrees"] = (rows["agreement"] > 0) & (rows["r_corrected"] < ALPHA)
    coverage = rows["n"] if shared_scale else rows["n"] * rows["sources"]
    return rows.iloc[np.lexsort((-rows["agreement"], -coverage.to_numpy(float), rows["agreement"].isna()))]


def _score_half_widths(scores: Scores, stimuli: pd.DataFrame) -> pd.Series:
    """Of each `score`'s interval."""
    estimate = stimuli[scores.unit.column]
    if "dmos" in stimuli:
        return stimuli["dmos_high"] - stimuli["dmos"]
    widths = half_widths(stimuli, scores.unit.column)
    if scores.shared_scale:
        return widths
    spread = estimate.groupby([stimuli[key] for key in ("criterion", "source", "scale")])
    return widths / (spread.transform("max") - spread.transform("min"))


def _labelled_pairs(scores: Scores, stimuli: pd.DataFrame) -> LabelledPairs:
    once = (scores.pairs["winner"] < scores.pairs["loser"]).to_numpy() & ~np.isnan(scores.pair_labels)
    index = pd.MultiIndex.from_frame(stimuli[["criterion", "source", "condition"]])
    first, second = (
        index.get_indexer(pd.MultiIndex.from_frame(scores.pairs.loc[once, ["criterion", "source", side]]))
        for side in ("winner", "loser")
    )
    kept = (first >= 0) & (second >= 0)
    return first[kept], second[kept], scores.pair_labels[once][kept].astype(np.int64)


def _with_ceiling(correlations: pd.DataFrame, fits: pd.DataFrame) -> pd.DataFrame:
    table = correlations.join(fits.groupby(PLACE)["ceiling"].mean(), on=PLACE)
    table.insert(list(table).index("pearson"), "ceiling", table.pop("ceiling"))
    lacking = table["ceiling"].isna() & (table["n"] > 0)
    reason = " The ceiling needs more participants who saw differences."
    table.loc[lacking, "note"] = [(note + reason).strip() for note in table.loc[lacking, "note"]]
    return table
