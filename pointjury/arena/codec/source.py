"""A cloud or a sequence that is being coded, and what its jobs share."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.sequence import CloudSequence, is_sequence
from pointjury.once import compute_once

T = TypeVar("T")


class OpenSource:
    """Its frames, by index or in turn. A cloud is a sequence of one frame."""

    def __init__(self, frames: CloudSequence) -> None:
        self.frames, self.is_sequence = frames, is_sequence(frames.path)
        self._values: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, index: int) -> Cloud:
        return self.per_frame("cloud", lambda: self.frames[index])

    def __iter__(self) -> Iterator[Cloud]:
        return (self[index] for index in range(len(self)))

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A value that is computed once, however many jobs and threads ask for it."""
        return compute_once(self._values, key, compute)

    def per_frame(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A value that is shared if there is only one frame. Those of many frames would fill the memory."""
        return self.shared(key, compute) if len(self) == 1 else compute()
