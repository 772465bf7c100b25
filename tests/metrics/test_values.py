import json
import math
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.pc_error import LINES, disagreements, pc_error_command, pc_error_values
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import read_cloud
from pointjury.clouds.write import write_ply
from pointjury.errors import PointjuryError
from pointjury.metrics.measure import Reference, measure_rows
from pointjury.metrics.pair import Pair
from pointjury.metrics.peaks import differing_peaks
from pointjury.metrics.registry import BUILT_IN
from pointjury.metrics.standard import geometry
from tests.clouds.shapes import KINDS, awkward_points
from tests.metrics.oracles import brute_force

UTM = np.array([665_187.0, 5_648_349.0, 241.0])


def dressed(kind, count, seed):
    points, random = awkward_points(kind, count, seed), np.random.default_rng(seed + 1000)
    normals = random.normal(size=points.shape).astype(np.float32)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return Cloud(points, random.integers(0, 256, points.shape, np.uint8), normals)


def measure(reference, decoded, **options):
    return Reference(reference, views=False, **options).measure(decoded)


def same(values, tolerance=1e-9):
    return pytest.approx(values, rel=tolerance, nan_ok=True)


@pytest.mark.parametrize("source", ["loot", "guanyin", "chair", "bunny"])
def test_the_real_study_equals_pc_errors_stored_values(data, real_study, source):
    stored = [
        row for row in json.loads((data / "pc_error-0.14.2.json").read_text()) if row["source"] == source
    ]
    decoded = [real_study / row["condition"] / f"{source}.ply" for row in stored]
    rows = measure_rows(real_study / "reference" / f"{source}.ply", decoded, views=False)
    assert len(rows) == 4
    for ours, theirs in zip(rows, stored, strict=True):
        assert not disagreements(ours, {key: theirs[key] for key in LINES if theirs.get(key) is not None})
        assert ours["peak"] == theirs["peak"]


@pytest.mark.skipif(not shutil.which("pc_error"), reason="pc_error is not on the PATH")
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in ("single", "tiny")])
def test_awkward_clouds_equal_pc_error_itself(tmp_path, kind):
    reference, decoded = dressed(kind, 2000, 1), dressed(kind, 900, 2)
    paths = tmp_path / "a.ply", tmp_path / "b.ply"
    write_ply(paths[0], reference)
    write_ply(paths[1], Cloud(decoded.points, decoded.colours), ascii=True)
    theirs = pc_error_values(subprocess.check_output(pc_error_command("pc_error", *paths, 63), text=True))
    assert theirs.keys() == LINES.keys()
    assert not disagreements(measure_rows(paths[0], paths[1:], peak=63, views=False)[0], theirs)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=12)
@given(
    st.integers(1, 120), st.integers(1, 120), st.integers(0, 99), st.sampled_from([None, "grid", "single"])
)
def test_small_clouds_equal_brute_force(kind, count, other_count, seed, other_kind):
    reference, decoded = dressed(kind, count, seed), dressed(other_kind or kind, other_count, seed + 1)
    expected, ours = brute_force(reference, decoded, 63), measure(reference, decoded, peak=63)
    assert {key: ours[key] for key in expected} == same(expected, 1e-4)


def test_twenty_four_equally_near_points_all_count():
    cube = np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1).T
    shell = replace(dressed("random", 24, 0), points=cube[(cube**2).sum(axis=1) == 5].astype(np.float32))
    centre = replace(dressed("single", 1, 0), points=np.zeros((1, 3), np.float32))
    expected, ours = brute_force(shell, centre, 7), measure(shell, centre, peak=7)
    assert {key: ours[key] for key in expected} == same(expected, 1e-5)


def test_a_plane_moved_along_and_across_itself():
    plane = np.mgrid[:30, :30, :1].reshape(3, -1).T
    values = measure(Cloud(plane), Cloud(plane + np.array([0.25, 0, 2])))
    assert (values["cd"], values["hd"], values["cd_p2pl"], values["peak"]) == (4.0625, 4.0625, 4, 31)
    assert values["cd_psnr"] == same(10 * math.log10(2 * 29**2 / 4.0625))
    assert values["d2_psnr"] == same(10 * math.log10(3 * 31**2 / 4))


