"""The report of `correlate`: the benchmark section of a paper on metrics."""

from dataclasses import replace
from pathlib import Path

from pointjury.analysis.correlation import Protocol
from pointjury.analysis.correlation.metric_files import (
    CRITERION,
    KIND,
    SCORE,
    SOURCE,
    MetricTable,
)
from pointjury.errors import PointjuryError
from pointjury.report import fitted
from pointjury.report.cells import counted
from pointjury.report.correlate import figures, tables
from pointjury.report.correlate.benchmark import Benchmark, KnownMetric
from pointjury.report.document import Report, Section
from pointjury.report.folder import CONTENTS, PAGE

_MARK = "metric-benchmark"  # The stem of a file that only this kind of report has.


def write_report(
    table: MetricTable, known: dict[str, KnownMetric], out: Path, protocol: Protocol, seed: int
) -> Path:
    """Write the report into the folder `out`, and give its page. `known` describes some of the metrics."""
    if (out / PAGE).exists() and not (out / f"{_MARK}.csv").exists():
        kind = "another kind of report" if (out / CONTENTS).exists() else f"an {PAGE}"
        raise PointjuryError(f"{out} holds {kind}, which would be replaced. Name another folder.")
    subtitle = f"{counted(len(table.metrics), 'metric')} against '{table.score}' of {table.path.name}"
    report = Report("Benchmark of metrics", subtitle, table.simulated)
    parts = table.frame.groupby(CRITERION) if CRITERION in table.frame else [("", table.frame)]
    benchmarks = [
        _benchmark(replace(table, frame=frame), known, str(name), protocol, seed) for name, frame in parts
    ]
    findings = report.section("Findings")
    sections = {title: report.section(title) for title in ("Performance", "Scatter plots", "Significance")}
    combining = report.section("A fitted metric")
    combining.paragraph(
        fitted.METHOD if SOURCE in table.frame else "To fit a metric, name the sources with --source."
    )
    for benchmark in benchmarks:
        performance, scatter, significance = (_part(section, benchmark) for section in sections.values())
        tables.add_performance(performance, benchmark)
        figures.add_scatter(scatter, benchmark)
        figures.add_significance(significance, benchmark)
        tables.add_tests(significance, benchmark)
        findings.bullets(filter(None, [*tables.findings(benchmark), _add_fitted(combining, benchmark)]))
    method = report.section("Method")
    method.paragraph(tables.method(benchmarks[0]))
    method.bullets(table.notes)
    report.data = {_MARK: tables.everything(benchmarks)}
    return report.write(out)


def _benchmark(
    table: MetricTable, known: dict[str, KnownMetric], criterion: str, protocol: Protocol, seed: int
) -> Benchmark:
    directions = {name: metric.higher_is_better for name, metric in known.items()}
    overall = table.correlate(None, directions, protocol, seed)
    by_kind = None
    if KIND in table.frame and table.frame[KIND].nunique() > 1:
        # A metric's direction is settled once, so that it cannot turn round for one codec.
        directions = dict(zip(overall.table["metric"], overall.table["higher_is_better"], strict=True))
        by_kind = table.correlate(KIND, directions, protocol, seed)
    return Benchmark(table, known, criterion, protocol, overall, by_kind)


def _part(section: Section, benchmark: Benchmark) -> Section:
    return section.subsection(benchmark.criterion) if benchmark.criterion else section


def _add_fitted(section: Section, benchmark: Benchmark) -> str:
    table, rows = benchmark.table, benchmark.overall.table
    if SOURCE not in table.frame:
        return ""
    part = _part(section, benchmark)
    verdict = fitted.add_fitted_metric(
        part,
        table.frame,
        (SCORE, SOURCE),
        dict(zip(rows["metric"], rows["higher_is_better"], strict=True)),
        labels=benchmark.labels,
        measured=benchmark.known,
        shared_scale=table.shared_scale,
        about=benchmark.about,
        suffix=benchmark.suffix,
        simulated=table.simulated,
    )
    protocol = benchmark.protocol
    usual = (protocol.mapping, protocol.parameters, protocol.score_range) == ("logistic", 4, 1)
    if usual or not verdict or not table.shared_scale:
        return verdict
    unlike = "Unlike the others, these errors are in the scores' own unit, after a 4-parameter logistic."
    part.paragraph(unlike)
    return f"{verdict} {unlike}"
