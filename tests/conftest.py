import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# A background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

DATA = Path(os.environ.get("POINTJURY_DATA", Path(__file__).parents[2] / "shared" / "data"))


def pytest_collection_modifyitems(items):
    """While one worker compiles the kernels, the others run tests that need none of them."""
    first = ("tests/arena/test_run.py", "tests/statistics", "tests/report", "tests/server")
    items.sort(key=lambda item: [*map(item.nodeid.startswith, first), True].index(True))


@pytest.fixture(scope="session")
def data():
    """Real clouds, rankings and published results, which their licences keep out of the repository."""
    if not DATA.is_dir():
        pytest.skip("the outside data is absent; set POINTJURY_DATA to its folder")
    return DATA


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """made_once(name, make) calls make(folder) once a run, however many workers ask. Do not write there."""
    from filelock import FileLock

    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def get(name, make):
        with FileLock(base / f"{name}.lock"):
            if not (base / f"{name}.done").exists():
                (base / name).mkdir(exist_ok=True)
                make(base / name)
                (base / f"{name}.done").touch()
        return base / name

    return get


@pytest.fixture(scope="session")
def real_study(data, made_once):
    """The unpacked real study: <condition>/<source>.ply with each bitstream beside it."""
    archive = data / "real-study.tar.xz"
    return made_once("real", lambda folder: shutil.unpack_archive(archive, folder)) / "real-study"


@pytest.fixture(scope="session")
def cli():
    """Run the command in a process of its own. With fails=True, expect a message and no traceback."""

    def run(*arguments, fails=False, **options):
        command = [sys.executable, "-m", "pointjury", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert (done.returncode != 0) == fails, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def undrawn_figures(monkeypatch):
    """A report's figures are not drawn, and their files stay empty. They are most of a report's time."""
    from pointjury.report.style import Drawn

    empty = Drawn(b"", (1, 1), False)
    monkeypatch.setattr("pointjury.report.document.svgs_to_pdfs", lambda svgs, *_: svgs)
    monkeypatch.setattr("pointjury.report.document.draw_figure", lambda *_, **__: empty)


@pytest.fixture
def built_study(made_once, tmp_path):
    """A fresh copy of a small built study: sources painted and plain; conditions codec-fine, -mid, -rough."""

    def make(folder):
        from pointjury.study.build.pipeline import build_study
        from pointjury.study.config.init import init_study
        from tests.shapes import set_keys, write_clouds

        init_study(folder, clouds=write_clouds(folder / "clouds"))
        set_keys(folder, engine='"cpu"', size=96, frames=8, stills=2, metrics='["standard"]')
        build_study(folder)

    return shutil.copytree(made_once("built", make), tmp_path / "study")
