"""Every quality metric, declared once. Tables, plots and correlations take their columns from here."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from pointjury.errors import PointjuryError
from pointjury.files import fingerprint
from pointjury.metrics.measurement import NotApplicable
from pointjury.render.description import DRAWING

if TYPE_CHECKING:
    from pointjury.metrics.pair import Pair

Compute = Callable[["Pair"], float]

ENTRY_POINTS = "pointjury.metrics"
NORMALS, COLOUR, VIEWS = ("normals",), ("colour",), ("views",)
NEEDS = NORMALS + COLOUR + VIEWS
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
    compute: Compute
    name: str = ""  # The label spelled out, as it would stand in a sentence.
    version: int | str = 1
    package: str = ""  # The name and release of the package that adds it. Filled in when it is loaded.


# None for the standard set, "all", keys with commas between them, or a list of keys and Metrics.
Selection = str | Iterable[str | Metric] | None


def _decibels(key: str, label: str, name: str, needs: tuple[str, ...], compute: Compute) -> Metric:
    return Metric(key, label, True, "dB", needs, compute, name)


def _similarity(key: str, label: str, name: str, needs: tuple[str, ...], compute: Compute) -> Metric:
    """Higher is better, and there is no unit."""
    return Metric(key, label, True, "", needs, compute, name)


def _error(key: str, label: str, name: str, needs: tuple[str, ...], compute: Compute) -> Metric:
    """Lower is better, and there is no unit."""
    return Metric(key, label, False, "", needs, compute, name)


def _distances(to_plane: bool) -> list[Metric]:
    """The five that exist both point to point and point to plane."""
    kind, needs = ("point-to-plane", NORMALS) if to_plane else ("point-to-point", ())
    key_end, label_end = ("_p2pl", " (p2pl)") if to_plane else ("", "")
    of = attrgetter("to_plane" if to_plane else "to_point")

    def metric(key: str, label: str, name: str, compute: Compute) -> Metric:
        higher, unit = (True, "dB") if "psnr" in key else (False, "units²")
        return Metric(key + key_end, label + label_end, higher, unit, needs, compute, f"{kind} {name}")

    return [
        metric("acd_ref_dec", "ACD ref to dec", "error from the reference", lambda p: of(p).ref_dec),
        metric("acd_dec_ref", "ACD dec to ref", "error from the decoded cloud", lambda p: of(p).dec_ref),
        metric("cd", "CD", "Chamfer distance", lambda p: of(p).chamfer),
        metric("cd_psnr", "CD-PSNR", "PSNR of the Chamfer distance", lambda p: p.chamfer_psnr(of(p))),
        metric("hd", "HD", "Hausdorff distance", lambda p: of(p).hausdorff),
    ]


def _perceptual(module: str, *arguments: str) -> Compute:
    """The function of a module's own name. It is imported late, since Numba is slow to load."""
    path = f"pointjury.metrics.perceptual.{module}"
    return lambda pair: getattr(import_module(path), module)(pair, *arguments)


def _pointssim(attribute: str, statistic: str) -> Metric:
    key, label = f"pointssim_{attribute}_{statistic}", f"PointSSIM ({attribute}, {statistic})"
    needs, compute = COLOUR if attribute == "colour" else (), _perceptual("pointssim", attribute, statistic)
    return _similarity(key, label, f"structural similarity of local {attribute}", needs, compute)


def _p2d(part: str, within: str) -> Metric:
    needs, compute = () if part == "geometry" else COLOUR, _perceptual("point_to_distribution", part)
    name = f"point-to-distribution distance in {within}"
    return _error(f"p2d_{part}", f"P2D ({part})", name, needs, compute)


def _vqoe(key: str, label: str, kind: str, needs: tuple[str, ...], compute: Compute) -> Metric:
    return _error(key, label, f"{kind} error joined with the luma histogram", needs, compute)


def _standard() -> tuple[Metric, ...]:
    of_views = (
        _decibels("view_psnr", "View PSNR", "PSNR of six views", VIEWS, lambda p: p.view_psnr),
        _similarity(
            "view_ssim", "View SSIM", "structural similarity of six views", VIEWS, lambda p: p.view_ssim
        ),
    )
    return (
        *_distances(to_plane=False),
        *_distances(to_plane=True),
        _decibels("d1_psnr", "D1 PSNR", "point-to-point PSNR", (), lambda p: p.mpeg_psnr(p.to_point)),
        _decibels("d2_psnr", "D2 PSNR", "point-to-plane PSNR", NORMALS, lambda p: p.mpeg_psnr(p.to_plane)),
        _decibels("y_psnr", "Y PSNR", "PSNR of luma", COLOUR, lambda p: p.yuv_psnr[0]),
        _decibels("u_psnr", "U PSNR", "PSNR of blue chroma", COLOUR, lambda p: p.yuv_psnr[1]),
        _decibels("v_psnr", "V PSNR", "PSNR of red chroma", COLOUR, lambda p: p.yuv_psnr[2]),
        _error(
            "luma_hist",
            "Luma histogram",
            "distance between the histograms of luma",
            COLOUR,
            lambda p: p.histogram_distance,
        ),
        _vqoe("vqoe", "VQoE", "point-to-point", COLOUR, lambda p: p.vqoe(p.to_point)),
        _vqoe("vqoe_p2pl", "VQoE (p2pl)", "point-to-plane", NORMALS + COLOUR, lambda p: p.vqoe(p.to_plane)),
        *(replace(metric, version=DRAWING) for metric in of_views),
    )


