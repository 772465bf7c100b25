"""Pictures of many cloud files at once: the `render` command."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pointjury import limits
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.sequence import FRAME_RATE, CloudSequence, check_pairing, open_sequence, sequence_name
from pointjury.errors import PointjuryError
from pointjury.progress import progress_bar
from pointjury.render.camera import GREY, Camera, Colour, fit_sequence_camera, parse_colour
from pointjury.render.clip import Clip
from pointjury.render.crops import parse_region, write_crops
from pointjury.render.engines import open_engine
from pointjury.render.motion import VIDEO_RATE, VIDEO_SIZE, Motion
from pointjury.render.pictures import write_pictures
from pointjury.render.scene import check_turn
from pointjury.render.video import write_video

SIZE, FRAMES = 512, 100
SAME_PLACE = 0.05  # Of a cloud's longest side: how far the bounds of two versions of one thing may differ.
BOUNDS_SAMPLES = 50_000


@dataclass(frozen=True)
class Rendered:
    """What was drawn for one cloud, or a sequence's first. `pandas.DataFrame` takes a list of these."""

    cloud: Path
    folder: Path
    camera_from: Path  # The cloud that the camera was fitted to.
    engine: str
    points: int
    dropped: int  # Points of the file that were not finite.
    point_size: float  # In pixels.
    outside: int  # Points that leave the frame at some angle.
    video_psnr: float | None = None  # Of rotation.mp4 against its uncoded frames, in decibels.
    region: str | None = None  # What crop.png shows.
    notes: tuple[str, ...] = ()  # What was assumed in reading the cloud, worded to follow its name.


