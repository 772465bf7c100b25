"""The numbers that compare codecs. Every mean is over the same clouds for each codec in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pointjury.analysis.scores.intervals import t_quantile
from pointjury.arena.bjontegaard import bd_quality, bd_rate
from pointjury.arena.report.figures import Measure

Floats = NDArray[np.float64]
STATISTICS = ["mean", "low", "high", "clouds"]


@dataclass(frozen=True)
class CommonClouds:
    """The clouds on which `codecs` can be compared."""

    codecs: list[str]
    sources: pd.Index


def same_clouds(has: pd.DataFrame) -> CommonClouds:
    """Given whether each cloud (row) has a result for each codec (column), the clouds that have them all.

    A codec is left out if keeping it would cost the others more than half of their clouds.
    """
    counts = has.sum().to_dict()
    codecs = [codec for codec in has if counts[codec]]
    while len(codecs) > 1 and 2 * has[codecs].all(axis=1).sum() < max(counts.values()):
        codecs.remove(min(reversed(codecs), key=lambda codec: counts[codec]))
    return CommonClouds([str(codec) for codec in codecs], has.index[has[codecs].all(axis=1) & bool(codecs)])


def mean_interval(values: Floats) -> tuple[float, float, float, int]:
    """The mean over clouds with its 95% t interval. One lossless PSNR makes it infinite."""
    count = len(values)
    mean = float(np.mean(values)) if count else np.nan
    if count < 2 or not np.isfinite(mean):
        return mean, np.nan, np.nan, count
    half = float(t_quantile(count - 1) * np.std(values, ddof=1) / np.sqrt(count))
    return mean, mean - half, mean + half, count


def common_rates(done: pd.DataFrame) -> pd.DataFrame:
    """The jobs, without a rate that worked on under half as many clouds as its codec's best rate."""
    clouds = done.groupby("condition").source.transform("size")
    return done[2 * clouds >= clouds.groupby(done.codec).transform("max")]


def finished_clouds(done: pd.DataFrame, codecs: list[str]) -> CommonClouds:
    """The clouds with a result at every rate of each codec."""
    rates = done.groupby("codec").condition.nunique().reindex(codecs)
    counts = done.groupby(["source", "codec"]).size().unstack().reindex(columns=codecs)
    return same_clouds(counts == rates)


def mean_curves(done: pd.DataFrame, shared: CommonClouds, keys: Sequence[str]) -> pd.DataFrame:
    """A row for each codec, condition and measure: the mean rate, and the measure's mean and interval."""
    chosen = done[done.source.isin(shared.sources) & done.codec.isin(shared.codecs)]
    rows = [
        (codec, condition, key, jobs.bpp.mean(), *mean_interval(jobs[key].to_numpy()))
        for codec in shared.codecs
        for condition, jobs in chosen[chosen.codec == codec].groupby("condition")
        for key in keys
    ]
    frame = pd.DataFrame(rows, columns=["codec", "condition", "measure", "bpp", *STATISTICS])
    return frame.sort_values("bpp", kind="stable")


