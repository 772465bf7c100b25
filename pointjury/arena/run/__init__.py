"""Run every codec at every rate on every cloud."""

import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from pointjury.arena.config import ArenaConfig
from pointjury.arena.run.cluster import run_on_cluster
from pointjury.arena.run.local import run_locally
from pointjury.arena.run.plan import list_conditions, placing, plan_jobs
from pointjury.arena.run.store import open_store
from pointjury.arena.sources import find_sources
from pointjury.clouds.search import moves_smoothly
from pointjury.clouds.sequence import frame_files
from pointjury.errors import PointjuryError
from pointjury.files import shell_word
from pointjury.metrics.registry import select_metrics
from pointjury.progress import progress_bar
from pointjury.settings import read_settings

CSV_SECONDS = 5  # How often results.csv is rewritten, unless that would take over a twentieth of the time.


def read_arena(config: str | Path) -> tuple[ArenaConfig, Path, Path]:
    """The settings, their folder and the output folder. `config` is the file, or the folder of arena.toml.

    The settings' metrics always begin with the standard ones, which the report rests on.
    """
    path = Path(config) / "arena.toml" if Path(config).is_dir() else Path(config)
    settings, folder = read_settings(path, ArenaConfig), path.parent.resolve()
    metrics = [str(folder / name) if name.endswith(".json") else name for name in settings.metrics]
    settings = settings.model_copy(update={"metrics": ["standard", *metrics]})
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
        sources = find_sources(settings.clouds, folder, output, _frames_rule(settings, output))
    except PointjuryError as error:
        raise PointjuryError(f"{config}: {error}") from None
    output.mkdir(parents=True, exist_ok=True)
    with _lock(output), open_store(output, select_metrics(settings.metrics)) as store:
        store.prepare()
        jobs = plan_jobs(sources, conditions, store)
        store.write_csv()
        rows = run_on_cluster(jobs, scheduler) if scheduler else run_locally(jobs, workers)
        due = time.monotonic() + CSV_SECONDS
        try:
            with closing(rows), progress_bar("Coding", len(jobs)) as advance:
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
    colourless = [c.driver.name for c in conditions if settings.colour is None and not c.driver.colour]
    results.attrs = {"output": output, "ran": len(jobs), "kept": len(results) - len(jobs)}
    results.attrs["colourless"] = list(dict.fromkeys(colourless))
    return results


def read_results(config: str | Path) -> pd.DataFrame:
    """The rows of the latest run, also while it is under way."""
    settings, _, output = read_arena(config)
    if not (output / "results.db").is_file():
        raise PointjuryError(
            f"{output} holds no results. First run: pointjury arena run {shell_word(config)}"
        )
    with open_store(output, select_metrics(settings.metrics)) as store:
        return store.results()


def _frames_rule(settings: ArenaConfig, output: Path) -> Callable[[Path], bool]:
    """Whether numbered clouds are one sequence: by the settings, the last run, or else their looks."""
    known: set[Path] = set()
    if (output / "results.db").is_file():
        with open_store(output, []) as store:
            known = store.references()

    def was_run(path: Path) -> bool:
        return path.parent.resolve() / path.name in known

    def are_frames(path: Path) -> bool:
        if settings.sequences is not None:
            return settings.sequences
        if was_run(path):
            return True
        with suppress(PointjuryError):  # More clouds than a sequence may have are a data set.
            files = frame_files(path)
            return not any(map(was_run, files)) and moves_smoothly(files)
        return False

    return are_frames


def _lock(output: Path) -> AbstractContextManager:
    try:
        return FileLock(output / ".lock").acquire(blocking=False)
    except Timeout:
        raise PointjuryError(f"Another arena is running in {output}. Wait for it, or stop it.") from None
