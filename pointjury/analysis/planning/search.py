"""Finding the size of panel at which enough simulated studies detect a difference."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from pointjury import limits
from pointjury.errors import PointjuryError

Trial = Callable[[int, np.random.Generator], bool]  # Whether a study of so many participants detects it.

_SCOUTING_STUDIES = 40


@dataclass
class Plan:
    scenario: str
    power: float  # That was asked for.
    participants: int | None  # None if limits.PLANNED_PARTICIPANTS are not enough.
    curve: dict[int, float]  # The share of simulated studies that detected the preference, by their size.
    studies: int


@dataclass
class Lead:
    """The gap between two conditions in one fit of a pilot, and studies of people drawn from that fit."""

    fit: str
    better: str
    worse: str
    gap: float
    trial: Trial


def find_size(trial: Trial, scenario: str, power: float, studies: int, seed: int) -> Plan:
    """Close in on the size with a few studies, then simulate many on both sides of it and interpolate."""
    require(0.5 <= power <= 0.99, f"The power is {power:g}. Give a share from 0.5 to 0.99")
    require(20 <= studies <= limits.RESAMPLES, f"Give 20 to {limits.RESAMPLES:,} studies to simulate")
    rng, most = np.random.default_rng(seed), limits.PLANNED_PARTICIPANTS

    def detected(participants: int, studies: int) -> float:
        return sum(trial(participants, rng) for _ in range(studies)) / studies

    def resized(size: int, factor: float) -> int:
        step = max(1, round(size * abs(factor - 1)))
        return int(np.clip(size + (step if factor > 1 else -step), 2, most))

    size, scouts = 6, min(_SCOUTING_STUDIES, studies // 2)
    while size < most and (share := detected(size, scouts)) < power - 0.1:
        size = resized(size, 2 if share < power / 2 else 1.3)
    curve = {size: detected(size, studies)}
    while curve[max(curve)] < power and max(curve) < most:
        size = resized(max(curve), 1.2)
        curve[size] = detected(size, studies)
    while curve[min(curve)] >= power and min(curve) > 2:
        size = resized(min(curve), 1 / 1.2)
        curve[size] = detected(size, studies)

    curve = dict(sorted(curve.items()))
    sizes, needed = np.arange(min(curve), max(curve) + 1), None
    if curve[max(curve)] >= power:
        rising = optimize.isotonic_regression(list(curve.values())).x
        needed = int(sizes[np.argmax(np.interp(sizes, list(curve), rising) >= power - 1e-12)])
    return Plan(scenario, power, needed, curve, studies)


def best_two(scores: dict[str, float], pair: Sequence[str], reference: str) -> list[str]:
    """The conditions of `pair`, or else the best two apart from the reference, with the better one first."""
    wanted = {name.casefold() for name in pair}
    names = [name for name in scores if (name.casefold() in wanted if pair else name != reference)]
    return sorted(names, key=lambda name: -scores[name])[:2]


def require(holds: bool, message: str) -> None:
    if not holds:
        raise PointjuryError(f"{message}.")
