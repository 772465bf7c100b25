import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pandas as pd
import psutil
import pytest

from pointjury.arena.run import read_results, run_arena
from pointjury.clouds.cloud import Cloud
from pointjury.errors import PointjuryError
from pointjury.metrics import registry
from pointjury.metrics.measure import measure_files
from pointjury.metrics.registry import Metric, select_metrics
from tests.arena.arenas import THINNING, arena, ball, calls, noted_pids, running, save, wait_for

FIXED = THINNING + "parameters = [50, 100]\n"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_sweep_records_what_its_files_hold(tmp_path):
    settings = f"bpp = [6, 12]\n{THINNING}env = {{ BALLAST = 80_000_000 }}\n[codecs.draco]"
    config = arena(tmp_path, settings, sizes=[400], views=True)
    children = set(psutil.Process().children(recursive=True))
    results = run_arena(config, workers=1)
    assert set(psutil.Process().children(recursive=True)) <= children
    output = tmp_path / "results"
    table = pd.read_csv(output / "results.csv")
    assert len(table) == 4 and set(table.status) == {"ok"} and table.on_target.all()
    keys = [metric.key for metric in select_metrics()]
    for job in table.itertuples():
        size = int(job.source[1:])
        assert job.bpp == pytest.approx(8 * (output / job.bitstream).stat().st_size / size)
        assert job.bpp == pytest.approx(job.target_bpp, rel=0.03)
        assert min(job.encode_seconds, job.decode_seconds, job.encode_cpu_seconds, job.decode_cpu_seconds) > 0
    first = table.iloc[0]
    direct = measure_files(output / first.reference, output / first.decoded).iloc[0]
    assert list(first[keys]) == pytest.approx(list(direct[keys]), nan_ok=True)
    assert table[table.codec == "thin"].encode_memory_mb.between(80, 110).all()  # Its own, not pytest's.
    with closing(sqlite3.connect(output / "results.db")) as db:
        stored = [row[0] for row in db.execute("select d1_psnr from jobs order by source, condition")]
    assert stored == list(results.d1_psnr) == pytest.approx(list(table.d1_psnr))
    assert not list(output.rglob("*.log"))


def test_only_what_changed_is_redone(tmp_path, monkeypatch):
    folder = tmp_path / "first"
    config = arena(folder, FIXED)

    def rerun():
        results = run_arena(config)
        assert len(results) == len(pd.read_csv(folder / "results/results.csv"))
        return results.attrs["ran"], len(calls(folder)) // 2, len(results)

    assert rerun() == (4, 4, 4)
    with monkeypatch.context() as patch:
        patch.setattr("pointjury.arena.sources.file_digest", None)
        patch.setattr("pointjury.clouds.sequence.read_cloud", None)
        assert rerun() == (0, 0, 4)
    os.utime(folder / "clouds/c400.ply", (1, 1))
    assert rerun() == (0, 0, 4)
    save(folder / "clouds/c400.ply", ball(400, seed=9))
    assert rerun() == (2, 2, 4)
    edit(config, "[50, 100]", "[50, 70]\ntime_limit = 99")
    assert rerun() == (2, 2, 4)
    edit(config, "[50, 70]", "[50, 70, 100]")
    assert rerun() == (0, 0, 6)
    (folder / "results/thin@70/c500.bin").unlink()
    assert rerun() == (1, 1, 6)
    edit(config, "views = false", "views = false\npeak = 1023")
    assert rerun() == (6, 0, 6)
    assert set(read_results(config).peak) == {1023} and read_results(config).encode_seconds.notna().all()
    folder = folder.rename(tmp_path / "moved")
    config = folder / "arena.toml"
    assert rerun() == (0, 0, 6)
    (folder / "clouds/c500.ply").unlink()
    edit(folder / "thinning.py", "import time", "import time  # A new version.")
    assert rerun() == (3, 3, 3)
    edit(config, "time_limit = 99", "colour_bytes = 'colour: (\\d+)'")
    assert rerun() == (3, 3, 3)


