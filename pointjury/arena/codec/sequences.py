"""A sequence through one codec: frame by frame, or whole where the codec can. Frames are streamed.

All frames share one grid and one setting, so that quality is steady. The bitstream is one file:

    FRAMES or WHOLE (1 byte) | frames (4 bytes) | bitstream.py's header | each frame's stream, or the whole's

The header and each stream follow their length (4 bytes). Numbers are little-endian, and all counts as rate.
"""

import itertools
import shutil
import struct
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pointjury import limits
from pointjury.arena.codec import Parameter
from pointjury.arena.codec.aim import Aim, ColourSettings, meet_aim
from pointjury.arena.codec.bitstream import LENGTH, apply_transform, choose_transform, header
from pointjury.arena.codec.coding import (
    Memo,
    beside,
    blaming,
    job_figures,
    open_sandbox,
    read_header,
    restored,
)
from pointjury.arena.codec.driver import Driver, Encoded
from pointjury.arena.codec.sandbox import CodecError, Hosts, Sandbox, Usage
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.sequence import CloudSequence
from pointjury.clouds.write import write_ply

SEQUENCE, DECODED_FOLDER = ".pjs", ".frames"
FRAMES, WHOLE = b"F", b"W"
OPENING = struct.Struct("<cI")
SAMPLED_FRAMES = 4
GROUP_OF_FRAMES = 32  # The sample for a codec that predicts between frames: one of V-PCC's groups.
PASSES = 3

Setting = tuple[Parameter, ColourSettings]


class Pass(NamedTuple):
    """One encode of some frames."""

    file: Path
    points: int
    usage: Usage
    colour_bytes: int | None

    @property
    def bpp(self) -> float:
        return 8 * self.file.stat().st_size / self.points


def code_sequence(
    frames: CloudSequence, driver: Driver, aim: Aim, stem: Path, hosts: Hosts, memo: Memo
) -> dict[str, Any]:
    """Write the bitstream and the folder of decoded frames at `stem`, and return the job's figures."""
    shape = (driver.grid, driver.entry.grid_bits)
    transform = memo.get(shape, lambda: choose_transform(frames, grid=shape[0], grid_bits=shape[1]))
    coloured = frames[0].colours is not None

    def fitted(indices: Iterable[int], counts: list[int]) -> Iterator[Cloud]:
        for index in indices:
            frame = frames[index]
            counts.append(len(frame))
            yield apply_transform(frame if coloured else Cloud(frame.points), transform, grid=driver.grid)

    everything = tuple(range(len(frames)))
    driver = memo.get(("driver", driver.name), lambda: driver.fitted_to(fitted(everything, [])))
    paths = {"bitstream": beside(stem, SEQUENCE), "decoded": beside(stem, DECODED_FOLDER)}
    paths["bitstream"].unlink(missing_ok=True)  # A failure must not leave an earlier result in view.
    shutil.rmtree(paths["decoded"], ignore_errors=True)
    passes: dict[tuple[tuple[int, ...], Setting], Pass] = {}

    with (
        open_sandbox(driver, hosts, beside(stem, ".log")) as sandbox,
        tempfile.TemporaryDirectory() as scratch,
    ):

        def encode(indices: tuple[int, ...], setting: Setting) -> Pass:
            if (indices, setting) not in passes:
                parameter, counts, file = setting[0], list[int](), Path(scratch, str(len(passes)))
                start = header(transform, parameter if driver.decoder_needs_parameter else None, driver.rate)
                streams = _streams(
                    fitted(indices, counts), driver.with_options(dict(setting[1])), parameter, sandbox
                )
                opening = OPENING.pack(WHOLE if driver.whole else FRAMES, len(indices))
                with blaming("encoder", driver, sandbox):
                    usage, colour_bytes = _write(file, opening, start, streams)
                passes[indices, setting] = Pass(file, sum(counts), usage, colour_bytes)
            return passes[indices, setting]

        setting = _search(driver, aim, everything, encode, coloured)
        best = encode(everything, setting)
        decoding = decode_sequence(best.file, paths["decoded"], driver, sandbox, colour=coloured)
        shutil.copyfile(best.file, paths["bitstream"])
    size = paths["bitstream"].stat().st_size
    figures = job_figures(aim, setting, size, best.colour_bytes, best.points, best.usage, decoding, coloured)
    return figures | paths | {"encodes": len(passes), "frames": len(frames)}