BUILT_IN = _standard()
# Computed when they are named, or with "all".
EXTENDED = (
    _decibels("hd_psnr", "Hausdorff PSNR", "PSNR of the largest error", (), lambda p: p.hausdorff_psnr),
    _decibels("yuv_psnr", "YUV PSNR", "PSNR of luma and chroma, 6:1:1", COLOUR, lambda p: p.colour_psnr),
    _error("pcqm", "PCQM", "point cloud quality metric", COLOUR, _perceptual("pcqm")),
    replace(_pointssim("colour", "variance"), key="pointssim", label="PointSSIM"),
    _similarity(
        "graphsim",
        "GraphSIM",
        "similarity of colour gradients on local graphs",
        COLOUR,
        _perceptual("graphsim"),
    ),
    replace(_p2d("joint", "space and luma"), key="p2d", label="P2D"),
    _similarity(
        "plane_to_plane",
        "Plane-to-plane",
        "angular similarity of tangent planes",
        (),
        _perceptual("plane_to_plane"),
    ),
)
# Computed only when they are named.
VARIANTS = (
    _p2d("geometry", "space"),
    _p2d("colour", "luma"),
    *(
        _pointssim(attribute, statistic)
        for attribute in ("colour", "geometry", "normal", "curvature")
        for statistic in ("variance", "deviation", "meanad", "medianad", "cov", "qcd", "mean")
    ),
)


def declared_metrics() -> list[Metric]:
    """Every metric of "all": the standard ones, the extended ones, and those that packages add.

    A package's metric takes the place of an extended one with its key.
    """
    return list({metric.key.lower(): metric for metric in (*BUILT_IN, *EXTENDED, *_added_metrics())}.values())


def find_metric(name: str) -> Metric | None:
    """The metric with this key, in any letter case and with spaces or hyphens for its underscores."""
    key = _plain(name)
    return next((metric for metric in (*declared_metrics(), *VARIANTS) if _plain(metric.key) == key), None)


def select_metrics(selection: Selection = None, *, views: bool = True) -> list[Metric]:
    """The chosen metrics, each once and in the order given.

    `selection` holds keys, "standard" (the default: the point, colour and view metrics, and those that
    packages add), "all", or the .json file of a fitted metric.
    `views=False` leaves out the metrics that need pictures.
    """
    selection = "standard" if selection is None else selection
    names = selection.split(",") if isinstance(selection, str) else selection
    chosen = {metric.key: metric for name in names for metric in _named(name)}
    return [metric for metric in chosen.values() if views or "views" not in metric.needs]


def _named(name: str | Metric) -> list[Metric]:
    if isinstance(name, Metric):
        return [name]
    if metric := find_metric(name):
        return [metric]
    if _plain(name).endswith(".json"):
        return [_fitted_metric(Path(name.strip()))]
    if _plain(name) == "standard":
        return [*BUILT_IN, *_added_metrics()]
    if _plain(name) == "all":
        return declared_metrics()
    keys = ", ".join(metric.key for metric in declared_metrics())
    raise PointjuryError(f"There is no metric '{name.strip()}'. Choose standard, all, or some of: {keys}.")


def _fitted_metric(path: Path) -> Metric:
    """The combination of other metrics that is saved at `path`."""
    from pointjury.combination import read_combination

    saved = read_combination(path)
    if find_metric(saved.key) or saved.key.lower() in RESERVED:
        raise PointjuryError(f"{path}: the key '{saved.key}' is taken. Give the fitted metric another.")
    inputs = {name: metric for name in saved.inputs if (metric := find_metric(name))}
    if unknown := [name for name in saved.inputs if name not in inputs]:
        raise PointjuryError(
            f"{path} needs '{unknown[0]}', which pointjury does not measure. Fit it without."
        )

    def compute(pair: Pair) -> float:
        value = saved.predict({name: metric.compute(pair) for name, metric in inputs.items()})
        if math.isnan(value):
            raise NotApplicable("one of its terms is undefined")
        return value

    needs = tuple(need for need in NEEDS if any(need in metric.needs for metric in inputs.values()))
    versions = [(metric.version, metric.package) for metric in inputs.values()]
    version = fingerprint(saved.model_dump(), versions)
    return Metric(saved.key, saved.label, True, "", needs, compute, "fitted combination of metrics", version)


def _plain(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_").replace("color", "colour")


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
        package = f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.value
        added.append(replace(metric, package=package))
        taken.add(metric.key.lower())
    return added
