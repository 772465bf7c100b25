import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import psutil
import pytest

from pointjury.arena.run import run_arena
from pointjury.errors import PointjuryError
from tests.arena.arenas import THINNING, arena, noted_pids, running, wait_for

distributed = pytest.importorskip("distributed")
LOOPBACK = "127.0.0.1"


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_results(tmp_path):
    settings = f"bpp = [6, 12]\n{THINNING}[codecs.draco]"
    sizes = (400, 450, 500)
    local = run_arena(arena(tmp_path / "local", settings, sizes))
    folder = tmp_path / "shared"
    config = arena(folder, settings, sizes)
    (folder / "fault").write_text("encode hang 450")
    with (
        distributed.LocalCluster(n_workers=0, host=LOOPBACK, dashboard_address=f"{LOOPBACK}:0") as cluster,
        ThreadPoolExecutor(1) as pool,
    ):
        command = [
            *(sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address),
            *("--no-nanny", "--nthreads=1", f"--host={LOOPBACK}", f"--local-directory={tmp_path}"),
            *("--no-dashboard", f"--dashboard-address={LOOPBACK}:0"),
        ]
        workers = {process.pid: process for process in (subprocess.Popen(command) for _ in range(2))}
        try:
            wait_for(lambda: len(cluster.scheduler.workers) == 2)
            run = pool.submit(run_arena, config, scheduler=cluster.scheduler_address)
            wait_for(lambda: noted_pids(folder) or (run.done() and run.result() is None))
            (folder / "fault").unlink()
            (victim,) = (p.pid for p in psutil.Process(noted_pids(folder)[0]).parents() if p.pid in workers)
            workers[victim].kill()
            remote = run.result()
            wait_for(lambda: not any(map(running, noted_pids(folder))))
            (survivor,) = set(workers) - {victim}
            assert not psutil.Process(survivor).children()
        finally:
            for process in workers.values():
                process.kill()
                process.wait()
    costs = [name for name in local if name.endswith(("_seconds", "_mb"))]
    assert len(remote) == 12 and set(remote.status) == {"ok"}
    pd.testing.assert_frame_equal(remote.drop(columns=costs), local.drop(columns=costs), check_exact=True)


def test_an_absent_scheduler_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("pointjury.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind((LOOPBACK, 0))
        address = f"tcp://{LOOPBACK}:{closed.getsockname()[1]}"
        with pytest.raises(PointjuryError, match=f"No Dask scheduler answers at {address}"):
            run_arena(arena(tmp_path, "bpp = 8\n[codecs.draco]"), scheduler=address)
