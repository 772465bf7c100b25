"""Running Python work on all cores. Compiled loops need only threads, and have `kernels.in_chunks`."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from pointjury.kernels import CORES

T = TypeVar("T")
R = TypeVar("R")

_MOST_PROCESSES = 8

_inherited: list[Callable[[int], Any]] = []  # Only ever filled in a worker.


@contextmanager
def parallel_map(
    job: Callable[[T], R], items: Sequence[T], *, fork: bool, threads: int = 1
) -> Iterator[Iterator[R]]:
    """The results in order. Where it can, the work goes on while the caller does something else.

    Python code holds a lock, so only processes help it, and only forked ones: a fresh one would take seconds
    to import everything. Forking is safe on Linux, in a process with one thread. After an error or Ctrl-C,
    no further job starts.

    fork: whether there is enough work to repay forking, which costs about a tenth of a second.
    threads: how many to use where there is no forking.
    """
    alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    processes = min(CORES, len(items), _MOST_PROCESSES) if fork and alone and sys.platform == "linux" else 1
    if processes < 2 and threads < 2:
        yield map(job, items)
        return

    def numbered(index: int) -> R:
        return job(items[index])

    pool: Executor
    if processes > 1:
        pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _start_worker, (numbered,))
    else:
        pool = ThreadPoolExecutor(threads)
    with one_blas_thread():
        try:
            yield pool.map(_run if processes > 1 else numbered, range(len(items)))
        finally:
            pool.shutdown(cancel_futures=True)


def one_blas_thread() -> AbstractContextManager:
    """For many small matrix products. BLAS's threads spin between them, on cores that other work needs."""
    return _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def _start_worker(job: Callable[[int], Any]) -> None:
    """A fork inherits `job` and all that it refers to, so only results are ever pickled."""
    _inherited.append(job)
    gc.freeze()  # Or every collection would touch, and so copy, all that the parent holds.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(index: int) -> Any:
    return _inherited[0](index)
