import numpy as np
import pytest

from pointjury import Cloud, Scene, fit_camera, write_ply
from pointjury.clouds.duplicates import merge_duplicates
from pointjury.clouds.read import read_cloud
from pointjury.errors import PointjuryError

RGB = np.random.default_rng(0).integers(30, 226, (12, 3))
BT709 = np.array([[0.2126, 0.7152, 0.0722], [-0.1146, -0.3854, 0.5], [0.5, -0.4542, -0.0458]])


def read(tmp_path, names, kind, values, comment="", suffix=".ply"):
    rows = "".join(f"{i} 1 2 {' '.join(map(str, row))}\n" for i, row in enumerate(values.tolist()))
    properties = [f"float {axis}" for axis in "xyz"] + [f"{kind} {name}" for name in names.split()]
    header = f"ply\nformat ascii 1.0\n{comment}\nelement vertex {len(values)}\n"
    header += "".join(f"property {line}\n" for line in properties) + "end_header\n"
    path = tmp_path / f"a{suffix}"
    path.write_text((header if suffix == ".ply" else f"x y z {names}\n") + rows)
    return read_cloud(path)


@pytest.mark.parametrize(
    ("kind", "top", "stray"),
    [("uchar", 255, 256), ("ushort", 255, 1000), ("float", 1, 3), ("int", 255, 70_000)],
)
def test_one_stray_value_is_clipped_and_changes_no_other(tmp_path, kind, top, stray):
    values, expected = RGB * top / 255, RGB.copy()
    values[0, 0], expected[0, 0] = stray, 255
    assert read(tmp_path, "red green blue", kind, values).colours.tolist() == expected.tolist()


@pytest.mark.parametrize("bits", [10, 12])
def test_deep_colour_is_scaled_and_the_depth_is_named(tmp_path, bits):
    cloud = read(tmp_path, "red green blue", "ushort", np.rint(RGB * (2**bits - 1) / 255))
    assert cloud.colours.tolist() == RGB.tolist()
    assert f"read as {bits}-bit" in cloud.notes[0]


def test_dark_colour_keeps_its_depth_where_that_is_stated_or_evident(tmp_path):
    dark = RGB // 16
    stated = read(tmp_path, "red green blue", "ushort", dark * 4, "comment colour_bits 10")
    widened = read(tmp_path, "red green blue", "ushort", dark * 257)
    assert stated.colours.tolist() == widened.colours.tolist() == dark.tolist()


@pytest.mark.parametrize("suffix", [".ply", ".xyz"])
@pytest.mark.parametrize(
    ("names", "values", "note"),
    [
        ("vertex_Red vertex_Green vertex_Blue", RGB, ""),
        ("f_dc_0 f_dc_1 f_dc_2", (RGB / 255 - 0.5) / 0.28209479, "only the centres"),
        ("Y Cb Cr", RGB @ BT709.T + [0, 128, 128], "BT.709"),
        ("Y U V", RGB @ BT709.T + [0, 128, 128], "BT.709"),
    ],
)
def test_colour_under_other_names(tmp_path, names, values, note, suffix):
    cloud = read(tmp_path, names, "float", values, suffix=suffix)
    assert np.abs(cloud.colours - RGB).max() <= (1 if names.startswith("Y") else 0)
    assert (cloud.points[0].tolist(), note in "".join(cloud.notes)) == ([0, 1, 2], True)


def test_colour_is_never_dropped_in_silence(tmp_path):
    with pytest.raises(PointjuryError, match=r"no `green`, among: .*gren"):
        read(tmp_path, "red gren blue", "uchar", RGB)
    assert (
        "without colour: none of rot, gruen, blau" in read(tmp_path, "rot gruen blau", "uchar", RGB).notes[0]
    )
    assert read(tmp_path, "u v", "float", RGB[:, :2]).notes == ()


def test_a_notebooks_blended_colours_are_rounded(tmp_path):
    write_ply(tmp_path / "a.ply", Cloud(np.eye(3), np.full((3, 3), 127.6)))
    assert (read_cloud(tmp_path / "a.ply").colours == 128).all()


@pytest.mark.parametrize("colours", [RGB / 255, RGB + 200, RGB - 100, RGB[:5], RGB * np.nan])
def test_a_notebooks_colours_that_bytes_cannot_hold_are_refused(tmp_path, colours):
    cloud = Cloud(np.eye(3).repeat(4, axis=0), colours)
    for use in (
        merge_duplicates,
        lambda c: Scene(c, fit_camera(c)),
        lambda c: write_ply(tmp_path / "a.ply", c),
    ):
        with pytest.raises(PointjuryError, match="A cloud's colours must"):
            use(cloud)


def test_a_notebooks_whole_colours_may_have_any_type(tmp_path):
    write_ply(tmp_path / "a.ply", Cloud(np.zeros((12, 3)), RGB.astype(float)))
    assert read_cloud(tmp_path / "a.ply").colours.tolist() == RGB.tolist()
