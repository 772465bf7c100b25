"""The driver for a codec that is a pair of command templates."""

import copy
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os.path import isdir, isfile  # Those of Path raise for a word that is too long to be a name.
from pathlib import Path
from typing import Any, Self

import numpy as np

from pointjury.arena.codec import Parameter
from pointjury.arena.codec.bitstream import LENGTH
from pointjury.arena.codec.driver import Driver, Encoded, Keep, Setting
from pointjury.arena.codec.imports import imported_files
from pointjury.arena.codec.placeholders import (
    Grid,
    along,
    encoder_values,
    grid_values,
    placeholders,
    rate_values,
    survey_grid,
)
from pointjury.arena.codec.sandbox import CodecError, Host, Sandbox, Usage
from pointjury.arena.config import CodecEntry
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import read_cloud
from pointjury.clouds.sequence import frame_files
from pointjury.clouds.write import write_ply
from pointjury.errors import PointjuryError

PRESETS = Path(__file__).parents[1] / "presets"
ENCODER_ONLY = {"input", "bits", "resolution", "frames"}
INPUT, INPUT_FRAMES, DECODED_FRAMES = "cloud.ply", "cloud_%04d.ply", "decoded_%04d.ply"


class CommandDriver(Driver):
    """Each command gets a new, empty {work} folder. The decoder's holds only the bitstream."""

    surveyed: Grid  # Set by `fitted_to`.

    def __init__(self, name: str, entry: CodecEntry, config_folder: Path) -> None:
        super().__init__(name, entry, config_folder)
        if not (entry.encode and entry.decode and entry.rate):
            raise PointjuryError("a codec made of commands needs `encode`, `decode` and `rate`. Add them.")
        self.base = self.folder or config_folder
        self.rate, self.suffix, self.grid, self.gpu = entry.rate, entry.suffix, entry.grid, bool(entry.gpu)
        self.colour = bool(entry.colour or entry.colour_arguments)
        self.whole = bool(entry.encode_sequence)
        if entry.colour_bytes and entry.colour_bytes.groups != 1:
            raise PointjuryError("`colour_bytes` needs one group, such as (\\d+), around the number. Add it.")
        self.parts = entry.bitstream_files or [f"cloud{entry.suffix}"]
        if entry.tied and any(isinstance(step, str) for step in self.rate.steps):
            raise PointjuryError("`tied` needs a rate parameter that is a number. Remove it.")
        self._check_templates()
        following = {"rate", *entry.tied} - set(entry.options)
        self.decoder_needs_parameter = bool(placeholders(entry.decode) & following)

    def files(self, parameter: Parameter | None) -> list[Path]:
        """The programs, every file that a command names, and the folder that a step names."""
        found = set()
        for value in self._parameters() if parameter is None else [parameter]:
            for template in self._templates():
                for word in self._fill(template, self._example(value), Path(os.devnull)):
                    path = self.base / word.rpartition("=")[2]
                    if isfile(path):  # noqa: PTH113
                        found.add(path)
                    elif isinstance(value, str) and value in word and isdir(path):  # noqa: PTH112
                        found.update(inside for inside in path.rglob("*") if inside.is_file())
        # The interpreter differs between installs and is no part of the codec.
        return sorted(found - {Path(sys.executable)}, key=lambda path: (path.name, path))

    def code_files(self) -> list[Path]:
        scripts = [path for path in self.files(self._parameters()[0]) if path.suffix == ".py"]
        return [file for script in scripts for file in imported_files(script, self.base)]

    def colour_options(self, parameter: Parameter) -> dict[str, float]:
        entry = self.entry
        elsewhere = placeholders(self._encode_template(colour=False) + entry.decode)
        names = placeholders(entry.colour_arguments) - elsewhere - {*entry.options, *entry.tied_with_colour}
        return {name: along(knots, float(parameter)) for name, knots in entry.tied.items() if name in names}

    def fitted_to(self, frames: Iterable[Cloud]) -> Self:
        fitted = copy.copy(self)
        fitted.surveyed = survey_grid(self.entry, frames)
        return fitted

    def encode(self, frames: Iterable[Cloud], setting: Setting, sandbox: Sandbox, *, whole: bool) -> Encoded:
        with self._workplace(sandbox) as (host, work):
            values, coloured = encoder_values(self.entry, setting, self.surveyed), []
            for index, frame in enumerate(frames):
                if self.entry.colour == "required" and frame.colours is None:
                    frame = Cloud(frame.points, np.full((len(frame), 3), 255, np.uint8))
                write_ply(work / (INPUT_FRAMES % index if whole else INPUT), frame, ascii=self.entry.ascii)
                coloured.append(frame.colours is not None)
            if whole:
                values |= {"input": str(work / INPUT_FRAMES), "frames": len(coloured)}
            template = self._encode_template(colour=all(coloured), whole=whole)
            logged = sandbox.log.stat().st_size
            usage = self._run(self._fill(template, values, work), host, work, sandbox)
            *leading, last = (_written(work / name).read_bytes() for name in self.parts)
        sizes = []
        if self.entry.colour_bytes:
            with sandbox.log.open("rb") as log:
                log.seek(logged)
                sizes = self.entry.colour_bytes.findall(log.read().decode(errors="replace"))
        payload = b"".join(LENGTH.pack(len(part)) + part for part in leading) + last
        return Encoded(payload, usage, sum(map(int, sizes)) if sizes else None)

    def decode(
        self, payload: bytes, parameter: Parameter | None, sandbox: Sandbox, keep: Keep, *, whole: bool
    ) -> Usage:
        with self._workplace(sandbox) as (host, work):
            for name in self.parts[:-1]:
                end = LENGTH.size + int.from_bytes(payload[: LENGTH.size], "little")
                (work / name).write_bytes(payload[LENGTH.size : end])
                payload = payload[end:]
            (work / self.parts[-1]).write_bytes(payload)
            decoded = work / (DECODED_FRAMES if whole else self.entry.decoded_file)
            values = rate_values(self.entry.tied, parameter) | {"decoded": str(decoded)}
            usage = self._run(self._fill(self.entry.decode, values, work), host, work, sandbox)
            _written(work / (DECODED_FRAMES % 0) if whole else decoded)
            for file in frame_files(decoded):
                keep(_read_decoded(file))
        return usage

    @contextmanager
    def _workplace(self, sandbox: Sandbox) -> Iterator[tuple[Host, Path]]:
        with (
            sandbox.hosts.borrow("commands", {}, None) as host,
            tempfile.TemporaryDirectory(dir=host.scratch, ignore_cleanup_errors=True) as work,
        ):
            yield host, Path(work)

    def _run(self, argv: list[str], host: Host, work: Path, sandbox: Sandbox) -> Usage:
        sandbox.note(f"$ {shlex.join(argv)}")
        arguments = (argv, str(self.folder or work), self.env | sandbox.env)
        return host.call("run_command", arguments, sandbox.log, self.entry.time_limit)[1]

    def _encode_template(self, *, colour: bool, whole: bool = False) -> list[str]:
        entry = self.entry
        command = entry.encode_sequence if whole else entry.encode
        return command + entry.extra_arguments + (entry.colour_arguments if colour else [])

    def _templates(self) -> list[list[str]]:
        encoders = [self._encode_template(colour=True, whole=whole) for whole in sorted({False, self.whole})]
        return [*encoders, self.entry.decode]

    def _parameters(self) -> list[Parameter]:
        return self.rate.steps or [self.known_parameter(self.rate.low or 0)]

    def _example(self, parameter: Parameter) -> dict[str, Any]:
        return rate_values(self.entry.tied, parameter) | grid_values(self.entry, 10)

    def _values(self, values: dict[str, Any], work: Path) -> dict[str, Any]:
        paths = {
            "work": work,
            "input": work / INPUT,
            "bitstream": work / f"cloud{self.suffix}",
            "decoded": work / self.entry.decoded_file,
            "folder": self.base,
            "presets": PRESETS,
            "python": sys.executable,
        }
        return {name: str(path) for name, path in paths.items()} | values | self.entry.options

    def _fill(self, template: list[str], values: dict[str, Any], work: Path) -> list[str]:
        """The command's words. Files beside the settings are given in full, as it may run elsewhere."""
        values = self._values(values, work)
        program, *words = (word.format_map(values) for word in template)
        located = [str(self.base / word) if isfile(self.base / word) else word for word in words]  # noqa: PTH113
        local = self.base / Path(program).expanduser()
        found = shutil.which(local) or shutil.which(program, path=self.env.get("PATH"))
        if found is None:
            raise PointjuryError(
                f"the program {program} is neither on the PATH nor in {self.base}, or may not be run. "
                "Install it, or give its path."
            )
        return [str(Path(found).absolute()), *located]

    def _check_templates(self) -> None:
        entry, example = self.entry, self._example(self._parameters()[0])
        known = set(self._values(example, Path()))
        of_the_cloud = {*ENCODER_ONLY, *entry.tied_to_bits, *entry.tied_if_sparse, *entry.tied_with_colour}
        if entry.shrink:
            if entry.shrink not in entry.tied:
                raise PointjuryError(
                    f"`shrink` names '{entry.shrink}', which is not in `tied`. Add it there."
                )
            of_the_cloud.add(entry.shrink)
        try:
            used = set().union(*map(placeholders, self._templates()))
            if unknown := (used | set(entry.most_for_bits)) - known:
                raise PointjuryError(
                    f"there is no placeholder {{{min(unknown)}}}. Use one of {', '.join(sorted(known))}; "
                    "set it under `options`; or double the braces to keep them."
                )
            if hidden := placeholders(entry.decode) & (of_the_cloud - set(entry.options)):
                raise PointjuryError(
                    f"`decode` uses {{{min(hidden)}}}, but a decoder sees only the bitstream. Remove it."
                )
            if unused := set(entry.options) - used:
                raise PointjuryError(f"no command uses the option '{min(unused)}'. Check its spelling.")
            for template in self._templates():
                self._fill(template, example, Path(os.devnull))
        except ValueError as error:
            raise PointjuryError(
                f"a command is not a valid template: {error}. Double a literal brace."
            ) from None


def _read_decoded(path: Path) -> Cloud:
    try:
        return read_cloud(path)
    except PointjuryError as error:
        cause = str(error).replace(str(path), path.name).rstrip(".")
        raise CodecError(f"wrote an unusable cloud ({cause})") from None


def _written(path: Path) -> Path:
    if not path.is_file():
        raise CodecError(f"did not write {path.name}")
    return path
