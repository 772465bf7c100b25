"""The choices that make one trained model."""

from dataclasses import dataclass

from pointjury.errors import PointjuryError

TARGET_POINTS = 2048  # Every model learns to match a cloud of this size, whatever size it puts out.

# For each size of the paper, the Chamfer distance that one bit is worth.
RATE_WEIGHTS = {128: 2e-5, 256: 8e-6, 512: 3e-6, 1024: 1.2e-6, 2048: 4e-7}


@dataclass(frozen=True)
class Recipe:
    """`rate_weight` multiplies the usual weight of the rate in the loss; 0 trains for distortion alone."""

    points: int
    epochs: int = 100
    batch: int = 32
    rate_weight: float = 1.0
    held_out: float = 0.1
    seed: int = 0

    def __post_init__(self) -> None:
        rules = (
            ("points", self.points in RATE_WEIGHTS, f"one of {', '.join(map(str, RATE_WEIGHTS))}"),
            ("epochs", self.epochs >= 1, "1 or more"),
            ("batch", self.batch >= 2, "2 or more"),
            ("rate_weight", 0 <= self.rate_weight <= 1e6, "from 0 to a million"),
            ("held_out", 0 < self.held_out < 1, "a share between 0 and 1, such as 0.1"),
            ("seed", 0 <= self.seed < 2**32, f"from 0 to {2**32 - 1}"),
        )
        for name, holds, allowed in rules:
            if not holds:
                raise PointjuryError(f"{name.replace('_', '-')} is {getattr(self, name)}. Make it {allowed}.")

    @property
    def latents(self) -> int:
        return self.points // 4

    @property
    def chamfer_per_bit(self) -> float:
        return self.rate_weight * RATE_WEIGHTS[self.points]
