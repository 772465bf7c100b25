"""Tables whose cells are ranks: one column per item, or one row per card as in our export."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations, compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pointjury import limits
from pointjury.analysis.formats import common
from pointjury.analysis.formats.common import Reading
from pointjury.analysis.rankings import NOT_SHOWN, Rankings, empty_ranks, first_answers
from pointjury.errors import PointjuryError
from pointjury.numerals import is_number
from pointjury.tables import Table, name_key

EXPORTED = ["participant", "criterion", "source"]
_OWN_COLUMNS = (*EXPORTED, "simulated")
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
_ROWS_SAMPLED = 1000
_IDS = frozenset(map(name_key, (*common.PARTICIPANT, "")))  # R and pandas leave row names unheaded.
_ASIDE = _IDS.union(map(name_key, (*COUNT, *_ABOUT, *common.SOURCE, "criterion")))


def read_answers_table(table: Table) -> Reading:
    """One row per card: participant, condition, rank, and perhaps criterion, source, question, repeat."""
    notes = ["Read as a table of answers: a row is a card, and rank 1 is best."]
    if table.has("repeat") and (repeated := common.truths(table, "repeat", {"": 0.0})).any():
        table = table.keep(np.flatnonzero(repeated == 0))
        notes.append(
            f"The {int(repeated.sum())} rows of repeated questions serve screening, and were left out."
        )
    person = table.find(*common.PARTICIPANT)
    people = table.labels("participant" if person is None else person, required=True)
    conditions = table.labels("condition", required=True)
    cells = np.array(table.numbers("rank"))[:, None]
    ranks = common.whole_ranks(table, cells, [table.position("rank")])[:, 0].tolist()
    questions = table.text("question") if table.has("question") else [""] * len(table)
    sets = []
    for name, rows in common.parts_of(table).items():
        answers: defaultdict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        for row in rows.tolist():
            answer = answers[people[row], questions[row]]
            if conditions[row] in answer:
                raise table.error(
                    row,
                    f"{people[row]} ranks {conditions[row]} twice in one question. Delete a row, or add a "
                    "'question' column that tells the two answers apart.",
                )
            answer[conditions[row]] = ranks[row]
        items, keys = sorted(set().union(*answers.values())), sorted(answers)
        matrix = empty_ranks(table.path, len(keys), len(items))
        for index, key in enumerate(keys):
            matrix[index] = [answers[key].get(item, NOT_SHOWN) for item in items]
        sets.append(Rankings(name, items, matrix, participants=[person for person, _ in keys]))
    return Reading(sets, notes, common.is_simulated(table))


def is_export(table: Table) -> bool:
    """Whether `rank_table` made it. Its conditions are in order, and every one of their cells is filled."""
    names = [name for name in table.header[len(EXPORTED) :] if name != "simulated"]
    if table.header[: len(EXPORTED)] != EXPORTED or len(names) < 2 or names != sorted(names):
        return False
    ranks = {str(rank) for rank in range(len(names) + 1)}
    return all(ranks.issuperset(table.text(len(EXPORTED) + i)) for i in range(len(names)))


def read_rank_table(table: Table, *, any_numbers: bool = False) -> Reading:
    """One row per ranking, one column per item. Unless `any_numbers`, no rank may exceed their number."""
    numbers = {}
    for index, name in enumerate(table.header):
        try:
            if table.is_numeric(index):
                numbers[index] = np.array(table.numbers(index))
        except PointjuryError:
            if name_key(name) not in _ASIDE:  # Ids such as 7, 8, 9b need not be numbers. Ranks must.
                raise
    exported = is_export(table)
    if exported:  # Whatever its conditions are called, they are the items.
        columns = [i for i, name in enumerate(table.header) if i in numbers and name not in _OWN_COLUMNS]
    else:
        columns = _without_flags(_item_columns(table, numbers), numbers)
    values = _stacked(numbers, columns, len(table))
    if not any_numbers and not exported and common.look_like_ratings(values):
        raise common.ratings_refusal(table)
    _check_names(table, columns)
    ranks = common.whole_ranks(table, values, columns)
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
    count = others.find(*COUNT)
    people, who = common.participants_of(others)
    notes = ["Read as a table of ranks: a column is an item, a cell is its rank, and 1 is best.", who]
    weights = None if count is None else counts(table, count)
    if count is not None:
        notes.append(f"'{table.header[count]}' says how often each ranking was given.")
    used = count, others.find(*common.PARTICIPANT), *common.split_columns(others)
    if skipped := [f"'{table.header[i]}'" for i in others.other_columns(*used)]:
        notes.append(f"Columns not taken as items: {', '.join(skipped)}.")
    whole = Rankings(str(table.path), [table.header[i] for i in columns], ranks, weights, people)
    parts = common.parts_of(others)
    sets = []
    for name, rows in parts.items():
        shown = (ranks[rows] != NOT_SHOWN).any(0) | (len(parts) == 1)
        sets.append(whole.select(rows, list(compress(whole.items, shown))))
        sets[-1].name = name
    return Reading(sets, notes, common.is_simulated(others))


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
    # A column is set aside for its name, and unlikely for its cells: mostly too large, or the rows' numbers.
    aside = {i for i in numbers if name_key(table.header[i]) in _ASIDE}
    unlikely = {
        i
        for i, values in numbers.items()
        if 2 * (values > len(numbers)).sum() > (values > 0).sum()
        or (len(table) > len(numbers) and np.array_equal(values, running))
    }
    likely = numbers.keys() - aside - unlikely
    # An item may be called `weight` or `time`, so a few such columns are tried too, the fewest first.
    doubtful = [i for i in sorted(aside - unlikely) if name_key(table.header[i]) not in _IDS][:6]
    for columns in [
        sorted(likely.union(more)) for count in range(4) for more in combinations(doubtful, count)
    ]:
        if len(columns) > 1 and common.is_ranking(_stacked(numbers, columns, len(table))).mean() >= 0.9:
            return columns
    return sorted(numbers.keys() - aside)


def _without_flags(columns: list[int], numbers: dict[int, NDArray]) -> list[int]:
    """Without columns of 0 and 1, or 1 and 2, that never take a place of their own: they say yes or no."""
    if not 3 <= len(columns) <= limits.FIT_ITEMS:
        return columns
    rows = len(numbers[columns[0]])
    stacked, kept = _stacked(numbers, columns, rows), np.ones(len(columns), bool)
    for index, column in enumerate(columns):
        values = numbers[column]
        levels, shown = set(np.unique(values[~np.isnan(values)])), np.flatnonzero(values > NOT_SHOWN)
        if rows > 2 and kept.sum() > 2 and (levels <= {0, 1} or levels <= {1, 2}):
            sample = shown[:: len(shown) // _ROWS_SAMPLED + 1]
            ties = (stacked[sample] == values[sample, None]) & kept
            ties[:, index] = False
            # An item that shares first place with its twin, as a lossless codec may, is still an item.
            twin = len(shown) == rows and ties.all(axis=0).any()
            kept[index] = twin or not ties.any(axis=1).all()
    return list(compress(columns, kept))


def _stacked(numbers: dict[int, NDArray], columns: list[int], rows: int) -> NDArray[np.float64]:
    """Rows by columns, with nan for an item that was not shown."""
    values = np.array([numbers[i] for i in columns]).reshape(len(columns), rows).T
    return np.where(values == NOT_SHOWN, np.nan, values)


def rank_table(answers: pd.DataFrame) -> pd.DataFrame:
    """One row per ranking: the EXPORTED columns, and then each condition's rank, or 0 if it was not shown."""
    cards = first_answers(answers)
    wide = cards.pivot(index=[*EXPORTED, "question"], columns="condition", values="rank")
    if clash := [name for name in wide if name_key(str(name)) in _OWN_COLUMNS]:
        raise PointjuryError(f"A condition is called '{clash[0]}', as is a column. Use --format csv.")
    return wide.fillna(NOT_SHOWN).astype(int).droplevel("question").reset_index()


def _check_names(table: Table, columns: list[int]) -> None:
    names = [table.header[i] for i in columns]
    if len(names) < 2:
        raise PointjuryError(
            f"{table.path}: no rankings were found in the columns {', '.join(table.header):.300}. Give a "
            "column of ranks for each item, or the columns participant, condition and rank, or an export "
            "from a survey tool, or the columns condition_A, condition_B and is_A_selected."
        )
    if all(is_number(name) and len(name) <= len(str(len(names))) for name in names):
        raise PointjuryError(
            f"{table.path}: the first row, {', '.join(names):.60}, could be a ranking or the names of the "
            "items. Start the file with a row of names that are not small numbers, such as item1, item2."
        )
