import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from typer.testing import CliRunner

from pointjury.cli import app
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.write import write_ply
from pointjury.errors import PointjuryError
from pointjury.render.batch import folder_names, render_files
from tests.render.clouds import drawn
from tests.shapes import blob

SMALL = {"size": 64, "frames": 2, "engine": "cpu"}


@pytest.fixture
def files(tmp_path):
    coarse = blob(coloured=False, step=4).points
    clouds = {
        "original/blob.ply": blob(),
        "coarse/blob.ply": Cloud(np.vstack([coarse, [[64, 9000, 64], [np.nan, 0, 0]]]).astype(np.float32)),
        "点云 é/a b#1.ply": Cloud(blob(1).points / 100),
    }
    for name, cloud in clouds.items():
        write_ply(tmp_path / name, cloud)
    return [tmp_path / name for name in clouds]


def front(row):
    return np.asarray(Image.open(row.folder / "front.png"))


def run_render(*arguments):
    return CliRunner().invoke(app, ["render", *map(str, arguments)], catch_exceptions=False)


def test_the_command_writes_every_picture_and_says_what_it_did(files, tmp_path):
    options = ["--reference", files[0], "--size", 80, "--frames", 5, "--point-size", 2.5, "--json"]
    done = run_render(*files[1:], "-o", tmp_path / "out", *options)
    rows = json.loads(done.stdout)
    assert [(Path(row["folder"]).name, row["point_size"]) for row in rows] == [("blob", 2.5), ("a b#1", 2.5)]
    assert [(row["outside"], row["dropped"]) for row in rows] == [(1, 1), (rows[1]["points"], 0)]
    assert all(words in done.stderr for words in ("Engine: ", "outside the frame", "not finite"))
    with Image.open(tmp_path / "out" / "blob" / "rotation.gif") as gif:
        assert (gif.size, gif.n_frames) == ((80, 80), 5)
    assert len(list((tmp_path / "out" / "blob").iterdir())) == 8


def test_without_a_reference_versions_share_a_camera_and_other_content_gets_its_own(files, tmp_path):
    rows = render_files([*files, files[0]], str(tmp_path / "out"), **SMALL)
    assert [row.camera_from for row in rows] == [files[0], files[0], files[2]]
    assert [row.folder.name for row in rows] == ["original-blob", "coarse-blob", "a b#1"]
    assert all(drawn(front(row)).any(axis=1).sum() > 50 for row in rows)


def test_the_command_says_why_a_cloud_has_no_colour(tmp_path):
    (tmp_path / "a.xyz").write_text("x y z rot gruen blau\n0 0 0 9 9 9\n1 2 3 9 9 9\n")
    done = run_render(tmp_path / "a.xyz", "-o", tmp_path, "--size", 16, "--frames", 1, "--engine", "cpu")
    assert "a.xyz is read without colour: none of rot, gruen, blau" in done.stderr


def test_colour_can_be_left_out(files, tmp_path):
    (row,) = render_files(str(files[0]), tmp_path, colour=False, **SMALL)
    assert np.ptp(front(row), axis=2).max() == 0 < np.ptp(front(row))


FOLDERS = ["", "a/", "A/", "b/"]
PATHS = list(map("".join, product(FOLDERS, FOLDERS, ["a", "A", "a-a", "a-1", "b-a"], [".ply", ".xyz"])))


@given(st.lists(st.sampled_from(PATHS), unique=True))
def test_no_two_clouds_get_one_folder(paths):
    assert len({name.casefold() for name in folder_names(list(map(Path, paths)))}) == len(paths)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seconds": 0}, "0 seconds"),
        ({"frames": 721}, "720"),
        ({"up": "w"}, "up axis"),
        ({"size": -1}, "-1 pixels"),
    ],
)
def test_a_bad_option_writes_nothing(files, tmp_path, options, message):
    with pytest.raises(PointjuryError, match=message):
        render_files(files, tmp_path / "out", **SMALL | options)
    assert not (tmp_path / "out").exists()


def test_a_missing_file_is_named_before_any_work_and_a_cut_one_leaves_no_folder(files, tmp_path):
    with pytest.raises(PointjuryError, match=r"absent\.ply"):
        render_files([*files, tmp_path / "absent.ply"], tmp_path / "out", **SMALL)
    assert not (tmp_path / "out").exists()
    files[2].write_bytes(files[2].read_bytes()[:-100])
    with pytest.raises(PointjuryError, match="a b#1"):
        render_files([files[0], files[2]], tmp_path / "out", **SMALL)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["blob"]
