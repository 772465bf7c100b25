"""Tables whose cells are ranks: a column an item, or a row a card as in our export."""

from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from pointjury.analysis.formats import reading
from pointjury.analysis.formats.reading import Reading
from pointjury.analysis.rankings import NOT_SHOWN, Rankings
from pointjury.errors import PointjuryError
from pointjury.numerals import is_number
from pointjury.tables import Table, name_key

COUNT = ("count", "weight", "frequency", "freq")
_ABOUT = (
    "simulated",
    "age",
    "gender",
    "sex",
    "session",
    "session id",
    "trial",
    "seconds",
    "time",
    "duration",
)
_IDS = frozenset(map(name_key, (*reading.PARTICIPANT, "")))  # R and pandas leave row names unheaded.
_ASIDE = _IDS.union(map(name_key, (*COUNT, *_ABOUT, *reading.SOURCE, "criterion")))


def read_answers_table(table: Table) -> Reading:
    """A row a card: participant, condition and rank, and perhaps criterion, source, question and repeat."""
    notes = ["Read as a table of answers: a row is a card, and rank 1 is best."]
    if table.has("repeat") and (repeated := reading.truths(table, "repeat", {"": 0.0})).any():
        table = table.keep(np.flatnonzero(repeated == 0))
        notes.append(
            f"The {int(repeated.sum())} rows of repeated questions serve screening, and were left out."
        )
    person = table.find(*reading.PARTICIPANT)
    people = np.array(table.labels("participant" if person is None else person, required=True), object)
    conditions = np.array(table.labels("condition", required=True), object)
    cells = np.array(table.numbers("rank"))[:, None]
    ranks = reading.whole_ranks(table, cells, [table.position("rank")])[:, 0]
    questions = table.text("question") if table.has("question") else [""] * len(table)
    sets = []
    for name, rows in reading.parts_of(table, reading.split_columns(table)).items():
        items = {item: i for i, item in enumerate(sorted(set(conditions[rows])))}
        keys = [(people[row], questions[row]) for row in rows.tolist()]
        answers = {key: i for i, key in enumerate(sorted(set(keys)))}
        matrix = reading.empty_ranks(table.path, len(answers), len(items))
        places = np.array([answers[key] for key in keys], int) * len(items)
        places += np.array([items[item] for item in conditions[rows]], int)
        _, first = np.unique(places, return_index=True)
        if len(first) < len(rows):
            row = np.delete(rows, first)[0]
            raise table.error(
                row,
                f"{people[row]} ranks {conditions[row]} twice in one question. Delete a row, or add a "
                "'question' column that tells the two answers apart.",
            )
        matrix.flat[places] = ranks[rows]
        sets.append(Rankings(name, items, matrix, participants=[person for person, _ in answers]))
    return Reading(sets, notes, reading.is_simulated(table))


def read_rank_table(table: Table, *, any_numbers: bool = False) -> Reading:
    """A row a ranking and a column an item. Unless `any_numbers`, no rank may exceed the number of items."""
    numbers = {}
    for index, name in enumerate(table.header):
        # Ids such as 7, 8, 9b need not be numbers throughout. Ranks must.
        with suppress(*[PointjuryError] * (name_key(name) in _ASIDE)):
            if table.is_numeric(index):
                numbers[index] = np.array(table.numbers(index))
    columns = _item_columns(table, numbers)
    _check_names(table, columns)
    values = np.column_stack([numbers[i] for i in columns])
    ranks = reading.whole_ranks(table, values, columns)
    if not any_numbers and (values > len(columns)).any():
        row, index = np.argwhere(values > len(columns))[0]
        raise table.error(
            row,
            f"'{table.header[columns[index]]:.60}' has rank {values[row, index]:g} among {len(columns)} "
            "items. Mend it, or delete the column if it is no item. If these are ranks with gaps, and "
            "smaller is better, add --layout ranks.",
        )
    # The other columns are looked for with the items out of sight, since one may be called "weight".
    others = replace(table, header=["" if i in columns else name for i, name in enumerate(table.header)])
    count, splits = others.find(*COUNT), reading.split_columns(others)
    people, who = reading.participants_of(others)
    notes = ["Read as a table of ranks: a column is an item, a cell is its rank, and 1 is best.", who]
    weights = None if count is None else counts(table, count)
    if count is not None:
        notes.append(f"'{table.header[count]}' says how often each ranking was given.")
    used = {*columns, *splits, count, others.find(*reading.PARTICIPANT)}
    if skipped := [f"'{name}'" for i, name in enumerate(table.header) if name and i not in used]:
        notes.append(f"Columns not taken as items: {', '.join(skipped)}.")
    whole = Rankings(str(table.path), [table.header[i] for i in columns], ranks, weights, people)
    parts = reading.parts_of(table, splits)
    sets = []
    for name, rows in parts.items():
        shown = (ranks[rows] != NOT_SHOWN).any(0) | (len(parts) == 1)
        sets.append(whole.select(rows, [item for item, seen in zip(whole.items, shown, strict=True) if seen]))
        sets[-1].name = name
    return Reading(sets, notes, reading.is_simulated(others))


def counts(table: Table, column: int | str) -> NDArray[np.float64]:
    values = np.array(table.numbers(column, required=True))
    wrong = ~((values >= 0) & (values < 1e15))
    if wrong.any():
        name = table.header[table.position(column)]
        raise table.error(int(wrong.argmax()), f"'{name}' is not a count. Write a number of 0 or more.")
    return values


def _item_columns(table: Table, numbers: dict[int, NDArray]) -> list[int]:
    """The numeric columns, less those that seem to hold something else, if the rest then make rankings."""
    running = np.arange(1, len(table) + 1)
    aside = {i for i in numbers if name_key(table.header[i]) in _ASIDE}
    unlikely = {
        i
        for i, values in numbers.items()
        if 2 * (values > len(numbers)).sum() > (values > 0).sum()
        or (len(table) > len(numbers) and np.array_equal(values, running))
    }
    likely = numbers.keys() - aside - unlikely
    doubtful = [i for i in sorted(aside - unlikely) if name_key(table.header[i]) not in _IDS][:6]
    for columns in [
        sorted(likely.union(more)) for count in range(4) for more in combinations(doubtful, count)
    ]:
        if len(columns) > 1:
            values = np.column_stack([numbers[i] for i in columns])
            if reading.is_ranking(np.where(values == NOT_SHOWN, np.nan, values)).mean() >= 0.9:
                return columns
    return sorted(numbers.keys() - aside)


def _check_names(table: Table, columns: list[int]) -> None:
    names = [table.header[i] for i in columns]
    reading.empty_ranks(table.path, 0, len(names))
    if len(names) < 2:
        raise PointjuryError(
            f"{table.path}: no rankings were found in the columns {', '.join(table.header):.300}. Give a "
            "column of ranks for each item, or the columns participant, condition and rank, or an export "
            "from Qualtrics or LimeSurvey, or the columns condition_A, condition_B and is_A_selected."
        )
    if all(is_number(name) and len(name) <= len(str(len(names))) for name in names):
        raise PointjuryError(
            f"{table.path}: the first row, {', '.join(names):.60}, could be a ranking or the names of the "
            "items. Start the file with a row of names that are not small numbers, such as item1, item2."
        )
