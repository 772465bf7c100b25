"""The order of one participant's questions."""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def interleaved(piles: Sequence[Sequence[T]], avoid: int | None, *seed: object) -> list[T]:
    """All items in a random order in which no pile follows itself, nor starts if it is `avoid`.

    Where one pile is too large for that, it follows itself as seldom as can be.
    """
    draw = random.Random(repr(seed)).random  # The one method whose numbers no Python version may change.
    left = [sorted(pile, key=lambda _: draw()) for pile in piles]
    order = []
    for remaining in range(sum(map(len, left)), 0, -1):
        allowed = [index for index, pile in enumerate(left) if pile and index != avoid]
        # A pile with more than half of what is left must take every second place from here on.
        urgent = [index for index in allowed if 2 * len(left[index]) > remaining]
        if allowed:
            # The largest u ** (1 / weight) wins with a chance in proportion to its weight.
            avoid = max(urgent or allowed, key=lambda index: draw() ** (1 / len(left[index])))
        order.append(left[avoid or 0].pop())
    return order
