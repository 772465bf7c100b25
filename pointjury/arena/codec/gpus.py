"""One job a GPU. Lock files make that hold across threads, Dask workers and separate runs on a machine."""

import getpass
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from pointjury.errors import PointjuryError
from pointjury.files import safe_name


@contextmanager
def reserved_gpu(devices: Sequence[str | int], stopped: threading.Event) -> Iterator[str]:
    """Wait until one of `devices` (by default, of this machine's) is free, and hold it."""
    visible = [name.strip() for name in os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",") if name.strip()]
    names = [str(device) for device in devices] or visible or _installed()
    while True:
        for name in names:
            file = safe_name(f"pointjury-{getpass.getuser()}-gpu-{name}.lock")
            lock = FileLock(Path(tempfile.gettempdir()) / file)
            with suppress(Timeout), lock.acquire(blocking=False):
                yield name
                return
        if stopped.wait(0.05):
            raise PointjuryError("The run was stopped while this job waited for a GPU.")


@cache
def _installed() -> list[str]:
    if not shutil.which("nvidia-smi"):
        return ["0"]
    query = ["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"]
    listed = subprocess.run(query, capture_output=True, text=True).stdout.split()
    return [index for index in listed if index.isdigit()] or ["0"]
