"""`analyze` and `export`: what comes of a study's answers."""

from pathlib import Path
from typing import Annotated

import typer

from pointjury.cli.output import note
from pointjury.study.answers.export_formats import EXPORTS

app = typer.Typer()

_FORMATS = " ".join(f"{name}: {export.description}" for name, export in EXPORTS.items())

Study = Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")]
Simulated = Annotated[bool, typer.Option("--simulated", help="Use the simulated answers, not the real ones.")]


@app.command()
def analyze(
    folder: Study,
    simulated: Simulated = False,
    all_metrics: Annotated[
        bool, typer.Option("--all-metrics", help="Draw a scatter plot of every metric, not only the best.")
    ] = False,
) -> None:
    """Score the answers, correlate them with the metrics, and write the report."""
    from pointjury.study.analyze import analyze_study

    report = analyze_study(folder, simulated=simulated, all_metrics=all_metrics)
    for sentence in report.findings:
        typer.echo(sentence)
    for sentence in report.warnings:
        note(f"Warning: {sentence}")
    typer.echo(f"Report: {report.page.as_uri()}")


@app.command()
def export(
    folder: Study,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write.")],
    format: Annotated[str, typer.Option(help=_FORMATS)] = "csv",
    simulated: Simulated = False,
) -> None:
    """Write the answers to a file."""
    from pointjury.study.answers.export import export_answers

    path = export_answers(folder, output, format=format, simulated=simulated)
    note(f"Wrote {'SIMULATED answers to ' * simulated}{path}")
