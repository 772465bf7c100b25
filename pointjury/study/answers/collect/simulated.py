"""Storing simulated participants, who never mix with real ones."""

from collections.abc import Callable
from typing import NamedTuple

from pointjury.study.answers.collect.history import AnswerHistory
from pointjury.study.answers.collect.store import Arrival, add_answer, add_participant
from pointjury.study.answers.database import opened, writing
from pointjury.study.answers.protocol import Protocol, read_protocols, record_protocol
from pointjury.study.design.planner import INTRODUCTION_SECONDS
from pointjury.study.folder import StudyFolder
from pointjury.study.methods.base import Question, Response

BATCH = 100  # People in one transaction, which a served study's answers may have to wait for.


class Session(NamedTuple):
    arrival: Arrival
    questions: list[Question]
    responses: list[Response]
    seconds: list[float]  # Spent on each question.


def add_simulated(
    folder: StudyFolder,
    protocol: Protocol,
    people: int,
    take_part: Callable[[int, AnswerHistory], Session],
    *,
    replace: bool,
) -> int:
    """Store `take_part(seat, history)` for the next free seats, and return how many are now simulated.

    Earlier ones are dropped with `replace`, or if they had other stimuli or another design.
    """
    with opened(folder) as db:
        with writing(db):
            key = record_protocol(db, protocol)
            earlier = read_protocols(db, "simulated = 1").values()
            if replace or any(e.seating != protocol.seating or any(e.conflicts(protocol)) for e in earlier):
                db.execute("DELETE FROM participants WHERE simulated = 1")
        history, adaptive = AnswerHistory(), protocol.settings["design.adaptive"]
        if adaptive:
            history.load(db, simulated=True)
        for done in range(0, people, BATCH):
            with writing(db):
                (first,) = db.execute("SELECT max(0, -coalesce(min(id), 0)) FROM participants").fetchone()
                for seat in range(first, first + min(BATCH, people - done)):
                    arrival, questions, responses, times = take_part(seat, history)
                    person = add_participant(db, arrival, questions, protocol=key, seat=seat, simulated=True)
                    clock = float(INTRODUCTION_SECONDS)
                    for number, (response, seconds) in enumerate(zip(responses, times, strict=True), 1):
                        clock += seconds
                        add_answer(db, person, number, response, {"seconds": seconds}, clock)
                        if adaptive:
                            history.add(questions[number - 1], response)
    return seat + 1
