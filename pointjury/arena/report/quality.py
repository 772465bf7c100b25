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
from pointjury.metrics.registry import BUILT_IN, Metric
from pointjury.report import cells
from pointjury.report.document import Report, Section

COSTS = [
    Measure("encode_seconds", "Encoding", "s", False, True),
    Measure("decode_seconds", "Decoding", "s", False, True),
    Measure("encode_memory_mb", "Encoder's memory", "MB", False),
    Measure("decode_memory_mb", "Decoder's memory", "MB", False),
]
HEADLINE = (
    "d1_psnr",
    "d2_psnr",
    "cd_psnr",
    "y_psnr",
    "pcqm",
    "pointssim",
    "graphsim",
    "view_psnr",
    "view_ssim",
)
DISTANCES = ("acd_ref_dec", "acd_dec_ref", "cd", "cd_psnr", "hd")  # Each has a point-to-plane twin.
PERCEPTUAL = "Perceptual metrics"
REAL_TIME = 1 / 30  # Seconds for a frame.
MOST_GROUPS_DRAWN = 12


class Comparison:
    """Clouds that are all coloured, or all not: rates with and without colour do not belong in one mean."""

    def __init__(
        self,
        done: pd.DataFrame,
        metrics: list[Metric],
        styles: Styles,
        label: str,
        bpp: float,
        tolerance: float,
    ) -> None:
        self.done, self.styles, self.label, self.bpp = done, styles, label, bpp
        self.curves = Curves(done, list(styles))
        self.at_rate = partial(self.curves.at_rate, bpp=bpp, tolerance=tolerance)
        self.groups = done.groupby("source").group.first().replace("", None).fillna("(no group)")
        self.findings: list[str] = []
        self.warnings: list[str] = []
        self.families: dict[str, list[Measure]] = {"Geometry PSNR": []}
        for metric in metrics:
            if done[metric.key].notna().any():
                log = metric.unit == "units²" or metric.key.startswith(("vqoe", "pcqm"))
                measure = Measure(metric.key, metric.label, metric.unit, metric.higher_is_better, log)
                self.families.setdefault(_family(metric), []).append(measure)
        self.measures = [measure for family in self.families.values() for measure in family]
        self.perceptual = self.families.get(PERCEPTUAL, []) + self.families.get("View metrics", [])
        self.positive = [measure.key for measure in self.measures + COSTS if measure.log or measure in COSTS]

    def write_quality(self, report: Report) -> None:
        finished = common_rates(self.done)
        shared = finished_clouds(finished, list(self.styles))
        self._tell_left_out(
            "The curves", shared.codecs, len(shared.sources), "failed, collapsed or unfinished jobs"
        )
        curves = mean_curves(finished, shared, [measure.key for measure in self.measures + COSTS])
        report.data[self.name("curves")] = curves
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

        self._curves(self.section(report, "Rate and distortion"), curves, len(shared.sources))
        if len(means):
            self._at_rate(self.section(report, f"Quality at {self.bpp:g} bpp"), means, tables)
        self._results = curves, means, tables

    def section(self, report: Report, title: str) -> Section:
        return report.section(f"{title}, {self.label}" if self.label else title)

    def name(self, stem: str) -> str:
        return f"{stem}-{self.label.replace(' ', '-')}" if self.label else stem

    def say(self, sentences: list[str], text: str) -> None:
        sentences.append(f"{self.label.capitalize()}: {text[0].lower()}{text[1:]}" if self.label else text)

    def _tell_left_out(self, what: str, codecs: list[str], clouds: int, cause: str) -> None:
        absent = [codec for codec in self.styles if codec not in codecs]
        if absent:
            self.say(self.warnings, f"{what} leave out {cells.listed(absent)}: too many clouds have {cause}.")
        if codecs and (lost := len(self.curves.sources) - clouds):
            self.say(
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
            f"The intervals are in {self.name('curves')}.csv."
        )
        for family, measures in self.families.items():
            caption = f"{family} over the rate. Means of {cells.counted(clouds, 'cloud')}."
            name = self.name(f"curves-{family}")
            section.figure(name, caption, partial(figures.curve_figure, curves, measures, self.styles))

    def _at_rate(self, section: Section, means: pd.DataFrame, tables: dict[str, pd.DataFrame]) -> None:
        section.paragraph(
            "Each cloud's value is interpolated between its two nearest rates, and never extrapolated. "
            "A cloud that one codec reproduced exactly is left out of that PSNR's mean for all codecs."
        )
        where = f"at {self.bpp:g} bits per point"
        headline = [measure for measure in self.measures if measure.key in HEADLINE]
        draw = partial(figures.interval_figure, means, headline, self.styles)
        section.figure(
            self.name("at-rate"), f"Mean quality {where}. Bars are 95% t intervals over clouds.", draw
        )
        self._means_table(section, "at-rate", f"Every metric {where}", means, self.measures)
        self._lead(finite_rows(tables["d1_psnr"]))
        known = {measure.key: measure for measure in self.measures}
        caption = (
            f"Point-to-point distances (filled) beside point-to-plane ones (open) {where}. Bars are 95% t "
            "intervals over clouds."
        )
        draw = partial(
            figures.twin_figure, means, [known[key] for key in DISTANCES if key in known], self.styles
        )
        section.figure(self.name("point-and-plane"), caption, draw)
        if self.groups.nunique() > 1:
            self._by_group(section, "groups", f"D1 PSNR in dB {where}, by group.", headline[:1], tables)
        if views := self.families.get("View metrics"):
            self._by_group(
                section, "groups-views", f"Quality of the six views {where}, by group.", views, tables
            )

    def _by_group(
        self,
        section: Section,
        name: str,
        caption: str,
        measures: list[Measure],
        tables: dict[str, pd.DataFrame],
        mark: float | None = None,
    ) -> None:
        """A figure and a table of each codec's mean within each group of clouds."""
        groups = self.groups if self.groups.nunique() > 1 else self.groups.replace("(no group)", "all clouds")
        means = pd.concat(
            means_over_same_clouds(part).assign(group=group, measure=measure.key)
            for measure in measures
            for group, part in tables[measure.key].groupby(groups)
        )
        if means.empty:
            return
        caption += " Intervals are 95% t intervals over clouds."
        if groups.nunique() <= MOST_GROUPS_DRAWN:
            section.figure(
                self.name(name), caption, partial(figures.group_figure, means, measures, self.styles, mark)
            )
        codecs, parts = list(means.codec.unique()), []
        for measure in measures:
            own = means[means.measure == measure.key]
            printers = dict.fromkeys(own.group, measure.printer)
            parts.append(
                wide_table(own, "group", str, printers.__getitem__, codecs).assign(Measure=measure.heading)
            )
        shown = pd.concat(parts).rename(columns={"": "Group"})[["Measure", "Group", "Clouds", *codecs]]
        section.table(self.name(name), caption, means, shown, folded=True)

    def _lead(self, d1: pd.DataFrame) -> None:
        if d1.empty or d1.shape[1] < 2:
            return
        best, second = d1.mean().nlargest(2).index
        lead, low, high, clouds = mean_interval((d1[best] - d1[second]).to_numpy())
        sure = f", paired 95% interval {cells.interval(low, high)}" if clouds > 1 else ""
        doubt = " These clouds do not settle which is better." if not low > 0 else ""
        self.say(
            self.findings,
            f"At {self.bpp:g} bpp, {best} has the highest mean D1 PSNR, {d1[best].mean():.2f} dB. That is "
            f"{lead:.2f} dB above {second} ({cells.counted(clouds, 'cloud')}{sure}).{doubt}",
        )

    def _means_table(
        self, section: Section, name: str, caption: str, means: pd.DataFrame, measures: list[Measure]
    ) -> None:
        known = {measure.key: measure for measure in measures}
        chosen = means[means.measure.isin(known)]

        shown = wide_table(chosen, "measure", lambda key: known[key].heading, lambda key: known[key].printer)
        shown = shown.rename(columns={"": "Measure"})
        frame = chosen.assign(bpp=self.bpp)[["measure", "codec", "bpp", "mean", "low", "high", "clouds"]]
        section.table(self.name(name), f"{caption}: means, with 95% t intervals over clouds.", frame, shown)

    def write_costs(self, report: Report) -> None:
        section, (curves, means, tables) = self.section(report, "Time and memory"), self._results
        section.paragraph(
            "Times are by the clock, for the one encode that was kept. A command's include its start and "
            "its files. A Python codec's do not, and its memory includes the interpreter. "
            "A sequence's times are those of one frame."
        )
        if len(curves):
            draw = partial(figures.curve_figure, curves, COSTS[:2], self.styles)
            section.figure(self.name("times"), "Mean running times over the rate.", draw)
        if len(means):
            caption = f"Running times at {self.bpp:g} bits per point, by group. The dashed line is 33 ms."
            self._by_group(section, "groups-times", caption, COSTS[:2], tables, REAL_TIME)
            self._means_table(
                section, "costs", f"Time and peak memory at {self.bpp:g} bits per point", means, COSTS
            )


def _family(metric: Metric) -> str:
    if metric.key in ("d1_psnr", "d2_psnr"):
        return "Geometry PSNR"
    if metric.unit != "dB" and metric.key not in {standard.key for standard in BUILT_IN}:
        return PERCEPTUAL
    names = {"views": "View metrics", "colour": "Colour metrics", "normals": "Point-to-plane metrics"}
    return next((name for need, name in names.items() if need in metric.needs), "Point-to-point metrics")


def wide_table(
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
