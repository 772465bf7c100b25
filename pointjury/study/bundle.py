"""Packing what a server needs. A bundle holds no answers, so unpacking it can overwrite none."""

from os import PathLike
from pathlib import Path
from zipfile import ZipFile

from pointjury.errors import PointjuryError
from pointjury.files import replacing
from pointjury.study.answers.backup import last_archived_number
from pointjury.study.build.inputs import servable_build
from pointjury.study.folder import find_study


def bundle_study(folder: str | PathLike[str], output: str | PathLike[str] | None = None) -> Path:
    """Write a built study's settings, pictures and metrics to a zip file, and return its path.

    By default `output` is bundle.zip in the study's folder. Clouds, answers, backups, archives and
    reports stay behind.
    """
    study = find_study(folder)
    path = Path(output).expanduser() if output else study.root / "bundle.zip"
    if path.suffix.lower() != ".zip" or study.build in path.resolve().parents:
        raise PointjuryError(f"{path} cannot be the bundle. Name a .zip file outside {study.build}.")
    config, _ = servable_build(study)
    built = [file for file in sorted(study.build.rglob("*")) if file.is_file() and ".db" not in file.suffix]
    places = {file: file for file in (study.config, study.stimuli, *built)}
    if config.analysis.extra_metrics:  # It may lie anywhere, so it goes where an archive keeps it.
        extra = study.extra_metrics(config.analysis.extra_metrics)
        places[extra] = study.archived_metrics / extra.name
    with replacing(path) as partial, ZipFile(partial, "w", strict_timestamps=False) as bundle:
        for file, place in places.items():
            bundle.write(file, place.relative_to(study.root))
        if last := last_archived_number(study):  # So that the server gives nobody a name of the pilot.
            bundle.writestr(study.last_number.name, str(last))
    return path
