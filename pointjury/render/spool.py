"""Frames kept in a temporary file, so that memory does not grow with their number."""

import tempfile
import threading
import weakref
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray


class Spool:
    """Is indexed and iterated like a uint8 array (count, size, size, 3), a frame at a time.

    It is not a memory map, whose pages would count as the process's own.
    """

    def __init__(self, count: int, size: int) -> None:
        self.shape = (count, size, size, 3)
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._turn = threading.Lock()
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[NDArray[np.uint8]]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> NDArray[np.uint8]:
        frame = np.empty(self.shape[1:], np.uint8)
        with self._turn:
            self._file.seek(range(len(self))[index] * frame.nbytes)
            self._file.readinto(frame.data)
        return frame

    def __setitem__(self, index: int, frame: NDArray[np.uint8]) -> None:
        with self._turn:
            self._file.seek(index * frame.nbytes)
            self._file.write(np.ascontiguousarray(frame).data)


Frames = NDArray[np.uint8] | Spool
