"""Starting a study."""

import os
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from pointjury.errors import PointjuryError
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.manifest import REFERENCE
from pointjury.study.config.discover import at_rate, discover, missed_rates, sample_sources, without_faults
from pointjury.study.config.found import Found, with_codecs
from pointjury.study.config.stimuli import UP_AXES, write_stimuli
from pointjury.study.config.template import commented_config
from pointjury.study.folder import StudyFolder
from pointjury.study.methods import METHODS


@dataclass(frozen=True)
class NewStudy:
    folder: StudyFolder
    sources: list[str]
    conditions: list[str]
    notes: list[str]  # On files that were left out, and rates that were missed.


def init_study(
    folder: str | PathLike[str],
    *,
    clouds: str | PathLike[str] | None = None,
    references: str | PathLike[str] | None = None,
    bpp: float | None = None,
    sample: int | None = None,
    seed: int = 0,
    up: str | None = None,
    sequences: bool | None = None,
    method: str = "rank",
) -> NewStudy:
    """Write study.toml and stimuli.csv, never over existing ones.

    `clouds` holds a folder a condition, an arena's results or PCC Arena's experiments. Of an arena's rates,
    `bpp` keeps the nearest for each codec. `sample` draws that many sources a group. `up` is the
    clouds' upright axis, if not y. `sequences` says whether numbered clouds are frames, where their
    content should not decide. `method` is rank, pairs, acr, dsis or ccr, and brings its usual settings.
    """
    study = StudyFolder(folder)
    for path in (study.config, study.stimuli, study.answers):
        if path.exists():
            raise PointjuryError(f"{path} exists already. Edit that study, or start one in another folder.")
    if clouds is None and (references or bpp or sample):
        raise PointjuryError("There are no clouds to choose from. Name their folder with --from.")
    if up and up.casefold() not in UP_AXES:
        raise PointjuryError(f"'{up}' is not an axis. Write one of: {', '.join(UP_AXES)}.")
    METHODS.find(method.strip().lower())
    found, notes = ([], []) if clouds is None else discover(clouds, references, sequences)
    if bpp:
        found = at_rate(found, bpp)
    found = with_codecs(without_faults(found, notes), {}, notes)
    if sample:
        found = sample_sources(found, sample, seed)
    study.root.mkdir(parents=True, exist_ok=True)
    write_stimuli(study.stimuli, stimulus_rows(found, study.root, up))
    study.config.write_text(commented_config(method), encoding="utf-8")
    Inputs(study).save()
    sources, conditions = {item.source for item in found}, {item.condition for item in found}
    return NewStudy(study, sorted(sources), sorted(conditions), [*notes, *missed_rates(found, bpp)])


def stimulus_rows(found: list[Found], root: Path, up: str | None) -> list[dict[str, object]]:
    rows: dict[tuple[str, str], dict[str, object]] = {}
    for item in sorted(found, key=lambda item: (item.group, item.source, item.condition)):
        shared: dict[str, object] = {
            "source": item.source,
            "group": item.group,
            "peak": item.peak,
            "colour": item.colour,
            "frame_rate": item.frame_rate,
        }
        reference = {"condition": REFERENCE, "path": _relative(item.reference, root), "up": up or item.up}
        rows.setdefault((item.source, REFERENCE), shared | reference)
        rows[item.source, item.condition] = shared | {
            "condition": item.condition,
            "path": _relative(item.path, root),
            "codec": item.codec,
            "bitstream": item.bitstream and _relative(item.bitstream, root),
            "bpp": item.bpp,
        }
    return list(rows.values())


def _relative(path: Path, root: Path) -> str:
    path = path.parent.resolve() / path.name
    # Windows has no relative path to another drive.
    return (Path(os.path.relpath(path, root)) if path.drive == root.drive else path).as_posix()
