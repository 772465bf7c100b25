"""What is wrong with a file, and the checks on the count of points that its header promises."""

import numpy as np

from pointjury.limits import CLOUD_POINTS

COPY_AGAIN = "Copy or export the file again."


class Malformed(Exception):
    """The cause and the remedy, worded to follow the file's name."""


def check_promise(count: int, room: float = np.inf) -> None:
    """Refuse a header's count before any memory is set aside. `room` is the most that the file can hold."""
    if count > CLOUD_POINTS:
        raise Malformed(
            f"promises {count:,} points, over the limit of {CLOUD_POINTS:,}. Check its header, or split it."
        )
    if count > room:
        raise Malformed(
            f"is truncated: its header promises {count:,} points, "
            f"and it holds at most {int(room):,}. {COPY_AGAIN}"
        )


def check_count(promised: int, found: int) -> None:
    check_promise(promised, found)
    if found > promised:
        raise Malformed(f"holds {found:,} points, but its header says {promised:,}. Correct the header.")
