"""What every method provides. A method is the only code that knows what an answer means."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from pointjury.errors import PointjuryError

if TYPE_CHECKING:
    from pointjury.analysis.results.scores import Scores, ScoringOptions
    from pointjury.study.config.study_toml import StudyConfig

PAGE_MODULES = Path(__file__).parents[2] / "static" / "questionnaire" / "methods"

Response = Sequence[float]  # One number for each card, in the order shown.
Rates = Sequence[Sequence[str]]  # The conditions at each rate, lowest first. Empty if no codecs share one.


class Refusal(Exception):
    """A participant's request that cannot be granted. `code` is one of those in docs/answers.md."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Question:
    criterion: str
    source: str
    conditions: tuple[str, ...]  # In the order shown.
    repeat: bool = False
    kind: str = "rank"
    role: str = "test"  # Answers in any other role, such as "training", are never scored.
    details: dict[str, Any] = field(default_factory=dict, hash=False)  # These become columns of the answers.


class Answer(NamedTuple):
    question: Question
    response: Response


@dataclass(frozen=True)
class Share:
    """What one participant is to judge of one source, under one criterion."""

    criterion: str
    source: str
    conditions: Sequence[str]  # All of the source's, in alphabetical order, then a hidden reference.
    rates: Rates
    pages: int  # How many questions the session has room for.
    visit: int  # How many earlier seats were given this source. Balance over this number.
    lap: int  # How often earlier seats have covered the whole design.
    answers: Sequence[Answer]  # On this source and criterion so far, if the design is adaptive.


class Extent(NamedTuple):
    """What it takes for one person to judge a source."""

    cards: int  # On a page.
    pages: int  # For all of it.
    useful_pages: int  # A short session drops other sources before it gives this one fewer.


class Check(NamedTuple):
    """A question with a right answer."""

    cards: tuple[str, ...]  # Of the training stimuli: "best" or "worst".
    card: int  # The index of the one whose number is checked.
    lowest: float  # The right numbers run from this to `highest`.
    highest: float
    instruction: str = ""  # Shown above it.
    details: Mapping[str, Any] = {}  # These replace those of the question before it.


class Method(ABC):
    """A way of answering, with the settings of one study."""

    name: ClassVar[str]  # `method` in study.toml.
    kind: ClassVar[str]  # `kind` in a question's JSON. `response_column` names the answers' column after it.
    page_module: ClassVar[Path]  # The ES module that mounts its controls in the page.
    fewest_conditions: ClassVar[int] = 1  # A source with fewer is left out.
    criteria: ClassVar[tuple[str, ...]] = ("quality", "similarity")  # Those that it can ask about.
    can_adapt: ClassVar[bool] = False  # Whether `plan` follows `adaptive` under [design].
    usual_settings: ClassVar[dict[str, Any]] = {}  # These replace the defaults of study.toml.

    def __init__(self, config: "StudyConfig") -> None:
        self.config = config

    @property
    def column(self) -> str:
        return response_column(self.kind)

    @abstractmethod
    def plan(self, share: Share) -> list[Question]:
        """The questions of a share. The planner mixes them with those of the other sources."""

    @abstractmethod
    def read(self, question: Question, body: Mapping[str, Any], cards: Sequence[str]) -> Response:
        """The response in a posted `body`, given the `cards`' ids. Raise Refusal if it is faulty."""

    @abstractmethod
    def simulate(self, question: Question, quality: np.ndarray, rng: np.random.Generator) -> Response:
        """A random response to cards of this `quality`, in log-worth, where the reference has 0."""

    @abstractmethod
    def describe(self, who: str, conditions: int) -> list[str]:
        """Sentences for a paper on what `who` did, where the largest source has that many `conditions`."""

    def score(self, answers: pd.DataFrame, options: "ScoringOptions") -> "Scores":
        """The Scores of `read_answers`' table. By default, mean votes on a scale as long as they span."""
        from pointjury.analysis.results.from_votes import scores_from_votes

        votes = answers[self.column]
        return scores_from_votes(answers, options, column=self.column, ends=(votes.min(), votes.max()))

    def screen(self, answers: pd.DataFrame) -> pd.DataFrame:
        """One row per participant of `read_answers`' table, with `flagged` and its `reasons`."""
        from pointjury.analysis.screening.flags import screen_participants

        return screen_participants(answers)

    def extent(self, conditions: Sequence[str], rates: Rates) -> Extent:
        """By default, a page for each stimulus."""
        return Extent(cards=1, pages=len(conditions), useful_pages=len(conditions))

    def question(self, share: Share, shown: Sequence[str], details: dict[str, Any] | None = None) -> Question:
        """A question of this method's kind, with the conditions `shown` in that order."""
        return Question(share.criterion, share.source, tuple(shown), kind=self.kind, details=details or {})

    def page(self, question: Question) -> dict[str, Any]:
        """Further keys of a question's JSON. They must not give away its conditions."""
        return {}

    def check(self, role: str, turn: int) -> Check:
        """A "gold" question, whose answer is beyond doubt, or a "trap", which says what to answer."""
        raise PointjuryError(f"The method '{self.name}' has no gold or trap questions. Set them to 0.")

    def seconds(self, cards: int, turn_seconds: float) -> float:
        """How long a question takes, as a rule of thumb: one turn, and then the vote."""
        return turn_seconds + 4

    def wording(self, criterion: str) -> list[str]:
        """The keys under [text] that decide what an answer means, which real answers therefore lock."""
        return []


def response_column(kind: str) -> str:
    """The column of the table of answers that holds a kind's responses. A pair is a ranking of two."""
    return "rank" if kind == "pair" else kind
