"""Range coding of one symbol from each of a model's integer tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointjury.errors import PointjuryError

Tables = Sequence[NDArray[np.int32]]


def stream_coders() -> Any:
    """constriction's stream module. It is an extra, since several platforms have no wheel of it."""
    try:
        import constriction
    except ImportError:
        raise PointjuryError("The autoencoder needs its range coder. Run: pip install constriction") from None
    return constriction.stream


def pack_symbols(symbols: NDArray[np.int32], tables: Tables) -> bytes:
    """The fewest bytes that decode to `symbols`."""
    models = _models(tables)
    encoder = stream_coders().queue.RangeEncoder()
    for channel, model in models.items():
        encoder.encode(int(symbols[channel]), model)
    whole = encoder.get_compressed().astype(">u4").tobytes()
    # The coder writes 32-bit words, which would add a fifth to a payload of ten bytes. The words are the
    # digits of a fraction, and any fraction close enough decodes alike, so round it as far as it will go.
    shortest = whole
    for length in range(len(whole) - 1, max(len(whole) - 9, -1), -1):
        below = int.from_bytes(whole[:length])
        for rounded in (below, min(below + 1, 256**length - 1)):
            decoded = _decode(rounded.to_bytes(length), models, len(tables))
            if decoded is not None and np.array_equal(decoded, symbols):
                shortest = rounded.to_bytes(length)
    return shortest


def unpack_symbols(payload: bytes, tables: Tables) -> NDArray[np.int32] | None:
    """None for a payload that no symbols give."""
    return _decode(payload, _models(tables), len(tables))


def _models(tables: Tables) -> dict[int, object]:
    # Integers are exact in float64, so every machine derives the same intervals from them.
    return {
        channel: stream_coders().model.Categorical(table.astype(np.float64), perfect=False)
        for channel, table in enumerate(tables)
        if len(table) > 1
    }


def _decode(payload: bytes, models: dict[int, object], channels: int) -> NDArray[np.int32] | None:
    padded = payload + bytes(8 + -len(payload) % 4)
    decoder = stream_coders().queue.RangeDecoder(np.frombuffer(padded, ">u4").astype(np.uint32))
    symbols = np.zeros(channels, np.int32)
    try:
        for channel, model in models.items():
            symbols[channel] = decoder.decode(model)
    except AssertionError:
        return None
    return symbols
