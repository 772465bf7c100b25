"""Free viewing in Chromium: a real cloud's download and frame rate, and memory over 50 questions."""

import json
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pointjury as pj
from benchmarks.bench_page import browser_megabytes, visit
from benchmarks.harness import Result, unpack_real_study
from pointjury.study.folder import StudyFolder

SETTINGS = """
method = "acr"
display = "3d"
[design]
hidden_reference = false
[page]
practice = false
min_view_seconds = 0
min_frame_rate = 0
[render]
engine = "cpu"
size = 128
frames = 2
"""
RENDERER = """() => {
  const gl = document.createElement("canvas").getContext("webgl2");
  return gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL);
}"""


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        references = unpack_real_study(Path(scratch)) / "reference"
        for name in ("loot", "guanyin"):
            yield _frame_rate(_study(Path(scratch, name), references / f"{name}.ply", 1), name)
        yield _memory(_study(Path(scratch, "long"), references / "guanyin.ply", 50))


def _study(root: Path, cloud: Path, questions: int) -> StudyFolder:
    """Each question shows the same cloud, from a file of its own."""
    study = StudyFolder(root)
    root.mkdir()
    rows = [f"source,{name},{cloud}" for name in ("reference", *range(questions))]
    study.stimuli.write_text("\n".join(["source,condition,path", *rows]), encoding="utf-8")
    study.config.write_text(SETTINGS, encoding="utf-8")
    pj.build_study(study, metrics=False)
    return study


def _frame_rate(study: StudyFolder, name: str) -> Result:
    with visit(study) as me:
        me.begin()
        me.page.wait_for_timeout(5000)
        renderer = me.page.evaluate(RENDERER)
        megabytes = me.page.evaluate("document.querySelector('#loading progress').max") / 1e6
        with me.page.expect_request("**/api/answer") as sent:
            me.page.keyboard.press("3")
        answer = json.loads(sent.value.post_data or "")
    card = f"{name} on a card of {answer['card_width']} pixels, by {renderer}"
    return Result(card, f"{megabytes:.1f} MB, {answer['frame_rate']:.1f} frames a second")


def _memory(study: StudyFolder) -> Result:
    with visit(study) as me:
        me.page.set_viewport_size({"width": 600, "height": 420})
        megabytes, asking = [], me.begin()
        while asking:
            megabytes.append(browser_megabytes())
            with me.page.expect_response("**/api/question"):
                me.page.keyboard.press("3")
            asking = me.reach_question()
    early, late = statistics.mean(megabytes[5:15]), statistics.mean(megabytes[-10:])
    return Result(
        f"memory of all browser processes through {len(megabytes)} questions",
        f"{early:.0f} MB in questions 6 to 15, {late:.0f} MB in the last 10",
        figure=f"{late / early:.2f}x",
        goal="level (under 1.15x)",
        met=late < 1.15 * early,
    )
