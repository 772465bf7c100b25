import random
import struct
import zipfile

import DracoPy
import laspy
import numpy as np
import pytest
from pypcd4 import Encoding, PointCloud

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import CLOUD_SUFFIXES, read_cloud
from pointjury.clouds.write import write_ply
from pointjury.errors import PointjuryError

POINTS = np.array([[1.5, 2, 3], [4, -5.25, 6], [7, 8, 10]], np.float32)
COLOURS = np.array([[255, 0, 0], [0, 128, 64], [1, 2, 3]], np.uint8)
ROWS = "1.5 2 3 255 0 0\n4 -5.25 6 0 128 64\n7 8 10 1 2 3\n"
COMMA_ROWS = ROWS.replace(" ", ",").splitlines()

# Points, and the mean colour that Open3D, plyfile, laspy, DracoPy or NumPy reads.
OUTSIDE = {
    "codec/draco/pc_kd_color.drc": (7733, (61.5, 57.0, 50.6)),
    "colour/guanyin.ply": (238154, (43.6, 21.1, 10.3)),
    "colour/milk_color.pcd": (13704, (91.5, 92.7, 94.8)),
    "colour/table_scene_mug.pcd": (209280, (169.4, 169.6, 116.1)),
    "formats/agisoft.xyz": (100, (87.0, 66.5, 57.0)),
    "formats/alpha-faces-fuze-binary.ply": (502, (192, 192, 192)),
    "formats/ballA.off": (1900, None),
    "formats/big-endian-screwdriver.ply": (6789, None),
    "formats/chair.obj": (1509, (255, 255, 255)),
    "formats/crlf-ascii.ply": (4, None),
    "formats/diffuse_red-pond.ply": (70051, (152.3, 129.5, 110.4)),
    "formats/float-colour-alpha.ply": (3, (0, 0, 255)),
    "formats/modelnet-glued-header-bathtub_0002.off": (700, None),
    "formats/open3d-written-double.ply": (4764, (43.5, 21.0, 10.1)),
    "formats/open3d-written-guanyin.pts": (4764, (43.5, 21.0, 10.1)),
    "formats/simple.las": (1065, (121.7, 111.3, 126.5)),
    "geometry/room_scan1.pcd": (112586, None),
    "irpc/loot_O10.zip": (805285, (80.5, 83.3, 90.0)),
    "irpc/loot_PCL_H.zip": (222542, (80.1, 82.9, 89.6)),
    "irpc/loot_PCL_M.zip": (58069, (80.2, 83.1, 89.7)),
    "irpc/loot_PCL_L.zip": (14698, (80.3, 83.1, 89.8)),
}


def text_file(text):
    return lambda path: path.write_bytes(text if isinstance(text, bytes) else text.encode())


def pcd(encoding):
    packed = PointCloud.encode_rgb(COLOURS)
    return lambda path: PointCloud.from_xyzrgb_points(np.column_stack([POINTS, packed])).save(path, encoding)


def las(path):
    if path.suffix == ".laz":
        pytest.importorskip("lazrs", reason="lazrs has no wheel for this Python")
    scan = laspy.create(point_format=2)
    scan.header.scales = [0.25] * 3
    scan.x, scan.y, scan.z = POINTS.T
    scan.red, scan.green, scan.blue = COLOURS.T.astype(np.uint16) * 256
    scan.write(path)


def draco(path):
    box = {"quantization_range": 255.75, "quantization_origin": [-8, -8, -8], "quantization_bits": 10}
    path.write_bytes(DracoPy.encode(POINTS, colors=COLOURS, preserve_order=True, **box))


