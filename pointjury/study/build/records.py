"""build/records: a note of each finished piece of work, written last, so an interrupted build carries on."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from pointjury.files import replacing, safe_name
from pointjury.study.build.manifest import BuiltStimulus, Media
from pointjury.study.config.stimuli import Source, Stimulus
from pointjury.study.folder import StudyFolder

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Job:
    """One stimulus, and which of its records are missing or out of date."""

    source: Source
    stimulus: Stimulus
    recipe: str
    siblings: str
    measure_key: str
    render: bool
    measure: bool


class Rendered(BaseModel):
    release: str  # Of pointjury.
    stimulus: BuiltStimulus
    siblings: str = ""  # The recipes of the whole source, where the display compares its stimuli.
    hidden: Media | None  # Of a reference.
    still_size: int
    dropped: int
    low: Point  # The corners of the box that holds all but the outermost points.
    high: Point
    spacing: float  # The point size, in the cloud's units.

    def files(self, folder: StudyFolder) -> list[Path]:
        media = [item for item in (self.stimulus.media, self.hidden) if item]
        return [folder.media / name for item in media for name in (item.frames, *item.stills)]


class Measured(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    key: str
    values: Mapping[str, int | float]


R = TypeVar("R", Rendered, Measured)


class Records(Generic[R]):
    def __init__(self, folder: StudyFolder, kind: type[R]) -> None:
        self.root = folder.build / "records" / kind.__name__.lower()
        self.kind: type[R] = kind

    def path(self, source: str, condition: str) -> Path:
        return self.root / safe_name(source) / f"{safe_name(condition)}.json"

    def need(self, source: str, condition: str) -> R:
        return self.kind.model_validate_json(self.path(source, condition).read_bytes())

    def read(self, source: str, condition: str) -> R | None:
        try:
            return self.need(source, condition)
        except (FileNotFoundError, ValidationError):
            return None

    def write(self, source: str, condition: str, record: R) -> None:
        with replacing(self.path(source, condition)) as partial:
            partial.write_text(record.model_dump_json(), encoding="utf-8")
