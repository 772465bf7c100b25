"""Which stimuli have to be drawn."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pointjury import __version__
from pointjury.errors import PointjuryError
from pointjury.files import fingerprint, shell_word
from pointjury.study.answers import lock
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.records import Record, read_record
from pointjury.study.config.stimuli import Source, Stimulus
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.displays import find_display
from pointjury.study.folder import StudyFolder


@dataclass(frozen=True)
class Job:
    """One stimulus to draw."""

    source: Source
    stimulus: Stimulus
    recipe: str
    siblings: str


def plan_jobs(sources: list[Source], inputs: Inputs, config: StudyConfig, engine: str) -> Iterator[Job]:
    """The stimuli whose record is missing or out of date, or whose files are not whole."""
    study = inputs.folder
    seen = lock.seen_stimuli(study)
    compared = find_display(config.display).compares_stimuli
    for source in sources:
        recipes = [inputs.recipe(source, stimulus, config, engine) for stimulus in source.clouds]
        siblings = fingerprint(sorted(recipes)) if compared else ""
        for stimulus, recipe in zip(source.clouds, recipes, strict=True):
            names = source.name, stimulus.condition
            if names in seen and seen[names][0] != recipe:
                raise PointjuryError(
                    f"People have already seen '{stimulus.condition}' of '{source.name}', and its cloud, its "
                    "reference or a picture setting has changed since. Undo the change, or set their answers "
                    f"aside with: pointjury archive {shell_word(study.root)}"
                )
            record = read_record(study, *names)
            if not (
                record
                and record.stimulus.recipe == recipe
                and (names in seen or (record.release, record.siblings) == (__version__, siblings))
                and _is_whole(study, record)
            ):
                yield Job(source, stimulus, recipe, siblings)


def _is_whole(study: StudyFolder, record: Record) -> bool:
    pictures = study.root / record.stimulus.pictures
    wanted = [
        *(study.media / name for media in record.media for name in media.names),
        *(pictures / name for name in ("rotation.gif", "front.png", "sheet.png")),
    ]
    return all(map(Path.is_file, wanted)) and wanted[0].stat().st_size == record.stimulus.media.size_bytes
