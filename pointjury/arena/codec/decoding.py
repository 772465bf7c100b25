"""Decoding a bitstream that the arena wrote, and checking what the decoder gives."""

from pathlib import Path
from typing import IO

import numpy as np

from pointjury.arena.codec.bitstream import SEQUENCE, WRAPPED, read_sequence, unwrap
from pointjury.arena.codec.driver import Driver
from pointjury.arena.codec.sandbox import CodecError, Sandbox, Usage, total_usage
from pointjury.arena.codec.transform import restore_points
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.write import write_ply


def decode_bitstream(
    file: IO[bytes], suffix: str, out: Path, driver: Driver, sandbox: Sandbox, *, colour: bool = True
) -> tuple[Usage, int]:
    """Write the PLY file `out` or, for a sequence, frame_0000.ply and so on in the folder `out`.

    `suffix` is the ending of the bitstream's name. A damaged bitstream raises ValueError before anything is
    written. Returns the decoder's usage, and the number of points that it gave.
    """
    file.seek(0)
    whole, count, transform, told = False, 1, None, None
    if suffix == SEQUENCE:
        whole, count, payloads = read_sequence(file)
        if whole and not driver.whole:
            raise ValueError("another codec's sequence")
        if header := next(payloads):
            transform, told, _ = unwrap(header, driver.rate)
    elif suffix == WRAPPED:
        transform, told, payload = unwrap(file.read(), driver.rate)
        payloads = iter([payload])
    else:
        payloads = iter([file.read()])
    if driver.decoder_needs_parameter and told is None:
        raise ValueError("no rate parameter")
    parameter = None if told is None else driver.known_parameter(told)
    points: list[int] = []

    def keep(decoded: Cloud) -> None:
        frame = Cloud(
            restore_points(_checked_points(decoded), transform), decoded.colours if colour else None
        )
        write_ply(out / f"frame_{len(points):04d}.ply" if suffix == SEQUENCE else out, frame)
        points.append(len(frame))

    with sandbox.blaming("decoder"):
        usages = [driver.decode(payload, parameter, sandbox, keep, whole=whole) for payload in payloads]
        if len(points) != count:
            raise CodecError(f"gave {len(points)} of the {count} frames")
    return total_usage(usages), sum(points)


def _checked_points(decoded: Cloud) -> np.ndarray:
    points, colours = np.asarray(decoded.points), decoded.colours
    if points.ndim != 2 or points.shape[1] != 3 or not len(points):
        raise CodecError("gave no points")
    if decoded.dropped or not np.isfinite(points).all():
        raise CodecError("gave points that are not finite")
    if colours is not None and (colours.shape != points.shape or colours.dtype != np.uint8):
        raise CodecError("gave colours that are not three bytes a point")
    return points
