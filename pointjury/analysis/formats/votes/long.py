"""Tables with one row per vote."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pointjury.analysis.formats import common
from pointjury.analysis.formats.votes.roles import Roles, check_count, check_repeats, column_names, row_labels
from pointjury.errors import PointjuryError
from pointjury.tables import Table


def read_long(table: Table, roles: Roles, vote: int) -> tuple[pd.DataFrame, list[str]]:
    notes = [f"Read as one row per vote, with the vote under '{table.header[vote]}'."]
    if table.has("repeat", "shown_position") and (repeated := common.truths(table, "repeat")).any():
        table = table.keep(np.flatnonzero(repeated == 0))
        notes.append("A study's repeated questions serve screening, and were left out.")
    if not roles.condition and roles.source is not None:
        roles = replace(roles, source=None, condition=[roles.source])
    if not roles.condition:
        raise PointjuryError(f"{table.path} has no column that names the stimuli. Name it with --condition.")
    check_count(table, len(table))
    frame = row_labels(table, roles)
    if roles.participant is not None and frame["participant"].nunique() == len(table) > 2:
        roles = replace(roles, participant=None)  # It only numbers the votes.
        del frame["participant"]
    unused = [i for i, name in enumerate(table.header) if name and i not in {vote, *roles.used}]
    notes.append(f"The stimuli are named by {column_names(table, [roles.source, *roles.condition])}.")
    if roles.participant is None:
        notes.append("No column names the raters, so every vote counts as another person's.")
    else:
        notes.append(f"{column_names(table, [roles.participant])} names who voted.")
        check_repeats(table, frame, unused)
    if unused:
        notes.append(f"Not used: {column_names(table, unused)}.")
    return frame.assign(rating=np.array(table.numbers(vote))), notes
