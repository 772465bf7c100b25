"""One model's optimisation, an epoch at a time, and its checkpoints."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from pointjury.arena.autoencoder.network import Network
from pointjury.arena.autoencoder.recipe import Recipe
from pointjury.errors import PointjuryError
from pointjury.files import replacing

LEARNING_RATE = 2e-3
DENSITY_LEARNING_RATE = 1e-2  # The density must keep up with the latents, and the gains span decades.
LOSS_SCALE = 1000  # Brings the Chamfer distance near 1.

# Shares of the whole run.
WARM_UP = 0.02
RATE_RAMP = 0.15  # At full weight from the start, the rate would silence latents before they are of use.
SETTLE_FROM = 0.1  # Batch statistics jitter the latents by about a rounding step, so they are fixed here.


class Trainer:
    """`samples` (clouds, recipe.points, 3) go into the network, and `targets` are what it should put out."""

    def __init__(
        self, recipe: Recipe, samples: NDArray, targets: NDArray, device: str, compiled: bool
    ) -> None:
        self.recipe = recipe
        self.device = choose_device(device)
        self.samples = torch.from_numpy(samples).to(self.device)
        self.targets = torch.from_numpy(targets).to(self.device)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(recipe.seed)
            self.network = Network(recipe).to(self.device)
        self.losses = torch.compile(self.network, dynamic=False) if compiled else self.network
        groups: dict[float, list[torch.Tensor]] = {LEARNING_RATE: [], DENSITY_LEARNING_RATE: []}
        for name, parameter in self.network.named_parameters():
            quick = name.startswith(("density.", "log_gain"))
            groups[DENSITY_LEARNING_RATE if quick else LEARNING_RATE].append(parameter)
        self.optimiser = torch.optim.Adam(
            [{"params": group, "peak": peak} for peak, group in groups.items()], betas=(0.9, 0.99), fused=True
        )
        self.scaler = torch.amp.GradScaler(init_scale=1024, enabled=self.device.type == "cuda")

    def train_epoch(self, epoch: int, rows: NDArray[np.intp]) -> tuple[float, float]:
        """Train once on each of `rows`, and give the mean Chamfer distance and bits."""
        recipe = self.recipe
        # Seeding each epoch afresh lets a resumed run repeat an unbroken one.
        random = np.random.default_rng([recipe.seed, epoch])
        size = min(recipe.batch, len(rows))
        order = random.permutation(rows)[: len(rows) // size * size].reshape(-1, size)
        generator = torch.Generator(self.device).manual_seed(int(random.integers(2**63)))
        totals = torch.zeros(2, device=self.device)
        for step, batch in enumerate(torch.from_numpy(order).to(self.device)):
            done = (epoch + (step + 0.5) / len(order)) / recipe.epochs
            for group in self.optimiser.param_groups:
                group["lr"] = group["peak"] * min(done / WARM_UP, (1 + math.cos(math.pi * done)) / 2)
            self.network.train(done <= SETTLE_FROM)
            noise = torch.rand(size, recipe.latents, generator=generator, device=self.device) - 0.5
            means = torch.stack(self.losses(self.samples[batch], self.targets[batch], noise)).mean(dim=1)
            # With no weight on the rate, the density is still fitted, to latents that take no notice of it.
            weight = recipe.chamfer_per_bit * min(done / RATE_RAMP, 1) if recipe.rate_weight else 1e-6
            self.optimiser.zero_grad()
            self.scaler.scale(LOSS_SCALE * (means[0] + weight * means[1])).backward()
            self.scaler.unscale_(self.optimiser)
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 5.0)
            self.scaler.step(self.optimiser)
            self.scaler.update()
            totals += means.detach()
        chamfer, bits = (totals / len(order)).tolist()
        return chamfer, bits

    @torch.no_grad()
    def evaluate(self, rows: NDArray[np.intp]) -> tuple[float, float]:
        """The mean Chamfer distance and estimated bits of `rows`, with real rounding."""
        self.network.eval()
        batches = torch.from_numpy(rows).to(self.device).split(self.recipe.batch)
        losses = [torch.stack(self.network(self.samples[batch], self.targets[batch])) for batch in batches]
        chamfer, bits = torch.cat(losses, dim=1).mean(dim=1).tolist()
        return chamfer, bits

    def save(self, path: Path, record: dict[str, Any]) -> None:
        tensors = {f"network/{name}": tensor for name, tensor in self.network.state_dict().items()}
        for index, moments in self.optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": tensor for name, tensor in moments.items()}
        with replacing(path) as partial:
            partial.write_bytes(save(tensors, {"record": json.dumps(record)}))

    def restore(self, path: Path) -> dict[str, Any]:
        """Take up the state that `save` wrote, and give its record."""
        parts: dict[str, dict[str, torch.Tensor]] = {}
        try:
            with safe_open(path, "pt") as file:
                record = json.loads(file.metadata()["record"])
                for key, tensor in file.get_tensors().items():
                    part, name = key.split("/")
                    parts.setdefault(part, {})[name] = tensor.clone()
            self.network.load_state_dict(parts.pop("network"))
            moments = {int(index): tensors for index, tensors in parts.items()}
            self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
        except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError):
            raise PointjuryError(f"The checkpoint {path} is damaged. Delete it to start again.") from None
        return record


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    known = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if name.lower() not in known and f"{name.lower()}:0" not in known:
        raise PointjuryError(f"PyTorch finds no device '{name}' here. Use auto, {' or '.join(known)}.")
    return torch.device(name.lower())
