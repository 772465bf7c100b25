"""Quick scores for the dashboard, as plain values."""

import math
from os import PathLike
from typing import Any

from pointjury.analysis.rankings import first_answers, rankings_from_answers
from pointjury.analysis.scores import score_rankings
from pointjury.study.answers import read_answers
from pointjury.study.config.study_toml import read_config
from pointjury.study.folder import find_study


def live_scores(folder: str | PathLike[str], *, simulated: bool = False) -> list[dict[str, Any]]:
    """A fit for each criterion and source, best first, of everyone's answers and without resampling.

    An end of an interval is None where there is none. `reach` is the largest distance from zero.
    """
    prior = read_config(find_study(folder)).analysis.prior
    answers = first_answers(read_answers(folder, simulated=simulated)).dropna(subset="rank")
    fits = []
    for (criterion, source), rows in answers.groupby(["criterion", "source"]):
        for scale in score_rankings(rankings_from_answers(rows, str(source)), prior=prior):
            items = scale.items.dropna(subset="log_worth").sort_values("log_worth", ascending=False)
            scores = [
                {"condition": row["item"]} | {key: _finite(row[key]) for key in ("log_worth", "low", "high")}
                for row in items.to_dict("records")
            ]
            numbers = [abs(value) for score in scores for value in score.values() if isinstance(value, float)]
            fit = {"criterion": criterion, "source": scale.name, "rankings": scale.rankings, "scores": scores}
            fits.append(fit | {"reach": max(numbers, default=0), "problem": "" if scores else scale.notes[0]})
    return fits


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
