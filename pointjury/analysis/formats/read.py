"""Reading rankings from a file of any layout, and saying how it was read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np

from pointjury.analysis.formats import common, forms, orders, pairs, preflib, qualtrics, ranks
from pointjury.analysis.formats.common import Reading
from pointjury.analysis.rankings import NOT_SHOWN, UNRANKED, Rankings
from pointjury.errors import PointjuryError, one_of
from pointjury.tables import Table, read_table
from pointjury.tables.delimited import read_table_text
from pointjury.tables.workbook import is_workbook

_READERS: dict[str, Callable[[Table], Reading]] = {
    "answers": ranks.read_answers_table,
    "ranks": partial(ranks.read_rank_table, any_numbers=True),
    "orders": orders.read_orders,
    "limesurvey": orders.read_orders,
    "qualtrics": qualtrics.read_qualtrics,
    "pairs": pairs.read_pairs,
    "lists": forms.read_lists,
    "googleforms": forms.read_google_forms,
    "surveymonkey": forms.read_surveymonkey,
}
LAYOUTS = (*_READERS, "preflib")
UNRANKED_MEANINGS = ("unseen", "last")

_HEADINGS = (
    *("participant", "source", "condition", "rank"),
    *(*pairs.PWCMP, *pairs.SUBJECTIFY, *pairs.COUNTS[2:], *forms.SURVEYMONKEY),
)
_SETS_DESCRIBED = 6


@dataclass
class RankingFile:
    sets: list[Rankings]  # One for each question of the file, to be fitted apart.
    description: str  # How the file was read, for the user to check.
    simulated: bool


def read_rankings(
    path: str | PathLike[str], *, layout: str | None = None, unranked: str | None = None
) -> RankingFile:
    """Read a ranking file, or a folder of PrefLib files. docs/data-formats.md describes the layouts.

    `layout` is one of LAYOUTS, and is found from the file unless given. `unranked` says what became of an
    item that a ranking leaves out: it was `unseen`, or it came `last`, as is the default for LimeSurvey.
    """
    path = Path(path).expanduser()
    layout = one_of("--layout", layout, LAYOUTS) if layout else None
    unranked = one_of("--unranked", unranked, UNRANKED_MEANINGS) if unranked else None
    reading = _read_folder(path) if path.is_dir() else _read_file(path, layout)
    last = (unranked or reading.left_out) == "last"
    sets, empty, partial_rankings = [], 0, False
    for given in reading.sets:
        answered = (given.ranks != NOT_SHOWN).any(1) & (given.weights > 0)
        empty += int((~answered).sum())
        rankings = given.select(answered)
        left_out = rankings.ranks == NOT_SHOWN
        if left_out.any() and reading.left_out:
            partial_rankings = True
            rankings.ranks = np.where(left_out & last, UNRANKED, rankings.ranks).astype(np.int32)
        if len(rankings):
            sets.append(rankings)
    if not sets:
        raise PointjuryError(f"{path} holds no rankings. Check that it is the right file, with its answers.")
    notes = ["These answers are SIMULATED.", *reading.notes] if reading.simulated else reading.notes
    if empty:
        notes.append(f"Answers that rank nothing were skipped: {empty}.")
    if partial_rankings:
        notes.append(
            "An item that a ranking leaves out counts as below the ranked ones; if it was not shown, add "
            "--unranked unseen."
            if last
            else "An item that a ranking leaves out counts as not shown; if it was shown and passed over, "
            "add --unranked last."
        )
    lines = [f"{path.name}: {' '.join(notes)}", *map(_describe, sets[:_SETS_DESCRIBED])]
    if len(sets) > _SETS_DESCRIBED:
        lines.append(f"  ... and {len(sets) - _SETS_DESCRIBED} more.")
    return RankingFile(sets, "\n".join(lines), reading.simulated)


def _read_file(path: Path, layout: str | None) -> Reading:
    if path.is_file() and not is_workbook(path):
        text = read_table_text(path)
        if layout == "preflib" or (layout is None and preflib.is_preflib(path, text)):
            return preflib.read_preflib(path, text)
    table = read_table(path, expect=_HEADINGS)
    table.require_rows("rankings")
    reader = _READERS[layout] if layout in _READERS else _reader(table)
    reading = reader(table)
    reading.notes += table.notes
    return reading


def _reader(table: Table) -> Callable[[Table], Reading]:
    if ranks.is_export(table):
        return ranks.read_rank_table
    if table.has(*forms.SURVEYMONKEY):
        return forms.read_surveymonkey
    if qualtrics.is_qualtrics(table):
        return qualtrics.read_qualtrics
    if pairs.has_pairs(table):
        return pairs.read_pairs
    if table.has("rank") and not forms.list_columns(table):
        return ranks.read_answers_table
    rating = table.find(*common.RATING)
    if rating is not None and table.is_numeric(rating) and table.find(*common.STIMULUS) is not None:
        raise common.ratings_refusal(table)
    if table.has("condition", "shown_position"):
        return ranks.read_answers_table
    if forms.list_columns(table):
        return forms.read_lists
    if forms.is_google_forms(table):
        return forms.read_google_forms
    return orders.read_orders if orders.has_orders(table) else ranks.read_rank_table


def _read_folder(folder: Path) -> Reading:
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in preflib.SUFFIXES)
    if not paths:
        raise PointjuryError(
            f"{folder} is a folder without PrefLib files. Name a file. For a study, run: pointjury analyze"
        )
    readings = [preflib.read_preflib(path, read_table_text(path)) for path in paths]
    if len({reading.simulated for reading in readings}) > 1:
        raise PointjuryError(f"{folder} mixes simulated and real answers. Put them in separate folders.")
    return Reading([reading.sets[0] for reading in readings], readings[0].notes, readings[0].simulated)


def _describe(rankings: Rankings) -> str:
    """A line that shows the first ranking in words, where a transposed table would be plain to see."""
    places: dict[int, list[str]] = {}
    for item, rank in zip(rankings.items, rankings.ranks[0].tolist(), strict=True):
        if rank > NOT_SHOWN:
            places.setdefault(rank, []).append(item)
    order = " > ".join(" = ".join(places[rank]) for rank in sorted(places))
    order = "".join(c if c.isprintable() else " " for c in order)
    total = rankings.weights.sum()
    count = "1 ranking" if total == 1 else f"{total:.12g} rankings"
    shown = f"{order[:200]}..." if len(order) > 200 else order
    return f"  {rankings.name}: {count} of {len(rankings.items)} items. The first is {shown}"