def test_an_edit_to_what_a_script_imports_is_coded_again(tmp_path):
    config = arena(tmp_path, THINNING + "parameters = 50", sizes=[400])
    edit(tmp_path / "thinning.py", "import struct", "import struct\nfrom layers import network")
    (tmp_path / "layers").mkdir()
    for name, text in (("layers/network", "from . import sizes"), ("layers/sizes", ""), ("plots", "")):
        (tmp_path / f"{name}.py").write_text(text)
    assert list(run_arena(config).status) == ["ok"]
    with closing(sqlite3.connect(tmp_path / "results/results.db")) as db, db:
        db.execute("update jobs set code_key = null")  # As format version 1 left it.
    for name, ran in (("plots", 0), ("layers/sizes", 1)):
        (tmp_path / f"{name}.py").write_text("WIDTH = 2")
        assert run_arena(config).attrs["ran"] == ran


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("encode crash", "encoder of thin crashed"),
        ("encode exit", "exit code 3"),
        ("encode nothing", "did not write cloud.bin"),
        ("encode empty", "empty bitstream"),
        ("decode nothing", "decoder of thin did not write decoded.ply"),
        ("decode garbage", "unusable cloud"),
    ],
)
def test_a_faulty_codec_fails_its_own_job_and_is_tried_again(tmp_path, fault, message):
    config = arena(tmp_path, THINNING + "parameters = 200", sizes=(150, 500))
    (tmp_path / "fault").write_text(f"{fault} 150")
    bad, good = run_arena(config).itertuples()
    assert (bad.status, good.status) == ("failed", "ok")
    assert message in bad.error and pd.isna(bad.bpp)
    assert f"about to {fault.split()[1]}" in (tmp_path / "results" / bad.log).read_text()
    (tmp_path / "fault").unlink()
    mended = run_arena(config)
    assert mended.attrs["ran"] == 1 and set(mended.status) == {"ok"}
    assert not (tmp_path / "results" / bad.log).exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps hold of a process that detaches")
@pytest.mark.parametrize(("fault", "limit", "status"), [("hang", 3, "failed"), ("daemon", 100, "ok")])
def test_no_process_is_left_behind(tmp_path, fault, limit, status):
    config = arena(tmp_path, THINNING + f"parameters = 50\ntime_limit = {limit}", sizes=[400])
    (tmp_path / "fault").write_text(f"encode {fault}")
    (job,) = run_arena(config).itertuples()
    assert job.status == status and (status == "ok" or "time limit of 3 s" in job.error)
    assert not any(map(running, noted_pids(tmp_path)))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps hold of a process that detaches")
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_stopped_run_leaves_nothing_running_and_resumes(tmp_path, stop):
    config = arena(tmp_path, FIXED)
    (tmp_path / "fault").write_text("encode hang 500")
    (tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "pointjury", "arena", "run", config, "--workers", "1"]
    env = os.environ | {"TMPDIR": str(tmp_path / "scratch")}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as process:
        try:
            wait_for(lambda: noted_pids(tmp_path) and len(read_results(config)) == 2)
            with pytest.raises(PointjuryError, match="Another arena is running"):
                run_arena(config)
        finally:
            process.send_signal(getattr(signal, stop))
        assert "Traceback" not in process.stderr.read()
    wait_for(
        lambda: not any(map(running, noted_pids(tmp_path))) and not any((tmp_path / "scratch").iterdir())
    )
    (tmp_path / "fault").unlink()
    results = run_arena(config)
    assert (results.attrs["kept"], results.attrs["ran"], set(results.status)) == (2, 2, {"ok"})


