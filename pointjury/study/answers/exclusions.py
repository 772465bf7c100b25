"""Leaving a named participant out of the analysis. Their answers stay, so it can be undone."""

from os import PathLike

from pointjury.errors import PointjuryError
from pointjury.study.answers.database import opened, writing
from pointjury.study.answers.schema import participant_number
from pointjury.study.folder import find_study


def set_exclusion(folder: str | PathLike[str], participant: str, reason: str | None) -> None:
    """Leave out the participant with this name, such as p0003, or take them back if `reason` is None."""
    study = find_study(folder)
    with opened(study) as db, writing(db):
        changed = db.execute(
            "UPDATE participants SET excluded = ? WHERE id = ?", [reason, participant_number(participant)]
        )
        if not changed.rowcount:
            raise PointjuryError(f"{study.root} has no participant '{participant}'.")
