"""A whole sample study: generated clouds, a build, simulated answers and their report."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from pointjury.clouds.kernels import CORES
from pointjury.clouds.write import write_ply
from pointjury.demo.content import CONDITIONS, DRACO, SOURCES, DemoSource, stimuli
from pointjury.errors import PointjuryError
from pointjury.files import replacing
from pointjury.progress import progress_bar
from pointjury.server.listener import listen
from pointjury.server.serve import Links, serve_study
from pointjury.study.analyze import analyze_study
from pointjury.study.answers.lock import seen_stimuli
from pointjury.study.build.manifest import REFERENCE
from pointjury.study.build.pipeline import Build, build_study
from pointjury.study.config.init import init_study
from pointjury.study.config.stimuli import write_stimuli
from pointjury.study.config.study_toml import read_config
from pointjury.study.folder import StudyFolder
from pointjury.study.simulate import simulate_answers

MARK = ".pointjury-demo"  # Only a folder with this file is the demo's to write in.
TITLE = "Sample study: chairs and figures"
PARTICIPANTS = 47
FULL_SIZE = 512
SECONDS = 6.0  # A shorter turn than a study's, at the same frame rate, builds and loads sooner.
USUAL_PORT = 8000


@dataclass(frozen=True)
class Demo:
    folder: StudyFolder
    build: Build
    report: Path  # index.html


def make_demo(folder: str | PathLike[str] = "demo-study", *, size: int = FULL_SIZE, frames: int = 72) -> Demo:
    """Make the sample study in a new or empty folder, or finish or reuse the one that is there.

    A second run keeps edited settings and real answers. `size` and `frames` apply to a new study, and a
    smaller size also makes sparser clouds.
    """
    study = StudyFolder(folder)
    _claim(study.root)
    if not study.config.exists():
        _start(study, size, frames)
    detail = min(read_config(study).render.size / FULL_SIZE, 1)
    missing = [s for s in SOURCES if not all((study.root / path).exists() for path in _files(s))]
    pool, stop = ThreadPoolExecutor(min(CORES, 4)), threading.Event()
    try:
        with progress_bar("Making clouds", len(missing)) as advance:
            for _ in pool.map(lambda s: _write_source(study.root, s, detail, stop), missing):
                advance()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    build, report = build_study(study), study.report / "index.html"
    if not report.exists() or (build.redone and not seen_stimuli(study)):
        simulate_answers(study, PARTICIPANTS, replace=True)
        report = analyze_study(study, simulated=True).page
    return Demo(study, build, report)


def serve_demo(demo: Demo, *, host: str = "127.0.0.1", port: int | None = None) -> None:
    """Print the links and serve until Ctrl-C. Without a `port`, take the usual one or else any free one."""

    def print_links(links: Links) -> None:
        print("Press Ctrl-C to stop.")
        print(f"Dashboard      {links.dashboard}  (keep this link secret)")
        print(f"Questionnaire  {links.questionnaire}")
        print(f"Sample report  {links.dashboard}report/index.html  (secret too)")
        print(f"           or  {demo.report.as_uri()}", flush=True)

    if port is None:
        try:
            listen(host, USUAL_PORT).close()
            port = USUAL_PORT
        except PointjuryError:
            port = 0
    serve_study(demo.folder, host=host, port=port, ready=print_links)


def _claim(root: Path) -> None:
    if (root / MARK).exists():
        return
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise PointjuryError(
            f"{root} holds something that the demo did not make, and it is left as it is. "
            "Name a new or empty folder: pointjury demo DIR"
        )
    root.mkdir(parents=True, exist_ok=True)
    (root / MARK).touch()


def _start(study: StudyFolder, size: int, frames: int) -> None:
    init_study(study)
    rows: list[dict[str, object]] = [
        {
            "source": source.name,
            "condition": condition,
            "path": _path(source, condition, ".ply"),
            "group": source.group,
            "codec": "draco" if condition in DRACO else None,
            "bitstream": _path(source, condition, ".drc") if condition in DRACO else None,
        }
        for source in SOURCES
        for condition in (REFERENCE, *CONDITIONS)
    ]
    write_stimuli(study.stimuli, rows)
    settings = study.config.read_text(encoding="utf-8")
    for key, value in (("title", f'"{TITLE}"'), ("size", size), ("frames", frames), ("seconds", SECONDS)):
        settings = re.sub(f"(?m)^{key} = .*", f"{key} = {value}", settings, count=1)
    study.config.write_text(settings, encoding="utf-8")


def _path(source: DemoSource, condition: str, suffix: str) -> str:
    """The layout that `init --from` reads."""
    return f"clouds/{condition}/{source.name}{suffix}"


def _files(source: DemoSource) -> list[str]:
    clouds = [_path(source, condition, ".ply") for condition in (REFERENCE, *CONDITIONS)]
    return clouds + [_path(source, condition, ".drc") for condition in DRACO]


def _write_source(root: Path, source: DemoSource, detail: float, stop: threading.Event) -> None:
    """Write the files that are missing, and leave any that the user has put in their place."""
    for condition, cloud, bitstream in stimuli(source, detail):
        if stop.is_set():
            return
        ply, drc = (root / _path(source, condition, suffix) for suffix in (".ply", ".drc"))
        if bitstream and not drc.exists():
            with replacing(drc) as partial:
                partial.write_bytes(bitstream)
        if not ply.exists():
            write_ply(ply, cloud)
