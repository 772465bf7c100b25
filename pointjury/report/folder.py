"""Replacing a report whole, so that no file of the old one stands among those of the new."""

import re
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

CONTENTS = "contents.txt"
PAGE = "index.html"

_HEADING = "# pointjury wrote these files, and deletes them when it writes the next report.\n"
_OURS = re.compile(r"(?:figures/|tables/)?[\w-]+\.(?:html|json|csv|tex|pdf)")
_SIMULATED_BANNER = b'<p class="banner">'


def report_folder(folder: Path, *, simulated: bool) -> Path:
    """Where a report goes: `folder`, or `simulated` inside it if a real report would be lost."""
    page = folder / PAGE
    if simulated and page.is_file() and not is_simulated(page):
        return folder / "simulated"
    return folder


def is_simulated(page: Path) -> bool:
    """Whether the report with this index.html is of simulated answers."""
    return _SIMULATED_BANNER in page.read_bytes()


def replace_report(folder: Path, files: dict[str, bytes]) -> None:
    """Put `files` in place of the last report, which stays whole on any failure. The user's files stay."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {CONTENTS: _listing(files), **files}
    with FileLock(folder / ".lock"), TemporaryDirectory(dir=folder, prefix=".partial-") as work:
        new, old = Path(work, "new"), Path(work, "old")
        for name, content in files.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_bytes(content)
        listing = folder / CONTENTS
        listed = listing.read_text("utf-8", "replace").splitlines() if listing.is_file() else []
        # The page goes first and comes last: a folder that has one is whole.
        leaving = dict.fromkeys([PAGE, *filter(_OURS.fullmatch, listed), *files])
        moves = [(folder / name, old / name) for name in leaving if (folder / name).is_file()]
        moves += [(new / name, folder / name) for name in sorted(files, key=lambda name: name == PAGE)]
        _move_all(moves)


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """All or none. On Windows, a table that is open in Excel cannot be moved."""
    done = []
    try:
        for origin, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            origin.replace(target)
            done.append((origin, target))
    except BaseException:
        for origin, target in reversed(done):
            target.replace(origin)
        raise


def _listing(names: Iterable[str]) -> bytes:
    return (_HEADING + "".join(f"{name}\n" for name in sorted(names))).encode()
