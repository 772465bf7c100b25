"""`analyze`, `compare` and `export`: what comes of a study's answers."""

from pathlib import Path
from typing import Annotated

import typer

from pointjury.cli.output import Study, note
from pointjury.study.export.formats import EXPORTS

app = typer.Typer()

_FORMATS = " ".join(f"{name}: {export.description}" for name, export in EXPORTS.items())

Simulated = Annotated[bool, typer.Option("--simulated", help="Use the simulated answers, not the real ones.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FOLDER", help="Write the report here instead.")
]


@app.command()
def analyze(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="DIR...", help="A study, or its exported archive. Several labs' are merged."),
    ],
    simulated: Simulated = False,
    all_metrics: Annotated[
        bool, typer.Option("--all-metrics", help="Draw a scatter plot of every metric, not only the best.")
    ] = False,
    by: Annotated[
        str, typer.Option(metavar="KEY", help="Compare participants by a demographic question, or by device.")
    ] = "",
    output: Output = None,
) -> None:
    """Score the answers, correlate them with the metrics, and write the report."""
    from pointjury.study.analyze import analyze_study

    report = analyze_study(
        folders[0],
        merge=folders[1:],
        simulated=simulated,
        all_metrics=all_metrics,
        by=by,
        out=output,
        progress=True,
    )
    for sentence in report.findings:
        typer.echo(sentence)
    for sentence in report.warnings:
        note(f"Warning: {sentence}")
    typer.echo(f"Report: {report.page.as_uri()}")


@app.command()
def compare(
    first: Annotated[Path, typer.Argument(help="A study, or its exported archive.")],
    second: Annotated[Path, typer.Argument(help="Another, of the same stimuli by any method.")],
    simulated: Simulated = False,
    output: Output = None,
) -> None:
    """Correlate the scores of two studies of the same stimuli."""
    from pointjury.study.analyze import compare_studies

    comparison = compare_studies(first, second, simulated=simulated, out=output)
    for sentence in comparison.findings:
        typer.echo(sentence)
    typer.echo(f"Report: {comparison.page.as_uri()}")


@app.command()
def export(
    folder: Study,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write.")],
    format: Annotated[str, typer.Option(help=_FORMATS)] = "csv",
    simulated: Simulated = False,
) -> None:
    """Write the answers to a file."""
    from pointjury.study.export.write import export_answers

    path = export_answers(folder, output, format=format, simulated=simulated)
    note(f"Wrote SIMULATED answers to {path}" if simulated else f"Wrote {path}")
