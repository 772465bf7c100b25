import shutil
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock
from PIL import Image

from pointjury import __version__
from pointjury.clouds.read import read_cloud
from pointjury.clouds.write import write_ply
from pointjury.errors import PointjuryError
from pointjury.metrics.measure import Reference
from pointjury.render.engines.cpu import CpuEngine
from pointjury.render.scene import Scene
from pointjury.study.build.description import describe_stimuli
from pointjury.study.build.inputs import Inputs, current_manifest
from pointjury.study.build.manifest import read_manifest
from pointjury.study.build.media import SourceRenderer
from pointjury.study.build.metric_table import metric_directions, read_metrics
from pointjury.study.build.pipeline import build_study
from pointjury.study.config.init import init_study
from pointjury.study.config.stimuli import read_stimuli
from pointjury.study.config.study_toml import read_config
from pointjury.study.folder import StudyFolder
from tests.shapes import answer_all, blob, set_keys, unpack_frames, write_clouds


def media(study):
    return {path.name: path.read_bytes() for path in (study / "build/media").iterdir()}


def test_the_table_holds_each_stimulus_own_metrics(built_study):
    table = pd.read_csv(built_study / "build/metrics.csv").set_index(["source", "condition"])
    assert len(table) == 6
    reference, decoded = (
        read_cloud(built_study / "clouds" / c / "painted.ply") for c in ("reference", "codec-mid")
    )
    expected = Reference(reference).measure(decoded, bits=4000)
    assert table.loc["painted", "codec-mid"][list(expected)].to_dict() == pytest.approx(expected, rel=1e-12)
    assert table.loc["plain"]["vqoe"].isna().all()
    assert read_manifest(StudyFolder(built_study)).findings == []


def test_media_is_lossless_opaque_and_inside_the_crop(built_study):
    manifest, files = read_manifest(StudyFolder(built_study)), media(built_study)
    assert not any(word in name for name in files for word in ("codec", "painted", "reference"))
    source = manifest.sources[0]
    assert source.hidden_reference.frames != source.reference.media.frames
    assert files[source.hidden_reference.frames] == files[source.reference.media.frames]
    left, top, width, height = source.crop
    assert width < manifest.size
    for stimulus in source.stimuli:
        frames = unpack_frames(files[stimulus.media.frames])
        assert len(frames) == manifest.frames
        assert np.array_equal(
            frames[0], Image.open(built_study / stimulus.pictures / "front.png").convert("RGB")
        )
        assert unpack_frames(files[stimulus.media.stills[0]]).shape[:2] == (1, source.still_size)
        frames[:, top : top + height, left : left + width] = 128
        assert (frames == 128).all()


def test_six_views_are_drawn_once_and_give_the_usual_view_metrics(tmp_path, monkeypatch):
    clouds = {"reference": blob(0, step=2), "rough": blob(0, step=6)}
    for name, cloud in clouds.items():
        write_ply(tmp_path / "clouds" / name / "painted.ply", cloud)
    expected = Reference(clouds["reference"]).measure(clouds["rough"])
    init_study(tmp_path, clouds=tmp_path / "clouds")
    set_keys(tmp_path, engine='"cpu"', frames=1, stills=0, metrics='"view_psnr, view_ssim"')
    drawn, views = [], Scene.views
    monkeypatch.setattr(Scene, "views", lambda scene, *only: drawn.append(scene) or views(scene, *only))
    build_study(tmp_path)
    assert len(drawn) == 2 + 3  # With the practice clouds.
    row = pd.read_csv(tmp_path / "build/metrics.csv").iloc[0]
    assert [row["view_psnr"], row["view_ssim"]] == pytest.approx(
        [expected["view_psnr"], expected["view_ssim"]], rel=1e-12
    )


def test_only_what_changed_is_redone(built_study):
    before = media(built_study)
    assert build_study(built_study).redone == 0
    write_ply(built_study / "clouds/codec-mid/plain.ply", blob(1, False, 5))
    with pytest.raises(PointjuryError, match="changed since the last build"):
        current_manifest(StudyFolder(built_study), read_config(StudyFolder(built_study)))
    assert build_study(built_study).redone == 1
    after = media(built_study)
    assert len(after) == len(before) and len(after.keys() - before.keys()) == 3
    write_ply(built_study / "clouds/reference/plain.ply", blob(2, False))
    assert build_study(built_study).redone == 4
    (
        built_study
        / "build/media"
        / read_manifest(StudyFolder(built_study)).sources[0].reference.media.frames
    ).unlink()
    assert build_study(built_study).redone == 1


