"""The learned codec's commands."""

from pathlib import Path
from typing import Annotated

import typer

from pointjury.arena.autoencoder.recipe import RATE_WEIGHTS, Recipe
from pointjury.cli.output import JsonFlag, note, print_json, print_table

app = typer.Typer()
autoencoder = typer.Typer(help="Train the learned geometry codec.", no_args_is_help=True)
app.add_typer(autoencoder, name="autoencoder")

MODELS = Path("models")


@autoencoder.command()
def shapes(
    folder: Annotated[Path, typer.Argument(help="Where the clouds go.")],
    count: Annotated[int, typer.Option(min=1, help="How many; half are chairs and half tables.")] = 2000,
    first: Annotated[int, typer.Option(min=0, help="The first shape's number, which is its seed.")] = 0,
) -> None:
    """Generate varied chairs and tables of 2048 points, to train or test on."""
    from pointjury.arena.autoencoder.training_set import write_training_shapes
    from pointjury.demo.shapes import chair, table

    write_training_shapes(folder, {"chair": chair, "table": table}, count, first=first)
    note(f"Wrote {count} generated shapes to {folder}.")


@autoencoder.command()
def train(
    clouds: Annotated[Path, typer.Argument(help="A folder of clouds or meshes, searched to any depth.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the models.")] = MODELS,
    points: Annotated[
        list[int] | None,
        typer.Option(help="128, 256, 512, 1024 or 2048; may be repeated. Default: all five."),
    ] = None,
    epochs: Annotated[int, typer.Option(help="Passes over the training clouds.")] = Recipe.epochs,
    batch: Annotated[int, typer.Option(help="Clouds in one step.")] = Recipe.batch,
    rate_weight: Annotated[
        float, typer.Option(help="Above 1 gives smaller files; 0 trains for distortion alone.")
    ] = Recipe.rate_weight,
    held_out: Annotated[
        float, typer.Option(help="The share of clouds kept out of training.")
    ] = Recipe.held_out,
    seed: Annotated[
        int, typer.Option(help="Fixes the split, the first weights and the order.")
    ] = Recipe.seed,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    compiled: Annotated[
        bool, typer.Option("--compile", help="Use torch.compile: slower to start, quicker on a GPU.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Train a model for each rate. The same command resumes a run that was stopped."""
    from pointjury.arena.autoencoder.training import train_models

    history = train_models(
        clouds,
        output,
        points=points or RATE_WEIGHTS,
        device=device,
        compiled=compiled,
        say=note,
        epochs=epochs,
        batch=batch,
        rate_weight=rate_weight,
        held_out=held_out,
        seed=seed,
    )
    if as_json:
        print_json(history.to_dict("records"))
    else:
        print_table(list(history.columns), history.groupby("points").tail(1).itertuples(index=False))
