import numpy as np
import pytest
from PIL import Image, ImageSequence

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import read_cloud
from pointjury.render.camera import VIEWS, fit_camera
from pointjury.render.frames import LIGHT_PACK, pack_frames
from pointjury.render.gif import write_gif
from pointjury.render.pictures import write_pictures
from pointjury.render.scene import Scene
from tests.render.clouds import drawn
from tests.shapes import blob, unpack_frames


def reopened(path):
    with Image.open(path) as gif:
        shown = [
            (np.asarray(frame.convert("RGB")), frame.info["duration"])
            for frame in ImageSequence.Iterator(gif)
        ]
        assert gif.info["loop"] == 0
    return np.array([frame for frame, _ in shown]), [delay for _, delay in shown]


@pytest.mark.parametrize(
    ("count", "seconds"), [(100, 8), (50, 2), (60, 2), (120, 2), (1, 8), (1, 600), (9, 0.02)]
)
def test_a_gif_loops_and_keeps_its_length_at_any_frame_rate(tmp_path, count, seconds):
    frames = np.arange(count, dtype=np.uint8).repeat(8 * 8 * 3).reshape(count, 8, 8, 3)
    write_gif(tmp_path / "a.gif", frames, seconds=seconds)
    _, delays = reopened(tmp_path / "a.gif")
    assert sum(delays) == 1000 * seconds
    assert len(delays) == min(count, 50 * seconds)
    assert 20 <= min(delays) >= max(delays) - 10


def test_a_gif_of_a_blank_turn_keeps_its_length(tmp_path):
    write_gif(tmp_path / "a.gif", np.full((5, 8, 8, 3), 128, np.uint8), seconds=3)
    shown, delays = reopened(tmp_path / "a.gif")
    assert (shown == 128).all() and sum(delays) == 3000


def test_a_gif_has_one_palette_and_a_fixed_patch_never_flickers(tmp_path):
    y, x = np.indices((64, 64))
    frames = np.full((12, 80, 96, 3), 128, np.uint8)
    for number, frame in enumerate(frames):
        frame[:64, :64] = np.stack([(4 * x + 20 * number) % 256, 4 * y, np.full_like(x, 20 * number)], axis=2)
        frame[70:, 70:80], frame[70:, 80:] = (201, 77, 13), (129, 128, 128)
    write_gif(tmp_path / "a.gif", frames)
    shown, _ = reopened(tmp_path / "a.gif")
    assert (shown[:, 64:] == shown[0, 64:]).all()
    assert len(np.unique(shown.reshape(-1, 3), axis=0)) <= 256
    assert (drawn(shown) == drawn(frames)).all()
    assert np.abs(shown.astype(int) - frames)[drawn(frames)].mean() < 12


def test_a_shaded_turn_and_its_views_are_written_exactly(tmp_path):
    scene = Scene(blob(coloured=False), fit_camera(blob(), size=96))
    turn, views = scene.turn(10), scene.views()
    write_pictures(str(tmp_path / "new"), turn, views, seconds=1)
    assert (reopened(tmp_path / "new" / "rotation.gif")[0] == turn).all()
    assert {path.stem for path in (tmp_path / "new").iterdir()} == {"rotation", "sheet", *VIEWS}
    sheet = np.asarray(Image.open(tmp_path / "new" / "sheet.png"))
    for number, (name, view) in enumerate(zip(VIEWS, views, strict=True)):
        assert (np.asarray(Image.open(tmp_path / "new" / f"{name}.png")) == view).all()
        assert (sheet[number // 3 * 110 :, number % 3 * 97 :][:96, :96] == view).all()
    assert len({view.tobytes() for view in views}) == 6


@pytest.mark.parametrize("levels", [1, 2, 256])
def test_packed_frames_are_lossless(levels):
    frames = np.full((3, 150, 150, 3), 128, np.uint8)  # The last stays blank.
    frames[0] = np.random.default_rng(0).integers(0, levels, (150, 150, 3), np.uint8)
    frames[1, 20:90, 7:, 2] = frames[0, 20:90, 7:, 2]
    assert np.array_equal(unpack_frames(pack_frames(frames)), frames)


def test_a_real_avatars_gif_is_close_and_a_real_shaded_turn_is_light(real_study, tmp_path, monkeypatch):
    loot, bunny = (read_cloud(real_study / "reference" / f"{name}.ply") for name in ("loot", "bunny"))
    turn = Scene(loot, fit_camera(loot)).turn(6)
    write_gif(tmp_path / "a.gif", turn)
    error = (reopened(tmp_path / "a.gif")[0].astype(float) - turn)[drawn(turn)]
    assert 10 * np.log10(255**2 / np.mean(error**2)) > 38
    shaded = Scene(Cloud(bunny.points), fit_camera(bunny)).turn(4)
    monkeypatch.setattr("pointjury.render.frames.LIGHT_PACK", LIGHT_PACK / 25)  # They stand for 100 frames.
    assert 25 * len(pack_frames(shaded)) < 3e6