class Curves:
    """Each cloud's curve under each codec, as arrays (clouds, points) in order of rate, padded with NaN."""

    def __init__(self, done: pd.DataFrame, codecs: Sequence[str]) -> None:
        self.codecs = list(codecs)
        self.sources = pd.Index(done.source.unique(), name="source").sort_values()
        ordered = done.sort_values("bpp", kind="stable")
        self._jobs = {codec: ordered[ordered.codec == codec] for codec in codecs}
        self._cells = {
            codec: (
                self.sources.get_indexer(pd.Index(jobs.source)),
                jobs.groupby("source").cumcount().to_numpy(),
            )
            for codec, jobs in self._jobs.items()
        }

    def values(self, codec: str, key: str) -> Floats:
        rows, columns = self._cells[codec]
        padded = np.full((len(self.sources), columns.max(initial=0) + 1), np.nan)
        padded[rows, columns] = self._jobs[codec][key].to_numpy(float)
        return padded

    def at_rate(self, key: str, bpp: float, tolerance: float, *, log: bool = False) -> pd.DataFrame:
        """Each cloud's value (rows) under each codec (columns), straight between the rates on either side.

        The line is drawn over log rate, and with `log` through log values, which suits distances. Nothing
        is extrapolated, but the end of a curve stands for a rate within `tolerance` of it.
        """
        table, rows = {}, np.arange(len(self.sources))
        for codec in self.codecs:
            rates, values = self.values(codec, "bpp"), self.values(codec, key)
            cheaper, last = (rates <= bpp).sum(axis=1), np.maximum(np.isfinite(rates).sum(axis=1) - 1, 0)
            below, above = np.maximum(cheaper - 1, 0), np.minimum(cheaper, last)
            x0, x1, y0, y1 = rates[rows, below], rates[rows, above], values[rows, below], values[rows, above]
            with np.errstate(all="ignore"):
                share = np.log(bpp / x0) / np.log(x1 / x0)
                between = np.where(log & (y0 > 0) & (y1 > 0), y0 * (y1 / y0) ** share, y0 + share * (y1 - y0))
            near0, near1 = (np.abs(x / bpp - 1) <= tolerance for x in (x0, x1))
            nearest = np.where(near0, y0, np.where(near1, y1, np.nan))
            table[codec] = np.where((above > below) & np.isfinite(between), between, nearest)
        return pd.DataFrame(table, self.sources)

    def bjontegaard(self, measure: Measure, anchor: str) -> pd.DataFrame:
        """A row for each cloud and codec: BD-rate and BD-PSNR, with the ranges over which they were taken."""
        key, sign = measure.key, 1 if measure.higher_is_better else -1
        base, frames = (self.values(anchor, "bpp"), sign * self.values(anchor, key)), []
        for codec in self.codecs:
            if codec != anchor:
                own = (self.values(codec, "bpp"), sign * self.values(codec, key))
                names = ["bd_rate", "quality_low", "quality_high", "bd_psnr", "bpp_low", "bpp_high"]
                numbers = dict(zip(names, [*bd_rate(*base, *own), *bd_quality(*base, *own)], strict=True))
                ends = np.sort([sign * numbers["quality_low"], sign * numbers["quality_high"]], axis=0)
                numbers |= {"quality_low": ends[0], "quality_high": ends[1]}
                if measure.unit != "dB":
                    numbers["bd_psnr"] = np.nan
                frames.append(
                    pd.DataFrame({"source": self.sources, "codec": codec, "measure": key, **numbers})
                )
        return pd.concat(frames, ignore_index=True)


def finite_rows(table: pd.DataFrame) -> pd.DataFrame:
    return table.replace([np.inf, -np.inf], np.nan).dropna()


def means_over_same_clouds(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each codec of `table` (clouds by codecs), over the clouds with a finite value for all."""
    shared = same_clouds(table.notna())
    usable = table.loc[shared.sources, shared.codecs]
    finite = finite_rows(usable)
    usable = finite if len(finite) else usable
    rows = [(codec, *mean_interval(usable[codec].to_numpy())) for codec in shared.codecs]
    return pd.DataFrame(rows, columns=["codec", *STATISTICS])


def rate_control(done: pd.DataFrame) -> pd.DataFrame:
    """For each codec and target, how near the search came."""
    aimed = done[done.target_bpp.notna()].assign(size=lambda jobs: jobs.miss.abs())
    return aimed.groupby(["codec", "target_bpp"], as_index=False).agg(
        clouds=("bpp", "size"),
        on_target=("on_target", "sum"),
        mean_bpp=("bpp", "mean"),
        mean_miss=("size", "mean"),
        worst_miss=("miss", lambda misses: misses[misses.abs().idxmax()]),
        mean_encodes=("encodes", "mean"),
        most_encodes=("encodes", "max"),
    )
