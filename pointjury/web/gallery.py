"""The stimuli under their real names, with their pictures and metrics."""

import math
from dataclasses import dataclass
from pathlib import PurePosixPath

from pointjury.metrics.registry import declared_metrics
from pointjury.study.build.manifest import BuiltSource, BuiltStimulus
from pointjury.study.build.metric_table import LABELS
from pointjury.study.folder import StudyFolder
from pointjury.tables import read_own_table

HEADLINE = ("bpp", "d1_psnr", "y_psnr", "vqoe")


@dataclass(frozen=True)
class GalleryEntry:
    stimulus: BuiltStimulus
    pictures: str  # Its folder within build/pictures.
    metrics: dict[str, float]  # By label, without those that are undefined.
    headline: dict[str, float]


def read_gallery(
    folder: StudyFolder, sources: list[BuiltSource]
) -> list[tuple[BuiltSource, list[GalleryEntry]]]:
    """Each source with its reference and then its stimuli."""
    table, wanted = read_own_table(folder.metrics), {source.name for source in sources}
    table = table.keep(row for row, name in enumerate(table.text("source")) if name in wanted)
    labels = {
        metric.key: f"{metric.label} ({metric.unit})".removesuffix(" ()") for metric in declared_metrics()
    }
    columns = {key: table.numbers(key) for key in table.header if key not in LABELS}
    rows = {names: row for row, names in enumerate(zip(*map(table.text, LABELS[:2]), strict=True))}
    root = folder.pictures.relative_to(folder.root).as_posix()

    def entry(source: BuiltSource, stimulus: BuiltStimulus) -> GalleryEntry:
        row = rows.get((source.name, stimulus.condition))
        values = {} if row is None else {key: column[row] for key, column in columns.items()}
        defined = {key: value for key, value in values.items() if not math.isnan(value)}
        return GalleryEntry(
            stimulus,
            str(PurePosixPath(stimulus.pictures).relative_to(root)),
            {labels.get(key, key): value for key, value in defined.items()},
            {labels.get(key, key): defined[key] for key in HEADLINE if key in defined},
        )

    return [
        (source, [entry(source, stimulus) for stimulus in (source.reference, *source.stimuli)])
        for source in sources
    ]
