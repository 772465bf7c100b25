"""What a job aims at, and how a rate is shared between geometry and colour on the way there."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pointjury.arena.codec import Parameter, Rate
from pointjury.arena.codec.driver import Driver, Setting
from pointjury.arena.codec.search import search_rate
from pointjury.arena.config import ENCODES, TOLERANCE

ROUGH = 0.12  # The tolerance while colour settings still move.
FINE_ENCODES = 3
COLOUR_STEPS = 4  # How far the parameter may stray from the colour settings that go with it.


@dataclass(frozen=True)
class Aim:
    """A target rate to search for, or a parameter to use as it is."""

    bpp: float | None = None
    parameter: Parameter | None = None
    tolerance: float = TOLERANCE
    encodes: int = ENCODES


def meet_aim(driver: Driver, aim: Aim, bpp_at: Callable[[Setting], float], coloured: bool) -> Setting:
    """The rate parameter and the colour settings that come nearest to the aim.

    Colour settings follow the parameter in whole steps, and one step can jump over the target. So they
    follow it only until the rate is roughly right, and are then held while the parameter does the rest.
    """

    def following(parameter: Parameter) -> Setting:
        return Setting(parameter, tuple(driver.colour_options(parameter).items()) if coloured else ())

    if aim.bpp is None:
        assert aim.parameter is not None
        return following(aim.parameter)
    target, rate = aim.bpp, driver.rate
    tried: dict[Setting, float] = {}

    def search(
        within: Rate, setting: Callable[[Parameter], Setting], tolerance: float, spare: int
    ) -> Setting:
        """One stage, which leaves `spare` encodes for those after it."""

        def measure(value: Parameter) -> float:
            return tried.setdefault(setting(value), bpp_at(setting(value)))

        # A later stage starts from a known encode, which is free.
        left = max(1, aim.encodes - spare - max(0, len(tried) - 1))
        return setting(search_rate(within, measure, target, tolerance=tolerance, encodes=left))

    if rate.low is None or rate.high is None or rate.integer or not following(rate.low).colour:
        return search(rate, following, aim.tolerance, 0)
    rough = search(rate, following, ROUGH, FINE_ENCODES)
    parameter, held = rough
    knots = [x for name, _ in held for x, _ in driver.entry.tied[name]]
    finest = max(knots) if rate.high > rate.low else min(knots)
    beyond = (finest - rate.high) * (rate.high - rate.low) > 0
    if beyond and parameter == rate.high and tried[rough] < target * (1 - aim.tolerance):
        # Geometry can take no more. Finer colour takes the rest.
        onward = Rate(low=rate.high, high=finest, start=rate.high, doubling=abs(finest - rate.high) / 2)
        _, held = search(onward, lambda value: Setting(parameter, following(value).colour), aim.tolerance, 1)
    # Where colour takes most of the rate, an unbounded search would ruin the geometry to save a few bits.
    values = np.append(np.linspace(rate.low, rate.high, 101).round(5), parameter)
    options = np.array([[option for _, option in following(value).colour] for value in values])
    near = values[np.abs(options - options[-1]).max(axis=1) <= COLOUR_STEPS].tolist()
    low, high = sorted((min(near), max(near)), reverse=rate.low > rate.high)
    if low != high:
        window = rate.model_copy(update={"start": parameter, "low": low, "high": high})
        search(window, lambda value: Setting(value, held), aim.tolerance, 0)
    return min(tried, key=lambda setting: abs(tried[setting] - target))
