"""How a stimulus is shown. Each display is one module, and the only code that knows what people download."""

from functools import cache
from importlib.metadata import entry_points

from pointjury.errors import PointjuryError
from pointjury.study.displays.base import Display
from pointjury.study.displays.free_view import FreeView
from pointjury.study.displays.gif import Gif
from pointjury.study.displays.rotation import Rotation
from pointjury.study.displays.video import Video
from pointjury.study.displays.views import Views

ENTRY_POINTS = "pointjury.displays"
BUILT_IN = (Rotation, Views, Gif, Video, FreeView)

_registered: dict[str, type[Display]] = {display.name: display for display in BUILT_IN}


def register_display(display: type[Display]) -> type[Display]:
    """Let study.toml name `display` in this process. An installed package uses the entry point instead."""
    if _registered.setdefault(display.name, display) is not display:
        raise PointjuryError(f"There is a display '{display.name}' already. Give yours another name.")
    return display


def display_names() -> list[str]:
    _register_installed()
    return list(_registered)


def find_display(name: str) -> Display:
    """The display that study.toml or a manifest names."""
    if name not in display_names():
        raise PointjuryError(f"The study uses a display '{name}'. Install the package that adds it.")
    return _registered[name]()


@cache
def _register_installed() -> None:
    for entry in entry_points(group=ENTRY_POINTS):
        register_display(entry.load())
