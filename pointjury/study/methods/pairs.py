"""Pair comparison: two stimuli of one source, and a choice of the better. An answer is a ranking of two."""

from collections.abc import Sequence
from typing import Any, ClassVar

from pointjury.study.design.adaptive import DESCRIPTION
from pointjury.study.design.balance import rearranged
from pointjury.study.design.rounds import pair_rounds
from pointjury.study.methods.base import PAGE_MODULES, Extent, Method, Question, Rates, Share
from pointjury.study.methods.ranking import Ranking


class Pairs(Ranking):
    name = "pairs"
    kind = "pair"
    page_module = PAGE_MODULES / "pair.js"
    usual_settings: ClassVar[dict[str, Any]] = {
        "display": "video",
        "criteria": ["quality"],
        "design": {"ties": False},
    }

    def extent(self, conditions: Sequence[str], rates: Rates) -> Extent:
        rounds = pair_rounds(len(conditions))
        return Extent(cards=2, pages=sum(map(len, rounds)), useful_pages=len(rounds[0]))

    def plan(self, share: Share) -> list[Question]:
        """Visitors take turns along the list of all pairs, which changes sides each time that it restarts."""
        if pages := self._adaptive_pages(share, cards=2):
            return pages
        conditions = rearranged(share.conditions, self.config.seed, share.source)
        rounds = pair_rounds(len(conditions))
        pairs = [(conditions[left], conditions[right]) for round_ in rounds for left, right in round_]
        # Whole rounds, so that each person's own answers link all conditions.
        size = share.pages - share.pages % len(rounds[0]) or share.pages
        turns = (divmod(turn, len(pairs)) for turn in range(share.visit * size, (share.visit + 1) * size))
        return [self.question(share, pairs[index][:: -1 if lap % 2 else 1]) for lap, index in turns]

    def adapts(self, conditions: int) -> bool:
        return self.config.design.adaptive and conditions > 2

    def seconds(self, cards: int, turn_seconds: float) -> float:
        return Method.seconds(self, cards, turn_seconds)

    def wording(self, criterion: str) -> list[str]:
        return [f"pairs_{criterion}_question"]

    def describe(self, who: str, conditions: int) -> list[str]:
        design = self.config.design
        sentences = [
            f"{who} saw pairs of stimuli of one source side by side, and chose one {self._parts()}.",
            "They could also call the two the same." if design.ties else "The choice was forced.",
        ]
        if self.adapts(conditions):
            sentences += [DESCRIPTION, "The sides of those pairs were shuffled."]
        else:
            sentences.append("The sides of each pair alternated from one participant to the next who saw it.")
        if design.hidden_reference:
            sentences.append("The reference was also compared with the stimuli, unmarked.")
        return sentences
