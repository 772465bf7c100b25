import math

import bjontegaard
import numpy as np
import pytest

from pointjury.arena.bjontegaard import bd_quality, bd_rate

LOOSE = {"method": "pchip", "require_matching_points": False, "min_overlap": 0}


def curve(rng, points, noise=0.0):
    rates = np.sort(rng.uniform(0.5, 2, points).cumprod() * 0.01 * 3.0 ** np.arange(points))
    return rates, 40 + np.cumsum(rng.uniform(0.5, 6, points)) + rng.normal(0, noise, points)


@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_the_bjontegaard_library(seed):
    rng = np.random.default_rng(seed)
    curves = (*curve(rng, rng.integers(4, 8)), *curve(rng, rng.integers(3, 8)))
    assert bd_rate(*curves).value == pytest.approx(bjontegaard.bd_rate(*curves, **LOOSE), rel=1e-9)
    bumpy = (*curve(rng, 6, noise=4), *curve(rng, 5, noise=4))
    for pair in (curves, bumpy):
        assert bd_quality(*pair).value == pytest.approx(bjontegaard.bd_psnr(*pair, **LOOSE), abs=1e-9)


def test_half_the_rate_is_minus_fifty_percent_in_any_order():
    assert bd_rate([1, 2, 4], [30, 36, 42], [2, 0.5, 1], [42, 30, 36]) == pytest.approx((-50, 30, 42))
    assert bd_quality([1, 4], [30, 42], [2, 0.5], [42, 30]) == pytest.approx((6, 1, 2))


def test_lossless_repeated_and_beaten_points_do_not_count_towards_bd_rate():
    messy = [0.5, 1, 1, 1.5, 2, 9], [30, 36, 36, 20, 42, math.inf]
    assert bd_rate([1, 2, 4], [30, 36, 42], *messy).value == pytest.approx(-50)


def test_a_collapse_does_count_towards_bd_psnr():
    assert bd_quality([1, 2, 4], [30, 36, 42], [1, 2, 4], [30, 10, 42]).value < -10


@pytest.mark.parametrize("other", [([1, 2], [50, 60]), ([1], [33]), ([1, 2], [math.inf] * 2), ([], [])])
def test_without_a_shared_range_there_is_no_number(other):
    assert math.isnan(bd_rate([1, 2], [30, 36], *other).value)


def test_padded_rows_give_what_single_curves_give():
    rng = np.random.default_rng(0)
    pairs = [(*curve(rng, 5), *curve(rng, points)) for points in (2, 3, 4, 5)]
    padded = [
        [np.pad(pair[i], (0, 5 - len(pair[i])), constant_values=np.nan) for pair in pairs] for i in range(4)
    ]
    np.testing.assert_allclose(bd_rate(*padded).value, [bd_rate(*pair).value for pair in pairs])
