"""Checking where values are to be written, before the work, which may take hours."""

from pathlib import Path

from pointjury.errors import PointjuryError


def check_outputs(*outputs: str | Path | None, table: Path | None = None) -> None:
    """Each of `outputs` that is given must be a CSV file of its own, and not the `table` of clouds.

    Without the check on the suffix, `-o decoded/*.ply` would write over the first of those clouds.
    """
    paths = [Path(output) for output in outputs if output]
    for path in paths:
        if path.suffix.lower() != ".csv" or path.is_dir():
            raise PointjuryError(f"{path} cannot hold the results. Name a .csv file.")
    taken = [path.resolve() for path in (*paths, table) if path]
    if len(set(taken)) < len(taken):
        raise PointjuryError(f"The results would overwrite {max(taken, key=taken.count)}. Name another file.")
