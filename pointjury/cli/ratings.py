"""mos: scores from other people's votes on a rating scale."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from pointjury.cli.output import JsonFlag, comma_separated, note, print_frame, print_json
from pointjury.errors import PointjuryError

app = typer.Typer()


@app.command()
def mos(
    file: Annotated[Path, Argument(help="A table of votes: one per row, or a matrix of stimuli and raters.")],
    model: Annotated[
        str, Option(help="mos, bias (takes off each rater's bias) or subject (P.910 annex E).")
    ] = "mos",
    screen: Annotated[str, Option(help="none, or bt500 to reject raters by that rule.")] = "none",
    interval: Annotated[str, Option(help="t, or itu for 1.96 standard errors, as in many papers.")] = "t",
    top: Annotated[float | None, Option(help="The best vote of the scale, for DMOS. Usually 5.")] = None,
    layout: Annotated[
        str | None, Option(help="long, stimuli, raters or counts. Default: from the file.")
    ] = None,
    rating: Annotated[str | None, Option(help="The column of votes, in a long table.")] = None,
    participant: Annotated[str | None, Option(help="The column that names the raters.")] = None,
    source: Annotated[str | None, Option(help="The column that names the sources.")] = None,
    condition: Annotated[str, Option(help="The columns that name the conditions, as A,B.")] = "",
    reference: Annotated[str | None, Option(help="The condition of the hidden references.")] = None,
    out: Annotated[Path | None, Option("--out", "-o", help="Also write the scores to this CSV file.")] = None,
    json: JsonFlag = False,
) -> None:
    """Mean opinion scores, with intervals and screening, from a file of ratings."""
    import pandas as pd

    from pointjury.analysis.formats.votes import read_votes
    from pointjury.analysis.ratings import score_votes
    from pointjury.tables import csv_text, write_bytes

    if out is not None and out.exists() and out.samefile(file):
        raise PointjuryError(f"{out} holds the votes. Write the scores to another file.")
    columns = {"rating": rating, "participant": participant, "source": source, "reference": reference}
    read = read_votes(file, layout=layout, condition=comma_separated(condition), **columns)
    note(read.description)
    results = {
        criterion: score_votes(votes, model=model, screen=screen, interval=interval, top=top)
        for criterion, votes in read.sets.items()
    }
    stimuli = pd.concat({name: one.stimuli for name, one in results.items()}, names=["criterion"])
    people = pd.concat({name: one.participants for name, one in results.items()}, names=["criterion"])
    stimuli, people = (table.reset_index("criterion", drop=len(results) == 1) for table in (stimuli, people))
    for sentence in dict.fromkeys(sentence for one in results.values() for sentence in one.notes):
        note(sentence)
    if out is not None:
        write_bytes(out, csv_text(stimuli.assign(simulated=True) if read.simulated else stimuli).encode())
    if json:
        settings = {"model": model, "screen": screen, "simulated": read.simulated}
        print_json({"stimuli": stimuli, "participants": people, **settings})
        return
    if not stimuli["condition"].str.isdecimal().all():  # Votes come in a shuffled order.
        stimuli = stimuli.sort_values([key for key in ("criterion", "source", "condition") if key in stimuli])
    print_frame(stimuli.drop(columns="se").dropna(axis="columns", how="all"), ".3f")
    typer.echo()
    if model.lower() != "mos":
        print_frame(people, ".3f")
        typer.echo()
    if screen.lower() != "none":
        rejected = people.loc[people["rejected"], "participant"]
        typer.echo(f"BT.500 screening rejected {', '.join(rejected) or 'nobody'}.")
