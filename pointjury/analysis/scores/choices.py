"""Rankings as the likelihood sees them: a series of choices, each from the items still unplaced.

The log-likelihood is `chosen . parameters - sum(times a set was chosen from * log Z(set))`, where `chosen`
counts each item's wins (1/d of one in a tie of d) and the ties of each size. So the sufficient statistics of
any weighting of the rankings are one vector: the times for each set, then `chosen`. The parameters are the
items' log-worths, the ghost's if there is a prior, and the log of delta for each size of tie.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pointjury.analysis.rankings import LAST, NOT_SHOWN, Rankings

# Rows and sets are told apart by 64-bit hashes: a million of them collide once in 30 million fits.
_HASH_SEED = 1959


@dataclass
class Choices:
    """Each set is its `parent` with one more `item`. Parents come first, and set 0 is empty."""

    worths: int  # Items, and the ghost.
    tie_sizes: NDArray[np.int64]  # Those that occur, after 1 for an untied choice.
    parent: NDArray[np.int64]
    item: NDArray[np.int64]
    size: NDArray[np.int64]
    distinct: Rankings  # Each different ranking once, with its total weight.
    row: NDArray[np.int64]  # Where each of the given rankings is in `distinct`.
    statistics: sparse.csc_array  # The sufficient statistics of each distinct ranking, as a column.
    pseudo: NDArray  # The prior's statistics.

    @property
    def parameters(self) -> int:
        return self.worths + len(self.tie_sizes) - 1

    def total(self) -> NDArray[np.float64]:
        """The statistics of all the real rankings."""
        return self.statistics @ self.distinct.weights

    def statistics_by(self, labels: NDArray, weights: NDArray) -> sparse.csc_array:
        """A column of statistics for each different label, in sorted order, given each ranking's."""
        names, column = np.unique(labels, return_inverse=True)
        shape = (len(self.distinct), len(names))
        return self.statistics @ sparse.csc_array((weights, (self.row, column)), shape=shape)


def list_choices(rankings: Rankings, prior: float) -> Choices:
    """The sets and statistics of `rankings`, and of `prior` wins and losses of each item against a ghost.

    The work is on flat arrays with one entry per card. A set's hash is the sum of its items' keys, so a
    running sum along a ranking names every set in it, and equal sets of different rankings become one.
    """
    count = len(rankings.items)
    worths = count + (prior > 0)
    keys = np.random.default_rng(_HASH_SEED).integers(0, 2**64, worths, np.uint64)
    distinct, row = _merge(rankings, keys[:count])

    places = distinct.places()
    ranking, item = np.nonzero(places != NOT_SHOWN)
    place = places[ranking, item]
    if prior > 0:  # Every item beats the ghost in one more ranking, and loses to it in another.
        ranking = np.append(ranking, len(distinct) + np.arange(2 * count).repeat(2))
        item = np.append(item, np.tile(np.stack([np.arange(count), np.full(count, count)], 1).ravel(), 2))
        place = np.append(place, np.repeat([[1, 2], [2, 1]], count, axis=0))

    # From worst to best, the items so far are the set from which the latest were chosen.
    order = np.argsort((ranking << 32) - place, kind="stable")
    ranking, item, place = ranking[order], item[order], place[order]
    opens = np.diff(ranking, prepend=-1) != 0  # At each ranking's worst card.
    first = np.flatnonzero(opens)[np.cumsum(opens) - 1]
    size = np.arange(len(item)) - first + 1
    running = np.cumsum(keys[item])
    _, example, node = np.unique(running - (running - keys[item])[first], True, True)
    by_size = np.argsort(size[example], kind="stable")
    example, node = example[by_size], np.argsort(by_size)[node] + 1
    sets = len(example) + 1

    # A block is the cards that share a place. It is one choice, from the set that its last card completes.
    block = np.cumsum(opens | (np.diff(place, prepend=0) != 0)) - 1
    tied = np.bincount(block)[block]
    closes = np.diff(block, append=block[-1] + 1) != 0
    chosen = (place != LAST) & (size[closes][block] > 1)
    choice, tie = chosen & closes, chosen & closes & (tied > 1)
    tie_sizes = np.append(1, np.unique(tied[tie]))

    # Three kinds of entry: a set that was chosen from, an item's share of a win, and a tie of some size.
    tie_rows = sets + worths - 1 + np.searchsorted(tie_sizes, tied[tie])
    rows = np.concatenate([node[choice], sets + item[chosen], tie_rows])
    columns = np.concatenate([ranking[choice], ranking[chosen], ranking[tie]])
    values = np.concatenate([np.ones(choice.sum()), 1 / tied[chosen], np.ones(tie.sum())])
    real, height = columns < len(distinct), sets + worths + len(tie_sizes) - 1
    return Choices(
        worths,
        tie_sizes,
        parent=np.append(0, np.where(opens[example], 0, node[example - 1])),
        item=np.append(0, item[example]),
        size=np.append(0, size[example]),
        distinct=distinct,
        row=row,
        statistics=sparse.csc_array((values[real], (rows[real], columns[real])), (height, len(distinct))),
        pseudo=prior * np.bincount(rows[~real], values[~real], height),
    )


def _merge(rankings: Rankings, keys: NDArray[np.uint64]) -> tuple[Rankings, NDArray[np.int64]]:
    hashes = np.einsum("ri,i->r", rankings.ranks, keys, dtype=np.uint64, casting="unsafe")
    _, example, row = np.unique(hashes, return_index=True, return_inverse=True)
    weights = np.bincount(row, rankings.weights)
    return Rankings(rankings.name, rankings.items, rankings.ranks[example], weights), row
