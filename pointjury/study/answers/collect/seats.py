"""Who holds a seat of the balanced design, and with it a place under `max_participants`.

Someone who has answered holds both until they finish or fall idle. Many who consent never answer, so joining
holds nothing. Until their first answer, people hold both only while there is a sign that they are there.
"""

import json
import math
import time
from itertools import count

from sqlite_utils import Database

PRESENT_SECONDS = 60  # A page gives a sign of life every 20 seconds.

# Fetching the first question is a sign too, for a client that gives no other. It ends early if they say that
# they have gone, or are overtaken by someone who came later and has finished.
_JUST_SHOWN = (
    "shown_at > :recent AND id NOT IN (SELECT value FROM json_each(:gone)) AND shown_at > "
    "(SELECT coalesce(max(shown_at), 0) FROM participants WHERE simulated = 0 AND answered = total)"
)
_SEATED = (
    "simulated = 0 AND screened_out IS NULL AND (answered = total OR active_at > :idle "
    f"AND (answered > 0 OR id IN (SELECT value FROM json_each(:present)) OR {_JUST_SHOWN}))"
)


class Seats:
    """`protocols` are the ids of those that share the present design, and so its seats."""

    def __init__(self, protocols: list[int], idle_minutes: float) -> None:
        self._protocols, self._idle_seconds = protocols, 60 * idle_minutes
        # When each page last reported, and whether it was still open. After a restart, the next is near.
        self._signs: dict[int, tuple[float, bool]] = {}

    def set_present(self, participant: int, present: bool) -> None:
        self._signs[participant] = time.time(), present

    def places_taken(self, db: Database, *, before: float = math.inf) -> int:
        """By everyone, or by those who joined before the participant with the id `before`."""
        query = f"SELECT count(*) FROM participants WHERE {_SEATED} AND id < :before"
        return db.execute(query, self._moment() | {"before": before}).fetchone()[0]

    def lowest_free(self, db: Database) -> int:
        # As one row, since every row fetched hands the interpreter to another thread.
        (seats,) = db.execute(
            f"SELECT json_group_array(seat) FROM participants WHERE {_SEATED} "
            "AND protocol IN (SELECT value FROM json_each(:protocols)) AND shown_at IS NOT NULL",
            self._moment() | {"protocols": json.dumps(self._protocols)},
        ).fetchone()
        taken = set(json.loads(seats))
        return next(seat for seat in count() if seat not in taken)

    def _moment(self) -> dict[str, object]:
        now = time.time()
        recent = now - PRESENT_SECONDS
        signs = {key: present for key, (at, present) in self._signs.copy().items() if at > recent}
        return {
            "idle": now - self._idle_seconds,
            "recent": recent,
            "present": json.dumps([key for key, present in signs.items() if present]),
            "gone": json.dumps([key for key, present in signs.items() if not present]),
        }
