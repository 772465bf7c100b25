"""How the arena drives a codec, and the driver for codecs written in Python."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from pointjury.arena.codec import Codec, Parameter, Rate
from pointjury.arena.codec.gpus import reserved_gpu
from pointjury.arena.codec.imports import package_files
from pointjury.arena.codec.sandbox import CodecError, Hosts, Sandbox, Usage
from pointjury.arena.config import CodecEntry
from pointjury.clouds.cloud import Cloud
from pointjury.errors import PointjuryError
from pointjury.files import file_digest, fingerprint

# These choose which jobs run and where, but cannot change a result. `rate` matters only to a search, and
# `colour_bytes` is part of `code_fingerprint`.
_NO_EFFECT = {"use", "bpp", "parameters", "rate", "folder", "time_limit", "gpu", "devices", "colour_bytes"}

Keep = Callable[[Cloud], None]


def digest_of(*values: Any) -> str:
    return fingerprint(*values)[:24]


def file_stamp(path: Path) -> str:
    """Changes when the file is written, and costs no reading."""
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


@lru_cache(maxsize=4096)
def _stamped_digest(path: Path, stamp: str) -> str:
    return file_digest(path)


class Setting(NamedTuple):
    """A rate parameter, and the options for colour that go with it, as pairs of a name and a value."""

    parameter: Parameter
    colour: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class Encoded:
    payload: bytes
    usage: Usage
    colour_bytes: int | None  # The part of the payload that holds colour, if the codec tells.

    def __post_init__(self) -> None:
        if not self.payload:
            raise CodecError("wrote an empty bitstream")


class Driver(ABC):
    """A codec with its settings. It is pickled to reach a cluster's workers."""

    rate: Rate
    suffix: str
    colour: bool
    grid: bool
    gpu: bool
    decoder_needs_parameter: bool
    version = ""
    colour_version = ""
    whole = False  # It can code a sequence in one go.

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
        return digest_of(settings, self.version, files)

    def code_fingerprint(self) -> str:
        """Changes with the codec's own Python code, and with how its bytes of colour are read."""
        return digest_of([file_digest(path) for path in self.code_files()], self.entry.colour_bytes)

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

    def colour_options(self, parameter: Parameter) -> dict[str, float]:
        """The settings that follow the rate parameter and that only the coding of colour uses."""
        return {}

    def fitted_to(self, frames: Iterable[Cloud]) -> Self:
        """The driver that encodes these frames, and all of them alike."""
        return self

    @contextmanager
    def sandbox(self, hosts: Hosts, log: Path) -> Iterator[Sandbox]:
        """A sandbox, with a GPU if the codec needs one. The log is kept only if something fails."""
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_bytes(b"")
        with ExitStack() as held:
            env = {}
            if self.gpu:
                device = held.enter_context(reserved_gpu(self.entry.devices, hosts.closed))
                env["CUDA_VISIBLE_DEVICES"] = device
                for method in ("encode", "decode"):  # A Python codec's hosts hold the GPU until they end.
                    held.callback(hosts.dismiss, (self.name, method, device))
            yield Sandbox(self.name, hosts, log, env)
        log.unlink(missing_ok=True)

    @abstractmethod
    def files(self, parameter: Parameter | None) -> list[Path]:
        """The files on which a result at `parameter`, or at any parameter (None), depends."""

    @abstractmethod
    def code_files(self) -> list[Path]:
        """The Python files that the codec is made of."""

    @abstractmethod
    def encode(self, frames: Iterable[Cloud], setting: Setting, sandbox: Sandbox, *, whole: bool) -> Encoded:
        """Encode one frame or, with `whole`, a sequence in one go."""

    @abstractmethod
    def decode(
        self, payload: bytes, parameter: Parameter | None, sandbox: Sandbox, keep: Keep, *, whole: bool
    ) -> Usage:
        """Decode what `encode` gave, and hand each frame to `keep`, in order."""


class PythonDriver(Driver):
    """Encodes in one host and decodes in another, so that only the bitstream passes between them."""

    def __init__(self, name: str, entry: CodecEntry, config_folder: Path, kind: type[Codec]) -> None:
        super().__init__(name, entry, config_folder)
        self.codec = codec = kind(kind.Options.model_validate(entry.options), config_folder)
        own_rate = codec.rate()  # Always asked for, since a codec that cannot run says so here.
        self.rate = entry.rate or own_rate
        self.gpu = codec.gpu if entry.gpu is None else entry.gpu
        self.suffix, self.colour, self.grid = codec.suffix, codec.colour, codec.grid
        self.decoder_needs_parameter = codec.decoder_needs_parameter
        self.version, self.colour_version = f"{kind.__qualname__} {codec.version()}", codec.colour_version()

    def files(self, parameter: Parameter | None) -> list[Path]:
        return self.codec.files(parameter)

    def code_files(self) -> list[Path]:
        """A built-in codec states its version instead, or each release would redo its results."""
        kind = type(self.codec)
        return [] if kind.__module__.startswith("pointjury.") else package_files(kind)

    def encode(self, frames: Iterable[Cloud], setting: Setting, sandbox: Sandbox, *, whole: bool) -> Encoded:
        (cloud,) = frames
        payload, usage = self._call("encode", cloud, setting.parameter, sandbox, bytes)
        return Encoded(payload, usage, self.codec.colour_bytes(payload))

    def decode(
        self, payload: bytes, parameter: Parameter | None, sandbox: Sandbox, keep: Keep, *, whole: bool
    ) -> Usage:
        cloud, usage = self._call("decode", payload, parameter, sandbox, Cloud)
        keep(cloud)
        return usage

    @cached_property
    def _pickled(self) -> bytes:
        """The same bytes each time, by which a host knows the codec that it has already loaded."""
        return pickle.dumps(self.codec)

    def _call(
        self, method: str, argument: Any, parameter: Parameter | None, sandbox: Sandbox, expected: type
    ) -> tuple[Any, Usage]:
        key = (self.name, method, *sandbox.env.values())
        with sandbox.hosts.borrow(key, self.env | sandbox.env, self.folder) as host:
            arguments = (self._pickled, method, argument, parameter)
            result, usage = host.call("run_method", arguments, sandbox.log, self.entry.time_limit)
        if not isinstance(result, expected):
            raise CodecError(f"returned {type(result).__name__}, not {expected.__name__}")
        return result, usage
