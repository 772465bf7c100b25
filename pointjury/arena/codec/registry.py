"""Which codecs exist. To add one, put a file in presets/, or a Python class in BUILT_IN."""

from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from pydantic import ValidationError

from pointjury.arena.codec import Codec
from pointjury.arena.codec.bitstream import SEQUENCE, WRAPPED
from pointjury.arena.codec.coding import DECODED_FOLDER
from pointjury.arena.codec.command import PRESETS, CommandDriver
from pointjury.arena.codec.driver import Driver, PythonDriver
from pointjury.arena.config import CodecEntry, CodecKeys
from pointjury.errors import PointjuryError
from pointjury.settings import read_settings

ENTRY_POINTS = "pointjury.codecs"
OWN_SUFFIXES = (".ply", ".log", WRAPPED, SEQUENCE, DECODED_FOLDER)
BUILT_IN = {
    "draco": "pointjury.arena.codec.draco:Draco",
    "autoencoder": "pointjury.arena.autoencoder.codec:Autoencoder",
}


def known_codecs() -> dict[str, EntryPoint | Path]:
    """Each codec's name, with its class or its preset file."""
    plugged_in = {point.name.lower(): point for point in entry_points(group=ENTRY_POINTS)}
    built_in = {name: EntryPoint(name, target, ENTRY_POINTS) for name, target in BUILT_IN.items()}
    return {**built_in, **{path.stem: path for path in sorted(PRESETS.glob("*.toml"))}, **plugged_in}


def open_codec(name: str, entry: CodecEntry, config_folder: Path) -> Driver:
    """The codec that `entry` describes. One that cannot run raises here, before any job starts."""
    try:
        driver = _open(name, entry, config_folder.absolute())
        if driver.suffix.lower() in OWN_SUFFIXES:
            raise PointjuryError(f"the arena's own files end in {driver.suffix}. Choose another `suffix`.")
        return driver
    except ValidationError as error:
        problem = error.errors()[0]
        key = "".join(f"{part}: " for part in problem["loc"])
        cause = problem["msg"].removeprefix("Value error, ")
        raise PointjuryError(f"Codec {name}: options: {key}{cause}.") from None
    except PointjuryError as error:
        raise PointjuryError(f"Codec {name}: {error}") from None


def _open(name: str, entry: CodecEntry, config_folder: Path) -> Driver:
    if entry.encode and entry.decode and entry.use is None:
        return CommandDriver(name, entry, config_folder)
    known = known_codecs()
    found = known.get((entry.use or name).strip().lower())
    if found is None:
        raise PointjuryError(
            f"no codec is called '{entry.use or name}'. Choose from {', '.join(known)}; "
            "or give `encode` and `decode` commands in a settings file."
        )
    if isinstance(found, Path):
        return CommandDriver(name, _over(read_settings(found, CodecEntry), entry), config_folder)
    if misplaced := entry.model_fields_set.difference(CodecKeys.model_fields):
        raise PointjuryError(f"`{min(misplaced)}` is only for codecs made of commands. Remove it here.")
    try:
        kind = found.load()
    except (ImportError, AttributeError) as error:
        raise PointjuryError(f"{found.value} cannot be loaded ({error}). Reinstall its package.") from None
    if not (isinstance(kind, type) and issubclass(kind, Codec)):
        raise PointjuryError(f"{found.value} is not a subclass of pointjury.arena.codec.Codec. Make it one.")
    return PythonDriver(name, entry, config_folder, kind)


def _over(preset: CodecEntry, entry: CodecEntry) -> CodecEntry:
    """The user's keys replace the preset's. Tables of names are merged."""
    changes = {key: getattr(entry, key) for key in entry.model_fields_set}
    merged = {key: getattr(preset, key) | value for key, value in changes.items() if isinstance(value, dict)}
    return preset.model_copy(update=changes | merged)


def codec_states(folder: str | Path = ".") -> dict[str, str]:
    """For each codec, what keeps it from running with its defaults in `folder`. Empty if nothing does."""
    states = {}
    for name in known_codecs():
        try:
            _open(name, CodecEntry(), Path(folder).absolute())
            states[name] = ""
        except ValidationError:
            states[name] = "it needs options. Give them with --option or in a settings file."
        except PointjuryError as error:
            states[name] = str(error)
    return states
