"""Which stimuli have to be drawn."""

from collections.abc import Iterator
from dataclasses import dataclass

from pointjury import __version__
from pointjury.files import fingerprint
from pointjury.study.answers import lock
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.records import Record, read_record
from pointjury.study.config.stimuli import Source, Stimulus
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.displays import find_display
from pointjury.study.folder import StudyFolder

PICTURES = (
    "rotation.gif",
    *(f"{name}.png" for name in ("front", "back", "left", "right", "top", "bottom", "sheet")),
)


@dataclass(frozen=True)
class Job:
    """One stimulus to draw."""

    source: Source
    stimulus: Stimulus
    recipe: str
    siblings: str
    seen: str | None  # The digest of what real participants were shown, which it must come out as.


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
            record = read_record(study, *names)
            if not (
                record
                and record.stimulus.recipe == recipe
                and (names in seen or (record.release, record.siblings) == (__version__, siblings))
                and _is_whole(study, record)
            ):
                yield Job(source, stimulus, recipe, siblings, seen[names][1] if names in seen else None)


def _is_whole(study: StudyFolder, record: Record) -> bool:
    pictures = (study.root / record.stimulus.pictures / name for name in PICTURES)
    return not any(media.damaged(study) for media in record.media) and all(
        path.is_file() and path.stat().st_size for path in pictures
    )
