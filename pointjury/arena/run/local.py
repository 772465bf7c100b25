"""Jobs on this machine's cores."""

from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from pointjury.arena.run.job import Job, Row, Worker
from pointjury.kernels import CORES


def run_locally(jobs: list[Job], workers: int | None) -> Generator[tuple[Job, Row], None, None]:
    """Each job with its row, as it finishes. Threads do: codecs are processes, metrics drop the GIL."""
    workers = workers or CORES
    worker, waiting = Worker(), iter(jobs)
    running: dict[Future[Row], Job] = {}
    pool = ThreadPoolExecutor(workers)
    try:
        while True:
            for job in islice(waiting, 2 * workers - len(running)):
                running[pool.submit(worker.run, job)] = job
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        worker.hosts.close()
        pool.shutdown()
