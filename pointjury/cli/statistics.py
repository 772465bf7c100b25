"""fit: scores from a file of rankings, without a study."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from pointjury.cli.output import JsonFlag, Seed, note, print_json, print_table, short
from pointjury.errors import PointjuryError, one_of

if TYPE_CHECKING:
    from pointjury.analysis.rankings import Rankings
    from pointjury.analysis.scores import Scale

app = typer.Typer()

_JOD_COLUMNS = ("jod", "jod_low", "jod_high")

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
    with_jod = one_of("--scale", scale.replace("_", "-"), ("log-worth", "jod")) == "jod"
    sets, simulated = _read_rankings(file, layout, unranked)
    from pointjury.analysis.scores import score_rankings

    scales = [
        part for one in sets for part in score_rankings(one, prior=prior, bootstrap=bootstrap, seed=seed)
    ]
    if not any(part.fit for part in scales):
        raise PointjuryError(f"{file}: {scales[0].notes[0]}")
    if with_jod:
        for part in scales:
            _add_jod(part, prior)
    if json:
        fits = [_scale_json(part, pairs) for part in scales]
        print_json({"fits": fits, "prior": prior, "bootstrap": bootstrap, "simulated": simulated})
        return
    for part in scales:
        _print_scale(part, pairs)
    method = f"{bootstrap:,} resamples of the participants" if bootstrap else "robust errors by participant"
    typer.echo(f"Prior {prior:g}; 95% intervals from {method}.{' Simulated answers.' if simulated else ''}")


def _read_rankings(path: Path, layout: str | None, unranked: str | None) -> tuple[list["Rankings"], bool]:
    from pointjury.analysis.formats.read import read_rankings

    found = read_rankings(path, layout=layout, unranked=unranked)
    note(found.description)
    return found.sets, found.simulated


def _add_jod(scale: "Scale", prior: float) -> None:
    import numpy as np

    from pointjury.analysis.scores.thurstone import fit_jod

    values = np.full((3, len(scale.item_columns["item"])), np.nan)
    if scale.fit:
        found = fit_jod(scale.fit.rankings, prior=prior)
        values[:] = found.jod, found.low, found.high
    scale.item_columns |= dict(zip(_JOD_COLUMNS, values, strict=True))


def _records(columns: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        dict(zip(columns, row, strict=True))
        for row in zip(*(v.tolist() for v in columns.values()), strict=True)
    ]


def _scale_json(scale: "Scale", pairs: bool) -> dict[str, Any]:
    keys = ["name", "log_likelihood", "participants", "rankings", "kendall_w", "kendall_w_p", "notes"]
    return {key: getattr(scale, key) for key in keys} | {
        "winner": scale.winner or None,
        "log_ties": scale.fit.log_ties if scale.fit else {},
        "items": _records(scale.item_columns),
        **({"pairs": _records(scale.pair_columns)} if pairs else {}),
    }


def _print_scale(scale: "Scale", pairs: bool) -> None:
    typer.echo(f"{scale.name}: {scale.rankings:,} rankings by {scale.participants:,} participants")
    columns = ["log_worth", "se", "quasi_se", "low", "high", "worth", "score"]
    columns += [name for name in _JOD_COLUMNS if name in scale.item_columns]
    items = sorted(_records(scale.item_columns), key=lambda item: -item["log_worth"])
    print_table(
        ["item", *columns], ([item["item"], *(_fixed(item[key]) for key in columns)] for item in items)
    )
    if pairs:
        columns = ["winner", "loser", "wins", "losses", "ties", "difference", "p", "p_corrected", "test"]
        rows = [
            row
            for row in _records(scale.pair_columns)
            if (row["difference"], row["loser"]) > (0, row["winner"])
        ]
        typer.echo()
        print_table(columns, ([short(row[key]) for key in columns] for row in rows))
    if scale.winner:
        typer.echo(f"{scale.winner} beats every other item, at a corrected 5%.")
    elif scale.leader:
        typer.echo(
            f"No winner: {scale.leader} leads, but the corrected tests do not put it above all others."
        )
    if scale.fit:
        typer.echo(
            f"Log-likelihood {scale.log_likelihood:.3f}; Kendall's W {_fixed(scale.kendall_w) or '-'}."
        )
    typer.echo("".join(f"{sentence}\n" for sentence in scale.notes))


def _fixed(value: float) -> str | None:
    return None if value != value else f"{value:.3f}"
