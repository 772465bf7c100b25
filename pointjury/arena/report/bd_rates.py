"""The report's sections on BD-rates: over all clouds, cloud by cloud, and for geometry and colour apart."""

from functools import partial

import pandas as pd

from pointjury.arena.report import figures
from pointjury.arena.report.means import (
    Curves,
    comparable_jobs,
    mean_curves,
    means_over_same_clouds,
    same_clouds,
)
from pointjury.arena.report.quality import INTERVALS, Comparison, wide_table
from pointjury.report import cells
from pointjury.report.document import Section

CLOUDS_DRAWN = 12  # The panels of one figure.
MOST_CLOUDS_DRAWN = 24
PER_CLOUD = ("d1_psnr", "d2_psnr", "y_psnr", "pcqm")
PARTS = {"geometry": ("d1_psnr", "d2_psnr"), "colour": ("y_psnr", "u_psnr", "v_psnr")}


def write_bd_rates(comparison: Comparison, anchor: str) -> pd.DataFrame:
    """The means over clouds. Returns the figures of each cloud, codec and metric."""
    section = comparison.section(f"BD-rate against {anchor}")
    measures = [m for m in comparison.measures if m.unit == "dB" or m in comparison.perceptual]
    per_cloud = comparison.curves.bjontegaard(measures, anchor)
    comparison.report.data[comparison.name("bd-per-cloud")] = per_cloud
    section.paragraph(
        "Both figures are taken cloud by cloud, with piecewise cubic interpolation over the range that "
        "the two curves share, and then averaged. A negative BD-rate and a positive BD-PSNR beat the "
        "anchor. BD-rate passes over a point that a cheaper one beats. A dash means that on most clouds "
        "the curves share no range, or have fewer than two points."
    )
    means = _means_table(comparison, section, "bd-rate", f"BD-rate in percent against {anchor}", per_cloud)
    _tell_savings(comparison, means[means.measure == "d1_psnr"], anchor)
    _means_table(comparison, section, "bd-psnr", f"BD-PSNR in dB against {anchor}", per_cloud, "bd_psnr")
    return per_cloud


def write_clouds(comparison: Comparison, anchor: str, per_cloud: pd.DataFrame | None) -> None:
    """Each cloud's own curves and BD-rates, as codec papers print them."""
    section, done = comparison.section("Cloud by cloud"), comparison.done
    measures = comparison.measures_of(PER_CLOUD)
    sources = list(comparison.curves.sources)
    if len(sources) > MOST_CLOUDS_DRAWN:
        section.paragraph(
            f"The first {MOST_CLOUDS_DRAWN} of {len(sources):,} clouds are drawn. Choose others with --cloud "
            "or --group. The tables hold them all."
        )
    for measure in measures:
        for start in range(0, min(len(sources), MOST_CLOUDS_DRAWN), CLOUDS_DRAWN):
            points = done[done.source.isin(sources[start : start + CLOUDS_DRAWN])]
            draw = partial(figures.cloud_figure, points, measure, comparison.styles)
            caption = f"{measure.label} over the rate, for each cloud. Lossless outputs are not drawn."
            section.figure(comparison.name(f"clouds-{measure.key}"), caption, draw)
    if per_cloud is not None and per_cloud.bd_rate.notna().any():
        chosen = per_cloud[per_cloud.measure.isin(PER_CLOUD)]
        table = chosen.pivot(index=["codec", "source"], columns="measure", values="bd_rate")
        table = table[[measure.key for measure in measures]].dropna(how="all").reset_index()
        shown = {m.label: table[m.key].map(partial(cells.number, decimals=1)) for m in measures}
        caption = f"BD-rate in percent against {anchor}, for each cloud."
        printed = pd.DataFrame({"Codec": table.codec, "Cloud": table.source, **shown})
        section.table(comparison.name("bd-rate-by-cloud"), caption, table, printed)
    headings = {"source": "Cloud", "codec": "Codec", "bpp": "Rate, bpp", "mbit_s": "Mbit/s"}
    headings |= {f"{part}_bpp": f"{part.capitalize()}, bpp" for part in PARTS}
    headings |= {measure.key: measure.heading for measure in measures}
    points = done.sort_values(["source", "codec", "bpp"])[list(headings)].dropna(axis=1, how="all")
    shown = {m.key: points[m.key].map(cells.number) for m in measures if m.unit == "dB"}
    printed = points.assign(**shown).rename(columns=headings)
    section.table(comparison.name("rate-points"), "Every rate point.", points, printed, folded=True)