def decode_sequence(
    bitstream: Path, folder: Path, driver: Driver, sandbox: Sandbox, *, colour: bool = True
) -> Usage:
    """Write frame_0000.ply and so on in `folder`. A damaged file raises ValueError before any is written."""
    kind, count, parts = _open(bitstream)
    if kind == WHOLE and not driver.whole:
        raise ValueError("another codec's sequence")
    start = next(parts)
    transform, parameter, _ = read_header(start, bool(start), driver)
    numbers, usages = itertools.count(), []

    def keep(decoded: Cloud) -> None:
        frame = restored(decoded, transform)
        write_ply(folder / f"frame_{next(numbers):04d}.ply", frame if colour else Cloud(frame.points))

    with blaming("decoder", driver, sandbox):
        for payload in parts:
            if kind == WHOLE:
                usages.append(driver.decode_whole(payload, parameter, sandbox, keep))
            else:
                decoded, usage = driver.decode(payload, parameter, sandbox)
                keep(decoded)
                usages.append(usage)
        if (written := next(numbers)) != count:
            raise CodecError(f"gave {written} of the {count} frames")
    return _total(usages)


def _search(
    driver: Driver,
    aim: Aim,
    everything: tuple[int, ...],
    encode: Callable[[tuple[int, ...], Setting], Pass],
    coloured: bool,
) -> Setting:
    """Search on a sample of the frames. Where the whole then misses, correct the sample's target by that."""
    spread = np.unique(np.linspace(0, len(everything) - 1, SAMPLED_FRAMES).round().astype(int))
    sample = everything[:GROUP_OF_FRAMES] if driver.whole else tuple(spread.tolist())
    goal, misses = aim, dict[Setting, float]()
    for _ in range(PASSES):
        setting = meet_aim(driver, goal, lambda *setting: encode(sample, setting).bpp, coloured=coloured)
        if aim.bpp is None:
            return setting
        ratio = encode(everything, setting).bpp / aim.bpp
        misses[setting] = abs(ratio - 1)
        if misses[setting] <= aim.tolerance or sample == everything:
            break
        goal = replace(aim, bpp=encode(sample, setting).bpp / ratio, tolerance=aim.tolerance / 2)
    return min(misses, key=misses.__getitem__)


def _streams(
    frames: Iterable[Cloud], driver: Driver, parameter: Parameter, sandbox: Sandbox
) -> Iterator[Encoded]:
    if driver.whole:
        yield driver.encode_whole(frames, parameter, sandbox)
    else:
        yield from (driver.encode(frame, parameter, sandbox) for frame in frames)


def _write(file: Path, opening: bytes, start: bytes, streams: Iterable[Encoded]) -> tuple[Usage, int | None]:
    """Write the bitstream, and give the encoder's usage and the bytes of colour, if it tells them."""
    usages, colour_bytes = [], []
    with file.open("wb") as stream:
        stream.write(opening + LENGTH.pack(len(start)) + start)
        for payload, usage, colour in streams:
            stream.write(LENGTH.pack(len(payload)) + payload)
            usages.append(usage)
            colour_bytes.append(colour)
    return _total(usages), None if None in colour_bytes else sum(filter(None, colour_bytes))


def _open(file: Path) -> tuple[bytes, int, Iterator[bytes]]:
    """The kind, the number of frames, and the header and streams, which are read as they are needed."""
    with file.open("rb") as stream:
        kind, count = OPENING.unpack(stream.read(OPENING.size).ljust(OPENING.size, b"\0"))
        if kind not in (FRAMES, WHOLE) or not count:
            raise ValueError("it holds no sequence")
        if count > limits.SEQUENCE_FRAMES:
            raise ValueError(f"{count:,} frames are over the limit of {limits.SEQUENCE_FRAMES:,}")
        sizes, end, total = [], OPENING.size, file.stat().st_size
        for _ in range(1 + (count if kind == FRAMES else 1)):
            stream.seek(end)
            sizes.append(int.from_bytes(stream.read(LENGTH.size), "little"))
            end += LENGTH.size + sizes[-1]
            if end > total:
                raise ValueError("it is cut short")
    if end < total:
        raise ValueError("it goes on past its last frame")
    return kind, count, _parts(file, sizes)


def _parts(file: Path, sizes: list[int]) -> Iterator[bytes]:
    with file.open("rb") as stream:
        stream.seek(OPENING.size)
        for size in sizes:
            stream.read(LENGTH.size)
            yield stream.read(size)


def _total(usages: list[Usage]) -> Usage:
    return Usage(sum(usage.seconds for usage in usages), max(usage.memory_mb for usage in usages))
