"""`render --video` against a script of Open3D and imageio, and a video study in Chromium."""

import json
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.bench_page import LINE
from benchmarks.bench_render import LEVEL, other_clouds
from benchmarks.harness import POINTJURY, Result, need_program, run_process, unpack_real_study
from pointjury.study.answers import read_answers
from pointjury.study.build.manifest import read_manifest
from pointjury.study.build.pipeline import build_study
from pointjury.study.config.init import init_study
from pointjury.study.folder import StudyFolder
from tests.browser.participant import Participant
from tests.server.serving import Server

PEER = [sys.executable, "-m", "benchmarks.open3d_video_script"]
PEER_FRAMES = 6  # The peer is slow, so it draws this many and their time is scaled up to 240.
SETTINGS = """
method = "dsis"
[page]
practice = false
[analysis]
metrics = ["d1_psnr"]
"""


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        real = unpack_real_study(folder)
        for name, path in ({"loot": real / "reference" / "loot.ply"} | other_clouds(folder)).items():
            yield time_video(name, path, folder)
        yield memory(real / "gpcc-octree-low" / "loot.ply", folder)
        for path in real.glob("*/loot.ply"):
            (folder / "loot" / path.parent.name).mkdir(parents=True)
            shutil.copy(path, folder / "loot" / path.parent.name)
        study = init_study(folder / "study", clouds=folder / "loot").folder
        study.config.write_text(SETTINGS)
        build_study(study)
        yield from in_the_page(study)


def time_video(name: str, path: Path, folder: Path) -> Result:
    """Ours also writes the GIF and the views, and measures the video's error."""
    ours = run_process(*POINTJURY, "render", path, "-o", folder / "ours", "--video", "--json")
    point_size = json.loads(ours.output)[0]["point_size"] * 1080 / 512
    cost = run_process(*PEER, path, folder / "peer.mp4", PEER_FRAMES, point_size)
    peer = cost.seconds + float(re.findall(r"turns (\S+)", cost.output)[0]) * (240 / PEER_FRAMES - 1)
    figures = (
        f"{ours.seconds:.1f} s",
        f"{peer:.0f} s, from {PEER_FRAMES} frames",
        f"{peer / ours.seconds:.1f}x",
    )
    return Result(f"240 frames of 1,080 pixels of {name}", *figures, "10x", peer >= 10 * ours.seconds)


def memory(path: Path, folder: Path) -> Result:
    command = [*POINTJURY, "render", path, "-o", folder / "large", "--video", "--size", 2160, "--frames"]
    few, many = (run_process(*command, frames).peak_mb for frames in (100, 360))
    figures = f"{many:.0f} MB against {few:.0f} MB", "", f"{many / few:.2f}", f"at most {LEVEL}"
    return Result("peak memory of 360 frames of 2,160 pixels against 100", *figures, many / few <= LEVEL)


def in_the_page(study: StudyFolder) -> Iterator[Result]:
    (source,) = read_manifest(study).sources
    built = [source.reference, *source.stimuli]
    psnrs, mildest = [each.facts["video_psnr"] for each in built], source.reference.facts["mildest_psnr"]
    ours = f"{min(psnrs):.1f} to {max(psnrs):.1f} dB"
    goal = f"6 dB over the mildest codec's {mildest:.1f} dB"
    yield Result("the error of loot's videos", ours, goal=goal, met=min(psnrs) >= min(42, mildest + 6))
    with Server(study.root) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need_program("chromium"), args=["--disable-gpu"])
        me = Participant(browser.new_page(viewport={"width": 1920, "height": 1080}))
        me.page.goto(server.url)
        me.devtools.send("Network.emulateNetworkConditions", LINE)
        largest = max((each.media for each in built), key=lambda media: media.size_bytes)
        start = time.perf_counter()
        me.page.evaluate(f"fetch('media/{largest.frames}').then((reply) => reply.blob()).then(() => 0)")
        seconds = time.perf_counter() - start
        ours = f"{seconds:.1f} s for {largest.size_bytes / 1e6:.1f} MB"
        yield Result("the largest video of loot, 20 Mbit/s", ours, goal="3 s", met=seconds <= 3)
        me.begin()
        me.page.wait_for_timeout(8000)
        me.page.screenshot(path=study.root / "page.png")
        me.press("4")
    seen = read_answers(study).iloc[0]
    ours = (
        f"{seen.frame_rate:.1f} frames a second, {seen.dropped_frames:.0f} dropped, {seen.stalls:.0f} stalls"
    )
    yield Result(
        "loot beside its reference on a 1080p screen, no GPU", ours, goal="30", met=seen.frame_rate >= 29
    )
