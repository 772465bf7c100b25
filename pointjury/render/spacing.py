"""The one rule for point size: the width that closes a cloud's pinholes, and leaves its cracks open."""

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.neighbours import nearest_neighbours
from pointjury.clouds.spatial.tree import build_tree
from pointjury.kernels import kernel

SAMPLES = 3000
NEIGHBOURS = 32
STRAY = 3.0  # A point whose neighbours are this many times as far as is usual is an outlier.
USUAL_SHARE = 0.88  # The usual gap is the one that this share of the points do not exceed.
CLOSED_SHARE = 0.99  # Of the points that are not beside a crack or a hole, those whose gap is closed.
WIDEST_PINHOLE = 1.65  # In usual gaps. On a grid, two missing points are a pinhole, and two by two a hole.
CRACK_WIDTH, CRACK_LENGTH = 0.8, 2.0  # In usual gaps: the empty strip that leads out of a gap in a crack.
DIRECTIONS = 48


def closing_width(positions: NDArray[np.float32]) -> float | None:
    """The side of the squares that close the surface of distinct points (3, n), or None for one point.

    A point's gap is the widest empty circle beside it in its tangent plane. A square as wide as a gap
    closes it from any angle. Gaps that are far wider than usual are holes or rims, and gaps that go on
    in some direction are cracks. The width closes nearly all others: it is 1.4 spacings on a grid, and
    about 3.1 on a random sample.
    """
    if positions.shape[1] < 2:
        return None
    points = np.ascontiguousarray(positions.T).clip(-1e6, 1e6)  # Squares must fit in float32.
    tree = build_tree(points)
    sampled = tree.points[np.linspace(0, len(points) - 1, min(SAMPLES, len(points))).astype(np.intp)]
    distances, found = nearest_neighbours(tree, sampled, NEIGHBOURS + 1)
    touching, radii = float(np.median(distances[:, 1])), distances[:, -1]
    offsets = np.subtract(points[found[:, 1:]], sampled[:, None], dtype=np.float64)
    centred = offsets - offsets.mean(axis=1, keepdims=True)
    tangents = np.linalg.eigh(centred.transpose(0, 2, 1) @ centred)[1][:, :, 1:]
    centres = np.zeros((len(sampled), 2))
    _find_gap_centres(offsets @ tangents, centres)
    gaps = 2 * np.linalg.norm(centres, axis=1)
    on_surface = radii <= STRAY * np.median(radii)
    surrounded = on_surface & (gaps <= radii)
    if not surrounded.any():
        return touching
    usual = float(np.quantile(gaps[surrounded], USUAL_SHARE))

    # The wider gaps are looked at again from their middles, whence their far sides are seen too.
    wide = on_surface & (gaps > usual) & (gaps <= WIDEST_PINHOLE * usual)
    pinholes = np.empty(0)
    if wide.any():
        middles = sampled[wide] + np.einsum("mij,mj->mi", tangents[wide], centres[wide])
        around = points[nearest_neighbours(tree, middles.astype(np.float32), 2 * NEIGHBOURS)[1]]
        flat = (around - middles[:, None]) @ tangents[wide]
        pinholes = 2 * np.linalg.norm(flat[~_in_a_crack(flat, usual)], axis=2).min(axis=1)
    closable = np.concatenate([gaps[on_surface & (gaps <= usual)], pinholes])
    return max(touching, usual, float(np.quantile(closable, CLOSED_SHARE)))


def _in_a_crack(flat: NDArray[np.float64], usual: float) -> NDArray[np.bool_]:
    """For the points (m, k, 2) around each gap's middle, whether an empty strip leads away between them."""
    angles = np.linspace(0, 2 * np.pi, DIRECTIONS, endpoint=False)
    along = (flat / usual).astype(np.float32) @ np.array([np.cos(angles), np.sin(angles)], np.float32)
    aside = np.roll(along, DIRECTIONS // 4, axis=2)
    in_strip = (along > 0) & (along < CRACK_LENGTH) & (np.abs(aside) < CRACK_WIDTH / 2)
    return np.count_nonzero(in_strip.any(axis=1), axis=1) < DIRECTIONS


@kernel
def _find_gap_centres(flat: np.ndarray, centres: np.ndarray) -> None:
    """For each point's neighbours (m, k, 2), the centre (m, 2) of the widest empty circle through the point.

    That is the farthest corner of its Voronoi cell. The walk goes round the cell from the nearest
    neighbour a: the next corner lies on a's bisector, at a / 2 + t * (a turned left), where the bisector of
    another neighbour first cuts it. At a rim none does, and the centre is infinitely far.
    """
    for i in range(len(flat)):
        xs, ys = flat[i, :, 0], flat[i, :, 1]
        tiny = 1e-8 * (xs[-1] ** 2 + ys[-1] ** 2)
        first, least = 0, np.inf
        for j in range(len(xs)):
            if tiny < xs[j] ** 2 + ys[j] ** 2 < least:  # Not straight above or below.
                first, least = j, xs[j] ** 2 + ys[j] ** 2
        current, widest = first, 0.0
        for _ in range(len(xs)):
            ax, ay, t = xs[current], ys[current], np.inf
            for j in range(len(xs)):
                cross = ax * ys[j] - ay * xs[j]
                if cross > tiny and xs[j] ** 2 + ys[j] ** 2 > tiny:
                    cut = (xs[j] * (xs[j] - ax) + ys[j] * (ys[j] - ay)) / (2 * cross)
                    if cut < t:
                        current, t = j, cut
            if t == np.inf:
                centres[i, 0] = np.inf
                break
            x, y = ax / 2 - t * ay, ay / 2 + t * ax
            if x * x + y * y > widest:
                centres[i, 0], centres[i, 1], widest = x, y, x * x + y * y
            if current == first:
                break
