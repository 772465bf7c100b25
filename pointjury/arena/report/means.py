"""The numbers that compare codecs. Every mean is over the same clouds for each codec in it."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pointjury.analysis.scores.intervals import t_quantile
from pointjury.arena.bjontegaard import bd_quality, bd_rate
from pointjury.arena.report.figures import Measure

Floats = NDArray[np.float64]
STATISTICS = ["mean", "low", "high", "clouds"]
BD_COLUMNS = ["bd_rate", "quality_low", "quality_high", "bd_psnr", "bpp_low", "bpp_high"]


def same_clouds(table: pd.DataFrame) -> pd.DataFrame:
    """A table of clouds (rows) by codecs (columns), without the clouds that lack a value for some codec.

    A codec is left out instead, if keeping it would cost the others more than half of their clouds.
    """
    counts = table.count().to_dict()
    codecs = [codec for codec in table if counts[codec]]
    while len(codecs) > 1 and 2 * len(table[codecs].dropna()) < max(counts.values()):
        codecs.remove(min(reversed(codecs), key=counts.__getitem__))
    return table[codecs].dropna() if codecs else table.iloc[:0, :0]


def mean_interval(values: Floats) -> tuple[float, float, float, int]:
    """The mean over clouds with its 95% t interval. One lossless PSNR makes it infinite."""
    count = len(values)
    mean = float(np.mean(values)) if count else np.nan
    if count < 2 or not np.isfinite(mean):
        return mean, np.nan, np.nan, count
    half = float(t_quantile(count - 1) * np.std(values, ddof=1) / np.sqrt(count))
    return mean, mean - half, mean + half, count


def comparable_jobs(done: pd.DataFrame, codecs: list[str]) -> pd.DataFrame:
    """Those of the clouds with a result at every rate of each codec.

    A rate that worked on under half as many clouds as its codec's best rate is left out first.
    """
    clouds = done.groupby("condition").source.transform("size")
    done = done[2 * clouds >= clouds.groupby(done.codec).transform("max")]
    rates = done.groupby("codec").condition.nunique().reindex(codecs)
    counts = done.groupby(["source", "codec"]).size().unstack().reindex(columns=codecs)
    finished = same_clouds(counts.where(counts == rates))
    return done[done.source.isin(finished.index) & done.codec.isin(finished.columns)]


def mean_curves(chosen: pd.DataFrame, codecs: list[str], keys: Sequence[str]) -> pd.DataFrame:
    """For each codec, condition and measure of `comparable_jobs`: the mean rate, and a mean and interval."""
    rows = [
        (codec, condition, key, jobs.bpp.mean(), *mean_interval(jobs[key].to_numpy()))
        for codec in codecs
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
        jobs = done.sort_values("bpp", kind="stable")
        jobs["row"] = self.sources.get_indexer(pd.Index(jobs.source))
        jobs["column"] = jobs.groupby(["codec", "source"]).cumcount()
        self._jobs = {codec: jobs[jobs.codec == codec] for codec in codecs}

    def values(self, codec: str, key: str) -> Floats:
        jobs = self._jobs[codec]
        padded = np.full((len(self.sources), jobs.column.to_numpy().max(initial=0) + 1), np.nan)
        padded[jobs.row.to_numpy(), jobs.column.to_numpy()] = jobs[key].to_numpy(float)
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

    def bjontegaard(self, measures: Sequence[Measure], anchor: str) -> pd.DataFrame:
        """A row for each measure, codec and cloud: BD-rate and BD-PSNR, and the ranges that they cover."""
        frames, names = [], ["source", "codec", "measure", *BD_COLUMNS]
        for measure, codec in product(measures, [codec for codec in self.codecs if codec != anchor]):
            key, sign = measure.key, 1 if measure.higher_is_better else -1
            base, own = (
                (self.values(name, "bpp"), sign * self.values(name, key)) for name in (anchor, codec)
            )
            rate, quality = bd_rate(*base, *own), bd_quality(*base, *own)
            low, high = np.sort([sign * rate.low, sign * rate.high], axis=0)
            gain = quality.value if measure.unit == "dB" else np.nan
            values = [self.sources, codec, key, rate.value, low, high, gain, quality.low, quality.high]
            frames.append(pd.DataFrame(dict(zip(names, values, strict=True))))
        return pd.concat(frames, ignore_index=True)


def finite_rows(table: pd.DataFrame) -> pd.DataFrame:
    return table[np.isfinite(table.to_numpy(float)).all(axis=1)]


def means_over_same_clouds(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each codec of `table` (clouds by codecs), over the clouds with a finite value for all."""
    shared = same_clouds(table)
    finite = finite_rows(shared)
    usable = finite if len(finite) else shared
    rows = [(codec, *mean_interval(usable[codec].to_numpy())) for codec in usable]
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
