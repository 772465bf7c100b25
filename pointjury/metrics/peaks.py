"""Noticing references whose inferred peaks differ."""

import math
from collections.abc import Mapping

NOTICEABLE = 0.1  # dB


def differing_peaks(peaks: Mapping[str, float]) -> str | None:
    """A warning if the inferred `peaks` of references that are compared, by their names, differ."""
    usable = {name: peak for name, peak in peaks.items() if peak > 0}
    if not usable:
        return None
    low, high = min(usable, key=usable.__getitem__), max(usable, key=usable.__getitem__)
    shift = 20 * math.log10(usable[high] / usable[low])
    if shift < NOTICEABLE:
        return None
    return (
        f"The inferred peaks differ, from {usable[low]:g} for {low} to {usable[high]:g} for {high}, which "
        f"moves D1 and D2 by {shift:.1f} dB for the same error. If these clouds share a grid, state its peak."
    )
