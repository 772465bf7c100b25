"""How the arena drives a codec, and the driver for codecs written in Python."""

import copy
import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from pointjury.arena.codec import Codec, Parameter, Rate
from pointjury.arena.codec.sandbox import CodecError, Sandbox, Usage
from pointjury.arena.config import CodecEntry
from pointjury.clouds.cloud import Cloud
from pointjury.errors import PointjuryError
from pointjury.files import file_digest, fingerprint

# These choose which jobs run and where, but cannot change a result. `rate` matters only to a search.
_NO_EFFECT = {"use", "bpp", "parameters", "rate", "folder", "time_limit", "gpu", "devices", "colour_bytes"}


def digest_of(*values: Any) -> str:
    return fingerprint(*values)[:24]


def file_stamp(path: Path) -> str:
    """Changes when the file is written, and costs no reading."""
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


@lru_cache(maxsize=4096)
def _stamped_digest(path: Path, stamp: str) -> str:
    return file_digest(path)


class Encoded(NamedTuple):
    payload: bytes
    usage: Usage
    colour_bytes: int | None  # The part of the payload that holds colour, if the codec tells.


class Driver(ABC):
    """A codec with its settings. It is pickled to reach a cluster's workers."""

    rate: Rate
    suffix: str
    colour: bool
    grid: bool
    gpu: bool
    decoder_needs_parameter: bool
    colour_version = ""
    whole = False  # It codes a sequence in one go.

    def __init__(self, name: str, entry: CodecEntry, config_folder: Path) -> None:
        self.name, self.entry = name, entry
        self.env = {key: str(value) for key, value in entry.env.items()}
        self.folder = None if entry.folder is None else config_folder / Path(entry.folder).expanduser()
        if self.folder and not self.folder.is_dir():
            raise PointjuryError(f"its folder {self.folder} does not exist. Correct `folder`.")

    def fingerprint(self, parameter: Parameter | None) -> str:
        """Changes with whatever could change a result at `parameter`, or at any parameter (None)."""
        files = [_stamped_digest(path, file_stamp(path)) for path in self.files(parameter)]
        settings = self.entry.model_dump(exclude=_NO_EFFECT, exclude_defaults=True)
        return digest_of(settings, self.version(), files)

    def known_parameter(self, typed: Parameter) -> Parameter:
        """The codec's own spelling of a parameter that the user typed."""
        rate = self.rate
        try:
            number = float(typed)
        except ValueError:
            number = None
        for step in rate.steps:
            if step in (typed, number):
                return step
        if rate.low is None or rate.high is None:
            allowed = "one of " + ", ".join(map(str, rate.steps))
        else:
            least, most = sorted((rate.low, rate.high))
            if number is not None and least <= number <= most and not (rate.integer and number % 1):
                return int(number) if number.is_integer() else number
            allowed = f"a {'whole ' if rate.integer else ''}number from {least:g} to {most:g}"
        raise PointjuryError(f"{typed} is not a rate parameter of {self.name}. Give {allowed}.")

    def version(self) -> str:
        return ""

    def colour_options(self, parameter: Parameter) -> dict[str, float]:
        """The settings that follow the rate parameter and that only the coding of colour uses."""
        return {}

    def with_options(self, options: dict[str, Any]) -> Self:
        if not options:
            return self
        changed = copy.copy(self)
        changed.entry = self.entry.model_copy(update={"options": self.entry.options | options})
        return changed

    def fitted_to(self, frames: Iterable[Cloud]) -> Self:
        """The driver that encodes these frames, and all of them alike."""
        return self

    def encode_whole(self, frames: Iterable[Cloud], parameter: Parameter, sandbox: Sandbox) -> Encoded:
        """Called only if `whole` is set."""
        raise NotImplementedError

    def decode_whole(
        self, payload: bytes, parameter: Parameter | None, sandbox: Sandbox, keep: Callable[[Cloud], None]
    ) -> Usage:
        """Hand each frame to `keep`, in order."""
        raise NotImplementedError

    def release(self, sandbox: Sandbox) -> None:  # noqa: B027
        """End whatever still holds the sandbox's GPU."""

    @abstractmethod
    def files(self, parameter: Parameter | None) -> list[Path]: ...

    @abstractmethod
    def encode(self, cloud: Cloud, parameter: Parameter, sandbox: Sandbox) -> Encoded: ...

    @abstractmethod
    def decode(
        self, payload: bytes, parameter: Parameter | None, sandbox: Sandbox
    ) -> tuple[Cloud, Usage]: ...


class PythonDriver(Driver):
    """Encodes in one host and decodes in another, so that only the bitstream passes between them."""

    def __init__(self, name: str, entry: CodecEntry, config_folder: Path, kind: type[Codec]) -> None:
        super().__init__(name, entry, config_folder)
        self.codec = codec = kind(kind.Options.model_validate(entry.options), config_folder)
        own_rate = codec.rate()
        self.rate = entry.rate or own_rate
        self.gpu = codec.gpu if entry.gpu is None else entry.gpu
        self.suffix, self.colour, self.grid = codec.suffix, codec.colour, codec.grid
        self.decoder_needs_parameter = codec.decoder_needs_parameter
        self.colour_version = codec.colour_version()

    def version(self) -> str:
        return f"{type(self.codec).__qualname__} {self.codec.version()}"

    def files(self, parameter: Parameter | None) -> list[Path]:
        return self.codec.files(parameter)

    def encode(self, cloud: Cloud, parameter: Parameter, sandbox: Sandbox) -> Encoded:
        payload, usage = self._call("encode", cloud, parameter, sandbox, bytes)
        return Encoded(payload, usage, self.codec.colour_bytes(payload))

    def decode(self, payload: bytes, parameter: Parameter | None, sandbox: Sandbox) -> tuple[Cloud, Usage]:
        return self._call("decode", payload, parameter, sandbox, Cloud)

    def release(self, sandbox: Sandbox) -> None:
        for method in ("encode", "decode"):
            sandbox.hosts.dismiss(self._host_key(method, sandbox))

    @cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps(self.codec)

    def _host_key(self, method: str, sandbox: Sandbox) -> tuple[str, ...]:
        return (self.name, method, *sandbox.env.values())

    def _call(
        self, method: str, argument: Any, parameter: Parameter | None, sandbox: Sandbox, expected: type
    ) -> tuple[Any, Usage]:
        with sandbox.hosts.borrow(
            self._host_key(method, sandbox), self.env | sandbox.env, self.folder
        ) as host:
            arguments = (self._pickled, method, argument, parameter)
            result, usage = host.call("run_method", arguments, sandbox.log, self.entry.time_limit)
        if not isinstance(result, expected):
            raise CodecError(f"returned {type(result).__name__}, not {expected.__name__}")
        return result, usage
