"""Ranking: the stimuli of one source on a page, put in order."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pointjury.analysis.simulation import draw_ranks
from pointjury.files import fingerprint
from pointjury.study.design.adaptive import DESCRIPTION, FEWEST_ANSWERS, Wins, choose_pages
from pointjury.study.design.balance import linked_subset, rearranged, williams_order
from pointjury.study.design.rounds import PERIOD, CoveringRounds, covering_rounds
from pointjury.study.methods.base import (
    PAGE_MODULES,
    Check,
    Extent,
    Method,
    Question,
    Rates,
    Refusal,
    Response,
    Share,
)

if TYPE_CHECKING:
    from pointjury.analysis.results.scores import Scores, ScoringOptions
    from pointjury.study.config.study_toml import StudyConfig

TIE_WIDTH = 0.15  # Simulated people tie cards that seem closer than this, in log-worth.
CRITERIA = {
    "quality": "by quality, without the reference",
    "similarity": "by similarity to the reference, which was shown beside them",
}


class Ranking(Method):
    name = "rank"
    kind = "rank"
    page_module = PAGE_MODULES / "rank.js"
    fewest_conditions = 2
    can_adapt = True

    def __init__(self, config: "StudyConfig") -> None:
        super().__init__(config)
        self._wins: dict[tuple[str, str], Wins] = {}  # By criterion and source.

    def extent(self, conditions: Sequence[str], rates: Rates) -> Extent:
        design = self.config.design
        if len(conditions) <= design.max_cards or not design.cover_conditions:
            return Extent(min(len(conditions), design.max_cards), pages=1, useful_pages=1)
        pages = len(self._rounds(rates or [conditions])[0])
        return Extent(design.max_cards, pages, useful_pages=pages)

    def plan(self, share: Share) -> list[Question]:
        """Both parts get the same subsets of the conditions, so that each stimulus is downloaded once."""
        count, cards = len(share.conditions), self.config.design.max_cards
        seed = (self.config.seed, share.source)
        if pages := self._adaptive_pages(share, cards):
            return pages
        if count <= cards:
            order = williams_order(count, share.visit, *seed, share.criterion)
        elif self.config.design.cover_conditions:
            return [self.question(share, page) for page in self._covering_pages(share)]
        else:
            subset = linked_subset(count, cards, share.visit, *seed)
            order = rearranged(subset, *seed, share.criterion, share.visit // count)
        return [self.question(share, [share.conditions[index] for index in order])]

    def _adaptive_pages(self, share: Share, cards: int) -> list[Question]:
        """Empty where the balanced design applies: one page holds the source, or too little is known."""
        if not self.adapts(len(share.conditions)) or not share.answers:
            return []
        key = (share.criterion, share.source)
        if key not in self._wins or self._wins[key].answers is not share.answers:
            self._wins[key] = Wins(share.conditions, share.answers)
        wins = self._wins[key]
        wins.catch_up()
        if wins.shown.min() < FEWEST_ANSWERS:
            return []
        rng = np.random.default_rng(int(fingerprint(self.config.seed, *key, share.visit), 16))
        pages = choose_pages(wins.posterior, share.pages, cards, rng)
        return [self.question(share, [share.conditions[index] for index in page]) for page in pages]

    def adapts(self, conditions: int) -> bool:
        """Whether the questions on a source with that many conditions follow the answers."""
        return self.config.design.adaptive and conditions > self.config.design.max_cards

    def _covering_pages(self, share: Share) -> list[list[str]]:
        rates = share.rates or [share.conditions]
        rounds = self._rounds(rates)
        size = len(rounds[0])
        if share.pages >= size:
            dealt = [(share.visit, page) for page in rounds[share.visit]]
        else:  # The next visitor goes on where this one stops.
            turns = range(share.visit * share.pages, (share.visit + 1) * share.pages)
            dealt = [(n, rounds[n][page % len(rounds[n])]) for n, page in (divmod(t, size) for t in turns)]
        pages = []
        for number, page in dealt:
            seed = (self.config.seed, share.source, number // PERIOD)
            names = [name for rate in rates for name in rearranged(rate, *seed, rate[0])]
            pages.append([names[item] for item in (page if share.criterion == "quality" else page[::-1])])
        return pages

    def _rounds(self, rates: Rates) -> CoveringRounds:
        return covering_rounds(tuple(map(len, rates)), self.config.design.max_cards)

    def read(self, question: Question, body: Mapping[str, Any], cards: Sequence[str]) -> Response:
        """The rank of each card: one more than the number of cards that beat it."""
        ranking = body.get("ranking")
        if not isinstance(ranking, list) or not all(isinstance(tie, list) and tie for tie in ranking):
            raise Refusal("invalid", "ranking must be a list of lists of card ids, best first.")
        posted = [card for tie in ranking for card in tie]
        if len(posted) != len(cards) or any(card not in posted for card in cards):
            raise Refusal("invalid", "ranking must hold each card of this question exactly once.")
        if len(ranking) < len(cards) and not self.config.design.ties:
            raise Refusal("invalid", "This study does not allow ties.")
        ranks: dict[str, int] = {}
        for tie in ranking:
            ranks |= dict.fromkeys(tie, len(ranks) + 1)
        return [ranks[card] for card in cards]

    def simulate(self, question: Question, quality: np.ndarray, rng: np.random.Generator) -> Response:
        levels = draw_ranks(quality, rng, ties=TIE_WIDTH if self.config.design.ties else 0.0).tolist()
        return [sorted(levels).index(level) + 1 for level in levels]

    def score(self, answers: pd.DataFrame, options: "ScoringOptions") -> "Scores":
        from pointjury.analysis.results.from_ranks import scores_from_ranks

        return scores_from_ranks(answers, options, jod=self.kind == "pair")

    def check(self, role: str, turn: int) -> Check:
        """One of two cards must come second, which a tie does not give. A trap asks for the worse."""
        cards = ("worst", "best") if turn % 2 else ("best", "worst")
        if role == "gold":
            return Check(cards, cards.index("worst"), 2, 2)
        texts, wanted = self.config.text, cards.index("worst")
        letter = texts.letters[wanted : wanted + 1] or str(wanted + 1)
        return Check(cards, cards.index("best"), 2, 2, texts.trap_card.replace("{letter}", letter))

    def seconds(self, cards: int, turn_seconds: float) -> float:
        return 10 + 5 * cards

    def wording(self, criterion: str) -> list[str]:
        return [f"{criterion}_question", f"{criterion}_best", f"{criterion}_worst"]

    def describe(self, who: str, conditions: int) -> list[str]:
        design = self.config.design
        sentences = [
            f"{who} ranked the stimuli of one source a page {self._parts()}.",
            f"The cards were in a shuffled order, and ties were {'' if design.ties else 'not '}allowed.",
        ]
        if design.hidden_reference:
            sentences.append("The reference was also among the cards, unmarked.")
        if conditions > design.max_cards:
            sentences.append(f"A page held at most {design.max_cards} of a source's stimuli.")
            if design.cover_conditions and not design.adaptive:
                sentences.append("The pages were drawn so as to cover a source's conditions evenly.")
        if self.adapts(conditions):
            sentences.append(DESCRIPTION)
        return sentences

    def _parts(self) -> str:
        return ", and then ".join(CRITERIA[criterion] for criterion in self.config.criteria)
