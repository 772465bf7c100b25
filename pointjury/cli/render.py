from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from pointjury.cli.output import JsonFlag, note, print_json, print_table

app = typer.Typer()


@app.command()
def render(
    clouds: Annotated[list[Path], typer.Argument(metavar="CLOUD...", help="The clouds to draw.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="Each cloud's pictures go in OUT/<stem>/.")],
    reference: Annotated[
        Path | None,
        typer.Option(help="Fit the camera to this cloud. Else clouds in one place share the first one's."),
    ] = None,
    engine: Annotated[str, typer.Option(help="auto, open3d or cpu.")] = "auto",
    size: Annotated[int, typer.Option(help="Side of a picture in pixels.")] = 512,
    frames: Annotated[int, typer.Option(help="Frames in one turn.")] = 100,
    seconds: Annotated[float, typer.Option(help="Seconds for one turn.")] = 8.0,
    point_size: Annotated[
        float | None, typer.Option(metavar="PX", help="A fixed size. Else it fits each cloud's spacing.")
    ] = None,
    up: Annotated[str, typer.Option(help="The axis that points up: x, y, z, -x, -y or -z.")] = "y",
    colour: Annotated[bool, typer.Option(help="Without colour, every cloud is shaded.")] = True,
    as_json: JsonFlag = False,
) -> None:
    """Draw each cloud as a rotation GIF, six axis views and a contact sheet."""
    from pointjury.render.batch import render_files
    from pointjury.render.engines import choose_engine

    choice = choose_engine(engine)
    note(f"Engine: {choice.name} ({choice.reason}).")
    rendered = render_files(
        clouds,
        out,
        reference=reference,
        engine=choice.name,
        size=size,
        frames=frames,
        seconds=seconds,
        point_size=point_size,
        up=up,
        colour=colour,
    )
    if as_json:
        print_json([asdict(row) for row in rendered])
    else:
        print_table(
            ("pictures", "points", "point size", "outside", "camera from"),
            [(row.folder, row.points, row.point_size, row.outside, row.camera_from) for row in rendered],
        )
    for row in rendered:
        if row.dropped:
            note(f"{row.cloud}: dropped {row.dropped:,} of its points, which are not finite.")
        if row.outside:
            note(
                f"{row.cloud}: {row.outside:,} of {row.points:,} points fall outside the frame at some angle."
            )