def test_a_gpu_runs_one_job_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))  # Its lock files are then this test's own.
    devices = "gpu = true\ndevices = [0, 1]"
    results = run_arena(arena(tmp_path, THINNING + f"parameters = [10, 20, 30]\n{devices}"), workers=5)
    assert set(results.status) == {"ok"}
    events = [line.split() for line in (tmp_path / "devices").read_text().splitlines()]
    assert len(events) == 24
    for device in {device for _, device in events}:
        own = [event for event, name in events if name == device]
        assert own == ["start", "end"] * (len(own) // 2)


def test_colour_is_coded_only_if_every_codec_codes_it(tmp_path):
    config = arena(tmp_path, "[codecs.draco]\nparameters = 6", sizes=())
    save(tmp_path / "clouds/people/a.ply", ball(300, colour=True))
    (tmp_path / "clouds/broken.ply").write_text("ply")
    broken, alone = run_arena(config).itertuples()
    assert (alone.source, alone.group, alone.colour) == ("people/a", "people", "on") and alone.y_psnr > 30
    assert broken.status == "failed" and "broken.ply" in broken.error
    config.write_text(config.read_text() + FIXED)
    together = run_arena(config, workers=1).query("status == 'ok'")
    assert set(together.colour) == {"off"} and together.y_psnr.isna().all()
    assert together.bpp.iloc[0] < alone.bpp and together.attrs["colourless"] == ["thin"]


PLUG_IN = """
import os
import numpy as np
from pointjury.arena.codec import Codec, Rate
from pointjury.clouds.cloud import Cloud

class Halves(Codec):
    def rate(self):
        return Rate(steps=["sound", "raises", "crashes", "cheats"])

    def encode(self, cloud, parameter):
        print("chatter")
        self.secret = cloud
        if parameter == "raises":
            raise ValueError("no such luck")
        if parameter == "crashes":
            os.abort()
        return b"?" if parameter == "cheats" else cloud.points.astype(np.float16).tobytes()

    def decode(self, bitstream, parameter):
        if bitstream == b"?":
            return self.secret
        return Cloud(np.frombuffer(bitstream, np.float16).reshape(-1, 3))
"""


def test_a_python_codec_plugs_in_and_its_decoder_sees_only_the_bitstream(tmp_path, monkeypatch):
    (tmp_path / "halves_codec.py").write_text(PLUG_IN)
    (info := tmp_path / "halves-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: halves\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[pointjury.codecs]\nhalves = halves_codec:Halves\n")
    monkeypatch.syspath_prepend(tmp_path)
    config = arena(tmp_path, "[codecs.halves]", sizes=[400])
    jobs = run_arena(config, workers=1).set_index("parameter")
    assert (jobs.bpp["sound"], jobs.cd["sound"]) == (48, 0)
    assert "no such luck" in jobs.error["raises"] and "crashed" in jobs.error["crashes"]
    assert "secret" in jobs.error["cheats"]
    assert "chatter" in (tmp_path / "results" / jobs.log["raises"]).read_text()

    config.write_text(config.read_text() + "\nparameters = 'sound'")
    assert run_arena(config).attrs["ran"] == 0
    edit(tmp_path / "halves_codec.py", "np.float16", "np.float32")
    assert list(run_arena(config).bpp) == [96]


def test_the_words_of_a_command_reach_it_without_a_shell(tmp_path):
    folder = tmp_path / "a b; $(c) 'd' {e}"
    named = FIXED.replace("codecs.thin", "codecs.reference")  # As in "the reference software".
    config = arena(folder, named + "folder = '.'", sizes=())
    save(folder / "clouds/=x & y.ply", Cloud(ball(200).points))
    assert set(run_arena(config).status) == {"ok"}
    assert all("arena.toml" in call for call in calls(folder))
    shutil.rmtree(folder / "clouds")
    with pytest.raises(PointjuryError, match="there is no cloud at"):
        run_arena(config)


def test_a_new_metric_is_all_that_is_computed(tmp_path, monkeypatch):
    config = arena(tmp_path, FIXED)
    before = run_arena(config)
    calls(tmp_path)
    added = Metric("kept", "Points kept", True, "", (), lambda pair: len(pair.decoded))
    unusable = [replace(metric, compute=None) for metric in registry.BUILT_IN]
    monkeypatch.setattr(registry, "BUILT_IN", (*unusable, added))
    after = run_arena(config)
    assert list(after.kept) == [100, 50] * 2 and after.d1_psnr.equals(before.d1_psnr) and not calls(tmp_path)
