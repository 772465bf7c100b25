"""Commands that collect and look after answers."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pointjury import limits
from pointjury.cli.output import Study
from pointjury.files import shell_word

app = typer.Typer()


@app.command()
def serve(
    folder: Study,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
) -> None:
    """Serve the questionnaire and the dashboard."""
    from pointjury.server.serve import serve_study

    serve_study(folder, host=host, port=port)


@app.command()
def simulate(
    folder: Study,
    participants: Annotated[
        int, typer.Option(min=1, max=limits.SIMULATED_PARTICIPANTS, help="How many.")
    ] = 47,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same answers.")] = 0,
    replace: Annotated[bool, typer.Option("--replace", help="Drop earlier simulated answers.")] = False,
) -> None:
    """Add simulated answers, which never mix with real ones."""
    from pointjury.study.simulate import simulate_answers

    held = simulate_answers(folder, participants, seed=seed, replace=replace)
    typer.echo(f"Added {participants} simulated participants, which makes {held}.")
    typer.echo(f"See their report with: pointjury analyze {shell_word(folder)} --simulated")


@app.command()
def backup(
    folder: Study,
    output: Annotated[
        str | None,  # A Path would lose the slash that ends a new folder's name.
        typer.Option(
            "--output", "-o", metavar="PATH", help="A new file, or a folder. By default DIR/backups."
        ),
    ] = None,
) -> None:
    """Copy answers.db consistently, also while the study is served."""
    from pointjury.study.answers.backup import backup_answers

    typer.echo(backup_answers(folder, output))


@app.command()
def archive(folder: Study) -> None:
    """Set a pilot's answers aside, which unlocks the study."""
    from pointjury.study.answers.backup import archive_answers

    place = archive_answers(folder)
    typer.echo(f"The answers are now in {place}, which export, analyze and erase accept as a study.")
    typer.echo("The study is unlocked, and its dashboard gets a new secret.")


@app.command()
def erase(
    folder: Study,
    participant: Annotated[str, typer.Argument(help="A name such as p0007, or a panel id.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Remove a participant who withdraws, for good, also from the study's archives, backups and reports."""
    from pointjury.study.answers.erase import erase_participant, find_withdrawal

    withdrawal = find_withdrawal(folder, participant)
    for record in withdrawal.records:
        typer.echo(f"To erase: {record}")
    for record in withdrawal.namesakes:
        typer.echo(f"Another person, who stays: {record}")
    if sys.stdin.isatty() and not yes:
        typer.confirm("Erase this person for good?", abort=True)
    erased = erase_participant(folder, participant)
    typer.echo(f"Erased {erased.participant} and their {erased.answers} answers.")
    for report in filter(Path.is_dir, erased.cleared):
        typer.echo(f"Deleted a report that held their answers, which pointjury analyze makes again: {report}")
    for copy in erased.copies:
        typer.echo(f"Could not be cleared, so delete it yourself: {copy}")
    typer.echo("Exports and backups that you keep elsewhere are unchanged.")


@app.command()
def bundle(
    folder: Study,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .zip file. By default DIR/bundle.zip.")
    ] = None,
) -> None:
    """Pack what a server needs, without clouds or answers."""
    from pointjury.study.bundle import bundle_study

    typer.echo(bundle_study(folder, output))
