"""The metrics that the dashboard shows beside the stimuli's pictures."""

import math
from collections.abc import Collection

from pointjury.metrics.registry import declared_metrics
from pointjury.study.build.metric_table import LABELS
from pointjury.study.folder import StudyFolder
from pointjury.tables import read_own_table


def stimulus_metrics(folder: StudyFolder, sources: Collection[str]) -> dict[str, dict[str, dict[str, float]]]:
    """The values that are defined, by source, condition and the metric's key."""
    table = read_own_table(folder.metrics)
    table = table.keep(row for row, name in enumerate(table.text("source")) if name in sources)
    columns = {key: table.numbers(key) for key in table.header if key not in LABELS}
    found: dict[str, dict] = {source: {} for source in sources}
    names = zip(table.text("source"), table.text("condition"), strict=True)
    for row, (source, condition) in enumerate(names):
        found[source][condition] = {key: own[row] for key, own in columns.items() if not math.isnan(own[row])}
    return found


def metric_labels() -> dict[str, str]:
    """The name and unit of each metric, by its key."""
    return {m.key: f"{m.label} ({m.unit})" if m.unit else m.label for m in declared_metrics()}
