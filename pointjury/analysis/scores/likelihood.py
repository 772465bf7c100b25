"""The Davidson-Luce likelihood (Turner et al. 2020), for many weightings of the rankings at once.

A tie of d items is chosen with weight delta_d times the geometric mean of their worths. Summed over
a set's subsets, that is delta_d times e_d, the elementary symmetric polynomial of degree d in the d-th
roots of the worths. Z(set) is the sum of these over the sizes of tie that occur.

A set is its parent and one more item, whose root is r, so e_j(set) = e_j(parent) + r e_(j-1)(parent).
One pass from small sets to large therefore gives every Z without listing any subset. A second pass runs
the same recurrence backwards (reverse-mode differentiation) and gives the gradient for as much again.

Parameters and sufficient statistics have a column for each member of the batch.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pointjury.analysis.scores.choices import Choices
from pointjury.kernels import kernel

Floats = NDArray[np.float64]

_CELLS = 1 << 21  # Sets times columns in one piece of work.
_CACHED_CELLS = 1 << 17  # About what a core's cache holds.
_STEP = 1e-4  # Central differences of the exact gradient are then right to about nine digits.


def batch_width(choices: Choices) -> int:
    """How many columns to evaluate together."""
    return max(2, _CELLS // (len(choices.size) + 32 * choices.parameters))


def evaluate(choices: Choices, parameters: Floats, totals: Floats) -> tuple[Floats, Floats]:
    """The log-likelihood of each column, and its gradient."""
    sets = len(choices.size)
    log_z, expected = _normalise(choices, parameters, totals[:sets])
    with np.errstate(invalid="ignore"):
        value = np.einsum("pb,pb->b", totals[sets:], parameters) - np.einsum("sb,sb->b", totals[:sets], log_z)
    return value, totals[sets:] - expected


def curvature(choices: Choices, parameters: Floats, totals: Floats) -> tuple[Floats, sparse.csr_array]:
    """At one point: the information matrix, and the gradient of each set's log Z (sets by parameters).

    Both are central differences. A set holds few of the items, so instead of nudging each item in turn, the
    k-th member of every set is nudged at once. For that, the item that each set adds to its parent gets a
    parameter of its own. What the nudge does to that item's expected wins is then its entry, in the
    information, with the set's k-th member.
    """
    sets, largest, ties = len(choices.size), int(choices.size[-1]), len(choices.tie_sizes) - 1
    apart = replace(choices, worths=sets, item=np.arange(sets))
    point = np.append(parameters[choices.item], parameters[choices.worths :])
    nudge = np.append(choices.size - 1, largest + np.arange(ties))  # The one that moves each of `point`.
    of_log_z, of_expected = np.empty((sets, largest + ties)), np.empty((sets + ties, largest + ties))
    width = batch_width(choices)
    for start in range(0, largest + ties, width):
        steps = np.where(nudge[:, None] == np.arange(largest + ties)[start : start + width], _STEP, 0)
        times = totals[:sets, None].repeat(2 * steps.shape[1], axis=1)
        both = _normalise(apart, point[:, None] + np.hstack([steps, -steps]), times)
        for result, values in zip((of_log_z, of_expected), both, strict=True):
            above, below = np.hsplit(values, 2)
            result[:, start : start + width] = (above - below) / (2 * _STEP)

    moved = np.hstack([_members(choices), np.tile(choices.worths + np.arange(ties), (sets, 1))])
    rows, nudges = np.nonzero(moved >= 0)
    count, columns = choices.parameters, moved[rows, nudges]
    # Each two members of a set meet once here, and the transpose adds the other half.
    cells = np.bincount(choices.item[rows] * count + columns, of_expected[rows, nudges], count**2)
    half = np.asarray(cells, float).reshape(count, count)
    half[choices.worths :, choices.worths :] = of_expected[sets:, largest:] / 2
    half[np.diag_indices(choices.worths)] /= 2
    return half + half.T, sparse.csr_array((of_log_z[rows, nudges], (rows, columns)), (sets, count))


def _members(choices: Choices) -> NDArray[np.int64]:
    """Each set's items, in the order in which its ancestors added them, and then -1."""
    members = np.full((len(choices.size), choices.size[-1]), -1)
    for size in range(1, choices.size[-1] + 1):
        own = slice(*np.searchsorted(choices.size, [size, size + 1]))
        members[own] = members[choices.parent[own]]
        members[own, size - 1] = choices.item[own]
    return members


