"""Measuring decoded clouds against a reference."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.kernels import CORES
from pointjury.clouds.read import read_cloud
from pointjury.errors import PointjuryError
from pointjury.metrics.bitstreams import find_bitstreams
from pointjury.metrics.measurement import Measurement, NotApplicable
from pointjury.metrics.pair import Pair, Views
from pointjury.metrics.prepared import PreparedReference, checked
from pointjury.metrics.registry import Metric, Selection, select_metrics

if TYPE_CHECKING:
    import pandas as pd

# Searches use every core anyway, so more clouds at once would only take memory.
CLOUDS_AT_ONCE = min(CORES, 4)


class Reference(PreparedReference):
    """A reference cloud, prepared once for any number of decoded clouds and threads.

    `peak` defaults to 2^b - 1 steps for a voxel grid of b bits, else to the largest extent. `up` is the up
    axis of the views. With `views=False` nothing is rendered, and the view metrics are NaN.
    """

    def measure(
        self,
        decoded: Cloud,
        *,
        bits: float | None = None,
        metrics: Selection = None,
        pictures: Callable[[], Views] | None = None,
    ) -> Measurement:
        """`points`, `bpp`, `peak` and each metric by its key: NaN if undefined, infinite PSNR if lossless.

        `bits` is the size of the bitstream, and `metrics` is a choice as `select_metrics` takes it. A caller
        that draws the six views of both clouds anyway can give them through `pictures`, which is called only
        if a metric needs them.
        """
        pair = Pair(self, checked(decoded, "decoded"), pictures)
        bpp = math.nan if bits is None else bits / len(self.cloud)
        values = Measurement({"points": len(decoded), "bpp": bpp, "peak": self.peak})
        for metric in select_metrics(metrics):
            try:
                values[metric.key] = _compute(metric, pair, self.views)
            except NotApplicable as reason:
                values[metric.key], values.reasons[metric.key] = math.nan, str(reason)
        return values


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
        for text in cloud.notes:
            note(f"{path} {text}")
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


def _compute(metric: Metric, pair: Pair, views: bool) -> float:
    if "colour" in metric.needs and not pair.coloured:
        raise NotApplicable(
            f"the {'reference' if pair.reference.colours is None else 'decoded cloud'} has no colour"
        )
    if "views" in metric.needs and not views:
        raise NotApplicable("views are turned off")
    try:
        return float(metric.compute(pair))
    except Exception as error:
        if isinstance(error, NotApplicable) or not metric.package:
            raise
        raise PointjuryError(
            f"The metric {metric.key} failed: {error!r}. Mend or uninstall {metric.package}, which adds it."
        ) from error
