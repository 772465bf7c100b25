"""The ranking questions of Microsoft Forms, Google Forms and SurveyMonkey, and LimeSurvey's JSON lists."""

import json
import re
from collections import Counter
from contextlib import suppress

import numpy as np

from pointjury.analysis.formats import common
from pointjury.analysis.formats.common import Reading
from pointjury.analysis.formats.orders import GRID_ROW, place_number, rankings_of
from pointjury.analysis.rankings import Rankings
from pointjury.errors import PointjuryError
from pointjury.numerals import MISSING
from pointjury.tables import Table, label_key, one_spelling

SURVEYMONKEY = ("respondent id", "collector id")

_LEADING_NUMBER = re.compile(r"#?(\d{1,4})(?:st|nd|rd|th|[.,]0+)?(?![.,]?\d)(?:\W.*)?", re.DOTALL)  # 1 (best)


def list_columns(table: Table) -> list[int]:
    """The columns in which a cell is a whole ranking.

    Tick boxes are exported in the same way. People tick different items, and always in one order.
    """
    columns = []
    for column in range(len(table.header)):
        cells = [cell for cell in table.text(column) if cell.casefold() not in MISSING]
        if not cells or 10 * sum(";" in cell or cell[0] == "[" for cell in cells) < 9 * len(cells):
            continue
        lists = [tuple(map(label_key, _listed(cell))) for cell in cells]
        commonest, count = Counter(map(frozenset, lists)).most_common(1)[0]
        as_json = all(cell[0] == "[" for cell in cells) and max(map(len, lists)) > 1
        if as_json or (len(commonest) > 1 and 10 * count >= 7 * len(lists)):
            columns.append(column)
    return columns


def read_lists(table: Table) -> Reading:
    """A cell is an order, best first: `a;b;c;` in Microsoft Forms, and `["a","b","c"]` in LimeSurvey."""
    people, who = common.participants_of(table)
    sets, parts = [], common.parts_of(table)
    # Where people listed different items, only a stated layout says that these are no tick boxes.
    columns = list_columns(table) or [i for i, cells in enumerate(table.columns) if ";" in "".join(cells)]
    for column in columns:
        lists = [_listed(cell) for cell in table.text(column)]
        spelt = iter(one_spelling([item for order in lists for item in order]))
        orders = [[next(spelt) for _ in order] for order in lists]
        for part, rows in parts.items():
            name = f"{table.header[column]}/{part}" if len(parts) > 1 else table.header[column]
            sets.append(rankings_of(table, name, orders, rows, people))
    notes = ["Read as a survey's export: a cell lists the items, best first.", who]
    return Reading(sets, notes, common.is_simulated(table), "last")


def is_google_forms(table: Table) -> bool:
    """Whether a grid has items for its rows. One that has places for its rows is a table of orders."""
    stamped = table.has("timestamp")
    for columns in _grids(table).values():
        cells = {cell for column in columns for cell in table.text(column)} - {""}
        rows = [_grid_row(table.header[column]) for column in columns]
        numbered = all(re.fullmatch(r"\D+ \d+", row) for row in rows)  # LimeSurvey's `[Rank 1]`, perhaps.
        ranked = 2 * sum(_rank(cell) is not None for cell in cells) > len(cells)
        if ranked and not any(map(place_number, rows)) and (stamped or not numbered):
            return True
    return False


def read_google_forms(table: Table) -> Reading:
    """A multiple-choice grid: the heading `question [item]` over `1st`, `2` or `3 (worst)`."""
    return _read_grids(table, _grids(table), list(map(_grid_row, table.header)), "Google Forms")


def read_surveymonkey(table: Table) -> Reading:
    """The first row has each question above its first column, and the second row has the items."""
    questions: dict[str, list[int]] = {}
    items, name = table.row(0), ""
    for column, heading in enumerate(table.header):
        if heading:
            name = heading
            while name in questions:
                name += "+"
        if items[column]:
            questions[name] = [*questions.get(name, []), column]
    grids = {name: columns for name, columns in questions.items() if len(columns) > 1}
    return _read_grids(table.keep(range(1, len(table))), grids, items, "SurveyMonkey")


def _read_grids(table: Table, grids: dict[str, list[int]], items: list[str], tool: str) -> Reading:
    """`grids` has the columns of each question, and `items` the item of each column of the table."""
    people, who = common.participants_of(table)
    notes = [f"Read as a {tool} export: a column is an item, a cell is its rank, and 1 is best.", who]
    sets, skipped, rated = [], [], False
    for question, columns in grids.items():
        cells = np.array([table.text(column) for column in columns], object).T
        ranks = {cell: _rank(cell) for cell in set(cells.ravel())}
        unread = np.isin(cells, [cell for cell, rank in ranks.items() if rank is None])
        values = np.array([ranks[cell] for cell in cells.ravel()], float).reshape(cells.shape)
        if unread.sum() >= (~np.isnan(values)).sum():
            skipped.append(question)
        elif unread.any():
            row, index = np.argwhere(unread)[0]
            raise table.error(row, f"{cells[row, index]!r:.60} is not a rank. Write 1 for the best.")
        elif common.look_like_ratings(values) or np.nanmax(values) > len(columns):
            skipped.append(question)
            rated = True
        else:
            whole = common.whole_ranks(table, values, columns)
            sets.append(Rankings(question, [items[i] for i in columns], whole, participants=people))
    if not sets and rated:
        raise common.ratings_refusal(table)
    if not sets:
        raise PointjuryError(f"{table.path} is a {tool} export with no answered ranking question.")
    if skipped:
        notes.append(f"Questions that hold no rankings were skipped: {', '.join(skipped)}.")
    return Reading(sets, notes)


def _listed(cell: str) -> list[str]:
    if cell.startswith("["):
        with suppress(ValueError, RecursionError):
            return [str(item).strip() for item in json.loads(cell) if item not in ("", None)]
    return [] if cell.casefold() in MISSING else list(filter(None, map(str.strip, cell.split(";"))))


def _grids(table: Table) -> dict[str, list[int]]:
    questions: dict[str, list[int]] = {}
    for column, heading in enumerate(table.header):
        if row := GRID_ROW.fullmatch(heading):
            questions.setdefault(row[1], []).append(column)
    return {question: columns for question, columns in questions.items() if len(columns) > 1}


def _grid_row(heading: str) -> str:
    return GRID_ROW.sub(r"\2", heading).strip()


def _rank(cell: str) -> float | None:
    """The rank that a cell states, nan for a blank, or None for other text."""
    if cell.casefold() in MISSING:
        return np.nan
    number = _LEADING_NUMBER.fullmatch(cell.casefold())
    return int(number[1]) if number else place_number(cell.partition("(")[0])
