"""Jobs on a Dask cluster whose workers see the clouds, the codecs and the output at the same paths."""

import secrets
import threading
from collections.abc import Generator
from contextlib import closing
from functools import partial
from itertools import groupby
from pathlib import Path

from pointjury.arena.run.job import Job, Row, Worker
from pointjury.cluster import map_on_cluster
from pointjury.errors import PointjuryError

_workers: dict[str, Worker] = {}  # In a Dask worker's process, by run.
_lock = threading.Lock()


def run_on_cluster(jobs: list[Job], address: str) -> Generator[tuple[Job, Row], None, None]:
    """Each job with its row.

    A task is all the rates of one cloud and codec, since they share the prepared cloud and some encodes.
    """
    run = secrets.token_hex(8)
    batches = (list(batch) for _, batch in groupby(jobs, lambda job: (job.source, job.condition.driver.name)))
    with closing(
        map_on_cluster(partial(_run_batch, run), batches, address, partial(_end_run, run))
    ) as results:
        for batch, rows in results:
            yield from zip(
                batch,
                rows or [job.failed("Every worker that ran this job died.") for job in batch],
                strict=True,
            )


def _run_batch(run: str, batch: list[Job]) -> list[Row]:
    output: Path = batch[0].condition.output
    if not (output / "results.db").exists():
        raise PointjuryError(f"A Dask worker cannot see {output}. Put the arena on storage that all share.")
    with _lock:
        worker = _workers.setdefault(run, Worker())
    return [worker.run(job) for job in batch]


def _end_run(run: str) -> None:
    with _lock:
        worker = _workers.pop(run, None)
    if worker:
        worker.close()
