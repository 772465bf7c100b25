"""What a display is given, and what it gives back.

Serving a study loads these modules, so a display imports the renderer only in the methods that build.
"""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from pointjury.study.build.manifest import Box, Manifest, Playback

if TYPE_CHECKING:
    from pointjury.render.clip import Clip
    from pointjury.render.motion import Motion
    from pointjury.render.spool import Frames
    from pointjury.study.config.study_toml import StudyConfig

PAGE_MODULES = Path(__file__).parents[2] / "static" / "questionnaire" / "displays"


def spread_frames(frames: int, count: int) -> list[int]:
    """Up to `count` of a clip's frames, evenly spaced from the first."""
    return sorted({frames * part // count for part in range(count)})


@dataclass(frozen=True)
class Shared:
    """What all stimuli of a source are built with."""

    config: StudyConfig
    playback: Playback
    still_size: int  # The side in pixels at which a still shows every voxel.
    prepared: Any = None  # What `Display.prepare` returned.


@dataclass(frozen=True)
class Assets:
    """One stimulus as participants get it. The build gives the files names that tell nothing."""

    download: bytes  # The one file that a question waits for.
    suffix: str  # Of that file, such as ".gif".
    digest: str  # A hash of what is shown, before any lossy coding. Real answers lock it.
    box: Box | None  # The pixels that it covers at any moment, or None if it is blank.
    stills: list[bytes] = field(default_factory=list)  # One for each of the playback's `still_frames`.
    card: dict[str, Any] = field(default_factory=dict)  # Further keys of its card in the page. Public.
    facts: dict[str, Any] = field(default_factory=dict)  # Kept in the manifest, for the report. Private.

    @classmethod
    def of_frames(cls, shown: Frames, download: bytes, suffix: str, stills: Frames, **more: Any) -> Assets:
        """For a display that draws its frames on the server, and codes `shown` as `download`."""
        from pointjury.render.frames import covered_box, pack_frames

        digest = hashlib.sha256()
        for frame in shown:
            digest.update(frame.tobytes())
        packed = [pack_frames(still[None]) for still in stills]
        return cls(download, suffix, digest.hexdigest(), covered_box(shown), packed, **more)


class Display(ABC):
    """How a stimulus is shown: what is built for it, and what a participant downloads."""

    name: ClassVar[str]  # As study.toml names it, in lower case.
    page_module: ClassVar[Path]  # The ES module that shows it.
    # Whether `prepare` looks at the decoded clouds. If so, a change to one rebuilds all of its source that
    # nobody has seen.
    compares_stimuli: ClassVar[bool] = False
    every_angle: ClassVar[bool] = False  # Whether the camera must hold the cloud at any rotation.

    def playback(self, config: StudyConfig, motion: Motion) -> Playback:
        """The size, length and stills of a source's clips. It may refuse what the display cannot show."""
        frames, seconds = motion.timing(config.render.frames, config.render.seconds)
        stills = spread_frames(frames, config.render.stills)
        return Playback(size=config.render.size, frames=frames, seconds=seconds, still_frames=stills)

    def prepare(self, reference: Clip, decoded: Iterable[Clip], shared: Shared) -> Any:
        """Work that is done once a source, before any `build`. Each of `decoded` is read when it is used."""
        return None

    @abstractmethod
    def build(self, clip: Clip, shared: Shared) -> Assets:
        """One stimulus or reference. Several threads call this at once."""

    def page(self, playback: Playback) -> dict[str, Any]:
        """What the page's module is told about a source's clips."""
        return {"mode": self.name, **playback.model_dump()}

    def requirements(self, manifest: Manifest) -> dict[str, Any]:
        """What the page's module is told before consent, to find out whether a device can show the study."""
        return {}

    @abstractmethod
    def describe(self, manifest: Manifest) -> str:
        """For the methods text: what follows "Each card showed", without the full stop."""
