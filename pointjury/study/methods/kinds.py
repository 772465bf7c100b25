"""Kinds of question. A new kind is one entry in KINDS: storing, checking and reading answers follow from it.

Whatever its kind, an answer is stored as one number for each card, in the order shown.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pointjury.study.config.study_toml import Design


class Refusal(Exception):
    """A participant's request that cannot be granted. `code` is one of those in docs/answers.md."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Kind:
    column: str  # Holds the cards' numbers in the table of answers.
    read: Callable[[Mapping[str, Any], Sequence[str], Design], list[int]]  # (posted body, card ids, design)


def read_ranking(body: Mapping[str, Any], cards: Sequence[str], design: Design) -> list[int]:
    """The rank of each card: one more than the number of cards that beat it."""
    ranking = body.get("ranking")
    if not isinstance(ranking, list) or not all(isinstance(tie, list) and tie for tie in ranking):
        raise Refusal("invalid", "ranking must be a list of lists of card ids, best first.")
    posted = [card for tie in ranking for card in tie]
    if len(posted) != len(cards) or any(card not in posted for card in cards):
        raise Refusal("invalid", "ranking must hold each card of this question exactly once.")
    if len(ranking) < len(cards) and not design.ties:
        raise Refusal("invalid", "This study does not allow ties.")
    ranks: dict[str, int] = {}
    for tie in ranking:
        ranks |= dict.fromkeys(tie, len(ranks) + 1)
    return [ranks[card] for card in cards]


KINDS = {"rank": Kind("rank", read_ranking)}
