"""Seeded chairs and tables, as coloured meshes in metres that stand on y = 0 and face +z."""

from dataclasses import dataclass

import numpy as np
import trimesh
from numpy.typing import NDArray

from pointjury.demo.parts import Colour, Part, assemble, curve, rod, slab

WOODS = ((196, 142, 84), (150, 92, 52), (214, 170, 112), (120, 72, 44))
FABRICS = ((30, 122, 128), (186, 58, 48), (222, 164, 44), (58, 84, 150), (88, 132, 72))
STEEL = (58, 60, 66)

BACKS = ("spindles", "hoop", "ladder", "cross", "padded")
CHAIR_LEGS = ("tapered", "turned", "square", "sled", "swivel")
TABLE_LEGS = ("tapered", "turned", "square", "sled", "pedestal")
TURNED = (0.55, 0.7, 0.8, 0.95, 1.25, 0.7, 1.2, 0.8, 1.15, 1.35, 1.3, 1.0, 0.7, 1.2, 0.85, 0.9)


@dataclass(frozen=True)
class _Plan:
    """The seat or top that everything else is fitted to."""

    width: float
    depth: float
    height: float
    stock: float  # The radius of a leg.
    inset: float  # Where the legs stand, as a share of the width and depth.
    wood: Colour
    fabric: Colour

    def corner(self, front: int) -> NDArray[np.float64]:
        return np.array([self.inset * self.width / 2, self.height, front * self.inset * self.depth / 2])


def chair(
    seed: int, *, back: str | None = None, legs: str | None = None, arms: bool | None = None
) -> trimesh.Trimesh:
    """A chair. The seed decides its proportions, and whichever of BACKS, CHAIR_LEGS and arms is not given."""
    rng = np.random.default_rng([1, seed])
    drawn = rng.choice(BACKS), rng.choice(CHAIR_LEGS, p=(0.3, 0.2, 0.3, 0.1, 0.1)), rng.random() < 0.35
    back, legs, arms = back or drawn[0], legs or drawn[1], drawn[2] if arms is None else arms
    corners = 3.0 if back == "hoop" and legs != "square" else rng.uniform(5, 12)
    width, depth, height, stock = rng.uniform((0.42, 0.40, 0.38, 0.017), (0.58, 0.52, 0.48, 0.025))
    inset = 0.72 if corners < 4 else 0.82
    plan = _Plan(width, depth, height, stock, inset, WOODS[seed % len(WOODS)], FABRICS[seed % len(FABRICS)])
    seat = slab((plan.width, 0.042, plan.depth), plan.wood, corners=corners, edges=9, taper=0.05)
    parts = [seat.moved((0, plan.height, 0)), *_legs(legs, plan, rng)]
    if back == "padded" or rng.random() < 0.6:
        thick = rng.uniform(0.07, 0.11)
        cushion = slab(
            (0.96 * plan.width, thick, 0.92 * plan.depth), plan.fabric, corners=corners, taper=0.05
        )
        parts.append(cushion.moved((0, plan.height + 0.008 + thick / 2, 0.03 * plan.depth)))
    tall, lean = rng.uniform(0.36, 0.58), rng.uniform(0.08, 0.26)
    foot = plan.corner(-1) * (0, 1, 1) - (0, 0, 0.015)
    parts += [part.moved(foot, lean=lean) for part in _back(back, plan, tall, rng)]
    if arms:
        parts += _paired(_arm(plan, foot, lean, rng))
    return assemble(parts)


def table(seed: int, *, legs: str | None = None) -> trimesh.Trimesh:
    """A dining, side or coffee table, with one of TABLE_LEGS."""
    rng = np.random.default_rng([2, seed])
    drawn = rng.choice(TABLE_LEGS, p=(0.25, 0.2, 0.3, 0.1, 0.15))
    legs = legs or drawn
    round_top = legs != "sled" and rng.random() < (0.8 if legs == "pedestal" else 0.2)
    width, depth, height, stock = rng.uniform((0.6, 0.5, 0.4, 0.022), (1.8, 0.95, 0.8, 0.045))
    width = depth if round_top or legs == "pedestal" else width
    inset = 0.6 if round_top else rng.uniform(0.75, 0.88)
    plan = _Plan(width, depth, height, stock, inset, WOODS[seed % len(WOODS)], STEEL)
    corners = 2 if round_top else rng.uniform(8, 40)
    top = slab((width, rng.uniform(0.025, 0.07), depth), plan.wood, corners=corners, edges=20)
    parts = [top.moved((0, height, 0)), *_legs(legs, plan, rng)]
    if legs == "square" and rng.random() < 0.4:
        shelf = slab((inset * width, 0.025, inset * depth), plan.wood, corners=40, edges=20)
        parts.append(shelf.moved((0, rng.uniform(0.2, 0.6) * height, 0)))
    return assemble(parts)


def _paired(parts: list[Part]) -> list[Part]:
    return [*parts, *(part.mirrored() for part in parts)]