def invert(information: Floats, worths: int) -> Floats:
    """The inverse of an information matrix, for contrasts. A flat direction gets a vast variance."""
    pinned, scale = information.copy(), np.abs(information).max() + 1e-12
    pinned[:worths, :worths] += scale / worths  # Only differences matter.
    values, vectors = np.linalg.eigh(pinned)
    return (vectors / np.maximum(values, 1e-11 * scale)) @ vectors.T


def _normalise(choices: Choices, parameters: Floats, times: Floats) -> tuple[Floats, Floats]:
    """The log of each set's Z, and the expected statistics of choosing from each set so many times."""
    z, expected = np.empty(times.shape), np.empty(parameters.shape)
    (sets, columns), sizes = times.shape, choices.tie_sizes
    lanes = min(columns, int(np.clip(_CACHED_CELLS // (sets * (sizes + 1).sum()), 8, 256)))
    # Room for `_sweep` to work in. Much of it stays untouched, and so takes no memory.
    polynomial = np.zeros(((sizes + 1).sum(), sets, lanes))
    adjoint = np.zeros((sizes[-1] + 1, sets, lanes))
    tree = choices.parent, choices.item, np.searchsorted(choices.size, np.arange(choices.size[-1] + 2))
    with np.errstate(all="ignore"):
        for start in range(0, columns, lanes):
            some = np.s_[:, start : start + lanes]
            own, counts = np.ascontiguousarray(parameters[some]), np.ascontiguousarray(times[some])
            roots = np.exp(own[: choices.worths] / sizes[:, None, None])
            delta = np.vstack([np.ones(own.shape[1]), np.exp(own[choices.worths :])])
            z[some], expected[some] = _sweep(*tree, sizes, roots, delta, counts, polynomial, adjoint)
        z[0] = 1
        return np.log(z, out=z), expected


@kernel
def _sweep(
    parent: NDArray,
    item: NDArray,
    first: NDArray,
    tie_sizes: NDArray,
    roots: Floats,
    delta: Floats,
    times: Floats,
    polynomial: Floats,
    adjoint: Floats,
) -> tuple[Floats, Floats]:
    """Each Z, summed from the small sets up, and the expected statistics, from the derivatives back down.

    `first[n]` is the first set of n items. `polynomial[base + j]` holds e_j of every set for one size of
    tie, and the next size follows it. `adjoint[j, s]` is the derivative of sum(times * log Z) by e_j of
    set s: the set's own share, plus what its children hand down. An item's expected wins are the derivative
    by its log-worth, which is root / d times that by its root.
    """
    (sets, width), worths, largest = times.shape, roots.shape[1], len(first) - 2
    z, expected = np.zeros((sets, width)), np.zeros((worths + len(tie_sizes) - 1, width))
    base = 0
    for t, d in enumerate(tie_sizes):
        root = roots[t]
        polynomial[base] = 1.0
        for size in range(1, largest + 1):
            # A degree too low to reach d in the largest set is never needed.
            for j in range(max(1, d - largest + size), min(d, size) + 1):
                same, lower = polynomial[base + j], polynomial[base + j - 1]
                for s in range(first[size], first[size + 1]):
                    p, i = parent[s], item[s]
                    for b in range(width):
                        same[s, b] = same[p, b] + root[i, b] * lower[p, b]
        for s in range(first[d], sets):
            for b in range(width):
                z[s, b] += delta[t, b] * polynomial[base + d, s, b]
        base += d + 1

    base, per_weight = 0, times / z
    for t, d in enumerate(tie_sizes):
        root, share = roots[t], 1.0 / d
        for s in range(first[max(d, 2)], sets):
            for b in range(width):
                adjoint[d, s, b] = delta[t, b] * per_weight[s, b]
            if t:
                for b in range(width):
                    expected[worths + t - 1, b] += adjoint[d, s, b] * polynomial[base + d, s, b]
        for size in range(largest, 0, -1):
            for j in range(max(1, d - largest + size), min(d, size) + 1):
                same, below, lower = adjoint[j], adjoint[j - 1], polynomial[base + j - 1]
                for s in range(first[size], first[size + 1]):
                    p, i = parent[s], item[s]
                    for b in range(width):
                        slope = same[s, b]
                        same[s, b] = 0.0
                        same[p, b] += slope
                        below[p, b] += slope * root[i, b]
                        expected[i, b] += slope * root[i, b] * lower[p, b] * share
        base += d + 1
    return z, expected
