"""Tasks on a Dask cluster whose workers see the files at the same paths."""

import contextlib
import logging
from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import Any, TypeVar

from pointjury.errors import PointjuryError

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 15
QUEUED_A_THREAD = 3


def map_on_cluster(
    work: Callable[[T], R], tasks: Iterable[T], address: str, finish: Callable[[], None] | None = None
) -> Generator[tuple[T, R | None], None, None]:
    """Each task with its result as it comes, or with None if every worker that ran it died.

    Dask runs the task of a lost worker again elsewhere. Only a few tasks a thread are submitted at a time, as
    a scheduler slows down under millions. At the end, `finish` runs once in each worker.
    """
    try:
        import distributed
    except ImportError:
        raise PointjuryError("--scheduler needs Dask. In the clone, run: pip install '.[cluster]'") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PointjuryError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`, and give "
            "the address that it prints."
        ) from None
    waiting = iter(tasks)
    running: dict[Any, T] = {}
    finished = distributed.as_completed(loop=client.loop)
    with client:
        if not client.nthreads():
            logging.getLogger(__name__).warning(
                "Waiting for a worker: start one with `dask worker %s`.", address
            )
        try:
            while True:
                room = QUEUED_A_THREAD * max(1, sum(client.nthreads().values())) - len(running)
                for task in islice(waiting, max(0, room)):
                    # Inside a function, since Dask would look into a list or tuple for tasks of its own.
                    future = client.submit(lambda task=task: work(task), pure=False)
                    running[future] = task
                    finished.add(future)
                if not running:
                    return
                for future in finished.next_batch():
                    try:
                        result = future.result()
                    except distributed.KilledWorker:
                        result = None
                    yield running.pop(future), result
        except (distributed.CancelledError, distributed.comm.CommClosedError):
            raise PointjuryError(
                f"The Dask scheduler at {address} was lost. Finished work is kept: run the command again."
            ) from None
        finally:
            with contextlib.suppress(OSError, RuntimeError):
                client.cancel(list(running))
                if finish:
                    client.run(finish, on_error="ignore")
