"""Jobs on a Dask cluster whose workers see the clouds, the codecs and the output at the same paths."""

import secrets
from collections.abc import Generator
from contextlib import closing
from functools import partial
from itertools import groupby

from pointjury.arena.run.job import Job, Row, Worker
from pointjury.cluster import map_on_cluster
from pointjury.errors import PointjuryError

_workers: dict[str, Worker] = {}  # In a Dask worker's process, by run.


def run_on_cluster(jobs: list[Job], address: str) -> Generator[tuple[Job, Row], None, None]:
    """Each job with its row.

    A task is all the rates of one cloud and codec, since they share the prepared cloud and some encodes.
    """
    run = secrets.token_hex(8)
    batches = (list(batch) for _, batch in groupby(jobs, lambda job: (job.source, job.condition.driver.name)))
    results = map_on_cluster(partial(_run_batch, run), batches, address, partial(_end_run, run))
    with closing(results):
        for batch, rows in results:
            saved = rows or [job.failed("Every worker that ran this job died.") for job in batch]
            yield from zip(batch, saved, strict=True)


def _run_batch(run: str, batch: list[Job]) -> list[Row]:
    output = batch[0].condition.output
    if not (output / "results.db").exists():
        raise PointjuryError(f"A Dask worker cannot see {output}. Put the arena on storage that all share.")
    worker = _workers.setdefault(run, Worker())
    return [worker.run(job) for job in batch]


def _end_run(run: str) -> None:
    if worker := _workers.pop(run, None):
        worker.hosts.close()
