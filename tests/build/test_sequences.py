import io
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import pointjury as pj
from pointjury.study.build.description import describe_stimuli
from pointjury.study.config.study_toml import read_config
from pointjury.study.folder import StudyFolder
from tests.shapes import answer_all, blob, set_keys, unpack_frames

FRAMES = 4


def frame(index, step):
    """A blob that moves right. The last frame alone needs a further bit."""
    cloud = blob(step=step)
    return pj.Cloud(cloud.points + np.float32([36 * index, 0, 0]), cloud.colours)


@pytest.fixture
def moving(made_once, tmp_path):
    def make(folder):
        for condition, step, first in (("reference", 3, 1000), ("mild", 4, 0), ("rough", 8, 8)):
            for index in range(FRAMES):
                lossless = condition == "mild" and index == 1
                path = folder / "clouds" / condition / "walk" / f"walk_{first + index}.ply"
                pj.write_ply(path, frame(index, 3 if lossless else step))
                if condition == "rough":
                    path.with_suffix(".bin").write_bytes(bytes(100))
        (folder / "clouds/mild/walk.bin").write_bytes(bytes(3000))
        pj.init_study(folder, clouds=folder / "clouds")
        keys = {"engine": '"cpu"', "size": 48, "frames": 2, "seconds": 0.8, "frame_rate": 10}
        set_keys(folder, **keys, stills=1, metrics='["d1_psnr", "y_psnr"]', bootstrap=20)
        pj.build_study(folder)

    return shutil.copytree(made_once("moving", make), tmp_path / "study")


def first_question(study):
    app = pj.create_app(study)
    client = app.test_client()
    client.post("/api/join", json={"consent": True})
    question = client.get("/api/question").json
    download = client.get(question["cards"][0]["frames"]).data
    app.extensions["pointjury"].store.close()
    return question["display"], download


def test_metrics_are_pooled_over_frames_with_one_peak_and_rates_over_all_points(moving):
    table = pd.read_csv(moving / "build/metrics.csv").set_index("condition")
    peaks = [pj.Reference(frame(i, 3)).peak for i in range(FRAMES)]
    assert peaks[0] < max(peaks)
    own = [
        pj.Reference(frame(i, 3), peak=max(peaks)).measure(frame(i, 4), metrics="d1_psnr")["d1_psnr"]
        for i in (0, 2, 3)
    ]
    assert table["d1_psnr"]["mild"] == pytest.approx(np.mean([*own, 99.99]))
    assert table["bpp"].tolist() == pytest.approx(np.array([24000, 3200]) / (FRAMES * len(frame(0, 3))))
    assert table["mbit_s"].tolist() == pytest.approx([24000 / 0.4e6, 3200 / 0.4e6])
    over_time = pd.read_csv(moving / "build/frame-metrics.csv").query("condition == 'mild'")
    assert over_time["seconds"].tolist() == [0, 0.1, 0.2, 0.3]
    assert over_time["d1_psnr"].tolist() == pytest.approx([own[0], np.inf, *own[1:]])

    set_keys(moving, metrics_every=2)
    assert pj.build_study(moving).redone == 0
    assert pd.read_csv(moving / "build/metrics.csv")["d1_psnr"][0] == pytest.approx(np.mean(own[:2]))


def test_a_standing_camera_sees_the_motion_and_needs_no_clouds_to_serve(moving):
    assert first_question(moving)[0].items() >= {"frames": 8, "seconds": 0.8}.items()
    set_keys(moving, camera='"Stand"')
    manifest = pj.build_study(moving).manifest
    shutil.rmtree(moving / "clouds")
    display, download = first_question(moving)
    assert (display["frames"], display["seconds"]) == (FRAMES, 0.4)
    covered = (unpack_frames(download) != 128).any(axis=(1, 3))
    middles = [np.flatnonzero(columns).mean() for columns in covered]
    assert (np.diff(middles) > 3).all()
    said = " ".join(describe_stimuli(manifest, read_config(StudyFolder(moving))))
    assert "4 frames played at 10 a second, and the camera stood" in said and "turn" not in said


@pytest.mark.parametrize("display", ["gif", "views"])
def test_the_other_displays_play_a_sequence(moving, display):
    set_keys(moving, display=f'"{display}"')
    pj.build_study(moving)
    shown, download = first_question(moving)
    count = Image.open(io.BytesIO(download)).n_frames if display == "gif" else len(unpack_frames(download))
    assert (shown["mode"], shown["frames"], count) == (display.replace("views", "rotation"), 8, 8)


def test_only_a_changed_frame_is_measured_again_and_a_missing_one_is_named(moving, monkeypatch):
    path = moving / "clouds/rough/walk/walk_10.ply"
    pj.write_ply(path, frame(2, 6))
    measured, measure = [], pj.Reference.measure
    monkeypatch.setattr(pj.Reference, "measure", lambda *a, **k: measured.append(1) or measure(*a, **k))
    assert (pj.build_study(moving).redone, len(measured)) == (1, 1)
    path.unlink()
    with pytest.raises(pj.PointjuryError, match=r"rough.walk has 3 frames .* walk_1002\.ply is missing"):
        pj.build_study(moving)


def test_people_who_saw_a_sequence_lock_its_speed(moving):
    set_keys(moving, camera='"stand"')
    pj.build_study(moving)
    answer_all(moving)
    set_keys(moving, frame_rate=25)
    with pytest.raises(pj.PointjuryError, match="already seen"):
        pj.build_study(moving)


def test_the_report_and_its_archive_plot_the_metrics_over_time(moving, tmp_path):
    pj.simulate_answers(moving, 4)
    archive = pj.export_answers(moving, tmp_path / "public.zip", format="archive", simulated=True)
    report = pj.analyze_study(archive)
    mild, rough = report.figure("metrics-over-time").axes[0].lines
    assert list(mild.get_xdata()) == [0, 0.1, 0.2, 0.3] and np.isnan(mild.get_ydata()[1])
    assert mild.get_ydata()[0] > rough.get_ydata()[0]
    assert "Mbit/s" in report.page.read_text("utf-8")
