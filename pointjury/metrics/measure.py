"""Measuring decoded clouds against a reference."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.sequence import FRAME_RATE, frame_files, is_sequence
from pointjury.errors import PointjuryError
from pointjury.metrics.batch import Batch, Decoded, Settings, Source, count_pairs, measure_batches
from pointjury.metrics.evaluate import evaluate
from pointjury.metrics.measurement import Measurement
from pointjury.metrics.outputs import check_outputs
from pointjury.metrics.pair import Pair, Views
from pointjury.metrics.prepared import PreparedReference
from pointjury.metrics.registry import Selection, select_metrics
from pointjury.progress import progress_bar
from pointjury.tables import write_rows

if TYPE_CHECKING:
    import pandas as pd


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
        return evaluate(Pair(self, decoded, pictures), select_metrics(metrics), bits)


def measure_files(
    reference: str | Path, decoded: str | Path | Iterable[str | Path], **options: Any
) -> pd.DataFrame:
    """A row for each decoded cloud or sequence, with the options of `measure_rows`."""
    import pandas as pd

    paths = [decoded] if isinstance(decoded, str | Path) else list(decoded)
    return pd.DataFrame(measure_rows(reference, paths, **options))


def measure_rows(
    reference: str | Path,
    decoded: Sequence[str | Path],
    *,
    metrics: Selection = None,
    peak: float | None = None,
    views: bool = True,
    up: str = "y",
    bitstreams: Sequence[str | Path] | None = None,
    normals: str | Path | None = None,
    every: int = 1,
    frame_rate: float = FRAME_RATE,
    per_frame: str | Path | None = None,
    note: Callable[[str], None] = lambda text: None,
) -> list[dict[str, Any]]:
    """`decoded`, and the values of `Reference.measure`, for each decoded cloud or sequence.

    `bpp` comes from `bitstreams`, else from the file of the same stem beside a cloud. `normals` is a file
    with the reference's points and normals. Of a sequence, `every` nth frame is measured and the values are
    pooled; `per_frame` is a CSV file for those of each frame. `note` hears what was dropped, estimated or
    ambiguous, and why a value is blank.
    """
    if bitstreams and len(bitstreams) != len(decoded):
        raise PointjuryError(
            f"There are {len(bitstreams)} bitstreams for {len(decoded)} decoded clouds. "
            "Give one for each, in the same order."
        )
    check_outputs(per_frame)
    for path in (reference, *decoded, *(bitstreams or ())):
        frame_files(path)  # A slip in the last path should not cost the time of the others.
    source = Source(Path(reference), Path(normals) if normals else None, peak, up)
    streams = [Path(path) for path in bitstreams] if bitstreams else []
    batch = Batch(source, [Decoded(*paths) for paths in zip_longest(map(Path, decoded), streams)])
    chosen = select_metrics(metrics)
    settings = Settings(select_metrics(chosen, views=views), every, frame_rate)
    with progress_bar("Measuring", count_pairs([batch], every) if is_sequence(reference) else 0) as advance:
        (outcomes,) = measure_batches([batch], settings, advance)
    if errors := [outcome.error for outcome in outcomes if outcome.error]:
        raise PointjuryError("\n".join(dict.fromkeys(errors)))
    notes = [text for outcome in outcomes for text in (*outcome.notes, *outcome.values.explain())]
    for text in dict.fromkeys(notes):
        note(text)
    named = [({"decoded": str(path)}, outcome) for path, outcome in zip(decoded, outcomes, strict=True)]
    if per_frame and (frames := [name | frame for name, outcome in named for frame in outcome.frames]):
        write_rows(per_frame, list(frames[0]), frames)
    undrawn = {metric.key: math.nan for metric in chosen if metric not in settings.metrics}
    return [name | outcome.values | undrawn for name, outcome in named]
