"""Stored values of metrics, so that only what is new or has changed is computed.

A pair of clouds has one small file, which is replaced whole. So threads, and the workers of a cluster, can
share a cache without locks, and an interruption loses only the pairs under way.
"""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pointjury.files import fingerprint, replacing
from pointjury.metrics.measurement import Measurement
from pointjury.metrics.registry import Metric

PREPARATION = 1  # Raise it when reading or preparing clouds changes the values of every metric.


def pair_key(reference: str, decoded: str, *, peak: float | None, up: str, colour: bool) -> str:
    """The name of a pair in the cache, from digests of the two files' contents and the settings."""
    return fingerprint(reference, decoded, peak and float(peak), up, colour)


def metrics_stamp(metrics: Sequence[Metric]) -> str:
    """Changes when the choice of metrics, or the version of one, does."""
    return fingerprint([(metric.key, _version(metric)) for metric in metrics])


@dataclass(frozen=True)
class MetricCache:
    """Values by pair and metric, each with the metric's version. `folder` may be deleted at any time."""

    folder: Path

    def read(self, pair: str, metrics: Sequence[Metric]) -> Measurement | None:
        """`points`, `peak` and the metrics, or None unless all of them are stored."""
        stored = self._load(pair)
        return None if not stored["values"] or _missing(stored, metrics) else _chosen(stored, metrics)

    def measure(
        self, pair: str, metrics: Sequence[Metric], compute: Callable[[list[Metric]], Measurement]
    ) -> Measurement:
        """The same, where `compute` is called for the missing metrics, if any, and its result is stored.

        `compute` should use a Reference with views: leave view metrics out of `metrics` to do without them.
        """
        stored = self._load(pair)
        missing = _missing(stored, metrics)
        if missing or not stored["values"]:
            new = compute(missing)
            stored["values"] |= {key: value for key, value in new.items() if key != "bpp"}
            stored["misplaced"] = new.misplaced
            for metric in missing:
                stored["versions"][metric.key] = _version(metric)
                stored["reasons"][metric.key] = new.reasons.get(metric.key)
            with replacing(self._path(pair)) as partial:
                partial.write_text(json.dumps(stored), encoding="utf-8")
        return _chosen(stored, metrics)

    def keep_only(self, pairs: Collection[str]) -> None:
        """Delete what is stored for every other pair."""
        for path in set(self.folder.glob("*/*.json")).difference(map(self._path, pairs)):
            path.unlink()

    def _path(self, pair: str) -> Path:
        return self.folder / pair[:2] / f"{pair[2:32]}.json"

    def _load(self, pair: str) -> dict[str, Any]:
        try:
            return dict(json.loads(self._path(pair).read_bytes()))
        except (FileNotFoundError, ValueError):  # A damaged file only costs time.
            return {"values": {}, "versions": {}, "reasons": {}}


def _version(metric: Metric) -> str:
    return f"{PREPARATION}.{metric.version} {metric.package}".strip()


def _missing(stored: dict[str, Any], metrics: Sequence[Metric]) -> list[Metric]:
    """Those that are not stored, or were computed by another version."""
    return [metric for metric in metrics if stored["versions"].get(metric.key) != _version(metric)]


def _chosen(stored: dict[str, Any], metrics: Sequence[Metric]) -> Measurement:
    keys = [metric.key for metric in metrics]
    return Measurement(
        {key: stored["values"][key] for key in ("points", "peak", *keys)},
        {key: stored["reasons"][key] for key in keys if stored["reasons"][key]},
        stored.get("misplaced", ""),
    )
