"""A cloud as bytes, and back.

3 bytes       the low 24 bits of the CRC-32 of all that follows
3 bytes       the start of the SHA-256 of the model's arrays
2 bytes       the longest side, in 256ths of an octave
3 or more     the centre, in 1024ths of that side, as three integers of variable length (6 bytes on a grid)
the rest      the latents, range-coded by the library constriction
"""

import zlib
from collections.abc import Iterable

from pointjury.arena.autoencoder.entropy_coding import pack_symbols, unpack_symbols
from pointjury.arena.autoencoder.model import Model
from pointjury.arena.autoencoder.placement import Placement
from pointjury.clouds.cloud import Cloud
from pointjury.errors import PointjuryError

CHECK_BYTES = 3
MODEL_BYTES = 3
SIZE_BYTES = 2
DAMAGED = "The bitstream is damaged, or is not the autoencoder's. Copy or encode it again."


def encode_cloud(cloud: Cloud, model: Model) -> bytes:
    from pointjury.arena.autoencoder.sampling import farthest_points  # The decoder does without Numba.

    if not len(cloud):
        raise PointjuryError("The cloud has no points to encode. Check that it is the right one.")
    placement = Placement.of(cloud.points)
    symbols = model.analyse(farthest_points(placement.normalise(cloud.points), model.points))
    body = (
        model.digest[:MODEL_BYTES]
        + placement.size.to_bytes(SIZE_BYTES, signed=True)
        + b"".join(map(_write_integer, placement.centre))
        + pack_symbols(symbols, model.tables)
    )
    return _check(body) + body


def decode_cloud(stream: bytes, models: Iterable[Model]) -> Cloud:
    """Decode with whichever of `models` wrote the stream."""
    mark, placement, payload = split_stream(stream)
    model = next((model for model in models if model.digest.startswith(mark)), None)
    if model is None:
        raise PointjuryError(
            f"The bitstream was encoded with another model (number {mark.hex()}). "
            "Give the model that encoded it: one trained again will not do."
        )
    symbols = unpack_symbols(payload, model.tables)
    if symbols is None:
        raise PointjuryError(DAMAGED)
    return Cloud(placement.restore(model.synthesise(symbols)))


def split_stream(stream: bytes) -> tuple[bytes, Placement, bytes]:
    """The start of the model's digest, the placement and the range-coded payload."""
    check, body = stream[:CHECK_BYTES], stream[CHECK_BYTES:]
    if check != _check(body):
        raise PointjuryError(DAMAGED)
    size = int.from_bytes(body[MODEL_BYTES : MODEL_BYTES + SIZE_BYTES], signed=True)
    rest = iter(body[MODEL_BYTES + SIZE_BYTES :])
    centre = tuple(_read_integer(rest) for _ in range(3))
    return body[:MODEL_BYTES], Placement(size, centre), bytes(rest)


def _check(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(4)[-CHECK_BYTES:]


def _write_integer(value: int) -> bytes:
    """Seven bits a byte with the sign last, so a centre near the origin is short and a far one still fits."""
    folded = 2 * abs(value) - (value < 0)
    *leading, last = (folded >> shift & 0x7F for shift in range(0, folded.bit_length() or 1, 7))
    return bytes([*(digit | 0x80 for digit in leading), last])


def _read_integer(stream: Iterable[int]) -> int:
    folded = 0
    for shift, byte in zip(range(0, 64, 7), stream, strict=False):
        folded |= (byte & 0x7F) << shift
        if byte < 0x80:
            return -(folded + 1) // 2 if folded % 2 else folded // 2
    raise PointjuryError(DAMAGED)
