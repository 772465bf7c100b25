"""A cloud or a sequence through a codec: find the rate, encode, and decode from the bitstream alone.

All frames of a sequence share one grid and one setting, so that its quality is steady.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

import numpy as np

from pointjury.arena.codec.aim import Aim, meet_aim
from pointjury.arena.codec.bitstream import FRAMES, LENGTH, OPENING, SEQUENCE, WHOLE, WRAPPED, header
from pointjury.arena.codec.decoding import decode_bitstream
from pointjury.arena.codec.driver import Driver, Encoded, Setting
from pointjury.arena.codec.sandbox import Hosts, Sandbox, Usage, total_usage
from pointjury.arena.codec.source import OpenSource
from pointjury.arena.codec.transform import apply_transform, choose_transform
from pointjury.clouds.cloud import Cloud
from pointjury.files import replacing
from pointjury.limits import MIB

DECODED_FOLDER = ".frames"
SAMPLED_FRAMES = 4
GROUP_OF_FRAMES = 32  # The sample for a codec that predicts between frames: one of V-PCC's groups.
PASSES = 3
IN_MEMORY = 16 * MIB  # A longer bitstream waits in a temporary file.

Indices = tuple[int, ...]  # Of frames.


class Pass(NamedTuple):
    """One encode of some frames: its bitstream and that file's size, and the reference's points in them."""

    file: IO[bytes]
    size: int
    points: int
    usage: Usage
    colour_bytes: int | None

    @property
    def bpp(self) -> float:
        return 8 * self.size / self.points


def code_source(source: OpenSource, driver: Driver, aim: Aim, stem: Path, hosts: Hosts) -> dict[str, Any]:
    """Write the bitstream and the decoded cloud or frames at `stem`, and return the job's figures."""
    encoder = Encoder(source, driver)
    bitstream = beside(stem, encoder.suffix)
    decoded = beside(stem, DECODED_FOLDER if source.is_sequence else ".ply")
    # A failure must not leave an earlier result in view.
    if source.is_sequence:
        shutil.rmtree(decoded, ignore_errors=True)
    for ending in [SEQUENCE] if source.is_sequence else [WRAPPED, driver.suffix, ".ply"]:
        beside(stem, ending).unlink(missing_ok=True)

    with driver.sandbox(hosts, beside(stem, ".log")) as sandbox, ExitStack() as files:

        @cache
        def encode(indices: Indices, setting: Setting) -> Pass:
            file = files.enter_context(SpooledTemporaryFile(IN_MEMORY))
            with sandbox.blaming("encoder"):
                return encoder.write(file, indices, setting, sandbox)

        setting = _search(encoder, aim, encode)
        best = encode(encoder.everything, setting)
        decoding, points = decode_bitstream(
            best.file, encoder.suffix, decoded, driver, sandbox, colour=encoder.coloured
        )
        best.file.seek(0)
        with replacing(bitstream) as unfinished, unfinished.open("wb") as stream:
            shutil.copyfileobj(best.file, stream)

    miss = None if aim.bpp is None else best.bpp / aim.bpp - 1
    colour_bpp = None if best.colour_bytes is None else 8 * best.colour_bytes / best.points
    return {
        "target_bpp": aim.bpp,
        "parameter": setting.parameter,
        "colour_options": " ".join(f"{name}={value}" for name, value in setting.colour) or None,
        "bpp": best.bpp,
        "geometry_bpp": None if colour_bpp is None else best.bpp - colour_bpp,
        "colour_bpp": colour_bpp,
        "miss": miss,
        "on_target": None if miss is None else abs(miss) <= aim.tolerance,
        "bytes": best.size,
        "reference_points": best.points,
        "colour": "on" if encoder.coloured else "off",
        "encode_seconds": best.usage.seconds,
        "decode_seconds": decoding.seconds,
        "encode_cpu_seconds": best.usage.cpu_seconds,
        "decode_cpu_seconds": decoding.cpu_seconds,
        "encode_memory_mb": best.usage.memory_mb,
        "decode_memory_mb": decoding.memory_mb,
        "bitstream": bitstream,
        "decoded": decoded,
        "encodes": encode.cache_info().currsize,
        **({"frames": len(source)} if source.is_sequence else {"points": points}),
    }


