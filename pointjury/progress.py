"""Progress bars, on standard error so that standard output stays clean."""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[], None]]:
    """Show a bar of `total` steps, and give the function that advances it. Without a label, none shows."""
    if not (total and label):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
    )
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)


def map_with_progress(label: str, job: Callable[[T], R], items: Collection[T], threads: int) -> Iterator[R]:
    """The results in order. After an error or Ctrl-C, no further job starts."""
    pool = ThreadPoolExecutor(threads)
    try:
        with progress_bar(label, len(items)) as advance:
            for result in pool.map(job, items):
                advance()
                yield result
    finally:
        pool.shutdown(cancel_futures=True)
