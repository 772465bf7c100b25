"""Tables in which a column is a place and a cell names the item put there, as LimeSurvey exports them."""

import re
from statistics import mode
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointjury.analysis.formats import common
from pointjury.analysis.formats.common import Reading
from pointjury.analysis.rankings import Rankings
from pointjury.errors import PointjuryError
from pointjury.numerals import is_number
from pointjury.tables import Table, name_key, one_spelling

_LIMESURVEY = {"submitdate", "lastpage", "startlanguage", "date_submitted", "last_page", "start_language"}
_RANK = r"(?:rank|ranking|rang|rangfolge|platz|classement|position|posición|place|choice|preference|pref)"
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_EMPTY = {"", "na", "n/a", "nan"}

# The ways to head a place.
GRID_ROW = re.compile(r"(.*\S) \[(.+)\]", re.DOTALL)  # Google Forms: the question, and a row of its grid.
_CODE = re.compile(r"(\w+)\[(\d{1,9})\](?:\W.*|_.*)?", re.DOTALL)  # Q1[2]
_SPELT = re.compile(r"(.*)\[([^\W\d_]+)[ _](\d{1,9})\]", re.DOTALL)  # Which is best? [Rank 2]
_SUFFIX = re.compile(r"([^\W_]+)_(\d{1,9})")  # Q1_2
_NUMBERED = re.compile(rf"{_RANK}_?#?(\d{{1,4}})|(\d{{1,4}})(?:st|nd|rd|th)(?:_{_RANK})?")


class _Place(NamedTuple):
    question: str
    number: int
    sure: bool  # The heading cannot be the name of an item above its ranks.


def has_orders(table: Table) -> bool:
    """Whether the columns are places. Numbers under headings that could also name items settle nothing."""
    surveyed = not _LIMESURVEY.isdisjoint(map(name_key, table.header))
    for columns in _questions(table).values():
        places = [_place(table.header[i]) for i in columns]
        numeric = all(table.is_numeric(i) or not any(table.text(i)) for i in columns)
        if surveyed or not numeric or all(place and place.sure for place in places):
            return True
        if _SPELT.fullmatch(table.header[columns[0]]):
            raise PointjuryError(
                f"{table.path}: '{table.header[columns[0]][-60:]}' could be an item above its ranks, "
                "or a place above the numbers of items. Add --layout ranks or --layout orders."
            )
    return False


def read_orders(table: Table) -> Reading:
    people, who = common.participants_of(table)
    questions = _questions(table)
    if not questions:
        questions = {"": table.other_columns(table.find(*common.PARTICIPANT), *common.split_columns(table))}
    survey = "" not in questions
    kind = "a survey's export" if survey else "a table of orders"
    notes = [f"Read as {kind}: a column is a place, best first, and a cell names the item put there."]
    notes += [] if survey else [who]
    parts = {"": np.arange(len(table))} if survey else common.parts_of(table)
    sets = []
    for question, columns in questions.items():
        orders = _orders(table, columns)
        sets += [rankings_of(table, question or part, orders, rows, people) for part, rows in parts.items()]
    # A survey offers every item to everyone.
    return Reading(sets, notes, common.is_simulated(table), "last" if survey else "unseen")


def rankings_of(
    table: Table, name: str, orders: list[list[str]], rows: NDArray[np.intp], people: NDArray | None
) -> Rankings:
    """The rankings in some `rows`. `orders` (best first) and `people` have an entry for every row."""
    chosen = [orders[row] for row in rows.tolist()]
    for row, order in zip(rows, chosen, strict=True):
        if len(set(order)) < len(order):
            raise table.error(row, f"{mode(order)!r:.60} is in two places of one ranking. Keep one.")
    items = sorted({item for order in chosen for item in order})
    return Rankings.from_orders(name, items, chosen, participants=None if people is None else people[rows])


def place_number(text: str) -> int | None:
    """The place that words such as `2nd`, `Rank 2` or `second choice` name."""
    key = name_key(text)
    if numbered := _NUMBERED.fullmatch(key):
        return int(numbered[1] or numbered[2])
    word = re.sub(rf"_{_RANK}$", "", key)
    return _ORDINALS.index(word) + 1 if word in _ORDINALS else None


def _place(heading: str) -> _Place | None:
    code, spelt = _CODE.fullmatch(heading), _SPELT.fullmatch(heading)
    if code:
        return _Place(code[1], int(spelt[3] if spelt else code[2]), True)
    if spelt:
        question = re.sub(r"^(\w+?)_\d+\W.*", r"\1", spelt[1], flags=re.DOTALL).strip(" _")
        return _Place(question, int(spelt[3]), bool(re.fullmatch(_RANK, spelt[2].casefold())))
    if number := place_number(heading):
        return _Place("", number, True)
    if (row := GRID_ROW.fullmatch(heading)) and (number := place_number(row[2])):
        return _Place(row[1], number, True)
    suffix = _SUFFIX.fullmatch(heading)
    return _Place(suffix[1], int(suffix[2]), False) if suffix else None


def _questions(table: Table) -> dict[str, list[int]]:
    """The columns of each ranking question, best place first."""
    runs: dict[str, dict[int, int]] = {}
    for column, heading in enumerate(table.header):
        if place := _place(heading):
            question = place.question
            # Shortened headings can be the same for two questions.
            while question and place.number in runs.get(question, {}):
                question += "+"
            runs.setdefault(question, {})[place.number] = column
    questions = {}
    for question, places in runs.items():
        # Some versions put a database id in the brackets, and then only the column order tells.
        counted = sorted(places) == list(range(1, len(places) + 1))
        columns = [places[number] for number in (sorted(places) if counted else places)]
        if len(columns) > 1 and (not question or _holds_rankings(table, columns)):
            questions[question] = columns
    return questions


def _holds_rankings(table: Table, columns: list[int]) -> bool:
    """Grids, tick boxes and text boxes have such headings too, but they repeat cells or never reuse one."""
    rows = list(filter(None, _orders(table.keep(range(min(len(table), common.ROWS_JUDGED))), columns)))
    longer = [row for row in rows if len(row) > 1]
    distinct = sum(len(set(row)) == len(row) for row in longer)
    items = {cell for row in rows for cell in row}
    reused = len(rows) < 5 or 2 * len(items) <= sum(map(len, rows))
    return bool(rows) and reused and distinct >= 0.8 * len(longer) and len(items) > 1


def _orders(table: Table, columns: list[int]) -> list[list[str]]:
    """The items in each row's places, each in one spelling, and without the empty places."""
    labels = one_spelling([cell for row in zip(*map(table.text, columns), strict=True) for cell in row])
    # A spreadsheet or pandas turns the code 3 into 3.0 in a column with blanks.
    spelling = {
        cell: cell.removesuffix(".0") if is_number(cell) else cell
        for cell in set(labels)
        if cell.casefold() not in _EMPTY
    }
    rows = np.array(labels, object).reshape(len(table), len(columns)).tolist()
    return [[spelling[cell] for cell in row if cell in spelling] for row in rows]
