"""What this machine can do, and how to get the rest."""

import platform
import shutil
import sqlite3
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version

from pointjury import __version__
from pointjury.arena.codec.registry import codec_states
from pointjury.errors import PointjuryError
from pointjury.kernels import CORES
from pointjury.metrics.registry import declared_metrics
from pointjury.render.engines import choose_engine, open_engine

EXTRAS = {
    "autoencoder": ("torch", "training the autoencoder"),
    "cluster": ("distributed", "arena run --scheduler"),
}


@dataclass(frozen=True)
class Check:
    name: str
    ready: bool
    detail: str  # With the remedy, if it is not ready.


def examine_machine() -> list[Check]:
    """A study needs only the cpu engine. Everything else here is optional."""
    system = f"Python {platform.python_version()} on {platform.system()}, SQLite {sqlite3.sqlite_version}"
    return [
        Check("pointjury", True, f"{__version__}, {system}, {CORES} cores"),
        *_engines(),
        _gpu(),
        Check("metrics", True, ", ".join(metric.key for metric in declared_metrics())),
        *(Check(f"codec {name}", not lack, lack) for name, lack in codec_states().items()),
        *(_extra(name, *about) for name, about in EXTRAS.items()),
    ]


def _engines() -> Iterator[Check]:
    choice = choose_engine("auto")
    yield Check("engine auto", True, f"chooses {choice.name}: {choice.reason}")
    yield Check("engine cpu", True, "needs no system library")
    try:
        with open_engine("open3d"):
            yield Check("engine open3d", True, "starts, and draws a test cloud correctly")
    except PointjuryError as problem:
        yield Check("engine open3d", False, str(problem))


def _gpu() -> Check:
    if program := shutil.which("nvidia-smi"):
        query = [program, "--query-gpu=name", "--format=csv,noheader"]
        found = subprocess.run(query, capture_output=True, text=True)
        if not found.returncode:
            return Check("CUDA GPU", True, ", ".join(found.stdout.splitlines()))
    return Check(
        "CUDA GPU", False, "nvidia-smi finds none. Only GPU codecs need one; training is quicker on one."
    )


def _extra(name: str, package: str, purpose: str) -> Check:
    try:
        return Check(f"extra {name}", True, f"{package} {version(package)}, for {purpose}")
    except PackageNotFoundError:
        return Check(f"extra {name}", False, f'For {purpose}. In the clone, run: pip install ".[{name}]"')
