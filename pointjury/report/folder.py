"""Replacing a report, so that no file of the old one stands among those of the new."""

import re
from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock

from pointjury.tables import write_bytes

CONTENTS = "contents.txt"

_HEADING = "# pointjury wrote these files, and deletes them when it writes the next report.\n"
_OURS = re.compile(r"(?:figures/|tables/)?[\w-]+\.(?:html|csv|tex|pdf)")


def replace_report(folder: Path, files: dict[str, bytes]) -> None:
    """Delete what the last report wrote, then write `files` in order. The user's own files stay."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        listing = folder / CONTENTS
        old = listing.read_text("utf-8", "replace").splitlines() if listing.is_file() else []
        # The page goes first and comes last: a folder that has one is whole.
        for name in ["index.html", *filter(_OURS.fullmatch, old)]:
            (folder / name).unlink(missing_ok=True)
        write_bytes(listing, _listing(files))
        for name, content in files.items():
            write_bytes(folder / name, content)


def _listing(names: Iterable[str]) -> bytes:
    return (_HEADING + "".join(f"{name}\n" for name in sorted(names))).encode()
