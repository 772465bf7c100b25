"""How many participants a study needs, by simulating studies and testing each as `analyze` would."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from pointjury import limits
from pointjury.analysis.rankings import REFERENCE, Rankings
from pointjury.analysis.scores.pairwise import compare_items
from pointjury.analysis.scores.plackett_luce import PRIOR, NoEstimate, fit_plackett_luce
from pointjury.analysis.scores.wins import split_scales
from pointjury.analysis.simulation import draw_ranks
from pointjury.errors import PointjuryError

STUDIES = 400
TASTE = 0.5

_SCOUTING_STUDIES = 40
_MOST_CARDS = 30
_MOST_SOURCES = 200

Panel = Callable[[int, np.random.Generator], Rankings]  # Draws the rankings of so many participants.


@dataclass
class Plan:
    scenario: str
    power: float  # That was asked for.
    participants: int | None  # None if limits.PLANNED_PARTICIPANTS are not enough.
    curve: dict[int, float]  # The share of simulated studies that detected the preference, by their size.
    studies: int


def plan_from_guess(
    preference: float,
    *,
    conditions: int = 2,
    sources: int = 1,
    taste: float = TASTE,
    power: float = 0.8,
    studies: int = STUDIES,
    seed: int = 0,
) -> Plan:
    """Plan to show that A beats B, where `preference` of all rankings would put A above B.

    The other conditions lie midway, where they cost the corrected test most. Each person ranks
    `sources` sources with one lasting taste, which has a deviation of `taste` in log-worth.
    """
    _require(0.5 < preference < 1, f"The preference is {preference:g}. Give a share above 0.5 and below 1")
    _require(2 <= conditions <= _MOST_CARDS, f"Give 2 to {_MOST_CARDS} conditions")
    _require(1 <= sources <= _MOST_SOURCES, f"Give 1 to {_MOST_SOURCES} sources")
    _require(0 <= taste <= 3, "Give a taste of 0 to 3")
    # Tastes blur a preference, so the gap must be wider than its logit to leave the stated share.
    nodes, weights = np.polynomial.hermite.hermgauss(60)
    gap = optimize.brentq(
        lambda gap: weights @ special.expit(gap + 2 * taste * nodes) / weights.sum() - preference, 0, 100
    )
    truth = np.append([gap / 2, -gap / 2], np.zeros(conditions - 2))
    items = ["A", "B", *map(str, range(conditions - 2))]

    def panel(participants: int, rng: np.random.Generator) -> Rankings:
        liking = truth + rng.normal(0, taste, (participants, conditions))
        people = np.arange(participants).repeat(sources)
        return Rankings("plan", items, draw_ranks(liking[people], rng), participants=people)

    scenario = (
        f"A is ranked above B {preference:.1%} of the time, among {conditions} conditions,"
        f" and everyone ranks {sources} source{'s' if sources > 1 else ''}."
    )
    return _plan(panel, ("A", "B"), scenario, power, studies, seed)


def plan_from_pilot(
    pilot: Rankings | Sequence[Rankings],
    *,
    pair: Sequence[str] = (),
    power: float = 0.8,
    studies: int = STUDIES,
    seed: int = 0,
) -> Plan:
    """Plan for more people like the pilot's, to show that its leader beats the runner-up, or to part `pair`.

    Of several sets of rankings, such as a study's sources, the one with the median gap is planned for.
    """
    _require(len(pair) in (0, 2) and len(set(pair)) == len(pair), "Name two different conditions as the pair")
    sets = [pilot] if isinstance(pilot, Rankings) else pilot
    leads = [lead for rankings in sets for part in split_scales(rankings) if (lead := _lead(part, pair))]
    wanted = " and ".join(pair) or "two conditions"
    _require(
        bool(leads), f"In the pilot, no two participants compared {wanted}. Check the names, or use a guess"
    )
    gap, names, rankings = sorted(leads, key=lambda lead: lead[0])[(len(leads) - 1) // 2]
    _require(
        gap > 1e-6, f"In the pilot's {rankings.name}, {' and '.join(names)} are level. Plan from a guess"
    )

    anonymous = rankings.participants is None
    labels = np.arange(len(rankings)) if rankings.participants is None else rankings.participants
    person = np.unique(labels, return_inverse=True)[1]
    order, sizes = np.argsort(person, kind="stable"), np.bincount(person)
    chances = rankings.weights / rankings.weights.sum() if anonymous else None

    def panel(participants: int, rng: np.random.Generator) -> Rankings:
        drawn = rng.choice(len(sizes), participants, p=chances)
        people = np.arange(participants).repeat(sizes[drawn])
        rows = order[(sizes.cumsum()[drawn] - sizes[drawn].cumsum())[people] + np.arange(len(people))]
        weights = None if anonymous else rankings.weights[rows]
        return Rankings("plan", rankings.items, rankings.ranks[rows], weights, people)

    typical = f", the median of the pilot's {len(leads)} fits" if len(leads) > 1 else ""
    scenario = (
        f"People are drawn from the pilot, where {names[0]} leads {names[1]} by {gap:.2f} in log-worth"
        f" ({rankings.name}{typical}). A small pilot's gap is rough, and a leader's is often too large."
    )
    return _plan(panel, names, scenario, power, studies, seed)


def _lead(rankings: Rankings, pair: Sequence[str]) -> tuple[float, tuple[str, str], Rankings] | None:
    try:
        fit = fit_plackett_luce(rankings)
    except NoEstimate:
        return None
    wanted, worth = {name.casefold() for name in pair}, dict(zip(rankings.items, fit.log_worth, strict=True))
    names = [name for name in worth if (name.casefold() in wanted if pair else name != REFERENCE)]
    if len(names) < 2 or fit.participants < 2:
        return None
    better, worse, *_ = sorted(names, key=lambda name: -worth[name])
    return worth[better] - worth[worse], (better, worse), rankings


def _plan(panel: Panel, pair: tuple[str, str], scenario: str, power: float, studies: int, seed: int) -> Plan:
    """Close in on the size with a few studies, then simulate many on both sides of it and interpolate."""
    _require(0.5 <= power <= 0.99, f"The power is {power:g}. Give a share from 0.5 to 0.99")
    _require(20 <= studies <= limits.RESAMPLES, f"Give 20 to {limits.RESAMPLES:,} studies to simulate")
    rng, most = np.random.default_rng(seed), limits.PLANNED_PARTICIPANTS

    def detected(participants: int, studies: int) -> float:
        return sum(_detects(panel(participants, rng), pair) for _ in range(studies)) / studies

    def resized(size: int, factor: float) -> int:
        step = max(1, round(size * abs(factor - 1)))
        return int(np.clip(size + (step if factor > 1 else -step), 2, most))

    size = 6
    while size < most and (share := detected(size, _SCOUTING_STUDIES)) < power - 0.1:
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


def _detects(rankings: Rankings, pair: tuple[str, str]) -> bool:
    for part in split_scales(rankings):
        if set(pair) <= set(part.items):
            try:
                beats = compare_items(fit_plackett_luce(part, prior=PRIOR)).beats
            except NoEstimate:
                return False
            return bool(beats[part.items.index(pair[0]), part.items.index(pair[1])])
    return False


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise PointjuryError(f"{message}.")
