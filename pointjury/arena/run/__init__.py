"""Run every codec at every rate on every cloud."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from pointjury.arena.config import ArenaConfig
from pointjury.arena.run.cluster import run_on_cluster
from pointjury.arena.run.local import run_locally
from pointjury.arena.run.plan import list_conditions, placing, plan_jobs
from pointjury.arena.run.store import open_store
from pointjury.arena.sources import find_sources
from pointjury.errors import PointjuryError
from pointjury.files import shell_word
from pointjury.progress import progress_bar
from pointjury.settings import read_settings

CSV_SECONDS = 5  # How often results.csv is rewritten, unless that would take over a twentieth of the time.


def read_arena(config: str | Path) -> tuple[ArenaConfig, Path, Path]:
    """The settings, their folder and the output folder. `config` is the file, or the folder of arena.toml."""
    path = Path(config) / "arena.toml" if Path(config).is_dir() else Path(config)
    settings, folder = read_settings(path, ArenaConfig), path.parent.resolve()
    return settings, folder, Path(os.path.normpath(folder / Path(settings.output).expanduser()))


def run_arena(
    config: str | Path, *, workers: int | None = None, scheduler: str | None = None
) -> pd.DataFrame:
    """Do the jobs that are new, changed or failed, and return a row for every job.

    `config` is the settings file. Jobs run here, `workers` at a time, or on the Dask cluster at the address
    `scheduler`. The frame's `attrs` hold `output` (the folder), `ran` and `kept` (counts of jobs) and
    `colourless` (the codecs for whose sake colour was left out).
    """
    if workers is not None and (scheduler or workers < 1):
        raise PointjuryError("--workers is a number of local jobs, from 1. Leave it out with --scheduler.")
    settings, folder, output = read_arena(config)
    try:
        conditions = list_conditions(settings, folder, output)
        sources = find_sources(settings.clouds, folder, output)
    except PointjuryError as error:
        raise PointjuryError(f"{config}: {error}") from None
    with _alone_in(output), open_store(output) as store:
        store.prepare()
        plan = plan_jobs(sources, conditions, store)
        store.write_csv()
        rows = run_on_cluster(plan.jobs, scheduler) if scheduler else run_locally(plan.jobs, workers)
        due = time.monotonic() + CSV_SECONDS
        try:
            with closing(rows), progress_bar("Coding", len(plan.jobs)) as advance:
                for job, row in rows:
                    group, reference = placing(job.source, output)
                    store.save(row | {"group": group, "reference": reference, "up": settings.up})
                    advance()
                    if (start := time.monotonic()) > due:
                        store.write_csv()
                        due = time.monotonic() + max(CSV_SECONDS, 20 * (time.monotonic() - start))
        finally:
            store.write_csv()
        results = store.results()
    colourless = {c.driver.name: None for c in conditions if settings.colour is None and not c.driver.colour}
    results.attrs = {
        "output": output,
        "ran": len(plan.jobs),
        "kept": plan.kept,
        "colourless": list(colourless),
    }
    return results


def read_results(config: str | Path) -> pd.DataFrame:
    """The rows of the latest run, also while it is under way."""
    output = read_arena(config)[2]
    if not (output / "results.db").is_file():
        raise PointjuryError(
            f"{output} holds no results. First run: pointjury arena run {shell_word(config)}"
        )
    with open_store(output) as store:
        return store.results()


@contextmanager
def _alone_in(output: Path) -> Iterator[None]:
    output.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(output / ".lock").acquire(blocking=False)
    except Timeout:
        raise PointjuryError(f"Another arena is running in {output}. Wait for it, or stop it.") from None
    with lock:
        yield
