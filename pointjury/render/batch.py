"""Pictures of many cloud files at once: the `render` command."""

import os
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pointjury import limits
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import read_cloud
from pointjury.errors import PointjuryError
from pointjury.progress import progress_bar
from pointjury.render.camera import Camera, fit_camera
from pointjury.render.engines import open_engine
from pointjury.render.pictures import write_pictures
from pointjury.render.scene import Scene, check_turn

SAME_PLACE = 0.05  # Of a cloud's longest side: how far the bounds of two versions of one thing may differ.
BOUNDS_SAMPLES = 50_000


@dataclass(frozen=True)
class Rendered:
    """What was drawn for one cloud. `pandas.DataFrame` takes a list of these."""

    cloud: Path
    folder: Path
    camera_from: Path  # The cloud that the camera was fitted to.
    engine: str
    points: int
    dropped: int  # Points of the file that were not finite.
    point_size: float  # In pixels.
    outside: int  # Points that leave the frame at some angle.


def render_files(
    clouds: str | Path | Iterable[str | Path],
    out: str | Path,
    *,
    reference: str | Path | None = None,
    engine: str = "auto",
    size: int = 512,
    frames: int = 100,
    seconds: float = 8.0,
    point_size: float | None = None,
    up: str = "y",
    colour: bool = True,
) -> list[Rendered]:
    """Write `out/<stem>/` with a rotation GIF, six views and a contact sheet for each cloud.

    The camera is fitted to `reference`. Without one, a cloud takes the camera of the first earlier cloud
    that lies in the same place, as versions of one thing do, and otherwise gets its own.
    """
    given = [clouds] if isinstance(clouds, str | os.PathLike) else clouds
    paths = list({Path(os.path.abspath(path)): Path(path) for path in given}.values())  # noqa: PTH100
    check_turn(frames, size)
    if not 0 < seconds <= limits.TURN_SECONDS:
        raise PointjuryError(f"A turn cannot last {seconds:g} seconds. Choose up to {limits.TURN_SECONDS}.")
    if missing := [path for path in paths if not path.is_file()]:
        raise PointjuryError(f"{missing[0]} is not a file. Give the path of each cloud.")
    cameras, done = _Cameras(size, up), []
    held = {Path(reference): read_cloud(reference)} if reference else {}
    if reference:
        cameras.fixed = Path(reference), fit_camera(held[Path(reference)], size=size, up=up)
    held = {path: cloud for path, cloud in held.items() if paths[:1] == [path]}

    with (
        open_engine(engine) as drawing,
        progress_bar("Rendering", len(paths)) as advance,
        ThreadPoolExecutor(1) as writer,
    ):
        writing: Future[None] | None = None
        for path, name in zip(paths, folder_names(paths), strict=True):
            cloud = held.pop(path, None) or read_cloud(path)
            fitted_to, camera = cameras.choose(path, cloud)
            scene = Scene(
                cloud if colour else replace(cloud, colours=None), camera, drawing, point_size=point_size
            )
            folder, turn, views = Path(out, name), scene.turn(frames), scene.views()
            if writing:  # One cloud is written while the next is drawn, and no more are held.
                writing.result()
            writing = writer.submit(write_pictures, folder, turn, views, seconds=seconds)
            writing.add_done_callback(lambda _: advance())
            del turn
            counts = len(cloud), cloud.dropped, scene.point_size, scene.outside
            done.append(Rendered(path, folder, fitted_to, drawing.name, *counts))
        if writing:
            writing.result()
    return done


def folder_names(paths: list[Path]) -> list[str]:
    """Each file's stem. Equal stems take the names of the folders above them, or else their suffixes."""
    parts = [Path(os.path.abspath(path)).parts[1:-1] for path in paths]  # noqa: PTH100
    names = [path.stem if path.stem.strip(".") else path.name for path in paths]  # Never "..", the parent.
    for stem in _repeated(names):
        twins = [i for i, name in enumerate(names) if name.casefold() == stem]
        shared = len(
            list(takewhile(lambda level: len(set(level)) == 1, zip(*(parts[i] for i in twins), strict=False)))
        )
        places = Counter(parts[i] for i in twins)
        for i in twins:
            last = paths[i].name if places[parts[i]] > 1 else names[i]
            names[i] = "-".join([*parts[i][shared:], last])
    while clashes := _repeated(names):
        names = [f"{name}-{i + 1}" if name.casefold() in clashes else name for i, name in enumerate(names)]
    return names


def _repeated(names: list[str]) -> list[str]:
    """Letter case is ignored, as the file systems of macOS and Windows ignore it."""
    return [name for name, count in Counter(name.casefold() for name in names).items() if count > 1]


class _Cameras:
    def __init__(self, size: int, up: str) -> None:
        self.size, self.up = size, up
        self.fixed: tuple[Path, Camera] | None = None
        self._fitted: list[tuple[NDArray[np.float64], Path, Camera]] = []

    def choose(self, path: Path, cloud: Cloud) -> tuple[Path, Camera]:
        if self.fixed:
            return self.fixed
        picked = np.random.default_rng(0).integers(len(cloud), size=BOUNDS_SAMPLES)
        bounds = np.quantile(cloud.points[picked].astype(np.float64), [0.02, 0.98], axis=0)  # Less outliers.
        for earlier, fitted_to, camera in self._fitted:
            if np.abs(bounds - earlier).max() <= SAME_PLACE * np.ptp(earlier, axis=0).max():
                return fitted_to, camera
        self._fitted.append((bounds, path, fit_camera(cloud, size=self.size, up=self.up)))
        return self._fitted[-1][1:]
