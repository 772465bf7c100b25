"""plan: how many participants a study needs."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from pointjury import limits
from pointjury.cli.output import JsonFlag, Seed, comma_separated, note, print_json, print_table
from pointjury.cli.statistics import Layout, Unranked
from pointjury.errors import PointjuryError, one_of

if TYPE_CHECKING:
    from pointjury.analysis.rankings import Rankings
    from pointjury.analysis.ratings.votes import Votes

app = typer.Typer()


@app.command()
def plan(
    preference: Annotated[float | None, Option(help="A guess: the share of rankings with A above B.")] = None,
    difference: Annotated[float | None, Option(help="A guess for ratings: A's lead, in points.")] = None,
    method: Annotated[str, Option(help="rank, pairs, acr, dsis or ccr. A pilot study has its own.")] = "rank",
    pilot: Annotated[
        Path | None, Option(help="Instead of a guess: a study, or a file that `fit` or `mos` reads.")
    ] = None,
    power: Annotated[float, Option(help="The wanted chance of detecting the preference.")] = 0.8,
    conditions: Annotated[int, Option(help="With a guess: the conditions of a source.")] = 2,
    sources: Annotated[int, Option(help="With a guess: the sources that are pooled.")] = 1,
    taste: Annotated[float, Option(help="With a guess: how much people differ, in log-worth.")] = 0.5,
    deviation: Annotated[float, Option(help="With a guess for ratings: that of a vote, in points.")] = 0.7,
    pair: Annotated[str, Option(help="With a pilot: two conditions, as A,B. Default: the best two.")] = "",
    fit: Annotated[str, Option(help="With a pilot: the name of one of its fits. Default: the median.")] = "",
    studies: Annotated[int, Option(help="Studies to simulate at each size.")] = 400,
    layout: Layout = None,
    unranked: Unranked = None,
    seed: Seed = 0,
    json: JsonFlag = False,
) -> None:
    """How many participants detect a preference, by simulation."""
    if [preference, difference, pilot].count(None) != 2:
        raise PointjuryError(
            "Give either a guess, such as --preference 0.7 or --method acr --difference 0.5, or --pilot FILE."
        )
    from pointjury.analysis.planning import METHODS, RATING_METHODS, plan_from_guess, plan_from_pilot

    method = one_of("--method", method, METHODS)
    search: dict[str, Any] = {"power": power, "studies": studies, "seed": seed}
    if pilot is None:
        design: dict[str, Any] = {"conditions": conditions, "sources": sources, "taste": taste}
        found = plan_from_guess(
            preference, method=method, difference=difference, deviation=deviation, **design, **search
        )
    else:
        answers = _pilot(pilot, method in RATING_METHODS, layout, unranked)
        found = plan_from_pilot(answers, pair=comma_separated(pair), fit=fit, **search)
    if json:
        curve = [{"participants": size, "power": share} for size, share in found.curve.items()]
        print_json(asdict(found) | {"curve": curve})
        return
    count = f"About {found.participants}" if found.participants else f"Over {limits.PLANNED_PARTICIPANTS:,}"
    typer.echo(f"{count} participants give {power:.0%} power at a corrected 5%.\n{found.scenario}\n")
    print_table(["participants", f"detected in {studies} studies"], found.curve.items(), ".0%")


def _pilot(
    path: Path, ratings: bool, layout: str | None, unranked: str | None
) -> "list[Rankings] | list[Votes] | Votes":
    """The answers of a study or a file."""
    from pointjury.analysis.formats.read import read_rankings
    from pointjury.analysis.formats.votes import read_votes
    from pointjury.analysis.rankings import first_answers, rankings_by_question
    from pointjury.analysis.ratings.votes import Votes
    from pointjury.study.folder import StudyFolder
    from pointjury.study.loading import load_study

    if StudyFolder(path).config.is_file():
        study = load_study(path)
        answers, column = first_answers(study.data.answers), study.method.column
        if column == "rank":
            return rankings_by_question(answers)
        return Votes.from_table(answers.assign(source=answers["criterion"] + "/" + answers["source"]), column)
    if ratings:
        votes = read_votes(path, layout=layout)
        note(votes.description)
        for criterion, one in votes.sets.items() if len(votes.sets) > 1 else ():
            one.stimuli["source"] = f"{criterion}/" + one.stimuli["source"]
        return list(votes.sets.values())
    rankings = read_rankings(path, layout=layout, unranked=unranked)
    note(rankings.description)
    return rankings.sets
