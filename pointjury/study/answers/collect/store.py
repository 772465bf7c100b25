"""The server's side of answers.db: who has joined, what they are asked, and what they answered."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlite_utils import Database

from pointjury.study.answers.backup import continue_numbers, last_number_elsewhere
from pointjury.study.answers.collect.history import AnswerHistory
from pointjury.study.answers.collect.seats import Seats
from pointjury.study.answers.collect.shared_database import SharedDatabase
from pointjury.study.answers.kept_build import keep_build
from pointjury.study.answers.lock import design_in_force
from pointjury.study.answers.observations import observation_columns
from pointjury.study.answers.protocol import current_protocol, read_protocols, record_protocol
from pointjury.study.build.manifest import Manifest
from pointjury.study.checks import ATTENTION_ROLES, Results, after_answer, screen_out_reason
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.design.planner import Planner
from pointjury.study.folder import StudyFolder
from pointjury.study.methods.base import Answer, Question, Refusal, Response

_json = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True)
class Arrival:
    """Someone who has consented."""

    token: str  # Their secret, which the cookie carries.
    about: Mapping[str, str]
    panel_id: str | None = None
    device: str = "unknown"


class Participant(NamedTuple):
    """Columns of `participants`. The last is stored as JSON."""

    id: int
    token: str
    panel_id: str | None
    protocol: int
    seat: int
    answered: int
    total: int
    shown_at: float | None  # When their first question was sent, which fixed their questions.
    screened_out: str | None  # The checks that they failed, if they were sent away.
    checks: Results

    @property
    def tag(self) -> str:
        """Begins their question ids, so that an answer left in a browser cannot count for anyone else."""
        return f"{self.token[:8]}{self.id:x}"


def question_id(tag: str, number: int) -> str:
    return f"{tag}-{number}"


def question_number(tag: str, name: object, reached: int) -> int:
    """Which of a participant's first `reached` questions has this id."""
    for number in range(reached, 0, -1):
        if question_id(tag, number) == name:
            return number
    raise Refusal("wrong_question", "That is not this participant's question. Ask for it again.")


def card_ids(question: str, cards: int) -> list[str]:
    return [f"{question}-{position}" for position in range(1, cards + 1)]


def add_participant(
    db: Database, arrival: Arrival, plan: Sequence[Question], *, protocol: int, seat: int, simulated: bool
) -> int:
    """Simulated participants all join at time 0, so that a seed fixes every column."""
    key, now = (-seat - 1, 0.0) if simulated else (None, time.time())
    row = {"id": key, "simulated": simulated, "protocol": protocol, "seat": seat, **vars(arrival)}
    row |= {"about": _json(arrival.about)}
    row |= {"total": len(plan), "answered": 0, "joined_at": now, "active_at": now}
    _insert(db, "participants", [row])
    (number,) = db.execute("SELECT last_insert_rowid()").fetchone()
    _add_questions(db, number, plan)
    return number


def _add_questions(db: Database, participant: int, plan: Sequence[Question]) -> None:
    rows = []
    for number, question in enumerate(plan, 1):
        as_json = {"conditions": _json(question.conditions), "details": _json(question.details)}
        rows.append({"participant": participant, "number": number} | vars(question) | as_json)
    _insert(db, "questions", rows)


def _insert(db: Database, table: str, rows: list[dict[str, Any]]) -> None:
    """sqlite-utils' own insert looks up the table each time, which takes longer than the insert."""
    names = list(rows[0])
    db.conn.executemany(f"INSERT INTO {table} ({', '.join(names)}) VALUES (:{', :'.join(names)})", rows)


def add_answer(
    db: Database, participant: int, number: int, response: Response, observed: Mapping[str, Any], at: float
) -> None:
    row = {"participant": participant, "number": number, "response": _json(response), "answered_at": at}
    _insert(db, "answers", [row | observation_columns(observed)])
    db.execute(
        "UPDATE participants SET answered = :number, active_at = :at, shown_at = coalesce(shown_at, :at), "
        "finished_at = CASE WHEN total = :number THEN :at END WHERE id = :participant",
        {"number": number, "at": at, "participant": participant},
    )


