"""What would spoil a study, found before anyone spends time on it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from pointjury.clouds.placement import misplacement
from pointjury.metrics.measurement import Measurement
from pointjury.metrics.peaks import differing_peaks
from pointjury.study.build.manifest import REFERENCE, BuiltSource
from pointjury.study.build.records import Record
from pointjury.study.config.stimuli import Source

BITRATE_RATIO = 1.1  # Highest over lowest.
BLACK = 6  # Mean colour value, of 255.
DARKENED = 0.25  # Of the reference's brightness.
SMALL = 0.25  # Of the frame's side.


def inspect_source(source: BuiltSource, records: dict[str, Record]) -> list[str]:
    """Plain sentences on one source, given each condition's record."""
    findings = [*_bitrates(source), *_framing(records[REFERENCE]), *_identical(records), *_colour(records)]
    for condition, record in records.items():
        findings += [f"{condition} {text}" for text in _alone(record, records[REFERENCE])]
    return [f"{source.name}: {text}" for text in findings]


def inspect_peaks(sources: list[Source], values: Mapping[tuple[str, str], Measurement | None]) -> list[str]:
    """Sentences on the groups whose sources state no peak, and were measured with different ones."""
    groups: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for source in sources:
        for stimulus in source.stimuli:
            if source.peak is None and (measured := values[source.name, stimulus.condition]):
                groups[source.group][source.name] = measured["peak"]
    return [warning for peaks in groups.values() if (warning := differing_peaks(peaks))]


def _bitrates(source: BuiltSource) -> Iterator[str]:
    rated = [stimulus for stimulus in source.stimuli if stimulus.bpp]
    if len({stimulus.codec for stimulus in rated}) < len(rated):
        return  # A codec has several rates, so they differ on purpose.
    rates = {stimulus.condition: stimulus.bpp or 0 for stimulus in rated}
    if rates and max(rates.values()) > BITRATE_RATIO * min(rates.values()):
        low, high = min(rates, key=rates.__getitem__), max(rates, key=rates.__getitem__)
        yield (
            f"the bitrates are unequal, from {rates[low]:.3g} bpp ({low}) to {rates[high]:.3g} bpp ({high}). "
            "A preference may be for the rate, not the codec. If these are several rates of one codec, "
            "name it in the column 'codec' of stimuli.csv."
        )


def _framing(reference: Record) -> Iterator[str]:
    if stray := reference.stimulus.outside:
        yield (
            f"the reference has stray points far from the rest ({stray:,} of {reference.stimulus.points:,}). "
            "The pictures leave them out, but they count in the metrics and in an inferred peak."
        )
    extent = max(high - low for low, high in zip(reference.low, reference.high, strict=True))
    if reference.frame_width and 0 < extent < SMALL * reference.frame_width:
        yield (
            f"the reference fills only {extent / reference.frame_width:.0%} of each card's width, since the "
            "camera also holds points far from it. Remove those from the reference."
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
    if fault := misplacement((record.low, record.high), (reference.low, reference.high), record.spacing):
        yield fault
    if darkness := _darkness(record.brightness, reference.brightness):
        yield f"{darkness}. Check that its colours were written from 0 to 255."
    if stimulus.outside and record is not reference:
        yield f"has {stimulus.outside:,} of its {stimulus.points:,} points outside the frame, unseen."
    if record.dropped:
        yield f"had {record.dropped:,} points that are not finite, which were dropped."
    yield from record.notes


def _darkness(brightness: float | None, reference: float | None) -> str | None:
    if brightness is None:
        return None
    if brightness < BLACK:
        return "is black"
    return "is far darker than its reference" if reference and brightness < DARKENED * reference else None
