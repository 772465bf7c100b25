from pathlib import Path
from typing import Annotated

import typer

from pointjury.cli.output import JsonFlag, note, print_json, print_table

app = typer.Typer()


@app.command()
def metrics(
    reference: Annotated[Path, typer.Argument(help="The reference cloud.")],
    decoded: Annotated[list[Path], typer.Argument(help="One or more decoded versions of it.")],
    peak: Annotated[
        float | None,
        typer.Option(
            help="Peak of D1, D2 and VQoE. Default: 2^b - 1 on a b-bit grid, else the largest extent."
        ),
    ] = None,
    views: Annotated[bool, typer.Option(help="Render six views, for view PSNR and SSIM.")] = True,
    up: Annotated[str, typer.Option(help="The up axis of the views: x, y, z, -x, -y or -z.")] = "y",
    bitstream: Annotated[
        list[Path] | None,
        typer.Option(
            help="For bpp, once for each decoded cloud. Default: the file of the same stem beside it."
        ),
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Measure decoded clouds against their reference: CD, Hausdorff, D1, D2, colour, VQoE and views."""
    from pointjury.metrics.measure import measure_rows
    from pointjury.metrics.registry import declared_metrics

    rows = measure_rows(reference, decoded, peak=peak, views=views, up=up, bitstreams=bitstream, note=note)
    if json:
        print_json(rows)
        return
    about = {m.key: (m.unit, "higher" if m.higher_is_better else "lower") for m in declared_metrics()}
    # Long paths would push the numbers apart, so columns are headed by what tells the paths apart.
    names = [Path(*path.parts[-2:]) for path in decoded]
    print_table(
        ["metric", "unit", "better", *map(str, names if len(set(names)) == len(names) else decoded)],
        ([key, *about.get(key, ("", "")), *(row[key] for row in rows)] for key in list(rows[0])[1:]),
    )
