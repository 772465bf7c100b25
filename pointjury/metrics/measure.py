"""Measuring decoded clouds against a reference."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.diameter import diameter
from pointjury.clouds.kernels import CORES
from pointjury.clouds.read import LARGEST_COORDINATE, read_cloud
from pointjury.errors import PointjuryError
from pointjury.metrics.bitstreams import find_bitstreams
from pointjury.metrics.geometry import Normals, reference_normals
from pointjury.metrics.pair import Pair, once
from pointjury.metrics.registry import BUILT_IN, Metric, declared_metrics
from pointjury.metrics.surface import Surface, common_origin, default_peak, prepare_surface

if TYPE_CHECKING:
    import pandas as pd

    from pointjury.render.camera import Camera

# Searches use every core anyway, so more clouds at once would only take memory.
CLOUDS_AT_ONCE = min(CORES, 4)


class Reference:
    """A reference cloud, prepared once for any number of decoded clouds and threads.

    `peak` defaults to 2^b - 1 for an integer grid of b bits, else to the largest extent. `up` is the up axis
    of the views. With `views=False` nothing is rendered, and the view metrics are NaN.
    """

    def __init__(self, cloud: Cloud, *, peak: float | None = None, views: bool = True, up: str = "y") -> None:
        if peak is not None and not 1e-30 < peak < 1e30:
            raise PointjuryError(
                f"The peak cannot be {peak:g}. Give a positive number, such as 1023 for 10 bits."
            )
        self.cloud, self.views, self.up = _checked(cloud, "reference"), views, up
        self.peak = default_peak(self.cloud) if peak is None else float(peak)
        self.origin = common_origin(self.cloud)

    def measure(self, decoded: Cloud, *, bits: float | None = None) -> dict[str, float]:
        """`points`, `bpp`, `peak` and every declared metric: NaN if undefined, infinite PSNR if lossless."""
        pair = Pair(self, _checked(decoded, "decoded"))
        met = {"normals": True, "colour": pair.coloured, "views": self.views}
        bpp = math.nan if bits is None else bits / len(self.cloud)
        values = {"points": len(decoded), "bpp": bpp, "peak": self.peak}
        for metric in declared_metrics():
            values[metric.key] = _compute(metric, pair) if all(map(met.get, metric.needs)) else math.nan
        return values

    @once
    def surface(self) -> Surface:
        return prepare_surface(self.cloud, self.origin)

    @once
    def normals(self) -> Normals:
        return reference_normals(self.surface)

    @once
    def diameter(self) -> float:
        return diameter(self.surface.tree)

    @once
    def camera(self) -> Camera:
        from pointjury.render.camera import fit_camera

        return fit_camera(self.cloud, up=self.up)

    @once
    def coloured_views(self) -> NDArray[np.uint8]:
        return self.draw(self.cloud)

    @once
    def shaded_views(self) -> NDArray[np.uint8]:
        return self.draw(Cloud(self.cloud.points))

    def draw(self, cloud: Cloud) -> NDArray[np.uint8]:
        """Six views through the reference's camera, always on the cpu engine, so that machines agree."""
        from pointjury.render.scene import Scene

        return Scene(cloud, self.camera).views()


def measure_files(
    reference: str | Path,
    decoded: str | Path | Iterable[str | Path],
    *,
    peak: float | None = None,
    views: bool = True,
    up: str = "y",
    bitstreams: Sequence[str | Path] | None = None,
) -> pd.DataFrame:
    """A row a decoded cloud. `bpp` comes from `bitstreams`, else from the file of the same stem beside it."""
    import pandas as pd

    paths = [decoded] if isinstance(decoded, str | Path) else list(decoded)
    return pd.DataFrame(measure_rows(reference, paths, peak=peak, views=views, up=up, bitstreams=bitstreams))


def measure_rows(
    reference: str | Path,
    decoded: Sequence[str | Path],
    *,
    peak: float | None = None,
    views: bool = True,
    up: str = "y",
    bitstreams: Sequence[str | Path] | None = None,
    note: Callable[[str], None] = lambda text: None,
) -> list[dict[str, Any]]:
    """The rows of `measure_files`, without pandas. `note` hears what was dropped, estimated or ambiguous."""
    if bitstreams and len(bitstreams) != len(decoded):
        raise PointjuryError(
            f"There are {len(bitstreams)} bitstreams for {len(decoded)} decoded clouds. "
            "Give one for each, in the same order."
        )
    for path in map(Path, (reference, *decoded, *(bitstreams or ()))):
        if not path.is_file():
            raise PointjuryError(
                f"{path} {'is not a file' if path.exists() else 'does not exist'}. Check the path."
            )

    def read(path: str | Path) -> Cloud:
        cloud = read_cloud(path)
        if cloud.dropped:
            note(f"{path}: dropped {cloud.dropped:,} points that are not finite.")
        return cloud

    def measure(index: int, prepared: Future[Reference]) -> dict[str, Any]:
        cloud = read(decoded[index])
        found = [Path(bitstreams[index])] if bitstreams else find_bitstreams(Path(decoded[index]))
        if len(found) > 1:
            names = " or ".join(path.name for path in found)
            note(f"{decoded[index]}: no bpp, since its bitstream could be {names}. Name it with --bitstream.")
        bits = 8 * found[0].stat().st_size if len(found) == 1 else None
        return {"decoded": str(decoded[index]), **prepared.result().measure(cloud, bits=bits)}

    pool = ThreadPoolExecutor(CLOUDS_AT_ONCE)
    try:
        # Queued in this order, the reference is prepared while the first decoded cloud is.
        prepared = pool.submit(lambda: Reference(read(reference), peak=peak, views=views, up=up))
        rows = [pool.submit(measure, index, prepared) for index in range(len(decoded))]
        if estimated := int(prepared.result().normals.estimated.sum()):
            note(f"{reference}: estimated the normals of {estimated:,} points, which have none.")
        return [row.result() for row in rows]
    finally:
        pool.shutdown(cancel_futures=True)


def _checked(cloud: Cloud, role: str) -> Cloud:
    """Clouds made in a notebook have not been through `read_cloud`, and kernels check no bounds."""
    points = np.asarray(cloud.points)
    if points.ndim != 2 or points.shape[1] != 3 or len(points) == 0:
        raise PointjuryError(
            f"The {role} cloud has shape {points.shape}. It needs at least one row of x, y, z."
        )
    if not -LARGEST_COORDINATE <= float(points.min()) <= float(points.max()) <= LARGEST_COORDINATE:
        raise PointjuryError(f"The {role} cloud has points that are not finite. Drop them first.")
    if any(part is not None and np.shape(part) != points.shape for part in (cloud.colours, cloud.normals)):
        raise PointjuryError(
            f"The {role} cloud's colours or normals do not match its points. Give a row each."
        )
    if cloud.colours is not None and np.asarray(cloud.colours).dtype != np.uint8:
        raise PointjuryError(f"The {role} cloud's colours are not uint8. Convert them to 0-255.")
    return replace(cloud, points=points if points.dtype.kind == "f" else points.astype(np.float64))


def _compute(metric: Metric, pair: Pair) -> float:
    try:
        return float(metric.compute(pair))
    except Exception as error:
        if metric in BUILT_IN:
            raise
        raise PointjuryError(
            f"The metric {metric.key} failed: {error!r}. Mend or uninstall the package that adds it."
        ) from error
