"""render: pictures of clouds, without a study."""

from pathlib import Path
from typing import Annotated

import typer

from pointjury.cli.output import JsonFlag, note, print_json, print_table

app = typer.Typer()


@app.command()
def render(
    clouds: Annotated[
        list[Path], typer.Argument(metavar="CLOUD...", help="The clouds or sequences to draw.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="Each cloud's pictures go in OUT/<stem>/.")],
    reference: Annotated[
        Path | None,
        typer.Option(help="Fit the camera to this cloud. Else clouds in one place share the first one's."),
    ] = None,
    engine: Annotated[str, typer.Option(help="auto, open3d or cpu.")] = "auto",
    size: Annotated[
        int | None, typer.Option(help="Side of a picture in pixels: 512, and 1080 for video.")
    ] = None,
    frames: Annotated[
        int | None, typer.Option(help="Frames in one turn: 100, and 30 a second for video.")
    ] = None,
    seconds: Annotated[float, typer.Option(help="Seconds for one turn.")] = 8.0,
    point_size: Annotated[
        float | None, typer.Option(metavar="PX", help="A fixed size. Else it fits each cloud's spacing.")
    ] = None,
    up: Annotated[str, typer.Option(help="The axis that points up: x, y, z, -x, -y or -z.")] = "y",
    colour: Annotated[bool, typer.Option(help="Without colour, every cloud is shaded.")] = True,
    background: Annotated[str, typer.Option(help="A name, #rrggbb, R,G,B or a grey level.")] = "128",
    start_angle: Annotated[float, typer.Option(help="Degrees from the front at which a turn starts.")] = 0.0,
    over_top: Annotated[bool, typer.Option("--over-top", help="Add a second orbit, over the top.")] = False,
    perspective: Annotated[bool, typer.Option("--perspective", help="Else it is orthographic.")] = False,
    video: Annotated[bool, typer.Option("--video", help="Also write rotation.mp4.")] = False,
    side_by_side: Annotated[
        bool, typer.Option("--side-by-side", help="Write the video with the reference on its left.")
    ] = False,
    crops: Annotated[
        bool, typer.Option("--crops", help="Write OUT/crops.png, of where the clouds differ most.")
    ] = False,
    region: Annotated[
        str | None, typer.Option(metavar="VIEW,LEFT,TOP,SIDE", help="Write crops of this square of a view.")
    ] = None,
    frame_rate: Annotated[float, typer.Option(help="Of a sequence, in frames a second.")] = 30.0,
    orbit: Annotated[bool, typer.Option(help="Without it, the camera stands before a sequence.")] = True,
    as_json: JsonFlag = False,
) -> None:
    """Draw each cloud as a rotation GIF, six axis views and a contact sheet, and as video if asked."""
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
        background=background,
        start_angle=start_angle,
        over_top=over_top,
        perspective=perspective,
        video=video,
        side_by_side=side_by_side,
        crops=crops,
        region=region,
        frame_rate=frame_rate,
        orbit=orbit,
    )
    if as_json:
        print_json(rendered)
    else:
        print_table(
            ("pictures", "points", "point size", "outside", "camera from"),
            [(row.folder, row.points, row.point_size, row.outside, row.camera_from) for row in rendered],
        )
    if rendered[0].region:
        note(f"{out / 'crops.png'} shows the region {rendered[0].region}.")
    for row in rendered:
        if row.video_psnr is not None:
            note(f"{row.folder / 'rotation.mp4'}: {row.video_psnr:.1f} dB against its uncoded frames.")
        for text in row.notes:
            note(f"{row.cloud} {text}")
        if row.dropped:
            note(f"{row.cloud}: dropped {row.dropped:,} of its points, which are not finite.")
        if row.outside:
            note(
                f"{row.cloud}: {row.outside:,} of {row.points:,} points fall outside the frame at some angle."
            )
