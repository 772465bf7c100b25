"""A decoded cloud that a search came upon."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Found:
    """One decoded cloud or sequence, and what is known of it."""

    source: str
    condition: str
    path: Path
    reference: Path
    group: str = ""
    codec: str = ""
    bitstream: Path | None = None
    bpp: float | None = None
    target_bpp: float | None = None
    peak: float | None = None
    colour: str = ""
    up: str = ""
    frame_rate: float | None = None
    fault: str = ""  # Why an arena's output must not stand for its target rate.
