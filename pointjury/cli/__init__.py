"""The `pointjury` command. Each command imports its library function when it runs, so `--help` is quick."""

import sys

import typer

from pointjury.cli import answers, arena, autoencoder, demo, metrics, render, results, statistics, study
from pointjury.errors import PointjuryError

app = typer.Typer(
    help="Subjective studies of point cloud compression: render, rank, score, correlate.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (demo, study, answers, results, render, metrics, statistics, arena, autoencoder):
    app.add_typer(group.app)


def main() -> None:
    try:
        app(prog_name="pointjury")
    except PointjuryError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(
            f"Error: {place}{error.strerror or error}. Check the path, its permissions and the free space."
        )
