"""The arena against running codecs and pc_error as PCC Arena does, its rate control, and a large resume."""

import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import POINTJURY, Result, need_program, run_process, unpack_real_study
from pointjury.arena.codec.draco import Draco, DracoOptions
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import read_cloud
from pointjury.clouds.write import write_ply

CORES = 2
# Every other one of the eight rates in PCC Arena's own settings.
RATES = {"gpcc-octree": [0.125, 0.375, 0.625, 0.875], "draco": [4, 6, 8, 10]}
TMC3_FLAGS = (
    "--trisoupNodeSizeLog2=0 --mergeDuplicatedPoints=1 --neighbourAvailBoundaryLog2=8 "
    "--intra_pred_max_node_size_log2=6 --planarEnabled=0"
)
RESUME_CLOUDS, RESUME_RATES = 10_000, 10

# Counts the clouds that a run opens.
WATCHED_RESUME = """
import sys
opened = []
sys.addaudithook(lambda event, a: event == "open" and str(a[0]).endswith(".ply") and opened.append(a[0]))
from pointjury.arena.run import run_arena
about = run_arena(sys.argv[1]).attrs
print(about["kept"], about["ran"], len(opened))
"""


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from resume(folder / "resume")
        need_program("tmc3"), need_program("pc_error")
        references = unpack_real_study(folder) / "reference"
        yield from sweeps(folder, references)
        yield from rate_control(folder, references)


def peer_job(codec: str, rate: float, folder: Path, reference: Path) -> int:
    """Encode, decode and measure one cloud. PCC Arena also runs a diameter program and loads the cloud in
    Open3D for each job; both are left out here, in its favour. Returns the bitstream's size."""
    plain = folder / "plain" / reference.name
    bitstream, decoded = (
        folder / "peer" / f"{codec}-{rate}-{reference.stem}{end}" for end in (".bin", ".ply")
    )
    call = partial(subprocess.run, check=True, capture_output=True)
    if codec == "draco":
        # The arena's own encoder, called in place: Draco's programs would add their start and their files.
        draco = Draco(DracoOptions(), folder)
        bitstream.write_bytes(draco.encode(read_cloud(plain), rate))
        write_ply(decoded, draco.decode(bitstream.read_bytes(), None))
    else:
        stream = f"--compressedStreamPath={bitstream}"
        call(
            [
                "tmc3",
                "--mode=0",
                f"--uncompressedDataPath={plain}",
                stream,
                f"--sequenceScale={rate}",
                *TMC3_FLAGS.split(),
            ]
        )
        call(["tmc3", "--mode=1", stream, f"--reconstructedDataPath={decoded}"])
    call(["pc_error", f"--fileA={reference}", f"--fileB={decoded}", "--hausdorff=1", "--resolution=1023"])
    return bitstream.stat().st_size


def sweeps(folder: Path, references: Path) -> Iterator[Result]:
    """The geometry of the real study's references, at fixed parameters, so that the encodes are the same."""
    clouds = sorted(references.glob("*.ply"))
    (folder / "peer").mkdir()
    for cloud in clouds:
        (folder / "plain").mkdir(exist_ok=True)
        write_ply(folder / "plain" / cloud.name, Cloud(read_cloud(cloud).points))
    ours, theirs = {}, {}
    for codec, rates in RATES.items():
        config = folder / f"{codec}.toml"
        config.write_text(
            f"clouds = {json.dumps(str(references))}\noutput = '{codec}'\ncolour = false\nviews = false\n"
            "metrics = 'standard'\n"
            f"[codecs.{codec}]\nparameters = {rates}\n"
        )
        ours[codec] = run_process(*POINTJURY, "arena", "run", config, "--workers", CORES).seconds
        start, sizes = time.perf_counter(), []
        for rate in rates:  # A pool for each rate, over the data set.
            with ProcessPoolExecutor(CORES) as pool:
                sizes += pool.map(partial(peer_job, codec, rate, folder), clouds)
        theirs[codec] = time.perf_counter() - start
        if sorted(pd.read_csv(folder / codec / "results.csv").bytes) != sorted(sizes):
            raise AssertionError(f"the two sweeps of {codec} did not write the same bitstreams")
    parts = {**{codec: [codec] for codec in RATES}, "both codecs": list(RATES)}
    for name, codecs in parts.items():
        mine, peer = (sum(seconds[codec] for codec in codecs) for seconds in (ours, theirs))
        jobs = len(clouds) * sum(len(RATES[codec]) for codec in codecs)
        yield Result(
            f"sweep of {jobs} jobs, {name}",
            f"{mine:.1f} s",
            f"encodes and pc_error, {peer:.1f} s",
            f"{peer / mine:.2f}x",
            "2x",
            peer >= 2 * mine,
        )


