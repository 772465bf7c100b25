"""Which of a source's conditions are different codecs at one rate."""

from collections.abc import Sequence

from pointjury.study.build.manifest import BuiltStimulus

WIDEST_RATIO = 1.5  # Of the highest bitrate of one rate to its lowest. Rates are usually a factor 2 apart.


def matched_rates(stimuli: Sequence[BuiltStimulus]) -> list[list[str]]:
    """The conditions at each rate, lowest rate first, or [] if no two codecs share one.

    Neighbours in bitrate are joined, the closest first, as long as no codec comes twice. A condition without
    a bitrate stands alone, at the end.
    """
    known = sorted((s.bpp, s.condition, s.codec) for s in stimuli if s.bpp)
    groups = [[stimulus] for stimulus in known]
    while True:
        gaps = [
            (groups[index + 1][0][0] / groups[index][-1][0], index)
            for index in range(len(groups) - 1)
            if _one_rate(groups[index] + groups[index + 1])
        ]
        if not gaps:
            break
        _, index = min(gaps)
        groups[index] += groups.pop(index + 1)
    if len(groups) == len(known):
        return []
    alone = sorted([s.condition] for s in stimuli if not s.bpp)
    return [sorted(condition for _, condition, _ in group) for group in groups] + alone


def _one_rate(group: list[tuple[float, str, str]]) -> bool:
    rates, _, codecs = zip(*group, strict=True)
    return len(set(codecs)) == len(codecs) and rates[-1] <= WIDEST_RATIO * rates[0]
