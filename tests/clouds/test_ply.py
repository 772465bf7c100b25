import shutil
import subprocess

import numpy as np
import plyfile
import pytest

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import read_cloud
from pointjury.clouds.write import write_ply
from pointjury.errors import PointjuryError

POINTS = np.array([[1, 2, 3], [4, 5, 6], [7, 8, 10]])
COLOURS = np.array([[255, 0, 0], [0, 128, 64], [1, 2, 3]])
ENCODINGS = {"ascii": {"text": True}, "little": {"byte_order": "<"}, "big": {"byte_order": ">"}}
XYZ = "property float x\nproperty float y\nproperty float z\n"


def save(path, columns, encoding="little", faces=None, faces_first=False):
    """Written by plyfile, so that the reader meets a writer other than ours."""
    rows = np.rec.fromarrays(list(columns.values()), names=list(columns))
    elements = [plyfile.PlyElement.describe(rows, "vertex")]
    if faces:
        lists = np.array([(np.array(face, "i4"),) for face in faces], [("vertex_indices", "O")])
        elements.insert(0 if faces_first else 1, plyfile.PlyElement.describe(lists, "face"))
    plyfile.PlyData(elements, **ENCODINGS[encoding]).write(path)
    return path


def xyz(kind="f4"):
    return dict(zip("xyz", POINTS.astype(kind).T, strict=True))


def typed(path, count, body, properties=XYZ):
    path.write_bytes(
        f"ply\nformat ascii 1.0\nelement vertex {count}\n{properties}end_header\n{body}".encode()
    )
    return path


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("kind", ["i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"])
def test_every_number_type_in_every_encoding(tmp_path, encoding, kind):
    cloud = read_cloud(save(tmp_path / "a.ply", xyz(kind), encoding))
    assert cloud.points.tolist() == POINTS.tolist()
    assert (cloud.points.dtype, cloud.colours, cloud.normals) == (np.float32, None, None)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    ("names", "stored"),
    [
        ("red green blue", COLOURS.astype("u1")),
        ("diffuse_red diffuse_green diffuse_blue", COLOURS.astype("u1")),
        ("R G B", COLOURS.astype("i4")),
        ("red green blue", (COLOURS / 255).astype("f4")),
        ("red green blue", COLOURS.astype("f8")),
        ("red green blue", (COLOURS * 257).astype("u2")),
        ("red green blue", (COLOURS * 256).astype("u2")),
        ("red green blue", COLOURS.astype("u2")),
    ],
)
def test_colours_by_any_name_and_range_in_g_pcc_order(tmp_path, encoding, names, stored):
    colours = {names.split()[channel]: stored[:, channel] for channel in (1, 2, 0)}
    cloud = read_cloud(save(tmp_path / "a.ply", xyz() | colours, encoding))
    assert cloud.colours.tolist() == COLOURS.tolist()


@pytest.mark.parametrize(
    ("kind", "stored", "expected"),
    [
        ("float", "1.02 0.2 -0.01", [255, 51, 0]),
        ("float", "256.3 20.4 -1.5", [255, 20, 0]),
        ("uchar", "1 0 1", [1, 0, 1]),
        ("ushort", "1 0 1", [1, 0, 1]),
    ],
)
def test_overshoot_is_clipped_and_dark_integers_stay_dark(tmp_path, kind, stored, expected):
    properties = XYZ + "".join(f"property {kind} {name}\n" for name in ("red", "green", "blue"))
    assert read_cloud(typed(tmp_path / "a.ply", 1, f"0 0 0 {stored}", properties)).colours.tolist() == [
        expected
    ]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("faces", [[[0, 1, 2]] * 2, [[0, 1, 2], [0, 1, 2, 0]]])
@pytest.mark.parametrize("faces_first", [False, True])
def test_faces_are_skipped_but_must_be_whole(tmp_path, encoding, faces, faces_first):
    path = save(tmp_path / "a.ply", xyz(), encoding, faces, faces_first)
    assert read_cloud(path).points.tolist() == POINTS.tolist()
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(PointjuryError, match=r"a\.ply is truncated"):
        read_cloud(path)


def test_a_list_among_the_vertex_properties(tmp_path):
    path = typed(tmp_path / "a.ply", 2, "1 2 3 2 7 7\n4 5 6 0\n", XYZ + "property list uchar int views\n")
    assert read_cloud(path).points.tolist() == POINTS[:2].tolist()


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("encoding", ["ascii", "little"])
def test_line_ends_foreign_comments_and_paths(tmp_path, newline, encoding):
    (tmp_path / "点云 é").mkdir()
    points = {name: values * 0 + 10 for name, values in xyz("u1").items()}  # 10 is the newline's byte.
    path = save(tmp_path / "点云 é" / "a b#1.PLY", points, encoding)
    header, end, body = path.read_bytes().partition(b"end_header\n")
    header = header.replace(b"element", "comment 点云 end_header\nelement".encode()) + end
    body = body.replace(b"\n", newline).rstrip() if encoding == "ascii" else body
    path.write_bytes(header.replace(b"\n", newline) + body)
    assert read_cloud(str(path)).points.tolist() == [[10, 10, 10]] * 3


