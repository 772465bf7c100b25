"""Reading other people's votes on a rating scale, and saying how they were read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from pointjury.analysis.formats import common
from pointjury.analysis.formats.forms import SURVEYMONKEY
from pointjury.analysis.formats.votes import layouts
from pointjury.analysis.formats.votes.layouts import LEVELS, NOT_VOTES, RATER, RATER_HEADING, Roles
from pointjury.analysis.ratings.votes import LARGEST_VOTE, Votes
from pointjury.errors import PointjuryError, one_of
from pointjury.numerals import MISSING, is_number
from pointjury.tables import Table, label_key, name_key, read_table

LAYOUTS = ("long", "stimuli", "raters", "counts")

_SOURCE = (*common.SOURCE, "src", "pc", "cloud", "point cloud", "sequence", "model")
_SETTING = ("quality", "rate", "level", "qp", "bitrate", "bpp", "resolution", "distortion")
_REFERENCES = ("reference", "ref", "hidden reference", "original", "uncompressed")
_SMALLEST_PANEL = 6
_UNLIKE_SCALES = 5  # A ratio of two columns' largest numbers that raters on one scale do not reach.


@dataclass
class VoteFile:
    sets: dict[str, Votes]  # By criterion. A file without that column has one set, called "".
    description: str  # How the file was read, for the user to check.
    simulated: bool


def read_votes(
    path: str | PathLike[str],
    *,
    layout: str | None = None,
    rating: str | None = None,
    participant: str | None = None,
    source: str | None = None,
    condition: Sequence[str] = (),
    reference: str | None = None,
) -> VoteFile:
    """Read a table of votes. docs/ratings.md describes the layouts.

    `layout` is one of LAYOUTS. `rating`, `participant`, `source` and `condition` name columns, and
    `reference` is the condition of the hidden references. Each is found from the file unless given.
    """
    path = Path(path).expanduser()
    named = [name for name in (rating, participant, source, *condition) if name]
    expect = [*named, *RATER, *_SOURCE, *common.STIMULUS, *common.RATING, "rate", *SURVEYMONKEY]
    table = read_table(path, expect=expect)
    if not _has_header(table):
        table = read_table(path, headed=False)
    table.require_rows("votes")

    def column(typed: str | None, usual: Sequence[str]) -> int | None:
        return table.position(typed) if typed else table.find(*usual)

    vote = table.position(rating) if rating else _vote_column(table)
    stated = bool(layout)
    layout = one_of("--layout", layout or ("long" if rating else _layout(table, vote, participant)), LAYOUTS)
    if layout != "long":
        vote = None
    elif vote is None:
        raise PointjuryError(f"{path} has no column of votes, such as 'rating'. Name it with --rating.")
    roles = Roles(
        column(participant, (*RATER, "id")) if layout in ("long", "raters") else None,
        column(source, _SOURCE),
        list(map(table.position, condition or (["condition"] if table.has("condition") else []))),
        table.find("criterion"),
    )
    if not roles.condition:
        described = {table.find(name) for name in (*common.STIMULUS, *_SETTING)} - {vote, *roles.used}
        roles = replace(roles, condition=sorted(i for i in described if i is not None))
    if vote is None:
        frame, notes = layouts.read_wide(table, roles, layout)
    else:
        frame, notes = layouts.read_long(table, roles, vote)
    frame = frame[frame["rating"].notna()]
    if frame.empty:
        raise PointjuryError(f"{path} has no votes. Check that it is the right file.")
    if (largest := frame["rating"].abs().max()) > LARGEST_VOTE:
        raise PointjuryError(
            f"{path} has a vote of {largest:g}, beyond any scale. Leave it blank, or mend it."
        )
    if layout == "stimuli" and not stated:
        _refuse_means(path, frame)
    criteria = frame.groupby("criterion", sort=False) if "criterion" in frame else [("", frame)]
    sets = {str(name): _with_reference(Votes.from_table(rows), reference) for name, rows in criteria}
    simulated = common.is_simulated(table) or table.has("sim0001")  # As a simulated export names its raters.
    notes = (["These votes are SIMULATED."] if simulated else []) + notes + table.notes
    lines = [f"{path.name}: {' '.join(notes)}", *(_describe(name, votes) for name, votes in sets.items())]
    return VoteFile(sets, "\n".join(lines), simulated)


def _has_header(table: Table) -> bool:
    """Raters may be headed by numbers, but those rise, and votes do not."""
    numbers = [cell for cell in table.header if is_number(cell)]
    if len(numbers) < 2 or 2 * len(numbers) < sum(cell.casefold() not in MISSING for cell in table.header):
        return True
    steps = np.diff([int(cell) for cell in numbers if cell.isdecimal() and len(cell) < 19])
    return len(steps) == len(numbers) - 1 and bool((steps > 0).all() or (steps == -1).all())


def _vote_column(table: Table) -> int | None:
    """`rate` is more often a bitrate. It holds votes only where people recur, and nothing else could."""
    vote, rate, rater = table.find(*common.RATING), table.find("rate"), table.find(*RATER, "id")
    if vote is not None or rate is None or rater is None:
        return vote
    others = [i for i, name in enumerate(table.header) if not NOT_VOTES.fullmatch(name_key(name))]
    alone = not any(table.is_numeric(i) for i in others if i not in (rate, rater))
    return rate if alone and len(set(table.text(rater))) < len(table) else None


def _layout(table: Table, vote: int | None, participant: str | None) -> str:
    raters = sum(bool(RATER_HEADING.fullmatch(name_key(name))) for name in table.header)
    if vote is not None and raters < 2:
        return "long"
    if table.has("rank") or table.has("is_A_selected"):
        raise PointjuryError(f"{table.path} holds rankings or pairs. Score them with: pointjury fit")
    if table.has(*LEVELS):
        return "counts"
    levels = [i for i, name in enumerate(table.header) if re.fullmatch(r"[a-z_]*\d+", name_key(name))]
    zeros = sum(table.text(i).count("0") for i in levels)
    if sorted(re.sub(r"\D", "", table.header[i]) for i in levels) == list("12345") and 2 * zeros > len(table):
        raise PointjuryError(
            f"{table.path}: {layouts.column_names(table, levels)} could be five raters, or count the votes "
            "for each level. Add --layout stimuli or --layout counts."
        )
    ids_of_people = table.has("id") and raters < 2 and table.find(*common.STIMULUS, *_SOURCE) is None
    by_rater = ids_of_people or table.find(*RATER, "timestamp") is not None
    return "raters" if participant or by_rater else "stimuli"


def _refuse_means(path: Path, votes: pd.DataFrame) -> None:
    """Columns of fractions are the MOS of several sessions if they are few, and metrics if scales differ."""
    names = votes["participant"].unique().tolist() if "participant" in votes else []
    if not names or any(RATER_HEADING.fullmatch(name_key(name)) for name in names):
        return
    largest = votes["rating"].abs().groupby(votes["participant"], observed=True).max()
    unlike = largest.max() > _UNLIKE_SCALES * largest.quantile(0.25)
    if (len(names) < _SMALLEST_PANEL or unlike) and (votes["rating"] % 0.5 != 0).mean() > 0.5:
        raise PointjuryError(
            f"{path}: the columns {', '.join(names):.200} look like mean scores or metrics, which pointjury "
            "correlate takes as they are. If they are single people's votes, add --layout stimuli."
        )


def _with_reference(votes: Votes, typed: str | None) -> Votes:
    spelling = {label_key(name): name for name in votes.stimuli["condition"].unique()}
    found = [spelling[key] for key in ([label_key(typed)] if typed else _REFERENCES) if key in spelling]
    if typed and not found:
        raise PointjuryError(f"No condition is called '{typed}'. One is '{next(iter(spelling.values()))}'.")
    return replace(votes, reference=found[0]) if found else votes


def _describe(name: str, votes: Votes) -> str:
    raters = "" if votes.participants is None else f" by {votes.people:,} raters"
    return (
        f"  {f'{name}: ' if name else ''}{len(votes.rating):,} votes from {votes.rating.min():g} to "
        f"{votes.rating.max():g}{raters} on {len(votes.stimuli):,} stimuli."
    )
