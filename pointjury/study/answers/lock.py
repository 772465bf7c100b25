"""Real answers lock a study against changes that would alter what they mean. Simulated ones lock nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

from filelock import FileLock, Timeout

from pointjury.errors import PointjuryError
from pointjury.files import shell_word
from pointjury.study.answers.database import snapshot
from pointjury.study.answers.protocol import (
    EARLIER_BEHAVIOUR,
    Protocol,
    Stimuli,
    current_protocol,
    read_protocols,
)
from pointjury.study.build.manifest import Manifest
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.folder import StudyFolder

LISTED_CHANGES = 8


def seen_stimuli(folder: str | PathLike[str]) -> Stimuli:
    """{(source, condition): (recipe, digest)} of all that real participants were given, references too."""
    return {key: hashes for protocol in _binding(folder) for key, hashes in protocol.stimuli.items()}


def seen_engine(folder: str | PathLike[str]) -> str | None:
    return next((protocol.engine for protocol in _binding(folder)), None)


def design_in_force(folder: str | PathLike[str], config: StudyConfig) -> StudyConfig:
    """`config`, where a key that it leaves out has the value that a study began with, not a later default."""
    protocols = _binding(folder)
    if not protocols:
        return config
    keys = {key.removeprefix("design.") for key in EARLIER_BEHAVIOUR} - config.design.model_fields_set
    design = config.design.model_copy(update={key: protocols[0].settings[f"design.{key}"] for key in keys})
    return config.model_copy(update={"design": design})


def refuse_changes(folder: str | PathLike[str], config: StudyConfig, manifest: Manifest) -> None:
    """Raise if these settings and pictures would alter the meaning of real answers."""
    later = current_protocol(design_in_force(folder, config), manifest)
    changes = list(dict.fromkeys(change for held in _binding(folder) for change in held.conflicts(later)))
    if changes:
        if len(changes) > LISTED_CHANGES:
            changes[LISTED_CHANGES:] = [f"and {len(changes) - LISTED_CHANGES} more"]
        study = StudyFolder(folder)
        listed = "".join(f"  - {change}\n" for change in changes)
        raise PointjuryError(
            f"{study.answers} holds real answers, and these changes would alter what they mean:\n{listed}"
            f"Undo the changes, or set the answers aside as a pilot with: "
            f"pointjury archive {shell_word(study.root)}"
        )


def is_served(folder: str | PathLike[str]) -> bool:
    path = StudyFolder(folder).serve_lock
    if not path.exists():
        return False
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True


@contextmanager
def sole_use(folder: StudyFolder) -> Iterator[None]:
    """Hold the lock that marks a study as served. The system frees it however the process ends."""
    try:
        with FileLock(folder.serve_lock, timeout=0.5):  # Long enough to outlast another's `is_served`.
            yield
    except Timeout:
        raise already_served(folder) from None


def already_served(folder: StudyFolder) -> PointjuryError:
    return PointjuryError(f"{folder.root} is already being served. Stop that server first.")


def _binding(folder: str | PathLike[str]) -> list[Protocol]:
    """Someone who joined but has not answered counts only while a server could still take their answer."""
    if not StudyFolder(folder).answers.exists():
        return []
    with snapshot(StudyFolder(folder)) as db:
        protocols = read_protocols(db, "simulated = 0 AND answered > 0")
        joined = read_protocols(db, "simulated = 0")
    return list((joined if joined != protocols and is_served(folder) else protocols).values())
