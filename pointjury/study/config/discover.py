"""Finding a study's clouds: in a folder a condition, in an arena's results, or in PCC Arena's experiments."""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from pointjury import limits
from pointjury.analysis.rate_points import output_fault
from pointjury.clouds.sequence import is_sequence
from pointjury.errors import PointjuryError
from pointjury.files import read_text
from pointjury.study.build.manifest import REFERENCE
from pointjury.study.config.condition_folders import find_originals, match_conditions
from pointjury.study.config.found import Found
from pointjury.tables import Table, read_own_table, read_table

NEAR_RATE = 0.05


def discover(
    clouds: str | PathLike[str], originals: str | PathLike[str] | None = None, sequences: bool | None = None
) -> tuple[list[Found], list[str]]:
    """The decoded clouds under `clouds`, and notes on what was left out. `originals` has the references."""
    folder, references = Path(clouds).expanduser(), Path(originals).expanduser() if originals else None
    if not folder.is_dir():
        raise PointjuryError(f"{folder} is not a folder. Name the one that holds a folder a condition.")
    conditions = [path for path in sorted(folder.glob("[!.]*")) if path.is_dir()]
    named = next((path for path in conditions if path.name.casefold() == REFERENCE), None)
    results = folder / "results.csv"
    notes: list[str] = []
    if results.is_file() and (named is None or _read_results(results).has("decoded", "status", "target_bpp")):
        found = list(_arena_results(results, notes))
    elif any(folder.glob("*/*/*/evl")):
        found = list(_pcc_arena(folder, references, notes))
    elif references := references or named:
        others = [path for path in conditions if path.resolve() != references.resolve() and path != named]
        found = match_conditions(find_originals(references, sequences, notes), others, notes)
    else:
        raise PointjuryError(
            f"{folder} has no folder 'reference'. Lay the clouds out as reference/<source>.ply and "
            "<condition>/<source>.ply, or name the references' folder with --references."
        )
    if not found:
        raise PointjuryError(
            f"{folder} holds no decoded cloud. Each needs its reference's name: <condition>/<source>.ply."
        )
    return found, notes


def has_references(folder: Path) -> bool:
    """Whether `discover` can tell from `folder` alone what its clouds were made from."""
    names = {path.name.casefold() for path in folder.iterdir()}
    return bool(names & {REFERENCE, "results.csv"}) or any(folder.glob("*/*/*/evl"))


def at_rate(found: list[Found], bpp: float) -> list[Found]:
    """For each source and codec, the one cloud that was aimed at `bpp`, or else came nearest."""
    candidates: defaultdict[tuple[str, str], list[Found]] = defaultdict(list)
    for item in found:
        if not item.codec:
            raise PointjuryError(
                "--bpp chooses among an arena's rates, and this folder has none. Leave it out."
            )
        if item.bpp and (not item.fault or item.target_bpp == bpp):
            candidates[item.source, item.codec].append(item)
    nearest = [
        min(items, key=lambda item: (item.target_bpp != bpp, abs((item.bpp or 0) - bpp)))
        for items in candidates.values()
    ]
    return [replace(item, condition=item.codec) for item in nearest]


def without_faults(found: list[Found], notes: list[str]) -> list[Found]:
    """The outputs that neither collapsed nor came far off their target rate."""
    faults = [
        f"Left out {item.source} under {item.condition}: it is {item.fault}, at {item.bpp:.3g} bpp."
        for item in found
        if item.fault
    ]
    if faults and len(faults) == len(found):
        raise PointjuryError(
            f"No output can be used. {faults[0]} Run the arena at rates that its codecs reach."
        )
    notes += faults
    return [item for item in found if not item.fault]


def missed_rates(found: list[Found], bpp: float | None) -> Iterator[str]:
    for item in found:
        wanted = bpp or item.target_bpp
        if wanted and item.bpp and abs(item.bpp / wanted - 1) > NEAR_RATE:
            yield f"{item.condition} has {item.source} at {item.bpp:.3g} bpp, not {wanted:g}."


