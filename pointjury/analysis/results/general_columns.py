"""The columns that a group's tables have beyond a source's, whatever the method."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointjury.analysis.rankings import REFERENCE
from pointjury.analysis.scores import off_diagonal
from pointjury.analysis.scores.groups import FEWEST_SOURCES, TOO_FEW, General

Columns = dict[str, Any]


def add_general(
    fit: Columns, items: Columns, pairs: Columns, estimates: NDArray, general: General | None
) -> None:
    """Add what allows for variation between sources to one scale's columns, and to the group's `fit`."""
    fit.setdefault("general_winner", "")
    if general is None:
        items |= {"sources": 0, "general_low": np.nan, "general_high": np.nan}
        pairs |= {"sources": 0, "general_p": np.nan, "general_p_corrected": np.nan}
        pairs["general_significant"] = False
        return
    items["sources"] = np.diag(general.shared)
    items["general_low"] = np.minimum(items["low"], estimates - general.half_width)
    items["general_high"] = np.maximum(items["high"], estimates + general.half_width)
    lacking = np.where(np.isnan(items["general_low"]), f" {TOO_FEW}", "")
    items["note"] = np.char.strip(np.char.add(items["note"], lacking))
    matrices = general.shared, general.p, general.corrected, general.beats
    names = "sources", "general_p", "general_p_corrected", "general_significant"
    pairs |= dict(zip(names, map(off_diagonal, matrices), strict=True))

    notes = [TOO_FEW] if fit["sources"] < FEWEST_SOURCES else []
    won = (pairs["winner"] == fit["winner"]) & (pairs["loser"] != REFERENCE)
    if (strangers := pairs["loser"][won & (pairs["sources"] == 0)]).size:
        notes.append(f"No source has both {fit['winner']} and {strangers[0]}, so there is no winner.")
        fit["winner"] = ""
    elif won.any() and pairs["general_significant"][won].all():
        fit["general_winner"] = fit["winner"]
    fit["note"] = " ".join([fit["note"], *(note for note in notes if note not in fit["note"])]).strip()