def beside(stem: Path, ending: str) -> Path:
    """Path.with_suffix would cut a name such as chair.v2."""
    return stem.with_name(stem.name + ending)


class Encoder:
    """A codec that is fitted to one source.

    What it shares through the source saves repeating an encode for another target. That never steers a
    search, so a job's result does not depend on which jobs ran before it.
    """

    def __init__(self, source: OpenSource, driver: Driver) -> None:
        self.source, self.everything = source, tuple(range(len(source)))
        self.coloured, self.whole = source[0].colours is not None, driver.whole and source.is_sequence
        self.points = source.shared("points", lambda: [len(frame) for frame in source])
        self.grid, grid_bits = driver.grid, driver.entry.grid_bits
        self.transform = source.shared(
            ("transform", self.grid, grid_bits), lambda: choose_transform(source, self.grid, grid_bits)
        )
        self.driver = source.shared(
            ("driver", driver.name), lambda: driver.fitted_to(map(self._frame, self.everything))
        )
        wrapped = self.transform is not None or driver.decoder_needs_parameter
        self.suffix = SEQUENCE if source.is_sequence else WRAPPED if wrapped else driver.suffix

    def write(self, file: IO[bytes], indices: Indices, setting: Setting, sandbox: Sandbox) -> Pass:
        """Encode some frames into `file`, in the layout that bitstream.py describes."""

        def add(part: bytes) -> None:
            file.write(LENGTH.pack(len(part)) + part if self.source.is_sequence else part)

        if self.source.is_sequence:
            file.write(OPENING.pack(WHOLE if self.whole else FRAMES, len(indices)))
        told = setting.parameter if self.driver.decoder_needs_parameter else None
        add(header(self.transform, told, self.driver.rate))
        usages, colour_parts = [], []
        for encoded in self._streams(indices, setting, sandbox):
            add(encoded.payload)
            usages.append(encoded.usage)
            colour_parts.append(encoded.colour_bytes)
        colour_bytes = None if None in colour_parts else sum(filter(None, colour_parts))
        points = sum(self.points[index] for index in indices)
        return Pass(file, file.tell(), points, total_usage(usages), colour_bytes)

    def _streams(self, indices: Indices, setting: Setting, sandbox: Sandbox) -> Iterator[Encoded]:
        for group in [indices] if self.whole else [(index,) for index in indices]:
            encode = partial(self.driver.encode, map(self._frame, group), setting, sandbox, whole=self.whole)
            yield self.source.per_frame((self.driver.name, setting), encode)

    def _frame(self, index: int) -> Cloud:
        def fitted() -> Cloud:
            frame = self.source[index]
            return apply_transform(frame if self.coloured else Cloud(frame.points), self.transform, self.grid)

        return self.source.per_frame(("fitted", self.transform, self.grid), fitted)


def _search(encoder: Encoder, aim: Aim, encode: Callable[[Indices, Setting], Pass]) -> Setting:
    """Search on a sample of the frames. Where the whole then misses, correct the sample's target by that."""
    everything = encoder.everything
    spread = np.unique(np.linspace(0, len(everything) - 1, SAMPLED_FRAMES).round().astype(int))
    sample = everything[:GROUP_OF_FRAMES] if encoder.whole else tuple(spread.tolist())
    goal, misses = aim, dict[Setting, float]()
    for _ in range(PASSES):
        setting = meet_aim(encoder.driver, goal, lambda tried: encode(sample, tried).bpp, encoder.coloured)
        if aim.bpp is None:
            return setting
        ratio = encode(everything, setting).bpp / aim.bpp
        misses[setting] = abs(ratio - 1)
        if misses[setting] <= aim.tolerance or sample == everything:
            break
        goal = replace(aim, bpp=encode(sample, setting).bpp / ratio, tolerance=aim.tolerance / 2)
    return min(misses, key=misses.__getitem__)
