"""Tables in which a column is a place and a cell names the item put there, as LimeSurvey exports them."""

import re
from typing import NamedTuple

import numpy as np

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

# The ways to head a place. `sure` ones cannot be the name of an item above its ranks.
GRID_ROW = re.compile(r"(.*\S) \[(.+)\]", re.DOTALL)  # Google Forms: the question, and a row of its grid.
_CODE = re.compile(r"(\w+)\[(\d{1,9})\](?:\W.*|_.*)?", re.DOTALL)
_SPELT = re.compile(r"(.*)\[([^\W\d_]+)[ _](\d{1,9})\]", re.DOTALL)
_SUFFIX = re.compile(r"([^\W_]+)_(\d{1,9})")
_NUMBERED = re.compile(rf"{_RANK}_?#?(\d{{1,4}})|(\d{{1,4}})(?:st|nd|rd|th)(?:_{_RANK})?")


class _Place(NamedTuple):
    question: str
    number: int
    sure: bool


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
    splits = common.split_columns(table)
    questions = _questions(table)
    if not questions:
        others = {table.find(*common.PARTICIPANT), *splits}
        questions = {"": [i for i, name in enumerate(table.header) if name and i not in others]}
    survey = "" not in questions
    kind = "a survey's export" if survey else "a table of orders"
    notes = [f"Read as {kind}: a column is a place, best first, and a cell names the item put there."]
    notes += [] if survey else [who]
    sets = []
    for question, columns in questions.items():
        cells = _cells(table, columns)
        for part, rows in common.parts_of(table, [] if survey else splits).items():
            items = {item: i for i, item in enumerate(sorted({c for row in rows for c in cells[row] if c}))}
            ranks = common.empty_ranks(table.path, len(rows), len(items))
            for index, row in enumerate(rows.tolist()):
                for rank, item in enumerate(filter(None, cells[row]), 1):
                    if ranks[index, items[item]]:
                        raise table.error(row, f"{item!r:.60} is in two places of one ranking. Keep one.")
                    ranks[index, items[item]] = rank
            sets.append(
                Rankings(question or part, items, ranks, None, None if people is None else people[rows])
            )
    # A survey offers every item to everyone.
    return Reading(sets, notes, common.is_simulated(table), "last" if survey else "unseen")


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
    cells = _cells(table.keep(range(min(len(table), 5000))), columns)
    rows = [filled for row in cells if (filled := [cell for cell in row if cell])]
    longer = [row for row in rows if len(row) > 1]
    distinct = sum(len(set(row)) == len(row) for row in longer)
    items = {cell for row in rows for cell in row}
    reused = len(rows) < 5 or 2 * len(items) <= sum(map(len, rows))
    return bool(rows) and reused and distinct >= 0.8 * len(longer) and len(items) > 1


def _cells(table: Table, columns: list[int]) -> list[list[str]]:
    """The items in each row's places, each in one spelling."""
    labels = one_spelling([cell for row in zip(*map(table.text, columns), strict=True) for cell in row])
    # A spreadsheet or pandas turns the code 3 into 3.0 in a column with blanks.
    spelling = {
        cell: "" if cell.casefold() in _EMPTY else cell.removesuffix(".0") if is_number(cell) else cell
        for cell in set(labels)
    }
    return np.array([spelling[cell] for cell in labels], object).reshape(len(table), len(columns)).tolist()
