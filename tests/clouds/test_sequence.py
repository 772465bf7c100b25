import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pointjury import Cloud, PointjuryError, write_ply
from pointjury.clouds.search import find_sequences
from pointjury.clouds.sequence import check_pairing, frame_files, open_sequence, sequence_name


def write_frames(folder, names, seeds=None):
    """A shell that drifts along x, or with `seeds` a differently shaped one for each name."""
    folder.mkdir(parents=True, exist_ok=True)
    directions = np.random.default_rng(0).normal(size=(3000, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    for index, name in enumerate(names):
        radii = np.random.default_rng(seeds[index] if seeds else 0).uniform(10, 60, 3)
        write_ply(folder / name, Cloud((directions * radii + [5 * index, 0, 0]).astype(np.float32)))
    return folder


def test_frames_come_in_numerical_order_from_a_folder_or_a_pattern(tmp_path):
    names = [f"loot_vox10_{number}_r01.ply" for number in (8, 9, 10, 11)]
    folder = write_frames(tmp_path / "loot", names)
    for other in ("loot_vox10_8_r01.bin", "loot_vox10_8_r01.drc", "._loot_vox10_8_r01.ply", "notes.txt"):
        (folder / other).touch()
    for path in (folder, folder / "loot_vox10_%04d_r01.ply", folder / "LOOT_vox10_%d_r01.ply"):
        assert [file.name for file in frame_files(path)] == names
    centres = [cloud.points[:, 0].mean() for cloud in open_sequence(folder)]
    assert np.diff(centres) == pytest.approx([5, 5, 5], abs=1e-3)
    assert len(open_sequence(folder / names[0])) == 1
    assert {sequence_name(path) for path in (folder, "loot.ply", "loot_%04d.ply", folder / "%d.ply")} == {
        "loot"
    }


@pytest.mark.parametrize("names", [["a.ply", "b.ply"], ["a1.ply", "a01.ply"], ["a1.ply", "b2.ply"], []])
def test_a_folder_that_is_not_one_sequence_is_refused(tmp_path, names):
    with pytest.raises(PointjuryError, match="pattern"):
        frame_files(write_frames(tmp_path, names))


@pytest.mark.parametrize(
    ("numbers", "missing"), [((21, 22, 24), 23), ((22, 23, 24), 21), ((0, 2, 3), 22), ((0, 1, 2), 24)]
)
def test_the_missing_frame_is_named(tmp_path, numbers, missing):
    whole = open_sequence(write_frames(tmp_path / "a", [f"f{number}.ply" for number in range(21, 25)]))
    short = open_sequence(write_frames(tmp_path / "b", [f"d{number:04}.ply" for number in numbers]))
    check_pairing(whole, whole)
    for pair in ((whole, short), (short, whole)):
        with pytest.raises(PointjuryError, match=rf"b has 3 frames .* f{missing}\.ply is missing"):
            check_pairing(*pair)


def test_numbered_clouds_are_frames_only_if_they_move_smoothly(tmp_path):
    write_frames(tmp_path / "people/loot", ["0001.ply", "0002.ply", "0003.ply"])
    write_frames(tmp_path, ["cat_022.ply", "cat_023.ply", "cat_024.ply", "bunny.ply"])
    write_frames(tmp_path / "chair", ["chair_0001.ply", "chair_0002.ply", "chair_0003.ply"], seeds=[1, 2, 3])
    moving = {"cat": tmp_path / "cat_%03d.ply", "people/loot": tmp_path / "people/loot"}
    assert find_sequences(tmp_path) == moving
    assert find_sequences(tmp_path, assume=True) == moving | {"chair": tmp_path / "chair"}


def test_fast_motion_is_known_by_its_steadiness(tmp_path):
    points = open_sequence(write_frames(tmp_path, ["shell.ply"]) / "shell.ply")[0].points
    for name, angles in {"turning": [0, 15, 30, 45, 60], "jumbled": [30, 0, 45, 15, 60]}.items():
        for index, angle in enumerate(angles):
            turned = Rotation.from_euler("z", angle, degrees=True).apply(points.copy())
            write_ply(tmp_path / name / f"{index}.ply", Cloud(turned))
    assert list(find_sequences(tmp_path)) == ["turning"]


def test_a_real_capture_is_a_sequence(data):
    assert list(find_sequences(data / "sequence")) == ["cat-16-frames"]


def test_links_back_to_a_folder_above_are_not_followed(tmp_path):
    folder = write_frames(tmp_path / "loot", ["0001.ply", "0002.ply"])
    for name in ("up", "top"):
        (folder / name).symlink_to(tmp_path, target_is_directory=True)
    assert find_sequences(tmp_path, assume=True) == {"loot": folder}


def test_a_sequence_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("pointjury.limits.SEQUENCE_FRAMES", 2)
    for path in (write_frames(tmp_path, ["1.ply", "2.ply", "3.ply"]), tmp_path / "%d.ply"):
        with pytest.raises(PointjuryError, match="limit of 2 frames"):
            frame_files(path)
