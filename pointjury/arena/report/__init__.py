"""The arena's report: what was found, how the codecs compare, and which jobs went wrong."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from pointjury.analysis.rate_points import COLLAPSED
from pointjury.arena.report.bd_rates import write_bd_rates, write_clouds, write_parts
from pointjury.arena.report.collapse import RULES, collapse_figure, find_collapses
from pointjury.arena.report.means import rate_control
from pointjury.arena.report.published import read_published
from pointjury.arena.report.quality import COSTS, Comparison
from pointjury.arena.run import read_arena, read_results
from pointjury.clouds.sequence import open_sequence
from pointjury.errors import PointjuryError
from pointjury.metrics.peaks import differing_peaks
from pointjury.report import cells
from pointjury.report.document import Report, Section
from pointjury.report.style import series_styles

MOST_PICTURES = 6


def report_arena(
    config: str | Path,
    *,
    bpp: float | None = None,
    anchor: str | None = None,
    group: str | None = None,
    clouds: Sequence[str] = (),
    published: Sequence[str | Path] = (),
    out: str | Path | None = None,
) -> Path:
    """Write the report of the latest run to `out` (by default OUTPUT/report), and return its page.

    `bpp` is the rate at which codecs are compared, by default the middle target. `anchor` is the codec that
    BD-rates are relative to. `group` and `clouds` keep some of the clouds. `published` names tables
    of other people's rate points, besides those in the settings.
    """
    settings, folder, output = read_arena(config)
    jobs = read_results(config)
    if group is not None:
        jobs = jobs[jobs.group == _one_of(group, sorted(jobs.group[jobs.group != ""].unique()), "group")]
    if clouds:
        sources = sorted(jobs.source.unique())
        jobs = jobs[jobs.source.isin([_one_of(name, sources, "cloud") for name in clouds])]
    done = jobs[jobs.status == "ok"]
    if done.empty:
        raise PointjuryError(
            f"{output} holds no finished job. Run the arena, and read the logs of any failures."
        )
    usable, warnings = _rate_points(
        done, [*(folder / name for name in settings.published), *map(Path, published)]
    )
    present = sorted(jobs.codec.unique())
    in_order = [codec for codec in settings.codecs if codec in present]
    codecs = list(dict.fromkeys([*in_order, *present, *usable.codec]))
    working = next(codec for codec in codecs if (done.codec == codec).any())
    anchor = _one_of(anchor or settings.anchor or working, codecs, "codec")
    bpp = _middle_rate(done) if bpp is None else bpp
    if not 0 < bpp < math.inf:
        raise PointjuryError(f"Codecs cannot be compared at {bpp} bits per point. Give a number above zero.")

    counts = [(len(codecs), "codec"), (jobs.source.nunique(), "cloud"), (len(jobs), "job")]
    subtitle = ", ".join(cells.counted(*count) for count in counts)
    report = Report("Codec comparison" + (f": {group}" if group else ""), subtitle)
    summary, findings = report.section("Findings"), []
    if settings.peak is None:
        peaks = [dict(zip(part.source, part.peak, strict=True)) for _, part in done.groupby("group")]
        warnings += filter(None, map(differing_peaks, peaks))
    for colour, part in usable.groupby("colour"):
        label = "" if len(part) == len(usable) else "with colour" if colour == "on" else "without colour"
        comparison = Comparison(report, part, settings, series_styles(codecs), label, bpp)
        comparison.write_curves()
        comparison.write_quality()
        per_cloud = write_bd_rates(comparison, anchor) if len(codecs) > 1 else None
        write_clouds(comparison, anchor, per_cloud)
        write_parts(comparison, anchor)
        comparison.write_costs()
        findings += comparison.findings
        warnings += comparison.warnings
    if done.target_bpp.notna().any():
        findings.append(_rate_control(report.section("Rate control"), done, settings.tolerance))
    collapsed = find_collapses(done)
    _collapses(report.section("Faulty outputs"), collapsed, output)
    failures = _failures(report.section("Failed jobs"), jobs[jobs.status != "ok"])
    if len(collapsed):
        culprits = cells.listed(collapsed.codec.unique())
        outputs = cells.counted(len(collapsed), "output")
        warnings.append(f"Faults such as missing parts or a collapse were found in {outputs} of {culprits}.")
    if lost := int((done.fault == COLLAPSED).sum()):
        warnings.append(
            f"No curve, mean or BD-rate uses the {cells.counted(lost, 'output')} whose shape is lost."
        )
    if (done.colour == "off").all():
        findings.append("Geometry alone was coded.")
    summary.bullets(findings)
    summary.bullets(failures + warnings, warning=True)
    return report.write(out or output / "report")


def _rate_points(done: pd.DataFrame, published: list[Path]) -> tuple[pd.DataFrame, list[str]]:
    """What is compared: the outputs that kept their shape, with times per frame, and the published points."""
    own = done[done.fault != COLLAPSED]
    frames = own.frames.fillna(1).astype(float)
    times = {cost.key: own[cost.key] / frames for cost in COSTS if cost.unit == "s"}
    parts, warnings = [own.assign(**times)], []
    for path in published:
        points, notes = read_published(path, done)
        parts.append(points)
        warnings += notes
    return pd.concat(parts, ignore_index=True), warnings


def _one_of(typed: str, names: list[str], kind: str) -> str:
    matches = [name for name in names if name.casefold() == typed.casefold()]
    if not matches:
        choices = f"Choose from {cells.listed(names)}." if names else "Leave it out."
        raise PointjuryError(f"The results have no {kind} '{typed}'. {choices}")
    return typed if typed in matches else matches[0]


def _middle_rate(done: pd.DataFrame) -> float:
    """The middle one of the targets that were mostly met, or else a rate amid every codec's range."""
    hits = done[done.on_target.fillna(False)].groupby("target_bpp").size()
    if len(hits) and done.target_bpp.notna().all():
        best = hits.index[hits >= 0.6 * hits.max()]
        return float(best[len(best) // 2])
    ranges = done.groupby(["codec", "condition"]).bpp.median().groupby("codec")
    return float(f"{math.sqrt(ranges.min().max() * ranges.max().min()):.2g}")


def _percent(share: float) -> str:
    return f"{cells.number(100 * share, 1)}%"


def _rate_control(section: Section, done: pd.DataFrame, tolerance: float) -> str:
    table = rate_control(done)
    shown = {
        "Codec": table.codec,
        "Target, bpp": table.target_bpp.map("{:g}".format),
        "Mean, bpp": table.mean_bpp,
        "On target": table.on_target.astype(str) + "/" + table.clouds.astype(str),
        "Mean miss": table.mean_miss.map(_percent),
        "Worst miss": table.worst_miss.map(_percent),
        "Encodes": table.mean_encodes.map("{:.1f}".format),
    }
    caption = f"How near each search came, over all its clouds. On target is within {100 * tolerance:g}%."
    section.table("rate-control", caption, table, pd.DataFrame(shown))
    missed = done[~done.on_target.fillna(True)][["source", "codec", "target_bpp", "bpp", "miss"]]
    if len(missed):
        listed = missed.assign(miss=missed.miss.map(_percent))
        listed.columns = pd.Index(["Cloud", "Codec", "Target, bpp", "Reached, bpp", "Miss"])
        caption = "Outputs that missed their target: the codec's steps are coarse, or its range ends."
        section.table("missed", caption, missed, listed, folded=True)
    hit, aimed = table.on_target.sum(), table.clouds.sum()
    return f"{hit:,} of {cells.counted(aimed, 'output')} came within {100 * tolerance:g}% of the target rate."


def _collapses(section: Section, collapsed: pd.DataFrame, output: Path) -> None:
    kept = "Those with very large errors are left out of every comparison, and the others stay in."
    verdict = kept if len(collapsed) else "There are none."
    section.paragraph(f"These are outputs with one of the faults below, by CD-PSNR, HD and Y PSNR. {verdict}")
    section.bullets(RULES)
    if collapsed.empty:
        return
    frame = collapsed[["source", "codec", "bpp", "cd_psnr", "worst_error", "reason", "decoded"]]
    shown = frame.drop(columns="decoded").assign(worst_error=frame.worst_error.map(_percent))
    shown.columns = pd.Index(["Cloud", "Codec", "Rate, bpp", "CD-PSNR, dB", "Worst error", "Why"])
    section.table("collapsed", "Faulty outputs. The worst error is a share of the diameter.", frame, shown)
    varied = collapsed.drop_duplicates(["source", "codec"])
    turns = varied.groupby("codec").cumcount()  # Each codec's worst comes before any codec's second.
    varied = varied.iloc[turns.argsort(kind="stable")]
    for _, job in varied.head(MOST_PICTURES).iterrows():
        what = f"{job['codec']} at {cells.significant(job['bpp'])} bpp"
        try:
            reference, decoded = (open_sequence(output / job[role])[0] for role in ("reference", "decoded"))
        except (OSError, PointjuryError):
            section.paragraph(f"There is no picture of {job['source']} under {what}: its files are gone.")
            continue
        caption = (
            f"{job['source']} under {what}: {job['reason']}. On the right, orange points are stray and blue "
            "ones are missing, by more than a third of the worst error."
        )
        draw = partial(collapse_figure, reference, decoded, job, what)
        section.figure(f"collapsed-{job['source']}-{job['codec']}", caption, draw)


def _failures(section: Section, failed: pd.DataFrame) -> list[str]:
    if failed.empty:
        section.paragraph("No job failed.")
        return []
    frame = failed[["source", "condition", "error", "log"]]
    shown = frame.set_axis(["Cloud", "Condition", "Error", "Log"], axis="columns")
    section.table("failed", "Failed jobs. Logs are in the output folder.", frame, shown)
    return [
        f"{codec} failed in {cells.counted(len(own), 'job')}, on {cells.listed(own.source.unique(), 6)}."
        for codec, own in failed.groupby("codec")
    ]
