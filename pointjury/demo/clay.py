"""Smooth bodies, modelled as signed distances on a grid and sampled where the sign changes."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

Field = Callable[[NDArray, NDArray, NDArray], NDArray]  # Of x, y and z in metres, which broadcast.
Paint = Callable[[NDArray, NDArray], ArrayLike]  # From points and normals (n, 3) to RGB: one, or (n, 3).

AIR = 0.05  # The distance of cells that nothing is near.


@dataclass
class _Lump:
    distance: Field
    low: NDArray
    high: NDArray
    blend: float
    sign: int  # -1 carves.


@dataclass
class Layer:
    """One material. Its lumps melt into each other, and it meets other layers in a seam.

    `trim` is positive where the layer is cut away, and `folds` pushes its surface outwards.
    """

    paint: Paint
    trim: Field | None = None
    folds: Field | None = None
    origin: ArrayLike = (0, 0, 0)  # Where the lumps are measured from.
    lumps: list[_Lump] = field(default_factory=list)

    def ball(self, centre: ArrayLike, radii: ArrayLike, blend: float = 0.02, *, carve: bool = False) -> None:
        """Add or carve an ellipsoid, with a fillet of about `blend`."""
        c, r = self._placed(centre), np.broadcast_to(np.asarray(radii, np.float32), 3)

        def distance(x: NDArray, y: NDArray, z: NDArray) -> NDArray:
            u, v, w = ((x - c[0]) / r[0]) ** 2, ((y - c[1]) / r[1]) ** 2, ((z - c[2]) / r[2]) ** 2
            level = np.sqrt(u + v + w) + 1e-6
            return level * (level - 1) / np.sqrt(u / r[0] ** 2 + v / r[1] ** 2 + w / r[2] ** 2 + 1e-6)

        self.lumps.append(_Lump(distance, c - r, c + r, blend, -1 if carve else 1))

    def limb(
        self,
        start: ArrayLike,
        end: ArrayLike,
        radii: tuple[float, ...],
        blend: float = 0.02,
        *,
        depth: float = 1,
        hem: bool = False,
    ) -> None:
        """Add a capsule whose radius runs through two or three `radii`, and is `depth` times that along z.

        With `hem`, its end is flat, like a sleeve's.
        """
        a, b = self._placed(start), self._placed(end)
        d = (b - a) / np.array([1, 1, depth], np.float32)
        length, first, last = float(np.linalg.norm(d)), radii[0], radii[-1]
        bulge = 4 * radii[1] - 2 * (first + last) if len(radii) == 3 else 0

        def distance(x: NDArray, y: NDArray, z: NDArray) -> NDArray:
            x, y, z = x - a[0], y - a[1], (z - a[2]) / depth
            along = (x * d[0] + y * d[1] + z * d[2]) / length**2
            t = along.clip(0, 1)
            away = np.sqrt((x - t * d[0]) ** 2 + (y - t * d[1]) ** 2 + (z - t * d[2]) ** 2)
            away -= first + t * (last - first + bulge * (1 - t))
            return np.maximum(away, (along - 1) * length) if hem else away

        room = max(radii) * np.array([1, 1, depth])
        self.lumps.append(_Lump(distance, np.minimum(a, b) - room, np.maximum(a, b) + room, blend, 1))

    def _placed(self, point: ArrayLike) -> NDArray[np.float32]:
        return np.add(self.origin, point).astype(np.float32)


def sample_layers(layers: list[Layer], cell: float) -> tuple[NDArray, NDArray, NDArray]:
    """Points, unit normals and unlit RGB of the outer surface, about 1.5 points to a `cell` squared."""
    boxes = [_box(layer.lumps, cell) for layer in layers]
    origin = np.min([low for low, _ in boxes], axis=0)
    shape = np.max([high for _, high in boxes], axis=0) - origin
    distances, materials = np.full(shape, AIR, np.float32), np.zeros(shape, np.uint8)
    for number, (layer, (low, high)) in enumerate(zip(layers, boxes, strict=True)):
        own, window = _distances(layer, low, high, cell), _window(low - origin, high - origin)
        materials[window][own < distances[window]] = number
        np.minimum(distances[window], own, out=distances[window])

    flat, strides = distances.ravel(), np.array(distances.strides) // distances.itemsize
    inside, found = flat < 0, []
    for axis, stride in enumerate(strides):
        cells = np.flatnonzero(inside[:-stride] != inside[stride:])
        places = np.stack(np.unravel_index(cells, distances.shape), axis=1).astype(float)
        places[:, axis] += flat[cells] / (flat[cells] - flat[cells + stride])
        found.append((places, np.where(inside[cells], cells, cells + stride)))
    places, cells = (np.concatenate(arrays) for arrays in zip(*found, strict=True))
    normals = np.stack([flat[cells + stride] - flat[cells - stride] for stride in strides], axis=1)
    points, colours, material = (places + origin) * cell, np.empty_like(places), materials.ravel()[cells]
    for number, layer in enumerate(layers):
        colours[material == number] = layer.paint(points[material == number], normals[material == number])
    return points, normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-9), colours


def _distances(layer: Layer, low: NDArray, high: NDArray, cell: float) -> NDArray[np.float32]:
    distances = np.full(high - low, AIR, np.float32)
    for lump in layer.lumps:
        first, last = _box([lump], cell)
        window = _window(first - low, last - low)
        axes = [(np.arange(a, b) * cell).astype(np.float32) for a, b in zip(first, last, strict=True)]
        old, new = lump.sign * distances[window], lump.distance(*np.ix_(*axes))
        overlap = np.maximum(lump.blend - np.abs(old - new), 0)
        distances[window] = lump.sign * (np.minimum(old, new) - overlap**2 / (4 * lump.blend))
    near = np.nonzero(distances < 0.015)
    x, y, z = (((index + first) * cell).astype(np.float32) for index, first in zip(near, low, strict=True))
    if layer.folds:
        distances[near] -= layer.folds(x, y, z)
    if layer.trim:
        distances[near] = np.maximum(distances[near], layer.trim(x, y, z))
    return distances


def _box(lumps: list[_Lump], cell: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first and last cells that the lumps can change, with their fillets and folds."""
    low = np.min([lump.low - lump.blend - 0.012 for lump in lumps], axis=0)
    high = np.max([lump.high + lump.blend + 0.012 for lump in lumps], axis=0)
    return np.floor(low / cell).astype(np.intp) - 2, np.ceil(high / cell).astype(np.intp) + 3


def _window(low: NDArray, high: NDArray) -> tuple[slice, ...]:
    return tuple(map(slice, low, high))
