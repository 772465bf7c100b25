"""The decoded clouds that a search came upon."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

# A condition's name that ends in a rate: vpcc-r01, gpcc_qp32, draco 0.5bpp, octree-high, or draco_8.
RATED = re.compile(
    r"(?P<codec>.+?)[-_ @]+"
    r"((r|rate|q|qp)[-_]?\d+|\d+\.\d+|[\d.]+[-_ ]?bpp|low|mid|medium|high|(?P<bare>\d+))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Found:
    """One decoded cloud or sequence, and what is known of it."""

    source: str
    condition: str
    path: Path
    reference: Path
    group: str = ""
    codec: str = ""
    bitstream: Path | None = None
    bpp: float | None = None
    target_bpp: float | None = None
    peak: float | None = None
    colour: str = ""
    up: str = ""
    frame_rate: float | None = None
    fault: str = ""  # Why an arena's output must not stand for its target rate.


def with_codecs(found: list[Found], known: Mapping[str, str], notes: list[str]) -> list[Found]:
    """Name the codec of conditions that differ only in a rate at their end, so that they form one curve.

    `known` has the codecs of the conditions that a study lists already.
    """
    conditions = dict.fromkeys([*known, *(item.condition for item in found)])
    rated = {name: match for name in conditions if (match := RATED.fullmatch(name))}
    ladders = {codec for codec, rates in Counter(m["codec"] for m in rated.values()).items() if rates > 1}
    # Alone, codec_1 and codec_2 may as well be two codecs.
    codecs = {
        name: match["codec"]
        for name, match in rated.items()
        if match["codec"] in ladders and (len(ladders) > 1 or not match["bare"])
    }
    named = [
        replace(item, codec=item.codec or known.get(item.condition) or codecs.get(item.condition, ""))
        for item in found
    ]
    unnamed = {item.condition for item in found if not item.codec} - known.keys()
    if guessed := sorted({codecs[name] for name in unnamed & codecs.keys()}):
        notes.append(f"Took {', '.join(guessed)} for codecs at several rates. See 'codec' in stimuli.csv.")
    return named
