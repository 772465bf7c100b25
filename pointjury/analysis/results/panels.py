"""Whether different panels agree: groups of participants, labs, or two studies of the same stimuli."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from pointjury.analysis.correlation.coefficients import pearson, spearman
from pointjury.analysis.rankings import REFERENCE
from pointjury.analysis.results.scores import PLACE, Scores, half_widths
from pointjury.analysis.scores.intervals import ALPHA, t_quantile, t_test
from pointjury.analysis.scores.pairwise import holm_of

SIDES = ["first", "second"]
_KEYS = ["criterion", "source", "condition"]
_AGREEMENT = [*SIDES, "criterion", "stimuli", "pearson_within", "spearman_within", "pearson", "spearman"]
_DIFFERENCES = [*SIDES, *PLACE, "condition", "difference", "se", "p", "p_corrected", "significant"]


@dataclass
class Panels:
    """Each two panels, `first` and `second`, on the stimuli that both scored.

    points: one row per stimulus. criterion, source, condition, first_estimate and second_estimate, and
        first_score and second_score, which can be pooled over sources.
    agreement: one row per criterion. stimuli, pearson_within and spearman_within (means over sources), and
        pearson and spearman of the pooled scores. Hidden references are left out.
    differences: one row per criterion, group and condition, if both panels used one unit on the same
        stimuli. difference (first less second), se, p, p_corrected (Holm, over the group) and significant.
    """

    scores: dict[str, Scores]
    points: pd.DataFrame
    agreement: pd.DataFrame
    differences: pd.DataFrame


def compare_panels(panels: Mapping[str, Scores]) -> Panels:
    """Compare the Scores of two or more panels, by name. The tests take the panels to share nobody."""
    points, agreement, differences = [], [], []
    for one, other in combinations(panels, 2):
        names = dict(zip(SIDES, (one, other), strict=True))
        both = _common(panels[one], panels[other])
        points.append(both.assign(**names))
        for criterion, own in both[both["condition"] != REFERENCE].groupby("criterion"):
            agreement.append((one, other, criterion, len(own), *_correlations(own)))
        if panels[one].unit == panels[other].unit:
            differences.append(_differences(panels[one], panels[other]).assign(**names))
    return Panels(
        dict(panels),
        pd.concat(points, ignore_index=True),
        pd.DataFrame(agreement, columns=_AGREEMENT),
        (pd.concat(differences, ignore_index=True) if differences else pd.DataFrame()).reindex(
            columns=_DIFFERENCES
        ),
    )


def _common(first: Scores, second: Scores) -> pd.DataFrame:
    """Criterion by criterion or, where they share none (as ACR and DSIS do not), each against each."""
    one, other = _estimates(first, "first"), _estimates(second, "second")
    if set(one["criterion"].unique()) & set(other["criterion"].unique()):
        return one.merge(other)
    both = one.merge(other, on=["source", "condition"], suffixes=("", "_other"))
    return both.assign(criterion=both["criterion"] + " against " + both.pop("criterion_other"))


def _estimates(scores: Scores, side: str) -> pd.DataFrame:
    names = {scores.unit.column: f"{side}_estimate", "score": f"{side}_score", "scale": f"{side}_scale"}
    return scores.scores.dropna(subset=scores.unit.column)[[*_KEYS, *names]].rename(columns=names)


def _correlations(points: pd.DataFrame) -> list[float]:
    scales = [own for _, own in points.groupby(["source", "first_scale", "second_scale"])]
    within = [
        pd.Series(
            [of(own["first_estimate"].to_numpy(), own["second_estimate"].to_numpy()) for own in scales]
        ).mean()
        for of in (pearson, spearman)
    ]
    pooled = points[["first_score", "second_score"]].dropna().to_numpy().T
    return [*within, pearson(*pooled), spearman(*pooled)]


def _differences(first: Scores, second: Scores) -> pd.DataFrame:
    """Welch's t test of each condition's group score."""
    both = _group_errors(first).merge(_group_errors(second), on=[*PLACE, "condition", "stimuli"])
    variances = both[["error_x", "error_y"]].to_numpy(float) ** 2
    people = both[["participants_x", "participants_y"]].to_numpy(float)
    total = np.maximum(variances.sum(axis=1), 1e-24)
    degrees = total**2 / np.maximum((variances**2 / np.maximum(people - 1, 1)).sum(axis=1), 1e-48)
    both["difference"], both["se"] = both["estimate_x"] - both["estimate_y"], np.sqrt(total)
    both["p"] = t_test((both["difference"] / both["se"]).to_numpy(float), degrees)
    both["p_corrected"] = both.groupby(PLACE)["p"].transform(holm_of)
    return both.assign(significant=both["p_corrected"] < ALPHA)


def _group_errors(scores: Scores) -> pd.DataFrame:
    """Group scores with the errors that their intervals imply, and a key of the stimuli that they rest on."""
    scored = scores.scores.dropna(subset=scores.unit.column)
    stimuli = (
        (scored["source"] + "\n" + scored["condition"]).groupby([scored[key] for key in PLACE]).agg(frozenset)
    )
    table = scores.group_scores.merge(scores.group_fits[[*PLACE, "participants"]])
    table = table.join(stimuli.rename("stimuli"), on=PLACE).dropna(subset=scores.unit.column)
    error = half_widths(table, scores.unit.column) / t_quantile(table["participants"].to_numpy(float) - 1)
    table = table.assign(estimate=table[scores.unit.column], error=error)
    return table[[*PLACE, "condition", "stimuli", "participants", "estimate", "error"]]
