"""The report's sections that compare codecs on one set of clouds."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from pointjury.arena.report import figures
from pointjury.arena.report.figures import Measure, Styles
from pointjury.arena.report.means import (
    Curves,
    common_rates,
    finished_clouds,
    finite_rows,
    mean_curves,
    mean_interval,
    means_over_same_clouds,
    same_clouds,
)
from pointjury.metrics.registry import Metric, declared_metrics
from pointjury.report import cells
from pointjury.report.document import Report, Section

COSTS = [
    Measure("encode_seconds", "Encoding", "s", False, True),
    Measure("decode_seconds", "Decoding", "s", False, True),
    Measure("encode_memory_mb", "Encoder's memory", "MB", False),
    Measure("decode_memory_mb", "Decoder's memory", "MB", False),
]
HEADLINE = ("d1_psnr", "d2_psnr", "cd_psnr", "y_psnr", "view_psnr", "view_ssim")
MOST_GROUPS_DRAWN = 12


class Comparison:
    """Clouds that are all coloured, or all not: rates with and without colour do not belong in one mean."""

    def __init__(self, done: pd.DataFrame, styles: Styles, label: str, bpp: float, tolerance: float) -> None:
        self.done, self.styles, self.label, self.bpp = done, styles, label, bpp
        self.curves = Curves(done, list(styles))
        self.at_rate = partial(self.curves.at_rate, bpp=bpp, tolerance=tolerance)
        self.findings: list[str] = []
        self.warnings: list[str] = []
        self.families: dict[str, list[Measure]] = {"Geometry PSNR": []}
        for metric in declared_metrics():
            if done[metric.key].notna().any():
                log = metric.unit == "units²" or metric.key.startswith("vqoe")
                measure = Measure(metric.key, metric.label, metric.unit, metric.higher_is_better, log)
                self.families.setdefault(_family(metric), []).append(measure)
        self.measures = [measure for family in self.families.values() for measure in family]
        self.positive = [measure.key for measure in self.measures + COSTS if measure.log or measure in COSTS]

    def write(self, report: Report, anchor: str) -> None:
        finished = common_rates(self.done)
        shared = finished_clouds(finished, list(self.styles))
        self._tell_left_out(
            "The curves", shared.codecs, len(shared.sources), "failed, collapsed or unfinished jobs"
        )
        curves = mean_curves(finished, shared, [measure.key for measure in self.measures + COSTS])
        report.data[self._name("curves")] = curves
        reached = same_clouds(self.at_rate("bpp").notna())
        self._tell_left_out(
            f"The means at {self.bpp:g} bpp", reached.codecs, len(reached.sources), "no output near that rate"
        )
        tables = {
            m.key: self.at_rate(m.key, log=m.log).loc[reached.sources, reached.codecs]
            for m in self.measures + COSTS
        }
        means = pd.concat(
            [means_over_same_clouds(table).assign(measure=key) for key, table in tables.items()]
        )
        for frame in (curves, means):
            frame["low"] = np.where(frame.measure.isin(self.positive) & (frame.low < 0), 0.0, frame.low)

        self._curves(self._section(report, "Rate and distortion"), curves, len(shared.sources))
        if len(means):
            self._at_rate(self._section(report, f"Quality at {self.bpp:g} bpp"), means, tables["d1_psnr"])
        if len(self.styles) > 1:
            self._bjontegaard(self._section(report, f"BD-rate against {anchor}"), anchor, report)
        self._costs(self._section(report, "Time and memory"), curves, means)

    def _section(self, report: Report, title: str) -> Section:
        return report.section(f"{title}, {self.label}" if self.label else title)

    def _name(self, stem: str) -> str:
        return f"{stem}-{self.label.replace(' ', '-')}" if self.label else stem

    def _say(self, sentences: list[str], text: str) -> None:
        sentences.append(f"{self.label.capitalize()}: {text[0].lower()}{text[1:]}" if self.label else text)

    def _tell_left_out(self, what: str, codecs: list[str], clouds: int, cause: str) -> None:
        absent = [codec for codec in self.styles if codec not in codecs]
        if absent:
            self._say(
                self.warnings, f"{what} leave out {cells.listed(absent)}: too many clouds have {cause}."
            )
        if codecs and (lost := len(self.curves.sources) - clouds):
            self._say(
                self.warnings,
                f"{what} leave out {cells.counted(lost, 'cloud')} with {cause}, for every codec.",
            )

    def _curves(self, section: Section, curves: pd.DataFrame, clouds: int) -> None:
        if curves.empty:
            section.paragraph("No cloud has a result at every rate yet.")
            return
        section.paragraph(
            "Each point is one setting of a codec: its mean rate and mean quality over the same "
            f"{cells.counted(clouds, 'cloud')}. An arrow points towards better quality. A lossless output "
            "makes a mean PSNR infinite, and such a point is not drawn; nor is a distance of zero. "
            f"The intervals are in {self._name('curves')}.csv."
        )
        for family, measures in self.families.items():
            caption = f"{family} over the rate. Means of {cells.counted(clouds, 'cloud')}."
            name = self._name(f"curves-{family}")
            section.figure(name, caption, partial(figures.curve_figure, curves, measures, self.styles))

    def _at_rate(self, section: Section, means: pd.DataFrame, d1: pd.DataFrame) -> None:
        section.paragraph(
            "Each cloud's value is interpolated between its two nearest rates, and never extrapolated. "
            "A cloud that one codec reproduced exactly is left out of that PSNR's mean for all codecs."
        )
        where = f"at {self.bpp:g} bits per point"
        headline = [measure for measure in self.measures if measure.key in HEADLINE]
        draw = partial(figures.interval_figure, means, headline, self.styles)
        section.figure(
            self._name("at-rate"), f"Mean quality {where}. Bars are 95% t intervals over clouds.", draw
        )
        self._means_table(section, "at-rate", f"Every metric {where}", means, self.measures)
        self._lead(finite_rows(d1))
        groups = self.done.groupby("source").group.first().reindex(d1.index).fillna("(no group)")
        if groups.nunique() > 1:
            by_group = pd.concat(
                [means_over_same_clouds(part).assign(group=group) for group, part in d1.groupby(groups)]
            )
            caption = f"D1 PSNR in dB {where}, by group. Intervals are 95% t intervals over clouds."
            if groups.nunique() <= MOST_GROUPS_DRAWN:
                draw = partial(figures.group_figure, by_group, headline[0], self.styles)
                section.figure(self._name("groups"), caption, draw)
            shown = _wide(by_group, "group", lambda group: group, lambda _: partial(cells.number, decimals=2))
            section.table(
                self._name("groups"), caption, by_group, shown.rename(columns={"": "Group"}), folded=True
            )

    def _lead(self, d1: pd.DataFrame) -> None:
        if d1.empty or d1.shape[1] < 2:
            return
        best, second = d1.mean().nlargest(2).index
        lead, low, high, clouds = mean_interval((d1[best] - d1[second]).to_numpy())
        sure = f", paired 95% interval {cells.interval(low, high)}" if clouds > 1 else ""
        doubt = " These clouds do not settle which is better." if not low > 0 else ""
        self._say(
            self.findings,
            f"At {self.bpp:g} bpp, {best} has the highest mean D1 PSNR, {d1[best].mean():.2f} dB. That is "
            f"{lead:.2f} dB above {second} ({cells.counted(clouds, 'cloud')}{sure}).{doubt}",
        )

    def _means_table(
        self, section: Section, name: str, caption: str, means: pd.DataFrame, measures: list[Measure]
    ) -> None:
        known = {measure.key: measure for measure in measures}
        chosen = means[means.measure.isin(known)]

        def printer(key: str) -> Callable[[float], str]:
            return partial(cells.number, decimals=2) if known[key].unit == "dB" else cells.significant

        shown = _wide(chosen, "measure", lambda key: known[key].heading, printer).rename(
            columns={"": "Measure"}
        )
        frame = chosen.assign(bpp=self.bpp)[["measure", "codec", "bpp", "mean", "low", "high", "clouds"]]
        section.table(self._name(name), f"{caption}: means, with 95% t intervals over clouds.", frame, shown)

    def _bjontegaard(self, section: Section, anchor: str, report: Report) -> None:
        psnrs = [measure for measure in self.measures if measure.unit == "dB"]
        per_cloud = pd.concat([self.curves.bjontegaard(measure.key, anchor) for measure in psnrs])
        report.data[self._name("bd-per-cloud")] = per_cloud
        section.paragraph(
            "Both figures are taken cloud by cloud, with piecewise cubic interpolation over the range that "
            "the two curves share, and then averaged. A negative BD-rate and a positive BD-PSNR beat the "
            "anchor. BD-rate passes over a point that a cheaper one beats. A dash means that on most clouds "
            "the curves share no range, or have fewer than two points."
        )
        labels = {measure.key: measure.label for measure in psnrs}
        for kind, title, span, decimals in (
            ("bd_rate", "BD-rate in percent", "quality", 1),
            ("bd_psnr", "BD-PSNR in dB", "bpp", 2),
        ):
            means = pd.concat([_bd_means(per_cloud, key, kind, span) for key in labels])
            if means.empty:
                section.paragraph(f"There is no {title.split()[0]}: no curve overlaps that of {anchor}.")
                continue
            if kind == "bd_rate":
                means["low"] = means.low.clip(lower=-100)
                self._tell_savings(means[means.measure == "d1_psnr"], anchor)
            printer = partial(cells.number, decimals=decimals)
            others = [codec for codec in self.styles if codec != anchor]
            shown = _wide(means, "measure", labels.__getitem__, lambda _, p=printer: p, others)  # type: ignore[misc]
            caption = f"{title} against {anchor}: means, with 95% t intervals over clouds."
            section.table(self._name(kind), caption, means, shown.rename(columns={"": "Metric"}))

    def _tell_savings(self, means: pd.DataFrame, anchor: str) -> None:
        for row in means.to_dict("records"):
            sure = f", 95% interval {cells.interval(row['low'], row['high'], 1)}" if row["clouds"] > 1 else ""
            verdict = "needs more rate than" if row["mean"] > 0 else "needs less rate than"
            self._say(
                self.findings,
                f"For the same D1 PSNR, {row['codec']} "
                f"{'cannot be told from' if row['low'] < 0 < row['high'] else verdict} {anchor}: a BD-rate "
                f"of {cells.number(row['mean'], 1)}% ({cells.counted(row['clouds'], 'cloud')}{sure}), "
                f"taken from {row['range_low']:.1f} to {row['range_high']:.1f} dB on average.",
            )

    def _costs(self, section: Section, curves: pd.DataFrame, means: pd.DataFrame) -> None:
        section.paragraph(
            "Times are by the clock, for the one encode that was kept. A command's include its start and "
            "its files. A Python codec's do not, and its memory includes the interpreter."
        )
        if len(curves):
            draw = partial(figures.curve_figure, curves, COSTS[:2], self.styles)
            section.figure(self._name("times"), "Mean running times over the rate.", draw)
        if len(means):
            self._means_table(
                section, "costs", f"Time and peak memory at {self.bpp:g} bits per point", means, COSTS
            )


def _family(metric: Metric) -> str:
    if metric.key in ("d1_psnr", "d2_psnr"):
        return "Geometry PSNR"
    names = {"views": "View metrics", "colour": "Colour metrics", "normals": "Point-to-plane metrics"}
    return next((name for need, name in names.items() if need in metric.needs), "Point-to-point metrics")


def _bd_means(per_cloud: pd.DataFrame, key: str, kind: str, span: str) -> pd.DataFrame:
    rows = per_cloud[per_cloud.measure == key]
    table = rows.pivot(index="source", columns="codec", values=kind)[rows.codec.unique()]
    ranges = rows[rows.source.isin(same_clouds(table.notna()).sources)].groupby("codec")
    ends = {f"range_{end}": ranges[f"{span}_{end}"].mean() for end in ("low", "high")}
    return means_over_same_clouds(table).assign(measure=key).join(pd.DataFrame(ends), on="codec")


def _wide(
    means: pd.DataFrame,
    by: str,
    label: Callable[[str], str],
    printer: Callable[[str], Callable[[float], str]],
    codecs: list[str] | None = None,
) -> pd.DataFrame:
    """A row for each value of `by` and a column a codec, each cell a mean with its interval."""
    codecs, rows = codecs or list(means.codec.unique()), []
    for key, part in means.groupby(by, sort=False):
        show, texts = printer(str(key)), {}
        for row in part.to_dict("records"):
            bounds = f" [{show(row['low'])}, {show(row['high'])}]" if pd.notna(row["low"]) else ""
            texts[row["codec"]] = show(row["mean"]) + bounds
        rows.append(
            [label(str(key)), part.clouds.iloc[0], *(texts.get(codec, cells.BLANK) for codec in codecs)]
        )
    return pd.DataFrame(rows, columns=["", "Clouds", *codecs])
