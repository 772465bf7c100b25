"""How people answer. Each method is one class, and study.toml names it."""

from typing import TYPE_CHECKING

from pointjury.study.methods.base import Method
from pointjury.study.methods.pairs import Pairs
from pointjury.study.methods.ranking import Ranking
from pointjury.study.methods.rating import AbsoluteCategory, ComparisonCategory, DoubleStimulusImpairment
from pointjury.study.registry import Registry

if TYPE_CHECKING:
    from pointjury.study.config.study_toml import StudyConfig

METHODS = Registry[Method](
    "method", Ranking, Pairs, AbsoluteCategory, DoubleStimulusImpairment, ComparisonCategory
)
register_method = METHODS.register


def study_method(config: "StudyConfig") -> Method:
    """The method that `config` names, with its settings."""
    return METHODS.find(config.method)(config)
