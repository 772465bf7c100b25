"""Who is where in a study, and how many answers each question has."""

import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from os import PathLike
from statistics import median

from sqlite_utils import Database

from pointjury.study.answers.database import snapshot
from pointjury.study.answers.schema import participant_name, participant_number
from pointjury.study.folder import StudyFolder


@dataclass(frozen=True)
class Person:
    name: str
    panel_id: str | None
    device: str
    state: str  # finished, active, left or screened
    answered: int
    total: int
    minutes: float  # From consent to the latest answer.
    idle_minutes: float
    excluded: str | None  # Why the dashboard left them out, if it did.
    screened_out: str | None  # The checks that they failed, if they were sent away.


@dataclass(frozen=True)
class AnswerCount:
    answers: int
    median_seconds: float | None


@dataclass(frozen=True)
class Participation:
    people: list[Person]  # The newest first.
    questions: dict[tuple[str, str], AnswerCount]  # By source and criterion, without repeated questions.

    @property
    def states(self) -> Counter[str]:
        return Counter(person.state for person in self.people)

    @property
    def answers(self) -> int:
        return sum(person.answered for person in self.people)

    @property
    def median_minutes(self) -> float | None:
        return _median([person.minutes for person in self.people if person.state == "finished"])

    def places(self, state: str) -> Counter[int]:
        """How many people in a state are at each question, counted from 1."""
        return Counter(person.answered + 1 for person in self.people if person.state == state)


def read_participation(
    folder: str | PathLike[str], idle_minutes: float, *, simulated: bool = False
) -> Participation:
    """Everyone's progress. Someone without an answer for `idle_minutes` has left."""
    with snapshot(StudyFolder(folder)) as db:
        people, times = _people(db, idle_minutes, simulated), defaultdict(list)
        for source, criterion, seconds in db.execute(
            "SELECT source, criterion, seconds FROM participants JOIN answers ON id = answers.participant "
            "JOIN questions USING (participant, number) WHERE simulated = ? AND NOT repeat AND role = 'test'",
            [simulated],
        ):
            times[source, criterion].append(seconds)
    return Participation(people, {key: AnswerCount(len(own), _median(own)) for key, own in times.items()})


def read_person(
    folder: str | PathLike[str], name: str, idle_minutes: float, *, simulated: bool
) -> Person | None:
    """The participant with this name, such as p0007, if there is one."""
    with snapshot(StudyFolder(folder)) as db:
        found = _people(db, idle_minutes, simulated, f"id = {participant_number(name) or 0:d}")
    return found[0] if found else None


def _people(db: Database, idle_minutes: float, simulated: bool, condition: str = "1") -> list[Person]:
    """Those who meet an SQL condition, the newest first."""
    rows = db.execute(
        "SELECT id, panel_id, device, CASE WHEN screened_out IS NOT NULL THEN 'screened' "
        "WHEN answered = total THEN 'finished' WHEN (:now - active_at) / 60 < :idle THEN 'active' "
        "ELSE 'left' END, answered, total, (active_at - joined_at) / 60, (:now - active_at) / 60, excluded, "
        f"screened_out FROM participants WHERE simulated = :simulated AND {condition} ORDER BY abs(id) DESC",
        {"now": time.time(), "idle": idle_minutes, "simulated": simulated},
    )
    return [Person(participant_name(number), *others) for number, *others in rows]


def answers_state(folder: str | PathLike[str], simulated: bool) -> tuple[float, ...] | None:
    """A value that changes whenever the answers or exclusions do. None if there are no answers."""
    with snapshot(StudyFolder(folder)) as db:
        state = db.execute(
            "SELECT total(answered), total(active_at), total(id), total(id) FILTER (WHERE excluded IS NULL) "
            "FROM participants WHERE simulated = ? AND answered > 0",
            [simulated],
        ).fetchone()
    return state if state[0] else None


def _median(values: list) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None
