import pandas as pd
import pytest

from pointjury import Reference, build_study, init_study, write_ply
from tests.shapes import blob, set_keys


def test_view_metrics_do_not_follow_the_farther_camera_of_free_viewing(tmp_path):
    reference, rough = blob(step=3), blob(step=6)
    for name, cloud in (("reference", reference), ("rough", rough)):
        write_ply(tmp_path / "clouds" / name / "painted.ply", cloud)
    init_study(tmp_path, clouds=tmp_path / "clouds")
    set_keys(tmp_path, engine='"cpu"', frames=1, display='"3d"', metrics='"view_psnr"')
    build_study(tmp_path)
    expected = Reference(reference).measure(rough, metrics="view_psnr")["view_psnr"]
    assert pd.read_csv(tmp_path / "build/metrics.csv").view_psnr[0] == pytest.approx(expected, rel=1e-12)
