"""Which file beside a decoded cloud is its bitstream."""

from collections.abc import Iterable
from pathlib import Path

from pointjury.clouds.read import CLOUD_SUFFIXES

COMPRESSED = {".drc", ".laz"}  # Readable as clouds, but beside another cloud they are its bitstream.
SIDE_FILES = {".log", ".txt", ".json", ".csv", ".md", ".cfg", ".yaml", ".yml", ".toml", ".mtl"}
SIDE_FILES |= {".png", ".jpg", ".jpeg", ".gif", ".html", ".pdf", ".zip", ".bak", ".py", ".sh"}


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
