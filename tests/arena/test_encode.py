import json
from pathlib import Path

import DracoPy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

from pointjury.arena.codec import Rate
from pointjury.arena.codec.bitstream import header, unwrap
from pointjury.arena.codec.draco import Draco, DracoOptions
from pointjury.arena.codec.transform import Transform
from pointjury.arena.encode import decode_file, encode_cloud
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import read_cloud
from pointjury.errors import PointjuryError
from tests.arena.arenas import THINNING, arena, ball, calls, needs_tmc3, save


def farthest(decoded, reference):
    return KDTree(reference.points).query(decoded.points)[0].max()


def test_the_command_hits_a_rate_with_a_plain_draco_stream(cli, tmp_path):
    cloud = save(tmp_path / "点云 é" / "a.v2 #1.ply", ball(5000))
    done = cli("arena", "encode", cloud, "--codec", "Draco", "--bpp", 3, "-o", tmp_path / "out", "--json")
    result = json.loads(done.stdout)
    stream = Path(result["bitstream"]).read_bytes()
    assert result["bpp"] == 8 * len(stream) / 5000 == pytest.approx(3, rel=0.03)
    assert result["on_target"] and result["encodes"] <= 8
    np.testing.assert_array_equal(DracoPy.decode(stream).points, read_cloud(result["decoded"]).points)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.v2 #1.drc", "a.v2 #1.ply"]


def test_the_rate_is_per_point_of_the_source_and_colours_stay_with_their_points(tmp_path):
    cloud = ball(1000, colour=True)
    repeated = Cloud(*(np.concatenate([part, part[:10]]) for part in (cloud.points, cloud.colours)))
    result = encode_cloud(save(tmp_path / "a.ply", repeated), "draco", tmp_path / "out", parameter=12)
    decoded = read_cloud(result["decoded"])
    assert (len(decoded), result["bpp"]) == (1000, 8 * result["bytes"] / 1010)
    np.testing.assert_array_equal(
        decoded.colours, cloud.colours[KDTree(cloud.points).query(decoded.points)[1]]
    )


def test_a_ply_with_doubles_from_open3d_keeps_its_colours(data, tmp_path):
    path = data / "clouds/formats/open3d-written-double.ply"
    decoded = read_cloud(encode_cloud(path, "draco", tmp_path, parameter=16)["decoded"])
    cloud = read_cloud(path)
    np.testing.assert_array_equal(
        decoded.colours, cloud.colours[KDTree(cloud.points).query(decoded.points)[1]]
    )


@given(st.floats(1, 20), st.sampled_from([-5000, 0, 900]), st.booleans())
def test_the_nudge_leaves_dracos_stream_as_it_was(bits, offset, colour):
    cloud = ball(600, colour=colour)
    points = np.concatenate([cloud.points, cloud.points[:50]]) + np.float32(offset)
    colours = np.concatenate([cloud.colours, cloud.colours[:50]]) if colour else None
    whole, side = int(np.ceil(bits)), float(np.ptp(points, axis=0).max())
    plain = DracoPy.encode(
        points,
        colors=colours,
        quantization_bits=whole,
        compression_level=10,
        quantization_range=side / (2**bits - 1) * (2**whole - 1),
        quantization_origin=points.min(axis=0).tolist(),
    )
    assert Draco(DracoOptions(merge=False), Path()).encode(Cloud(points, colours), bits) == plain


def test_coloured_draco_is_merged_and_so_reaches_a_rate_that_colour_otherwise_forbids(tmp_path):
    cloud = save(tmp_path / "a.ply", ball(8000, colour=True))
    plain = encode_cloud(cloud, "draco", tmp_path / "plain", bpp=1, options={"merge": False})
    assert plain["on_target"] is False and plain["miss"] > 1 and plain["parameter"] < 3
    merged = encode_cloud(cloud, "draco", tmp_path / "merged", bpp=1)
    assert abs(merged["miss"]) < 0.1


def test_map_coordinates_keep_their_precision(tmp_path):
    cloud = Cloud(ball(500, grid=False).points.astype(float) / 100 + [512_345.678, 4_123_456.789, 80])
    result = encode_cloud(save(tmp_path / "a.ply", cloud), "draco", tmp_path / "out", parameter=14)
    assert farthest(read_cloud(result["decoded"]), cloud) < 1e-4


@pytest.mark.parametrize(("scale", "shift", "error"), [(0.013, 0.4, 0.002), (1, -200, 0)])
def test_scaling_to_a_grid_is_counted_and_undone_from_the_file_alone(tmp_path, scale, shift, error):
    config = arena(tmp_path, THINNING + "grid = true", sizes=())
    cloud = Cloud(ball(300).points * np.float32(scale) + np.float32(shift))
    result = encode_cloud(
        save(tmp_path / "a.ply", cloud), "thin", tmp_path / "out", parameter=100, config=config
    )
    assert result["bitstream"].stat().st_size == 17 + 1200 == result["bpp"] * 300 / 8
    coded = np.frombuffer(result["bitstream"].read_bytes()[17:], np.float32)
    assert (coded == np.rint(coded)).all() and coded.min() >= 0
    assert calls(tmp_path) == ["encode cloud.ply", "decode cloud.bin"]
    (tmp_path / "a.ply").unlink()
    again = decode_file(result["bitstream"], "thin", tmp_path / "again.ply", config=config)
    np.testing.assert_array_equal(again.points, read_cloud(result["decoded"]).points)
    assert farthest(again, cloud) <= error


