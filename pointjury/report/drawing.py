"""Drawing a report's figures on all cores."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial

from matplotlib.figure import Figure

from pointjury.report.style import Drawn, draw_figure

_FEWEST_TO_SHARE = 4
_MOST_WORKERS = 8

_jobs: list[Callable[[], Drawn]] = []  # Only ever filled in a worker.


@contextmanager
def drawing(draws: Sequence[Callable[[], Figure]], *, simulated: bool) -> Iterator[Iterator[Drawn]]:
    """The figures in order. Where it can, the work goes on while the caller does something else.

    Matplotlib holds Python's lock, so only processes help, and only forked ones: a fresh one would take
    longer to import everything than to draw. Forking is safe on Linux, in a process with one thread.
    """
    jobs: list[Callable[[], Drawn]] = [partial(draw_figure, draw, simulated=simulated) for draw in draws]
    alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" and alone else 1
    if cores < 2 or len(jobs) < _FEWEST_TO_SHARE:
        yield (job() for job in jobs)
        return
    workers = min(cores, len(jobs), _MOST_WORKERS)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker, (jobs,))
    try:
        yield pool.map(_draw, range(len(jobs)))
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(jobs: list[Callable[[], Drawn]]) -> None:
    """A fork inherits `jobs`, so the study's tables are never pickled."""
    _jobs.extend(jobs)
    gc.freeze()  # Or every collection would touch, and so copy, all that the parent holds.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _draw(index: int) -> Drawn:
    return _jobs[index]()
