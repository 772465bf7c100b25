"""The answers so far, which an adaptive design chooses each newcomer's questions from."""

import json
from collections import defaultdict

from sqlite_utils import Database

from pointjury.study.methods.base import Answer, Question, Response


class AnswerHistory(defaultdict[tuple[str, str], list[Answer]]):
    """By criterion and source. It is read once and then kept up, so that joining waits for no query."""

    def __init__(self) -> None:
        super().__init__(list)

    def load(self, db: Database, *, simulated: bool) -> None:
        for criterion, source, conditions, kind, response in db.execute(
            "SELECT criterion, source, conditions, kind, response FROM participants "
            "JOIN answers ON id = answers.participant JOIN questions USING (participant, number) "
            "WHERE simulated = ? AND role = 'test' AND NOT repeat AND excluded IS NULL "
            "AND screened_out IS NULL ORDER BY abs(id), number",
            [simulated],
        ):
            self.add(
                Question(criterion, source, tuple(json.loads(conditions)), kind=kind), json.loads(response)
            )

    def add(self, question: Question, response: Response) -> None:
        if question.role == "test" and not question.repeat:
            self[question.criterion, question.source].append(Answer(question, response))