OLD_PCD = (
    "VERSION .5\nFIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F U\nWIDTH 3\nHEIGHT 1\nPOINTS 3\nDATA ascii\n"
)
WRITERS = {
    "binary.ply": lambda path: write_ply(path, Cloud(POINTS, COLOURS)),
    "ascii.ply": lambda path: write_ply(path, Cloud(POINTS, COLOURS), ascii=True),
    "binary.pcd": pcd(Encoding.BINARY),
    "compressed.pcd": pcd(Encoding.BINARY_COMPRESSED),
    "old.pcd": text_file(OLD_PCD + "1.5 2 3 16711680\n4 -5.25 6 32832\n7  8 10 66051"),
    "a.las": las,
    "a.laz": las,
    "a.drc": draco,
    "a.npy": lambda path: np.save(path, np.hstack([POINTS, COLOURS])),
    "fractions.npy": lambda path: np.save(path, np.hstack([POINTS, COLOURS / 255])[None]),
    "named.npy": lambda path: np.save(path, np.rec.fromarrays([*COLOURS.T, *POINTS.T], names="r,g,b,x,y,z")),
    "plain.xyz": text_file(ROWS),
    "a.xyzrgb": text_file(ROWS),
    "mac.xyz": text_file(ROWS.replace("\n", "\r").strip()),
    "commas.xyz": text_file("//X,Y,Z,R,G,B\n3\n" + ROWS.replace(" ", ", ")),
    "german.xyz": text_file("Scan 12 à Köln\n\n" + ROWS.replace(" ", ";").replace(".", ",") + ";;;;;\n"),
    "utf16.xyz": text_file(
        ("x [m]\ty [m]\tz [m]\tRed\tGreen\tBlue\n" + ROWS.replace(" ", "\t")).encode("utf-16")
    ),
    "reordered.xyz": text_file("# id b g r x y z\n1 0 0 255 1.5 2 3\n2 64 128 0 4 -5.25 6\n3 3 2 1 7 8 10"),
    "spaced.xyz": text_file("Point ID,X,Y,Z,R,G,B\n" + "".join(f"9,{row}\n" for row in COMMA_ROWS)),
    "unfilled.xyz": text_file("id,x,y,z,r,g,b,note\n" + "".join(f"9,{row},\n" for row in COMMA_ROWS)),
    "introduced.xyz": text_file("# Columns: x y z r g b\n" + ROWS),
    "labels.xyz": text_file("x y z r g b class\n" + ROWS.replace("\n", " tree\n")),
    "alpha.xyz": text_file(ROWS.replace("\n", " 255\n")),
    "normals.xyz": text_file(ROWS.replace("\n", " 0 0.6 0.8\n")),
    "scans.pts": text_file("2\n1.5 2 3 7 255 0 0\n4 -5.25 6 9 0 128 64\n1\n7 8 10 0 1 2 3\n"),
    "a.obj": text_file("# made\n" + "".join(f"v {row}\nvn 0 0 1\n" for row in ROWS.splitlines()) + "f 1 2 2"),
    "a.off": text_file("COFF\n# made\n3 1 0\n" + ROWS.replace("\n", " 255\n") + "3 0 1 2\n"),
}


@pytest.mark.parametrize("name", OUTSIDE)
def test_files_from_other_tools(data, tmp_path, name):
    path, (count, colour) = data / "clouds" / name, OUTSIDE[name]
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            path = archive.extract(next(n for n in archive.namelist() if n.endswith(".ply")), tmp_path)
    cloud = read_cloud(path)
    assert len(cloud) == count
    assert (
        cloud.colours is None
        if colour is None
        else np.allclose(cloud.colours.mean(axis=0), colour, atol=0.051)
    )


@pytest.mark.parametrize("name", WRITERS)
def test_one_cloud_in_every_format(tmp_path, name):
    path = tmp_path / f"点云 é #{name}"
    WRITERS[name](path)
    cloud = read_cloud(path)
    assert (cloud.points.tolist(), cloud.colours.tolist()) == (POINTS.tolist(), COLOURS.tolist())


