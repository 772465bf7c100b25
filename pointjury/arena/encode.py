"""Encode or decode one file, with no settings file needed."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pointjury.analysis.rate_points import megabits_per_second
from pointjury.arena.codec import Parameter
from pointjury.arena.codec.aim import Aim
from pointjury.arena.codec.bitstream import SEQUENCE
from pointjury.arena.codec.coding import DECODED_FOLDER, beside, code_source
from pointjury.arena.codec.decoding import decode_bitstream
from pointjury.arena.codec.driver import Driver
from pointjury.arena.codec.registry import open_codec
from pointjury.arena.codec.sandbox import CodecError, Hosts
from pointjury.arena.codec.source import OpenSource
from pointjury.arena.config import ENCODES, TOLERANCE, ArenaConfig, CodecEntry
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import read_cloud
from pointjury.clouds.sequence import FRAME_RATE, CloudSequence, open_sequence, sequence_name
from pointjury.errors import PointjuryError
from pointjury.settings import read_settings


def encode_cloud(
    cloud: str | Path,
    codec: str,
    out: str | Path,
    *,
    bpp: float | None = None,
    parameter: Parameter | None = None,
    options: dict[str, Any] | None = None,
    config: str | Path | None = None,
    colour: bool = True,
    tolerance: float = TOLERANCE,
    encodes: int = ENCODES,
    frame_rate: float = FRAME_RATE,
) -> dict[str, Any]:
    """Code a cloud or a sequence at a target rate or a given parameter, into the folder `out`.

    Returns the rate, the miss, the times and the paths of the bitstream and the decoded cloud. `config`
    is an arena's settings file, for a codec that is described there.
    """
    cloud, out = Path(cloud), Path(out)
    if (bpp is None) == (parameter is None):
        raise PointjuryError("Give either a target rate (--bpp) or a rate parameter (--parameter).")
    if bpp is not None and not 0 < bpp < math.inf:
        raise PointjuryError(f"A rate of {bpp} bits per point cannot be reached. Give a number above zero.")
    if not 0 < frame_rate < math.inf:
        raise PointjuryError(f"The frame rate cannot be {frame_rate}. Give a number above zero.")
    if not 0 < tolerance < 1:
        raise PointjuryError(f"The tolerance is a share, so {tolerance} is no use. Write 0.03 for 3%.")
    driver = _driver(codec, options, config)
    aim = Aim(bpp, None if parameter is None else driver.known_parameter(parameter), tolerance, encodes)
    frames, stem = open_sequence(cloud, colour=colour and driver.colour), out / sequence_name(cloud)
    written = {beside(stem, ending).resolve() for ending in (".ply", driver.suffix, DECODED_FOLDER)}
    if written & {cloud.resolve(), *cloud.resolve().parents}:
        raise PointjuryError(f"The result would overwrite {cloud}. Choose another folder with -o.")
    with _hosts(beside(stem, ".log")) as hosts:
        figures = code_source(OpenSource(frames), driver, aim, stem, hosts)
    if "frames" in figures:
        figures["mbit_s"] = megabits_per_second(figures["bytes"], len(frames), frame_rate)
    return {"codec": codec, "reference": cloud, **figures}


def decode_file(
    bitstream: str | Path,
    codec: str,
    out: str | Path,
    *,
    options: dict[str, Any] | None = None,
    config: str | Path | None = None,
) -> Cloud | CloudSequence:
    """Decode a bitstream that the arena wrote into the PLY file `out`, or a sequence's into a new folder."""
    bitstream, out = Path(bitstream), Path(out)
    if bitstream.suffix != SEQUENCE and out.suffix.lower() != ".ply":
        raise PointjuryError(f"{out} would hold a PLY file. Give a name that ends in .ply.")
    if bitstream.suffix == SEQUENCE and (out.is_file() or any(out.glob("*"))):
        raise PointjuryError(f"{out} is in use, and {bitstream} holds a sequence. Name a new folder.")
    if not bitstream.is_file():
        raise PointjuryError(f"{bitstream} does not exist. Check the path.")
    driver, log = _driver(codec, options, config), beside(out, ".log")
    try:
        with _hosts(log) as hosts, driver.sandbox(hosts, log) as sandbox, bitstream.open("rb") as file:
            decode_bitstream(file, bitstream.suffix, out, driver, sandbox)
    except ValueError as error:
        log.unlink()
        raise PointjuryError(
            f"{bitstream} cannot be decoded by {codec} ({error}). Check the file, and its codec."
        ) from None
    return open_sequence(out) if bitstream.suffix == SEQUENCE else read_cloud(out)


def _driver(codec: str, options: dict[str, Any] | None, config: str | Path | None) -> Driver:
    entry, folder = CodecEntry(), Path.cwd()
    if config is not None:
        entry, folder = read_settings(Path(config), ArenaConfig).codecs.get(codec, entry), Path(config).parent
    return open_codec(codec, entry.model_copy(update={"options": entry.options | (options or {})}), folder)


@contextmanager
def _hosts(log: Path) -> Iterator[Hosts]:
    try:
        with closing(Hosts()) as hosts:
            yield hosts
    except CodecError as error:
        raise CodecError(f"{error} Its output is in {log}.") from None
