"""Training a folder of models, resuming wherever an earlier run stopped."""

import json
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

from pointjury.arena.autoencoder.model import Model, model_path, read_model, write_model
from pointjury.arena.autoencoder.recipe import RATE_WEIGHTS, Recipe
from pointjury.arena.autoencoder.training_set import TrainingSet, read_training_set
from pointjury.errors import PointjuryError
from pointjury.files import replacing
from pointjury.progress import progress_bar

CHECKPOINT_SECONDS = 30.0
HISTORY = ("points", "epoch", "loss", "chamfer", "bits", "held_out_loss", "held_out_chamfer", "held_out_bits")


def train_models(
    clouds: str | Path,
    output: str | Path,
    *,
    points: Iterable[int] = tuple(RATE_WEIGHTS),
    device: str = "auto",
    compiled: bool = False,
    say: Callable[[str], None] = lambda line: None,
    **choices: Any,
) -> pd.DataFrame:
    """Train a model for each of `points` on the clouds and meshes below `clouds`, into the folder `output`.

    `choices` are the fields of `Recipe`. `say` is given a line for each epoch and each skipped file.
    The result has a row for each model and epoch. Its bits are estimates, and leave out the header.
    """
    recipes = [Recipe(size, **choices) for size in sorted(set(points))]
    if find_spec("torch") is None:
        raise PointjuryError(
            'Training needs PyTorch. In the clone of pointjury, run: pip install ".[autoencoder]"'
        )
    from pointjury.arena.autoencoder.trainer import choose_device

    choose_device(device)
    shapes = read_training_set(clouds)
    for reason in shapes.skipped:
        say(f"Skipped: {reason}")
    Path(output).mkdir(parents=True, exist_ok=True)
    rows = []
    for recipe in recipes:
        path = model_path(Path(output), recipe.points)
        rows += _train(shapes, recipe, path, device, compiled, say)
    return pd.DataFrame(rows, columns=HISTORY)


def _train(
    shapes: TrainingSet, recipe: Recipe, path: Path, device: str, compiled: bool, say: Callable[[str], None]
) -> list[list[float]]:
    from pointjury.arena.autoencoder.trainer import Trainer

    wanted = asdict(recipe) | {"clouds": shapes.digest}
    if path.exists():
        say(f"{path} is there already.")
        return _history(read_model(path).training, wanted, path)
    trainer = Trainer(recipe, shapes.samples(recipe.points), shapes.targets, device, compiled)
    checkpoint, history = path.with_suffix(".checkpoint"), []
    if checkpoint.exists():
        history = _history(trainer.restore(checkpoint), wanted, checkpoint)
        say(f"Resuming {path} after epoch {len(history)}.")
    training, held_out = shapes.split(recipe)
    record = {"recipe": wanted, "history": history}
    saved = -math.inf
    label = f"Training {recipe.points} points on {trainer.device}"
    with progress_bar(label, recipe.epochs - len(history)) as advance:
        for epoch in range(len(history), recipe.epochs):
            row: list[float] = [recipe.points, epoch + 1]
            for chamfer, bits in (trainer.train_epoch(epoch, training), trainer.evaluate(held_out)):
                row += [chamfer + recipe.chamfer_per_bit * bits, chamfer, bits]
            if not math.isfinite(sum(row)):
                raise PointjuryError(
                    f"Training {path} diverged in epoch {epoch + 1}. "
                    f"Delete {checkpoint}, and try a larger batch or another seed."
                )
            history.append(row)
            if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                trainer.save(checkpoint, record)
                saved = time.monotonic()
            say(f"epoch {epoch + 1}: loss {row[2]:.3g}; held out: Chamfer {chamfer:.3g} at {bits:.1f} bits")
            advance()
    with replacing(path.with_suffix(".json")) as partial:
        epochs = [dict(zip(HISTORY, row, strict=True)) for row in history]
        report = {"recipe": wanted, "history": epochs, "held_out": [shapes.names[row] for row in held_out]}
        partial.write_text(json.dumps(report | {"skipped": shapes.skipped}, indent=1))
    write_model(path, Model(trainer.network.export(), record))
    checkpoint.unlink(missing_ok=True)
    return history


def _history(record: dict[str, Any], wanted: dict[str, Any], path: Path) -> list[list[float]]:
    """The epochs of earlier work, if it was the same work. Replacing a model would orphan its bitstreams."""
    differences = [
        "other clouds" if key == "clouds" else f"{key.replace('_', '-')} {value}"
        for key, value in record["recipe"].items()
        if wanted.get(key) != value
    ]
    if differences:
        raise PointjuryError(
            f"{path} was trained with {' and '.join(differences)}. "
            "Repeat those settings, train into another folder, or delete that file."
        )
    return record["history"]
