"""Who holds a seat of the balanced design, and who a place under `max_participants`.

Someone who has answered holds both until they finish or fall idle. Many who consent never answer, so
before their first answer people hold both only while their page says that they are there.
"""

import json
import time
from itertools import count

from sqlite_utils import Database

PRESENT_SECONDS = 60  # A page gives a sign of life every 20 seconds.

_UNDER_WAY = (
    "simulated = 0 AND screened_out IS NULL AND (answered = total OR active_at > :idle "
    "AND (answered > 0 OR id IN (SELECT value FROM json_each(:present)) OR {waiting}))"
)
# Fetching the first question keeps the seat for a moment, so that people who arrive together get different
# ones. Whoever is overtaken, by someone who came later and has finished, is gone.
_JUST_SHOWN = (
    "shown_at > :recent AND shown_at > "
    "(SELECT coalesce(max(shown_at), 0) FROM participants WHERE simulated = 0 AND answered = total)"
)


class Seats:
    """`protocols` are the ids of those that share the present design, and so its seats."""

    def __init__(self, protocols: list[int], idle_minutes: float) -> None:
        self._protocols, self._idle_seconds = protocols, 60 * idle_minutes
        self._present: dict[int, float] = {}  # The last sign of life. After a restart, the next one is near.

    def set_present(self, participant: int, present: bool) -> None:
        if present:
            self._present[participant] = time.time()
        else:
            self._present.pop(participant, None)

    def places_taken(self, db: Database) -> int:
        query = f"SELECT count(*) FROM participants WHERE {_UNDER_WAY.format(waiting='0')}"
        return db.execute(query, self._moment()).fetchone()[0]

    def lowest_free(self, db: Database) -> int:
        # As one row, since every row fetched hands the interpreter to another thread.
        (seats,) = db.execute(
            f"SELECT json_group_array(seat) FROM participants WHERE {_UNDER_WAY.format(waiting=_JUST_SHOWN)} "
            "AND protocol IN (SELECT value FROM json_each(:protocols)) AND shown_at IS NOT NULL",
            self._moment() | {"protocols": json.dumps(self._protocols)},
        ).fetchone()
        taken = set(json.loads(seats))
        return next(seat for seat in count() if seat not in taken)

    def _moment(self) -> dict[str, object]:
        now = time.time()
        present = [key for key, at in self._present.copy().items() if at > now - PRESENT_SECONDS]
        return {
            "idle": now - self._idle_seconds,
            "recent": now - PRESENT_SECONDS,
            "present": json.dumps(present),
        }
