"""Which of a source's conditions are different codecs at one rate."""

from collections.abc import Sequence
from itertools import pairwise

from pointjury.study.build.manifest import BuiltStimulus

WIDEST_RATIO = 1.5  # Of the highest bitrate of one rate to its lowest. Rates are usually a factor 2 apart.


def matched_rates(stimuli: Sequence[BuiltStimulus]) -> list[list[str]]:
    """The conditions at each rate, lowest rate first, or [] if no two codecs share one.

    Neighbours in bitrate are joined, the closest first, as long as no codec comes twice. A condition without
    a bitrate stands alone, at the end.
    """
    known = sorted((s.bpp, s.condition, s.codec) for s in stimuli if s.bpp)
    starts = list(range(len(known) + 1))  # Where each group begins in `known`, and where the last one ends.
    for boundary in sorted(starts[1:-1], key=lambda index: known[index][0] / known[index - 1][0]):
        place = starts.index(boundary)
        if _one_rate(known[starts[place - 1] : starts[place + 1]]):
            starts.pop(place)
    groups = [known[start:end] for start, end in pairwise(starts)]
    if len(groups) == len(known):
        return []
    alone = sorted([s.condition] for s in stimuli if not s.bpp)
    return [sorted(condition for _, condition, _ in group) for group in groups] + alone


def _one_rate(group: list[tuple[float, str, str]]) -> bool:
    rates, _, codecs = zip(*group, strict=True)
    return len(set(codecs)) == len(codecs) and rates[-1] <= WIDEST_RATIO * rates[0]
