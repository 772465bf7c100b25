"""Jobs on a Dask cluster whose workers see the clouds, the codecs and the output at the same paths."""

import contextlib
import logging
import secrets
import threading
from collections.abc import Generator
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from pointjury.arena.run.job import Job, Row, Worker
from pointjury.errors import PointjuryError

CONNECT_SECONDS = 15
QUEUED_A_THREAD = 3

_workers: dict[str, Worker] = {}  # In a Dask worker's process, by run.
_lock = threading.Lock()


def run_on_cluster(jobs: list[Job], address: str) -> Generator[tuple[Job, Row], None, None]:
    """Each job with its row. Dask runs the task of a lost worker again elsewhere.

    A task is all the rates of one cloud and codec, since they share the prepared cloud and some encodes.
    Only a few tasks a thread are submitted at a time, as a scheduler slows down under millions.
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
    run = secrets.token_hex(8)
    batches = (list(batch) for _, batch in groupby(jobs, lambda job: (job.source, job.condition.driver.name)))
    running: dict[Any, list[Job]] = {}
    finished = distributed.as_completed(loop=client.loop)
    with client:
        if jobs and not client.nthreads():
            logging.getLogger(__name__).warning(
                "Waiting for a worker: start one with `dask worker %s`.", address
            )
        try:
            while True:
                room = QUEUED_A_THREAD * max(1, sum(client.nthreads().values())) - len(running)
                for batch in islice(batches, max(0, room)):
                    future = client.submit(_run_batch, run, _Sealed(batch), pure=False)
                    running[future] = batch
                    finished.add(future)
                if not running:
                    return
                for future in finished.next_batch():
                    batch = running.pop(future)
                    try:
                        rows = future.result()
                    except distributed.KilledWorker:
                        rows = [job.failed("Every worker that ran this job died.") for job in batch]
                    yield from zip(batch, rows, strict=True)
        except (distributed.CancelledError, distributed.comm.CommClosedError):
            raise PointjuryError(
                f"The Dask scheduler at {address} was lost. Finished jobs are kept: run the arena again."
            ) from None
        finally:
            with contextlib.suppress(OSError, RuntimeError):
                client.cancel(list(running))
                client.run(_end_run, run, on_error="ignore")


class _Sealed:
    """Dask looks into lists and tuples for tasks. It leaves other objects alone."""

    def __init__(self, jobs: list[Job]) -> None:
        self.jobs = jobs


def _run_batch(run: str, batch: _Sealed) -> list[Row]:
    output: Path = batch.jobs[0].condition.output
    if not (output / "results.db").exists():
        raise PointjuryError(f"A Dask worker cannot see {output}. Put the arena on storage that all share.")
    with _lock:
        worker = _workers.setdefault(run, Worker())
    return [worker.run(job) for job in batch.jobs]


def _end_run(run: str) -> None:
    with _lock:
        worker = _workers.pop(run, None)
    if worker:
        worker.close()
