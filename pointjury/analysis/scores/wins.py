"""Who beat whom: the winner matrix, and what it says about which scores can be estimated."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pointjury.analysis.rankings import LAST, NOT_SHOWN, Rankings


def count_wins(rankings: Rankings) -> tuple[NDArray, NDArray]:
    """How often each row's item was ranked above each column's, and how often the two were tied."""
    places, count = rankings.places(), len(rankings.items)
    wins, ties = np.zeros((count, count)), np.zeros((count, count))
    for item in range(count):
        rows = (places[:, item] != NOT_SHOWN) & (places[:, item] != LAST)
        others, weights = places[rows], rankings.weights[rows]
        wins[item] = weights @ (others > others[:, [item]])
        ties[item] = weights @ (others == others[:, [item]])
    np.fill_diagonal(ties, 0)
    return wins, ties


def count_votes(rankings: Rankings, voters: NDArray) -> NDArray:
    """How many voters (a label a ranking) put each row's item above each column's more often than below."""
    places, count = rankings.places(), len(rankings.items)
    voter = np.unique(voters, return_inverse=True)[1]
    votes = np.zeros((count, count))
    for item in range(count):
        rows = np.flatnonzero(places[:, item] != NOT_SHOWN)
        others = places[rows]
        margins = np.sign(others - others[:, [item]]) * (others != NOT_SHOWN) * rankings.weights[rows, None]
        cells = (voter[rows, None] * count + np.arange(count)).ravel()
        ahead = np.flatnonzero(np.bincount(cells, margins.ravel()) > 0)
        votes[item] = np.bincount(ahead % count, minlength=count)
    return votes


def informative(rankings: Rankings) -> Rankings:
    """Without the rows that compare nothing."""
    ranks = rankings.ranks
    rows = (np.count_nonzero(ranks, axis=1) > 1) & (ranks > 0).any(axis=1) & (rankings.weights > 0)
    return rankings if rows.all() else rankings.select(rows)


def split_scales(rankings: Rankings) -> list[Rankings]:
    """A Rankings for each set of items that were compared, directly or through others.

    An item that was compared with nothing is in none of them.
    """
    rankings = informative(rankings)
    shown = rankings.ranks != NOT_SHOWN
    if len(rankings) and shown.all(axis=1).any():
        return [rankings]
    links = sparse.csr_array(shown, dtype=float)
    count, scale = connected_components(links.T @ links, directed=False)
    parts = [np.flatnonzero(scale == number) for number in range(count)]
    return [
        rankings.select(shown[:, part].any(axis=1), [rankings.items[index] for index in part])
        for part in parts
        if len(part) > 1
    ]


def tiers(beats: NDArray) -> NDArray:
    """A label an item, shared where each item beat the other through some chain.

    With more than one tier, the rankings alone would put the tiers infinitely far apart.
    """
    if (beats > 0).sum() == beats.size - len(beats):
        return np.zeros(len(beats), int)
    return connected_components(beats > 0, connection="strong")[1]
