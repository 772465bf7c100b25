"""The moments of neighbourhoods, and the planes and quadrics that fit them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.normals import flattest_directions
from pointjury.clouds.spatial.neighbourhoods import Neighbourhoods
from pointjury.kernels import kernel, summing_kernel

TERMS = 6
DEPENDENT = 1e-13  # A term is left out when this little of the largest is left of it, in squares.


class Quadrics(NamedTuple):
    """For each query, z = a x^2 + b y^2 + c xy + d x + e y + f in a frame with the query at its origin."""

    projections: NDArray[np.float64]  # (n, 3): from the query along the frame's z to the surface.
    normals: NDArray[np.float64]  # (n, 3): the surface's unit normal there. Its sign means nothing.
    curvatures: NDArray[np.float64]  # (n,): the size of the mean curvature there, in 1 / unit.


def fit_quadrics(found: Neighbourhoods, unit: float) -> Quadrics:
    """Least-squares quadrics, in the frames of the neighbourhoods' principal axes, z the flattest.

    Where the points do not settle all six terms, the largest are fitted and the rest are zero, as in the
    basic solution of a pivoted QR. Which are largest depends on the scale, so lengths are taken in `unit`s.
    """
    covariances = moments(found)[1]
    return _fit_quadrics(found, covariances, flattest_directions(covariances), unit)


@summing_kernel
def moments(found: Neighbourhoods) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each neighbourhood's mean offset (n, 3), and covariance (n, 6) as xx, xy, xz, yy, yz, zz over n."""
    starts, offsets = found.starts, found.offsets
    means, covariances = np.empty((len(starts) - 1, 3)), np.empty((len(starts) - 1, 6))
    for i in range(len(means)):
        sx = sy = sz = xx = xy = xz = yy = yz = zz = 0.0
        for j in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            x, y, z = np.float64(offsets[0, j]), np.float64(offsets[1, j]), np.float64(offsets[2, j])
            sx, sy, sz = sx + x, sy + y, sz + z
            xx, xy, xz, yy, yz, zz = xx + x * x, xy + x * y, xz + x * z, yy + y * y, yz + y * z, zz + z * z
        n = max(starts[i + 1] - starts[i], 1)
        means[i, 0], means[i, 1], means[i, 2] = sx / n, sy / n, sz / n
        # In this form whole numbers give exact results, so a flat patch of voxels is exactly flat.
        scaled = (
            n * xx - sx * sx,
            n * xy - sx * sy,
            n * xz - sx * sz,
            n * yy - sy * sy,
            n * yz - sy * sz,
            n * zz - sz * sz,
        )
        for entry in range(6):
            covariances[i, entry] = scaled[entry] / (n * n)
    return means, covariances


@summing_kernel
def _fit_quadrics(found: Neighbourhoods, covariances: np.ndarray, flattest: np.ndarray, unit: float) -> tuple:
    starts, count = found.starts, len(covariances)
    projections, normals, curvatures = np.empty((count, 3)), np.empty((count, 3)), np.empty(count)
    system, terms, used = np.empty((TERMS, TERMS + 1)), np.empty(TERMS), np.empty(TERMS, np.uint32)
    for i in range(count):
        w = (flattest[i, 0], flattest[i, 1], flattest[i, 2])
        u, v = _principal_axes(covariances[i], w)
        _normal_equations(found.offsets, starts[i], starts[i + 1], u, v, w, 1 / unit, system)
        _solve(system, used, terms)
        a, b, c, d, e, f = terms[0], terms[1], terms[2], terms[3], terms[4], terms[5]
        slope = math.sqrt(1 + d * d + e * e)
        curvatures[i] = abs((1 + d * d) * b + (1 + e * e) * a - c * d * e) / (slope * slope * slope * unit)
        for axis in range(3):
            projections[i, axis] = f * unit * w[axis]
            normals[i, axis] = (w[axis] - d * u[axis] - e * v[axis]) / slope
    return Quadrics(projections, normals, curvatures)


