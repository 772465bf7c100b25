"""One cloud through one codec: fit it, find the rate, encode, and decode from the bitstream alone."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from pointjury.arena.codec import Parameter
from pointjury.arena.codec.aim import Aim, ColourSettings, meet_aim
from pointjury.arena.codec.bitstream import WRAPPED, fit_cloud, header, restore_cloud, unwrap
from pointjury.arena.codec.driver import Driver
from pointjury.arena.codec.gpus import reserved_gpu
from pointjury.arena.codec.sandbox import CodecError, Hosts, Sandbox, Usage
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.write import write_ply
from pointjury.files import replacing

T = TypeVar("T")


class Memo:
    """Computes each value once, however many threads ask."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._values:
                self._values[key] = compute()
            return self._values[key]


def code_cloud(
    cloud: Cloud, driver: Driver, aim: Aim, stem: Path, hosts: Hosts, memo: Memo
) -> tuple[Cloud, dict[str, Any]]:
    """Write the bitstream and the decoded cloud at `stem`, and return that cloud with the job's figures.

    `memo` belongs to the cloud. It saves repeating an encode for another target, and never steers a search,
    so that a job's result does not depend on which jobs ran before it.
    """
    shape = (driver.grid, driver.entry.grid_bits)
    fitted, transform = memo.get(shape, lambda: fit_cloud(cloud, grid=shape[0], grid_bits=shape[1]))
    wrapped = transform is not None or driver.decoder_needs_parameter
    paths = {
        "bitstream": beside(stem, WRAPPED if wrapped else driver.suffix),
        "decoded": beside(stem, ".ply"),
    }
    for ending in (WRAPPED, driver.suffix, ".ply"):  # A failure must not leave an earlier result in view.
        beside(stem, ending).unlink(missing_ok=True)

    with open_sandbox(driver, hosts, beside(stem, ".log")) as sandbox:

        def encode(parameter: Parameter, held: ColourSettings) -> tuple[bytes, Usage]:
            with _blaming("encoder", driver, sandbox):
                payload, usage = driver.with_options(dict(held)).encode(fitted, parameter, sandbox)
                if not payload:
                    raise CodecError("wrote an empty bitstream")
            told = parameter if driver.decoder_needs_parameter else None
            return header(transform, told, driver.rate) + payload, usage

        tried: dict[tuple[Parameter, ColourSettings], tuple[bytes, Usage]] = {}

        def bpp_at(parameter: Parameter, held: ColourSettings) -> float:
            tried[parameter, held] = memo.get((driver.name, parameter, held), lambda: encode(parameter, held))
            return 8 * len(tried[parameter, held][0]) / len(cloud)

        parameter, held = meet_aim(driver, aim, bpp_at, coloured=cloud.colours is not None)
        bpp = bpp_at(parameter, held)
        bitstream, encoding = tried[parameter, held]
        decoded, decoding = decode_bitstream(bitstream, wrapped, driver, sandbox)

    if cloud.colours is None:
        decoded = Cloud(decoded.points)
    with replacing(paths["bitstream"]) as partial:
        partial.write_bytes(bitstream)
    with replacing(paths["decoded"]) as partial:
        write_ply(partial, decoded)
    miss = None if aim.bpp is None else bpp / aim.bpp - 1
    return decoded, {
        "target_bpp": aim.bpp,
        "parameter": parameter,
        "colour_options": " ".join(f"{name}={value}" for name, value in held) or None,
        "bpp": bpp,
        "miss": miss,
        "on_target": None if miss is None else abs(miss) <= aim.tolerance,
        "encodes": len(tried),
        "bytes": len(bitstream),
        "reference_points": len(cloud),
        "colour": "off" if cloud.colours is None else "on",
        **paths,
        "encode_seconds": encoding.seconds,
        "decode_seconds": decoding.seconds,
        "encode_memory_mb": encoding.memory_mb,
        "decode_memory_mb": decoding.memory_mb,
    }


def decode_bitstream(
    bitstream: bytes, wrapped: bool, driver: Driver, sandbox: Sandbox
) -> tuple[Cloud, Usage]:
    transform, told, payload = unwrap(bitstream, driver.rate) if wrapped else (None, None, bitstream)
    if driver.decoder_needs_parameter and told is None:
        raise ValueError("no rate parameter")
    with _blaming("decoder", driver, sandbox):
        decoded, usage = driver.decode(
            payload, None if told is None else driver.known_parameter(told), sandbox
        )
        points, colours = np.asarray(decoded.points), decoded.colours
        if points.ndim != 2 or points.shape[1] != 3 or not len(points):
            raise CodecError("gave no points")
        if decoded.dropped or not np.isfinite(points).all():
            raise CodecError("gave points that are not finite")
        if colours is not None and (colours.shape != points.shape or colours.dtype != np.uint8):
            raise CodecError("gave colours that are not three bytes a point")
    return restore_cloud(Cloud(points, colours), transform), usage


@contextmanager
def open_sandbox(driver: Driver, hosts: Hosts, log: Path) -> Iterator[Sandbox]:
    """A sandbox, with a GPU if the codec needs one. The log is kept only if something fails."""
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_bytes(b"")
    if driver.gpu:
        with reserved_gpu(driver.entry.devices, hosts.closed) as device:
            sandbox = Sandbox(hosts, log, {"CUDA_VISIBLE_DEVICES": device})
            try:
                yield sandbox
            finally:
                driver.release(sandbox)
    else:
        yield Sandbox(hosts, log, {})
    log.unlink(missing_ok=True)


def beside(stem: Path, ending: str) -> Path:
    """Path.with_suffix would cut a name such as chair.v2."""
    return stem.with_name(stem.name + ending)


@contextmanager
def _blaming(role: str, driver: Driver, sandbox: Sandbox) -> Iterator[None]:
    try:
        yield
    except CodecError as error:
        message = f"The {role} of {driver.name} {error}."
        with sandbox.log.open("a", encoding="utf-8") as log:
            log.write(f"\n{message}\n")
        raise CodecError(message) from None
