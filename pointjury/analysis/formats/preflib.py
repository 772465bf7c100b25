"""PrefLib's .soc, .soi, .toc and .toi files: a line is a count and an order, best first."""

import re
from collections import Counter
from datetime import date
from itertools import groupby
from pathlib import Path

import numpy as np

from pointjury.analysis.formats.common import Reading
from pointjury.analysis.rankings import NOT_SHOWN, Rankings, empty_ranks
from pointjury.errors import PointjuryError

SUFFIXES = (".soc", ".soi", ".toc", ".toi")
MAKER = "Exported by pointjury"

_NAME = re.compile(r"ALTERNATIVE NAME (\d{1,9})")
_PLACE = r"(?:\d{1,9}|\{(?:\d{1,9}(?:,\d{1,9})*+)?\})"
_ORDER = re.compile(rf"(\d{{1,15}}):((?:{_PLACE}(?:,{_PLACE})*+)?)")


def is_preflib(path: Path, text: str) -> bool:
    return path.suffix.lower() in SUFFIXES or bool(re.search(r"(?im)^#\s*alternative name \d", text[:65536]))


def read_preflib(path: Path, text: str) -> Reading:
    header: dict[str, str] = {}
    lines = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        line = line.strip()
        if line.startswith("#"):
            key, _, value = line[1:].partition(":")
            key = " ".join(key.upper().split())
            if _NAME.fullmatch(key) and key in header:
                raise PointjuryError(f"{path}, line {number}: this item was named before. Keep one name.")
            header[key] = value.strip()
        elif line and not line.startswith("```"):
            lines.append((number, line))
    names = {
        int(found[1]): name or found[1] for key, name in header.items() if (found := _NAME.fullmatch(key))
    }
    if not names or f".{header.get('DATA TYPE', '').lower() or 'toi'}" not in SUFFIXES:
        raise PointjuryError(
            f"{path} is not a PrefLib file of orders. It needs lines like "
            "'# ALTERNATIVE NAME 1: draco', and the data type soc, soi, toc or toi. Fetch it again."
        )
    column = {item: index for index, item in enumerate(sorted(names))}
    ranks = empty_ranks(path, len(lines), len(names))
    counts = [_order(path, *line, column, row) for line, row in zip(lines, ranks, strict=True)]
    stated = header.get("NUMBER VOTERS", "")
    if re.fullmatch(r"\d{1,18}", stated) and int(stated) != sum(counts):
        raise PointjuryError(
            f"{path} says that it has {stated} voters, but its orders add up to {sum(counts)}. It may be cut "
            "short: fetch it again, or mend the line '# NUMBER VOTERS'."
        )
    whole = header.get("DATA TYPE", "").lower() in ("soc", "toc")
    if whole and (short := (ranks == NOT_SHOWN).any(1)).any():
        raise PointjuryError(
            f"{path}, line {lines[int(short.argmax())][0]}: an item is missing, though the data type says "
            "that every order is complete. Mend the line, or change the type to soi or toi."
        )
    rankings = Rankings(str(path), [names[item] for item in column], ranks, counts)
    ours = header.get("DESCRIPTION", "").startswith(MAKER)
    rankings.name = header.get("TITLE", path.stem) if ours else path.stem
    notes = [
        "Read as PrefLib orders: a line lists items best first, and braces hold a tie.",
        "The format names no participants, so every ranking counts as another person's.",
    ]
    return Reading([rankings], notes, header.get("MODIFICATION TYPE", "").lower() == "synthetic")


def preflib_type(rankings: Rankings) -> str:
    """The narrowest of the four types that holds these rankings."""
    orders = _orders(rankings)
    ties = any(len(place) > 1 for order in orders for place in order)
    complete = all(sum(map(len, order)) == len(rankings.items) for order in orders)
    return f"{'t' if ties else 's'}o{'c' if complete else 'i'}"


def preflib_text(rankings: Rankings, file_name: str, *, simulated: bool = False) -> str:
    orders = _orders(rankings)
    header = {
        "FILE NAME": file_name,
        "TITLE": rankings.name,
        "DESCRIPTION": f"{MAKER}, from SIMULATED answers" if simulated else MAKER,
        "DATA TYPE": preflib_type(rankings),
        "MODIFICATION TYPE": "synthetic" if simulated else "original",
        "RELATES TO": "",
        "RELATED FILES": "",
        "PUBLICATION DATE": date.today(),
        "MODIFICATION DATE": date.today(),
        "NUMBER ALTERNATIVES": len(rankings.items),
        "NUMBER VOTERS": orders.total(),
        "NUMBER UNIQUE ORDERS": len(orders),
        **{f"ALTERNATIVE NAME {number}": item for number, item in enumerate(rankings.items, 1)},
    }
    lines = [f"# {key}: {' '.join(str(value).splitlines())}" for key, value in header.items()]
    for order, count in sorted(orders.items(), key=lambda entry: (-entry[1], entry[0])):
        places = [f"{{{','.join(map(str, place))}}}" if len(place) > 1 else str(place[0]) for place in order]
        lines.append(f"{count}: {','.join(places)}")
    return "\n".join(lines) + "\n"


def _order(path: Path, number: int, line: str, column: dict[int, int], row: np.ndarray) -> int:
    """Fill `row` with the ranks of one line, and give its count."""
    match = _ORDER.fullmatch(re.sub(r" ?([:,{}]) ?", r"\1", " ".join(line.split())))
    if not match:
        raise PointjuryError(
            f"{path}, line {number}: {line!r:.60} is not an order. Write it as 3: 1,{{2,4}},3"
        )
    for rank, place in enumerate(re.findall(r"\{[^}]*\}|\d+", match[2]), 1):
        for item in map(int, filter(None, place.strip("{}").split(","))):
            if item not in column:
                raise PointjuryError(f"{path}, line {number}: item {item} has no name. Add it to the header.")
            if row[column[item]]:
                raise PointjuryError(f"{path}, line {number}: item {item} is there twice. Keep one.")
            row[column[item]] = rank
    return int(match[1])


def _orders(rankings: Rankings) -> Counter[tuple[tuple[int, ...], ...]]:
    orders: Counter[tuple[tuple[int, ...], ...]] = Counter()
    for ranks, weight in zip(rankings.ranks.tolist(), rankings.weights.tolist(), strict=True):
        ranked = sorted((rank, item) for item, rank in enumerate(ranks, 1) if rank > NOT_SHOWN)
        order = tuple(tuple(item for _, item in tied) for _, tied in groupby(ranked, lambda pair: pair[0]))
        if order and round(weight):
            orders[order] += round(weight)
    return orders
