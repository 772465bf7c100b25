"""Rating scales: one vote on one stimulus, shown alone (ACR) or beside its reference (DSIS and CCR)."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from pointjury.report.cells import listed
from pointjury.study.build.manifest import REFERENCE
from pointjury.study.design.balance import dealt_subset, shuffled
from pointjury.study.methods.base import PAGE_MODULES, Check, Method, Question, Refusal, Response, Share

if TYPE_CHECKING:
    from pointjury.analysis.results.scores import Scores, ScoringOptions

SIDES = ("left", "right")
# Of simulated votes, as shares of the scale's length. 0.15 of a five-level scale is 0.6, as in real panels.
VOTE_NOISE = 0.15
DROP_PER_LOG_WORTH = 0.15


def _usual(criterion: str, labels: list[str], **design: Any) -> dict[str, Any]:
    return {"display": "video", "criteria": [criterion], "design": design, "scale": {"labels": labels}}


class Rating(Method):
    """What the three methods share. Every vote is stored so that higher means a better stimulus."""

    kind = "rating"
    page_module = PAGE_MODULES / "rating.js"
    mean_name: ClassVar[str] = "MOS"
    criteria: ClassVar[tuple[str, ...]] = ("similarity",)
    reference_vote: ClassVar[float] = 1.0  # A simulated person's, as a share of the scale's length.
    # For a paper: what {who} did on the {scale}, and what a hidden reference adds to that.
    procedure: ClassVar[str]
    hidden_procedure: ClassVar[str] = "Each reference was also rated against itself, unannounced."

    @cached_property
    def levels(self) -> dict[float, str]:
        """The label of each value, best first."""
        scale = self.config.scale
        steps = reversed(range(len(scale.labels)))
        values = (round(self.lowest() + scale.step * step, 9) for step in steps)
        return {int(v) if v == int(v) else v: label for v, label in zip(values, scale.labels, strict=True)}

    def lowest(self) -> float:
        return self.config.scale.lowest

    def plan(self, share: Share) -> list[Question]:
        """A hidden reference is in every share, since DMOS needs the same person's vote on it."""
        coded = [condition for condition in share.conditions if condition != REFERENCE]
        hidden = [(REFERENCE, share.visit)] if len(coded) < len(share.conditions) else []
        seed = (self.config.seed, share.source)
        dealt = dealt_subset(len(coded), max(1, share.pages - len(hidden)), share.visit, *seed)
        # Each stimulus starts at a turn of its own, and moves on by one whenever it is shown.
        starts = shuffled(len(coded) + 1, *seed, "sides")
        turns = [(coded[index], starts[index] + earlier) for index, earlier in dealt] + hidden
        return [self.question(share, (condition,), self.sides(share, turn)) for condition, turn in turns]

    def sides(self, share: Share, turn: int) -> dict[str, str]:
        """Where the reference stands, if it is shown."""
        return {}

    def page(self, question: Question) -> dict[str, Any]:
        scale = [{"value": value, "label": label} for value, label in self.levels.items()]
        page = {"scale": scale, "continuous": self.config.scale.continuous}
        if question.criterion == "similarity":
            return page | {"reference_side": question.details.get("reference_side", SIDES[0])}
        return page

    def read(self, question: Question, body: Mapping[str, Any], cards: Sequence[str]) -> Response:
        vote: Any = body.get("rating")
        worst, best = min(self.levels), max(self.levels)
        if type(vote) not in (int, float) or not worst <= vote <= best:
            raise Refusal("invalid", f"rating must be a number from {worst:g} to {best:g}.")
        if not self.config.scale.continuous and vote not in self.levels:
            raise Refusal("invalid", "rating must be one of the scale's values.")
        return [int(vote) if vote == math.floor(vote) else vote]

    def simulate(self, question: Question, quality: np.ndarray, rng: np.random.Generator) -> Response:
        worst, best = min(self.levels), max(self.levels)
        drop = DROP_PER_LOG_WORTH * quality[0] * self.reference_vote
        vote = worst + (best - worst) * min(1, max(0, self.reference_vote + drop + rng.normal(0, VOTE_NOISE)))
        if self.config.scale.continuous:
            return [min(best, max(worst, round(float(vote), 2)))]
        return [min(self.levels, key=lambda value: abs(value - vote))]

    def score(self, answers: pd.DataFrame, options: "ScoringOptions") -> "Scores":
        from pointjury.analysis.results.from_votes import scores_from_votes

        return scores_from_votes(
            answers,
            options,
            levels=None if self.config.scale.continuous else self.levels,
            ends=(min(self.levels), max(self.levels)),
            name=self.mean_name,
            differential=self.name == "acr" and self.config.design.hidden_reference,
        )

    def check(self, role: str, turn: int) -> Check:
        """Gold may be a quarter of the scale off, which is one step of five. A trap asks against the eye."""
        worst, best = min(self.levels), max(self.levels)
        slack = (best - worst) / 4
        if role == "trap":
            labelled = [(value, label) for value, label in self.levels.items() if label]
            labelled = labelled or [(value, f"{value:g}") for value in self.levels]
            card, (value, label) = ("worst", labelled[0]) if turn % 2 else ("best", labelled[-1])
            slack = self.config.scale.step / 2
            words = self.config.text.trap_rating.replace("{label}", label)
            return Check((card,), 0, value - slack, value + slack, words)
        if turn % 2:
            return Check(("worst",), 0, worst, worst + slack)
        unimpaired = worst + (best - worst) * round(2 * self.reference_vote) / 2
        return Check(("best",), 0, unimpaired - slack, unimpaired + slack)

    def wording(self, criterion: str) -> list[str]:
        return [f"{self.name}_question"]

    def describe(self, who: str, conditions: int) -> list[str]:
        kind = "continuous scale" if self.config.scale.continuous else f"scale of {len(self.levels)} levels"
        labels = [
            f"{value:g}".replace("-", "−") + f" {label}" for value, label in self.levels.items() if label
        ]
        sentences = [self.procedure.format(who=who, scale=f"a {kind} ({listed(labels, len(labels))})")]
        if self.config.design.hidden_reference:
            sentences.append(self.hidden_procedure)
        return sentences


