"""Rate control: find the parameter that gives a wanted rate, in few encodes.

A position runs from 0 (the lowest rate) to 1. The logarithm of the rate is nearly straight along it, so
the search interpolates. Real curves have bumps and jumps, so it keeps the target between two encodes.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from pointjury.arena.codec import Parameter, Rate

SURFACE_EXPONENT = 1.7  # A surface's rate grows a little slower than the square of its scale.
RANGE_DOUBLINGS = 10  # The guess, for want of a better one, at how often the rate doubles from low to high.


@dataclass(frozen=True)
class Scale:
    """Maps positions to a codec's parameters and back."""

    rate: Rate

    @property
    def discrete(self) -> bool:
        return bool(self.rate.steps) or self.rate.integer

    @property
    def ends(self) -> tuple[float, float]:
        low, high = self.rate.low, self.rate.high
        if low is None or high is None:
            return 0, max(1, len(self.rate.steps) - 1)
        return (math.log(low), math.log(high)) if self.rate.log else (low, high)

    @property
    def slope(self) -> float:
        """The expected growth of the rate's logarithm from position 0 to 1."""
        span = abs(self.ends[1] - self.ends[0])
        if self.rate.log:
            return SURFACE_EXPONENT * span
        if self.rate.doubling:
            return math.log(2) * span / self.rate.doubling
        return math.log(2) * (span if self.rate.steps else RANGE_DOUBLINGS)

    def position(self, number: float) -> float:
        low, high = self.ends
        return ((math.log(number) if self.rate.log else number) - low) / (high - low)

    def number(self, position: float) -> float:
        """The nearest usable value, or for steps its index. Five digits keep commands readable."""
        low, high = self.ends
        value = low + min(max(position, 0), 1) * (high - low)
        value = math.exp(value) if self.rate.log else value
        if self.rate.steps:
            return min(round(value), len(self.rate.steps) - 1)
        if self.rate.integer:
            return round(value)
        least, most = sorted((self.rate.low or 0, self.rate.high or 0))
        return min(max(float(f"{value:.5g}"), least), most)

    def parameter(self, number: float) -> Parameter:
        if self.rate.steps:
            return self.rate.steps[int(number)]
        return int(number) if number % 1 == 0 else number


def search_rate(
    rate: Rate, bpp_at: Callable[[Parameter], float], target: float, *, tolerance: float, encodes: int
) -> Parameter:
    """The parameter whose rate came nearest to `target`.

    `encodes` limits the search of a continuous range. Among steps it goes on until it has the nearest.
    """
    scale = Scale(rate)
    tried: dict[float, float] = {}
    first = 0.5 if rate.start is None or rate.steps else scale.position(rate.start)
    number: float | None = scale.number(first)
    while number is not None:
        tried[number] = bpp_at(scale.parameter(number))
        if abs(tried[number] / target - 1) <= tolerance or (len(tried) >= encodes and not scale.discrete):
            break
        number = _next_number(scale, {n: math.log(bpp / target) for n, bpp in tried.items()})
    return scale.parameter(min(tried, key=lambda n: abs(tried[n] - target)))


def _next_number(scale: Scale, errors: dict[float, float]) -> float | None:
    """Where to encode next, given the log rate errors so far, in order. None if nowhere is left."""
    points = [(scale.position(number), error) for number, error in errors.items()]
    x, y = points[-1]
    opposite = [point for point in points if point[1] * y < 0]
    if opposite:
        far, far_y = min(opposite, key=lambda point: abs(point[0] - x))
        # When one end of the bracket stays put, halving its error draws the next guess to it (Illinois).
        stuck = len(points) - 2 - points.index((far, far_y))
        guess = x + (far - x) * y / (y - far_y / 2**stuck)
        if stuck == 1:
            secant = _secant(points[-2], points[-1])
            guess = secant if secant is not None and (secant - x) * (secant - far) < 0 else guess
    else:
        far = 1.0 if y < 0 else 0.0
        secant = _secant(*points[-2:]) if len(points) > 1 else x - y / scale.slope
        guess = x - y / scale.slope * 2 ** len(points) if secant is None else secant
        if len(points) > 3:  # Still short of the target: a flattening curve, so stride out.
            guess = x + 2 * (guess - x)
    number, here, there = scale.number(guess), scale.number(x), scale.number(far)
    if number in errors and scale.discrete and here != there:
        inwards = 1 if there > here else -1
        number = here + inwards if number == here else there - inwards
    elif number in errors:
        number = scale.number((x + far) / 2)
    return None if number in errors else number


def _secant(first: tuple[float, float], second: tuple[float, float]) -> float | None:
    """Where the line through two points crosses zero, unless it fails to rise."""
    slope = (second[1] - first[1]) / (second[0] - first[0])
    return second[0] - second[1] / slope if slope > 0 else None
