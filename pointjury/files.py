"""Reading users' text files, and writing files so that an interruption leaves no half of one."""

import hashlib
import json
import os
import re
import secrets
import shlex
import subprocess
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pointjury.errors import PointjuryError
from pointjury.limits import MIB

# What zipfile raises for a file that is damaged, encrypted or packed in an unknown way.
BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError)


def check_size(path: Path, size: int, limit: int) -> None:
    """Refuse a file that holds, or unpacks to, more than `limit` bytes."""
    if size > limit:
        raise PointjuryError(
            f"{path} is over the limit of {limit // MIB} MiB. Check that it is the right file."
        )


def read_text(path: Path, limit: int) -> str:
    """The text of a file saved as UTF-8, UTF-16 or Windows-1252, of at most `limit` bytes."""
    return read_text_and_encoding(path, limit)[0]


def read_text_and_encoding(path: Path, limit: int) -> tuple[str, str]:
    """Like `read_text`, with the name of the encoding that was used."""
    from bs4.dammit import UnicodeDammit

    check_size(path, path.stat().st_size, limit)
    # The library logs a fault for empty input.
    read = UnicodeDammit(path.read_bytes() or b"\n", user_encodings=["utf-8", "windows-1252"])
    if read.unicode_markup is None or "\0" in read.unicode_markup:
        raise PointjuryError(f"{path} is not a text file that can be read. Save it as UTF-8.")
    return read.unicode_markup, str(read.original_encoding)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path to write to, which becomes `path` only if the block succeeds."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise PointjuryError(f"{path} is a pipe or a device, not a plain file. Name a file to write to.")
    target = path.resolve() if path.is_symlink() else path  # Renaming onto a link would destroy the link.
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".partial-{secrets.token_hex(4)}{path.suffix}")
    try:
        yield partial
        partial.replace(target)
    except OSError as error:
        if error.filename in (str(partial), partial):  # The user has never heard of that name.
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        partial.unlink(missing_ok=True)


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def fingerprint(*parts: object) -> str:
    """A hash of plain values. answers.db stores these, so the same values must always give the same one."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def shell_word(path: str | os.PathLike[str]) -> str:
    """A path as it must be typed, for the commands that messages suggest."""
    text = os.fspath(path)
    return subprocess.list2cmdline([text]) if os.name == "nt" else shlex.quote(text)


def safe_name(name: str) -> str:
    """A file name for a user's label that is valid on every system. Different labels get different names."""
    plain = re.sub(r"[^\w.+=@ -]", "_", name).strip(". ")[:60]
    reserved = re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", plain, re.IGNORECASE)
    if plain and plain == name and not reserved:
        return name
    return f"{hashlib.sha256(name.encode()).hexdigest()[:6]}-{plain}".rstrip(". ")
