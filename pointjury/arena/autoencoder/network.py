"""The autoencoder in PyTorch, for training, and its export as the arrays of a `Model`."""

import math
from itertools import pairwise

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pointjury.arena.autoencoder.density import FactorisedDensity
from pointjury.arena.autoencoder.model import DECODER_WIDTHS, ENCODER_WIDTHS
from pointjury.arena.autoencoder.recipe import Recipe

FIRST_GAIN = 1.5


class Network(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        widths = (*ENCODER_WIDTHS, recipe.latents)
        # A linear layer applied to every point is the paper's convolution of width 1.
        self.encoder = nn.ModuleList(nn.Linear(before, after) for before, after in pairwise(widths))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for width in widths[1:])
        # Pooled features vary by less than a rounding step, so each is centred and given a learned gain.
        self.centring = nn.BatchNorm1d(recipe.latents, affine=False, eps=1e-3)
        self.log_gain = nn.Parameter(torch.full((recipe.latents,), math.log(FIRST_GAIN)))
        self.density = FactorisedDensity(recipe.latents)
        sizes = (recipe.latents, *DECODER_WIDTHS, 3 * recipe.points)
        self.decoder = nn.ModuleList(nn.Linear(before, after) for before, after in pairwise(sizes))
        self.rate_shapes_latents = recipe.rate_weight > 0
        with torch.no_grad():  # The first output is a blob in the middle of the cube.
            self.get_parameter(f"decoder.{len(DECODER_WIDTHS)}.weight").mul_(0.1)
            self.get_parameter(f"decoder.{len(DECODER_WIDTHS)}.bias").uniform_(-0.2, 0.2)

    def forward(self, points: Tensor, target: Tensor, noise: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """For clouds (clouds, n, 3), the Chamfer distance of each one's output from `target`, and its bits.

        The decoder always sees rounded latents, with a straight-through gradient. For the rate to have a
        gradient, give `noise` between -0.5 and 0.5 to stand in for the rounding.
        """
        latents = self.analyse(points)
        rounded = latents + (latents.round() - latents).detach()
        coded = rounded if noise is None else latents + noise
        bits = self.density.bits(coded if self.rate_shapes_latents else coded.detach())
        return chamfer_distance(self.synthesise(rounded), target), bits

    def analyse(self, points: Tensor) -> Tensor:
        features = points.flatten(0, 1)
        with torch.autocast("cuda", torch.float16, enabled=points.is_cuda):
            for layer, norm in zip(self.encoder, self.norms, strict=True):
                features = norm(layer(features).relu())
        pooled = features.unflatten(0, points.shape[:2]).max(dim=1).values.float()
        return self.centring(pooled) * self.log_gain.exp()

    def synthesise(self, latents: Tensor) -> Tensor:
        *hidden, last = self.decoder
        for layer in hidden:
            latents = layer(latents).relu()
        return last(latents).unflatten(1, (-1, 3))

    @torch.no_grad()
    def export(self) -> dict[str, NDArray]:
        state = self.state_dict()
        tensors = {name: state[name] for name in state if name.startswith(("encoder.", "decoder."))}
        for layer, norm in enumerate(self.norms):
            gain, shift = _as_line(norm)
            if norm is self.norms[-1]:
                # Centring has a positive slope, so it can go before the maximum as well as after.
                slope, offset = (part * self.log_gain.exp() for part in _as_line(self.centring))
                gain, shift = gain * slope, shift * slope + offset
            tensors |= {f"encoder.{layer}.gain": gain, f"encoder.{layer}.shift": shift}
        arrays = {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}
        return arrays | self.density.integer_tables()


def chamfer_distance(ours: Tensor, theirs: Tensor) -> Tensor:
    """For each pair of clouds, the mean squared distance to the nearest point, summed over both ways."""
    with torch.no_grad():
        if torch.compiler.is_compiling():
            # Compiled, this form never stores the distances. Uncompiled, it is much the slower one.
            terms = [(ours[:, :, None, axis] - theirs[:, None, :, axis]) ** 2 for axis in range(3)]
            distances = terms[0] + terms[1] + terms[2]
        else:
            distances = torch.cdist(ours, theirs)
        forth, back = distances.min(dim=2).indices, distances.min(dim=1).indices
    return _mean_square(ours, theirs, forth) + _mean_square(theirs, ours, back)


def _mean_square(points: Tensor, others: Tensor, nearest: Tensor) -> Tensor:
    return (points - others.gather(1, nearest[..., None].expand(-1, -1, 3))).square().sum(dim=2).mean(dim=1)


def _as_line(norm: nn.Module) -> tuple[Tensor, Tensor]:
    """The slope and offset of a batch normalisation whose statistics are fixed."""
    state = norm.state_dict()
    slope = state.get("weight", 1) / (state["running_var"] + norm.eps).sqrt()
    return slope, state.get("bias", 0) - slope * state["running_mean"]
