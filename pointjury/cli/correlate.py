"""correlate: how well metrics predict subjective scores."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from pointjury.cli.output import JsonFlag, Seed, comma_separated, note, print_frame, print_json

app = typer.Typer()


@app.command()
def correlate(
    table: Annotated[Path, Argument(help="A table with one row per stimulus, and its score.")],
    metrics_table: Annotated[
        Path | None, Argument(metavar="[METRICS]", help="A table of metrics, if they are not in the first.")
    ] = None,
    *,
    score: Annotated[str, Option(help="The column of scores, in which higher is better.")],
    metrics: Annotated[str, Option(help="Columns, as A,B. Default: every other column of numbers.")] = "",
    source: Annotated[str | None, Option(help="The column of sources. Adds agreement within them.")] = None,
    by: Annotated[str, Option(help="Columns whose groups are correlated apart.")] = "",
    on: Annotated[str, Option(help="Columns that match the two tables. Default: shared names.")] = "",
    ci: Annotated[
        str | None, Option(help="The column of the scores' 95% half-widths. Adds outliers.")
    ] = None,
    out: Annotated[
        Path | None,
        Option("--out", "-o", help="Write a report with LaTeX tables and plots into this folder."),
    ] = None,
    mapping: Annotated[str, Option(help="From metric to score: logistic, cubic or linear.")] = "logistic",
    logistic: Annotated[int, Option(help="Parameters of the logistic mapping: 4, 5 or 2.")] = 4,
    outliers: Annotated[
        str, Option(help="An outlier misses by `twice` the half-width, or by more than it: `p1401`.")
    ] = "twice",
    min_score: Annotated[float | None, Option(help="Keep only the rows with this score or more.")] = None,
    max_score: Annotated[float | None, Option(help="Keep only the rows with this score or less.")] = None,
    leave_one_out: Annotated[bool, Option("--leave-one-out", help="Map each source by the others.")] = False,
    shared_mapping: Annotated[bool, Option("--shared-mapping", help="One mapping for all groups.")] = False,
    score_range: Annotated[float, Option(help="Divide the RMSE by this: 4 for a scale of 1 to 5.")] = 1.0,
    keep_references: Annotated[bool, Option("--keep-references", help="Keep hidden references.")] = False,
    compare: Annotated[
        bool, Option("--compare", help="Test the metrics against each other instead.")
    ] = False,
    seed: Seed = 0,
    json: JsonFlag = False,
) -> None:
    """How well metrics predict subjective scores."""
    from pointjury.analysis.correlation import Protocol, grouped_notes
    from pointjury.analysis.correlation.metric_files import GROUP, SOURCE, read_metric_table
    from pointjury.metric_benchmark import known_metrics, write_benchmark

    protocol = Protocol(logistic, leave_one_out, shared_mapping, score_range, mapping, outliers)
    read = read_metric_table(
        table,
        metrics_table,
        score=score,
        metrics=comma_separated(metrics),
        source=source,
        by=comma_separated(by),
        on=comma_separated(on),
        half_width=ci,
        keep_references=keep_references,
        min_score=min_score,
        max_score=max_score,
    )
    for sentence in read.notes:
        note(sentence)
    directions = {name: metric.higher_is_better for name, metric in known_metrics(read).items()}
    found = read.correlate(GROUP, directions, protocol, seed)
    rows = found.comparisons if compare else found.table
    if json:
        print_json(rows)
    elif compare:
        print_frame(rows, ".3g")
    else:
        columns = ["group", "metric", "n"]
        if SOURCE in read.frame:
            columns += ["pearson_within", "pearson_within_p", "spearman_within"]
        columns += ["pearson", "pearson_p", "spearman", "kendall"]
        columns += ["pearson_mapped", "spearman_mapped", "rmse"]
        if rows["outlier_ratio"].notna().any():
            columns += ["outlier_ratio", "auc_different", "auc_better"]
        print_frame(rows[columns], ".3g")
        for sentence in grouped_notes(rows):
            typer.echo(sentence)
    if out is not None:
        note(f"The report is {write_benchmark(read, out, protocol, seed)}")
