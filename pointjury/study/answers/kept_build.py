"""The manifest and metrics kept in answers.db, so that a report needs neither build/ nor the clouds."""

from os import PathLike
from typing import NamedTuple

from pointjury.files import fingerprint
from pointjury.study.answers.database import opened, snapshot, writing
from pointjury.study.answers.protocol import built_stimuli, digests, has_pictures, read_protocols
from pointjury.study.build.manifest import Manifest
from pointjury.study.folder import StudyFolder


class KeptBuild(NamedTuple):
    manifest: Manifest
    metrics: bytes  # As in build/metrics.csv.


def keep_build(folder: str | PathLike[str], manifest: Manifest) -> None:
    """Store the present build, in place of an earlier one of the same pictures, if there is an answers.db."""
    study = StudyFolder(folder)
    if study.answers.exists() and study.metrics.exists():
        pictures = fingerprint(sorted(digests(built_stimuli(manifest)).items()))
        row = pictures, manifest.model_dump_json(), study.metrics.read_bytes()
        with opened(study) as db, writing(db):
            newest = db.execute("SELECT pictures, manifest, metrics FROM builds ORDER BY rowid DESC LIMIT 1")
            if newest.fetchone() == row:
                return
            # Metrics that are still to be computed must not take the place of finished ones.
            db.execute(
                f"INSERT OR {'REPLACE' if manifest.measured else 'IGNORE'} INTO builds "
                "(pictures, manifest, metrics) VALUES (?, ?, ?)",
                row,
            )


def read_kept_build(folder: str | PathLike[str], *, simulated: bool = False) -> KeptBuild | None:
    """The latest build that has every picture that was answered about, or None if none was kept."""
    with snapshot(StudyFolder(folder)) as db:
        protocols = read_protocols(db, f"simulated = {simulated:d} AND answered > 0").values()
        for text, metrics in db.execute("SELECT manifest, metrics FROM builds ORDER BY id DESC"):
            manifest = Manifest.model_validate_json(text)
            if has_pictures(manifest, protocols):
                return KeptBuild(manifest, metrics)
    return None
