"""The heavy half of a build: rendering and measuring stimuli on all cores."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.kernels import CORES
from pointjury.clouds.read import read_cloud
from pointjury.errors import PointjuryError
from pointjury.metrics.measure import Reference
from pointjury.once import once
from pointjury.progress import progress_bar
from pointjury.render.engines import open_engine
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.manifest import PRACTICE, REFERENCE
from pointjury.study.build.media import Framing, Studio, frame_source
from pointjury.study.build.practice import practice_cloud
from pointjury.study.build.records import Job, Measured, Records, Rendered
from pointjury.study.config.stimuli import Source
from pointjury.study.config.study_toml import StudyConfig

MOST_THREADS = 8  # Each holds a whole turn in memory, and the kernels use further cores themselves.


class OpenSource:
    """A source's reference, read and prepared once by whichever job needs it first."""

    def __init__(self, source: Source, inputs: Inputs, size: int) -> None:
        self.source, self.inputs, self.size = source, inputs, size

    def read(self, path: str) -> Cloud:
        if self.source.name == PRACTICE:
            return practice_cloud(voxel_size=int(path))
        cloud = read_cloud(self.inputs.locate(path))
        return cloud if self.source.colour else replace(cloud, colours=None)

    @once
    def framed(self) -> tuple[Cloud, Framing]:
        cloud = self.read(self.source.reference.path)
        return cloud, frame_source(cloud, self.size, self.source.up)

    @once
    def reference(self) -> Reference:
        return Reference(self.framed[0], peak=self.source.peak, up=self.source.up)


def run_jobs(jobs: list[Job], inputs: Inputs, config: StudyConfig, engine_name: str) -> None:
    """Finish every job that can be finished, then report the clouds that could not be read."""
    waiting = Counter(job.source.name for job in jobs)
    sources = {job.source.name: OpenSource(job.source, inputs, config.render.size) for job in jobs}
    problems: dict[str, None] = {}
    with (
        open_engine(engine_name if any(job.render for job in jobs) else "cpu") as engine,
        progress_bar("Rendering and measuring", len(jobs)) as advance,
    ):
        studio = Studio(inputs.folder, config, engine, inputs.memory.salt)
        pool = ThreadPoolExecutor(min(CORES, MOST_THREADS))
        try:
            started = {pool.submit(_run, job, sources, studio): job for job in jobs}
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


def _run(job: Job, sources: dict[str, OpenSource], studio: Studio) -> None:
    source, names = sources[job.source.name], (job.source.name, job.stimulus.condition)
    reference, framing = source.framed
    cloud = reference if job.stimulus.condition == REFERENCE else source.read(job.stimulus.path)
    if job.render:
        records = Records(studio.folder, Rendered)
        records.path(*names).unlink(missing_ok=True)  # The pictures that it vouches for are about to change.
        records.write(*names, studio.render(cloud, framing, *names, job.recipe))
    if job.measure:
        values = source.reference.measure(cloud)
        Records(studio.folder, Measured).write(*names, Measured(key=job.measure_key, values=values))
