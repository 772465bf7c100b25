"""A study's answers in files for other tools, for a panel's payments and for publication."""

import io
import json
import logging
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from os import PathLike
from pathlib import Path

import pandas as pd
from jinja2 import Template

from pointjury.analysis.formats import preflib
from pointjury.analysis.formats.pairs import pair_table
from pointjury.analysis.formats.ranks import EXPORTED, rank_table
from pointjury.analysis.rankings import first_answers, rankings_by_question, rankings_from_answers
from pointjury.errors import PointjuryError, one_of
from pointjury.files import safe_name
from pointjury.study.answers import no_answers, read_answered_protocols, read_answers_and_participants
from pointjury.study.answers.backup import BACKUPS
from pointjury.study.answers.exclusions import all_exclusions, refuse_mistyped_exclusions, without_excluded
from pointjury.study.answers.kept_build import read_kept_build
from pointjury.study.answers.observations import MORE_NUMBERS, NUMBERS, STRUCTURES
from pointjury.study.config.study_toml import StudyConfig, read_config
from pointjury.study.export.formats import EXPORTS, exports_for
from pointjury.study.folder import ARCHIVE, StudyFolder, find_study
from pointjury.study.methods.base import response_column
from pointjury.tables import csv_text, read_table, write_bytes

# An archive holds only what is listed, so that a column added later cannot leak. Clock times and the size
# of a screen would let a panel's own records be matched to ours.
_PUBLIC_DETAILS = [
    *["shown_position", "reference_side", "question", "repeat"],
    *[name for name in NUMBERS if not name.startswith(("viewport", "pixel", "card"))],
    *MORE_NUMBERS,
    *STRUCTURES,
]
_PUBLIC_PARTICIPANTS = [
    "participant",
    "finished",
    "device",
    "minutes",
    "answered",
    "questions",
    "failed_checks",
]
_SQLITE = b"SQLite format 3\0"


@dataclass(frozen=True)
class _Answers:
    study: StudyFolder
    cards: pd.DataFrame
    people: pd.DataFrame
    simulated: bool

    @property
    def column(self) -> str:
        return response_column(self.cards["kind"].iloc[0] if len(self.cards) else "rank")

    def csv(self, frame: pd.DataFrame) -> bytes:
        return csv_text(frame.assign(simulated=True) if self.simulated else frame).encode()


def export_answers(
    folder: str | PathLike[str], out: str | PathLike[str], *, format: str = "csv", simulated: bool = False
) -> Path:
    """Write the answers to `out`, in one of the formats that docs/data-formats.md describes."""
    study, path = find_study(folder), Path(out).expanduser()
    kind = one_of("--format", format, tuple(EXPORTS))
    _refuse_own_files(study, path)
    answers = _read(study, simulated, everyone=kind == "participants")
    if answers.people.empty or (answers.cards.empty and kind != "participants"):
        raise no_answers(study, simulated)
    if kind not in exports_for(answers.column):
        raise PointjuryError(
            f"--format {kind} needs {EXPORTS[kind].needs}s, which this study's method does not give. "
            f"Choose from: {', '.join(exports_for(answers.column))}."
        )
    if kind == "preflib" and path.suffix.lower() not in (".zip", *preflib.SUFFIXES):
        _write_preflib_folder(path, _preflib_files(answers))
    elif path.is_dir():
        raise PointjuryError(f"{path} is a folder. Name a file, such as {path / 'answers.csv'}.")
    else:
        write_bytes(path, _WRITERS[kind](answers, path))
    return path


def _read(study: StudyFolder, simulated: bool, *, everyone: bool) -> _Answers:
    """Without the people who are left out by name, unless `everyone` is wanted, as for payments."""
    cards, people = read_answers_and_participants(study, simulated=simulated)
    config = StudyConfig()
    try:
        config = read_config(study)
        if not simulated:
            refuse_mistyped_exclusions(study, people, config)
    except PointjuryError as problem:  # A fault in study.toml must not hold the answers hostage.
        logging.getLogger(__name__).warning("Warning: the export may hold people to leave out. %s", problem)
    excluded = all_exclusions(people, config)
    if everyone:
        reasons = {name: reason or "No reason given" for name, reason in excluded.items()}
        return _Answers(study, cards, people.assign(excluded=people["participant"].map(reasons)), simulated)
    cards, people = without_excluded(cards, excluded), people[~people["participant"].isin(excluded)]
    return _Answers(study, cards, people, simulated)


def _refuse_own_files(study: StudyFolder, path: Path) -> None:
    """Compare files, not spellings, since links and letter case give one file many names."""
    target = path.resolve()
    own = [study.config, study.stimuli, study.serve_lock, *_inputs(study)]
    own += [Path(f"{study.answers}{suffix}") for suffix in ("", "-wal", "-shm", "-journal")]
    own += [study.build, study.report, study.root / ARCHIVE, study.root / BACKUPS]
    spellings = {str(item.resolve()).casefold() for item in own}
    if any(str(place).casefold() in spellings for place in (target, *target.parents)) or (
        target.exists() and any(item.exists() and item.samefile(target) for item in own)
    ):
        raise PointjuryError(
            f"{path} is part of the study itself. Export to another name, such as answers.csv."
        )
    if target.is_file():
        with target.open("rb") as stream:
            if stream.read(len(_SQLITE)) == _SQLITE:
                raise PointjuryError(f"{path} is a database, perhaps of answers. Export to another name.")


