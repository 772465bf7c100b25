"""How people answer. Each method is one class, and study.toml names it."""

from functools import cache
from importlib.metadata import entry_points
from typing import TYPE_CHECKING

from pointjury.errors import PointjuryError
from pointjury.study.methods.base import Method
from pointjury.study.methods.pairs import Pairs
from pointjury.study.methods.ranking import Ranking
from pointjury.study.methods.rating import AbsoluteCategory, ComparisonCategory, DoubleStimulusImpairment

if TYPE_CHECKING:
    from pointjury.study.config.study_toml import StudyConfig

ENTRY_POINTS = "pointjury.methods"
BUILT_IN = (Ranking, Pairs, AbsoluteCategory, DoubleStimulusImpairment, ComparisonCategory)

_registered: dict[str, type[Method]] = {method.name: method for method in BUILT_IN}


def register_method(method: type[Method]) -> type[Method]:
    """Let study.toml name `method` in this process. An installed package uses the entry point instead."""
    if _registered.setdefault(method.name, method) is not method:
        raise PointjuryError(f"There is a method '{method.name}' already. Give yours another name.")
    return method


def known_methods() -> dict[str, type[Method]]:
    _register_installed()
    return _registered


def study_method(config: "StudyConfig") -> Method:
    return known_methods()[config.method](config)


@cache
def _register_installed() -> None:
    for entry in entry_points(group=ENTRY_POINTS):
        register_method(entry.load())
