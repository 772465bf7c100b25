"""Videos and figures of `render`, read back by a decoder with its default settings, as a player would."""

import os
import tracemalloc

import imageio.v3 as iio
import numpy as np
import pytest
from PIL import Image

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.write import write_ply
from pointjury.errors import PointjuryError
from pointjury.render import clip
from pointjury.render.batch import render_files
from pointjury.render.camera import fit_camera, parse_colour
from pointjury.render.scene import Scene
from pointjury.render.video import write_video
from tests.render.clouds import BLUE, RED, drawn, psnr
from tests.shapes import blob

SMALL = {"size": 96, "frames": 4, "engine": "cpu"}


def read_video(path):
    return iio.imread(path, plugin="FFMPEG"), iio.immeta(path, plugin="FFMPEG")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The stained cloud has a red spot high up on its back."""
    folder, original = tmp_path_factory.mktemp("点云 é #1 100%"), blob(step=2)
    behind = original.points[(original.points[:, 0] == 70) & (original.points[:, 1] == 90)]
    spot = np.linalg.norm(original.points - behind[behind[:, 2].argmin()], axis=1) < 4
    stained = Cloud(original.points, np.where(spot[:, None], np.uint8(RED), original.colours))
    for name, cloud in {"original": original, "stained": stained, "coarse": blob(step=6)}.items():
        write_ply(folder / f"{name}.ply", cloud)
    return {path.stem: path for path in folder.iterdir()}


def test_a_video_has_the_frames_the_length_and_the_error_that_it_is_said_to(files, tmp_path):
    (row,) = render_files(files["original"], tmp_path, video=True, seconds=2, **SMALL | {"frames": 8})
    frames, facts = read_video(row.folder / "rotation.mp4")
    assert (facts["codec"], facts["duration"], facts["fps"]) == ("h264", 2, 4)
    assert facts["pix_fmt"].startswith("yuv420p") and "bt709" in facts["pix_fmt"]
    turn = Scene(blob(step=2), fit_camera(blob(step=2), size=96)).turn(8)
    error = (frames.astype(float) - turn)[drawn(turn)]
    assert 10 * np.log10(255**2 / np.mean(error**2)) == pytest.approx(row.video_psnr, abs=1.5)
    assert row.video_psnr > 35


def test_side_by_side_has_the_reference_on_the_left_through_both_orbits(files, tmp_path):
    options = {"reference": files["original"], "background": "White", "over_top": True, "perspective": True}
    (row,) = render_files(files["coarse"], tmp_path, side_by_side=True, start_angle=30, **options, **SMALL)
    frames, facts = read_video(row.folder / "rotation.mp4")
    assert (frames.shape, facts["duration"]) == ((8, 96, 192, 3), 16)
    (alone,) = render_files(files["original"], tmp_path, start_angle=30, **options, **SMALL)
    for half, folder in ((frames[:, :, :96], alone.folder), (frames[:, :, 96:], row.folder)):
        gif = iio.imread(folder / "rotation.gif")
        assert (gif[:, 0, 0] == 255).all() and psnr(half, gif) > 35
    assert psnr(frames[:, :, :96], frames[:, :, 96:]) < 30


def test_a_sequence_plays_at_its_own_rate(tmp_path):
    for number in range(3):
        write_ply(
            tmp_path / "walk" / f"{number}.ply", Cloud(blob(step=4).points + np.float32([20 * number, 0, 0]))
        )
    render_files(tmp_path / "walk", tmp_path / "out", video=True, orbit=False, frame_rate=10, **SMALL)
    frames, facts = read_video(tmp_path / "out" / "walk" / "rotation.mp4")
    lefts = [np.flatnonzero((np.abs(frame[..., 0] - 128.0) > 20).any(axis=0))[0] for frame in frames]
    assert (facts["fps"], len(frames)) == (10, 3)
    assert lefts[0] + 10 < lefts[1] < lefts[2] - 10


def test_colours_keep_their_values_at_an_odd_size(tmp_path):
    frame = np.full((33, 65, 3), 128, np.uint8)
    frame[:, :16], frame[:, 16:32], frame[:, 32:48] = RED, BLUE, (201, 77, 13)
    write_video(tmp_path / "a.mp4", iter([frame] * 2), 2)
    shown = read_video(tmp_path / "a.mp4")[0]
    assert shown.shape == (2, 34, 66, 3)
    assert np.abs(shown[1, 8, 8::16].astype(int) - frame[8, 8::16]).max() <= 3


def test_a_video_that_ends_early_is_not_kept(tmp_path):
    with pytest.raises(PointjuryError, match="incomplete"):
        write_video(tmp_path / "a.mp4", np.zeros((3, 16, 16, 3), np.uint8), 4)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(not hasattr(os, "register_at_fork"), reason="this system has no fork")
def test_starting_ffmpeg_runs_no_python_in_a_forked_process(tmp_path):
    forks = []
    os.register_at_fork(before=lambda: forks.append(True))
    write_video(tmp_path / "a.mp4", np.zeros((3, 16, 16, 3), np.uint8), 3)
    assert not forks


def test_memory_does_not_grow_with_a_videos_length(tmp_path, monkeypatch):
    monkeypatch.setattr(clip, "HELD_BYTES", 500_000)
    shown, peaks = clip.Clip([blob(step=4)], fit_camera(blob())), []
    shown.frames(1, 96)
    for count in (30, 200):
        tracemalloc.start()
        write_video(tmp_path / "a.mp4", shown.stream(count, 96), count)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 2e6  # The further frames are 4.7 MB.


@pytest.mark.parametrize("up", ["y", "-z"])
def test_crops_find_the_fault_and_magnify_that_square(files, tmp_path, up):
    (row,) = render_files(files["stained"], tmp_path, reference=files["original"], crops=True, up=up, **SMALL)
    view, left, top, side = row.region.split(",")
    square = (int(left), int(top), int(left) + int(side), int(top) + int(side))
    with Image.open(row.folder / "crop.png") as crop, Image.open(row.folder / f"{view}.png") as whole:
        assert crop.getpixel((48, 48)) == RED
        assert psnr(np.asarray(crop.reduce(6)), np.asarray(whole.crop(square))) > 30
        figure = np.asarray(Image.open(tmp_path / "crops.png"))
        assert figure.shape == (96 + 14, 3 * 97 - 1, 3)
        assert (figure[:96, -96:] == np.asarray(crop)).all()
        assert tuple(figure[48, 97 + 48]) != RED


def test_a_region_can_be_chosen(files, tmp_path):
    rows = render_files([files["original"], files["coarse"]], tmp_path, region="Front 0, 0, 96", **SMALL)
    for row in rows:
        assert row.region == "front,0,0,96"
        assert (iio.imread(row.folder / "crop.png") == iio.imread(row.folder / "front.png")).all()


@pytest.mark.parametrize("text", ["192", "silver", " #C0C0C0", "192, 192, 192", (192, 192, 192)])
def test_a_colour_can_be_written_in_several_ways(text):
    assert parse_colour(text) == (192, 192, 192)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"background": "300"}, "not a colour"),
        ({"background": "#ffffff80"}, "not a colour"),
        ({"background": "1,2"}, "not a colour"),
        ({"region": "front,1,2"}, "not a region"),
        ({"region": "front,90,0,10"}, "within a picture"),
        ({"crops": True}, "Give a second"),
        ({"start_angle": float("nan")}, "nan degrees"),
        ({"video": True, "frames": 0}, "0 frames"),
        ({"video": True, "frames": None, "seconds": 60}, "1800 frames"),
        ({"frame_rate": 0}, "0 frames a second"),
    ],
)
def test_a_bad_option_writes_nothing(files, tmp_path, options, message):
    with pytest.raises(PointjuryError, match=message):
        render_files(files["original"], tmp_path / "out", **SMALL | options)
    assert not (tmp_path / "out").exists()
