"""Ctrl-C that is never lost, and never ends in a traceback."""

import _thread
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_stack
from types import FrameType

RETRY_SECONDS = 0.05


@contextmanager
def clean_interrupts() -> Iterator[None]:
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:  # A background job ignores it.
        yield
        return
    signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Only the wait for worker threads is left to cut short.


def _interrupt(_: int, frame: FrameType | None) -> None:
    """Wait for an import to end: trimesh takes an interrupt there for a missing library, and carries on."""
    if not any(f.f_code.co_filename.startswith("<frozen importlib") for f, _line in walk_stack(frame)):
        raise KeyboardInterrupt
    retry = threading.Timer(RETRY_SECONDS, _interrupt_again)
    retry.daemon = True
    retry.start()


def _interrupt_again() -> None:
    if os.name == "nt":  # There, os.kill would end the process on the spot.
        _thread.interrupt_main()
    else:
        os.kill(os.getpid(), signal.SIGINT)
