"""fit: scores from a file of rankings, without a study."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from pointjury.cli.output import JsonFlag, Seed, note, print_frame, print_json
from pointjury.errors import PointjuryError, one_of

if TYPE_CHECKING:
    import pandas as pd

    from pointjury.analysis.scores import Scale

app = typer.Typer()

_ITEM_COLUMNS = ["item", "log_worth", "se", "quasi_se", "low", "high", "worth", "score"]
_JOD_COLUMNS = ["jod", "jod_low", "jod_high"]
_PAIR_COLUMNS = ["winner", "loser", "wins", "losses", "ties", "difference", "p", "p_corrected", "test"]

Layout = Annotated[
    str | None,
    Option(
        help="answers, ranks, orders, lists, pairs, preflib, limesurvey, qualtrics, googleforms or "
        "surveymonkey. Default: from the file."
    ),
]
Unranked = Annotated[
    str | None, Option(help="An item that a ranking leaves out was `unseen`, or came `last`.")
]


@app.command()
def fit(
    file: Annotated[Path, Argument(help="An export, a table of ranks or pairs, PrefLib, or a survey.")],
    prior: Annotated[float, Option(help="Pseudo-comparisons that keep a unanimous winner finite.")] = 0.5,
    bootstrap: Annotated[int, Option(help="Resamples of the participants. 0 gives robust t intervals.")] = 0,
    pairs: Annotated[bool, Option("--pairs", help="Also show each pair's wins and test.")] = False,
    scale: Annotated[
        str, Option(help="log-worth, or jod to add Thurstone scores in JOD units.")
    ] = "log-worth",
    layout: Layout = None,
    unranked: Unranked = None,
    seed: Seed = 0,
    json: JsonFlag = False,
) -> None:
    """Plackett-Luce scores from a file of rankings or pairs."""
    from pointjury.analysis.formats.read import read_rankings
    from pointjury.analysis.scores import score_rankings

    with_jod = one_of("--scale", scale.replace("_", "-"), ("log-worth", "jod")) == "jod"
    read = read_rankings(file, layout=layout, unranked=unranked)
    note(read.description)
    scales = [
        part for one in read.sets for part in score_rankings(one, prior=prior, bootstrap=bootstrap, seed=seed)
    ]
    if not any(part.fit for part in scales):
        raise PointjuryError(f"{file}: {scales[0].notes[0]}")
    scored = [(part, _with_jod(part, prior) if with_jod else part.items) for part in scales]
    if json:
        fits = [_scale_json(part, items, pairs) for part, items in scored]
        print_json({"fits": fits, "prior": prior, "bootstrap": bootstrap, "simulated": read.simulated})
        return
    for part, items in scored:
        _print_scale(part, items, pairs)
    method = f"{bootstrap:,} resamples of the participants" if bootstrap else "robust errors by participant"
    simulated = " Simulated answers." if read.simulated else ""
    typer.echo(f"Prior {prior:g}; 95% intervals from {method}.{simulated}")


def _with_jod(scale: "Scale", prior: float) -> "pd.DataFrame":
    from pointjury.analysis.scores.thurstone import fit_jod

    if not scale.fit:
        return scale.items.assign(**dict.fromkeys(_JOD_COLUMNS, math.nan))
    found = fit_jod(scale.fit.rankings, prior=prior)
    return scale.items.assign(jod=found.jod, jod_low=found.low, jod_high=found.high)


def _scale_json(scale: "Scale", items: "pd.DataFrame", pairs: bool) -> dict[str, Any]:
    keys = ["name", "log_likelihood", "participants", "rankings", "kendall_w", "kendall_w_p", "notes"]
    return {key: getattr(scale, key) for key in keys} | {
        "winner": scale.winner or None,
        "log_ties": scale.fit.log_ties if scale.fit else {},
        "items": items,
        **({"pairs": scale.pairs} if pairs else {}),
    }


def _print_scale(scale: "Scale", items: "pd.DataFrame", pairs: bool) -> None:
    typer.echo(f"{scale.name}: {scale.rankings:,} rankings by {scale.participants:,} participants")
    best_first = items.sort_values("log_worth", ascending=False, kind="stable")
    print_frame(best_first.filter(_ITEM_COLUMNS + _JOD_COLUMNS), ".3f")
    if pairs:  # The table has each pair both ways round.
        once = scale.pairs.query("difference > 0 or (difference == 0 and loser > winner)")
        typer.echo()
        print_frame(once[_PAIR_COLUMNS], ".3g")
    if scale.winner:
        typer.echo(f"{scale.winner} beats every other item, at a corrected 5%.")
    elif scale.leader:
        typer.echo(
            f"No winner: {scale.leader} leads, but the corrected tests do not put it above all others."
        )
    if scale.fit:
        concordance = "-" if math.isnan(scale.kendall_w) else f"{scale.kendall_w:.3f}"
        typer.echo(f"Log-likelihood {scale.log_likelihood:.3f}; Kendall's W {concordance}.")
    typer.echo("".join(f"{sentence}\n" for sentence in scale.notes))
