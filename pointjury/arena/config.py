"""The arena's settings file: clouds, rates and codecs."""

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


class CodecEntry(Settings):
    """One codec of the arena: a built-in one, a preset, a plug-in, or a pair of commands."""

    use: str | None = Field(
        default=None, description="The codec that this builds on. By default the table's name."
    )
    bpp: Targets | None = Field(default=None, description="Target rates for this codec alone.")
    parameters: Annotated[list[Parameter], BeforeValidator(_listed)] = Field(
        default=[],
        description="Values of the rate parameter to run as they are, in place of the arena's targets.",
    )
    options: dict[str, Any] = Field(
        default={}, description="The codec's own settings, or values for placeholders."
    )
    rate: Rate | None = Field(default=None, description="The values of the rate parameter.")
    folder: str | None = Field(
        default=None, description="The working folder. By default an empty, private one."
    )
    env: dict[str, str | int] = Field(default={}, description="Environment variables to add.")
    time_limit: float = Field(
        default=3600, gt=0, le=1e6, description="Seconds allowed for one encode or decode."
    )
    gpu: bool | None = Field(default=None, description="The codec needs a GPU to itself.")
    devices: list[str | int] = Field(
        default=[], description="The GPUs to use. By default all that are visible."
    )
    grid_bits: int | None = Field(
        default=None, ge=1, le=21, description="Bits of the grid that clouds are scaled to."
    )

    encode: Command = Field(default=[], description="The command that turns {input} into {bitstream}.")
    decode: Command = Field(default=[], description="The command that turns {bitstream} into {decoded}.")
    encode_sequence: Command = Field(
        default=[], description="The command that codes the {frames} files of the pattern {input} in one go."
    )
    colour_bytes: re.Pattern[str] | None = Field(
        default=None,
        description="Finds the bytes spent on colour in the encoder's output. Matches are added.",
    )
    extra_arguments: Command = Field(default=[], description="Added to the encode command.")
    colour_arguments: Command = Field(
        default=[], description="Added to the encode command when colour is coded."
    )
    tied: dict[str, Knots] = Field(default={}, description="Placeholders that follow the rate parameter.")
    tied_if_sparse: dict[str, Knots] = Field(default={}, description="With `shrink`: replaces `tied`.")
    tied_with_colour: dict[str, Knots] = Field(default={}, description="Replaces both, if colour is coded.")
    tied_to_bits: dict[str, Knots] = Field(default={}, description="Placeholders that follow {bits}.")
    most_for_bits: dict[str, Knots] = Field(
        default={}, description="The largest value of a placeholder that the codec gets right, by {bits}."
    )
    least_bits: int = Field(default=1, ge=1, le=21, description="The smallest value of {bits}.")
    shrink: str | None = Field(
        default=None, description="The tied scale that is halved until a sparse cloud is a closed surface."
    )
    colour: bool | Literal["required"] = Field(
        default=False, description="The commands code colour, or need it."
    )
    grid: bool = Field(default=False, description="The encoder wants whole, non-negative coordinates.")
    ascii: bool = Field(default=False, description="The encoder reads only ASCII PLY.")
    suffix: str = Field(default=".bin", pattern=r"^\.\w{1,12}$", description="The ending of {bitstream}.")
    bitstream_files: list[Annotated[str, Field(pattern=r"^\w[\w.-]*$")]] = Field(
        default=[], description="The files in {work} that the decoder needs, if not {bitstream}."
    )
    decoded_file: str = Field(
        default="decoded.ply", pattern=r"^\w[\w.-]*$", description="{decoded}'s name in {work}."
    )


class ArenaConfig(Settings):
    """Paths are relative to the settings file."""

    clouds: str | list[str] | dict[str, str] = Field(
        description="A folder, file or pattern; a list of them; or a table that gives each group's."
    )
    output: str = Field(
        default="results", description="The folder for bitstreams, decoded clouds and results."
    )
    bpp: Targets = Field(default=[], description="Target rates, in bits per point of the reference.")
    tolerance: float = Field(default=TOLERANCE, gt=0, lt=1, description="The share by which a rate may miss.")
    encodes: int = Field(
        default=ENCODES, ge=1, le=100, description="The most encodes in a search of a range."
    )
    colour: bool | None = Field(default=None, description="Code colour. By default, if every codec can.")
    metrics: Annotated[list[str], BeforeValidator(_names)] = Field(
        default=["all"], description="The metrics to measure besides the standard ones."
    )
    sequences: bool | None = Field(
        default=None, description="Numbered clouds are frames. By default, if each looks like the last."
    )
    frame_rate: PositiveFloat = Field(default=FRAME_RATE, description="Frames a second, for Mbit/s.")
    every: int = Field(default=1, ge=1, description="Measure every nth frame. All are coded.")
    published: Annotated[list[str], BeforeValidator(_listed)] = Field(
        default=[], description="Tables of other people's rate points, for the report."
    )
    views: bool = Field(default=True, description="Measure the six-view metrics too.")
    peak: PositiveFloat | None = Field(
        default=None, description="The peak of D1 and D2 PSNR. By default each cloud's."
    )
    up: Literal["x", "y", "z", "-x", "-y", "-z"] = Field(default="y", description="The axis that points up.")
    anchor: str | None = Field(
        default=None, description="The codec that others are compared to. By default the first."
    )
    codecs: dict[str, CodecEntry] = Field(min_length=1, description="A table for each codec.")

    @field_validator("up", mode="before")
    @classmethod
    def _any_case(cls, up: Any) -> Any:
        return up.strip().lower() if isinstance(up, str) else up
