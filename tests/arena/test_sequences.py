"""Sequences in the arena: found, coded frame by frame or whole, measured, decoded and put in a study."""

import sys

import numpy as np
import pytest

from pointjury.arena.encode import decode_file, encode_cloud
from pointjury.arena.report import report_arena
from pointjury.arena.report.figures import Measure, cloud_figure
from pointjury.arena.run import run_arena
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.sequence import open_sequence
from pointjury.errors import PointjuryError
from pointjury.metrics.measure import Reference
from pointjury.study.config.init import init_study
from pointjury.study.config.stimuli import read_stimuli
from tests.arena.arenas import THINNING, arena, ball, calls, save

FAKE_VPCC = """import pickle, sys
given = dict(word.split("=") for word in sys.argv[1:])
open("given", "a").write(" ".join(sys.argv[1:]))
if "--frameCount" in given:
    files = [given["--uncompressedDataPath"] % i for i in range(int(given["--frameCount"]))]
    frames = [open(file, "rb").read() for file in files]
    pickle.dump(frames, open(given["--compressedStreamPath"], "wb"))
    print("  TotalAttribute:       300 B      2400 b")
else:
    for i, frame in enumerate(pickle.load(open(given["--compressedStreamPath"], "rb"))):
        open(given["--reconstructedDataPath"] % i, "wb").write(frame)
"""


def walk(folder, sizes, first=8):
    """A ball that drifts. Frame 10 sorts before frame 8 as text."""
    points = ball(max(sizes), grid=False).points
    for index, size in enumerate(sizes):
        save(folder / f"walk_{first + index}.ply", Cloud(points[:size] + np.float32(index)))
    return folder


def test_a_sequence_meets_its_rate_and_goes_into_a_report_and_a_study(tmp_path, undrawn_figures):
    config = arena(tmp_path, "bpp = 3\nframe_rate = 25\n[codecs.draco]", sizes=[400])
    sizes = [3000, 9000, 3000, 9000, 9000, 3000, 9000, 3000]  # The sampled frames are not typical.
    frames = open_sequence(walk(tmp_path / "clouds/people/walk", sizes))
    results = run_arena(config, workers=1).set_index(["source", "target_bpp"])
    assert set(results.status) == {"ok"} and results.loc["c400"].mbit_s.isna().all()
    job, output = results.loc["people/walk", 3], tmp_path / "results"
    bits = 8 * (output / job.bitstream).stat().st_size
    assert job.bpp == pytest.approx(bits / sum(sizes)) == pytest.approx(3, rel=0.03)
    assert (job.frames, job.mbit_s) == (8, pytest.approx(bits / 8 * 25 / 1e6))
    decoded = decode_file(output / job.bitstream, "draco", tmp_path / "again")
    each = [Reference(a, peak=job.peak, views=False).measure(b) for a, b in zip(frames, decoded, strict=True)]
    assert job.d1_psnr == pytest.approx(np.mean([frame["d1_psnr"] for frame in each]))
    assert "Mbit/s" in report_arena(config).read_text(encoding="utf-8")
    panels = cloud_figure(results.reset_index(), Measure("d1_psnr", "D1", "dB", True), {"draco": {}}).axes
    assert [axes.get_xlabel() for axes in panels] == ["Rate, bits per point", "Rate, Mbit/s"]
    assert panels[1].lines[0].get_xdata() == pytest.approx([job.mbit_s])
    study = init_study(tmp_path / "study", clouds=output, bpp=3)
    (source,) = [s for s in read_stimuli(study.folder.stimuli) if s.name == "people/walk"]
    assert [len(open_sequence(tmp_path / "study" / stimulus.path)) for stimulus in source.clouds] == [8, 8]

    assert run_arena(config).attrs["ran"] == 0
    (output / job.decoded / "frame_0003.ply").unlink()
    assert run_arena(config).attrs["ran"] == 1
    config.write_text("every = 4\n" + config.read_text())
    again = run_arena(config).set_index(["source", "target_bpp"]).loc["people/walk", 3]
    assert again.d1_psnr == pytest.approx((each[0]["d1_psnr"] + each[4]["d1_psnr"]) / 2)


def test_all_frames_share_one_grid_and_a_cut_file_is_refused(tmp_path):
    config = arena(tmp_path, THINNING + "grid = true\ngrid_bits = 10", sizes=())
    pattern = walk(tmp_path / "frames", [200] * 3) / "walk_%04d.ply"
    result = encode_cloud(pattern, "thin", tmp_path / "out", parameter=50, config=config)
    assert result["bytes"] == 5 + (4 + 17) + 3 * (4 + 600) and len(calls(tmp_path)) == 6
    points = np.concatenate([frame.points for frame in open_sequence(pattern)])
    cells = (
        np.concatenate([frame.points for frame in open_sequence(result["decoded"])]) - points.min(axis=0)
    ) / (np.ptp(points, axis=0).max() / 1023)
    np.testing.assert_allclose(cells, np.rint(cells), atol=0.01)
    with pytest.raises(PointjuryError, match="new folder"):
        decode_file(result["bitstream"], "thin", tmp_path / "frames", config=config)
    whole = result["bitstream"].read_bytes()
    for content, cause in [
        (whole[:-9], "cut short"),
        (whole[: -(4 + 600)], "cut short"),  # Exactly between two frames.
        (whole + b"\0", "past its last frame"),
        (b"F\xff\xff\xff\xff" + whole[5:], "over the limit"),
        (b"F", "no sequence"),
    ]:
        result["bitstream"].write_bytes(content)
        with pytest.raises(PointjuryError, match=cause):
            decode_file(result["bitstream"], "thin", tmp_path / "again", config=config)
        assert not (tmp_path / "again").exists()


def test_an_empty_stream_of_one_frame_fails_the_job_and_leaves_no_bitstream(tmp_path):
    config, frames = arena(tmp_path, THINNING, sizes=()), walk(tmp_path / "walk", [100, 110])
    (tmp_path / "fault").write_text("encode empty 110")
    with pytest.raises(PointjuryError, match="empty bitstream"):
        encode_cloud(frames, "thin", tmp_path / "out", parameter=50, config=config)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["walk.log"]


def test_numbered_clouds_that_were_run_apart_stay_apart(tmp_path):
    config = arena(tmp_path, "sequences = false\n[codecs.draco]\nparameters = 6", sizes=())
    walk(tmp_path / "clouds", [3000] * 3)
    assert len(run_arena(config, workers=1)) == 3
    config.write_text(config.read_text().replace("sequences = false", ""))
    assert run_arena(config).attrs["kept"] == 3


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in programs are scripts")
def test_vpcc_codes_a_sequence_whole(tmp_path):
    """The programs here only record their arguments and copy the frames."""
    (checkout := tmp_path / "mpeg-pcc-tmc2/bin").mkdir(parents=True)
    for program in ("PccAppEncoder", "PccAppDecoder"):
        (checkout / program).write_text(f"#!{sys.executable} -S\n{FAKE_VPCC}")
        (checkout / program).chmod(0o755)
    config, frames = arena(tmp_path, "[codecs.vpcc]", sizes=()), walk(tmp_path / "walk", [100, 110, 120])
    result = encode_cloud(frames, "vpcc", tmp_path / "out", parameter=24, config=config)
    given = (checkout.parent / "given").read_text()
    assert given.count("--geometryQP") == 1 and "random-access" in given and "--frameCount=3" in given
    assert [len(frame) for frame in open_sequence(result["decoded"])] == [100, 110, 120]
    assert result["colour_bpp"] == 2400 / 330
