"""The points that participants download for free viewing: a scene's own splats, as small as is simple.

A pack is one zlib stream of these parts, all little-endian:

1. the length of the header as 32 bits, then the header as JSON;
2. for x, y and z, the sorted values that the coordinate takes, as float32 in frames;
3. for x, y and z, the steps of each point's index into those values, as four planes of bytes;
4. if there are colours, the steps of red, green and blue modulo 256, then each point's lot (see Splats).

Points are sorted by position, so their order tells nothing of the codec, and the steps are small.
"""

import json
import struct
import zlib

import numpy as np

from pointjury.render.scene import Scene

EXACT_VALUES = 1 << 16  # A cloud on any grid of up to 16 bits has no more along an axis.
FINEST_STEP = 2.0**-14  # In frames. Other clouds are rounded to this, half a pixel at the highest zoom.


def pack_points(scene: Scene) -> bytes:
    """The points of `scene` with its point size. Positions on a grid, and all colours, are exact."""
    positions, colours = scene.splats.positions, scene.splats.colours
    exact = all(len(np.unique(axis)) <= EXACT_VALUES for axis in positions)
    if not exact:
        positions = (np.round(positions / FINEST_STEP) * FINEST_STEP).astype(np.float32)
    values, indices = zip(*(np.unique(axis, return_inverse=True) for axis in positions), strict=True)
    order = np.lexsort((indices[2], indices[0], indices[1]))
    header = {
        "points": len(order),
        "values": [len(axis) for axis in values],
        "coloured": colours is not None,
        "point_width": scene.point_width,
        "background": scene.camera.background,
    }
    text = json.dumps(header).encode()
    parts = [struct.pack("<I", len(text)), text, *(axis.astype("<f4").tobytes() for axis in values)]
    for index in indices:
        steps = np.diff(index[order], prepend=0)
        unsigned = np.where(steps < 0, -2 * steps - 1, 2 * steps)  # 0, -1, 1, -2 become 0, 1, 2, 3.
        parts.append(_planes(unsigned).tobytes())
    if colours is not None:
        planes = _planes(colours[order])
        parts.append(np.diff(planes[:3], prepend=np.uint8(0)).tobytes())
        # Lots are noise, which costs a byte a point, and only points on a grid share a depth.
        parts.append(planes[3].tobytes() if exact else bytes(len(order)))
    return zlib.compress(b"".join(parts))


def _planes(numbers: np.ndarray) -> np.ndarray:
    """The four bytes (4, n) of each number, lowest first."""
    return numbers.astype("<u4").view(np.uint8).reshape(-1, 4).T
