"""The methods or the displays that study.toml can name: ours, and those of other packages."""

from importlib.metadata import entry_points
from typing import ClassVar, Generic, Protocol, TypeVar

from pointjury.errors import PointjuryError


class Named(Protocol):
    name: ClassVar[str]


T = TypeVar("T", bound=Named)


class Registry(Generic[T]):
    """Classes by their `name`. A package adds its own under the entry point pointjury.<noun>s."""

    def __init__(self, noun: str, *built_in: type[T]) -> None:
        self.noun = noun
        self.classes = {each.name: each for each in built_in}
        self._searched = False

    def register(self, added: type[T]) -> type[T]:
        """Let study.toml name this class in this process. A package uses the entry point instead."""
        if self.classes.setdefault(added.name, added) is not added:
            raise PointjuryError(f"There is a {self.noun} '{added.name}' already. Give yours another name.")
        return added

    def find(self, name: str) -> type[T]:
        """The class of this name."""
        if not self._searched:  # Not on import, since those packages import ours.
            for entry in entry_points(group=f"pointjury.{self.noun}s"):
                self.register(entry.load())
            self._searched = True
        if name not in self.classes:
            raise PointjuryError(
                f"There is no {self.noun} '{name}'. Write one of: {', '.join(self.classes)}. "
                "Or install the package that adds it."
            )
        return self.classes[name]
