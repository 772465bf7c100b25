"""Sequences of clouds: a folder of numbered files, or a pattern such as `loot_%04d.ply`.

A cloud file is a sequence of one frame, so code that takes a sequence needs no other case.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pointjury import limits
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import CLOUD_SUFFIXES, read_cloud
from pointjury.errors import PointjuryError

FRAME_RATE = 30.0  # Frames a second, unless a setting says otherwise.
PATTERN = re.compile(r"%(?:0\d{1,2})?d")
COMPRESSED = {".drc", ".laz"}  # Readable as clouds, but beside another cloud they are its bitstream.


@dataclass(frozen=True)
class CloudSequence:
    """Frames that are read only when asked for, and never kept. Iterate over it, or take `sequence[i]`."""

    path: Path  # The file, folder or pattern that names it.
    files: tuple[Path, ...]  # In the order of their numbers.
    colour: bool = True  # False reads the geometry alone.

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, index: int) -> Cloud:
        cloud = read_cloud(self.files[index])
        return cloud if self.colour else replace(cloud, colours=None)

    def __iter__(self) -> Iterator[Cloud]:
        return (self[index] for index in range(len(self)))


def open_sequence(path: str | Path, *, colour: bool = True) -> CloudSequence:
    """The frames of a folder or a pattern, or the one frame of a cloud file. No cloud is read yet."""
    return CloudSequence(Path(path), tuple(frame_files(path)), colour)


def is_sequence(path: str | Path) -> bool:
    """Whether `path` is a folder or a pattern."""
    path = Path(path)
    return path.is_dir() or (bool(PATTERN.search(path.name)) and not path.is_file())


def sequence_name(path: str | Path) -> str:
    """`loot` for each of loot.ply, loot/ and loot_%04d.ply. A bare %04d.ply has its folder's name."""
    path = Path(path)
    if not is_sequence(path):
        return path.stem
    if path.is_dir():
        return path.resolve().name
    return PATTERN.sub("", path.stem).strip("_-. ") or path.resolve().parent.name


def frame_files(path: str | Path) -> list[Path]:
    """The files that `path` names, in numerical order. A pattern may name any kind, bitstreams too."""
    path = Path(path)
    if not is_sequence(path):
        if not path.is_file():
            raise PointjuryError(f"{path} does not exist. Give the path of a cloud or of a sequence.")
        return [path]
    files = cloud_files(path) if path.is_dir() else _matching(path)
    if not files:
        raise PointjuryError(f"{path} holds no frames. Name a folder of clouds, or a pattern that fits them.")
    if len(files) > limits.SEQUENCE_FRAMES:
        raise PointjuryError(f"{path} is over the limit of {limits.SEQUENCE_FRAMES:,} frames. Split it.")
    numbers = frame_numbers(files)
    if numbers is None:
        raise PointjuryError(
            f"{path}: the names of its files, {files[0].name} to {files[-1].name}, do not number the frames "
            "of one sequence. Name one cloud, or one sequence by a pattern such as loot_%04d.ply."
        )
    return [file for _, file in sorted(zip(numbers, files, strict=True))]


def cloud_files(folder: Path) -> list[Path]:
    """The clouds that lie directly in `folder`. Draco and LAZ files count only where there are no others."""
    clouds = [path for path in _visible(folder) if path.suffix.lower() in CLOUD_SUFFIXES]
    return [path for path in clouds if path.suffix.lower() not in COMPRESSED] or clouds


def frame_numbers(files: Iterable[Path]) -> list[int] | None:
    """Each file's number, or None unless the names differ only in numbers and one of those never repeats."""
    names = [file.name.casefold() for file in files]
    if len(names) == 1:
        return [0]
    if len({re.sub(r"\d+", "0", name) for name in names}) != 1:
        return None
    columns = zip(*(map(int, re.findall(r"\d+", name)) for name in names), strict=True)
    return next((list(column) for column in columns if len(set(column)) == len(names)), None)


def pattern_of(files: list[Path]) -> Path:
    """The pattern that names these numbered files of one folder."""
    columns = zip(*(re.split(r"(\d+)", file.name) for file in files), strict=False)
    parts = [same[0] if len(set(same)) == 1 else f"%0{min(map(len, same))}d" for same in columns]
    return files[0].with_name("".join(parts))


def check_pairing(reference: CloudSequence, decoded: CloudSequence) -> None:
    """Frames pair by position, whatever their numbers. Where the counts differ, name the missing frame."""
    if len(reference) == len(decoded):
        return
    short, long = sorted((reference, decoded), key=len)
    have, want = frame_numbers(short.files) or [0], frame_numbers(long.files) or [0]
    if not set(have) <= set(want):  # A decoder may count from zero.
        have = [number - have[0] + want[0] for number in have]
    missing = long.files[want.index(min(set(want) - set(have)))]
    raise PointjuryError(
        f"{short.path} has {len(short)} frame{'s' if len(short) > 1 else ''} and {long.path} has "
        f"{len(long)}: the frame that matches {missing.name} is missing. Give both the same frames."
    )


def _matching(pattern: Path) -> list[Path]:
    """The padding is not held to, since decoders change it."""
    name = re.compile(r"\d+".join(map(re.escape, PATTERN.split(pattern.name))), re.IGNORECASE)
    return [path for path in _visible(pattern.parent) if name.fullmatch(path.name)]


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.is_file())