def sample_sources(found: list[Found], count: int, seed: int) -> list[Found]:
    """A seeded draw of `count` sources a group. Those on which no codec failed are drawn first."""
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)  # The conditions of each source.
    for item in found:
        groups[item.group][item.source] += 1
    chosen = set()
    for group, conditions in groups.items():
        names = sorted(conditions)
        random.Random(f"{seed} {group}").shuffle(names)
        chosen.update(sorted(names, key=conditions.__getitem__, reverse=True)[:count])
    return [item for item in found if item.source in chosen]


def _read_results(path: Path) -> Table:
    """Exactly as the arena wrote it, unless a spreadsheet has since saved it in a form of its own."""
    with suppress(PointjuryError):
        if (table := read_own_table(path)).has("source", "codec", "status"):
            return table
    return read_table(path, expect=("source", "codec"))


def _arena_results(path: Path, notes: list[str]) -> Iterator[Found]:
    table = _read_results(path)
    done = table.keep(row for row, status in enumerate(table.text("status")) if status == "ok")
    if failed := len(table) - len(done):
        notes.append(f"Left out {failed} failed jobs of {path}.")
    text = {name: done.text(name) for name in done.header}
    numbers = {name: done.numbers(name) for name in ("bpp", "target_bpp", "peak")}
    cd_psnr = done.numbers("cd_psnr") if done.has("cd_psnr") else [math.nan] * len(done)
    frame_rates = done.numbers("frame_rate") if done.has("frame_rate") else [math.nan] * len(done)
    for row in range(len(done)):
        bpp, target, peak = (None if math.isnan(values[row]) else values[row] for values in numbers.values())
        source, condition, group, codec = (
            text[name][row] for name in ("source", "condition", "group", "codec")
        )
        decoded, reference = (path.parent / text[name][row] for name in ("decoded", "reference"))
        colour = "off" if text["colour"][row] == "off" else ""
        up = "" if text["up"][row] == "y" else text["up"][row]
        found = Found(
            source, condition, decoded, reference, group, codec, None, bpp, target, peak, colour, up
        )
        frame_rate = frame_rates[row] if is_sequence(reference) and frame_rates[row] > 0 else None
        yield replace(found, frame_rate=frame_rate, fault=output_fault(bpp, target, cd_psnr[row]))


def _pcc_arena(folder: Path, references: Path | None, notes: list[str]) -> Iterator[Found]:
    """<codec>/<data set>/<rate>/{evl,dec}/<cloud>, where only each log knows the reference and the rate."""
    for logs in sorted(folder.glob("*/*/*/evl")):
        codec, dataset, rate = logs.relative_to(folder).parts[:3]
        for log in sorted(logs.rglob("*.log")):
            cloud = log.relative_to(logs).with_suffix(".ply")
            # GeoCNN v1 appends its suffixes.
            names = [logs.parent / "dec" / f"{cloud}{tail}" for tail in ("", ".bin.ply")]
            decoded = next((path for path in names if path.is_file()), None)
            text = read_text(log, limits.SETTINGS_BYTES)
            stated = re.search(r"^Reference Point Cloud: *(.+?)\s*$", text, re.MULTILINE)
            bpp = re.search(r"^bpp .*?: *(\d+(?:\.\d+)?(?:e-?\d+)?)\s*$", text, re.MULTILINE)
            if decoded is None or stated is None:
                notes.append(f"Left out {log}: its job did not finish.")
                continue
            places = [references / dataset / cloud, references / cloud] if references else [Path(stated[1])]
            reference = next((path for path in places if path.is_file()), None)
            if reference is None:
                raise PointjuryError(
                    f"{log}: its reference is not at {places[-1]}. "
                    "Name the data set's folder with --references."
                )
            source = f"{dataset}/{cloud.with_suffix('').as_posix()}"
            bits = float(bpp[1]) if bpp else None
            yield Found(source, f"{codec} {rate}", decoded, reference, dataset, codec, bpp=bits)
