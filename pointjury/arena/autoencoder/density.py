"""The factorised entropy model of Ballé et al. (2018): a small monotonic network is each latent's CDF."""

import math
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import softplus

WIDTHS = (1, 3, 3, 3, 1)
FIRST_SPREAD = 2.0
LARGEST_LATENT = 255  # Tables cover the latents from -LARGEST_LATENT to LARGEST_LATENT, at most.
TOTAL = 1 << 16  # A value rarer than one in this many, at either end of a table, is left out of it.


class FactorisedDensity(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        spread = FIRST_SPREAD ** (1 / (len(WIDTHS) - 1))
        # The paper's H, b and a: each layer is g(softplus(H) x + b), where g(x) = x + tanh(a) tanh(x).
        self.slopes = nn.ParameterList(
            torch.full((channels, after, before), math.log(math.expm1(1 / spread / after)))
            for before, after in pairwise(WIDTHS)
        )
        self.biases = nn.ParameterList(torch.rand(channels, width) - 0.5 for width in WIDTHS[1:])
        self.bends = nn.ParameterList(torch.zeros(channels, width) for width in WIDTHS[1:-1])

    def forward(self, latents: Tensor) -> Tensor:
        """The probability within half a step of each latent; both are (clouds, channels)."""
        below, above = self._logits(torch.stack([latents - 0.5, latents + 0.5]))
        # Mirroring the upper tail avoids subtracting two numbers that are both almost 1.
        side = torch.where(below + above > 0, -1.0, 1.0)
        return (torch.sigmoid(side * above) - torch.sigmoid(side * below)).abs()

    def bits(self, latents: Tensor) -> Tensor:
        return -torch.log2(self(latents) + 1e-12).sum(dim=1)

    @torch.no_grad()
    def integer_tables(self) -> dict[str, NDArray[np.int32]]:
        """The tables that `Model` describes."""
        values = torch.arange(-LARGEST_LATENT, LARGEST_LATENT + 1.0, device=self.biases[0].device)
        chances = self(values[:, None].expand(-1, len(self.biases[0]))).T.cpu().numpy()
        spans = [np.flatnonzero(row >= min(1 / TOTAL, row.max()))[[0, -1]] for row in chances]
        counts = np.zeros((len(spans), max(last - first for first, last in spans) + 1), np.int32)
        for row, chance, (first, last) in zip(counts, chances, spans, strict=True):
            row[: last - first + 1] = np.maximum(np.rint(chance[first : last + 1] * TOTAL), 1)
        lowest = np.array([first - LARGEST_LATENT for first, _ in spans], np.int32)
        return {"tables.counts": counts, "tables.lowest": lowest}

    def _logits(self, values: Tensor) -> Tensor:
        values = values[..., None]
        for layer, (slope, bias) in enumerate(zip(self.slopes, self.biases, strict=True)):
            values = (softplus(slope) * values[..., None, :]).sum(dim=-1) + bias
            if layer < len(self.bends):
                values = values + torch.tanh(self.bends[layer]) * torch.tanh(values)
        return values[..., 0]
