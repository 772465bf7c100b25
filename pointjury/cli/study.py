"""init, add, build and doctor."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from pointjury.cli.output import JsonFlag, Study, note, print_json
from pointjury.files import shell_word

app = typer.Typer()

NOTES_SHOWN = 20

Bpp = Annotated[float | None, typer.Option(min=0, help="Of an arena's rates, take the nearest.")]
SequencesFlag = Annotated[
    bool | None, typer.Option(help="Whether numbered clouds are frames. By default their content decides.")
]


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The new study's folder.")],
    clouds: Annotated[
        Path | None,
        typer.Option(
            "--from",
            help="Holds reference/SOURCE.ply and CONDITION/SOURCE.ply, each with its bitstream beside it. "
            "Or an arena's output, or PCC Arena's experiments folder.",
        ),
    ] = None,
    references: Annotated[Path | None, typer.Option(help="The references, if they lie elsewhere.")] = None,
    bpp: Bpp = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Draw this many sources a group.")] = None,
    seed: Annotated[int, typer.Option(help="For --sample.")] = 0,
    up: Annotated[str | None, typer.Option(help="The clouds' upright axis, if not y.")] = None,
    sequences: SequencesFlag = None,
    method: Annotated[str, typer.Option(help="How people answer: rank, pairs, acr, dsis or ccr.")] = "rank",
) -> None:
    """Start a study: write study.toml, and list the clouds in stimuli.csv."""
    from pointjury.study.config.init import init_study

    study = init_study(
        folder,
        clouds=clouds,
        references=references,
        bpp=bpp,
        sample=sample,
        seed=seed,
        up=up,
        sequences=sequences,
        method=method,
    )
    _show(study.notes)
    if study.sources:
        typer.echo(f"Found {len(study.sources)} sources under the conditions {', '.join(study.conditions)}.")
    else:
        typer.echo(
            f"List your clouds in {folder / 'stimuli.csv'}, with the condition 'reference' for originals."
        )
    typer.echo(
        f"Edit the title and consent text in {folder / 'study.toml'}, "
        f"then run: pointjury build {shell_word(folder)}"
    )


@app.command()
def add(
    folder: Study,
    clouds: Annotated[Path, typer.Option("--from", help="A folder as init takes it, or one condition's.")],
    references: Annotated[Path | None, typer.Option(help="The references of new sources.")] = None,
    bpp: Bpp = None,
    source: Annotated[list[str] | None, typer.Option(help="Add only this source. Repeatable.")] = None,
    condition: Annotated[list[str] | None, typer.Option(help="Add only this condition. Repeatable.")] = None,
    sequences: SequencesFlag = None,
) -> None:
    """Add new clouds to a study's stimuli.csv."""
    from pointjury.study.config.add import add_clouds

    added = add_clouds(
        folder,
        clouds,
        references=references,
        bpp=bpp,
        sequences=sequences,
        sources=source or (),
        conditions=condition or (),
    )
    _show(added.notes)
    if not added.stimuli:
        typer.echo("The study lists all of these clouds already.")
        return
    sources, conditions = (", ".join(dict.fromkeys(names)) for names in zip(*added.stimuli, strict=True))
    typer.echo(f"Added {conditions} for {sources}.")
    typer.echo("If it is being served, stop that at a quiet moment. Participants can resume afterwards.")
    typer.echo(f"Next: pointjury build {shell_word(folder)}")


@app.command()
def build(
    folder: Study,
    metrics: Annotated[bool, typer.Option(help="Measure now, or leave that to analyze.")] = True,
) -> None:
    """Render and measure what has changed, and report what would spoil the study."""
    from pointjury.study.build.pipeline import build_study

    built = build_study(folder, metrics=metrics, announce=note)
    typer.echo(built.summary())
    typer.echo(f"Next: pointjury serve {shell_word(folder)}")


@app.command()
def doctor(as_json: JsonFlag = False) -> None:
    """Say what this machine can do, and how to get the rest."""
    from pointjury.doctor import examine_machine

    checks = examine_machine()
    if as_json:
        print_json(checks)
    else:
        for check in checks:
            head = f"{'yes' if check.ready else 'no':4}{check.name:22}"
            typer.echo(head + f"\n{'':26}".join(textwrap.wrap(check.detail, 74, break_on_hyphens=False)))


def _show(notes: list[str]) -> None:
    for text in notes[:NOTES_SHOWN]:
        note(text)
    if notes[NOTES_SHOWN:]:
        note(f"... and {len(notes) - NOTES_SHOWN} more such notes.")
