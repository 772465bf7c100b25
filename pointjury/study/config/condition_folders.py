"""Matching the clouds and sequences in each condition's folder with their references, by name."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pointjury.clouds.read import CLOUD_SUFFIXES
from pointjury.clouds.search import find_sequences
from pointjury.clouds.sequence import COMPRESSED, frame_files, is_sequence, pattern_of
from pointjury.errors import PointjuryError
from pointjury.metrics.bitstreams import SIDE_FILES, find_bitstreams
from pointjury.study.config.found import Found

Files = dict[str, list[Path]]  # By their place in a folder, without the suffix and in lower case.


@dataclass(frozen=True)
class Original:
    """A reference."""

    source: str
    group: str
    path: Path
    keys: tuple[str, ...]  # The places, as in `Files`, at which its decoded cloud may lie.


def find_originals(references: Path, sequences: bool | None, notes: list[str]) -> list[Original]:
    """`sequences` says whether numbered clouds are frames. With None, their content decides."""
    moving = {} if sequences is False else find_sequences(references, assume=bool(sequences))
    for name, path in ({} if sequences is not None else find_sequences(references, assume=True)).items():
        notes.append(
            f"Took {path} for a sequence. If these are separate clouds, start again with --no-sequences."
            if name in moving
            else f"Took {path} for separate clouds. If they are frames, start again with --sequences."
        )
    frames = {file for path in moving.values() for file in frame_files(path)}
    static = _clouds(_by_stem(references), frames).values()
    places = {path.relative_to(references).with_suffix("").as_posix(): path for path in static}
    if both := places.keys() & moving.keys():
        raise PointjuryError(f"{references}: '{min(both)}' is both a cloud and a sequence. Keep one there.")
    named = {PurePosixPath(place): path for place, path in (places | moving).items()}
    if not named:
        raise PointjuryError(f"{references} holds no point cloud. Put the reference clouds there.")
    stems = Counter(place.name.casefold() for place in named)
    return [
        Original(
            place.name if stems[place.name.casefold()] == 1 else str(place),
            "/".join(place.parts[:-1]),
            path,
            (str(place).casefold(),),
        )
        for place, path in named.items()
    ]


def match_conditions(originals: list[Original], conditions: list[Path], notes: list[str]) -> list[Found]:
    found = [item for condition in conditions for item in _matches(originals, condition, notes)]
    used = {item.source for item in found}
    notes += [f"Left out {o.path}: it has no decoded cloud." for o in originals if o.source not in used]
    return found


def _matches(originals: list[Original], condition: Path, notes: list[str]) -> Iterator[Found]:
    files = _by_stem(condition)
    wanted = {key for original in originals if is_sequence(original.path) for key in original.keys}
    numbered = find_sequences(condition, assume=True) if wanted else {}
    moving = {name.casefold(): path for name, path in numbered.items() if name.casefold() in wanted}
    decoded = _clouds(files, {file for path in moving.values() for file in frame_files(path)}) | moving
    known = {key for original in originals for key in original.keys}
    notes += [
        f"Left out {path}: no reference has its name." for key, path in decoded.items() if key not in known
    ]
    for original in originals:
        key = next((key for key in original.keys if key in decoded), None)
        if key is None:
            if decoded:
                notes.append(f"{condition.name} has no cloud of {original.source}.")
            continue
        path = decoded[key]
        if key in moving:
            bitstream = _sequence_bitstream(path, files.get(key, []), files, condition)
        else:
            bitstream = _bitstream(path, files, condition)
        yield Found(original.source, condition.name, path, original.path, original.group, bitstream=bitstream)


def _bitstream(cloud: Path, files: Files, folder: Path) -> Path | None:
    key = _key(cloud, folder)
    # loot.ply may give loot.bin or loot.ply.bin.
    beside = files.get(key, []) + files.get(key + cloud.suffix.casefold(), [])
    return _only(find_bitstreams(cloud, beside), "bitstream")


def _sequence_bitstream(sequence: Path, beside: list[Path], files: Files, folder: Path) -> Path | None:
    """One file for the whole, beside its folder or inside, or else the pattern of a file for each frame."""
    frames = frame_files(sequence)
    each = [_bitstream(frame, files, folder) for frame in frames]
    if not any(each):
        inside = sorted(sequence.glob("[!.]*")) if sequence.is_dir() else []
        others = SIDE_FILES | set(CLOUD_SUFFIXES)
        return _only([p for p in beside + inside if p.suffix and p.suffix.lower() not in others], "bitstream")
    if None in each:
        raise PointjuryError(f"{frames[each.index(None)]} has no bitstream, but other frames do. Add it.")
    return pattern_of([path for path in each if path])


def _by_stem(folder: Path) -> Files:
    files = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts):
            files[_key(path, folder)].append(path)
    return dict(files)


def _key(path: Path, folder: Path) -> str:
    return path.relative_to(folder).with_suffix("").as_posix().casefold()


def _clouds(files: Files, frames: set[Path]) -> dict[str, Path]:
    """The cloud among the files of each stem, unless it is one of `frames`."""
    clouds = {}
    for key, alike in files.items():
        readable = [path for path in alike if path.suffix.lower() in set(CLOUD_SUFFIXES) - SIDE_FILES]
        plain = [path for path in readable if path.suffix.lower() not in COMPRESSED]
        cloud = _only(plain or readable, "cloud")
        if cloud and cloud not in frames:
            clouds[key] = cloud
    return clouds


def _only(paths: list[Path], role: str) -> Path | None:
    if len(paths) > 1:
        names = " and ".join(path.name for path in paths)
        raise PointjuryError(
            f"{paths[0].parent}: {names} could each be the {role}. "
            "Keep one there, or write stimuli.csv yourself."
        )
    return paths[0] if paths else None
