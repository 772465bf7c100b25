"""What a codec written in Python provides. docs/arena.md has a worked example."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

from pointjury.clouds.cloud import Cloud
from pointjury.settings import Settings

Parameter = int | float | str


class Rate(Settings):
    """The values that a codec's rate parameter may take: either `steps`, or `low` to `high`."""

    steps: list[Parameter] = Field(default=[])  # Every value, from the lowest rate to the highest.
    low: float | None = None  # The value that gives the lowest rate.
    high: float | None = None  # The value that gives the highest rate.
    integer: bool = False  # Only whole numbers from `low` to `high`.
    log: bool = False  # The rate grows as a power of the value, as with a scale factor.
    start: float | None = None  # The first value that a search tries.
    # Roughly how far the value moves to double the rate. It saves an encode.
    doubling: float | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.steps:
            if self.low is not None or self.high is not None:
                raise ValueError("give either steps, or low and high, not both")
        elif self.low is None or self.high is None or self.low == self.high:
            raise ValueError("give either steps, or two different values as low and high")
        elif self.log and min(self.low, self.high) <= 0:
            raise ValueError("with log = true, low and high must be above zero")
        elif self.integer and (self.low % 1 or self.high % 1):
            raise ValueError("with integer = true, low and high must be whole numbers")
        elif self.start is not None and (self.start - self.low) * (self.start - self.high) > 0:
            raise ValueError("start must lie between low and high")
        return self


class Codec(ABC):
    """A codec that turns a cloud into bytes and back.

    The arena encodes in one process and decodes in another, and keeps both for later clouds, so a
    loaded model can stay loaded. Making the object must be quick and import nothing heavy.
    """

    Options: ClassVar[type[Settings]] = Settings  # The keys of the codec's `options` table.
    suffix = ".bin"
    colour = False  # It codes colour. Otherwise it is given geometry alone.
    grid = False  # It wants whole, non-negative coordinates. The arena scales to them and back.
    gpu = False  # It needs a GPU to itself, named by CUDA_VISIBLE_DEVICES.
    decoder_needs_parameter = False  # The arena then adds the parameter to the bitstream, and counts it.

    def __init__(self, options: Any, folder: Path) -> None:
        """`options` is an instance of `Options`. Relative paths start at `folder`."""
        self.options = options
        self.folder = folder

    @abstractmethod
    def rate(self) -> Rate:
        """The rate parameter's values. Raise PointjuryError, with the remedy, if the codec cannot run."""

    def files(self, parameter: Parameter | None) -> list[Path]:
        """Files, such as models, whose change makes results stale: at one parameter, or at any (None)."""
        return []

    def version(self) -> str:
        """Results are redone when this changes, or a Python file of the codec's package does."""
        return ""

    def colour_version(self) -> str:
        """Results with colour are redone when this changes."""
        return ""

    def colour_bytes(self, bitstream: bytes) -> int | None:
        """How much of the bitstream holds colour, if that can be told. The report then shows it apart."""
        return None

    def load(self, parameter: Parameter | None) -> None:  # noqa: B027
        """Called before each encode and decode, and not timed: the place to import and to load a model."""

    @abstractmethod
    def encode(self, cloud: Cloud, parameter: Parameter) -> bytes:
        """`cloud` has float32 points and no normals."""

    @abstractmethod
    def decode(self, bitstream: bytes, parameter: Parameter | None) -> Cloud:
        """`parameter` is None unless `decoder_needs_parameter` is set."""