def test_a_new_bitstream_changes_the_rate_and_no_picture(built_study):
    (built_study / "clouds/codec-mid/plain.bin").write_bytes(bytes(1000))
    built = build_study(built_study)
    assert built.redone == 0
    rates = pd.read_csv(built_study / "build/metrics.csv").query("source == 'plain'")["bpp"]
    assert list(rates * len(blob(1))) == pytest.approx([4000, 8000, 4000])
    assert "plain: the bitrates are unequal" in built.summary()
    path = built_study / "stimuli.csv"
    pd.read_csv(path).assign(codec="one").to_csv(path, index=False)
    assert build_study(built_study).manifest.findings == []


def test_a_build_with_nothing_to_do_opens_no_cloud(built_study):
    build_study(built_study)
    script = (
        "import sys; opened = []; sys.addaudithook(lambda e, a: e == 'open' and opened.append(str(a[0])));"
        "from pointjury.study.build.pipeline import build_study; build_study(sys.argv[1]);"
        "print([p for p in opened if p.endswith('.ply')])"
    )
    assert subprocess.check_output([sys.executable, "-c", script, built_study], text=True).strip() == "[]"


def test_a_killed_build_carries_on_to_the_same_result(built_study):
    folder = StudyFolder(built_study)
    digests = [s.digest for source in read_manifest(folder).sources for s in source.stimuli]
    table = folder.metrics.read_bytes()
    shutil.rmtree(folder.build)
    with subprocess.Popen([sys.executable, "-m", "pointjury", "build", built_study]) as process:
        while process.poll() is None and not any(folder.build.glob("records/metrics/*/[!.]*.json")):
            time.sleep(0.002)
        process.kill()
    built = build_study(built_study)
    assert built.redone < 8
    assert [s.digest for source in built.manifest.sources for s in source.stimuli] == digests
    assert folder.metrics.read_bytes() == table


def test_a_bad_cloud_is_named_and_the_other_work_is_kept(built_study):
    path = built_study / "clouds/codec-mid/plain.ply"
    whole = path.read_bytes()
    path.write_bytes(whole[:-100])
    write_ply(built_study / "clouds/codec-mid/painted.ply", blob(0, True, 5))
    with pytest.raises(PointjuryError, match=r"codec-mid.plain\.ply"):
        build_study(built_study)
    path.unlink()
    with pytest.raises(PointjuryError, match=r"stimuli\.csv lists 'clouds/codec-mid/plain\.ply'"):
        build_study(built_study)
    path.write_bytes(whole)
    drawn = (built_study / "build/pictures/painted/codec-mid/front.png").stat().st_mtime_ns
    assert build_study(built_study).redone == 1  # Only the metrics were left.
    assert (built_study / "build/pictures/painted/codec-mid/front.png").stat().st_mtime_ns == drawn


def test_what_people_have_seen_is_never_replaced(built_study):
    answer_all(built_study)
    seen = media(built_study)
    path = built_study / "clouds/codec-mid/plain.ply"
    original = path.read_bytes()
    write_ply(path, blob(1, False, 5))
    with pytest.raises(PointjuryError, match=r"already seen 'codec-mid' of 'plain'.*pointjury archive"):
        build_study(built_study)
    path.write_bytes(original)
    shutil.rmtree(built_study / "build/pictures")
    build_study(built_study)
    assert media(built_study) == seen
    shutil.rmtree(built_study / "build")
    build_study(built_study)
    assert sorted(media(built_study).values()) == sorted(seen.values())


def test_pictures_do_not_change_under_a_running_server(built_study):
    with FileLock(StudyFolder(built_study).serve_lock):
        assert build_study(built_study).redone == 0
        set_keys(built_study, frames=4)
        with pytest.raises(PointjuryError, match="being served"):
            build_study(built_study)


def test_a_study_moved_away_from_its_clouds_carries_on(tmp_path):
    init_study(tmp_path / "study", clouds=write_clouds(tmp_path / "clouds"))
    (tmp_path / "far").mkdir()
    moved = (tmp_path / "study").rename(tmp_path / "far" / "my study")
    set_keys(moved, engine='"cpu"', size=48, frames=2, display='"views"', metrics='["cd"]')
    manifest = build_study(moved).manifest
    assert (manifest.frames, len(manifest.sources[0].reference.media.stills)) == (6, 6)
    assert build_study(moved).redone == 0
    shutil.rmtree(tmp_path / "clouds")
    assert current_manifest(StudyFolder(moved), read_config(StudyFolder(moved))) == manifest


