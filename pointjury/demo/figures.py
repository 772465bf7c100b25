"""Dressed human-like figures, in metres, that stand on y = 0 and face +z."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.cloud import Cloud
from pointjury.demo.clay import Layer, Paint, sample_layers
from pointjury.demo.heads import SIDES, head
from pointjury.demo.paints import bake_light, dotted, plaid, plain, streaked, waves
from pointjury.demo.parts import Colour

Point = tuple[float, float, float]

# For the +x side, and mirrored for the other: elbow, wrist, and where the fingers and thumb point.
ARMS: dict[str, tuple[Point, Point, Point, Point]] = {
    "hanging": ((0.255, 1.13, -0.03), (0.285, 0.885, 0.04), (0, -1, 0.2), (-0.5, 0, 1)),
    "waving": ((0.39, 1.25, 0.05), (0.47, 1.49, 0.13), (0.2, 1, 0), (-1, 0.2, 0.1)),
    "akimbo": ((0.37, 1.19, -0.07), (0.2, 1.045, 0.02), (-0.6, -0.55, 0.65), (-0.3, 0.7, -0.1)),
    "offering": ((0.26, 1.14, 0.0), (0.37, 1.13, 0.23), (0.5, 0.1, 1), (0.8, 0.7, -0.4)),
    "forward": ((0.24, 1.14, 0.05), (0.22, 0.97, 0.24), (-0.15, -0.6, 1), (-0.3, 1, 0.6)),
    "backward": ((0.25, 1.16, -0.14), (0.275, 0.91, -0.16), (0, -1, 0.1), (-0.4, 0, 1)),
}
# Knee, ankle, and where the toes point.
LEGS: dict[str, tuple[Point, Point, Point]] = {
    "standing": ((0.1, 0.5, 0.01), (0.105, 0.085, -0.02), (0.22, 0, 1)),
    "easy": ((0.125, 0.505, 0.06), (0.175, 0.085, 0.04), (0.5, 0, 1)),
    "leading": ((0.095, 0.52, 0.16), (0.09, 0.085, 0.22), (0.12, 0, 1)),
    "trailing": ((0.095, 0.51, -0.06), (0.095, 0.145, -0.29), (0.1, -0.45, 1)),
}


@dataclass(frozen=True)
class Person:
    arms: tuple[str, str]
    legs: tuple[str, str]
    outfit: str  # A `shirt` with trousers, a `coat` over them, or a `dress`.
    hair_style: str
    slight: bool = False
    top: Paint = plain((214, 168, 58))  # noqa: RUF009 (a function)
    skin: Colour = (232, 180, 146)
    hair: Colour = (74, 48, 32)
    shoes: Colour = (124, 72, 40)


PEOPLE = {
    "waver": Person(
        ("waving", "hanging"),
        ("standing", "easy"),
        "shirt",
        "short",
        top=plaid((204, 56, 48), (34, 36, 62), (250, 226, 190), 0.09),
    ),
    "dancer": Person(
        ("akimbo", "offering"),
        ("standing", "easy"),
        "dress",
        "bun",
        slight=True,
        top=dotted((16, 138, 146), (252, 240, 214)),
        skin=(190, 130, 92),
        hair=(44, 32, 30),
        shoes=(196, 48, 52),
    ),
    "walker": Person(("backward", "forward"), ("leading", "trailing"), "coat", "short"),
}


def figure(name: str, cell: float) -> Cloud:
    """One of PEOPLE, with light baked into its colours and points about `cell` apart."""
    person = PEOPLE[name]
    layers = head(
        np.array([0, 1.635, 0.015]), person.skin, person.hair, person.hair_style, slight=person.slight
    )
    top, trousers = _torso(person), _hips(person)
    for side, arm, leg in zip(SIDES, person.arms, person.legs, strict=True):
        layers += _arm(person, top, side, *(side * np.array(ARMS[arm])))
        layers += _leg(person, trousers, side, *(side * np.array(LEGS[leg])))
    points, normals, colours = sample_layers([*layers, top, trousers, *_trimmings(person)], cell)
    return Cloud(points, bake_light(points, normals, colours), normals)


def _torso(person: Person) -> Layer:
    def neckline(x: NDArray, y: NDArray, z: NDArray) -> NDArray:
        return 0.088 - np.hypot(x, 0.75 * (y - 1.5))

    dress = person.outfit == "dress"
    top = Layer(
        person.top, neckline if dress else None, waves(1, (0.08, 0.16, 0.1), 0.001 if dress else 0.002)
    )
    chest, waist, hem = (0.134, 0.112, 0.162) if person.slight else (0.162, 0.15, 0.168)
    top.limb((0, 1.315, 0), (0, 1.09, 0.005), (chest, waist), depth=0.72)
    if not dress:
        bottom, flare = (0.79, 0.2) if person.outfit == "coat" else (0.915, hem + 0.008)
        top.limb((0, 1.1, 0.005), (0, bottom, 0), (waist, flare), 0.01, depth=0.76, hem=True)
    for side in SIDES:
        top.limb(side * (0.03, 1.455, -0.02), side * _shoulder(person), (0.046, 0.049), 0.035)
        if person.slight:
            top.ball(side * (0.048, 1.285, 0.052), (0.066, 0.06, 0.056), 0.035)
    return top


def _shoulder(person: Person) -> NDArray[np.float64]:
    return np.array([0.15 if person.slight else 0.175, 1.39, -0.012])


def _hips(person: Person) -> Layer:
    if person.outfit == "dress":

        def pleats(x: NDArray, y: NDArray, z: NDArray) -> NDArray:
            angle = np.arctan2(x, z)
            return 0.018 * (1.05 - y).clip(0) * np.sin(13 * angle + 1.5 * np.sin(3 * angle))

        skirt = Layer(person.top, folds=pleats)
        skirt.limb((0, 1.08, 0.005), (0, 0.53, 0.01), (0.115, 0.225, 0.29), depth=0.8, hem=True)
        return skirt
    denim = streaked((58, 92, 142), (0.09, 0.1, 0.09), 0.03)
    trousers = Layer(denim, folds=waves(6, (0.07, 0.14, 0.07), 0.0022))
    trousers.ball((0, 0.93, -0.005), (0.152, 0.11, 0.11))
    return trousers


def _arm(
    person: Person, top: Layer, side: NDArray, elbow: NDArray, wrist: NDArray, ahead: NDArray, thumb: NDArray
) -> list[Layer]:
    shoulder, skin, k = side * _shoulder(person), Layer(plain(person.skin)), 0.85 if person.slight else 1.0
    skin.limb(shoulder, elbow, (0.044 * k, 0.046 * k, 0.037 * k))
    skin.limb(elbow, wrist, (0.037 * k, 0.038 * k, 0.024 * k), 0.006)
    if person.outfit == "dress":
        top.limb(shoulder, shoulder + 0.42 * (elbow - shoulder), (0.047, 0.048), 0.01, hem=True)
    else:
        cuff = elbow + (0.4 if person.outfit == "shirt" else 0.95) * (wrist - elbow)
        top.limb(shoulder, elbow, (0.054 * k, 0.056 * k, 0.049 * k), 0.016)
        top.limb(elbow, cuff, (0.049 * k, 0.047 * k, 0.041 * k), 0.006, hem=True)
        top.limb(cuff - 0.12 * (wrist - elbow), cuff, (0.045 * k, 0.047 * k), 0.002, hem=True)

    ahead = ahead / np.linalg.norm(ahead)
    across = thumb - thumb @ ahead * ahead
    across /= np.linalg.norm(across)
    palm = np.cross(ahead, across) * side[0]

    def hand(forwards: float, sideways: float, inwards: float = 0) -> NDArray:
        return wrist + (k + 1) / 2 * (forwards * ahead + sideways * across + inwards * palm)

    for offset, length in ((0.028, 0.074), (0.009, 0.082), (-0.01, 0.076), (-0.028, 0.06)):
        knuckle, joint = hand(0.088, offset), hand(0.088 + 0.55 * length, 1.25 * offset, 0.005)
        skin.limb(hand(0.012, 0.4 * offset), knuckle, (0.016 * k, 0.011), 0.008)
        skin.limb(knuckle, joint, (0.0096 * k, 0.0088 * k), 0.002)
        skin.limb(joint, hand(0.088 + length, 1.4 * offset, 0.016), (0.0088 * k, 0.0074 * k), 0.002)
    skin.limb(hand(0.02, 0.015), hand(0.06, 0.05, 0.01), (0.017 * k, 0.011 * k), 0.008)
    skin.limb(hand(0.06, 0.05, 0.01), hand(0.096, 0.068, 0.016), (0.011 * k, 0.009 * k), 0.002)
    return [skin]


def _leg(
    person: Person, trousers: Layer, side: NDArray, knee: NDArray, ankle: NDArray, toes: NDArray
) -> list[Layer]:
    hip, skin, k = side * (0.078, 0.91, 0), Layer(plain(person.skin)), 0.88 if person.slight else 1.0
    calf = knee + 0.33 * (ankle - knee) - (0, 0, 0.014)
    if person.outfit == "dress":
        skin.limb(knee + 0.3 * (hip - knee), knee, (0.056, 0.045))
        skin.limb(knee, calf, (0.043, 0.047, 0.047), 0.002)
        skin.limb(calf, ankle, (0.047, 0.037, 0.026), 0.002)
    else:
        skin.limb(calf, ankle, (0.03, 0.029))
        trousers.limb(hip, knee, (0.086, 0.08 * k, 0.063 * k), 0.015)
        trousers.limb(
            knee, ankle - 0.035 * (ankle - knee), (0.063 * k, 0.064 * k, 0.052 * k), 0.006, hem=True
        )

    toes = k * toes / np.linalg.norm(toes)
    heel = ankle - 0.025 * toes - (0, 0.055, 0)

    def above_ground(x: NDArray, y: NDArray, z: NDArray) -> NDArray:
        return (heel[1] - 0.03 + toes[1] / toes[2] * (z - heel[2])).clip(0) - y

    def leather(points: NDArray, normals: NDArray) -> NDArray:
        return np.where(above_ground(*points.T)[:, None] > -0.014, (232, 222, 204), person.shoes)

    shoe = Layer(leather, above_ground)
    shoe.limb(heel, heel + 0.185 * toes - (0, 0.022, 0), (0.04 * k, 0.046 * k, 0.038 * k))
    shoe.limb(ankle + 0.005 * toes - (0, 0.015, 0), heel + 0.13 * toes, (0.036 * k, 0.028 * k), 0.02)
    return [skin, shoe]


def _trimmings(person: Person) -> list[Layer]:
    """Collars, buttons and belts: the fine detail that a codec loses first."""
    if person.outfit == "dress":
        belt, neck = Layer(plain(person.shoes), lambda x, y, z: y - 1.115), Layer(plain(person.skin))
        belt.limb((0, 1.12, 0.005), (0, 1.07, 0.005), (0.124, 0.127), depth=0.79, hem=True)
        neck.limb((0, 1.33, -0.002), (0, 1.3, -0.002), (0.125, 0.12), depth=0.7)
        neck.limb((-0.1, 1.41, -0.016), (0.1, 1.41, -0.016), (0.034, 0.06, 0.034), 0.04)
        return [belt, neck]
    collar, buttons = Layer(person.top), Layer(plain((244, 236, 218)))
    collar.trim = lambda x, y, z: np.minimum(0.55 * (y - 1.455) - np.abs(x), z)
    collar.limb((0, 1.46, -0.014), (0, 1.525, -0.022), (0.078, 0.064), hem=True)
    for side in SIDES:
        for drop in (0.0, 0.012, 0.024):
            collar.limb(side * (0.058, 1.5 - drop, 0.02), side * (0.046, 1.432, 0.088), (0.011, 0.006), 0.01)
    heights = np.arange(1.39, 0.93, -0.085)
    fronts = np.interp(heights, (0.95, 1.1, 1.31, 1.39), (0.131, 0.12, 0.119, 0.106))
    for y, z in zip(heights, fronts, strict=True):
        buttons.ball((0, y, z), (0.008, 0.008, 0.007), 0.002)
    return [collar, buttons]
