import math

import numpy as np
import pytest

from pointjury.clouds.cloud import Cloud
from pointjury.metrics.measure import Reference
from pointjury.metrics.measurement import NotApplicable
from pointjury.metrics.standard.views import view_errors
from tests.clouds.shapes import awkward_points


def pictures():
    random = np.random.default_rng(0)
    first, second = np.full((2, 3, 40, 48, 3), 128, np.uint8)
    first[:, :25, 10:] = random.integers(0, 256, (3, 25, 38, 3))
    second[:, :30, 14:] = np.clip(first[:, :30, 14:] + random.normal(0, 20, (3, 30, 34, 3)), 0, 255)
    return first, second


def test_both_equal_scikit_image_over_the_covered_pixels():
    first, second = pictures()
    covered = ((first != 128) | (second != 128)).any(axis=3)
    options = {"gaussian_weights": True, "use_sample_covariance": False, "data_range": 255, "full": True}
    lumas = zip(first @ [0.2126, 0.7152, 0.0722], second @ [0.2126, 0.7152, 0.0722], strict=True)
    oracle = pytest.importorskip("skimage.metrics", reason="scikit-image has no wheel for this Python")
    maps = np.array([oracle.structural_similarity(a, b, **options)[1] for a, b in lumas])
    expected = oracle.mean_squared_error(first[covered], second[covered]), maps[covered].mean()
    assert view_errors(first, second) == pytest.approx(expected, rel=1e-9)


def test_more_background_changes_nothing():
    def framed(margin):
        return [
            np.pad(p, [(0, 0), (margin,) * 2, (margin,) * 2, (0, 0)], constant_values=128) for p in pictures()
        ]

    assert view_errors(*framed(60)) == pytest.approx(view_errors(*framed(6)), rel=1e-12)


def test_blank_pictures_have_no_value():
    blank = np.full((6, 8, 8, 3), 128, np.uint8)
    with pytest.raises(NotApplicable, match="background"):
        view_errors(blank, blank)


def test_a_colour_shift_gives_its_own_psnr_however_small_the_object():
    points = awkward_points("sphere", 2000, 0) * np.float32([1, 0.1, 0.1])
    dark, light = (Cloud(points, np.full((2000, 3), level, np.uint8)) for level in (40, 50))
    # The pixels of the outline are part background, and so differ by less.
    assert 0 < Reference(dark).measure(light)["view_psnr"] - 20 * math.log10(255 / 10) < 0.2


def test_more_noise_looks_worse_and_colour_on_one_side_is_ignored():
    points = awkward_points("sphere", 20_000, 0)
    noise = np.random.default_rng(1).normal(size=points.shape)
    reference = Reference(Cloud(points, np.zeros(points.shape, np.uint8)))
    same, slight, strong = (reference.measure(Cloud(points + size * noise)) for size in (0, 0.05, 1))
    for key in ("view_psnr", "view_ssim"):
        assert same[key] > slight[key] > strong[key]
    assert same["view_ssim"] == pytest.approx(1)
