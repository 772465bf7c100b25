"""Finding the clouds that the arena's settings name."""

import glob
import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from pointjury.arena.codec.driver import file_stamp
from pointjury.clouds.read import CLOUD_SUFFIXES
from pointjury.clouds.search import find_sequences
from pointjury.clouds.sequence import frame_files, is_sequence, sequence_name
from pointjury.errors import PointjuryError
from pointjury.files import file_digest, fingerprint


class Source(NamedTuple):
    name: str  # Its path below the folder that was searched, with slashes and without the ending.
    group: str
    path: Path  # A file, or a sequence's folder or pattern.

    def stamp(self) -> str:
        """Changes when a file is written, and costs no reading."""
        return self._over_files(file_stamp)

    def digest(self) -> str:
        return self._over_files(file_digest)

    def _over_files(self, describe: Callable[[Path], str]) -> str:
        if is_sequence(self.path):
            return fingerprint([describe(file) for file in frame_files(self.path)])
        return describe(self.path)


def find_sources(
    clouds: str | list[str] | dict[str, str],
    folder: Path,
    output: Path,
    are_frames: Callable[[Path], bool] = lambda path: False,
) -> list[Source]:
    """A cloud's group is its key in the table, or else the first folder in its name.

    `are_frames` is asked about each folder or pattern of numbered clouds, which may be one sequence.
    """
    places = [clouds] if isinstance(clouds, str) else clouds
    grouped = places.items() if isinstance(places, dict) else [("", place) for place in places]
    sources: dict[str, Source] = {}
    for group, place in grouped:
        found = list(_clouds_at(place, folder, output, are_frames, named=len(grouped) > 1 and not group))
        if not found:
            raise PointjuryError(
                f"clouds: there is no cloud at {folder / place}. Give a folder, a file or a pattern that "
                f"holds {', '.join(CLOUD_SUFFIXES)} files, outside the output folder."
            )
        for name, path in found:
            name = f"{group}/{name}" if group else name
            source = Source(name, group or name.rpartition("/")[0].partition("/")[0], path)
            earlier = sources.setdefault(name.casefold(), source)
            if earlier.path != path:
                raise PointjuryError(
                    f"clouds: {earlier.path} and {path} would both be called '{name}'. Rename one, or give "
                    "a pattern such as 'clouds/**/*.ply'."
                )
    return sorted(sources.values())


def files_below(folder: Path, suffixes: Collection[str], *skipped: Path) -> Iterator[tuple[str, Path]]:
    """Each visible file with one of `suffixes`, and its name below `folder` without the suffix.

    Links are followed, and the `skipped` folders are not entered.
    """
    visited = {path.resolve() for path in skipped}
    for parent, folders, files in os.walk(folder, followlinks=True):
        here = Path(parent)
        if (real := here.resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        prefix = "".join(f"{part}/" for part in here.relative_to(folder).parts)
        for file in sorted(files):
            stem, _, ending = file.rpartition(".")
            if stem and not stem.startswith(".") and f".{ending.lower()}" in suffixes:
                yield prefix + stem, here / file


def _clouds_at(
    place: str, folder: Path, output: Path, are_frames: Callable[[Path], bool], *, named: bool
) -> Iterator[tuple[str, Path]]:
    """With `named`, a folder's own name starts its clouds' names, to tell several folders apart."""
    typed = Path(place.replace("\\", "/")).expanduser()
    path = Path(os.path.normpath(folder / typed))
    if path.is_dir():
        numbered = find_sequences(path, assume=True).items()
        sequences = [
            (name, found)
            for name, found in numbered
            if not found.is_relative_to(output) and are_frames(found)
        ]
        frames = {file for _, found in sequences for file in frame_files(found)}
        clouds = [
            (name, file) for name, file in files_below(path, CLOUD_SUFFIXES, output) if file not in frames
        ]
        for name, file in sequences + clouds:
            yield f"{path.name}/{name}" if named else name, file
    elif path.is_file() or (is_sequence(path) and frame_files(path)):
        yield sequence_name(path), path
    elif glob.has_magic(place):
        fixed = next(i for i, part in enumerate(typed.parts) if glob.has_magic(part))
        root = Path(os.path.normpath(folder.joinpath(*typed.parts[:fixed])))
        for match in glob.glob(str(Path(*typed.parts[fixed:])), root_dir=root, recursive=True):  # noqa: PTH207
            file = root / match
            if file.suffix.lower() in CLOUD_SUFFIXES and not file.is_relative_to(output):
                yield Path(match).with_suffix("").as_posix(), file
