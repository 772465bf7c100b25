"""Balanced orders and subsets of range(count). Each is a pure function of a seed and a turn number."""

import hashlib
from collections.abc import Sequence
from functools import cache, lru_cache
from math import gcd
from typing import TypeVar

T = TypeVar("T")


@lru_cache(maxsize=4096)
def shuffled(count: int, *seed: object) -> tuple[int, ...]:
    """A permutation drawn by hashing, since `random` may shuffle differently in another Python."""
    return tuple(sorted(range(count), key=lambda item: hashlib.sha256(repr((seed, item)).encode()).digest()))


def rearranged(items: Sequence[T], *seed: object) -> list[T]:
    return [items[place] for place in shuffled(len(items), *seed)]


def zigzag(count: int) -> list[int]:
    """0, 1, -1, 2, -2, ... Round a circle of `count` items, these steps have every length."""
    return [(step + 1) // 2 if step % 2 else -(step // 2) for step in range(count)]


def williams_order(count: int, turn: int, *seed: object) -> list[int]:
    """A row of a Williams square.

    Every `count` turns put each item once in each position. Twice as many also put each item equally often
    after each other item.
    """
    block, row = divmod(turn, count)
    items = shuffled(count, *seed, block // 2)
    order = [items[(row + offset) % count] for offset in zigzag(count)]
    return order[::-1] if block % 2 else order


def dealt_subset(count: int, size: int, turn: int, *seed: object) -> list[tuple[int, int]]:
    """Deal `size` items a turn, as (item, how often it was dealt before).

    No item is ever more than one deal ahead of another, and every `count` turns put each item once in each
    position.
    """
    block, row = divmod(turn, count)
    items = shuffled(count, *seed, block)
    start = _strided(count, size, row)
    laps = [(turn * size + place) // count for place in range(size)]
    return [(items[(start + place) % count], laps[place]) for place in range(size)]


def linked_subset(count: int, size: int, turn: int, *seed: object) -> list[int]:
    """A block of a cyclic incomplete block design.

    Every `count` turns put each item once in each position. The first turns overlap in one item, which links
    all items as early as can be. Later ones even out how often two items meet.
    """
    block, row = divmod(turn, count)
    cycle, step = divmod(block, count - 1)
    items = shuffled(count, *seed, cycle)
    offsets = _base_blocks(count, size)[step]
    start = _spread_starts(count, offsets)[row] if step else _strided(count, size - 1, row)
    return [items[(start + offset) % count] for offset in offsets]


def _strided(count: int, stride: int, row: int) -> int:
    """Walk round a ring by `stride`, moving on by one whenever the walk closes, so that no start repeats."""
    return (row * stride + row // (count // gcd(count, stride))) % count


@cache
def _base_blocks(count: int, size: int) -> list[tuple[int, ...]]:
    """Offsets for count - 1 blocks: neighbours first, then whichever distances have been used least."""
    used = [0] * count
    blocks: list[tuple[int, ...]] = []
    for _ in range(count - 1):
        block = [0]
        while len(block) < size:
            free = [offset for offset in range(count) if offset not in block]
            new = min(free, key=lambda a: sum(used[a - b] for b in block)) if blocks else free[0]
            for offset in block:
                used[new - offset] += 1
                used[offset - new] += 1
            block.append(new)
        blocks.append(tuple(block))
    return blocks


@cache
def _spread_starts(count: int, offsets: tuple[int, ...]) -> list[int]:
    """Every start once, those that show the least shown items first."""
    shown = [0] * count
    left, starts = list(range(count)), []
    while left:
        start = min(left, key=lambda s: sum(shown[(s + offset) % count] for offset in offsets))
        left.remove(start)
        starts.append(start)
        for offset in offsets:
            shown[(start + offset) % count] += 1
    return starts