class AnswerStore:
    """Real participants of a served study. Threads may share it. Failures to store raise PointjuryError."""

    def __init__(self, folder: StudyFolder, config: StudyConfig, manifest: Manifest) -> None:
        self.config = config = design_in_force(folder, config)
        self.planner = Planner(config, manifest)
        protocol = current_protocol(config, manifest)
        self._file = SharedDatabase(folder.answers)
        self._protocol = self._file.write(lambda db: record_protocol(db, protocol))
        keep_build(folder, manifest)
        last = last_number_elsewhere(folder)
        self._file.write(lambda db: continue_numbers(db, last))
        with self._file.reading() as db:
            self.cookie_key, self.dashboard_secret = db.execute(
                "SELECT cookie_key, dashboard_secret FROM study"
            ).fetchone()
            earlier = read_protocols(db, "simulated = 0")
            self._history = AnswerHistory()
            if config.design.adaptive:
                self._history.load(db, simulated=False)
                # Planning for enough seats to reach every source counts the answers now, while nobody waits.
                for seat in range(2 * len(self.planner.conditions) // self.planner.sources_each):
                    self.planner.questions(seat, self._history)
        # The study is locked by answers, so only people without any can have joined under one of these.
        self._outdated = {key for key, held in earlier.items() if any(held.conflicts(protocol))}
        alike = [key for key, held in earlier.items() if held.seating == protocol.seating]
        self._seats = Seats([self._protocol, *alike], config.recruiting.idle_minutes)

    def find(self, *, token: str | None = None, panel_id: str | None = None) -> Participant | None:
        with self._file.reading() as db:
            return self._find(db, "panel_id", panel_id) if panel_id else self._find(db, "token", token)

    def vacancy(self) -> str:
        """What a newcomer would meet: `new`, `closed` or `full`."""
        with self._file.reading() as db:
            return self._vacancy(db)

    def join(self, arrival: Arrival) -> Participant:
        """Seat a newcomer, or return the participant who already has this panel id or token."""
        return self._file.write(lambda db: self._join(db, arrival))

    def participant(self, token: str | None) -> Participant:
        """Like `find`, but someone who has not joined is refused."""
        with self._file.reading() as db:
            return self._joined(db, token)

    def upcoming(self, participant: Participant) -> tuple[Participant, list[Question]]:
        """The participant, now seated, with their current question and the next, as far as those exist."""
        if participant.shown_at is None:
            participant = self._file.write(lambda db: self._take_seat(db, participant.token))
        with self._file.reading() as db:
            return participant, _questions(db, participant, participant.answered + 1, 2)

    def add_check(self, token: str | None, result: Results) -> None:
        """Only the first result of a check counts, so it can be sent again, and cannot be retaken."""

        def write(db: Database) -> None:
            participant = self._joined(db, token)
            self._write_checks(db, participant, {**result, **participant.checks})

        self._file.write(write)

    def sign_of_life(self, token: str | None, *, present: bool = True) -> None:
        """Note that someone who has not answered yet is reading the page, or has closed it."""
        self._seats.set_present(self.participant(token).id, present)

    def answer(self, token: str | None, body: Mapping[str, Any]) -> None:
        """Return only once the answer is on disk. The same answer may be sent any number of times."""
        new = self._file.write(lambda db: self._answer(db, token, body))
        if new and self.config.design.adaptive:
            self._history.add(*new)

    def has_simulated(self) -> bool:
        with self._file.reading() as db:
            return bool(db.execute("SELECT 1 FROM participants WHERE simulated = 1 LIMIT 1").fetchall())

    def set_closed(self, closed: bool) -> None:
        self._file.write(lambda db: db.execute("UPDATE study SET closed = ?", [closed]).rowcount)

    def close(self) -> None:
        self._file.close()

    def _join(self, db: Database, arrival: Arrival) -> Participant:
        if known := self._find(db, "panel_id", arrival.panel_id) or self._find(db, "token", arrival.token):
            return known
        if (state := self._vacancy(db)) != "new":
            raise Refusal(state, f"This study is {state}.")
        seat = self._seats.lowest_free(db)
        db.execute(
            "DELETE FROM participants WHERE answered = 0 AND (token = ? OR panel_id = ?)",
            [arrival.token, arrival.panel_id],
        )
        plan = self.planner.questions(seat, self._history)
        add_participant(db, arrival, plan, protocol=self._protocol, seat=seat, simulated=False)
        return self._joined(db, arrival.token)

    def _take_seat(self, db: Database, token: str) -> Participant:
        """Since they joined, their seat or the last place may be taken, or a lower seat free."""
        participant = self._joined(db, token)
        if participant.shown_at is not None:
            return participant
        cap = self.config.recruiting.max_participants
        # Later joiners do not count, since whoever comes back may finish.
        if cap and self._seats.places_taken(db, before=participant.id) >= cap:
            raise Refusal("full", "This study is full.")
        seat = self._seats.lowest_free(db)
        if seat != participant.seat and participant.protocol == self._protocol:
            plan = self.planner.questions(seat, self._history)
            db.execute("DELETE FROM questions WHERE participant = ?", [participant.id])
            _add_questions(db, participant.id, plan)
            db.execute(
                "UPDATE participants SET seat = ?, total = ? WHERE id = ?", [seat, len(plan), participant.id]
            )
        db.execute("UPDATE participants SET shown_at = ? WHERE id = ?", [time.time(), participant.id])
        return self._joined(db, token)

    def _answer(self, db: Database, token: str | None, body: Mapping[str, Any]) -> Answer | None:
        """The answer, or None if it was stored before."""
        participant = self._joined(db, token)
        name: Any = body.get("question")
        number = question_number(participant.tag, name, min(participant.answered + 1, participant.total))
        (question,) = _questions(db, participant, number, 1)
        response = list(self.planner.method.read(question, body, card_ids(name, len(question.conditions))))
        if number > participant.answered:
            add_answer(db, participant.id, number, response, body, time.time())
            if question.role in ATTENTION_ROLES:
                self._write_checks(db, participant, after_answer(participant.checks, question, response))
            return Answer(question, response)
        (stored,) = db.execute(
            "SELECT response FROM answers WHERE participant = ? AND number = ?", [participant.id, number]
        ).fetchone()
        if json.loads(stored) != response:
            raise Refusal("already_answered", "Another answer to this question is stored, and it stays.")
        return None

    def _write_checks(self, db: Database, participant: Participant, results: Results) -> None:
        """Someone who has given every answer is not screened out any more, and only flagged."""
        db.execute(
            "UPDATE participants SET checks = ?, "
            "screened_out = coalesce(screened_out, CASE WHEN answered < total THEN ? END) WHERE id = ?",
            [_json(results), screen_out_reason(results, self.config.checks), participant.id],
        )

    def _find(self, db: Database, column: str, value: str | None) -> Participant | None:
        query = f"SELECT {', '.join(Participant._fields)} FROM participants WHERE {column} = ?"
        row = db.execute(query, [value]).fetchone()
        participant = Participant._make([*row[:-1], json.loads(row[-1])]) if row else None
        return None if participant and participant.protocol in self._outdated else participant

    def _joined(self, db: Database, token: str | None) -> Participant:
        if participant := self._find(db, "token", token):
            return participant
        raise Refusal("not_joined", "Join first, and send the cookie back.")

    def _vacancy(self, db: Database) -> str:
        recruiting = self.config.recruiting
        if recruiting.closed or db.execute("SELECT closed FROM study").fetchone()[0]:
            return "closed"
        if recruiting.max_participants and self._seats.places_taken(db) >= recruiting.max_participants:
            return "full"
        return "new"


def _questions(db: Database, participant: Participant, first: int, limit: int) -> list[Question]:
    rows = db.execute(
        "SELECT criterion, source, conditions, repeat, kind, role, details FROM questions "
        "WHERE participant = ? AND number >= ? ORDER BY number LIMIT ?",
        [participant.id, first, limit],
    )
    return [
        Question(
            criterion, source, tuple(json.loads(conditions)), bool(repeat), kind, role, json.loads(details)
        )
        for criterion, source, conditions, repeat, kind, role, details in rows
    ]
