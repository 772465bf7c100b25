"""The participant's page in Chromium, on the real study's pictures at the default size and frame count."""

import itertools
import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.harness import Result, need_program, unpack_real_study
from pointjury.study.build.manifest import BuiltSource, read_manifest
from pointjury.study.build.pipeline import build_study
from pointjury.study.config.init import init_study
from pointjury.study.folder import StudyFolder
from tests.browser.participant import LAPTOP, Participant
from tests.server.serving import Server
from tests.server.studies import make_study

LINE = {"offline": False, "latency": 40, "downloadThroughput": 20e6 / 8, "uploadThroughput": 5e6 / 8}
NO_WAITING = "[page]\nmin_view_seconds = 0\npractice = false"

COUNT_FRAMES = """async (seconds) => {
  const context = document.querySelector('#board canvas').getContext('2d'), draw = context.drawImage;
  let frames = 0;
  context.drawImage = (...values) => (frames++, draw.apply(context, values));
  await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  return frames / seconds;
}"""


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        real = StudyFolder(Path(scratch, "real"))
        init_study(real, clouds=unpack_real_study(Path(scratch)))
        build_study(real)
        yield from measure(real, Path(scratch))


def measure(real: StudyFolder, scratch: Path) -> Iterator[Result]:
    sources = sorted(read_manifest(real).sources, key=lambda s: sum(x.media.size_bytes for x in s.stimuli))
    heaviest = sources[-1:]
    for cards, settings, job in (
        (7, "[page]\nmin_view_seconds = 0", "practice question (the default start)"),
        (4, NO_WAITING, "first question without practice, 4 cards of the heaviest source"),
        (7, NO_WAITING, "first question without practice, 7 cards of the heaviest source"),
    ):
        with visit(_restaged(real, scratch, heaviest, cards, settings), line=LINE) as me:
            me.page.wait_for_selector("#agree")
            start = time.perf_counter()
            me.begin()
            seconds = time.perf_counter() - start
            megabytes = me.page.evaluate("document.querySelector('#loading progress').max") / 1e6
        ours = f"{seconds:.1f} s for {megabytes:.1f} MB"
        yield Result(f"consent to {job}, 20 Mbit/s", ours, goal="10 s", met=seconds <= 10)

    with visit(_restaged(real, scratch, heaviest, 7, f'criteria = ["similarity"]\n{NO_WAITING}')) as me:
        me.begin()
        rate = me.page.evaluate(COUNT_FRAMES, 8)
    ours = f"{rate:.1f} frames a second"
    yield Result(
        "7 cards and the reference turning, no GPU", ours, goal="12.5, every frame", met=rate >= 12.2
    )

    with visit(_restaged(real, scratch, sources * 4, 7, NO_WAITING)) as me:
        megabytes, asking = [], me.begin()
        while asking:
            me.drag("A", 3)
            me.page.wait_for_timeout(1000)
            megabytes.append(browser_megabytes())
            asking = me.send()
    early, late = statistics.mean(megabytes[4:12]), statistics.mean(megabytes[-8:])
    yield Result(
        f"memory of all browser processes through {len(megabytes)} questions of 7 cards",
        f"{early:.0f} MB in questions 5 to 12, {late:.0f} MB in the last 8, {max(megabytes):.0f} MB at most",
        figure=f"{late / early:.2f}x",
        goal="level (under 1.15x)",
        met=late < 1.15 * early,
    )


def _restaged(
    real: StudyFolder, scratch: Path, sources: list[BuiltSource], cards: int, settings: str
) -> StudyFolder:
    """A study of any size from the real pictures. Repeats get their own names, and so their own downloads."""
    names = [f"source{number}" for number in range(len(sources))]
    conditions = [f"codec{number}" for number in range(cards)]
    folder = make_study(tempfile.mkdtemp(dir=scratch), settings, sources=names, conditions=conditions)
    staged, built = read_manifest(folder), read_manifest(real)
    staged.size, staged.frames, staged.seconds = built.size, built.frames, built.seconds
    for source, model in zip([*staged.sources, staged.practice], [*sources, built.practice], strict=True):
        source.crop = model.crop
        pairs = [(source.reference, model.reference), *zip(source.stimuli, itertools.cycle(model.stimuli))]
        for stimulus, original in pairs:
            (folder.media / stimulus.media.frames).unlink()
            os.link(real.media / original.media.frames, folder.media / stimulus.media.frames)
            stimulus.media.size_bytes = original.media.size_bytes
    folder.manifest.write_text(staged.model_dump_json(), encoding="utf-8")
    return folder


@contextmanager
def visit(folder: StudyFolder, line: dict | None = None) -> Iterator[Participant]:
    """An ordinary profile: a private window would keep its cache in memory."""
    with Server(folder) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch_persistent_context(
            folder.root / "profile", executable_path=need_program("chromium"), **LAPTOP
        )
        me = Participant(browser.pages[0])
        if line:
            me.devtools.send("Network.enable")
            me.devtools.send("Network.emulateNetworkConditions", line)
        me.page.goto(server.url)
        yield me
        browser.close()


def browser_megabytes() -> float:
    """Private memory, and on Linux each process's part of what is shared."""
    processes = [child for child in psutil.Process().children(recursive=True) if "chrom" in child.name()]
    usage = [process.memory_full_info() for process in processes]
    return sum(getattr(each, "pss", each.uss) for each in usage) / 1e6
