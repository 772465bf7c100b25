"""Small arenas for tests."""

import shutil
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.write import write_ply
from tests.shapes import distinct

needs_tmc3 = pytest.mark.skipif(not shutil.which("tmc3"), reason="tmc3 is not on the PATH")

THINNING = """
[codecs.thin]
encode = "{python} -S thinning.py encode {folder} {input} {bitstream} {rate}"
decode = "{python} -S thinning.py decode {folder} {bitstream} {decoded}"
rate = { low = 1, high = 300, integer = true, log = true }
"""


def ball(count, seed=0, *, colour=False, grid=True):
    """`count` distinct points on a bumpy ball, in random order."""
    rng = np.random.default_rng(seed)
    directions = rng.normal(size=(3 * count, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    points = 63 + directions * (50 + 8 * np.sin(4 * directions[:, :1] + seed))
    points = rng.permutation(distinct(np.rint(points)) if grid else points)[:count]
    return Cloud(points.astype(np.float32), (2 * points).astype(np.uint8) if colour else None)


def save(path, cloud):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_ply(path, cloud)
    return path


def arena(folder, settings, sizes=(400, 500), views=False):
    """The settings file of an arena whose clouds are called after their sizes: c400, c500."""
    folder.mkdir(exist_ok=True)
    for size in sizes:
        save(folder / "clouds" / f"c{size}.ply", ball(size, size))
    shutil.copy(Path(__file__).with_name("thinning.py"), folder)
    (folder / "arena.toml").write_text(
        f'clouds = "clouds"\nmetrics = "standard"\nviews = {str(views).lower()}\n{settings}'
    )
    return folder / "arena.toml"


def calls(folder):
    """The thinning codec's calls since this was last asked."""
    path = folder / "calls"
    lines = path.read_text().splitlines() if path.exists() else []
    path.unlink(missing_ok=True)
    return lines


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def noted_pids(folder):
    path = folder / "pids"
    return [int(word) for word in path.read_text().split()] if path.exists() else []


def running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
