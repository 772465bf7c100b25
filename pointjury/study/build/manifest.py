"""build/manifest.json: what `build` made, and all that serving and analysis know of the clouds."""

from typing import Literal

from pydantic import BaseModel, ValidationError

from pointjury.errors import PointjuryError
from pointjury.files import shell_word
from pointjury.study.folder import StudyFolder

REFERENCE = "reference"
PRACTICE = " practice"  # No source has this name, since the cells of stimuli.csv are trimmed.

Display = Literal["rotation", "views", "gif"]
Box = tuple[int, int, int, int]  # left, top, width, height in pixels of a frame


class Media(BaseModel):
    """The public files of one stimulus: opaque names in build/media that change with their content."""

    frames: str  # The turn or the six views, as render/frames.py packs them, or the GIF.
    stills: list[str]  # A pack of one large frame for each of the manifest's `still_frames`.
    size_bytes: int  # Of `frames`, the one download that a question waits for.


class BuiltStimulus(BaseModel):
    condition: str
    codec: str
    recipe: str  # Hash of everything that went into the pictures: clouds, settings and engine.
    digest: str  # Hash of the pixels that participants see.
    media: Media
    pictures: str  # Folder with rotation.gif, front.png, ... sheet.png, relative to the study.
    points: int
    point_size: float
    outside: int  # Points that fall outside the frame.
    coloured: bool
    box: Box | None  # What the frames cover, or None if they are blank.


class BuiltSource(BaseModel):
    name: str
    group: str
    reference: BuiltStimulus
    hidden_reference: Media  # The reference's pictures under names of their own.
    stimuli: list[BuiltStimulus]  # Without the reference.
    crop: Box  # Holds every stimulus at every angle.
    still_size: int  # Side of the stills, which show the same square as the frames.


class Manifest(BaseModel):
    version: int = 1
    inputs: str = ""  # Fingerprint of the files and settings that it was built from.
    engine: str
    display: Display
    size: int  # Side of a frame in pixels.
    frames: int  # In each `Media.frames`.
    seconds: float  # For one turn.
    still_frames: list[int]  # The frames that also exist as large stills.
    sources: list[BuiltSource]
    practice: (
        BuiltSource  # A generated shape, so that practice shows nothing of the study. Clearly best first.
    )
    findings: list[str]  # What could spoil the study, in plain sentences.


def still_frames(display: Display, frames: int) -> list[int]:
    """Each of the six views, or a frame for each eighth of the turn."""
    return list(range(6)) if display == "views" else sorted({frames * eighth // 8 for eighth in range(8)})


def read_manifest(folder: StudyFolder) -> Manifest:
    try:
        return Manifest.model_validate_json(folder.manifest.read_bytes())
    except (FileNotFoundError, ValidationError):
        raise PointjuryError(
            f"{folder.root} is not built. Run: pointjury build {shell_word(folder)}"
        ) from None
