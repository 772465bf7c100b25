"""Every quality metric, declared once. Tables, plots and correlations take their columns from here."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from pointjury.errors import PointjuryError

if TYPE_CHECKING:
    from pointjury.metrics.geometry import Distances
    from pointjury.metrics.pair import Pair

ENTRY_POINTS = "pointjury.metrics"
NEEDS = ("normals", "colour", "views")
DRAWING = 2  # The version of the view metrics. Raise it when a cloud's six views come out differently.
# The other columns of a table of metrics.
RESERVED = ("decoded", "points", "bpp", "peak", "source", "condition", "group", "codec")


@dataclass(frozen=True)
class Metric:
    """`compute` gives the value for a Pair. It is not called, and the value is NaN, if a need is not met.

    `needs` may hold "colour" (both clouds have it), "views" (they were asked for) and "normals" (always met,
    since they are estimated where the reference has none). `compute` may raise NotApplicable for other
    reasons. Change `version` whenever the values change, and stored ones are computed again.
    """

    key: str
    label: str
    higher_is_better: bool
    unit: str
    needs: tuple[str, ...]
    compute: Callable[[Pair], float]
    version: int | str = 1
    package: str = ""  # The name and release of the package that adds it. Filled in when it is loaded.


# None for the standard set, "all", keys with commas between them, or a list of keys and Metrics.
Selection = str | Iterable[str | Metric] | None


def _distances(
    suffix: str, label: str, needs: tuple[str, ...], of: Callable[[Pair], Distances]
) -> list[Metric]:
    return [
        Metric(
            f"acd_ref_dec{suffix}", f"ACD ref to dec{label}", False, "units²", needs, lambda p: of(p).ref_dec
        ),
        Metric(
            f"acd_dec_ref{suffix}", f"ACD dec to ref{label}", False, "units²", needs, lambda p: of(p).dec_ref
        ),
        Metric(f"cd{suffix}", f"CD{label}", False, "units²", needs, lambda p: of(p).chamfer),
        Metric(f"cd_psnr{suffix}", f"CD-PSNR{label}", True, "dB", needs, lambda p: p.chamfer_psnr(of(p))),
        Metric(f"hd{suffix}", f"HD{label}", False, "units²", needs, lambda p: of(p).hausdorff),
    ]


def _built_in() -> tuple[Metric, ...]:
    return (
        *_distances("", "", (), lambda p: p.to_point),
        *_distances("_p2pl", " (p2pl)", ("normals",), lambda p: p.to_plane),
        Metric("d1_psnr", "D1 PSNR", True, "dB", (), lambda p: p.mpeg_psnr(p.to_point)),
        Metric("d2_psnr", "D2 PSNR", True, "dB", ("normals",), lambda p: p.mpeg_psnr(p.to_plane)),
        Metric("y_psnr", "Y PSNR", True, "dB", ("colour",), lambda p: p.yuv_psnr[0]),
        Metric("u_psnr", "U PSNR", True, "dB", ("colour",), lambda p: p.yuv_psnr[1]),
        Metric("v_psnr", "V PSNR", True, "dB", ("colour",), lambda p: p.yuv_psnr[2]),
        Metric("luma_hist", "Luma histogram", False, "", ("colour",), lambda p: p.histogram_distance),
        Metric("vqoe", "VQoE", False, "", ("colour",), lambda p: p.vqoe(p.to_point)),
        Metric("vqoe_p2pl", "VQoE (p2pl)", False, "", ("normals", "colour"), lambda p: p.vqoe(p.to_plane)),
        Metric("view_psnr", "View PSNR", True, "dB", ("views",), lambda p: p.view_psnr, DRAWING),
        Metric("view_ssim", "View SSIM", True, "", ("views",), lambda p: p.view_ssim, DRAWING),
    )


BUILT_IN = _built_in()
EXTENDED: tuple[Metric, ...] = ()  # Computed when they are named, or with "all".


def declared_metrics() -> list[Metric]:
    """Every metric of "all": the standard ones, the extended ones, and those that packages add.

    A package's metric takes the place of an extended one with its key.
    """
    return list({metric.key.lower(): metric for metric in (*BUILT_IN, *EXTENDED, *_added_metrics())}.values())


def find_metric(name: str) -> Metric | None:
    """The metric with this key, in any letter case and with spaces or hyphens for its underscores."""
    key = _plain(name)
    return next((metric for metric in declared_metrics() if _plain(metric.key) == key), None)


def select_metrics(selection: Selection = None, *, views: bool = True) -> list[Metric]:
    """The chosen metrics, each once and in the order given.

    `selection` holds keys, "standard" (the default: the point, colour and view metrics, and those that
    packages add) or "all". `views=False` leaves out the metrics that need pictures.
    """
    names = selection.split(",") if isinstance(selection, str) else selection
    chosen = {
        metric.key: metric for name in (["standard"] if names is None else names) for metric in _named(name)
    }
    return [metric for metric in chosen.values() if views or "views" not in metric.needs]


def _named(name: str | Metric) -> list[Metric]:
    if isinstance(name, Metric):
        return [name]
    if metric := find_metric(name):
        return [metric]
    if _plain(name) == "standard":
        return [*BUILT_IN, *_added_metrics()]
    if _plain(name) == "all":
        return declared_metrics()
    keys = ", ".join(metric.key for metric in declared_metrics())
    raise PointjuryError(f"There is no metric '{name.strip()}'. Choose standard, all, or some of: {keys}.")


def _plain(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_")


@cache
def _added_metrics() -> list[Metric]:
    from importlib.metadata import entry_points

    added, taken = [], {*RESERVED, *(metric.key for metric in BUILT_IN)}
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            metric = entry.load()
            if not isinstance(metric, Metric):
                raise TypeError("it is not a pointjury.metrics.registry.Metric")
            if metric.key.lower() in taken:
                raise ValueError(f"the key {metric.key!r} is taken")
            if not set(metric.needs) <= set(NEEDS):
                raise ValueError(f"its needs must be a tuple of some of {', '.join(NEEDS)}")
        except Exception as error:
            raise PointjuryError(
                f"The metric {entry.name} ({entry.value}) cannot be used: {error}. "
                "Mend or uninstall its package."
            ) from error
        added.append(
            replace(metric, package=f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.value)
        )
        taken.add(metric.key.lower())
    return added