def rate_control(folder: Path, references: Path) -> Iterator[Result]:
    config = folder / "targets.toml"
    config.write_text(
        f"clouds = {json.dumps(str(references))}\noutput = 'targets'\nviews = false\n"
        f"metrics = 'standard'\nbpp = [0.25, 0.5, 1]\n"
        "[codecs.gpcc-octree]\n"
    )
    run_process(*POINTJURY, "arena", "run", config)
    jobs = pd.read_csv(folder / "targets" / "results.csv")
    reachable = jobs[~((jobs.cd == 0) & (jobs.colour == "off") & (jobs.miss < 0))]
    worst, most = reachable.miss.abs().max(), reachable.encodes.max()
    yield Result(
        f"G-PCC octree at 0.25, 0.5 and 1 bpp: {len(reachable)} of {len(jobs)} targets are reachable",
        f"{reachable.encodes.mean():.1f} encodes on average, {most} at most",
        figure=f"worst miss {worst:.1%}",
        goal="3%, in 8 encodes",
        met=bool(worst <= 0.03 and most <= 8),
    )


def resume(folder: Path) -> Iterator[Result]:
    """One cloud is really coded. Its files and rows are then copied, to stand for a data set's."""
    (folder / "clouds").mkdir(parents=True)
    write_ply(folder / "clouds/0.ply", Cloud(np.random.default_rng(0).random((20, 3), np.float32)))
    config, output = folder / "arena.toml", folder / "results"
    config.write_text(
        f"clouds = 'clouds'\n"
        f"metrics = 'standard'\n[codecs.draco]\nparameters = {list(range(2, 2 + RESUME_RATES))}\n"
    )
    run_process(*POINTJURY, "arena", "run", config)
    outputs = list(output.glob("*/0.*"))
    for number in range(1, RESUME_CLOUDS):
        shutil.copy2(folder / "clouds/0.ply", folder / f"clouds/{number}.ply")
        for path in outputs:
            path.with_stem(str(number)).hardlink_to(path)
    with closing(sqlite3.connect(output / "results.db")) as db, db:
        one = pd.read_sql("select * from jobs", db)
        rows = one.merge(pd.DataFrame({"number": range(1, RESUME_CLOUDS)}), how="cross")
        rows["source"] = rows.pop("number").astype(str)
        for column in ("decoded", "bitstream", "reference"):
            rows[column] = [
                path.replace("/0.", f"/{name}.") for path, name in zip(rows[column], rows.source, strict=True)
            ]
        rows.to_sql("jobs", db, if_exists="append", index=False)
    kept, ran, opened = map(int, run_process(sys.executable, "-c", WATCHED_RESUME, config).output.split())
    cost = run_process(*POINTJURY, "arena", "run", config)
    yield Result(
        f"resume over {kept:,} finished jobs",
        f"{cost.seconds:.1f} s, {cost.peak_mb:.0f} MB",
        figure=f"{opened} clouds read, {ran} jobs redone",
        goal="none read",
        met=kept == RESUME_CLOUDS * RESUME_RATES and opened == ran == 0,
    )
