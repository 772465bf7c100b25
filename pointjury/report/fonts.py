"""The fonts of figures.

Matplotlib cuts a font down for every PDF that embeds it. With DejaVu's large layout tables that took half of
a report's time, so figures use a copy without them, and the full font only for letters that the copy lacks.
"""

from functools import cache
from pathlib import Path

import matplotlib as mpl
from matplotlib.font_manager import FontEntry, fontManager

from pointjury.files import replacing

_FULL = "DejaVu Sans"
_SLIM = "DejaVu Sans for pointjury"
_LETTERS = [*range(0x20, 0x7F), *range(0xA0, 0x100), *map(ord, "–—‘’“”…←↑→↓−∞≤≥")]
_ASIAN = ["Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS"]


@cache
def font_families() -> list[str]:
    """Families in the order to try them. The last is for browsers, which draw the page's figures."""
    path = Path(mpl.get_cachedir(), f"pointjury-{mpl.__version__}-{sum(_LETTERS)}.ttf")
    if not path.exists():
        _write_slim(path)
    fontManager.ttflist.append(FontEntry(fname=str(path), name=_SLIM, size="scalable"))
    installed = fontManager.get_font_names()
    return [_SLIM, _FULL, *(name for name in _ASIAN if name in installed), "sans-serif"]


def _write_slim(path: Path) -> None:
    from fontTools import subset

    options = subset.Options(hinting=False, legacy_kern=True, recalc_timestamp=False)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=_LETTERS)
    with subset.load_font(Path(mpl.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), options) as font:
        subsetter.subset(font)
        with replacing(path) as partial:
            subset.save_font(font, partial, options)
