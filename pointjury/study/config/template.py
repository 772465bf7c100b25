"""The commented study.toml that `init` writes, made from the keys' own declarations."""

import json
import textwrap
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from pointjury.study.config.study_toml import StudyConfig

HEADER = """\
# The settings of a pointjury study. Every key has a default, which is the value shown.
# To change a key that starts with #, remove the # first.
"""
WIDTH = 100


def commented_config(method: str = "rank") -> str:
    return "\n".join([HEADER, *_table(StudyConfig(method=method), "")])


def _table(model: BaseModel, name: str) -> Iterator[str]:
    tables: list[str] = []
    for key, field in type(model).model_fields.items():
        value = getattr(model, key)
        if isinstance(value, BaseModel):
            tables += [*_comment(type(value).__doc__), f"[{key}]", "", *_table(value, key)]
        else:
            choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
            listed = f" One of {', '.join(map(_toml, choices))}." if len(choices) > 1 else ""
            yield from _comment(f"{field.description or ''}{listed}")
            # Wording is left to its defaults, so that it follows the method and later releases.
            yield textwrap.indent(f"{key} = {_toml(value)}", "# " if name in ("text", "scale") else "")
            if field.description:
                yield ""
    yield from tables


def _comment(text: str | None) -> list[str]:
    return textwrap.wrap(" ".join((text or "").split()), WIDTH, initial_indent="# ", subsequent_indent="# ")


def _toml(value: Any) -> str:
    """JSON's strings, numbers, booleans and arrays are also TOML's."""
    if isinstance(value, BaseModel):
        return f"{{ {', '.join(f'{key} = {_toml(item)}' for key, item in value)} }}"
    if isinstance(value, list) and value and isinstance(value[0], BaseModel):
        return "[\n" + "".join(f"  {_toml(item)},\n" for item in value) + "]"
    if isinstance(value, str) and "\n" in value:
        return f'"""\n{value}"""'
    return json.dumps(value, ensure_ascii=False)
