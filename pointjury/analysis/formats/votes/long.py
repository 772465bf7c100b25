"""Tables with one row per vote."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from pointjury.analysis.formats import common
from pointjury.analysis.formats.votes.roles import (
    NOT_VOTES,
    Roles,
    column_names,
    row_labels,
)
from pointjury.errors import PointjuryError
from pointjury.tables import Table, name_key

_REPETITION = re.compile(r"rep(eat|etition)?|run|round|block|presentation")


def read_long(table: Table, roles: Roles, vote: int) -> tuple[pd.DataFrame, list[str]]:
    notes = [f"Read as one row per vote, with the vote under '{table.header[vote]}'."]
    if table.has("repeat", "shown_position") and (repeated := common.truths(table, "repeat")).any():
        table = table.keep(np.flatnonzero(repeated == 0))
        notes.append("A study's repeated questions serve screening, and were left out.")
    if not roles.condition and roles.source is not None:
        roles = replace(roles, source=None, condition=[roles.source])
    if not roles.condition:
        raise PointjuryError(f"{table.path} has no column that names the stimuli. Name it with --condition.")
    if roles.participant is not None and len(set(table.text(roles.participant))) == len(table) > 2:
        roles = replace(roles, participant=None)  # It only numbers the votes.
    frame = pd.DataFrame(row_labels(table, roles), dtype=object)
    unused = [i for i, name in enumerate(table.header) if name and i not in {vote, *roles.used}]
    notes.append(f"The stimuli are named by {column_names(table, [roles.source, *roles.condition])}.")
    if roles.participant is None:
        notes.append("No column names the raters, so every vote counts as another person's.")
    else:
        notes.append(f"{column_names(table, [roles.participant])} names who voted.")
        _check_repeats(table, frame, unused)
    if unused:
        notes.append(f"Not used: {column_names(table, unused)}.")
    return frame.assign(rating=table.numbers(vote)), notes


def _check_repeats(table: Table, labels: pd.DataFrame, unused: list[int]) -> None:
    """Refuse to pool, as repeats, votes that another column may assign to different stimuli."""
    keys = {i: name_key(table.header[i]) for i in unused}
    doubtful = [i for i, key in keys.items() if not (NOT_VOTES.fullmatch(key) or _REPETITION.fullmatch(key))]
    if not doubtful or labels.duplicated().mean() < 0.25:
        return
    for column in doubtful:
        cells = table.text(column)
        if 2 * len(set(cells)) <= len(cells) and labels.assign(other=cells).duplicated().mean() < 0.05:
            raise PointjuryError(
                f"{table.path}: a person's votes on one stimulus differ in '{table.header[column]}'. If it "
                "tells stimuli apart, use --condition A,B. If it counts repeats, call it 'repetition'."
            )