def _inputs(study: StudyFolder) -> list[Path]:
    """The files that study.toml and stimuli.csv name. A fault in either must not hold the answers hostage."""
    paths: list[Path] = []
    with suppress(PointjuryError):
        if (extra := read_config(study).analysis.extra_metrics) and "\0" not in extra:
            paths.append(study.extra_metrics(extra))
    with suppress(PointjuryError):
        table = read_table(study.stimuli, expect=("source", "condition", "path"))
        typed = [cell for name in ("path", "bitstream") if table.has(name) for cell in table.text(name)]
        paths += [study.root / name.replace("\\", "/") for name in typed if name and "\0" not in name]
    return paths


def _rank_table(answers: _Answers, path: Path) -> bytes:
    """One table that names each ranking, or a zip with nothing but ranks for each criterion and source."""
    if path.suffix.lower() != ".zip":
        return answers.csv(rank_table(answers.cards))
    files = {}
    for (criterion, source), cards in answers.cards.groupby(["criterion", "source"]):
        name = safe_name(f"{'simulated-' if answers.simulated else ''}{criterion}-{source}")
        files[f"{name}.csv"] = csv_text(rank_table(cards).drop(columns=EXPORTED)).encode()
    return _zipped(files)


def _vote_table(answers: _Answers, _: Path) -> bytes:
    votes = first_answers(answers.cards)
    wide = votes.pivot(index=["source", "condition"], columns="participant", values="rating")
    return csv_text(wide.convert_dtypes().reset_index()).encode()  # Simulated people are named as such.


def _preflib_files(answers: _Answers) -> dict[str, bytes]:
    written: dict[str, bytes] = {}
    for rankings in rankings_by_question(answers.cards):
        stem = ("simulated-" if answers.simulated else "") + safe_name(rankings.name.replace("/", "-", 1))
        name = f"{stem}.{preflib.preflib_type(rankings)}"
        written[name] = preflib.preflib_text(rankings, name, simulated=answers.simulated).encode()
    return written


def _preflib(answers: _Answers, path: Path) -> bytes:
    """A zip with a file for each question, or one file in which each question has items of its own."""
    if path.suffix.lower() == ".zip":
        return _zipped(_preflib_files(answers))
    cards = first_answers(answers.cards)
    questions = cards["criterion"] + "/" + cards["source"]
    if questions.nunique() > 1:
        cards = cards.assign(condition=questions + "/" + cards["condition"])
    rankings = rankings_from_answers(cards, path.stem if questions.nunique() > 1 else questions.iloc[0])
    return preflib.preflib_text(rankings, path.name, simulated=answers.simulated).encode()


def _write_preflib_folder(folder: Path, written: dict[str, bytes]) -> None:
    """Files of an earlier export go, or `fit` would read them along with these."""
    if folder.is_file():
        raise PointjuryError(f"{folder} is a file. For PrefLib, name a folder, a .zip or a .toi file.")
    for old in folder.glob("*.[st]o[ci]"):
        if f"# DESCRIPTION: {preflib.MAKER}".encode() in old.read_bytes():
            old.unlink()
    for name, content in written.items():
        write_bytes(folder / name, content)


def _archive(answers: _Answers, path: Path) -> bytes:
    config = read_config(answers.study)
    protocols = read_answered_protocols(answers.study, simulated=answers.simulated)
    # Free text can name a person.
    asked = [(key, question) for protocol in protocols for key, question in protocol.demographics.items()]
    chosen = [f"about_{key}" for key in dict(asked) if all(q["options"] for k, q in asked if k == key)]
    people = answers.people[answers.people["answered"] > 0].filter(_PUBLIC_PARTICIPANTS + chosen)
    record = {
        "title": config.title,
        "simulated": answers.simulated,
        "analysis": config.analysis.model_dump(exclude={"extra_metrics", "exclude"}),
        "protocols": [
            {
                **vars(protocol),
                "stimuli": [
                    {"source": source, "condition": condition, "digest": digest}
                    for (source, condition), (_, digest) in protocol.stimuli.items()
                ],
            }
            for protocol in protocols
        ],
    }
    template = files("pointjury").joinpath("templates/report/archive.txt").read_text("utf-8")
    guide = Template(template, trim_blocks=True).render(column=answers.column)
    public = ["participant", "criterion", "source", "condition", answers.column, *_PUBLIC_DETAILS]
    title = f"SIMULATED answers, not from people: {config.title}" if answers.simulated else config.title
    contents = {
        "README.txt": f"{title}\n\n{guide}".encode(),
        "answers.csv": answers.csv(answers.cards.filter(public)),
        "participants.csv": answers.csv(people),
        "protocol.json": json.dumps(record, indent=2, ensure_ascii=False).encode(),
    }
    if answers.column == "rank":
        contents["pairs.csv"] = answers.csv(pair_table(answers.cards))
        contents |= {f"preflib/{name}": content for name, content in _preflib_files(answers).items()}
    elif answers.column == "rating":
        contents["votes.csv"] = _vote_table(answers, path)
    if answers.study.metrics.exists() or read_kept_build(answers.study, simulated=answers.simulated):
        # These take seconds to load, and no other export needs them.
        from pointjury.study.export.published import report_files
        from pointjury.study.loading import load_study

        contents |= report_files(load_study(answers.study, simulated=answers.simulated))
    return _zipped(contents)


def _zipped(contents: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return packed.getvalue()


_WRITERS: dict[str, Callable[[_Answers, Path], bytes]] = {
    "csv": lambda answers, _: answers.csv(answers.cards),
    "ranks": _rank_table,
    "pairs": lambda answers, _: answers.csv(pair_table(answers.cards)),
    "preflib": _preflib,
    "votes": _vote_table,
    "participants": lambda answers, _: answers.csv(answers.people),
    "archive": _archive,
}
