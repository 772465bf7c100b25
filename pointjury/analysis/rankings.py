"""Rankings of one set of items: what every reader produces and every fit takes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pointjury import limits
from pointjury.errors import PointjuryError

NOT_SHOWN = 0
UNRANKED = -1  # Shown, and below every ranked item in an unknown order: the tail of a top-k answer.
REFERENCE = "reference"
LAST = np.iinfo(np.int32).max


@dataclass(eq=False, init=False)
class Rankings:
    """Rankings of some items, with one row per ranking and one column per item.

    ranks: (rankings, items). 1 is best, equal numbers are ties, gaps mean nothing, and 0 was not shown.
    weights: how many times each row was given.
    participants: who gave each row. Without it, every ranking counts as another person's.
    sources: what each row was about.
    """

    name: str
    items: tuple[str, ...]
    ranks: NDArray[np.int32]
    weights: NDArray[np.float64]
    participants: NDArray | None
    sources: NDArray | None

    def __init__(
        self,
        name: str,
        items: Iterable[str],
        ranks: ArrayLike,
        weights: ArrayLike | None = None,
        participants: ArrayLike | None = None,
        sources: ArrayLike | None = None,
    ) -> None:
        self.name, self.items = name, _checked_items(name, items)
        given = np.asarray(ranks)
        if given.size == 0:
            given = np.zeros((0, len(self.items)), np.int32)
        if given.ndim != 2 or given.shape[1] != len(self.items):
            raise PointjuryError(f"{name}: the ranks need one row per ranking and one column per item.")
        whole = given.dtype.kind in "iu" or (given.dtype.kind == "f" and (given == given.round()).all())
        if not whole or given.min(initial=0) < UNRANKED or given.max(initial=0) >= LAST:
            raise PointjuryError(f"{name}: a rank must be a whole number from 1, or 0 for not shown.")
        self.ranks = given.astype(np.int32, copy=False)
        self.weights = np.ones(len(given)) if weights is None else np.asarray(weights, float)
        if self.weights.shape != (len(given),) or not (np.isfinite(self.weights) & (self.weights >= 0)).all():
            raise PointjuryError(f"{name}: each ranking needs one count, of 0 or more.")
        self.participants = None if participants is None else np.asarray(participants)
        self.sources = None if sources is None else np.asarray(sources)
        for kind, labels in ("participant", self.participants), ("source", self.sources):
            if labels is not None and labels.shape != (len(given),):
                raise PointjuryError(f"{name}: each ranking needs one {kind}.")

    @classmethod
    def from_orders(
        cls,
        name: str,
        items: Sequence[str],
        orders: Iterable[Iterable[str | Sequence[str]]],
        weights: ArrayLike | None = None,
        participants: ArrayLike | None = None,
        *,
        top_k: bool = False,
    ) -> "Rankings":
        """From item names, best first, with a list for a tie: `["a", ["b", "c"]]`.

        An item that an order leaves out was not shown, or with `top_k` came below the rest.
        """
        column = {item: index for index, item in enumerate(_checked_items(name, items))}
        orders = list(orders)
        ranks = empty_ranks(name, len(orders), len(items))
        absent = UNRANKED if top_k else NOT_SHOWN
        for number, order in enumerate(orders, 1):
            row = [absent] * len(items)
            for rank, place in enumerate(order, 1):
                for item in place if isinstance(place, (list, tuple, set)) else [place]:
                    if item not in column:
                        raise PointjuryError(f"{name}: ranking {number} has {item!r}, which is not an item.")
                    if row[column[item]] != absent:
                        raise PointjuryError(f"{name}: ranking {number} has {item!r} twice. Keep one.")
                    row[column[item]] = rank
            ranks[number - 1] = row
        return cls(name, items, ranks, weights, participants)

    def __len__(self) -> int:
        return len(self.ranks)

    def select(self, rows: NDArray | slice = slice(None), items: Sequence[str] | None = None) -> "Rankings":
        """Some of the rankings (a mask or indices), as they order some of the items."""
        ranks = self.ranks[rows]
        if items is not None:
            ranks = ranks[:, [self.items.index(item) for item in items]]
        people, sources = (None if of is None else of[rows] for of in (self.participants, self.sources))
        items = self.items if items is None else items
        return Rankings(self.name, items, ranks, self.weights[rows], people, sources)

    def places(self) -> NDArray[np.int32]:
        """The ranks with the unranked tail at LAST, so that among shown items smaller is better."""
        return np.where(self.ranks == UNRANKED, LAST, self.ranks)


def rankings_from_answers(
    answers: pd.DataFrame, name: str = "answers", items: Iterable[str] = ()
) -> Rankings:
    """One Rankings from a table with one row per card: participant, condition and rank.

    Rows belong to one ranking when they agree on participant and, where the table has those
    columns, on criterion, source, question and repeat. The items are the conditions and any
    further `items`, in alphabetical order.
    """
    keys = [key for key in ("participant", "criterion", "source", "question", "repeat") if key in answers]
    row = answers.groupby(keys, sort=True, dropna=False, observed=True).ngroup().to_numpy()
    code, conditions = pd.factorize(answers["condition"].astype(str))
    names = _checked_items(name, sorted({*conditions, *items}))
    column = pd.Index(names).get_indexer(conditions)[code]
    twice = pd.Index(row * len(names) + column).duplicated()
    if twice.any():
        card = answers.iloc[int(twice.argmax())]
        raise PointjuryError(
            f"{name}: participant {card['participant']} ranks {card['condition']} twice in one question."
            " Remove one row, or add a `question` column that tells the two answers apart."
        )
    ranks = np.zeros((row.max(initial=-1) + 1, len(names)))
    ranks[row, column] = answers["rank"].to_numpy(float)
    firsts = answers.iloc[np.unique(row, return_index=True)[1]]
    sources = np.array(firsts["source"].tolist(), str) if "source" in answers else None
    return Rankings(name, names, ranks, None, np.array(firsts["participant"].tolist(), str), sources)


def first_answers(answers: pd.DataFrame) -> pd.DataFrame:
    """Without repeated questions, which serve screening and would count a person twice in a score."""
    return answers[~answers["repeat"].astype(bool)] if "repeat" in answers else answers


def rankings_by_question(answers: pd.DataFrame) -> list[Rankings]:
    """A Rankings for each criterion and source of an answers table, named `criterion/source`."""
    questions = first_answers(answers).groupby(["criterion", "source"])
    return [rankings_from_answers(cards, f"{criterion}/{source}") for (criterion, source), cards in questions]


def empty_ranks(name: str | Path, rows: int, items: int) -> NDArray[np.int32]:
    """A matrix of NOT_SHOWN to fill in. One that is over the limits is refused before it is made."""
    _check_count(name, items)
    if 4 * rows * items > limits.TABLE_BYTES:
        raise PointjuryError(
            f"{name}: {rows} rankings of {items} items would take more memory than the limit of "
            f"{limits.TABLE_BYTES // limits.MIB} MiB. Split them up."
        )
    return np.full((rows, items), NOT_SHOWN, np.int32)


def _check_count(name: str | Path, items: int) -> None:
    if items > limits.FIT_ITEMS:
        raise PointjuryError(f"{name} has {items} items, over the limit of {limits.FIT_ITEMS}. Split it up.")


def _checked_items(name: str, items: Iterable[str]) -> tuple[str, ...]:
    names = tuple(map(str, items))
    _check_count(name, len(names))
    if len(set(names)) < len(names):
        twice = next(item for item in names if names.count(item) > 1)
        raise PointjuryError(f"{name}: two items are called {twice!r}. Give each its own name.")
    return names
