"""Adding clouds to a study that exists."""

import shutil
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from pointjury.clouds.sequence import sequence_name
from pointjury.errors import PointjuryError
from pointjury.files import shell_word
from pointjury.render.description import DRAWING
from pointjury.study.answers.lock import seen_stimuli
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.manifest import REFERENCE, read_manifest
from pointjury.study.config.condition_folders import Original, match_conditions
from pointjury.study.config.discover import at_rate, discover, has_references, missed_rates, without_faults
from pointjury.study.config.found import Found, with_codecs
from pointjury.study.config.init import stimulus_rows
from pointjury.study.config.stimuli import NUMBERS, OPTIONAL, REQUIRED, Source, read_stimuli
from pointjury.study.folder import StudyFolder, find_study
from pointjury.tables import label_key, read_table, write_rows

SOURCE_COLUMNS = ("group", "peak", "up", "colour", "frame_rate")


@dataclass(frozen=True)
class AddedClouds:
    stimuli: list[tuple[str, str]]  # Source and condition.
    notes: list[str]


def add_clouds(
    folder: str | PathLike[str],
    clouds: str | PathLike[str],
    *,
    references: str | PathLike[str] | None = None,
    bpp: float | None = None,
    sources: Collection[str] = (),
    conditions: Collection[str] = (),
    sequences: bool | None = None,
) -> AddedClouds:
    """Append to stimuli.csv the decoded clouds under `clouds` that it does not list yet.

    `clouds` is a folder as `init_study` takes it. It needs no references for the sources that the study has,
    and may be a single condition's folder. `sources` and `conditions` limit what is added.
    """
    study = find_study(folder)
    _refuse_old_pictures(study)
    listed = read_stimuli(study.stimuli) if len(read_table(study.stimuli, expect=REQUIRED)) else []
    inputs, place = Inputs(study), Path(clouds).expanduser()
    if references or not listed or not place.is_dir() or has_references(place):
        found, notes = discover(place, references, sequences)
    else:
        found, notes = _decoded_alone(place.resolve(), listed, inputs)
    found = without_faults(at_rate(found, bpp) if bpp else found, notes)
    found = with_codecs(found, {s.condition: s.codec for source in listed for s in source.stimuli}, notes)
    new = list(_unlisted(_chosen(found, sources, conditions), listed, inputs))
    if new:
        _append(study, stimulus_rows(new, study.root, None), {source.name for source in listed})
    return AddedClouds([(item.source, item.condition) for item in new], [*notes, *missed_rates(new, bpp)])


def _refuse_old_pictures(study: StudyFolder) -> None:
    if study.manifest.exists() and read_manifest(study).drawing != DRAWING and seen_stimuli(study):
        raise PointjuryError(
            "This study has real answers about pictures that an earlier pointjury drew, and new ones would "
            f"not be comparable. First set the answers aside with: pointjury archive {shell_word(study.root)}"
        )


def _decoded_alone(place: Path, listed: list[Source], inputs: Inputs) -> tuple[list[Found], list[str]]:
    originals = []
    for source in listed:
        path = inputs.locate(source.reference.path)
        names = [source.name, f"{source.group}/{source.name}", f"{source.group}/{sequence_name(path)}"]
        if "/" not in source.name:  # Such a name tells apart references whose files have the same one.
            names.append(sequence_name(path))
        originals.append(Original(source.name, source.group, path, tuple(map(str.casefold, names))))
    for conditions in ([place], sorted(path for path in place.glob("[!.]*") if path.is_dir())):
        notes: list[str] = []
        if found := match_conditions(originals, conditions, notes):
            return found, notes
    raise PointjuryError(
        f"{place} holds no cloud with the name of one of the study's sources, such as {listed[0].name}. "
        "For new sources, name their references' folder with --references."
    )


def _chosen(found: list[Found], sources: Collection[str], conditions: Collection[str]) -> list[Found]:
    for role, names in (("source", sources), ("condition", conditions)):
        there = {label_key(getattr(item, role)): getattr(item, role) for item in found}
        wanted = {label_key(name): name for name in names}
        if unknown := wanted.keys() - there.keys():
            raise PointjuryError(
                f"No {role} '{wanted[min(unknown)]}' was found. "
                f"There are: {', '.join(list(there.values())[:10])}."
            )
        found = [item for item in found if not wanted or label_key(getattr(item, role)) in wanted]
    return found


def _unlisted(found: list[Found], listed: list[Source], inputs: Inputs) -> Iterator[Found]:
    """A source or a cloud is known by its file too, since it may have been renamed in stimuli.csv."""
    by_name = {label_key(source.name): source for source in listed}
    by_file = {inputs.locate(source.reference.path): source for source in listed}
    files = {inputs.locate(stimulus.path) for source in listed for stimulus in source.stimuli}
    names = {(source.name, label_key(s.condition)) for source in listed for s in source.stimuli}
    for item in found:
        source = by_file.get(item.reference.resolve()) or by_name.get(label_key(item.source))
        if source is None:
            yield item
        elif inputs.digest(str(item.reference.resolve())) != inputs.digest(source.reference.path):
            raise PointjuryError(
                f"{item.reference} is not the reference that the study has for '{source.name}'. "
                "Give the new source another name."
            )
        elif item.path.resolve() not in files and (source.name, label_key(item.condition)) not in names:
            yield replace(item, source=source.name)


def _append(study: StudyFolder, new: list[dict[str, object]], known: set[str]) -> None:
    table = read_table(study.stimuli, expect=REQUIRED)
    # Numbers are written anew, since the file may have had decimal commas.
    numeric = {table.find(name) for name in NUMBERS}
    columns = [table.numbers(i) if i in numeric else table.text(i) for i in range(len(table.header))]
    rows = [dict(zip(table.header, cells, strict=True)) for cells in zip(*columns, strict=True)]
    header = list(table.header)
    for row in new:
        if row["source"] in known:
            if row["condition"] == REFERENCE:
                continue
            row = {name: value for name, value in row.items() if name not in SOURCE_COLUMNS}
        typed = {}
        for name in (name for name in (*REQUIRED, *OPTIONAL) if row.get(name)):
            position = table.find(name, name.replace("colour", "color"))
            typed[name if position is None else table.header[position]] = row[name]
        header += [name for name in typed if name not in header]
        rows.append(typed)
    shutil.copy2(study.stimuli, study.stimuli.with_name(f"{study.stimuli.name}.bak"))
    write_rows(study.stimuli, header, rows)
