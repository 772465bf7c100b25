"""What would spoil a study, found before anyone spends time on it."""

import math
from collections import defaultdict
from collections.abc import Iterator

from pointjury.study.build.manifest import REFERENCE
from pointjury.study.build.records import Record

BITRATE_RATIO = 1.1  # Highest over lowest.
MISPLACED = 0.02  # Of the reference's diagonal.
RESHAPED = 0.25  # Likewise.


def inspect_source(name: str, records: dict[str, Record], rates: dict[str, float]) -> list[str]:
    """Plain sentences on one source, given each condition's record and bitrate."""
    findings = [*_bitrates(rates), *_identical(records), *_colour(records)]
    for condition, record in records.items():
        findings += [f"{condition} {text}" for text in _alone(record, records[REFERENCE])]
    return [f"{name}: {text}" for text in findings]


def _bitrates(rates: dict[str, float]) -> Iterator[str]:
    if rates and max(rates.values()) > BITRATE_RATIO * min(rates.values()):
        low, high = min(rates, key=rates.__getitem__), max(rates, key=rates.__getitem__)
        yield (
            f"the bitrates are unequal, from {rates[low]:.3g} bpp ({low}) to {rates[high]:.3g} bpp ({high}). "
            "A preference may be for the rate, not the codec."
        )


def _identical(records: dict[str, Record]) -> Iterator[str]:
    alike = defaultdict(list)
    for condition, record in records.items():
        if record.stimulus.box:
            alike[record.stimulus.digest].append(condition)
    for conditions in alike.values():
        if len(conditions) > 1:
            yield f"{' and '.join(conditions)} give identical pictures. Nobody can tell them apart."


def _colour(records: dict[str, Record]) -> Iterator[str]:
    plain = [condition for condition, record in records.items() if not record.stimulus.coloured]
    if 0 < len(plain) < len(records):
        yield (
            f"only some clouds have colour; there is none in {', '.join(plain)}. "
            "To compare geometry alone, set 'colour' to 'off' in stimuli.csv."
        )


def _alone(record: Record, reference: Record) -> Iterator[str]:
    stimulus = record.stimulus
    if stimulus.box is None:
        yield "is blank: nothing of it can be seen."
    if placement := _placement(record, reference):
        yield f"{placement}. Undo the codec's scaling, shift or turn, or the results will mislead."
    if stimulus.outside:
        yield f"has {stimulus.outside:,} of its {stimulus.points:,} points outside the frame, unseen."
    if record.dropped:
        yield f"had {record.dropped:,} points that are not finite, which were dropped."


def _placement(record: Record, reference: Record) -> str | None:
    diagonal = math.dist(reference.low, reference.high)
    if not diagonal:
        return None
    # A coarse grid moves the outermost points by up to its step, and that is the codec's honest work.
    slack = MISPLACED * diagonal + min(record.spacing, RESHAPED * diagonal)
    lows = [ours - theirs for ours, theirs in zip(record.low, reference.low, strict=True)]
    highs = [ours - theirs for ours, theirs in zip(record.high, reference.high, strict=True)]
    growth = sorted(high - low for low, high in zip(lows, highs, strict=True))
    ratio = math.dist(record.low, record.high) / diagonal
    # Under another scale all sides change one way; outliers and missing parts change few.
    if abs(ratio - 1) * diagonal > 2 * slack and abs(growth[1]) > slack / 2 and growth[0] * growth[2] >= 0:
        return f"is in another scale, {ratio:.3g} times the size of its reference"
    if growth[0] < -RESHAPED * diagonal and growth[2] > RESHAPED * diagonal:
        return "has other proportions than its reference, as if its axes were swapped"
    shift = math.hypot(
        *(min(low, high, key=abs) for low, high in zip(lows, highs, strict=True) if low * high > 0)
    )
    if shift > slack:
        return f"is in another position, {shift:.3g} units from its reference"
    return None
