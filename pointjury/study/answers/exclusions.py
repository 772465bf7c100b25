"""Leaving a named participant out of the analysis. Their answers stay, so it can be undone."""

from collections.abc import Collection
from os import PathLike

import pandas as pd

from pointjury.errors import PointjuryError
from pointjury.study.answers.backup import last_number
from pointjury.study.answers.database import opened, snapshot, writing
from pointjury.study.answers.schema import participant_name, participant_number
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.folder import StudyFolder, find_study


def set_exclusion(folder: str | PathLike[str], participant: str, reason: str | None) -> None:
    """Leave out the participant with this name, such as p0003, or take them back if `reason` is None."""
    study = find_study(folder)
    with opened(study) as db, writing(db):
        changed = db.execute(
            "UPDATE participants SET excluded = ? WHERE id = ?", [reason, participant_number(participant)]
        )
        if not changed.rowcount:
            raise PointjuryError(f"{study.root} has no participant '{participant}'.")


def configured_exclusions(config: StudyConfig) -> dict[str, str]:
    """The reason for each participant whom study.toml leaves out, by name. It may be ""."""
    named = {}
    for entry in config.analysis.exclude:
        name, _, reason = (part.strip() for part in entry.partition(":"))
        number = participant_number(name)
        named[participant_name(number) if number else name] = reason
    return named


def all_exclusions(people: pd.DataFrame, config: StudyConfig) -> dict[str, str]:
    """Those of study.toml, of the dashboard and of the checks, among `read_participants`' people."""
    sent_away = ("Screened out: " + people["screened_out"]).where(people["answered"] > 0)
    stored = dict(people["excluded"].fillna(sent_away).set_axis(people["participant"]).dropna())
    names = set(people["participant"])
    typed = {
        name: reason or stored.get(name, "")
        for name, reason in configured_exclusions(config).items()
        if name in names
    }
    return dict(sorted((stored | typed).items()))


def without_excluded(answers: pd.DataFrame, excluded: Collection[str]) -> pd.DataFrame:
    """The answers of everyone else. Leaving out all who answered is refused."""
    kept = answers[~answers["participant"].isin(excluded)]
    if kept.empty and not answers.empty:
        raise PointjuryError("Everyone who answered is left out, by name or by a check. Take someone back.")
    return kept


def refuse_mistyped_exclusions(study: StudyFolder, people: pd.DataFrame, config: StudyConfig) -> None:
    """A name that was never given out is a mistake. One that was erased or archived since is not."""
    with snapshot(study) as db:
        last = last_number(db)
    for name in sorted(configured_exclusions(config).keys() - set(people["participant"])):
        number = participant_number(name)
        if not number or number > last:
            raise PointjuryError(
                f"{study.config}: exclude names {name}, who did not take part. Correct or remove that."
            )
