"""One cloud through one codec: fit it, find the rate, encode, and decode from the bitstream alone."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from pointjury.arena.codec import Parameter
from pointjury.arena.codec.aim import Aim, ColourSettings, meet_aim
from pointjury.arena.codec.bitstream import (
    WRAPPED,
    Transform,
    apply_transform,
    choose_transform,
    header,
    restore_cloud,
    unwrap,
)
from pointjury.arena.codec.driver import Driver, Encoded
from pointjury.arena.codec.gpus import reserved_gpu
from pointjury.arena.codec.sandbox import CodecError, Hosts, Sandbox, Usage
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.write import write_ply
from pointjury.files import replacing
from pointjury.once import compute_once

T = TypeVar("T")


class Memo:
    """What the jobs of one cloud or sequence share. Each value is computed once, however many threads ask."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        return compute_once(self._values, key, compute)


def code_cloud(
    cloud: Cloud, driver: Driver, aim: Aim, stem: Path, hosts: Hosts, memo: Memo
) -> dict[str, Any]:
    """Write the bitstream and the decoded cloud at `stem`, and return the job's figures.

    `memo` belongs to the cloud. It saves repeating an encode for another target, and never steers a search,
    so that a job's result does not depend on which jobs ran before it.
    """
    shape = (driver.grid, driver.entry.grid_bits)
    transform = memo.get(shape, lambda: choose_transform([cloud], grid=shape[0], grid_bits=shape[1]))
    fitted = memo.get(("fitted", shape), lambda: apply_transform(cloud, transform, grid=driver.grid))
    driver = memo.get(("driver", driver.name), lambda: driver.fitted_to([fitted]))
    coloured = cloud.colours is not None
    wrapped = transform is not None or driver.decoder_needs_parameter
    paths = {
        "bitstream": beside(stem, WRAPPED if wrapped else driver.suffix),
        "decoded": beside(stem, ".ply"),
    }
    for ending in (WRAPPED, driver.suffix, ".ply"):  # A failure must not leave an earlier result in view.
        beside(stem, ending).unlink(missing_ok=True)

    with open_sandbox(driver, hosts, beside(stem, ".log")) as sandbox:

        def encode(parameter: Parameter, held: ColourSettings) -> Encoded:
            with blaming("encoder", driver, sandbox):
                encoded = driver.with_options(dict(held)).encode(fitted, parameter, sandbox)
                if not encoded.payload:
                    raise CodecError("wrote an empty bitstream")
            told = parameter if driver.decoder_needs_parameter else None
            return encoded._replace(payload=header(transform, told, driver.rate) + encoded.payload)

        tried: dict[tuple[Parameter, ColourSettings], Encoded] = {}

        def bpp_at(parameter: Parameter, held: ColourSettings) -> float:
            tried[parameter, held] = memo.get((driver.name, parameter, held), lambda: encode(parameter, held))
            return 8 * len(tried[parameter, held].payload) / len(cloud)

        setting = meet_aim(driver, aim, bpp_at, coloured=coloured)
        bpp_at(*setting)  # A fixed parameter has not been tried yet.
        bitstream, encoding, colour_bytes = tried[setting]
        decoded, decoding = decode_bitstream(bitstream, wrapped, driver, sandbox)

    with replacing(paths["bitstream"]) as partial:
        partial.write_bytes(bitstream)
    write_ply(paths["decoded"], decoded if coloured else Cloud(decoded.points))
    figures = job_figures(
        aim, setting, len(bitstream), colour_bytes, len(cloud), encoding, decoding, coloured
    )
    return figures | paths | {"encodes": len(tried), "points": len(decoded)}


def job_figures(
    aim: Aim,
    setting: tuple[Parameter, ColourSettings],
    size: int,
    colour_bytes: int | None,
    points: int,
    encoding: Usage,
    decoding: Usage,
    coloured: bool,
) -> dict[str, Any]:
    """The columns that describe a bitstream of `size` bytes, for a reference of `points` points."""
    bpp = 8 * size / points
    miss = None if aim.bpp is None else bpp / aim.bpp - 1
    colour_bpp = None if colour_bytes is None else 8 * colour_bytes / points
    return {
        "target_bpp": aim.bpp,
        "parameter": setting[0],
        "colour_options": " ".join(f"{name}={value}" for name, value in setting[1]) or None,
        "bpp": bpp,
        "geometry_bpp": None if colour_bpp is None else bpp - colour_bpp,
        "colour_bpp": colour_bpp,
        "miss": miss,
        "on_target": None if miss is None else abs(miss) <= aim.tolerance,
        "bytes": size,
        "reference_points": points,
        "colour": "on" if coloured else "off",
        "encode_seconds": encoding.seconds,
        "decode_seconds": decoding.seconds,
        "encode_memory_mb": encoding.memory_mb,
        "decode_memory_mb": decoding.memory_mb,
    }


def decode_bitstream(
    bitstream: bytes, wrapped: bool, driver: Driver, sandbox: Sandbox
) -> tuple[Cloud, Usage]:
    transform, parameter, payload = read_header(bitstream, wrapped, driver)
    with blaming("decoder", driver, sandbox):
        decoded, usage = driver.decode(payload, parameter, sandbox)
        return restored(decoded, transform), usage


def read_header(
    bitstream: bytes, wrapped: bool, driver: Driver
) -> tuple[Transform | None, Parameter | None, bytes]:
    """The transform, the decoder's parameter and the codec's own stream. A bad header raises ValueError."""
    transform, told, payload = unwrap(bitstream, driver.rate) if wrapped else (None, None, bitstream)
    if driver.decoder_needs_parameter and told is None:
        raise ValueError("no rate parameter")
    return transform, None if told is None else driver.known_parameter(told), payload


def restored(decoded: Cloud, transform: Transform | None) -> Cloud:
    """A decoder's output, checked and in the reference's coordinates."""
    points, colours = np.asarray(decoded.points), decoded.colours
    if points.ndim != 2 or points.shape[1] != 3 or not len(points):
        raise CodecError("gave no points")
    if decoded.dropped or not np.isfinite(points).all():
        raise CodecError("gave points that are not finite")
    if colours is not None and (colours.shape != points.shape or colours.dtype != np.uint8):
        raise CodecError("gave colours that are not three bytes a point")
    return restore_cloud(Cloud(points, colours), transform)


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
def blaming(role: str, driver: Driver, sandbox: Sandbox) -> Iterator[None]:
    """Complete the message of a CodecError with the encoder or decoder that it is about."""
    try:
        yield
    except CodecError as error:
        message = f"The {role} of {driver.name} {error}."
        with sandbox.log.open("a", encoding="utf-8") as log:
            log.write(f"\n{message}\n")
        raise CodecError(message) from None
