"""How a stimulus is shown. Each display is one module, and the only code that knows what people download."""

from pointjury.study.displays.base import Display
from pointjury.study.displays.free_view import FreeView
from pointjury.study.displays.gif import Gif
from pointjury.study.displays.rotation import Rotation
from pointjury.study.displays.video import Video
from pointjury.study.displays.views import Views
from pointjury.study.registry import Registry

DISPLAYS = Registry[Display]("display", Rotation, Views, Gif, Video, FreeView)
register_display = DISPLAYS.register


def find_display(name: str) -> Display:
    """The display that study.toml or a manifest names."""
    return DISPLAYS.find(name)()
