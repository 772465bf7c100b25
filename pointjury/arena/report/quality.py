"""The report's sections that compare codecs on one set of clouds."""

from collections.abc import Collection
from functools import partial

import numpy as np
import pandas as pd

from pointjury.arena.config import ArenaConfig
from pointjury.arena.report import figures
from pointjury.arena.report.figures import Measure, Styles
from pointjury.arena.report.means import (
    Curves,
    comparable_jobs,
    finite_rows,
    mean_curves,
    mean_interval,
    means_over_same_clouds,
    same_clouds,
)
from pointjury.metrics.registry import BUILT_IN, Metric, select_metrics
from pointjury.report import cells
from pointjury.report.document import Report, Section

COSTS = [
    Measure("encode_seconds", "Encoding", "s", False, True),
    Measure("decode_seconds", "Decoding", "s", False, True),
    Measure("encode_cpu_seconds", "Encoder's CPU time", "s", False, True),
    Measure("decode_cpu_seconds", "Decoder's CPU time", "s", False, True),
    Measure("encode_memory_mb", "Encoder's memory", "MB", False),
    Measure("decode_memory_mb", "Decoder's memory", "MB", False),
]
HEADLINE = ("d1_psnr", "d2_psnr", "cd_psnr", "y_psnr", "view_psnr", "view_ssim")
HEADLINE_PERCEPTUAL = ("pcqm", "pointssim", "graphsim")
DISTANCES = ("acd_ref_dec", "acd_dec_ref", "cd", "cd_psnr", "hd")  # Each has a point-to-plane twin.
PERCEPTUAL = "Perceptual metrics"
REAL_TIME = 1 / 30  # Seconds for a frame.
MOST_GROUPS_DRAWN = 12
INTERVALS = "95% t intervals over clouds"


