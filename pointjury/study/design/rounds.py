"""Pages that cover a source's conditions, when there are more of them than fit on one."""

import threading
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, combinations, pairwise, permutations

from pointjury.study.design.balance import zigzag

Page = tuple[int, ...]
PERIOD = 120  # The rounds repeat after so many, so that a late seat costs no more to plan than an early one.


def pair_rounds(count: int) -> list[list[Page]]:
    """Every pair of range(count) once, in rounds that each link all items (Walecki's construction).

    With an even count, round r is the zigzag path r, r + 1, r - 1, r + 2, ... round a circle. With an odd
    count, the item left over closes each such path into a cycle.
    """
    even = count - count % 2
    paths = [[(start + offset) % even for offset in zigzag(even)] for start in range(even // 2)]
    return [list(pairwise([even, *path, even] if count % 2 else path)) for path in paths]


class CoveringRounds:
    """Round after round of pages of `cards` items, each round showing every item at least once.

    Items are numbered in order of rate, and `sizes` says how many there are at each rate. The items of one
    rate share a page if they fit, neighbouring rates join them where there is room, and every round links
    all rates. Each choice goes to whatever has been shown least, so items, pairs and positions stay level.
    """

    def __init__(self, sizes: tuple[int, ...], cards: int) -> None:
        self._cards = cards
        self._rates = [list(range(*ends)) for ends in pairwise([0, *accumulate(sizes)])]
        self._extra = [0] * sum(sizes)  # How often each item was shown a second time in a round.
        self._met: Counter[Page] = Counter()
        self._placed: Counter[Page] = Counter()  # By item and position.
        self._rounds: list[list[Page]] = []
        self._growing = threading.Lock()

    def __getitem__(self, number: int) -> list[Page]:
        with self._growing:
            while len(self._rounds) <= number % PERIOD:
                self._rounds.append(self._next_round())
        return self._rounds[number % PERIOD]

    def _next_round(self) -> list[Page]:
        # Starting at another rate each time changes which neighbours share a page.
        start = len(self._rounds) % len(self._rates)
        packed: list[list[int]] = [[]]
        for rate in self._rates[start:] + self._rates[:start]:
            for block in self._blocks(rate):
                if len(packed[-1]) + len(block) > self._cards:
                    packed.append([])
                packed[-1] += block
        pages = [self._show(page) for page in packed]
        while len(self._rates) > 1 and len(parts := _components(pages)) > 1:
            link: list[int] = []
            for part in parts[: self._cards]:
                link.append(self._show_again(part, link))
            pages.append(self._show(link))
        return pages

    def _blocks(self, items: list[int]) -> Iterator[list[int]]:
        """Cut into blocks that fit on a page, of items that have seldom met."""
        left = list(items)
        while left:
            block: list[int] = []
            while left and len(block) < self._cards:
                block.append(min(left, key=lambda item: (self._meetings(item, block), -self._extra[item])))
                left.remove(block[-1])
            yield block

    def _show(self, items: list[int]) -> Page:
        """Fill the page, order it and count it."""
        page = list(items)
        while len(page) < self._cards:
            others = [item for item in range(len(self._extra)) if item not in page]
            page.append(self._show_again(others, page))
        self._spread_positions(page)
        self._met.update(permutations(page, 2))
        self._placed.update((item, place) for place, item in enumerate(page))
        return tuple(page)

    def _show_again(self, items: list[int], page: list[int]) -> int:
        chosen = min(items, key=lambda item: (self._extra[item], self._meetings(item, page)))
        self._extra[chosen] += 1
        return chosen

    def _meetings(self, item: int, page: list[int]) -> int:
        return sum(self._met[item, other] for other in page)

    def _spread_positions(self, page: list[int]) -> None:
        """Swap cards while that moves them to positions that they have had less often."""
        placed, improved = self._placed, True
        while improved:
            improved = False
            for i, j in combinations(range(len(page)), 2):
                if placed[page[i], j] + placed[page[j], i] < placed[page[i], i] + placed[page[j], j]:
                    page[i], page[j], improved = page[j], page[i], True


covering_rounds = lru_cache(maxsize=1024)(CoveringRounds)  # Sources of one shape share them.


def _components(pages: list[Page]) -> list[list[int]]:
    """The sets of items that the pages link, in order of their lowest item."""
    parts: list[set[int]] = []
    for page in pages:
        joined = set(page).union(*(part for part in parts if part.intersection(page)))
        parts = [part for part in parts if not part & joined] + [joined]
    return sorted(map(sorted, parts))