def test_every_part_of_a_bitstream_and_a_parameter_for_the_decoder_are_counted(tmp_path):
    settings = """
    [codecs.parts]
    encode = ["{python}", "-Sc", "open('a', 'w').write('0 0 0'); open('b', 'w').write(' '); open('c', 'w')"]
    decode = ["{python}", "-Sc", "import os; open('d.xyz', 'w').write(f'{rate} {{len(os.listdir())}} 0')"]
    bitstream_files = ["a", "b"]
    decoded_file = "d.xyz"
    rate = { steps = [7, 9] }
    """
    config = arena(tmp_path, settings, sizes=[400])
    result = encode_cloud(
        tmp_path / "clouds/c400.ply", "parts", tmp_path / "out", parameter="9", config=config
    )
    assert result["bytes"] == 2 + 4 + 5 + 1
    assert read_cloud(result["decoded"]).points.tolist() == [[9, 3, 0]]  # a, b and d.xyz, but not c


@given(st.binary(max_size=50))
def test_a_damaged_header_is_refused_or_read_whole(content):
    try:
        _, _, payload = unwrap(content, Rate(steps=[1, 2]))
    except ValueError:
        return
    assert content.endswith(payload) and len(payload) < len(content)


@pytest.mark.parametrize("damaged", [(0, 0, 0, 0), (np.nan, 0, 0, 1), (0, 0, 0, np.inf), (0, 1e300, 0, 1)])
def test_a_header_that_would_give_no_usable_points_is_refused(damaged):
    with pytest.raises(ValueError, match="impossible scale"):
        unwrap(b"\2" + np.array(damaged, "<f8").tobytes(), Rate(steps=[1]))


@pytest.mark.parametrize("transform", [None, Transform(0.5, -2, 3, 0.25), Transform(4123456.789, 0, 0, 1)])
@pytest.mark.parametrize(("parameter", "read"), [("b", "b"), (0.1234, "0.1234")])
def test_headers_round_trip(transform, parameter, read):
    rate = Rate(steps=["a", "b"])
    assert unwrap(header(transform, parameter, rate) + b"\0rest", rate) == (transform, read, b"\0rest")


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({}, "either a target rate"),
        ({"bpp": 0}, "above zero"),
        ({"bpp": float("nan")}, "above zero"),
        ({"parameter": 99}, "a number from 1 to 20"),
        ({"bpp": 1, "options": {"marge": True}}, "Write 'merge'"),
        ({"bpp": 1, "codec": "drako"}, "Choose from draco"),
        ({"bpp": 1, "out": "."}, "would overwrite"),
    ],
)
def test_bad_requests_say_what_to_do(tmp_path, monkeypatch, choices, message):
    monkeypatch.chdir(tmp_path)
    before = save(tmp_path / "a.ply", ball(50)).read_bytes()
    with pytest.raises(PointjuryError, match=message):
        encode_cloud("a.ply", **{"codec": "draco", "out": "out"} | choices)
    assert (tmp_path / "a.ply").read_bytes() == before


@needs_tmc3
def test_gpcc_octree_hits_the_target_on_a_real_coloured_cloud(real_study, tmp_path):
    result = encode_cloud(real_study / "reference/guanyin.ply", "gpcc-octree", tmp_path, bpp=0.25)
    assert 8 * result["bitstream"].stat().st_size / 115_025 == pytest.approx(0.25, rel=0.03)
    assert result["encodes"] <= 8
    assert read_cloud(result["decoded"]).colours is not None


@needs_tmc3
def test_gpcc_octree_stops_at_lossless_and_reports_the_miss(tmp_path):
    cloud = ball(3000)
    result = encode_cloud(save(tmp_path / "a.ply", cloud), "gpcc-octree", tmp_path / "out", bpp=50)
    assert (result["parameter"], result["on_target"], result["points"]) == (1, False, 3000)
    assert farthest(read_cloud(result["decoded"]), cloud) == 0


@needs_tmc3
def test_gpcc_octree_spends_what_geometry_cannot_on_colour(tmp_path):
    cloud = ball(3000)
    noisy = save(
        tmp_path / "a.ply",
        Cloud(cloud.points, np.random.default_rng(0).integers(0, 256, (3000, 3), np.uint8)),
    )
    top = encode_cloud(noisy, "gpcc-octree", tmp_path / "top", parameter=1)
    result = encode_cloud(noisy, "gpcc-octree", tmp_path / "out", bpp=1.2 * top["bpp"])
    assert result["on_target"] and top["colour_options"] == "qp=22"
    assert int(result["colour_options"].removeprefix("qp=")) < 22


@needs_tmc3
@pytest.mark.parametrize("parameter", [3, 2.5])
def test_gpcc_trisoup_returns_a_surface_in_the_clouds_own_units(tmp_path, parameter):
    cloud = Cloud(ball(30_000).points - np.float32(63))
    result = encode_cloud(
        save(tmp_path / "a.ply", cloud), "gpcc-trisoup", tmp_path / "out", parameter=parameter
    )
    assert result["bpp"] < 1.5 and result["points"] > 10_000
    assert farthest(read_cloud(result["decoded"]), cloud) < 8