def write_parts(comparison: Comparison, anchor: str) -> None:
    """Geometry metrics over the geometry's bits, and colour metrics over the colour's, as MPEG reports."""
    done = comparison.done
    told = done[done.colour_bpp.gt(0) & done.geometry_bpp.gt(0)]
    codecs = [codec for codec in comparison.styles if codec in set(told.codec)]
    if not codecs:
        return
    section = comparison.section("Geometry and colour apart")
    section.paragraph(
        f"These codecs tell how many bits they spend on colour: {cells.listed(codecs)}. "
        "All other bits, headers too, count as geometry."
    )
    anchor = anchor if anchor in codecs else codecs[0]
    for part, keys in PARTS.items():
        points = told.assign(bpp=told[f"{part}_bpp"])
        if not (measures := comparison.measures_of(keys)):
            continue
        curves = mean_curves(comparable_jobs(points, codecs), codecs, [measure.key for measure in measures])
        if len(curves):
            clouds, axis = cells.counted(curves.clouds.max(), "cloud"), f"{part.capitalize()}, bits per point"
            caption = f"Quality over the bits spent on {part}. Means of {clouds}."
            draw = partial(figures.curve_figure, curves, measures, comparison.styles, axis)
            section.figure(comparison.name(f"curves-{part}-bits"), caption, draw)
        if len(codecs) > 1:
            per_cloud = Curves(points, codecs).bjontegaard(measures, anchor)
            comparison.report.data[comparison.name(f"bd-per-cloud-{part}")] = per_cloud
            title = f"BD-rate of the {part} bits, in percent against {anchor}"
            _means_table(comparison, section, f"bd-rate-{part}", title, per_cloud)


def _means_table(
    comparison: Comparison,
    section: Section,
    name: str,
    title: str,
    per_cloud: pd.DataFrame,
    kind: str = "bd_rate",
) -> pd.DataFrame:
    span, decimals = ("quality", 1) if kind == "bd_rate" else ("bpp", 2)
    means = pd.concat([_means(rows, kind, span) for _, rows in per_cloud.groupby("measure", sort=False)])
    if means.empty:
        section.paragraph(f"There is no {title}: no curve overlaps the anchor's.")
        return means
    if kind == "bd_rate":
        means["low"] = means.low.clip(lower=-100)
    measures = [measure._replace(unit="", decimals=decimals) for measure in comparison.measures]
    shown = wide_table(means, measures, list(per_cloud.codec.unique()), "Metric")
    section.table(comparison.name(name), f"{title}: means, with {INTERVALS}.", means, shown)
    return means


def _means(rows: pd.DataFrame, kind: str, span: str) -> pd.DataFrame:
    """One metric's mean for each codec, with the mean range over which it was taken."""
    table = rows.pivot(index="source", columns="codec", values=kind)[rows.codec.unique()]
    ranges = rows[rows.source.isin(same_clouds(table).index)].groupby("codec")
    ends = pd.DataFrame({f"range_{end}": ranges[f"{span}_{end}"].mean() for end in ("low", "high")})
    return means_over_same_clouds(table).assign(measure=rows.measure.iloc[0]).join(ends, on="codec")


def _tell_savings(comparison: Comparison, means: pd.DataFrame, anchor: str) -> None:
    for row in means.to_dict("records"):
        sure = f", 95% interval {cells.interval(row['low'], row['high'], 1)}" if row["clouds"] > 1 else ""
        verdict = "needs more rate than" if row["mean"] > 0 else "needs less rate than"
        comparison.say(
            comparison.findings,
            f"For the same D1 PSNR, {row['codec']} "
            f"{'cannot be told from' if row['low'] < 0 < row['high'] else verdict} {anchor}: a BD-rate "
            f"of {cells.number(row['mean'], 1)}% ({cells.counted(row['clouds'], 'cloud')}{sure}), "
            f"taken from {row['range_low']:.1f} to {row['range_high']:.1f} dB on average.",
        )
