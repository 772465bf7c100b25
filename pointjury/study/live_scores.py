"""Quick scores and flags for the dashboard, as plain values that JSON can hold."""

import math
from collections.abc import Collection
from os import PathLike
from typing import Any

import pandas as pd

from pointjury.analysis.results import list_stimuli, screen_answers
from pointjury.analysis.results.scores import ScoringOptions
from pointjury.study.answers import read_answered_protocols, read_answers_and_participants
from pointjury.study.answers.exclusions import all_exclusions
from pointjury.study.config.study_toml import read_config
from pointjury.study.folder import find_study


def live_scores(
    folder: str | PathLike[str], *, simulated: bool = False, sources: Collection[str] | None = None
) -> list[dict[str, Any]]:
    """The scores of each criterion and source, best first, without resampling or people who are left out.

    Each entry has criterion, source, answers, unit, ends (of a bounded scale, or None), problem and scores:
    a list of condition, estimate, low and high. An end of an interval is None where there is none.
    """
    config = read_config(find_study(folder))
    answers, people = read_answers_and_participants(folder, simulated=simulated, sources=sources)
    answers = answers[~answers["participant"].isin(all_exclusions(people, config))]
    if answers.empty:
        return []
    stimuli = list_stimuli(answers, pd.DataFrame(columns=["source", "condition"]))
    options = ScoringOptions(
        stimuli, sorted(answers["criterion"].unique()), config.analysis.prior, quick=True
    )
    scores = read_answered_protocols(folder, simulated=simulated)[-1].method().score(answers, options)
    unit, fits, found = scores.unit, scores.fits.set_index(["criterion", "source"]).to_dict("index"), []
    for (criterion, source), rows in scores.scores.groupby(["criterion", "source"]):
        fit = fits[criterion, source]
        rows = rows.dropna(subset=unit.column).sort_values(unit.column, ascending=False)
        scales = [own for _, own in rows.groupby("scale")] or [rows]
        for number, own in enumerate(scales if fit[unit.count] else [], 1):
            values = [
                {"condition": condition, "estimate": estimate, "low": _finite(low), "high": _finite(high)}
                for condition, estimate, low, high in own[
                    ["condition", unit.column, "low", "high"]
                ].to_numpy()
            ]
            found.append(
                {
                    "criterion": criterion,
                    "source": source if len(scales) == 1 else f"{source} (scale {number} of {len(scales)})",
                    "answers": int(fit[unit.count]),
                    "unit": unit.name,
                    "ends": unit.ends and list(unit.ends),
                    "problem": "" if values else fit["note"],
                    "scores": values,
                }
            )
    return found


def live_flags(folder: str | PathLike[str], *, simulated: bool = False) -> dict[str, str]:
    """The reasons of everyone whom screening flags, by name. People who are left out are screened too."""
    answers, people = read_answers_and_participants(folder, simulated=simulated)
    if answers.empty:
        return {}
    method = read_answered_protocols(folder, simulated=simulated)[-1].method()
    screening = screen_answers(answers, people, method.screen)
    return dict(screening.loc[screening["flagged"], ["participant", "reasons"]].to_numpy())


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