class Comparison:
    """Clouds that are all coloured, or all not: rates with and without colour do not belong in one mean.

    `label` tells them from the other kind in a report that has both, and `bpp` is the rate to compare at.
    """

    def __init__(
        self,
        report: Report,
        done: pd.DataFrame,
        settings: ArenaConfig,
        styles: Styles,
        label: str,
        bpp: float,
    ) -> None:
        self.report, self.done, self.styles, self.label, self.bpp = report, done, styles, label, bpp
        self.groups = done.groupby("source").group.first().replace("", None).fillna("(no group)")
        self.findings: list[str] = []
        self.warnings: list[str] = []
        self.families: dict[str, list[Measure]] = {"Geometry PSNR": []}
        for metric in select_metrics(settings.metrics):
            if done[metric.key].notna().any():
                log = metric.unit == "units²" or metric.key.startswith(("vqoe", "pcqm"))
                measure = Measure(metric.key, metric.label, metric.unit, metric.higher_is_better, log)
                self.families.setdefault(_family(metric), []).append(measure)
        self.measures = [measure for family in self.families.values() for measure in family]
        self.perceptual = self.families.get(PERCEPTUAL, []) + self.families.get("View metrics", [])

        measures = self.measures + COSTS
        self.curves = Curves(done, list(styles))
        self.comparable = comparable_jobs(done, list(styles))
        self.mean_curves = mean_curves(self.comparable, list(styles), [measure.key for measure in measures])
        at_rate = partial(self.curves.at_rate, bpp=bpp, tolerance=settings.tolerance)
        self.reached = reached = same_clouds(at_rate("bpp"))
        # For each measure, a table of clouds by codecs.
        self.at_rate = {m.key: at_rate(m.key, log=m.log).reindex_like(reached) for m in measures}
        self.means = pd.concat(
            means_over_same_clouds(t).assign(measure=key) for key, t in self.at_rate.items()
        )
        positive = [measure.key for measure in measures if measure.log or measure in COSTS]
        for frame in (self.mean_curves, self.means):
            frame["low"] = np.where(frame.measure.isin(positive) & (frame.low < 0), 0.0, frame.low)

    def section(self, title: str) -> Section:
        return self.report.section(f"{title}, {self.label}" if self.label else title)

    def name(self, stem: str) -> str:
        return f"{stem}-{self.label.replace(' ', '-')}" if self.label else stem

    def say(self, sentences: list[str], text: str) -> None:
        sentences.append(f"{self.label.capitalize()}: {text[0].lower()}{text[1:]}" if self.label else text)

    def measures_of(self, keys: Collection[str]) -> list[Measure]:
        return [measure for measure in self.measures if measure.key in keys]

    def write_curves(self) -> None:
        section, curves = self.section("Rate and distortion"), self.mean_curves
        self.report.data[self.name("curves")] = curves
        sources = set(self.comparable.source)
        clouds = len(sources)
        self._tell_left_out("The curves", set(curves.codec), sources, "no usable result at some rate")
        if curves.empty:
            section.paragraph("No cloud has a result at every rate yet.")
            return
        section.paragraph(
            "Each point is one setting of a codec: its mean rate and mean quality over the same "
            f"{cells.counted(clouds, 'cloud')}. An arrow points towards better quality. A lossless output "
            "makes a mean PSNR infinite, and such a point is not drawn; nor is a distance of zero. "
            f"The intervals are in {self.name('curves')}.csv."
        )
        for family, measures in self.families.items():
            caption = f"{family} over the rate. Means of {cells.counted(clouds, 'cloud')}."
            lossless = curves[curves.measure.isin([m.key for m in measures]) & np.isinf(curves["mean"])]
            if len(lossless):
                caption += f" Points of {cells.listed(lossless.codec.unique())} are missing where a cloud"
                caption += " came out lossless. The curves of each cloud have the others."
            draw = partial(figures.curve_figure, curves, measures, self.styles)
            section.figure(self.name(f"curves-{family}"), caption, draw)

    def write_quality(self) -> None:
        what = f"The means at {self.bpp:g} bpp"
        self._tell_left_out(what, self.reached.columns, self.reached.index, "no output near that rate")
        if self.means.empty:
            return
        section, where = self.section(f"Quality at {self.bpp:g} bpp"), f"at {self.bpp:g} bits per point"
        section.paragraph(
            "Each cloud's value is interpolated between its two nearest rates, and never extrapolated. "
            "A cloud that one codec reproduced exactly is left out of that PSNR's mean for all codecs."
        )
        headline, bars = self.measures_of(HEADLINE + HEADLINE_PERCEPTUAL), f"Bars are {INTERVALS}."
        draw = partial(figures.dot_figure, self.means, headline, self.styles)
        section.figure(self.name("at-rate"), f"Mean quality {where}. {bars}", draw)
        self._means_table(section, "at-rate", f"Every metric {where}", self.measures)
        self._tell_best(finite_rows(self.at_rate["d1_psnr"]))
        caption = f"Point-to-point distances (filled) beside point-to-plane ones (open) {where}. {bars}"
        draw = partial(figures.dot_figure, self.means, self.measures_of(DISTANCES), self.styles, twins=True)
        section.figure(self.name("point-and-plane"), caption, draw)
        if self.groups.nunique() > 1:
            self._by_group(section, "groups", f"D1 PSNR in dB {where}, by group.", headline[:1])
        if views := self.families.get("View metrics"):
            self._by_group(section, "groups-views", f"Quality of the six views {where}, by group.", views)

    def write_costs(self) -> None:
        section, where = self.section("Time and memory"), f"at {self.bpp:g} bits per point"
        section.paragraph(
            "Times are those of the one encode that was kept and, for a sequence, of one frame. The figures "
            "show times by the clock, which grow when jobs share the machine. CPU times, where the table has "
            "them, hardly do. A command's times include its start and its files. A Python codec's do not, "
            "and its memory includes the interpreter."
        )
        if len(self.mean_curves):
            draw = partial(figures.curve_figure, self.mean_curves, COSTS[:2], self.styles)
            section.figure(self.name("times"), "Mean running times over the rate.", draw)
        if len(self.means):
            self._by_group(section, "groups-times", f"Running times {where}, by group.", COSTS[:2], REAL_TIME)
            self._means_table(section, "costs", f"Time and peak memory {where}", COSTS)

    def _tell_left_out(self, what: str, codecs: Collection[str], kept: Collection[str], cause: str) -> None:
        if absent := [codec for codec in self.styles if codec not in codecs]:
            self.say(self.warnings, f"{what} leave out {cells.listed(absent)}: too many clouds have {cause}.")
        if len(kept) and (lost := [source for source in self.curves.sources if source not in kept]):
            names = cells.listed(lost, 4)
            self.say(self.warnings, f"{what} leave out {names} for all codecs, since a codec has {cause}.")

    def _tell_best(self, d1: pd.DataFrame) -> None:
        if d1.empty or d1.shape[1] < 2:
            return
        best, second = d1.mean().nlargest(2).index
        lead, low, high, clouds = mean_interval((d1[best] - d1[second]).to_numpy())
        sure = f", paired 95% interval {cells.interval(low, high)}" if clouds > 1 else ""
        doubt = "" if low > 0 else " These clouds do not settle which is better."
        self.say(
            self.findings,
            f"At {self.bpp:g} bpp, {best} has the highest mean D1 PSNR, {d1[best].mean():.2f} dB. That is "
            f"{lead:.2f} dB above {second} ({cells.counted(clouds, 'cloud')}{sure}).{doubt}",
        )

    def _means_table(self, section: Section, name: str, caption: str, measures: list[Measure]) -> None:
        means = self.means[self.means.measure.isin([measure.key for measure in measures])]
        frame = means.assign(bpp=self.bpp)[["measure", "codec", "bpp", "mean", "low", "high", "clouds"]]
        section.table(
            self.name(name), f"{caption}: means, with {INTERVALS}.", frame, wide_table(means, measures)
        )

    def _by_group(
        self, section: Section, name: str, caption: str, measures: list[Measure], mark: float | None = None
    ) -> None:
        """A figure and a table of each codec's mean within each group, with a line at `mark` seconds."""
        groups = self.groups if self.groups.nunique() > 1 else self.groups.replace("(no group)", "all clouds")
        means = pd.concat(
            means_over_same_clouds(part).assign(group=group, measure=measure.key)
            for measure in measures
            for group, part in self.at_rate[measure.key].groupby(groups)
        )
        if means.empty:
            return
        caption += f" Intervals are {INTERVALS}."
        if groups.nunique() <= MOST_GROUPS_DRAWN:
            draw = partial(figures.group_figure, means, measures, self.styles, mark)
            line = f" The dashed line is {1000 * mark:.0f} ms." if mark else ""
            section.figure(self.name(name), caption + line, draw)
        section.table(self.name(name), caption, means, wide_table(means, measures), folded=True)


