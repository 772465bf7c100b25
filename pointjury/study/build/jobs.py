"""Which stimuli have to be drawn."""

from collections.abc import Iterator
from dataclasses import dataclass

from pointjury.clouds.sequence import check_pairing
from pointjury.errors import PointjuryError
from pointjury.files import fingerprint, shell_word
from pointjury.render.description import DRAWING
from pointjury.study.answers import lock
from pointjury.study.answers.protocol import digests
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.manifest import PRACTICE
from pointjury.study.build.records import Record, read_record
from pointjury.study.config.stimuli import Source, Stimulus
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.displays import find_display
from pointjury.study.folder import StudyFolder

VIEWS = ("front", "back", "left", "right", "top", "bottom")
PICTURES = ("rotation.gif", "sheet.png", *(f"{view}.png" for view in VIEWS))


@dataclass(frozen=True)
class Job:
    """One stimulus to draw."""

    source: Source
    stimulus: Stimulus
    recipe: str
    siblings: str  # As in `Record`.
    seen: str | None  # The digest of what real participants were shown, which it must come out as.


def seen_drawing(sources: list[Source], inputs: Inputs, config: StudyConfig, engine: str) -> int:
    """The version of the drawing that real participants were shown, or else the present one."""
    seen = {recipe for recipe, _ in lock.seen_stimuli(inputs.folder).values()}
    clouds = [(source, cloud) for source in sources for cloud in source.clouds]
    for drawing in range(1, DRAWING):
        if seen and any(inputs.recipe(*cloud, config, engine, drawing) in seen for cloud in clouds):
            return drawing
    return DRAWING


def plan_jobs(
    sources: list[Source], inputs: Inputs, config: StudyConfig, engine: str, drawing: int
) -> Iterator[Job]:
    """The stimuli whose record is missing or out of date, or whose files are not whole.

    Pictures of an earlier `drawing` cannot be made again, and new ones would not be comparable with them.
    So they are kept as they are, and anything that needs a new one is refused.
    """
    study = inputs.folder
    seen = digests(lock.seen_stimuli(study))
    compared = find_display(config.display).compares_stimuli
    for source in sources:
        recipes = [inputs.recipe(source, stimulus, config, engine, drawing) for stimulus in source.clouds]
        references = inputs.clouds(source, source.reference)
        siblings = fingerprint(sorted(recipes)) if compared else ""
        for stimulus, recipe in zip(source.clouds, recipes, strict=True):
            names = source.name, stimulus.condition
            check_pairing(references, inputs.clouds(source, stimulus))
            record = read_record(study, *names)
            if record and any(media.damaged(study) for media in record.media):
                record = None
            current = record and record.stimulus.recipe == recipe
            if drawing != DRAWING:
                if not (current or (record and source.name == PRACTICE)):
                    raise _cannot_redraw(study, *names)
                continue
            whole = record and (source.name == PRACTICE or _has_pictures(study, record))
            # What people have seen stays, even if a new sibling would have it coded more finely.
            settled = record and (names in seen or record.siblings == siblings)
            if not (current and whole and settled):
                yield Job(source, stimulus, recipe, siblings, seen.get(names))


def _cannot_redraw(study: StudyFolder, source: str, condition: str) -> PointjuryError:
    return PointjuryError(
        f"This study has real answers about pictures that an earlier pointjury drew, and '{condition}' of "
        f"'{source.strip()}' would need a new picture, which this release draws differently. To go on "
        "collecting, undo the change or restore build/ from a copy. The answers can be analysed either way. "
        f"To start afresh with new pictures, set them aside with: pointjury archive {shell_word(study.root)}"
    )


def _has_pictures(study: StudyFolder, record: Record) -> bool:
    pictures = (study.root / record.stimulus.pictures / name for name in PICTURES)
    return all(path.is_file() and path.stat().st_size for path in pictures)
