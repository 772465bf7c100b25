"""metrics: objective quality, for some clouds or for a table of them."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from pointjury.cli.output import JsonFlag, note, print_json, print_table
from pointjury.errors import PointjuryError

app = Typer()


@app.command()
def metrics(
    reference: Annotated[
        Path,
        Argument(help="The reference cloud or sequence, or a table with the columns reference and decoded."),
    ],
    decoded: Annotated[list[Path] | None, Argument(help="One or more decoded versions of it.")] = None,
    *,
    metrics: Annotated[
        str | None, Option(help="Keys as A,B, `all`, or a fitted metric's .json file. Default: `standard`.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A CSV file to write the values to.")
    ] = None,
    peak: Annotated[
        float | None,
        Option(help="Peak of D1, D2 and VQoE. Default: 2^b - 1 on a b-bit grid, else the largest extent."),
    ] = None,
    views: Annotated[bool, Option(help="Render six views, for view PSNR and SSIM.")] = True,
    up: Annotated[str, Option(help="The up axis of the views: x, y, z, -x, -y or -z.")] = "y",
    bitstream: Annotated[
        list[Path] | None,
        Option(help="For bpp, once for each decoded cloud. Default: the file of the same stem beside it."),
    ] = None,
    normals: Annotated[
        Path | None, Option(help="A file with the reference's points and their normals.")
    ] = None,
    every: Annotated[int, Option(help="Measure every nth frame of a sequence.")] = 1,
    frame_rate: Annotated[float, Option(help="A sequence's frames a second, for Mbit/s.")] = 30,
    per_frame: Annotated[Path | None, Option(help="A CSV file to write each frame's values to.")] = None,
    scheduler: Annotated[
        str | None, Option(help="The address of a Dask scheduler, to measure a table on.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Measure decoded clouds against their reference: D1, D2, colour, PCQM and more."""
    options: dict[str, Any] = {"metrics": metrics, "peak": peak, "views": views, "up": up}
    options |= {"every": every, "frame_rate": frame_rate, "per_frame": per_frame}
    if decoded:
        if scheduler:
            raise PointjuryError("--scheduler is for a table of clouds: pointjury metrics TABLE -o OUT.csv")
        from pointjury.metrics.measure import measure_rows
        from pointjury.metrics.outputs import check_outputs
        from pointjury.tables import write_rows

        check_outputs(output, per_frame)
        rows = measure_rows(reference, decoded, bitstreams=bitstream, normals=normals, note=note, **options)
        if output:
            write_rows(output, _keys(rows), rows)
        if not json:
            _print_values(rows, decoded)
    else:
        from pointjury.clouds.read import CLOUD_SUFFIXES

        if output is None or reference.suffix.lower() in CLOUD_SUFFIXES or reference.is_dir():
            raise PointjuryError(
                f"Name the decoded clouds after {reference}. If it is a table of clouds, add -o OUT.csv."
            )
        if bitstream or normals:
            raise PointjuryError("A table names these files in its columns `bitstream` and `normals`.")
        rows = _measure_table(reference, output, scheduler=scheduler, **options)
    if json:
        print_json(rows)


def _measure_table(table: Path, output: Path, **options: Any) -> list[dict[str, Any]]:
    from pointjury.metrics.dataset import measure_table

    measured = measure_table(table, output, **options)
    for text in (*measured.notes, *(f"Skipped {error}" for error in measured.errors)):
        note(text)
    note(f"Measured {len(measured.rows) - len(measured.errors)} of {len(measured.rows)} rows into {output}.")
    return measured.rows


def _print_values(rows: list[dict[str, Any]], decoded: list[Path]) -> None:
    from pointjury.metrics.registry import find_metric

    def about(key: str) -> tuple[str, str]:
        metric = find_metric(key)
        return (metric.unit, "higher" if metric.higher_is_better else "lower") if metric else ("", "")

    # Long paths would push the numbers apart, so columns are headed by what tells the paths apart.
    names = [Path(*path.parts[-2:]) for path in decoded]
    print_table(
        ["metric", "unit", "better", *map(str, names if len(set(names)) == len(names) else decoded)],
        ([key, *about(key), *(row.get(key) for row in rows)] for key in _keys(rows)[1:]),
    )


def _keys(rows: list[dict[str, Any]]) -> list[str]:
    """Those of the longest row, since a sequence has more than a cloud."""
    longest = max(rows, key=len)
    return list(longest)
