"""The results of each person's checks, in answers.db."""

import json

from sqlite_utils import Database

from pointjury.study.checks import Results, screen_out_reason
from pointjury.study.config.checks import Checks


def read_results(db: Database, participant: int) -> tuple[Results, str | None]:
    """The results so far, and why the person was screened out, if they were."""
    results, screened_out = db.execute(
        "SELECT checks, screened_out FROM participants WHERE id = ?", [participant]
    ).fetchone()
    return json.loads(results), screened_out


def write_results(db: Database, participant: int, results: Results, checks: Checks) -> None:
    """Someone who has given every answer is not screened out any more, and only flagged."""
    db.execute(
        "UPDATE participants SET checks = ?, "
        "screened_out = coalesce(screened_out, CASE WHEN answered < total THEN ? END) WHERE id = ?",
        [json.dumps(results), screen_out_reason(results, checks), participant],
    )
