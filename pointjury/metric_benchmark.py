"""A benchmark of metrics on any table of scores: where `correlate`'s report meets the known metrics."""

from os import PathLike
from pathlib import Path
from typing import Any

from pointjury.analysis.correlation import Protocol
from pointjury.analysis.correlation.metric_files import MetricTable, read_metric_table
from pointjury.metrics.registry import Metric, find_metric


def report_correlations(
    path: str | PathLike[str],
    metrics_path: str | PathLike[str] | None = None,
    *,
    out: str | PathLike[str],
    protocol: Protocol = Protocol(),  # noqa: B008 (it is frozen)
    seed: int = 0,
    **columns: Any,
) -> Path:
    """Write tables, scatter plots, the significance matrix and a fitted metric into `out`. Gives the page.

    The other arguments are those of `correlate_files`.
    """
    return write_benchmark(read_metric_table(path, metrics_path, **columns), out, protocol, seed)


def write_benchmark(table: MetricTable, out: str | PathLike[str], protocol: Protocol, seed: int) -> Path:
    from pointjury.report.correlate import write_report
    from pointjury.report.correlate.benchmark import KnownMetric

    known = {
        name: KnownMetric(one.label, one.unit, one.higher_is_better)
        for name, one in known_metrics(table).items()
    }
    return write_report(table, known, Path(out).expanduser(), protocol, seed)


def known_metrics(table: MetricTable) -> dict[str, Metric]:
    """The columns that bear the name of one of pointjury's metrics, such as PCQM."""
    return {name: metric for name in table.metrics if (metric := find_metric(name))}
