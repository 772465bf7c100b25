"""Long lists on the dashboard, a page at a time."""

import math
from collections.abc import Sequence
from typing import Generic, TypeVar
from urllib.parse import urlencode

from flask import request

T = TypeVar("T")


class Paged(Generic[T]):
    """The page of `everything` that the query's parameter `name` asks for, counted from 1."""

    def __init__(self, everything: Sequence[T], size: int, name: str = "page") -> None:
        self.name, self.total = name, len(everything)
        self.pages = max(1, math.ceil(self.total / size))
        self.number = min(max(request.args.get(name, 1, type=int), 1), self.pages)
        self.first = (self.number - 1) * size + 1
        self.items = list(everything[self.first - 1 :][:size])

    def link(self, number: int) -> str:
        kept = {key: value for key, value in request.args.items() if key != "live"}
        return "?" + urlencode(kept | {self.name: number})
