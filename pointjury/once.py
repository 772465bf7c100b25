"""Values that threads share: the first to ask computes one, and the others wait for it."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


def compute_once(values: dict[Any, Any], key: Hashable, compute: Callable[[], T]) -> T:
    """`values[key]`, computed if it is missing. Each key has a lock, so other keys are not held up."""
    with values.setdefault(f"{key} lock", threading.Lock()):
        if key not in values:
            values[key] = compute()
    return values[key]


class once(Generic[T]):
    """Like cached_property, but computed once however many threads ask."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        return compute_once(vars(instance), self.name, lambda: self.compute(instance))
