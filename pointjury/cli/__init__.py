"""The `pointjury` command. Each command imports its library function when it runs, so `--help` is quick."""

import atexit
import errno
import gc
import io
import sys
from typing import Annotated

import typer

from pointjury import __version__
from pointjury.cli import (
    answers,
    arena,
    autoencoder,
    correlate,
    demo,
    metrics,
    plan,
    ratings,
    render,
    results,
    statistics,
    study,
)
from pointjury.cli.interrupts import clean_interrupts
from pointjury.errors import PointjuryError

PATH_FAULTS = {
    errno.ENOENT: "there is no such file or folder. Check the path.",
    errno.EEXIST: "this is a file, and a folder is needed. Name another place.",
    errno.ENOTDIR: "part of this path is a file, and a folder is needed. Name another place.",
    errno.EISDIR: "this is a folder, and a file is needed. Name a file.",
    errno.EACCES: "permission denied. Check the permissions of it and its folder, or work in another place.",
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for group in (
    demo,
    study,
    answers,
    results,
    render,
    metrics,
    statistics,
    plan,
    ratings,
    correlate,
    arena,
    autoencoder,
):
    app.add_typer(group.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"pointjury {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Subjective studies of point cloud compression: render, rank, score, correlate."""


def main() -> None:
    gc.set_threshold(100_000)  # Imports and figures make millions of objects, and little garbage.
    atexit.register(gc.freeze)  # Collecting garbage on the way out is a tenth of a short command.
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows cannot take every name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with clean_interrupts():
            app(prog_name="pointjury")
    except PointjuryError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        general = f"{error.strerror or error}. Check the path, its permissions and the free space."
        sys.exit(f"Error: {place}{PATH_FAULTS.get(error.errno or 0, general)}")
