"""Checks for a crowd: of each person's screen and eyes before they begin, and of their attention after.

The tests and their thresholds follow microsoft/P.910, Microsoft's crowdsourcing toolkit for video quality.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, RootModel

from pointjury.study.build.manifest import PRACTICE
from pointjury.study.config.checks import Checks
from pointjury.study.design.balance import rearranged, shuffled
from pointjury.study.methods.base import Method, Question, Response

# How many pictures a check shows at most, and how many answers must be right.
PICTURES = {
    "acuity": {"tries": 5, "needed": 3},
    "colour_vision": {"tries": 4, "needed": 3},
    "brightness": {"tries": 3, "needed": 1},
}
ATTENTION_ROLES = ("gold", "trap")
MISSES_TO_SCREEN_OUT = 2  # Of gold and trap questions together. One slip only flags a person.

Results = Mapping[str, Any]  # What a person's checks have given so far, as answers.db holds it.
Measure = Annotated[float, Field(gt=0, lt=10_000)]
Count = Annotated[int, Field(ge=0, le=5)]


class ScreenSize(BaseModel):
    name: Literal["screen_size"]
    pixels_per_cm: Measure
    window_cm: Measure  # The diagonal.


class Pictures(BaseModel):
    name: Literal["acuity", "colour_vision", "brightness"]
    right: Count
    tries: Count | None = None
    gap_arcminutes: Measure | None = None


class Posted(RootModel[Annotated[ScreenSize | Pictures, Field(discriminator="name")]]):
    """What the page sends at the end of a check."""


def next_check(checks: Checks, results: Results) -> dict[str, Any] | None:
    """What the page needs for the first check that this person has not taken."""
    for name in checks.before_questions:
        if f"{name}_passed" not in results:
            return {"name": name, "pixels_per_cm": results.get("pixels_per_cm"), **PICTURES.get(name, {})}
    return None


def judged(result: ScreenSize | Pictures, checks: Checks) -> Results:
    """What is stored of a result: its numbers, and whether it passes."""
    numbers = {key: round(value, 2) for key, value in result if key != "name" and value is not None}
    if isinstance(result, ScreenSize):
        return numbers | {"screen_size_passed": result.window_cm >= checks.min_window_cm}
    passed = result.right >= PICTURES[result.name]["needed"]
    return {f"{result.name}_{key}": value for key, value in (numbers | {"passed": passed}).items()}


def after_answer(results: Results, question: Question, response: Response) -> Results:
    """`results` with the answer to a gold or trap question counted."""
    details, key = question.details, f"{question.role}_missed"
    right = details["lowest_right"] <= response[details["checked_card"]] <= details["highest_right"]
    return {**results, key: results.get(key, 0) + int(not right)}


def failures(results: Results) -> str:
    """The checks that a person failed, in words."""
    failed = [name for name in ("screen_size", *PICTURES) if results.get(f"{name}_passed") is False]
    missed = [role for role in ATTENTION_ROLES if results.get(f"{role}_missed")]
    return ", ".join([name.replace("_", " ") for name in failed] + [f"{role} question" for role in missed])


def screen_out_reason(results: Results, checks: Checks) -> str | None:
    """Why this person is sent away, if they are."""
    misses = results.get("gold_missed", 0) + results.get("trap_missed", 0)
    failed = any(value is False for value in results.values()) or misses >= MISSES_TO_SCREEN_OUT
    return failures(results) if failed and checks.screen_out_url else None


def with_attention_questions(plan: list[Question], method: Method, seat: int) -> list[Question]:
    """Spread the gold and trap questions over `plan`, one to each equal part, and none at its start.

    They show the training stimuli, so they cost no download, and teach nothing about the study's own.
    """
    checks, seed = method.config.checks, (method.config.seed, seat, "checks")
    wanted = [("gold", turn) for turn in range(checks.gold)]
    wanted += [("trap", turn) for turn in range(checks.traps)]
    mixed = list(plan)
    for part, (role, turn) in reversed(list(enumerate(rearranged(wanted, *seed)))):
        start, end = (len(plan) * edge // len(wanted) for edge in (part, part + 1))
        after = start + shuffled(max(1, end - start), *seed, part)[0]
        check, before = method.check(role, seat + turn), plan[after]
        # It keeps the details of the question before, such as the side of the reference.
        details = {**before.details, **check.details, "checked_card": check.card}
        details["instruction"] = check.instruction
        details["lowest_right"], details["highest_right"] = check.lowest, check.highest
        asked = Question(
            before.criterion, PRACTICE, check.cards, kind=method.kind, role=role, details=details
        )
        mixed.insert(after + 1, asked)
    return mixed
