"""An arena of format version 1, whose folder is never edited, opens, decodes and resumes."""

import shutil
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from pointjury.arena.encode import decode_file
from pointjury.arena.report import report_arena
from pointjury.arena.run import read_results, run_arena
from pointjury.study.config.init import init_study


def test_version_1_opens_decodes_and_resumes(tmp_path, undrawn_figures):
    folder = shutil.copytree(Path(__file__).with_name("arena-version-1"), tmp_path / "arena")
    config, output = folder / "arena.toml", folder / "results"
    stored = pd.read_csv(output / "results.csv")
    pd.testing.assert_frame_equal(read_results(config)[["bpp", "d1_psnr"]], stored[["bpp", "d1_psnr"]])
    assert len(init_study(tmp_path / "study", clouds=output).conditions) == 3
    assert "BD-rate" in report_arena(config).read_text(encoding="utf-8")
    for job in stored.drop_duplicates(["source", "codec"]).itertuples():
        decode_file(output / job.bitstream, job.codec, tmp_path / "again.ply", config=config)
        assert (tmp_path / "again.ply").read_bytes() == (output / job.decoded).read_bytes()

    # Only coloured Draco is coded again, since it is now merged.
    config.write_text(f"metrics = 'standard'\n{config.read_text()}")
    again = run_arena(config, workers=1)
    recoded = again[(again.encode_seconds - stored.encode_seconds).abs() > 1e-12]
    expected = {("painted", "draco")} | ({("plain", "draco")} if version("DracoPy") != "2.2.0" else set())
    assert set(zip(recoded.source, recoded.codec, strict=True)) == expected