def test_a_lossless_copy_has_no_error():
    cloud = dressed("random", 500, 0)
    values = Reference(cloud).measure(cloud, bits=1000)
    assert (values["points"], values["bpp"], values["view_ssim"]) == (500, 2, 1)
    assert all(values[m.key] == (math.inf if m.unit == "dB" else 0) for m in BUILT_IN if m.key != "view_ssim")


@pytest.mark.parametrize("stray", [False, True])
def test_millimetre_errors_survive_map_coordinates(stray):
    points = awkward_points("random", 1000, 0).astype(float) + UTM
    points[0] *= not stray
    values = measure(Cloud(points), Cloud(points + np.array([0, 0.001, 0])))
    assert values["cd"] == same(1e-6, 1e-5)


@pytest.mark.parametrize("kind", ["grid", "sphere"])
def test_moving_both_clouds_far_away_changes_nothing(kind):
    clouds = dressed(kind, 400, 0), dressed(kind, 200, 1)
    far = [replace(cloud, points=cloud.points + UTM) for cloud in clouds]
    assert measure(*far) == same(measure(*clouds), 1e-5)


@pytest.mark.parametrize(
    ("corners", "peak"),
    [
        ([[0, 0, 0], [1023, 5, 5]], 1023),
        ([[300, 400, 500], [310, 600, 510]], 1023),
        ([[0, 0, 0], [1024, 5, 5]], 2047),
        ([[-512, 0, 0], [511, 5, 5]], 1023),
        ([[0, 0, 0], [0, 0, 0]], 1),
        ([[0.5, 1, 1], [3, 2, 11]], 10),
    ],
)
def test_the_default_peak(corners, peak):
    assert Reference(Cloud(np.array(corners, np.float32))).peak == peak


@pytest.mark.parametrize("kind", ["grid", "sphere", "plane"])
def test_neither_the_signs_of_estimated_normals_nor_point_order_matter(monkeypatch, kind):
    reference, decoded = awkward_points(kind, 900, 0), awkward_points(kind, 100, 1) + np.float32(0.5)
    expected, random, estimate = (
        measure(Cloud(reference), Cloud(decoded)),
        np.random.default_rng(0),
        geometry.tree_normals,
    )
    signs = np.array([-1, 1], np.float32)
    monkeypatch.setattr(
        geometry, "tree_normals", lambda t: estimate(t) * random.choice(signs, (len(t.points), 1))
    )
    assert measure(Cloud(random.permutation(reference)), Cloud(random.permutation(decoded))) == same(
        expected, 0
    )


def test_useless_normals_are_estimated_and_long_ones_rescaled():
    points, decoded = awkward_points("sphere", 3000, 0), Cloud(awkward_points("sphere", 500, 1) * 1.1)
    estimated, true = measure(Cloud(points), decoded), measure(Cloud(points, None, points / 20), decoded)
    assert estimated["d2_psnr"] == pytest.approx(true["d2_psnr"], abs=0.05)
    assert measure(Cloud(points, None, points * 0), decoded) == same(estimated)
    assert measure(Cloud(points, None, points), decoded) == same(true, 1e-5)
    patchy = np.where(np.arange(3000)[:, None] % 10, points / 20, np.nan)
    assert measure(Cloud(points, None, patchy), decoded) == same(true, 1e-2)


def test_a_change_of_colour_alone_moves_vqoe():
    points = awkward_points("random", 100, 0)
    dark, light = (Cloud(points, np.full((100, 3), level, np.uint8)) for level in (50, 101))
    values = measure(dark, light)
    assert (values["cd"], values["u_psnr"], values["y_psnr"]) == (0, math.inf, same(20 * math.log10(5)))
    assert (values["luma_hist"], values["vqoe"]) == same((math.sqrt(2), 0.3403 * math.sqrt(2)))


