"""A whole sample study: generated clouds, a build, simulated answers and their report."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from pointjury.clouds.write import write_ply
from pointjury.demo.content import CONDITIONS, DRACO, FRAME_RATE, SOURCES, DemoSource, references, stimuli
from pointjury.demo.warm_up import compiling_meanwhile
from pointjury.errors import PointjuryError
from pointjury.files import replacing
from pointjury.kernels import CORES
from pointjury.progress import progress_bar
from pointjury.study.answers.lock import seen_stimuli
from pointjury.study.build.manifest import REFERENCE
from pointjury.study.build.pipeline import Build, build_study
from pointjury.study.config.init import init_study
from pointjury.study.config.stimuli import read_stimuli, write_stimuli
from pointjury.study.config.study_toml import read_config
from pointjury.study.displays import find_display
from pointjury.study.folder import StudyFolder

MARK = ".pointjury-demo"  # Only a folder with this file is the demo's to write in.
TITLE = "Sample study: chairs and figures"
PARTICIPANTS = 47
# Smaller frames and fewer of them than a study has, so that the first link comes soon.
SIZE, FRAMES, SECONDS, STILLS = 320, 36, 3.6, 2
FULL_DETAIL = 512  # The size of frame that the densest clouds are made for.


@dataclass(frozen=True)
class Demo:
    folder: StudyFolder
    build: Build
    report: Path  # index.html


def make_demo(
    folder: str | PathLike[str] = "demo-study",
    *,
    size: int = SIZE,
    frames: int = FRAMES,
    method: str | None = None,
    display: str | None = None,
    report: bool = True,
) -> Demo:
    """Make the sample study in a new or empty folder, or finish or reuse the one that is there.

    A second run keeps edited settings and real answers. `size` and `frames` apply to a new study, and a
    smaller size also makes sparser clouds. `method` is rank by default, and `display` the method's usual
    one. With `report=False` it stops once the study can be served, before the metrics and the report.
    """
    study = StudyFolder(folder)
    method, display = (name and name.strip().lower() for name in (method, display))
    if display:
        find_display(display)  # Refuses an unknown one before anything is written.
    _claim(study.root)
    if not study.config.exists():
        _start(study, size, frames, method or "rank", display)
    config = read_config(study)
    if method not in (None, config.method) or display not in (None, config.display):
        raise PointjuryError(
            f"{study.root} holds a demo of {config.method} with the display {config.display}. "
            "Name a new folder for another: pointjury demo DIR"
        )
    _write_clouds(study, min(config.render.size / FULL_DETAIL, 1))
    build, page = build_study(study, metrics=report), study.report / "index.html"
    if report and (not page.exists() or (build.redone and not seen_stimuli(study))):
        # Plots and statistics take seconds to load, and the first link needs neither.
        from pointjury.study.analyze import analyze_study
        from pointjury.study.simulate import simulate_answers

        simulate_answers(study, PARTICIPANTS, replace=True)
        page = analyze_study(study, simulated=True).page
    return Demo(study, build, page)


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


def _start(study: StudyFolder, size: int, frames: int, method: str, display: str | None) -> None:
    init_study(study, method=method)
    rows: list[dict[str, object]] = [
        {
            "source": source.name,
            "condition": condition,
            "path": _path(source, condition, ".ply"),
            "group": source.group,
            "codec": "draco" if condition in DRACO else None,
            "bitstream": _path(source, condition, ".drc") if condition in DRACO else None,
            "frame_rate": FRAME_RATE if source.frames > 1 else None,
        }
        for source in SOURCES
        if source.frames == 1 or display != "3d"
        for condition in (REFERENCE, *CONDITIONS)
    ]
    write_stimuli(study.stimuli, rows)
    keys = {
        "title": f'"{TITLE}"',
        "size": size,
        "frames": frames,
        "seconds": SECONDS,
        "stills": STILLS,
        "metrics_every": 3,
        "metrics": '["standard"]',
    }
    if display:
        keys["display"] = f'"{display}"'
    settings = study.config.read_text(encoding="utf-8")
    for key, value in keys.items():
        settings = re.sub(f"(?m)^{key} = .*", f"{key} = {value}", settings, count=1)
    study.config.write_text(settings, encoding="utf-8")


def _path(source: DemoSource, condition: str, suffix: str, frame: int | None = None) -> str:
    """The layout that `init --from` reads. Without a `frame`, a sequence is named by its pattern."""
    if source.frames == 1:
        return f"clouds/{condition}/{source.name}{suffix}"
    number = "%04d" if frame is None else f"{frame:04d}"
    return f"clouds/{condition}/{source.name}/{source.name}_{number}{suffix}"


def _files(source: DemoSource) -> list[str]:
    kinds = [(name, ".ply") for name in (REFERENCE, *CONDITIONS)] + [(name, ".drc") for name in DRACO]
    return [_path(source, *kind, frame) for kind in kinds for frame in range(source.frames)]


def _write_clouds(study: StudyFolder, detail: float) -> None:
    listed = {source.name for source in read_stimuli(study.stimuli)}
    missing = [
        source
        for source in SOURCES
        if source.name in listed and not all((study.root / path).exists() for path in _files(source))
    ]
    if not missing:
        return
    pool, stop = ThreadPoolExecutor(min(CORES, 4)), threading.Event()
    try:
        with compiling_meanwhile(), progress_bar("Making clouds", len(missing)) as advance:
            for _ in pool.map(lambda source: _write_source(study.root, source, detail, stop), missing):
                advance()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _write_source(root: Path, source: DemoSource, detail: float, stop: threading.Event) -> None:
    """Write the files that are missing, and leave any that the user has put in their place."""
    for frame, reference in enumerate(references(source, detail)):
        for condition, cloud, bitstream in stimuli(reference, source.name):
            if stop.is_set():
                return
            ply, drc = (root / _path(source, condition, suffix, frame) for suffix in (".ply", ".drc"))
            if bitstream and not drc.exists():
                with replacing(drc) as partial:
                    partial.write_bytes(bitstream)
            if not ply.exists():
                write_ply(ply, cloud)
