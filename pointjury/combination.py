"""A metric that was fitted to subjective scores, as it is saved and then used on other clouds."""

import math
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pointjury import limits
from pointjury.errors import PointjuryError
from pointjury.files import read_text


class _Saved(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Term(_Saved):
    """One metric's part of the sum: `weight` times its value, or times the value's natural logarithm."""

    metric: str
    weight: float
    log: bool = False
    # The value is first brought within these, so that a lossless cloud has a finite score.
    lowest: float | None = None
    highest: float | None = None

    def transform(self, value: float) -> float:
        value = value if self.lowest is None else max(value, self.lowest)
        value = value if self.highest is None else min(value, self.highest)
        if self.log:
            return math.log(value) if value > 0 else math.nan
        return value


class Link(_Saved):
    """The logistic curve that takes the sum to the scale of the scores."""

    start: float
    end: float
    centre: float
    slope: float


class Combination(_Saved):
    """A weighted sum of metrics, in which higher is better."""

    format: Literal[1] = 1
    key: str = Field(default="fitted", pattern=r"^[A-Za-z][A-Za-z0-9_]{0,59}$")  # Its column in tables.
    label: str = "Fitted metric"
    about: str = ""  # What it was fitted to, and how it did on sources that were left out.
    terms: tuple[Term, ...] = Field(min_length=1)
    intercept: float = 0.0
    link: Link | None = None

    @property
    def inputs(self) -> list[str]:
        return [term.metric for term in self.terms]

    def predict(self, values: Mapping[str, float]) -> float:
        """From the value of each of `inputs`. NaN if one of them is."""
        total = self.intercept + sum(term.weight * term.transform(values[term.metric]) for term in self.terms)
        if self.link is None:
            return total
        rise = (1 + math.tanh(self.link.slope * (total - self.link.centre) / 2)) / 2
        return self.link.start + (self.link.end - self.link.start) * rise


def read_combination(path: str | PathLike[str]) -> Combination:
    """Read a fitted metric, as `analyze` and `correlate -o` save it."""
    try:
        return Combination.model_validate_json(read_text(Path(path), limits.SETTINGS_BYTES))
    except ValidationError as error:
        problem = error.errors()[0]
        raise PointjuryError(
            f"{path} is not a fitted metric ({' '.join([*map(str, problem['loc']), problem['msg']])}). "
            "Name a fitted-metric.json from a report."
        ) from None