def in_unit(cloud, factor, shift=0.0):
    return replace(cloud, points=(cloud.points.astype(float) * factor + shift).astype(np.float32))


@pytest.mark.parametrize(
    ("factor", "shift"), [(1e-4, 0), (1 / 1023, -0.3), (10, 0), (1234.5, 0), (2**-20, 0)]
)
@pytest.mark.parametrize("kind", ["grid", "plane", "sphere"])
def test_no_value_depends_on_the_unit(kind, factor, shift):
    reference, decoded = dressed(kind, 400, 0), dressed(kind, 100, 1)
    decoded = replace(decoded, points=decoded.points + np.float32([0.5, 0, 1]))
    expected = measure(reference, decoded)
    ours = measure(in_unit(reference, factor, shift), in_unit(decoded, factor, shift))
    powers = {"peak": 1} | {metric.key: 2 for metric in BUILT_IN if metric.unit == "units²"}
    assert {key: value / factor ** powers.get(key, 0) for key, value in ours.items()} == same(expected, 1e-4)


@pytest.mark.parametrize(("condition", "factor"), [("gpcc-trisoup", 1e-4), ("gpcc-octree-high", 37.3)])
def test_real_clouds_in_another_unit_keep_pc_errors_values(real_study, condition, factor):
    clouds = [read_cloud(real_study / name / "guanyin.ply") for name in ("reference", condition)]
    expected, ours = measure(*clouds), measure(*(in_unit(cloud, factor) for cloud in clouds))
    assert all(ours[m.key] == same(expected[m.key], 1e-6) for m in BUILT_IN if m.unit == "dB")


def test_a_dense_small_sphere_against_itself_is_lossless():
    sphere = in_unit(dressed("sphere", 20_000, 0), 1 / 2000)
    values = measure(sphere, sphere)
    assert [values[key] for key in ("d2_psnr", "y_psnr")] == [math.inf] * 2


def test_added_metrics_see_the_clouds_own_unit():
    plane = Cloud(np.mgrid[:10, :10, :1].reshape(3, -1).T)
    pair = Pair(Reference(in_unit(plane, 0.01)), in_unit(plane, 0.01, np.array([0, 0, 0.02])))
    assert (pair.ties[0].squared.max(), pair.surfaces[1].tree.points.max()) == same((4e-4, 0.09), 1e-5)


def test_peaks_that_differ_are_reported():
    assert differing_peaks({"a": 1023, "b": 1022.9}) is None
    assert "511 for b to 1023 for a, which moves D1 and D2 by 6.0 dB" in differing_peaks(
        {"a": 1023, "b": 511}
    )


def test_without_colour_on_both_sides_colour_metrics_are_undefined():
    coloured = dressed("random", 100, 0)
    for pair in [(coloured, Cloud(coloured.points + 1)), (Cloud(coloured.points + 1), coloured)]:
        undefined = {key for key, value in Reference(pair[0]).measure(pair[1]).items() if math.isnan(value)}
        assert undefined == {"bpp", "y_psnr", "u_psnr", "v_psnr", "luma_hist", "vqoe", "vqoe_p2pl"}


def test_threads_can_share_a_reference():
    cloud, decoded = dressed("sphere", 3000, 0), [dressed("sphere", 1000, seed) for seed in range(1, 7)]
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(Reference(cloud, views=False).measure, decoded))
    assert together == [same(measure(cloud, one), 0) for one in decoded]


@pytest.mark.parametrize(
    "cloud",
    [
        Cloud(np.zeros((0, 3))),
        Cloud(np.array([[0, np.nan, 0]])),
        Cloud(np.zeros((4, 3)), np.zeros((3, 3), np.uint8)),
        Cloud(np.zeros((4, 3)), np.zeros((4, 3))),
    ],
)
def test_an_unsound_cloud_from_a_notebook_is_refused(cloud):
    with pytest.raises(PointjuryError, match="The decoded cloud"):
        measure(dressed("random", 10, 0), cloud)
