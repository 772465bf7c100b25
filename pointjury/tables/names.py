"""When two spellings are one name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence


def name_key(name: str) -> str:
    """What two spellings of one column name share: `D1 PSNR`, `d1-psnr` and `d1_psnr` are the same."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def label_key(name: str) -> str:
    """What two spellings of one name in a cell share. Letter case and a final full stop do not count."""
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".") or name


def one_spelling(names: Sequence[str]) -> list[str]:
    """Names with the same `label_key` all take their commonest spelling."""
    distinct = set(names)
    if len(set(map(label_key, distinct))) == len(distinct):
        return list(names)
    first: dict[str, str] = {}
    spelling = {name: first.setdefault(label_key(name), name) for name, _ in Counter(names).most_common()}
    return [spelling[name] for name in names]
