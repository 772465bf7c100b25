"""The values of one pair of clouds, and pooling those of a sequence's frames."""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

LOSSLESS_DECIBELS = 99.99  # What MPEG's mmetric writes for an infinite PSNR.


class NotApplicable(Exception):
    """Raised by a metric that has no value for a pair. The message is the reason, as a clause."""


class Measurement(dict[str, float]):
    """Values by their keys.

    reasons: for each metric that is NaN, why it does not apply.
    misplaced: if the decoded cloud is not where its reference is, a text to follow its name.
    """

    def __init__(
        self, values: Mapping[str, float], reasons: Mapping[str, str] | None = None, misplaced: str = ""
    ) -> None:
        super().__init__(values)
        self.reasons, self.misplaced = dict(reasons or {}), misplaced

    def explain(self) -> list[str]:
        """A sentence for each reason, such as "No y_psnr, pcqm: the reference has no colour."."""
        keys: dict[str, list[str]] = {}
        for key, reason in self.reasons.items():
            keys.setdefault(reason, []).append(key)
        return [f"No {', '.join(blank)}: {reason}." for reason, blank in keys.items()]


def pool_frames(frames: Sequence[Measurement]) -> Measurement:
    """One value a key from the values of each frame: their mean, so for a PSNR the mean of the decibels.

    A metric that is undefined in any frame is undefined. `points` is the mean of a frame. `bpp` is left out:
    it is the sum of the bits over the sum of the reference's points, which only the caller knows.
    """
    keys = [key for key in frames[0] if key != "bpp"]
    values = {key: mean_of_parts(frame[key] for frame in frames) for key in keys}
    reasons = {key: reason for frame in frames for key, reason in frame.reasons.items()}
    misplaced = next((frame.misplaced for frame in frames if frame.misplaced), "")
    return Measurement(values | {"points": round(values["points"])}, reasons, misplaced)


def mean_of_parts(values: Iterable[float]) -> float:
    """The mean, in which one lossless part cannot hide the errors of the others.

    It is infinite only if every value is. Otherwise an infinite PSNR counts as 99.99 dB, or as the best
    finite value where that is higher.
    """
    values = list(values)
    finite = [value for value in values if value != math.inf]
    if not finite:
        return math.inf
    if len(set(values)) == 1:  # Exactly, where a sum would round.
        return values[0]
    lossless = max(LOSSLESS_DECIBELS, *finite)
    return fmean(lossless if value == math.inf else value for value in values)
