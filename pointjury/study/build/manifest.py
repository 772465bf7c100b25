"""build/manifest.json: what `build` made, and all that serving and analysis know of the clouds."""

import struct
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from pointjury.errors import PointjuryError
from pointjury.files import shell_word
from pointjury.study.folder import StudyFolder

REFERENCE = "reference"
PRACTICE = " practice"  # No source has this name, since the cells of stimuli.csv are trimmed.

Box = tuple[int, int, int, int]  # left, top, width, height in pixels of a frame


class Playback(BaseModel):
    """How the clips of a source are shown."""

    size: int  # Side of a frame in pixels.
    frames: int  # In each `Media.frames`.
    seconds: float  # For all of them.
    still_frames: list[int]  # The frames that also exist as large stills.
    clouds: int = 1  # The frames of the sequence, which may play several times.
    camera: Literal["orbit", "stand", "views"] = "orbit"  # How it moves while they do.

    @property
    def frame_rate(self) -> float:
        return self.frames / self.seconds


class Media(BaseModel):
    """The public files of one stimulus: opaque names in build/media that change with their content."""

    frames: str  # The one download that a question waits for, in the display's own format.
    stills: list[str]  # A pack of one large frame for each of the playback's `still_frames`.
    size_bytes: int  # Of `frames`.
    card: dict[str, Any] = {}  # What else the display tells the page.

    @property
    def names(self) -> list[str]:
        return [self.frames, *self.stills]

    def damaged(self, folder: StudyFolder) -> list[str]:
        """The names of the files that are missing, or are not as long as they were made."""
        lengths = [self.size_bytes, *(_stated_length(folder.media / still) for still in self.stills)]
        return [
            name
            for name, length in zip(self.names, lengths, strict=True)
            if not (folder.media / name).is_file() or (folder.media / name).stat().st_size != length
        ]


class BuiltStimulus(BaseModel):
    condition: str
    codec: str
    recipe: str  # Hash of everything that went into the pictures: clouds, settings and engine.
    digest: str  # Hash of the pixels that participants see.
    media: Media
    pictures: str  # Folder with rotation.gif, front.png, ... sheet.png, relative to the study.
    points: int  # In a sequence, the mean of a frame.
    point_size: float  # In the pixels of what is shown.
    fitted: bool | None = None  # Whether that size followed from its spacing. 0.1.0 did not say.
    outside: int  # Points that fall outside the frame.
    coloured: bool
    box: Box | None  # What the frames cover, or None if they are blank.
    bpp: float | None = None
    mbit_s: float | None = None  # Of a sequence.
    facts: dict[str, Any] = {}  # What the display found while building it, such as a video's own error.


class BuiltSource(BaseModel):
    name: str
    group: str
    reference: BuiltStimulus
    hidden_reference: Media  # The reference's pictures under names of their own.
    stimuli: list[BuiltStimulus]  # Without the reference.
    crop: Box  # Holds every stimulus at every angle.
    still_size: int  # Side of the stills, which show the same square as the frames.
    playback: Playback | None = None  # Where it is not the manifest's.

    @property
    def clouds(self) -> list[BuiltStimulus]:
        return [self.reference, *self.stimuli]


class Manifest(Playback):
    """Its own playback is that of a static cloud."""

    version: int = 1
    inputs: str = ""  # Fingerprint of the files and settings that it was built from.
    engine: str
    drawing: int = 1  # The version of the way in which the pictures were drawn.
    release: str = "0.1.0"  # Of pointjury, which drew them.
    display: str
    sources: list[BuiltSource]
    practice: BuiltSource  # Shows nothing of the study. Its stimuli come best first.
    findings: list[str]  # What could spoil the study, in plain sentences.
    metrics: list[str] | None = None  # As study.toml chose them. 0.1.0 had no choice.
    metrics_every: int = 1  # Every nth frame of a sequence was measured.
    measured: bool = True  # False while build/metrics.csv lacks values. A study can be served without them.

    def stimuli(self) -> list[BuiltStimulus]:
        """All that was drawn, with the references and the practice."""
        return [s for source in (*self.sources, self.practice) for s in source.clouds]

    def media(self) -> list[Media]:
        hidden = [source.hidden_reference for source in (*self.sources, self.practice)]
        return [stimulus.media for stimulus in self.stimuli()] + hidden

    def playback_of(self, source: BuiltSource) -> Playback:
        return source.playback or Playback(**self.model_dump(include=set(Playback.model_fields)))


def _stated_length(still: Path) -> int | None:
    """A still is six bytes that place it, and a RIFF file, whose header gives the length of its rest."""
    try:
        with still.open("rb") as stream:
            return 14 + int(struct.unpack("<10xI", stream.read(14))[0])
    except (FileNotFoundError, struct.error):
        return None


def read_manifest(folder: StudyFolder) -> Manifest:
    try:
        return Manifest.model_validate_json(folder.manifest.read_bytes())
    except (FileNotFoundError, ValidationError):
        raise PointjuryError(
            f"{folder.root} is not built. Run: pointjury build {shell_word(folder)}"
        ) from None
