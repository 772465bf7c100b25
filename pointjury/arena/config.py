"""The arena's settings file: clouds, rates and codecs."""

# ruff: noqa: RUF012 (pydantic copies mutable defaults)

import re
import shlex
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, field_validator

from pointjury.arena.codec import Parameter, Rate
from pointjury.clouds.sequence import FRAME_RATE
from pointjury.settings import Settings

TOLERANCE = 0.03
ENCODES = 8


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _names(value: Any) -> Any:
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


def _words(value: Any) -> Any:
    if isinstance(value, str):
        words = shlex.shlex(value, posix=True)
        words.whitespace_split, words.commenters = True, ""
        words.escape = ""  # A backslash separates Windows paths.
        return list(words)
    return [str(word) for word in value] if isinstance(value, list) else value


Targets = Annotated[list[PositiveFloat], BeforeValidator(_listed)]
Command = Annotated[list[str], BeforeValidator(_words)]
Knots = Annotated[list[tuple[float, int | float]], Field(min_length=1)]
FileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]


class CodecKeys(Settings):
    """The keys that any codec has."""

    use: str | None = None  # The codec that this builds on. By default the table's name.
    bpp: Targets | None = None  # Target rates for this codec alone.
    # Values of the rate parameter to run as they are, in place of the arena's targets.
    parameters: Annotated[list[Parameter], BeforeValidator(_listed)] = []
    options: dict[str, Any] = {}  # The codec's own settings, or values for placeholders.
    rate: Rate | None = None
    folder: str | None = None  # The working folder. By default an empty, private one.
    env: dict[str, str | int] = {}  # Environment variables to add.
    time_limit: float = Field(default=3600, gt=0, le=1e6)  # Seconds for one encode or decode.
    gpu: bool | None = None  # The codec needs a GPU to itself.
    devices: list[str | int] = []  # The GPUs to use. By default all that are visible.
    grid_bits: int | None = Field(default=None, ge=1, le=21)  # Of the grid that clouds are scaled to.


class CodecEntry(CodecKeys):
    """One codec of the arena. The keys that this adds are for codecs made of commands."""

    encode: Command = []  # Turns {input} into {bitstream}.
    decode: Command = []  # Turns {bitstream} into {decoded}.
    encode_sequence: Command = []  # Codes the {frames} files of the pattern {input} in one go.
    colour_bytes: re.Pattern[str] | None = None  # Finds them in the encoder's output. Matches are added.
    extra_arguments: Command = []  # Added to the encode command.
    colour_arguments: Command = []  # Added to the encode command when colour is coded.
    tied: dict[str, Knots] = {}  # Placeholders that follow the rate parameter.
    tied_if_sparse: dict[str, Knots] = {}  # With `shrink`, this replaces `tied`.
    tied_with_colour: dict[str, Knots] = {}  # Replaces both, if colour is coded.
    tied_to_bits: dict[str, Knots] = {}  # Placeholders that follow {bits}.
    most_for_bits: dict[str, Knots] = {}  # A placeholder's largest value that the codec gets right.
    least_bits: int = Field(default=1, ge=1, le=21)  # The smallest value of {bits}.
    shrink: str | None = None  # The tied scale that is halved until a sparse cloud is a closed surface.
    colour: bool | Literal["required"] = False  # The commands code colour, or need it.
    grid: bool = False  # The encoder wants whole, non-negative coordinates.
    ascii: bool = False  # The encoder reads only ASCII PLY.
    suffix: str = Field(default=".bin", pattern=r"^\.\w{1,12}$")  # The ending of {bitstream}.
    bitstream_files: list[FileName] = []  # The files in {work} that the decoder needs, if not {bitstream}.
    decoded_file: FileName = "decoded.ply"  # The name of {decoded} in {work}.


class ArenaConfig(Settings):
    """Paths are relative to the settings file."""

    # A folder, file or pattern; a list of them; or a table that gives each group's.
    clouds: str | list[str] | dict[str, str]
    output: str = "results"  # The folder for bitstreams, decoded clouds and results.
    bpp: Targets = []  # Target rates, in bits per point of the reference.
    tolerance: float = Field(default=TOLERANCE, gt=0, lt=1)  # The share by which a rate may miss.
    encodes: int = Field(default=ENCODES, ge=1, le=100)  # The most encodes in a search of a range.
    colour: bool | None = None  # Code colour. By default, if every codec can.
    metrics: Annotated[list[str], BeforeValidator(_names)] = ["all"]  # Besides the standard ones.
    sequences: bool | None = None  # Numbered clouds are frames. By default, if each looks like the last.
    frame_rate: PositiveFloat = FRAME_RATE  # Frames a second, for Mbit/s.
    every: int = Field(default=1, ge=1)  # Measure every nth frame. All are coded.
    published: Annotated[list[str], BeforeValidator(_listed)] = []  # Tables of other people's rate points.
    views: bool = True  # Measure the six-view metrics too.
    peak: PositiveFloat | None = None  # The peak of D1 and D2 PSNR. By default each cloud's.
    up: Literal["x", "y", "z", "-x", "-y", "-z"] = "y"
    anchor: str | None = None  # The codec that others are compared to. By default the first.
    codecs: dict[str, CodecEntry] = Field(min_length=1)

    @field_validator("up", mode="before")
    @classmethod
    def _any_case(cls, up: Any) -> Any:
        return up.strip().lower() if isinstance(up, str) else up