def test_findings_name_each_thing_that_would_spoil_a_study(built_study):
    cloud = blob(0)
    spoilt = {
        "halved": replace(cloud, points=cloud.points / 2),
        "shifted": replace(cloud, points=cloud.points + np.float32([0, 0, 9])),
        "swapped": replace(cloud, points=cloud.points[:, [0, 2, 1]]),
        "gone": replace(cloud, points=cloud.points + 5000),
        "copy": replace(cloud, points=cloud.points[::-1], colours=cloud.colours[::-1]),
        "unlit": replace(cloud, colours=cloud.colours // 128),
        "dim": replace(cloud, colours=cloud.colours // 8),
        "grey": blob(0, False),
        "outlier": replace(cloud, points=np.vstack([cloud.points[1:], [[900, 900, 900]]])),
    }
    with (built_study / "stimuli.csv").open("a") as table:
        for name, item in spoilt.items():
            write_ply(built_study / f"{name}.ply", item)
            table.write(f"painted,{name},{name}.ply\n")
    findings = build_study(built_study).manifest.findings
    for text in [
        "halved is in another scale, 0.5 times",
        "shifted is in another position, 9 units",
        "swapped has other proportions",
        "gone is blank",
        "unlit is black",
        "dim is far darker than its reference",
        "reference and copy give identical pictures",
        "there is none in grey.",
        "outlier has 1 of its",
    ]:
        assert any(text in finding for finding in findings), text
    assert not any("codec-" in finding or "outlier is in" in finding for finding in findings)


def test_fewer_stills_are_built_when_asked(built_study):
    set_keys(built_study, stills=1)
    manifest = build_study(built_study).manifest
    assert manifest.still_frames == [0]
    assert {len(each.media.stills) for source in manifest.sources for each in source.stimuli} == {1}


def test_a_fixed_point_size_is_in_the_pixels_of_a_video(built_study):
    set_keys(built_study, display='"video"', size=512, point_size=3)
    study = StudyFolder(built_study)
    source = read_stimuli(study.stimuli)[0]
    renderer = SourceRenderer(source, Inputs(study), read_config(study), CpuEngine())
    assert renderer.clip(source.reference).scene.resized(1080).point_size == 3


def test_one_stimulus_can_have_its_own_point_size(built_study):
    path = built_study / "stimuli.csv"
    pd.read_csv(path).assign(point_size=[None, None, 7, *[None] * 5]).to_csv(path, index=False)
    built = build_study(built_study)
    assert built.redone == 1 and built.manifest.sources[0].stimuli[1].point_size == 7
    said = " ".join(describe_stimuli(built.manifest, read_config(StudyFolder(built_study))))
    assert "The point size of 1 cloud was set by hand, to 7 pixels." in said
    assert f"drawn by pointjury {__version__}" in said


def test_people_can_practise_on_a_source_that_then_leaves_the_study(built_study):
    path = built_study / "stimuli.csv"
    pd.read_csv(path)[::-1].to_csv(path, index=False)
    set_keys(built_study, practice_source='"Painted"')
    manifest = build_study(built_study).manifest
    assert [source.name for source in manifest.sources] == ["plain"]
    assert [s.condition for s in manifest.practice.stimuli] == ["fine", "codec-mid", "codec-rough"]
    answer_all(built_study)
    assert build_study(built_study).redone == 0


def test_colour_off_studies_geometry_alone(built_study):
    path = built_study / "stimuli.csv"
    table = pd.read_csv(path)
    table.assign(colour=["off"] + [""] * 7).to_csv(path, index=False)
    source = build_study(built_study).manifest.sources[0]
    assert not any(stimulus.coloured for stimulus in (source.reference, *source.stimuli))
    assert pd.read_csv(built_study / "build/metrics.csv")["y_psnr"].isna().all()


def test_own_metric_columns_are_joined_by_name(built_study):
    own = built_study / "own.csv"
    own.write_text("PCQM run\n\nSource;Condition;PCQM\nPLAIN;codec-mid;0,25\npainted;codec-fine;0,5\n")
    set_keys(built_study, extra_metrics='"own.csv"', lower_is_better='["pcqm"]')
    folder = StudyFolder(built_study)
    table = read_metrics(folder, read_config(folder))
    assert table["PCQM"].fillna(0).tolist() == [0.5, 0, 0, 0, 0.25, 0]
    directions = metric_directions(table, read_config(folder))
    assert (directions["PCQM"], directions["cd"], directions["d1_psnr"]) == (False, False, True)
    build_study(built_study)
    assert pd.read_csv(folder.metrics)["PCQM"].sum() == 0.75
    own.write_text("source,condition,PCQM\nplane,codec-mid,1\n")
    with pytest.raises(PointjuryError, match="line 2: the study has no 'codec-mid' of 'plane'"):
        build_study(built_study)
