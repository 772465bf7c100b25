"""Which file beside a decoded cloud is its bitstream."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from pointjury.clouds.read import CLOUD_SUFFIXES
from pointjury.clouds.sequence import COMPRESSED, CloudSequence, frame_files, is_sequence, sequence_name

SIDE_FILES = {
    *(".log", ".err", ".txt", ".md", ".html", ".pdf", ".json", ".xml", ".csv", ".tsv", ".xlsx"),
    *(".cfg", ".ini", ".yaml", ".yml", ".toml", ".py", ".sh", ".zip", ".bak", ".md5", ".sha256"),
    *(".png", ".jpg", ".jpeg", ".gif", ".tif", ".svg", ".mtl", ".stl", ".fbx", ".glb", ".gltf"),
}


def find_bitstreams(decoded: Path, beside: Iterable[Path] | None = None) -> list[Path]:
    """The candidates among `beside` (by default its folder): `loot.bin` or `loot.ply.bin` for `loot.ply`.

    A Draco or LAZ file is its own bitstream.
    """
    if decoded.suffix.lower() in COMPRESSED:
        return [decoded]
    stems = (decoded.stem.casefold(), decoded.name.casefold())
    others = SIDE_FILES | (set(CLOUD_SUFFIXES) - COMPRESSED)
    return sorted(
        path
        for path in (decoded.parent.iterdir() if beside is None else beside)
        if path.stem.casefold() in stems and path.suffix.lower() not in others and path.is_file()
    )


def bitstream_bytes(decoded: CloudSequence, named: Path | None, note: Callable[[str], None]) -> float:
    """The size of the file or pattern `named`, or else of the bitstream beside `decoded`. NaN if unknown.

    A sequence has one beside each frame, or one for the whole: `loot.bin` for `loot/` or `loot_%04d.ply`.
    """
    if named:
        return sum(path.stat().st_size for path in frame_files(named))
    by_stem = defaultdict(list)  # So that each frame does not search all of a long sequence's folder.
    for path in decoded.files[0].parent.iterdir():
        by_stem[path.stem.casefold()].append(path)
    found = [
        find_bitstreams(frame, by_stem[frame.stem.casefold()] + by_stem[frame.name.casefold()])
        for frame in decoded.files
    ]
    if is_sequence(decoded.path) and not any(found):
        whole = f"{sequence_name(decoded.path)}.ply"
        folders = dict.fromkeys([decoded.files[0].parent, decoded.files[0].resolve().parent.parent])
        found = [next(filter(None, (find_bitstreams(folder / whole) for folder in folders)), [])]
    if several := next((paths for paths in found if len(paths) > 1), None):
        names = " or ".join(path.name for path in several)
        note(f"{decoded.path}: no bpp, since its bitstream could be {names}. Name it with --bitstream.")
    elif all(found):
        return sum(paths[0].stat().st_size for paths in found)
    elif any(found):
        note(f"{decoded.path}: no bpp, since {decoded.files[found.index([])].name} has no bitstream.")
    return math.nan
