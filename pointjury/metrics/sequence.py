"""What the frames of a reference sequence have in common."""

from collections.abc import Iterable
from typing import NamedTuple

from pointjury.clouds.cloud import Cloud
from pointjury.metrics.prepared import PreparedReference


class Survey(NamedTuple):
    peak: float  # The largest of the frames' own, so that decibels mean the same in every frame.
    points: list[int]  # Of each frame.


def survey_reference(frames: Iterable[Cloud]) -> Survey:
    """Read each frame once, and keep none."""
    found = [(PreparedReference(frame).peak, len(frame)) for frame in frames]
    return Survey(max(peak for peak, _ in found), [count for _, count in found])
