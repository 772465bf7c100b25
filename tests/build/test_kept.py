"""Answers always reach a report, and nobody is seated at pictures that cannot load."""

import shutil

import numpy as np
import pandas as pd
import pytest

from pointjury import Cloud, PointjuryError, archive_answers, build_study, create_app, write_ply
from pointjury.study.answered_build import answered_build
from pointjury.study.answers import read_answered_protocols
from pointjury.study.build.manifest import read_manifest
from pointjury.study.config.study_toml import read_config
from pointjury.study.folder import StudyFolder
from tests.shapes import answer_all, blob, set_keys


def answered(root):
    study = StudyFolder(root)
    return answered_build(study, read_config(study), read_answered_protocols(study))


def test_answers_keep_their_metrics_and_identical_pixels_pass_the_lock(built_study):
    answer_all(built_study)
    before = answered(built_study).metrics
    shutil.rmtree(built_study / "build")
    path = built_study / "clouds/reference/plain.ply"
    path.write_bytes(path.read_bytes().replace(b"element", b"comment saved again\nelement", 1))
    pd.testing.assert_frame_equal(answered(built_study).metrics, before)

    assert not build_study(built_study, metrics=False).manifest.measured
    answer_all(built_study)  # Serving waits for no metric.
    shutil.rmtree(built_study / "clouds")
    pd.testing.assert_frame_equal(answered(built_study).metrics, before)
    shutil.rmtree(built_study / "build")
    pd.testing.assert_frame_equal(answered(archive_answers(built_study)).metrics, before)


def test_metrics_are_chosen_and_those_left_for_later_are_computed_by_the_analysis(built_study):
    shutil.rmtree(built_study / "build/records/metrics")
    set_keys(built_study, metrics='["cd", "hd"]')
    assert "Some metrics are left" in build_study(built_study, metrics=False).summary()
    answer_all(built_study)
    built = answered(built_study)
    assert list(built.metrics.columns[-3:]) == ["peak", "cd", "hd"] and not built.warnings
    assert built.metrics[["cd", "hd"]].notna().all().all()
    set_keys(built_study, metrics='["d1_psnr"]')
    assert answered(built_study).metrics["d1_psnr"].notna().all()
    set_keys(built_study, metrics='["pcmq"]')
    with pytest.raises(PointjuryError, match=r"analysis\.metrics: There is no metric 'pcmq'"):
        build_study(built_study)


def test_missing_or_cut_media_are_refused_and_built_again(built_study):
    manifest, media = read_manifest(StudyFolder(built_study)), built_study / "build/media"
    source = manifest.sources[0]
    whole = {path: path.read_bytes() for path in media.iterdir()}
    damage = {
        source.stimuli[0].media.frames: -1,
        source.stimuli[1].media.stills[1]: -1,
        source.hidden_reference.frames: 0,
        manifest.practice.stimuli[2].media.stills[0]: 0,
        source.stimuli[2].media.stills[0]: None,
    }
    for count, (name, length) in enumerate(damage.items(), 1):
        (media / name).unlink()
        if length is not None:
            (media / name).write_bytes(whole[media / name][:length])
        with pytest.raises(PointjuryError, match=rf"missing or cut short \({count},"):
            create_app(built_study)
    build_study(built_study)
    assert {path: path.read_bytes() for path in media.iterdir()} == whole


def test_labels_rename_without_a_build_and_unlock_nothing(built_study):
    answer_all(built_study)
    path = built_study / "stimuli.csv"
    table = pd.read_csv(path)

    def labelled(**labels):
        table.assign(Label=[labels.get(f"row{row}") for row in range(len(table))]).to_csv(path, index=False)
        return answered(built_study)

    built = labelled(row0="Painted blob", row2="G-PCC (octree)")
    assert not built.warnings
    assert [built.labels.of(*names) for names in table[["source", "condition"]].to_numpy()] == [
        *("Painted blob", "codec-fine", "G-PCC (octree)", "codec-rough"),
        *("plain", "codec-fine", "G-PCC (octree)", "codec-rough"),
    ]
    answer_all(built_study)
    assert "'codec-mid' has the labels 'A' and 'B'" in labelled(row2="A", row6="B").warnings[0]
    assert "would both be 'Codec-Fine'" in labelled(row2="Codec-Fine").warnings[0]


def test_a_stray_reference_point_is_reported_and_moves_nothing(built_study):
    before = read_manifest(StudyFolder(built_study)).sources[1]
    cloud = blob(1, False)
    write_ply(built_study / "clouds/reference/plain.ply", Cloud(np.vstack([cloud.points, [[3000, 0, 0]]])))
    manifest = build_study(built_study).manifest
    assert [s.digest for s in manifest.sources[1].stimuli] == [s.digest for s in before.stimuli]
    stray, peaks = manifest.findings
    assert "plain: the reference has stray points far from the rest (1 of" in stray
    assert "from 127 for painted to 4095 for plain" in peaks
