"""Paired comparisons: one row per vote (pwcmp, Subjectify, winner and loser), or per pair with counts."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pointjury.analysis.formats import common
from pointjury.analysis.formats.common import Reading
from pointjury.analysis.formats.ranks import COUNT, counts
from pointjury.analysis.rankings import Rankings, empty_ranks, first_answers
from pointjury.errors import PointjuryError
from pointjury.tables import Table, one_spelling

PWCMP = ("condition_A", "condition_B", "is_A_selected")
SUBJECTIFY = ("left_method", "right_method", "answer")
WINNERS = ("winner", "loser")
COUNTS = ("i", "j", "w_ij", "w_ji")
TIE = 0.5


def has_pairs(table: Table) -> bool:
    if any(table.has(*columns) for columns in (SUBJECTIFY, WINNERS, COUNTS)):
        return True
    return table.has(PWCMP[2]) or (table.has(*PWCMP[:2]) and not table.is_numeric(PWCMP[0]))


def read_pairs(table: Table) -> Reading:
    """Each vote becomes a ranking of two items."""
    rows = np.arange(len(table))  # The row of each vote. One of counts holds wins, losses and ties.
    count = table.find(*COUNT, "wins") if table.has(*WINNERS) else table.find(*COUNT)
    weights = np.ones(len(table)) if count is None else counts(table, count)
    if table.has(*COUNTS):
        how = "counts of pairs: w_ij counts the wins of i, w_ji those of j, and t_ij the ties"
        first, second = _items(table, COUNTS)
        ties = counts(table, "t_ij") if table.has("t_ij") else np.zeros(len(table))
        weights = np.concatenate([counts(table, "w_ij"), counts(table, "w_ji"), ties])
        rows, first_won = np.tile(rows, 3), np.repeat([1, 0, TIE], len(table))
    elif table.has(*SUBJECTIFY):
        how = "a Subjectify table: 'answer' names the winner, and is empty for a tie"
        first, second, answer = _items(table, SUBJECTIFY, 3)
        first_won = np.select([answer == first, answer == second, answer == ""], [1, 0, TIE], np.nan)
        if np.isnan(first_won).any():
            raise table.error(int(np.isnan(first_won).argmax()), "the answer is neither method. Mend it.")
    elif table.has(*WINNERS):
        how = "a table of winners and losers"
        first, second = _items(table, WINNERS)
        first_won = np.ones(len(table))
        if table.has("ties"):
            raise PointjuryError(
                f"{table.path} counts ties beside winners. Use columns i, j, w_ij, w_ji, t_ij."
            )
    else:
        how = "a pwcmp table: is_A_selected is 1 where condition_A won, 0 where it lost, and 0.5 for a tie"
        first, second = _items(table, PWCMP)
        first_won = common.truths(table, PWCMP[2], {"0.5": TIE})
        if table.has("tie"):
            how = "a pwcmp table: is_A_selected is 1 where condition_A won, unless 'tie' is 1"
            first_won[common.truths(table, "tie", {"": 0.0}) == 1] = TIE
    people, who = common.participants_of(table)
    notes = [f"Read as {how}.", who]
    if same := int((first == second).sum()):
        notes.append(f"Rows that compare an item with itself were left out: {same}.")
    usable = (first != second)[rows] & (weights > 0)
    sets = []
    for name, part in common.parts_of(table.keep(rows)).items():
        votes = part[usable[part]]
        items, columns = np.unique([first[rows[votes]], second[rows[votes]]], return_inverse=True)
        ranks, each = empty_ranks(table.path, len(votes), len(items)), np.arange(len(votes))
        ranks[each, columns[0]] = np.where(first_won[votes] == 0, 2, 1)
        ranks[each, columns[1]] = np.where(first_won[votes] == 1, 2, 1)
        voters = None if people is None else people[rows[votes]]
        sets.append(Rankings(name, items, ranks, weights[votes], voters))
    return Reading(sets, notes, common.is_simulated(table), None)


def pair_table(answers: pd.DataFrame) -> pd.DataFrame:
    """Every pair within each answer, in pwcmp's columns. A is the card that was shown first.

    pwcmp knows no ties, so those of a pair go to each side in turn, which is half a win each. The column
    `tie` marks them. pwcmp scales each `scene` apart, so with two criteria a scene is `criterion/source`.
    """
    keys = ["participant", "criterion", "source", "question"]
    cards = first_answers(answers)[[*keys, "condition", "rank", "shown_position"]]
    pairs = cards.merge(cards, on=keys, suffixes=("_a", "_b"))
    pairs = pairs[pairs["shown_position_a"] < pairs["shown_position_b"]]
    a, b, scene = pairs["condition_a"], pairs["condition_b"], pairs["source"]
    if pairs["criterion"].nunique() > 1:
        scene = pairs["criterion"] + "/" + scene
    tie = pairs["rank_a"] == pairs["rank_b"]
    alike = tie.groupby([scene, a.where(a < b, b), b.where(a < b, a), tie])
    # Successive pairs start on alternate sides, so that odd numbers of ties favour no name.
    earlier_name_wins = (alike.cumcount() + alike.ngroup()) % 2 == 0
    selected = np.where(tie, earlier_name_wins == (a < b), pairs["rank_a"] < pairs["rank_b"]).astype(int)
    columns = {"observer": pairs["participant"], "session": 1, "scene": scene}
    votes = dict(zip(PWCMP, [a, b, selected], strict=True))
    ours = {"criterion": pairs["criterion"], "source": pairs["source"], "tie": tie.astype(int)}
    return pd.DataFrame(columns | votes | ours)


def _items(table: Table, names: tuple[str, ...], count: int = 2) -> NDArray:
    """The first `count` of these columns, each item in one spelling throughout."""
    cells = [cell for i, name in enumerate(names[:count]) for cell in table.text(name, required=i < 2)]
    return np.array(one_spelling(cells), object).reshape(count, len(table))
