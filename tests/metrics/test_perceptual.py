import json
import math
import shutil
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.neighbours import nearest_rows
from pointjury.clouds.read import read_cloud
from pointjury.metrics.measure import Reference
from pointjury.metrics.pair import Pair
from pointjury.metrics.perceptual import graphsim, pcqm, pointssim
from pointjury.metrics.registry import EXTENDED, VARIANTS
from tests.clouds.shapes import KINDS, awkward_points


@pytest.fixture(scope="module")
def folder(data):
    return data / "perceptual-metrics"


@pytest.fixture(scope="module")
def authors(folder):
    return {key: entry["pairs"] for key, entry in json.loads((folder / "values.json").read_text()).items()}


@pytest.fixture(scope="module")
def blob(folder):
    reference, decoded = (
        read_cloud(folder / f"fixture/blob_{name}.ply") for name in ("reference", "distorted")
    )
    return Reference(reference), decoded


@pytest.fixture(autouse=True)
def few_keypoints(monkeypatch):
    monkeypatch.setattr(graphsim, "KEYPOINTS", 64)


@cache
def shell(radius, step=1):
    """A textured sphere of voxels. With a larger `step` it is decoded coarsely, and has duplicates."""
    cube = np.mgrid[-radius : radius + 1, -radius : radius + 1, -radius : radius + 1].reshape(3, -1).T
    points = cube[np.abs(np.linalg.norm(cube, axis=1) - radius + 0.5) < 0.5] + radius
    colours = 128 + 90 * np.sin(points / 3) + np.random.default_rng(step).normal(0, 8, points.shape)
    return Cloud((points // step * step).astype(np.float32), colours.clip(0, 255).astype(np.uint8))


def test_pcqm_equals_the_authors_program(blob, authors):
    points, theirs = blob[0].cloud.points, authors["pcqm"]["blob_distorted_r06"]
    size = float((np.abs(points.min(axis=0)) + np.abs(points.max(axis=0))).max())
    assert pcqm.pcqm(Pair(*blob), 0.06, size) == pytest.approx(theirs["pcqm"], rel=1e-5)
    assert pcqm.pcqm_features(Pair(*blob), 0.06, size) == pytest.approx(
        [theirs["f1_to_f8"][i] for i in (2, 3, 5)], rel=2e-5
    )


def test_pcqm_is_within_a_percent_on_a_real_pair_full_of_ties(data, authors, tmp_path):
    for name in ("O10", "PCL_H"):
        shutil.unpack_archive(data / f"clouds/irpc/loot_{name}.zip", tmp_path)
    values = Reference(read_cloud(tmp_path / "loot_O10.ply")).measure(
        read_cloud(tmp_path / "loot_PCL_H.ply"), metrics="pcqm"
    )
    assert values["pcqm"] == pytest.approx(authors["pcqm"]["irpc-loot_PCL_H"]["pcqm"], rel=0.01)


def test_pcqm_of_a_sample_of_full_windows_is_near_that_of_all(monkeypatch):
    sampled = pcqm.pcqm(Pair(Reference(shell(24)), shell(24, 2)), 0.2)
    monkeypatch.setattr(pcqm, "FULL_WINDOW", math.inf)
    whole = pcqm.pcqm(Pair(Reference(shell(24)), shell(24, 2)), 0.2)
    assert sampled != whole
    assert sampled == pytest.approx(whole, rel=0.02)


def test_the_others_equal_the_authors_programs(blob, authors):
    p2d, ssim = authors["point_to_distribution"]["blob_distorted"], authors["pointssim"]["blob_distorted"]
    expected = {
        "p2d": p2d["mmdJointF"],
        "p2d_geometry": p2d["mmdGeometryF"],
        "p2d_colour": p2d["mmdColor[0],F"],
        "plane_to_plane": authors["plane_to_plane"]["blob_distorted"]["Sym"],
        "pointssim": ssim["colorSym"]["VAR"],
    }
    for attribute, name in {"colour": "colorSym", "geometry": "geomSym", "normal": "normSym"}.items():
        for statistic, value in zip(pointssim.STATISTICS, ssim[name].values(), strict=True):
            expected[f"pointssim_{attribute}_{statistic}"] = value
    ours = blob[0].measure(blob[1], metrics=expected)
    assert {key: ours[key] for key in expected} == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("name", ["blob_distorted", "guanyin_draco"])
def test_graphsim_equals_the_authors_program_at_their_keypoints(
    name, blob, folder, authors, real_study, monkeypatch
):
    if name == "blob_distorted":
        reference, decoded = Pair(*blob).prepared
        monkeypatch.setattr(graphsim, "patch_radius", lambda _: 17.0)  # Theirs is whole, even off a grid.
    else:
        clouds = [read_cloud(real_study / part / "guanyin.ply") for part in ("reference", "draco")]
        reference, decoded = Pair(Reference(clouds[0]), clouds[1]).prepared
    keypoints = np.loadtxt(
        folder / f"graphsim_keypoints_{name.split('_')[0]}.csv", "f4", delimiter=",", skiprows=1
    )
    rows = nearest_rows(reference.surface.tree, keypoints[:, :3].copy(), 1)[1][:, 0]
    scores = graphsim.compare_graphs(
        *(graphsim.local_graphs(cloud, reference, rows) for cloud in (reference, decoded))
    )
    assert scores.mean() == pytest.approx(authors["graphsim"][name]["graphsim"], rel=1e-5)


def test_graphsim_hardly_depends_on_its_seed(blob, monkeypatch):
    monkeypatch.undo()
    pair = Pair(Reference(blob[0].cloud), blob[1])
    assert 0 < np.ptp([graphsim.graphsim(pair, seed) for seed in range(4)]) < 0.01


def test_the_two_psnrs_follow_from_the_standard_values():
    values = Reference(shell(12)).measure(shell(12, 2), metrics="hd,y_psnr,u_psnr,v_psnr,yuv_psnr,hd_psnr")
    assert values["hd_psnr"] == pytest.approx(10 * math.log10(3 * 31**2 / values["hd"]))
    assert values["yuv_psnr"] == pytest.approx(
        (6 * values["y_psnr"] + values["u_psnr"] + values["v_psnr"]) / 8
    )
    dark, light = (replace(shell(5), colours=np.full_like(shell(5).colours, level)) for level in (50, 101))
    assert Reference(dark).measure(light, metrics="yuv_psnr")["yuv_psnr"] == pytest.approx(35.482, abs=0.001)


@cache
def extended_values(reference, decoded):
    prepared = Reference(reference, peak=float(np.ptp(reference.points, axis=0).max()))
    found = prepared.measure(decoded, metrics=[*EXTENDED, "pointssim_normal_cov"])
    return [found[key] for key in list(found)[3:]] + [pcqm.pcqm(Pair(prepared, decoded), 0.07)]


def shuffled(cloud):
    order = np.random.default_rng(1).permutation(len(cloud))
    return Cloud(cloud.points[order], cloud.colours[order])


@pytest.mark.parametrize(
    "change",
    [
        shuffled,
        lambda cloud: replace(cloud, points=cloud.points + np.float32([200, 0, 0])),
        lambda cloud: replace(cloud, points=cloud.points + np.array([665_187.25, 5_648_349.0, 241.0])),
        lambda cloud: replace(cloud, points=cloud.points * np.float32(1e-4)),
        lambda cloud: replace(cloud, points=cloud.points * 2),
    ],
    ids=["order", "moved", "map coordinates", "small unit", "double"],
)
def test_no_value_depends_on_order_place_or_unit(change):
    changed = extended_values(change(shell(16)), change(shell(16, 2)))
    unchanged = extended_values(shell(16), shell(16, 2))
    assert changed == pytest.approx(unchanged, rel=0 if change is shuffled else 1e-6)


def test_a_lossless_copy_is_perfect():
    values = Reference(shell(16)).measure(shuffled(shell(16)), metrics=EXTENDED)
    assert [values[key] for key in ("pcqm", "pointssim", "graphsim", "plane_to_plane")] == pytest.approx(
        [0, 1, 1, 1], abs=1e-9
    )
    assert pcqm.pcqm(Pair(Reference(shell(16)), shell(16)), 0.1) < 1e-4


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("count", [3, 300])
def test_awkward_clouds_get_a_value_or_a_reason(kind, count):
    random = np.random.default_rng(0)
    clouds = [awkward_points(kind, count, seed) for seed in (0, 1)]
    reference, decoded = (Cloud(points, random.integers(0, 256, points.shape, np.uint8)) for points in clouds)
    values = Reference(reference).measure(decoded, bits=8, metrics=EXTENDED + VARIANTS)
    assert {key for key, value in values.items() if math.isnan(value)} == set(values.reasons)
    assert all(
        -1e-9 <= value < math.inf for key, value in values.items() if key not in {*values.reasons, "hd_psnr"}
    )


def test_a_flat_or_colourless_cloud_says_why_it_has_no_value():
    plane = np.mgrid[:20, :20, :1].reshape(3, -1).T
    flat = Cloud(plane, np.zeros(plane.shape, np.uint8))
    reasons = Reference(flat).measure(flat, metrics=EXTENDED).reasons
    assert (set(reasons), "too thin" in reasons["graphsim"]) == ({"graphsim", "p2d"}, True)
    assert Reference(flat).measure(Cloud(plane), metrics="pcqm").reasons == {
        "pcqm": "the decoded cloud has no colour"
    }
