import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

from pointjury.clouds.cloud import Cloud
from pointjury.combination import Combination, Term
from pointjury.errors import PointjuryError
from pointjury.metrics.cache import MetricCache, pair_key
from pointjury.metrics.measure import Reference
from pointjury.metrics.measurement import Measurement, pool_frames
from pointjury.metrics.registry import BUILT_IN, declared_metrics, select_metrics

PLANE = Cloud(np.mgrid[:10, :10, :1].reshape(3, -1).T.astype(np.float32))
PAIR = pair_key("a", "b", peak=None, up="y", colour=True)


def test_only_new_and_changed_metrics_are_computed(tmp_path):
    cache, asked = MetricCache(tmp_path), []

    def compute(missing):
        asked.append([metric.key for metric in missing])
        return Reference(PLANE).measure(PLANE, metrics=missing)

    cd, d1, luma = select_metrics("cd,d1_psnr,y_psnr")
    assert cache.read(PAIR, [cd]) is None
    assert cache.measure(PAIR, [cd], compute) == {"points": 100, "peak": 15, "cd": 0}
    cache.measure(PAIR, [cd, d1, luma], compute)
    cache.measure(PAIR, [d1], compute)
    cache.measure(PAIR, [replace(cd, version=2), d1], compute)
    assert asked == [["cd"], ["d1_psnr", "y_psnr"], ["cd"]]
    stored = pickle.loads(pickle.dumps(MetricCache(tmp_path).read(PAIR, [d1, luma])))
    assert (stored["d1_psnr"], math.isnan(stored["y_psnr"])) == (math.inf, True)
    assert stored.explain() == ["No y_psnr: the reference has no colour."]
    assert cache.read(pair_key("a", "b", peak=7, up="y", colour=True), [d1]) is None

    (file,) = tmp_path.rglob("*.json")
    cache.keep_only([PAIR])
    file.write_bytes(file.read_bytes()[:20])
    assert cache.read(PAIR, [d1]) is None
    cache.keep_only([])
    assert not file.exists()


def test_choosing_metrics():
    assert select_metrics() == list(BUILT_IN)
    assert select_metrics("ALL") == declared_metrics()
    assert [m.key for m in select_metrics("D1-PSNR, cd,d1 psnr,view_ssim", views=False)] == ["d1_psnr", "cd"]
    with pytest.raises(PointjuryError, match=r"no metric 'd3'.*d1_psnr"):
        select_metrics(["d3"])


@pytest.mark.parametrize(
    ("decibels", "pooled"),
    [
        ([30, 50], 40),
        ([30, math.inf], 64.995),
        ([110, 130, math.inf], 370 / 3),
        ([math.inf, math.inf], math.inf),
        ([math.inf, math.nan], math.nan),
        ([30, math.nan], math.nan),
    ],
)
def test_frames_pool_as_the_mean_of_their_decibels(decibels, pooled):
    frames = [Measurement({"points": 10, "bpp": 1, "d1_psnr": value}) for value in decibels]
    assert pool_frames(frames) == pytest.approx({"points": 10, "d1_psnr": pooled}, nan_ok=True)


def test_a_fitted_metric_is_measured_and_measured_again_when_it_is_refitted(tmp_path):
    def save(metric, weight):
        path.write_text(
            Combination(terms=[Term(metric=metric, weight=weight)], intercept=1).model_dump_json()
        )
        return select_metrics(f"hd,{path}")

    path, raised = tmp_path / "fitted-metric.json", Cloud(PLANE.points + np.float32([0, 0, 2]))
    cache = MetricCache(tmp_path / "cache")
    for weight, expected in [(-2, -7), (3, 13)]:
        values = cache.measure(
            PAIR, save("CD", weight), lambda missing: Reference(PLANE).measure(raised, metrics=missing)
        )
        assert values["fitted"] == expected
    assert "no colour" in Reference(PLANE).measure(raised, metrics=save("pcqm", 1)).reasons["fitted"]
    with pytest.raises(PointjuryError, match="needs 'mine'"):
        save("mine", 1)
