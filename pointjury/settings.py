"""TOML settings files, checked against a model, with errors that name the key."""

import difflib
import tomllib
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator

from pointjury import limits
from pointjury.errors import PointjuryError
from pointjury.files import check_size


class Settings(BaseModel):
    """A table of a settings file. Keys ignore letter case, and a mistyped one is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        known = {}
        for typed, value in table.items():
            key = typed.strip().lower().replace("-", "_")
            if key in known:
                raise ValueError(f"'{typed}' is set twice. Remove one")
            if key not in cls.model_fields:
                close = difflib.get_close_matches(key, cls.model_fields, n=1)
                hint = f"Write '{close[0]}'" if close else f"The keys here are {', '.join(cls.model_fields)}"
                raise ValueError(f"there is no key '{typed}'. {hint}")
            known[key] = value
        return known


def _web_address(url: str) -> str:
    parts = urlsplit(url.strip())
    if url and (parts.scheme not in ("http", "https") or not parts.netloc):
        raise ValueError(f"'{url}' is not a web address. Paste all of it, from https:// on")
    return url.strip()


WebAddress = Annotated[str, AfterValidator(_web_address)]
S = TypeVar("S", bound=Settings)


def read_settings(path: Path, model: type[S]) -> S:
    """The settings in a TOML file, which by that format's definition is UTF-8."""
    check_size(path, path.stat().st_size, limits.SETTINGS_BYTES)
    try:
        return model.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PointjuryError(
            f"{path}, line {line}: this is not UTF-8, which TOML must be. "
            "Save the file as UTF-8 in your editor, and check that its text reads as it should."
        ) from None
    except RecursionError:
        raise PointjuryError(
            f"{path}: brackets are nested too deeply. Check that it is the right file."
        ) from None
    except tomllib.TOMLDecodeError as error:
        raise PointjuryError(
            f"{path} is not valid TOML: {error}. Text needs straight quotes, decimals a point, "
            "true and false lower case, and a Windows path 'single quotes'."
        ) from None
    except ValidationError as error:
        raise PointjuryError(
            "\n".join(f"{path}: {_explain(problem)}" for problem in error.errors())
        ) from None


def _explain(problem: Any) -> str:
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"])
    if problem["type"] == "value_error":
        cause = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        cause = "is missing. Add it"
    else:
        cause = f"{problem['msg']}, not {problem['input']!r:.60}"
    return f"{key}: {cause}." if key else f"{cause}."
