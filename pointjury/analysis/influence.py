"""A bootstrap over participants that needs no refitting, for estimates that are close to linear."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_DRAWS = 1 << 22  # Participants times resamples held at once.


def resample_linearly(
    estimate: NDArray, influence: NDArray | sparse.csr_array, count: int, seed: int = 0
) -> NDArray[np.float64]:
    """Resamples by estimates. `influence` is participants by estimates, and says how far each moves each.

    A resample draws the participants with replacement. Whoever is drawn k times moves the estimates by
    k - 1 times their influence. The same seed and number of participants give the same draws.
    """
    rng, people = np.random.default_rng(seed), influence.shape[0]
    if not people:
        return np.tile(estimate, (count, 1))
    rows, width = np.empty((count, len(estimate))), max(1, _DRAWS // people)
    for first in range(0, count, width):
        batch = min(width, count - first)
        drawn = rng.integers(people, size=(batch, people)) + people * np.arange(batch)[:, None]
        times = np.bincount(drawn.ravel(), minlength=batch * people).reshape(batch, people)
        rows[first : first + batch] = estimate + (times - 1.0) @ influence
    return rows
