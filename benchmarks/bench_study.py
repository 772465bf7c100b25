"""Every command and page of a study at the thesis's size, and at ten times its sources or participants.

The clouds are generated: 16 sources of 500,000 to 800,000 points, half in colour with three conditions and
half without colour with seven. The 47 participants are simulated. For ten times the sources, each is listed
ten times under other names, which `build` does not notice. Set POINTJURY_QUICK=1 to leave that part out.
"""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, Request, build_opener

import numpy as np

from benchmarks.harness import POINTJURY, Result, best_of, run_process
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.duplicates import merge_duplicates
from pointjury.clouds.meshes import sample_mesh, to_grid
from pointjury.clouds.write import write_ply
from pointjury.demo.shapes import chair

STEPS = (1.5, 3, 6, 2, 2.5, 4, 5)  # Each condition quantises to one of these, in voxels.


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write_clouds(folder / "clouds", folder / "many")
        pair = [folder / "clouds" / condition / "plain-a/0.ply" for condition in ("reference", "step-3")]
        yield _command("`--help`", "--help")
        yield _command("`doctor`", "doctor")
        for job, arguments in {
            "`metrics`, one pair": ["metrics", *pair],
            "`render`, one cloud": ["render", pair[0], "-o", folder / "out"],
        }.items():
            cold = os.environ | {"NUMBA_CACHE_DIR": str(folder / f"{arguments[0]}-kernels")}
            for start in ("first run ever, compiling", "later runs"):
                yield _command(f"{job}, {start}", *arguments, env=cold)
        yield from _study(folder / "study", folder / "clouds", "16 sources", (47, 470))
        if not os.environ.get("POINTJURY_QUICK"):
            yield from _study(folder / "large", folder / "many", "160 sources", (47,))


def _write_clouds(folder: Path, tenfold: Path) -> None:
    for number, points in enumerate(np.linspace(500_000, 800_000, 16, dtype=int)):
        coloured = number % 2 == 1
        group = ("plain-a", "colour-a", "plain-b", "colour-b")[number % 4]
        cloud = to_grid(sample_mesh(chair(number), int(points), seed=number), 10)
        colours = cloud.colours if coloured else None
        clouds = {"reference": Cloud(cloud.points, colours, cloud.normals)}
        for step in STEPS[: 3 if coloured else 7]:
            clouds[f"step-{step}"] = merge_duplicates(Cloud(np.round(cloud.points / step) * step, colours))
        for condition, version in clouds.items():
            path = folder / condition / group / f"{number}.ply"
            write_ply(path, version)
            (tenfold / condition / group).mkdir(parents=True, exist_ok=True)
            for copy in "abcdefghij":  # Numbered copies would pass for the frames of a sequence.
                (tenfold / condition / group / f"{number}-{copy}.ply").hardlink_to(path)


def _study(study: Path, clouds: Path, size: str, panels: tuple[int, ...]) -> Iterator[Result]:
    yield _command(f"`init`, {size}", "init", study, "--from", clouds)
    (study / "study.toml").write_text('[analysis]\nmetrics = ["standard"]', encoding="utf-8")
    yield _command(f"`build`, until it can be served, {size}", "build", study, "--no-metrics")
    yield _command(f"`build`, the standard metrics after that, {size}", "build", study)
    yield _command(f"`build` with nothing to do, {size}", "build", study)
    for people in panels:
        label, table = f"{size}, {people} people", study / "answers.csv"
        yield _command(f"`simulate`, {label}", "simulate", study, "--participants", people, "--replace")
        yield _command(f"`analyze`, {label}", "analyze", study, "--simulated")
        yield _command(f"`export`, {label}", "export", study, "--simulated", "-o", table)
        yield _command(f"`fit` on that export, {label}", "fit", table)
    yield _command(f"`backup`, {label}", "backup", study)
    yield from _pages(study, size)


def _command(job: str, *arguments: object, env: dict[str, str] | None = None) -> Result:
    cost = run_process(*POINTJURY, *arguments, env=env)
    return Result(job, f"{cost.seconds:.2f} s, {cost.peak_mb:.0f} MB")


def _pages(study: Path, size: str) -> Iterator[Result]:
    start = time.perf_counter()
    command = [*POINTJURY, "serve", str(study), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            links = (found[0] for line in server.stdout or () if (found := re.search(r"http://\S+", line)))
            home, dashboard = sorted([next(links), next(links)], key=len)
            browser = build_opener(HTTPCookieProcessor(CookieJar()))
            browser.open(home).read()
            yield Result(f"`serve`, until its first page, {size}", f"{time.perf_counter() - start:.2f} s")
            browser.open(
                Request(f"{home}api/join", b'{"consent": true}', {"Content-Type": "application/json"})
            )
            pages = {
                "the questionnaire": home,
                "a question": f"{home}api/question",
                "the dashboard": dashboard,
            }
            for page, url in pages.items():
                first, later = (best_of(n, lambda url=url: browser.open(url).read()) for n in (1, 5))
                yield Result(
                    f"GET {page}, {size}", f"{first * 1e3:.0f} ms at first, then {later * 1e3:.0f} ms"
                )
        finally:
            server.terminate()
