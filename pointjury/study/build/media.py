"""One stimulus's pictures: the files that participants download, and those under its real name."""

import hmac
import math
from collections import Counter
from dataclasses import replace
from itertools import chain

import numpy as np

from pointjury import __version__, limits
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.placement import bulk_box
from pointjury.errors import PointjuryError
from pointjury.files import fingerprint, replacing, shell_word
from pointjury.kernels import CORES
from pointjury.once import once
from pointjury.progress import map_with_progress
from pointjury.render.camera import Camera, find_strays, fit_sequence_camera
from pointjury.render.clip import Clip
from pointjury.render.engines import Engine, open_engine
from pointjury.render.pictures import write_pictures
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.jobs import Job
from pointjury.study.build.manifest import PRACTICE, REFERENCE, BuiltStimulus, Media
from pointjury.study.build.records import Record, record_path, write_record
from pointjury.study.config.stimuli import Source, Stimulus
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.displays import find_display
from pointjury.study.displays.base import Assets, Shared

TEN_BITS = 1023
MOST_THREADS = 8  # Each holds a whole turn in memory, and the kernels use further cores themselves.


class AlreadySeen(PointjuryError):
    """Ends a build at once, since a changed setting would fail every stimulus in the same way."""


def run_jobs(jobs: list[Job], inputs: Inputs, config: StudyConfig, engine_name: str) -> None:
    """Finish every job that can be finished, then report the clouds that could not be read."""
    with open_engine(engine_name) as engine:
        renderers = {job.source.name: SourceRenderer(job.source, inputs, config, engine) for job in jobs}

        def run(job: Job) -> str | None:
            try:
                renderers[job.source.name].render(job)
            except AlreadySeen:
                raise
            except PointjuryError as problem:
                return str(problem)
            return None

        waiting, problems = Counter(job.source.name for job in jobs), []
        for done, problem in enumerate(map_with_progress("Rendering", run, jobs, min(CORES, MOST_THREADS))):
            name = jobs[done].source.name
            waiting[name] -= 1
            if not waiting[name]:
                del renderers[name]  # So that memory stays level however many sources there are.
            if problem and problem not in problems:
                problems.append(problem)
    if problems:
        raise PointjuryError("\n".join(problems))


