"""What a build starts from: where each listed file lies, and a fingerprint of each stimulus."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from pointjury.clouds.sequence import CloudSequence, frame_files, is_sequence, open_sequence
from pointjury.errors import PointjuryError
from pointjury.files import file_digest, fingerprint, replacing, shell_word
from pointjury.render.description import DRAWING
from pointjury.render.motion import Motion
from pointjury.study.answers.lock import refuse_changes, seen_stimuli
from pointjury.study.build.manifest import Manifest, read_manifest
from pointjury.study.config.stimuli import Source, Stimulus, read_stimuli
from pointjury.study.config.study_toml import STILLS, StudyConfig, read_config
from pointjury.study.folder import StudyFolder


class KnownFile(BaseModel):
    stat: tuple[int, int, int]  # Size, and the times of the last write and the last change of any kind.
    digest: str


class Memory(BaseModel):
    """build/inputs.json: the files as they were last hashed, and what a study keeps between builds."""

    home: str  # Where the study lay when its relative paths last led to the clouds.
    salt: str = Field(default_factory=lambda: secrets.token_hex(16))  # Makes media names unguessable.
    engine: str | None = None  # Of the first build.
    files: dict[str, KnownFile] = {}
    sequences: dict[str, dict[str, KnownFile]] = {}  # The frames of each, by their names and in order.


class Inputs:
    """Hashes a file only when it has changed, so that a build with nothing to do reads no cloud.

    With `absent_ok`, a file that is gone counts as unchanged: a server needs the media, not the clouds.
    """

    def __init__(self, folder: StudyFolder, *, absent_ok: bool = False) -> None:
        self.folder, self.absent_ok = folder, absent_ok
        self.path = folder.build / "inputs.json"
        try:
            self.memory = Memory.model_validate_json(self.path.read_bytes())
        except (FileNotFoundError, ValidationError):
            self.memory = Memory(home=str(folder.root))
        self._checked: dict[str, list[KnownFile]] = {}
        self._moved_alone = False

    def locate(self, typed: str) -> Path:
        here = (self.folder.root / Path(typed).expanduser()).resolve()
        if _exists(here):
            return here
        left_behind = (Path(self.memory.home) / typed).resolve()
        if typed.startswith("..") and _exists(left_behind):
            self._moved_alone = True
            return left_behind
        raise PointjuryError(
            f"{self.folder.stimuli} lists '{typed}', but {here} does not exist. "
            "Correct the path, which starts at the study's folder."
        )

    def clouds(self, source: Source, stimulus: Stimulus) -> CloudSequence:
        return open_sequence(self.locate(stimulus.path), colour=source.colour)

    def frames(self, typed: str) -> list[KnownFile]:
        """The one file that `typed` names, or each frame of its sequence."""
        if typed not in self._checked:
            self._checked[typed] = self._check(typed)
        return self._checked[typed]

    def digest(self, typed: str) -> str:
        digests = [frame.digest for frame in self.frames(typed)]
        return fingerprint(digests) if digests[1:] else digests[0]

    def motion(self, source: Source, config: StudyConfig) -> Motion:
        clouds, settings = len(self.frames(source.reference.path)), config.sequence
        if clouds == 1:
            return Motion()
        return Motion(clouds, source.frame_rate or settings.frame_rate, settings.camera == "orbit")

    def _check(self, typed: str) -> list[KnownFile]:
        single, frames = self.memory.files.get(typed), self.memory.sequences.get(typed, {})
        try:
            path = self.locate(typed)
            files = frame_files(path)
        except PointjuryError:
            if self.absent_ok and (single or frames):
                return [single] if single else list(frames.values())
            raise
        if path.is_file():
            self.memory.files[typed] = _known(path, single)
            return [self.memory.files[typed]]
        with ThreadPoolExecutor() as pool:
            known = list(pool.map(lambda file: _known(file, frames.get(file.name)), files))
        self.memory.sequences[typed] = dict(zip((file.name for file in files), known, strict=True))
        return known

    def recipe(
        self, source: Source, stimulus: Stimulus, config: StudyConfig, engine: str, drawing: int = DRAWING
    ) -> str:
        """A fingerprint that changes whenever the stimulus's pictures could."""
        # Named one by one: a setting added later must not change the recipes that answers were given under.
        render = config.render
        settings = [engine, config.display, render.size, render.frames, render.seconds, render.point_size]
        if drawing > 1:
            settings.append({"drawing": drawing})
        if render.stills != STILLS:
            settings.append({"stills": render.stills})
        if stimulus.point_size:
            settings.append({"point_size": stimulus.point_size})
        if (motion := self.motion(source, config)).clouds > 1:
            settings.append({"frame_rate": motion.frame_rate, "orbit": motion.orbit})
        content = [self.digest(source.reference.path), self.digest(stimulus.path), source.up, source.colour]
        return fingerprint(content, settings)

    def summary(self, sources: list[Source], config: StudyConfig, engine: str, drawing: int = DRAWING) -> str:
        """A fingerprint of all inputs, which changes exactly when the manifest or the metrics would."""
        rows = []
        for source in sources:
            for cloud in source.clouds:
                stated = source.name, source.group, source.peak, cloud.condition, cloud.codec, cloud.bpp
                bitstream = cloud.bitstream and self.digest(cloud.bitstream)
                rows.append((stated, bitstream, self.recipe(source, cloud, config, engine, drawing)))
        practised = config.page.practice_source
        return fingerprint(practised, rows) if practised else fingerprint(rows)

    def save(self) -> None:
        if self._checked and not self._moved_alone:
            self.memory.home = str(self.folder.root)
        with replacing(self.path) as partial:
            partial.write_text(self.memory.model_dump_json(), encoding="utf-8")


def _exists(path: Path) -> bool:
    return path.exists() or (is_sequence(path) and path.parent.is_dir())


def _known(path: Path, before: KnownFile | None) -> KnownFile:
    status = path.stat()
    stat = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return before if before and before.stat == stat else KnownFile(stat=stat, digest=file_digest(path))


def current_manifest(folder: StudyFolder, config: StudyConfig) -> Manifest:
    """The manifest, provided that the build still matches the study's files."""
    manifest = read_manifest(folder)
    engine = manifest.engine if config.render.engine == "auto" else config.render.engine
    if manifest.drawing != DRAWING and not seen_stimuli(folder):
        raise PointjuryError(
            f"The pictures were drawn by pointjury {manifest.release}, and this release draws differently. "
            f"Run: pointjury build {shell_word(folder.root)}"
        )
    inputs, sources = Inputs(folder, absent_ok=True), read_stimuli(folder.stimuli)
    if inputs.summary(sources, config, engine, manifest.drawing) != manifest.inputs:
        raise PointjuryError(
            "stimuli.csv, a file that it lists or a picture setting has changed since the last build. "
            f"Run: pointjury build {shell_word(folder.root)}"
        )
    return manifest


def servable_build(folder: StudyFolder) -> tuple[StudyConfig, Manifest]:
    """The settings and the manifest, provided that the build is current and whole and suits the answers."""
    config = read_config(folder)
    manifest = current_manifest(folder, config)
    refuse_changes(folder, config, manifest)
    # Nobody may be seated at a question that can never load.
    if damaged := [name for media in manifest.media() for name in media.damaged(folder)]:
        raise PointjuryError(
            f"{folder.media} has files that are missing or cut short ({len(set(damaged))}, such as "
            f"{damaged[0]}). Copy that folder again, or run: pointjury build {shell_word(folder)}"
        )
    return config, manifest