def test_six_columns_of_unit_vectors_are_normals(tmp_path):
    (tmp_path / "a.xyz").write_text("1 2 3 0 0.6 0.8\n4 5 6 0 0 1\n")
    cloud = read_cloud(tmp_path / "a.xyz")
    assert cloud.colours is None
    assert np.allclose(cloud.normals, [[0, 0.6, 0.8], [0, 0, 1]])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.xyz", "1 2 3 40 50 60 70\n1 2 4 41 51 61 71\n", "column 4 or 5"),
        ("a.xyz", "1 2 3\n\n4 5\n6 7 8\n", "2 values on line 3"),
        ("a.xyz", "1 two 3\n4 5 6\n", "not a whole point"),
        ("a.xyz", "1.234,5;2;3\n1,5;2;3\n", "thousands"),
        ("a.xyz", "1,234.5 2 3\n1,000.5 2 3\n", "thousands"),
        ("a.xyz", '"665,187.5",2,3\n', "thousands"),
        ("a.xyz", "1 2 3 25x 0 0\n1 2 4 9 0 0\n", "'25x' on line 1"),
        ("a.xyz", "about 1 2 3\n4 5 6\n", "not a whole point"),
        ("a.xyz", "1,2,3\n#DIV/0!,5,6\n", "'#DIV/0!' on line 2"),
        ("a.xyz", "Point ID X Y Z\n9 1 2 3\n", "names do not match"),
        ("a.xyz", "x,y,z,red,green,blue\n1,2,3,4,5,\n", "no `blue`"),
        ("a.xyz", "only words\n", "no line with x, y and z"),
        ("a.xyz", "1e300 0 0\n", "beyond"),
        ("a.pts", "3\n1 2 3\n", "truncated"),
        ("a.pts", "99999999999\n1 2 3\n", "over the limit"),
        ("a.off", "OFF\n99999999999 0 0\n1 2 3\n", "over the limit"),
        ("a.off", "OFF\n3 1 0\n1 2 3\n1 2 4\n1 2 5\n", "truncated"),
        ("a.obj", "v 1 2 3\nv 1 2", "truncated"),
        ("a.obj", "v 1 2 3\nvt 0 0\nv 1 x 2\n", "'x' on line 3"),
        ("a.obj", "f 1 2 3\n", "empty"),
        ("a.pcd", OLD_PCD + "1 2 3 0\n", "truncated"),
        ("a.pcd", OLD_PCD.replace(" 3\n", " 99999999999\n"), "over the limit"),
        ("a.stl", "solid", "known cloud format"),
        *((f"a{suffix}", "", "empty") for suffix in CLOUD_SUFFIXES),
    ],
)
def test_bad_text_names_the_file_and_the_cause(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(PointjuryError, match=f"{name} .*{message}"):
        read_cloud(tmp_path / name)


@pytest.mark.parametrize(("name", "place"), [("a.las", 107), ("a.laz", 107), ("a.drc", 11)])
def test_an_absurd_count_in_a_binary_header(tmp_path, name, place):
    WRITERS[name](tmp_path / name)
    content = bytearray((tmp_path / name).read_bytes())
    struct.pack_into("<I", content, place, 2_000_000_000)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PointjuryError, match="over the limit"):
        read_cloud(tmp_path / name)


@pytest.mark.parametrize("name", ["binary.pcd", "compressed.pcd", "a.las", "a.laz", "a.drc", "a.npy"])
def test_a_truncated_binary_file(tmp_path, name):
    WRITERS[name](tmp_path / name)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-20])
    with pytest.raises(PointjuryError, match=f"{name} is truncated"):
        read_cloud(tmp_path / name)


@pytest.mark.parametrize(("name", "place"), [("a.las", 103), ("a.laz", -6)])
def test_an_absurd_count_of_las_records_or_chunks(tmp_path, name, place):
    WRITERS[name](tmp_path / name)
    content = bytearray((tmp_path / name).read_bytes())
    content[place] = 127
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PointjuryError, match="does not fit its size"):
        read_cloud(tmp_path / name)


def test_a_missing_file_a_folder_and_a_pickle(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}, 1, 2], object))
    for name, message in {"gone.ply": "does not exist", "": "not a file", "objects.npy": "objects"}.items():
        with pytest.raises(PointjuryError, match=message):
            read_cloud(tmp_path / name)


@pytest.mark.parametrize("name", [name for name in WRITERS if name[-4:] not in (".las", ".laz", ".drc")])
def test_a_mangled_file_gives_a_sound_cloud_or_a_message(tmp_path, name):
    path, chance = tmp_path / name, random.Random(name)
    WRITERS[name](path)
    whole = path.read_bytes()
    for _ in range(30):
        place = chance.randrange(len(whole))
        junk = bytes(chance.choices(b"0199 \n\r-.,e#\0\xff", k=chance.randrange(4)))
        path.write_bytes(whole[:place] + junk + whole[place + chance.randrange(4) :])
        try:
            cloud = read_cloud(path)
        except PointjuryError as error:
            assert name in str(error)
        else:
            assert np.isfinite(cloud.points).all()
            assert all(
                p is None or p.shape == (len(cloud), 3) for p in (cloud.points, cloud.colours, cloud.normals)
            )