class SourceRenderer:
    """Draws the stimuli of one source. What they share is made once, by whichever thread needs it first."""

    def __init__(self, source: Source, inputs: Inputs, config: StudyConfig, engine: Engine) -> None:
        self.source, self.inputs, self.config, self.engine = source, inputs, config, engine
        self.motion = inputs.motion(source, config)
        self.display = find_display(config.display)
        self.playback = self.display.playback(config, self.motion)

    def clip(self, stimulus: Stimulus) -> Clip:
        clouds = self.inputs.clouds(self.source, stimulus)
        # A fixed size is in the pixels that people see, of which a video has more than the camera.
        point_size = self._fixed_size(stimulus) * (self.camera.size / self.playback.size)
        return Clip(clouds, self.camera, self.engine, point_size=point_size, orbit=self.motion.orbit)

    @once
    def first_cloud(self) -> Cloud:
        return self.inputs.clouds(self.source, self.source.reference)[0]

    @once
    def camera(self) -> Camera:
        clouds = self.inputs.clouds(self.source, self.source.reference)
        references = chain([self.first_cloud], (clouds[index] for index in range(1, len(clouds))))
        size, up = self.config.render.size, self.source.up
        return fit_sequence_camera(references, size=size, up=up, every_angle=self.display.every_angle)

    @once
    def practice_reference(self) -> Clip:
        """With its views drawn, by which the practice clouds are put in order."""
        clip = self.clip(self.source.reference)
        clip.views()
        return clip

    @once
    def shared(self) -> Shared:
        shared = Shared(self.config, self.playback, _still_size(self.first_cloud, self.camera))
        decoded = map(self.clip, self.source.stimuli)
        prepared = self.display.prepare(self.clip(self.source.reference), decoded, shared)
        return replace(shared, prepared=prepared)

    def render(self, job: Job) -> None:
        settings, study = self.config.render, self.inputs.folder
        names = self.source.name, job.stimulus.condition
        clip = self.practice_reference if names == (PRACTICE, REFERENCE) else self.clip(job.stimulus)
        assets = self.display.build(clip, self.shared)
        digest = assets.digest
        if self.motion.clouds > 1:  # The same pixels at another speed are not what people saw.
            digest = fingerprint(digest, [self.motion.frame_rate])
        if job.seen not in (None, digest):
            raise AlreadySeen(
                f"People have already seen '{names[1]}' of '{names[0]}', and its pictures would change: its "
                "cloud, its reference or a picture setting is no longer the same. Undo the change, or set "
                f"their answers aside with: pointjury archive {shell_word(study.root)}"
            )
        # The pictures that the old record vouches for are about to change.
        record_path(study, *names).unlink(missing_ok=True)
        pictures = study.pictures_of(*names)
        if self.source.name != PRACTICE:  # No report shows those.
            frames, seconds = self.motion.timing(settings.frames, settings.seconds)
            write_pictures(pictures, clip.frames(frames), clip.views(), seconds=seconds)
        cloud = clip.cloud
        points, dropped, outside = zip(*clip.counts.values(), strict=True)
        every = len(cloud) // 100_000 + 1
        low, high = bulk_box(cloud.points[::every])
        record = Record(
            release=__version__,
            siblings=job.siblings,
            stimulus=BuiltStimulus(
                condition=job.stimulus.condition,
                codec=job.stimulus.codec,
                recipe=job.recipe,
                digest=digest,
                media=self._publish(assets, names),
                pictures=pictures.relative_to(study.root).as_posix(),
                points=round(sum(points) / len(points)),
                point_size=clip.scene.resized(self.playback.size).point_size,
                fitted=not self._fixed_size(job.stimulus),
                outside=max(outside),
                coloured=cloud.colours is not None,
                box=assets.box,
                facts=assets.facts,
            ),
            hidden=self._publish(assets, (*names, "hidden")) if job.stimulus.condition == REFERENCE else None,
            still_size=self.shared.still_size,
            dropped=sum(dropped),
            all_points=sum(points),
            view_error=self._view_error(clip),
            notes=list(cloud.notes),
            brightness=None if cloud.colours is None else float(cloud.colours[::every].max(axis=1).mean()),
            frame_width=self.camera.width,
            low=low,
            high=high,
            spacing=clip.scene.point_size / self.camera.pixels_per_unit,
        )
        write_record(study, self.source.name, record)

    def _view_error(self, clip: Clip) -> float:
        if self.source.name != PRACTICE:
            return 0
        return float(np.mean((clip.views().astype(np.float32) - self.practice_reference.views()) ** 2))

    def _fixed_size(self, stimulus: Stimulus) -> float:
        return stimulus.point_size or self.config.render.point_size

    def _publish(self, assets: Assets, role: tuple[str, ...]) -> Media:
        """A name follows from the content, so no file that someone has seen is ever given other bytes."""
        key, names = repr((self.inputs.memory.salt, role)).encode(), []
        for content, suffix in [(assets.download, assets.suffix), *((s, ".still") for s in assets.stills)]:
            names.append(hmac.digest(key, content, "sha256")[:16].hex() + suffix)
            with replacing(self.inputs.folder.media / names[-1]) as partial:
                partial.write_bytes(content)
        return Media(frames=names[0], stills=names[1:], size_bytes=len(assets.download), card=assets.card)


def _still_size(reference: Cloud, camera: Camera) -> int:
    """From the default frame size up, the stills give a 10-bit cloud a pixel a voxel."""
    extent = float(np.ptp(reference.points[~find_strays(reference.points)], axis=0).max())
    extent_pixels = extent * camera.pixels_per_unit
    needed = math.ceil(camera.size * (TEN_BITS + 1) / max(extent_pixels, 1))
    return min(max(needed, camera.size), 4 * camera.size, limits.PICTURE_SIDE)
