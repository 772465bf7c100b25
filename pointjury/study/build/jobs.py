"""The heavy half of a build: rendering and measuring stimuli on all cores."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed

from pointjury.clouds.kernels import CORES
from pointjury.errors import PointjuryError
from pointjury.progress import progress_bar
from pointjury.render.engines import open_engine
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.media import SourceRenderer
from pointjury.study.build.records import Job, Measured, Records, Rendered
from pointjury.study.config.study_toml import StudyConfig

MOST_THREADS = 8  # Each holds a whole turn in memory, and the kernels use further cores themselves.


def run_jobs(jobs: list[Job], inputs: Inputs, config: StudyConfig, engine_name: str) -> None:
    """Finish every job that can be finished, then report the clouds that could not be read."""
    waiting = Counter(job.source.name for job in jobs)
    problems: dict[str, None] = {}
    with (
        open_engine(engine_name if any(job.render for job in jobs) else "cpu") as engine,
        progress_bar("Rendering and measuring", len(jobs)) as advance,
    ):
        sources = {job.source.name: SourceRenderer(job.source, inputs, config, engine) for job in jobs}
        pool = ThreadPoolExecutor(min(CORES, MOST_THREADS))
        try:
            started = {pool.submit(_run, job, sources): job for job in jobs}
            for future in as_completed(started):
                try:
                    future.result()
                except PointjuryError as problem:
                    problems[str(problem)] = None
                name = started.pop(future).source.name
                waiting[name] -= 1
                if not waiting[name]:
                    del sources[name]  # So that memory stays level however many sources there are.
                advance()
        finally:
            pool.shutdown(cancel_futures=True)
    if problems:
        raise PointjuryError("\n".join(problems))


def _run(job: Job, sources: dict[str, SourceRenderer]) -> None:
    source, names = sources[job.source.name], (job.source.name, job.stimulus.condition)
    if job.render:
        Records(source.inputs.folder, Rendered).write(*names, source.render(job))
    if job.measure:
        values = source.reference.measure(source.clouds(job.stimulus)[0])
        Records(source.inputs.folder, Measured).write(*names, Measured(key=job.measure_key, values=values))
