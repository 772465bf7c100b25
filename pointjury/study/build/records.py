"""build/records: a note on each stimulus that was drawn, written last, so an interrupted build carries on."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from pointjury.clouds.placement import Point
from pointjury.files import replacing, safe_name
from pointjury.study.build.manifest import BuiltStimulus, Media
from pointjury.study.config.stimuli import Source
from pointjury.study.folder import StudyFolder


class Record(BaseModel):
    release: str  # Of pointjury.
    stimulus: BuiltStimulus
    siblings: str = ""  # The recipes of the whole source, where the display compares its stimuli.
    hidden: Media | None  # Of a reference.
    still_size: int
    dropped: int
    all_points: int | None = None  # Of all frames.
    view_error: float = 0  # Of a practice cloud: the mean squared difference from its reference's views.
    low: Point  # The corners of the box that holds all but the outermost points.
    high: Point
    spacing: float  # The point size, in the cloud's units.
    frame_width: float | None = None  # Likewise.
    brightness: float | None = None  # The mean of each point's highest colour value, 0-255.
    notes: list[str] = []  # What was assumed in reading the file.

    @property
    def media(self) -> list[Media]:
        return [media for media in (self.stimulus.media, self.hidden) if media]


def record_path(study: StudyFolder, source: str, condition: str) -> Path:
    return study.build / "records" / "rendered" / safe_name(source) / f"{safe_name(condition)}.json"


def read_record(study: StudyFolder, source: str, condition: str) -> Record | None:
    try:
        return Record.model_validate_json(record_path(study, source, condition).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def read_records(study: StudyFolder, source: Source) -> dict[str, Record]:
    """By condition, for those of the source's clouds that have one."""
    found = {cloud.condition: read_record(study, source.name, cloud.condition) for cloud in source.clouds}
    return {condition: record for condition, record in found.items() if record}


def write_record(study: StudyFolder, source: str, record: Record) -> None:
    with replacing(record_path(study, source, record.stimulus.condition)) as partial:
        partial.write_text(record.model_dump_json(), encoding="utf-8")