def _family(metric: Metric) -> str:
    if metric.key in ("d1_psnr", "d2_psnr"):
        return "Geometry PSNR"
    if metric.unit != "dB" and metric.key not in {standard.key for standard in BUILT_IN}:
        return PERCEPTUAL
    names = {"views": "View metrics", "colour": "Colour metrics", "normals": "Point-to-plane metrics"}
    return next((name for need, name in names.items() if need in metric.needs), "Point-to-point metrics")


def wide_table(
    means: pd.DataFrame, measures: list[Measure], codecs: Collection[str] = (), title: str = "Measure"
) -> pd.DataFrame:
    """A row for each measure, or for each in each group, with a cell for each codec's mean and interval."""
    known, codecs = {measure.key: measure for measure in measures}, list(codecs) or list(means.codec.unique())
    labels = ["group", "clouds"] if "group" in means else ["clouds"]
    rows: dict[tuple, dict[str, str]] = {}
    for row in means.to_dict("records"):
        measure = known[row["measure"]]
        mean, low, high = (measure.printed(row[key]) for key in ("mean", "low", "high"))
        key = (measure.heading, *(row[label] for label in labels))
        texts = rows.setdefault(key, dict.fromkeys(codecs, cells.BLANK))
        texts[row["codec"]] = mean if pd.isna(row["low"]) else f"{mean} [{low}, {high}]"
    headings = [title, *map(str.capitalize, labels), *codecs]
    return pd.DataFrame([[*key, *texts.values()] for key, texts in rows.items()], columns=headings)
