"""The Python files that a codec is made of, so that results are redone when its author edits one."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def package_files(kind: type) -> list[Path]:
    """The files of the package, or else the one module, that defines a class."""
    top = sys.modules[kind.__module__.partition(".")[0]]
    if not hasattr(top, "__path__"):
        return [Path(str(top.__file__))]
    return sorted(file for folder in top.__path__ for file in Path(folder).rglob("*.py"))


def imported_files(script: Path, folder: Path) -> list[Path]:
    """A script, and all that it imports from beside itself or from `folder`, however indirectly."""
    found, waiting = set(), [script]
    while waiting:
        if (file := waiting.pop()) not in found and file.is_file():
            found.add(file)
            for module in _modules(file, [script.parent, folder]):
                waiting += [module.with_name(f"{module.name}.py"), module / "__init__.py"]
    return sorted(found)


def _modules(file: Path, roots: list[Path]) -> Iterator[Path]:
    """Each place, without its ending, that an import statement of `file` may mean."""
    with suppress(SyntaxError, ValueError):  # It may be written for another Python.
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                level, package = getattr(node, "level", 0), getattr(node, "module", None)
                for alias in node.names:
                    parts = [*package.split("."), alias.name] if package else alias.name.split(".")
                    for root in file.parents[level - 1 : level] if level else roots:
                        yield from (root.joinpath(*parts[: count + 1]) for count in range(len(parts)))