def render_files(
    clouds: str | Path | Iterable[str | Path],
    out: str | Path,
    *,
    reference: str | Path | None = None,
    engine: str = "auto",
    size: int | None = None,
    frames: int | None = None,
    seconds: float = 8.0,
    point_size: float | None = None,
    up: str = "y",
    colour: bool = True,
    background: str | Colour = GREY,
    start_angle: float = 0.0,
    over_top: bool = False,
    perspective: bool = False,
    video: bool = False,
    side_by_side: bool = False,
    crops: bool = False,
    region: str | None = None,
    frame_rate: float = FRAME_RATE,
    orbit: bool = True,
) -> list[Rendered]:
    """Write `out/<stem>/` with a rotation GIF, six views and a contact sheet for each cloud or sequence.

    The camera is fitted to `reference`. Without one, a cloud takes the camera of the first earlier cloud
    that lies in the same place, as versions of one thing do, and otherwise gets its own.

    `video` adds rotation.mp4, and `side_by_side` puts the camera's cloud on its left. `size` and `frames`
    are 512 pixels and 100 unless given, and for a video 1,080 pixels and 30 a second. `over_top` adds a
    second orbit of as many frames. `crops` adds out/crops.png, of `region` or where the clouds differ most.
    `frame_rate` and `orbit` are for sequences. docs/rendering.md describes every option.
    """
    given = [clouds] if isinstance(clouds, str | os.PathLike) else clouds
    paths = list({Path(os.path.abspath(path)): Path(path) for path in given}.values())  # noqa: PTH100
    video, crops = video or side_by_side, crops or region is not None
    pictures, movie = _turns(size, frames, seconds, orbits=2 if over_top else 1, video=video)
    if not 0 < frame_rate <= limits.FRAME_RATE:
        raise PointjuryError(
            f"A sequence cannot play {frame_rate:g} frames a second. Choose up to {limits.FRAME_RATE}."
        )
    style = Camera((0, 0, 0), 1.0, SIZE if size is None else size, background=parse_colour(background))
    style = replace(style, start_angle=start_angle, over_top=over_top, perspective=perspective)
    chosen = None if region is None else parse_region(region, style.size)
    sequences = {path: open_sequence(path, colour=colour) for path in paths}
    fixed = Path(reference) if reference else paths[0] if crops and paths else None
    if crops and chosen is None and len({path.resolve() for path in (*paths, fixed) if path}) < 2:
        raise PointjuryError("One cloud has no region where it differs. Give a second, or choose a region.")
    original, done = open_sequence(fixed, colour=colour) if fixed else None, []

    with (
        open_engine(engine) as drawing,
        progress_bar("Rendering", len(paths)) as advance,
        ThreadPoolExecutor(1) as writer,
    ):
        new_clip = partial(Clip, engine=drawing, point_size=point_size, orbit=orbit)
        clips = _Clips(style, up, new_clip, one_camera=bool(fixed))
        if original:
            clips.open(original)
        writing: Future[None] | None = None
        for path, name in zip(paths, folder_names(paths), strict=True):
            original, clip = clips.open(sequences[path])
            folder, psnr = Path(out, name), None
            motion = Motion(len(clip.clouds), frame_rate, orbit)
            if side_by_side:
                check_pairing(original, sequences[path])
            if video:
                shown = [clips.open(original)[1], clip] if side_by_side else [clip]
                psnr = _write_movie(folder / "rotation.mp4", shown, movie, motion)
            count, length = motion.timing(pictures.frames, pictures.seconds)
            kept = min(count, pictures.frames if video else limits.TURN_FRAMES)
            turn = clip.frames(count, pictures.size, only=[count * part // kept for part in range(kept)])
            views = clip.views()
            if writing:  # One cloud is written while the next is drawn, and no more are held.
                writing.result()
            writing = writer.submit(
                write_pictures, folder, turn, views, seconds=length, background=style.background
            )
            writing.add_done_callback(lambda _: advance())
            del turn
            counts = len(clip.cloud), clip.cloud.dropped, clip.scene.point_size, clip.scene.outside
            row = Rendered(path, folder, original.path, drawing.name, *counts, psnr, notes=clip.cloud.notes)
            done.append(row)
        if writing:
            writing.result()
        if crops and original:
            others = {row.folder.name: sequences[row.cloud] for row in done}
            found = write_crops(Path(out), original, others, lambda each: clips.open(each)[1], chosen)
            done = [replace(row, region=str(found)) for row in done]
    return done


@dataclass(frozen=True)
class _Turn:
    size: int
    frames: int
    seconds: float


def _turns(
    size: int | None, frames: int | None, seconds: float, *, orbits: int, video: bool
) -> tuple[_Turn, _Turn]:
    """Those of the GIF and of the video. Beside a video the GIF is a preview, since it is held whole."""
    if not 0 < seconds * orbits <= limits.TURN_SECONDS:
        raise PointjuryError(
            f"A turn cannot last {seconds:g} seconds. Choose up to {limits.TURN_SECONDS // orbits}."
        )
    gif = _Turn(
        SIZE if size is None else size, orbits * (FRAMES if frames is None else frames), orbits * seconds
    )
    movie = _Turn(size or VIDEO_SIZE, orbits * (frames or max(1, round(seconds * VIDEO_RATE))), gif.seconds)
    if video:
        check_turn(movie.frames, 1)
        gif = replace(gif, size=min(gif.size, SIZE), frames=min(gif.frames, orbits * FRAMES))
    check_turn(gif.frames, gif.size)
    return gif, movie


def _write_movie(path: Path, clips: list[Clip], turn: _Turn, motion: Motion) -> float:
    count, seconds = motion.timing(turn.frames, turn.seconds)
    frames = map(np.hstack, zip(*(clip.stream(count, turn.size) for clip in clips), strict=True))
    return write_video(path, frames, count, frame_rate=count / seconds, background=clips[0].camera.background)


def folder_names(paths: list[Path]) -> list[str]:
    """Each file's stem. Equal stems take the names of the folders above them, or else their suffixes."""
    parts = [Path(os.path.abspath(path)).parts[1:-1] for path in paths]  # noqa: PTH100
    names = [sequence_name(path) for path in paths]
    # The stem of `...ply` would name the folder above.
    names = [name if name.strip(".") else path.name for name, path in zip(names, paths, strict=True)]
    for stem in _repeated(names):
        twins = [i for i, name in enumerate(names) if name.casefold() == stem]
        levels = zip(*(parts[i] for i in twins), strict=False)
        shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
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


@dataclass
class _Clips:
    """Opens clouds before the right camera."""

    style: Camera  # Has all of a camera but its place, width and up axis.
    up: str
    new_clip: Callable[[CloudSequence | Sequence[Cloud], Camera], Clip]
    one_camera: bool  # Whether the first camera serves every cloud, wherever it lies.
    _fitted: list[tuple[NDArray[np.float64], CloudSequence, Camera]] = field(default_factory=list)
    _held: tuple[CloudSequence, Clip] | None = None  # The last original, which is often wanted again.

    def open(self, sequence: CloudSequence) -> tuple[CloudSequence, Clip]:
        """The original that the camera was fitted to, and the clip."""
        if self._held and self._held[0] == sequence:
            return self._held
        clouds: CloudSequence | Sequence[Cloud] = [sequence[0]] if len(sequence) == 1 else sequence
        points = clouds[0].points
        picked = np.random.default_rng(0).integers(len(points), size=BOUNDS_SAMPLES)
        bounds = np.quantile(points[picked].astype(np.float64), [0.02, 0.98], axis=0)  # Less outliers.
        for earlier, original, camera in self._fitted:
            in_same_place = np.abs(bounds - earlier).max() <= SAME_PLACE * np.ptp(earlier, axis=0).max()
            if self.one_camera or in_same_place:
                return original, self.new_clip(clouds, camera)
        every_angle = self.style.over_top or self.style.perspective
        fitted = fit_sequence_camera(clouds, up=self.up, every_angle=every_angle)
        camera = replace(self.style, centre=fitted.centre, width=fitted.width, up=fitted.up)
        self._fitted.append((bounds, sequence, camera))
        self._held = sequence, self.new_clip(clouds, camera)
        return self._held