def _legs(kind: str, plan: _Plan, rng: np.random.Generator) -> list[Part]:
    front, rear, stock = plan.corner(1), plan.corner(-1), plan.stock
    if kind in ("swivel", "pedestal"):
        return _column(kind, plan, rng)
    if kind == "sled":
        toe, heel = front * (1.1, 0, 1.2) + (0, 0.012, 0), rear * (1.1, 0, 1.3) + (0, 0.012, 0)
        middle = (toe + heel) / 2
        halves = (curve(top, *[end] * 5, middle) for top, end in ((front, toe), (rear, heel)))
        return _paired([rod(path, 0.6 * stock, STEEL) for path in halves])
    splay = 0.0 if kind == "square" else rng.uniform(0.03, 0.17) * plan.height
    radii = {"tapered": (0.6, 1.15), "turned": TURNED, "square": (0.8, 1.05)}[kind]
    paths = [
        curve(top * (1, 0, 1) + np.sign(top) * (splay, 0, splay), top, steps=32) for top in (front, rear)
    ]
    squareness = 8 if kind == "square" else 2
    side = [rod(path, stock * np.array(radii), plan.wood, squareness=squareness) for path in paths]
    across = []
    for level, radius, flat, chance in ((29, 0.011, 2.6, 0.8), (int(rng.integers(8, 15)), 0.01, 1, 0.65)):
        if rng.random() < chance:  # An apron under the seat, then stretchers.
            a, b = paths[0][level], paths[1][level]
            side.append(rod(curve(a, b, steps=2), radius, plan.wood, squareness=squareness, flat=flat))
            for end in (a, b) if flat > 1 else ((a + b) / 2,):
                path = curve(end, end * (-1, 1, 1), steps=2)
                across.append(rod(path, radius, plan.wood, squareness=squareness, flat=flat))
    return _paired(side) + across


def _column(kind: str, plan: _Plan, rng: np.random.Generator) -> list[Part]:
    colour, feet = (STEEL, 5) if kind == "swivel" else (plan.wood, int(rng.integers(3, 5)))
    hub, spread = 0.28 * plan.height, rng.uniform(0.42, 0.6) * plan.depth
    radii = (1.5, 1.5, 1.0, 1.0) if kind == "swivel" else 1.6 * np.array(TURNED[::-1])
    column = curve((0, 0.7 * hub, 0), (0, plan.height, 0), steps=32)
    parts = [rod(column, plan.stock * np.asarray(radii), colour)]
    for angle in 2 * np.pi * np.arange(feet) / feet:
        out = spread * np.array([np.sin(angle), 0, np.cos(angle)])
        path = curve((0, hub, 0), 0.9 * out + np.array([0, 0.8 * hub, 0]), out)
        parts.append(rod(path, (plan.stock, 0.7 * plan.stock), colour, squareness=3))
    return parts


def _back(kind: str, plan: _Plan, tall: float, rng: np.random.Generator) -> list[Part]:
    """A back that stands upright on the origin."""
    half, wood, bow = plan.inset * plan.width / 2, plan.wood, rng.uniform(0.02, 0.07)
    flare, count = rng.uniform(1.0, 1.2), int(rng.integers(3, 8))

    def post(level: float) -> NDArray[np.float64]:
        return np.array([half * (1 + (flare - 1) * level), level * tall, 0.015])

    def rail(level: float, steps: int = 24) -> NDArray[np.float64]:
        return curve(post(level), (0, level * tall, 0.015 - 2 * bow), post(level) * (-1, 1, 1), steps=steps)

    if kind == "hoop":
        crown = (2.1 * half, 4 / 3 * tall, -0.02)
        hoop = curve(post(0), crown, np.multiply(crown, (-1, 1, 1)), post(0) * (-1, 1, 1), steps=49)
        tops = hoop[np.linspace(12, 36, count + 2).round().astype(int)]
        bases = curve((0.72 * half, 0, 0), (0, 0, -0.04), (-0.72 * half, 0, 0), steps=count + 2)
        spindles = [
            rod(curve(a, b), (0.008, 0.011, 0.008, 0.006), wood) for a, b in zip(bases, tops, strict=True)
        ]
        return [rod(hoop, 0.75 * plan.stock, wood, squareness=3), *spindles]
    level = 0.8 if kind == "padded" else 1.04
    stile = rod(curve(post(0), post(level)), (plan.stock, 0.8 * plan.stock), wood, squareness=4)
    parts = _paired([stile])
    if kind == "padded":
        share = rng.uniform(0.6, 0.85)
        pad = slab((1.02 * plan.width, share * tall, 0.075), plan.fabric, corners=5, bow=bow, taper=0.05)
        return [*parts, pad.moved((0, (1.05 - share / 2) * tall, 0.055 - bow / 2))]
    levels = np.linspace(0.93, 0.36, min(count, 4)) if kind == "ladder" else (0.93, 0.26)
    for level, flat in zip(levels, (3.6, 2.3, 2.3, 2.3), strict=False):
        parts.append(rod(rail(level), 0.01, wood, squareness=6, flat=flat))
    if kind == "spindles":
        for a, b in zip(rail(0.26, count + 2)[1:-1], rail(0.93, count + 2)[1:-1], strict=True):
            parts.append(rod(curve(a, b), (0.006, 0.01, 0.006), wood, flat=1.3))
    if kind == "cross":
        brace = curve(post(0.26), (0, 0.6 * tall, 0.015 - 2 * bow), post(0.9) * (-1, 1, 1))
        parts += _paired([rod(brace, 0.008, wood, squareness=6, flat=2)])
    return parts


def _arm(plan: _Plan, foot: NDArray[np.float64], lean: float, rng: np.random.Generator) -> list[Part]:
    """The arm on the +x side, from the leaning back to the front of the seat."""
    rise, front = rng.uniform(0.2, 0.26), plan.corner(1)
    shoulder = foot + np.array([1.06 * front[0], rise, 0.015 - rise * np.tan(lean)])
    hand = np.array([0.56 * plan.width, plan.height + rise, front[2]])
    elbow = (shoulder + hand) / 2 + (0.04, -0.015, 0)
    rest = rod(curve(shoulder, elbow, hand + np.array([0, 0, 0.04])), (0.017, 0.03), plan.wood, flat=0.5)
    prop = curve(front * (1.05, 1, 0.7), (hand[0], plan.height + rise / 3, 0.6 * front[2]), hand)
    return [rest, rod(prop, (0.8 * plan.stock, 0.6 * plan.stock), plan.wood)]