@kernel
def _principal_axes(covariance: np.ndarray, w: tuple) -> tuple:
    """The directions of most and of middling variance, given `w`, that of least."""
    s = (0.0, -w[2], w[1]) if abs(w[0]) < 0.7 else (w[2], 0.0, -w[0])
    s = _blend(s, 1 / math.sqrt(_dot(s, s)), w, 0.0)
    t = (w[1] * s[2] - w[2] * s[1], w[2] * s[0] - w[0] * s[2], w[0] * s[1] - w[1] * s[0])
    # The leading eigenvector of the 2 by 2 covariance in the plane of s and t.
    half, across = (_form(covariance, s, s) - _form(covariance, t, t)) / 2, _form(covariance, s, t)
    root = math.sqrt(half * half + across * across)
    cos, sin = (half + root, across) if half > 0 else (across, root - half)
    length = math.sqrt(cos * cos + sin * sin)
    cos, sin = (cos / length, sin / length) if length > 0 else (1.0, 0.0)
    return _blend(s, cos, t, sin), _blend(s, -sin, t, cos)


@kernel
def _form(c: np.ndarray, p: tuple, q: tuple) -> float:
    """p' C q, for the six entries of a symmetric C."""
    return _dot(p, (_dot((c[0], c[1], c[2]), q), _dot((c[1], c[3], c[4]), q), _dot((c[2], c[4], c[5]), q)))


@summing_kernel
def _dot(p: tuple, q: tuple) -> float:
    return p[0] * q[0] + p[1] * q[1] + p[2] * q[2]


@kernel
def _blend(p: tuple, a: float, q: tuple, b: float) -> tuple:
    return a * p[0] + b * q[0], a * p[1] + b * q[1], a * p[2] + b * q[2]


@summing_kernel
def _normal_equations(
    offsets: np.ndarray, start: int, end: int, u: tuple, v: tuple, w: tuple, scale: float, system: np.ndarray
) -> None:
    """Fill `system` with [M'M | M'z], for the rows M = (xx, yy, xy, x, y, 1).

    sij is the sum of x^i y^j, and zij that of z x^i y^j.
    """
    s40 = s31 = s22 = s13 = s04 = s30 = s21 = s12 = s03 = s20 = s11 = s02 = s10 = s01 = 0.0
    z20 = z02 = z11 = z10 = z01 = z00 = 0.0
    u, v, w = _blend(u, scale, u, 0.0), _blend(v, scale, v, 0.0), _blend(w, scale, w, 0.0)
    for j in range(np.uint64(start), np.uint64(end)):
        point = np.float64(offsets[0, j]), np.float64(offsets[1, j]), np.float64(offsets[2, j])
        x, y, z = _dot(u, point), _dot(v, point), _dot(w, point)
        xx, xy, yy = x * x, x * y, y * y
        s40, s31, s22, s13, s04 = s40 + xx * xx, s31 + xx * xy, s22 + xx * yy, s13 + xy * yy, s04 + yy * yy
        s30, s21, s12, s03 = s30 + xx * x, s21 + xx * y, s12 + yy * x, s03 + yy * y
        s20, s11, s02, s10, s01 = s20 + xx, s11 + xy, s02 + yy, s10 + x, s01 + y
        z20, z11, z02 = z20 + z * xx, z11 + z * xy, z02 + z * yy
        z10, z01, z00 = z10 + z * x, z01 + z * y, z00 + z
    rows = (
        (s40, s22, s31, s30, s21, s20, z20),
        (s22, s04, s13, s12, s03, s02, z02),
        (s31, s13, s22, s21, s12, s11, z11),
        (s30, s12, s21, s20, s11, s10, z10),
        (s21, s03, s12, s11, s02, s01, z01),
        (s20, s02, s11, s10, s01, np.float64(end - start), z00),
    )
    for row in range(TERMS):
        for column in range(TERMS + 1):
            system[row, column] = rows[row][column]


@kernel
def _solve(system: np.ndarray, used: np.ndarray, terms: np.ndarray) -> None:
    """Gauss-Jordan elimination on the largest diagonal entry left, which are the pivots of a QR of M."""
    least = 0.0
    for term in range(TERMS):
        used[term], terms[term] = 0, 0.0
        least = max(least, DEPENDENT * system[term, term])
    for _ in range(TERMS):
        pivot, largest = np.uint32(0), 0.0
        for term in range(TERMS):
            value = 0.0 if used[term] else system[term, term]
            pivot, largest = (np.uint32(term), value) if value > largest else (pivot, largest)
        if largest <= least:
            break
        used[pivot], inverse = 1, 1 / largest
        for column in range(TERMS + 1):
            system[pivot, column] *= inverse
        for row in range(TERMS):
            factor = 0.0 if row == pivot else system[row, pivot]
            for column in range(TERMS + 1):
                system[row, column] -= factor * system[pivot, column]
    for term in range(TERMS):
        terms[term] = system[term, TERMS] if used[term] else 0.0