def test_points_that_are_not_finite_are_dropped_and_counted(tmp_path):
    properties = XYZ + "property uchar red\nproperty uchar green\nproperty uchar blue\n"
    body = "nan 0 0 9 9 9\n1 2 3 1 1 1\n0 -inf 0 9 9 9\n4 5 6 2 2 2\n0 0 -1.#IND00 9 9 9\n"
    cloud = read_cloud(typed(tmp_path / "a.ply", 5, body, properties))
    assert (cloud.points.tolist(), cloud.colours[:, 0].tolist()) == (POINTS[:2].tolist(), [1, 2])
    assert cloud.dropped == 3


def test_map_coordinates_keep_their_digits_even_when_called_float(tmp_path):
    cloud = read_cloud(typed(tmp_path / "a.ply", 1, "665187.522 5648349.895 241.767\n"))
    assert cloud.points.tolist() == [[665187.522, 5648349.895, 241.767]]


@pytest.mark.parametrize(
    ("count", "body", "message"),
    [
        (5, "1.0000 2.0000 3.0000\n4.0000 5.0000 6.0000\n", "truncated.* promises 5 .* 2"),
        (2, "1.0000 2.0000 3.0000\n4 5", "truncated: line 9 has 2 of its 3"),
        (1, "1 2 3\n4 5 6\n", "holds 2 points, but its header says 1"),
        (2, "1 2 3\n4 five 6\n", "'five' on line 9"),
        (0, "", "empty"),
        (1, "nan nan nan\n", "no finite points"),
        (10**15, "1 2 3\n", "over the limit"),
        (400_000_000, "1 2 3\n", "truncated"),
    ],
)
def test_a_bad_body_is_an_error_that_names_the_file(tmp_path, count, body, message):
    with pytest.raises(PointjuryError, match=rf"bad\.ply .*{message}"):
        read_cloud(typed(tmp_path / "bad.ply", count, body))


def test_a_binary_file_cut_anywhere_is_refused(tmp_path):
    whole = save(tmp_path / "a.ply", xyz()).read_bytes()
    for size in range(len(whole)):
        (tmp_path / "a.ply").write_bytes(whole[:size])
        with pytest.raises(PointjuryError, match=r"a\.ply is (empty|truncated|not a PLY)"):
            read_cloud(tmp_path / "a.ply")


@pytest.mark.parametrize("ascii", [False, True])
@pytest.mark.parametrize(("kind", "offset"), [("f4", 0), ("f4", 1e6), ("f8", 0), ("f8", 5e6)])
def test_what_is_written_comes_back_unchanged(tmp_path, ascii, kind, offset):
    draw = np.random.default_rng(0)
    points = (draw.normal(size=(2000, 3)) + offset).astype(kind)
    cloud = Cloud(points, draw.integers(0, 256, (2000, 3), np.uint8), draw.random((2000, 3), np.float32))
    write_ply(tmp_path / "a.ply", cloud, ascii=ascii)
    back = read_cloud(tmp_path / "a.ply")
    for name in ("points", "colours", "normals"):
        np.testing.assert_array_equal(getattr(back, name), getattr(cloud, name), strict=True)


@pytest.mark.parametrize("last", ["1 2", "1 2 3 4", "1 2 x"])
def test_a_fault_deep_in_a_large_file_is_found(tmp_path, last):
    with pytest.raises(PointjuryError, match="line 20008"):
        read_cloud(typed(tmp_path / "a.ply", 20_001, "1.5 2 3\n" * 20_000 + last))


@pytest.mark.skipif(not shutil.which("tmc3"), reason="tmc3 is not on the PATH")
@pytest.mark.parametrize("ascii", [False, True])
@pytest.mark.parametrize("offset", [0, 1e-9])
def test_tmc3_reads_what_is_written(tmp_path, ascii, offset):
    write_ply(tmp_path / "a.ply", Cloud(POINTS + offset), ascii=ascii)
    files = ["--uncompressedDataPath=a.ply", "--compressedStreamPath=a.bin", "--reconstructedDataPath=b.ply"]
    subprocess.run(["tmc3", "--mode=0", *files], cwd=tmp_path, check=True, capture_output=True)
    assert sorted(read_cloud(tmp_path / "b.ply").points.tolist()) == POINTS.tolist()
