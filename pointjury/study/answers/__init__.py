"""The answers as tables. Everything comes from answers.db, so nothing here needs the build."""

import json
from collections.abc import Collection
from itertools import chain
from os import PathLike

import numpy as np
import pandas as pd
from sqlite_utils import Database

from pointjury.errors import PointjuryError
from pointjury.files import shell_word
from pointjury.study.answers.database import snapshot
from pointjury.study.answers.observations import NUMBERS, STRUCTURES
from pointjury.study.answers.protocol import Protocol, read_protocols
from pointjury.study.answers.schema import participant_name
from pointjury.study.checks import failures
from pointjury.study.folder import StudyFolder
from pointjury.study.methods.base import response_column

PARTICIPANT_TYPES = (
    {"finished": "bool"}
    | dict.fromkeys(("minutes", "joined_at", "finished_at"), "float")
    | dict.fromkeys(("device", "panel_id", "excluded", "screened_out"), "str")
    | dict.fromkeys(("answered", "questions", "seat", "protocol"), "int")
)


def read_answers(folder: str | PathLike[str], *, simulated: bool = False, role: str = "test") -> pd.DataFrame:
    """One row per card, in the order asked and shown. docs/answers.md describes the columns.

    `simulated` gives the simulated answers in place of the real ones. Another `role`, such as "training",
    gives those answers that are never scored.
    """
    with snapshot(StudyFolder(folder)) as db:
        return _answers(db, simulated, role)


def read_participants(folder: str | PathLike[str], *, simulated: bool = False) -> pd.DataFrame:
    """A row for everyone who consented, with or without answers. docs/answers.md describes the columns."""
    with snapshot(StudyFolder(folder)) as db:
        return _participants(db, simulated)


def read_answers_and_participants(
    folder: str | PathLike[str], *, simulated: bool = False, sources: Collection[str] | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables as they were at one moment, so that they agree while the study is served.

    With `sources`, only the answers about those are read.
    """
    with snapshot(StudyFolder(folder)) as db:
        return _answers(db, simulated, sources=sources), _participants(db, simulated)


def read_answered_protocols(folder: str | PathLike[str], *, simulated: bool = False) -> list[Protocol]:
    """The engine, consent text, settings and stimulus hashes that answers were given under, oldest first."""
    with snapshot(StudyFolder(folder)) as db:
        return list(read_protocols(db, f"simulated = {simulated:d} AND answered > 0").values())


def no_answers(study: StudyFolder, simulated: bool) -> PointjuryError:
    """The error for a study without real answers, or without simulated ones."""
    if simulated:
        return PointjuryError(
            f"{study.root} has no simulated answers. "
            f"Run: pointjury simulate {shell_word(study.root)} --participants 47"
        )
    return PointjuryError(
        f"{study.root} has no real answers yet. Collect them with `pointjury serve`, or rehearse with "
        "`pointjury simulate` and then add --simulated here."
    )


def _answers(
    db: Database, simulated: bool, role: str = "test", sources: Collection[str] | None = None
) -> pd.DataFrame:
    chosen = "" if sources is None else "AND source IN (SELECT value FROM json_each(:sources))"
    pages = pd.read_sql_query(
        "SELECT participant, criterion, source, number AS question, repeat, kind, conditions, response, "
        f"answered_at, input, {', '.join(NUMBERS)}, details, observations FROM participants "
        "JOIN answers ON id = answers.participant JOIN questions USING (participant, number) "
        f"WHERE simulated = :simulated AND role = :role {chosen} ORDER BY abs(id), number",
        db.conn,
        params={"simulated": simulated, "role": role, "sources": json.dumps(list(sources or []))},
        dtype={"question": int, "repeat": bool}
        | dict.fromkeys(("answered_at", *NUMBERS), float)
        | dict.fromkeys(("criterion", "source", "kind", "input"), "str"),
    )
    pages["participant"] = _names(pages["participant"])
    pages["answered_at"] = _times(pages["answered_at"])
    pages = pages.join([pd.DataFrame(_parsed(pages.pop(column))) for column in ("details", "observations")])
    conditions, responses = (_parsed(pages.pop(column)) for column in ("conditions", "response"))
    sizes = np.array([len(shown) for shown in conditions], dtype=int)
    cards = pages.take(np.repeat(np.arange(len(pages)), sizes)).reset_index(drop=True)
    cards["condition"] = pd.Series(list(chain.from_iterable(conditions)), dtype=str)
    cards["shown_position"] = np.arange(len(cards)) - np.repeat(np.cumsum(sizes) - sizes, sizes) + 1
    for name in cards.columns.intersection(STRUCTURES):  # Too long to repeat for every card.
        cards[name] = cards[name].where(cards["shown_position"] == 1)
    column = response_column(cards["kind"].iloc[0] if len(cards) else "rank")  # A study has one method.
    cards[column] = np.array(list(chain.from_iterable(responses)), dtype=None if len(cards) else int)
    first = ["participant", "criterion", "source", "condition", column, "shown_position", "seconds"]
    return cards[first + [column for column in cards if column not in first]]


def _participants(db: Database, simulated: bool) -> pd.DataFrame:
    people = pd.read_sql_query(
        "SELECT id AS participant, answered = total AS finished, device, "
        "CASE WHEN answered THEN (active_at - joined_at) / 60 END AS minutes, panel_id, answered, "
        "total AS questions, seat, protocol, joined_at, finished_at, excluded, screened_out, about, checks "
        "FROM participants WHERE simulated = ? ORDER BY abs(id)",
        db.conn,
        params=[simulated],
    ).astype(PARTICIPANT_TYPES)
    people["participant"] = _names(people["participant"])
    for column in ("joined_at", "finished_at"):
        people[column] = _times(people[column])
    results = _parsed(people.pop("checks"))
    if any(results):
        people["failed_checks"] = [f"Failed: {failed}." if (failed := failures(r)) else "" for r in results]
        people = people.join(pd.DataFrame(results).add_prefix("check_"))
    told = _parsed(people.pop("about"))
    protocols = read_protocols(db, f"simulated = {simulated:d}").values()
    for key in dict.fromkeys(key for protocol in protocols for key in protocol.demographics):
        people[f"about_{key}"] = pd.Series([about.get(key) for about in told], dtype="str")
    return people


def _parsed(column: pd.Series) -> list:
    """One call to the parser is several times quicker than one a row."""
    return json.loads(f"[{','.join(column.tolist())}]")


def _names(numbers: pd.Series) -> pd.Series:
    return numbers.map({number: participant_name(number) for number in set(numbers)}).astype(str)


def _times(seconds: pd.Series) -> pd.Series:
    return pd.to_datetime(seconds // 1, unit="s", utc=True).dt.as_unit("s")
