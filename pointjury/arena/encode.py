"""Encode or decode one file, with no settings file needed."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pointjury.arena.codec import Parameter
from pointjury.arena.codec.aim import Aim
from pointjury.arena.codec.bitstream import WRAPPED
from pointjury.arena.codec.coding import Memo, beside, code_cloud, decode_bitstream, open_sandbox
from pointjury.arena.codec.driver import Driver
from pointjury.arena.codec.registry import open_codec
from pointjury.arena.codec.sandbox import CodecError, Hosts
from pointjury.arena.config import ENCODES, TOLERANCE, ArenaConfig, CodecEntry
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import read_cloud
from pointjury.clouds.write import write_ply
from pointjury.errors import PointjuryError
from pointjury.files import replacing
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
) -> dict[str, Any]:
    """Code a cloud at a target rate or a given parameter, into the folder `out`.

    Returns the rate, the miss, the times and the paths of the bitstream and the decoded cloud. `config`
    is an arena's settings file, for a codec that is described there.
    """
    cloud, out = Path(cloud), Path(out)
    if (bpp is None) == (parameter is None):
        raise PointjuryError("Give either a target rate (--bpp) or a rate parameter (--parameter).")
    if bpp is not None and not 0 < bpp < math.inf:
        raise PointjuryError(f"A rate of {bpp} bits per point cannot be reached. Give a number above zero.")
    if not 0 < tolerance < 1:
        raise PointjuryError(f"The tolerance is a share, so {tolerance} is no use. Write 0.03 for 3%.")
    driver = _driver(codec, options, config)
    aim = Aim(bpp, None if parameter is None else driver.known_parameter(parameter), tolerance, encodes)
    reference = read_cloud(cloud)
    stem = out / cloud.stem
    if any(beside(stem, ending).resolve() == cloud.resolve() for ending in (".ply", driver.suffix)):
        raise PointjuryError(f"The result would overwrite {cloud}. Choose another folder with -o.")
    coded = Cloud(reference.points, reference.colours if colour and driver.colour else None)
    with _hosts(beside(stem, ".log")) as hosts:
        decoded, figures = code_cloud(coded, driver, aim, stem, hosts, Memo())
    return {"codec": codec, "reference": cloud, **figures, "points": len(decoded)}


def decode_file(
    bitstream: str | Path,
    codec: str,
    out: str | Path,
    *,
    options: dict[str, Any] | None = None,
    config: str | Path | None = None,
) -> Cloud:
    """Decode a bitstream that the arena wrote into the PLY file `out`."""
    bitstream, out = Path(bitstream), Path(out)
    if out.suffix.lower() != ".ply":
        raise PointjuryError(f"{out} would hold a PLY file. Give a name that ends in .ply.")
    driver, content, log = _driver(codec, options, config), bitstream.read_bytes(), beside(out, ".log")
    try:
        with _hosts(log) as hosts, open_sandbox(driver, hosts, log) as sandbox:
            decoded, _ = decode_bitstream(content, bitstream.suffix == WRAPPED, driver, sandbox)
    except ValueError as error:
        log.unlink()
        raise PointjuryError(
            f"{bitstream} has no header that {codec} can use ({error}). Check the file, and its codec."
        ) from None
    with replacing(out) as partial:
        write_ply(partial, decoded)
    return decoded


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
