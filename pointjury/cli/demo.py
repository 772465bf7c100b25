"""The command that makes and serves the sample study."""

from pathlib import Path
from typing import Annotated

import typer

from pointjury.cli.output import note
from pointjury.files import safe_name, shell_word

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A new or empty folder. By default demo-study.")
    ] = None,
    method: Annotated[str | None, typer.Option(help="rank (the default), pairs, acr, dsis or ccr.")] = None,
    display: Annotated[
        str | None, typer.Option(help="rotation, video, 3d, views or gif. By default the method's usual one.")
    ] = None,
    serve: Annotated[bool, typer.Option(help="Serve the study once it is made.")] = True,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 8000, or any free port if that is taken.")
    ] = None,
) -> None:
    """Make a sample study, write a report from simulated answers, and serve it."""
    from pointjury.demo.serve import serve_demo
    from pointjury.demo.study import make_demo

    folder = folder or Path(safe_name("-".join(filter(None, ["demo-study", method, display]))))
    made = make_demo(folder, method=method, display=display, report=not serve)
    note(made.build.summary())
    if serve:
        serve_demo(made, host=host, port=port)
    else:
        typer.echo(
            f"Questionnaire  http://127.0.0.1:8000/ once you run: pointjury serve {shell_word(folder)}"
        )
        typer.echo(f"Sample report  {made.report.as_uri()}")