class AbsoluteCategory(Rating):
    name = "acr"
    criteria = ("quality",)
    usual_settings = _usual("quality", ["Excellent", "Good", "Fair", "Poor", "Bad"], hidden_reference=True)
    reference_vote = 0.95
    procedure = (
        "{who} saw one stimulus at a time and rated its quality on {scale}: absolute category rating (ACR)."
    )
    hidden_procedure = "They also rated the reference of each source that they saw, unmarked (ACR-HR)."


class DoubleStimulusImpairment(Rating):
    name = "dsis"
    usual_settings = _usual(
        "similarity",
        ["Imperceptible", "Perceptible but not annoying", "Slightly annoying", "Annoying", "Very annoying"],
    )
    procedure = (
        "{who} saw each stimulus beside its named reference and rated the impairment on {scale}: the "
        "double-stimulus impairment scale (DSIS), side by side. The reference kept its side for each "
        "participant, and the sides alternated over the panel."
    )

    def sides(self, share: Share, turn: int) -> dict[str, str]:
        """One side for the whole of a person's session, so that they cannot confuse the two pictures."""
        return {"reference_side": SIDES[share.lap % 2]}


class ComparisonCategory(Rating):
    name = "ccr"
    usual_settings = _usual(
        "similarity",
        [
            "Much better",
            "Better",
            "Slightly better",
            "About the same",
            "Slightly worse",
            "Worse",
            "Much worse",
        ],
    )
    mean_name = "CMOS"
    reference_vote = 0.5
    procedure = (
        "{who} saw each stimulus beside its reference, both unnamed, and rated the right one against the "
        "left on {scale}: comparison category rating (CCR). The sides were shuffled and balanced. Votes are "
        "given as the stimulus against the reference."
    )

    def lowest(self) -> float:
        """The scale is centred on 0, so that changing sides only changes the sign."""
        return -self.config.scale.step * (len(self.config.scale.labels) - 1) / 2

    def sides(self, share: Share, turn: int) -> dict[str, str]:
        return {"reference_side": SIDES[turn % 2]}

    def check(self, role: str, turn: int) -> Check:
        """With the reference on the left, the label that is chosen is the vote that is stored."""
        return super().check(role, turn)._replace(details={"reference_side": "left"})

    def page(self, question: Question) -> dict[str, Any]:
        return super().page(question) | {"reference_named": False}
