"""When float32, which pc_error computes in, is too coarse for a cloud."""

import numpy as np
from numpy.typing import NDArray

# From here up, float32 steps by more than a thousandth: a millimetre, where the unit is the metre.
LARGE = 1 << 14
# A cloud this many times its own size from the origin spends four bits of each coordinate getting there.
FAR = 16


def fits_float32(points: NDArray[np.floating]) -> bool:
    """Whether float32 holds every coordinate exactly."""
    with np.errstate(over="ignore"):
        return points.dtype == np.float32 or bool((points.astype(np.float32) == points).all())


def needs_float64(points: NDArray[np.floating]) -> bool:
    """Whether rounding to float32 would cost this cloud, or a decoded version of it, real precision."""
    return is_far_from_origin(points) or (np.abs(points).max() >= LARGE and not fits_float32(points))


def is_far_from_origin(points: NDArray[np.floating]) -> bool:
    """Judged on the bulk of the points, since scanners leave strays at (0, 0, 0)."""
    sample = _sorted_sample(points)
    margin = len(sample) // 20
    size = (sample[-1 - margin] - sample[margin]).max()
    return bool(np.abs(sample[len(sample) // 2]).max() > FAR * size)


def central_point(points: NDArray[np.floating]) -> NDArray[np.float64]:
    """An origin amid the cloud. It is made of the cloud's own coordinates, so a grid stays a grid."""
    sample = _sorted_sample(points)
    return sample[len(sample) // 2]


def _sorted_sample(points: NDArray[np.floating]) -> NDArray[np.float64]:
    return np.sort(points[:: len(points) // 4096 + 1].astype(np.float64), axis=0)
