"""Rendering against a plain script of Open3D and imageio, and memory over many stimuli."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import POINTJURY, Result, best_of, need_data, run_process, unpack_real_study
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.read import read_cloud
from pointjury.clouds.write import write_ply
from pointjury.render.camera import VIEWS, fit_camera, turn_rotations
from pointjury.render.scene import Scene
from pointjury.render.video import PixelError

PEER = [sys.executable, "-m", "benchmarks.open3d_script"]
PEER_FRAMES = 8  # The peer is slow, so it draws this many and its turns are scaled up to 100.
LEVEL = 1.15  # Peak memory of 100 stimuli over that of 10.


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for archive in need_data("clouds/irpc").glob("*.zip"):
            shutil.unpack_archive(archive, folder / "loot")
        clouds = sorted((folder / "loot").glob("*.ply"))  # The reference comes first.
        yield from _frames(clouds[0], folder)
        yield time_command("the four loot clouds", clouds, folder)
        for name, path in other_clouds(folder).items():
            yield time_command(name, [path], folder)
        yield from filtering(unpack_real_study(folder))
        yield _growth(clouds[0])
        yield from _memory(clouds[-1], folder)


def _frames(path: Path, folder: Path) -> Iterator[Result]:
    loot = read_cloud(path)
    directions = np.random.default_rng(0).normal(size=(800_000, 3))
    sphere = (1000 * directions / np.linalg.norm(directions, axis=1, keepdims=True)).astype(np.float32)
    for name, cloud in (
        ("loot, 805k points", loot),
        ("loot without colour, shaded", replace(loot, colours=None)),
        ("a random sphere, 800k points", Cloud(sphere, (sphere / 8 + 127).astype(np.uint8))),
    ):
        write_ply(folder / "frame.ply", cloud)
        peer = float(
            re.findall(r"seconds (\S+)", run_process(*PEER, "-", 12, folder / "frame.ply").output)[0]
        )
        ours = best_of(5, Scene(cloud, fit_camera(cloud)).turn) / 100
        ratio = peer / ours
        yield Result(
            f"a frame of {name}",
            f"{ours * 1e3:.2f} ms",
            f"{peer * 1e3:.0f} ms",
            f"{ratio:.0f}x",
        )


def other_clouds(folder: Path) -> dict[str, Path]:
    """A small and a large cloud that nothing was tuned to."""
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, (2, 4_000_000))
    ring = 1000 + 400 * np.cos(angles[0])
    torus = np.stack([ring * np.cos(angles[1]), ring * np.sin(angles[1]), 400 * np.sin(angles[0])], axis=1)
    write_ply(folder / "torus.ply", Cloud(torus.astype(np.float32), (torus % 256).astype(np.uint8)))
    return {
        "a scan of 14k points": need_data("clouds/colour/milk_color.pcd"),
        "a random torus of 4M points": folder / "torus.ply",
    }


def time_command(name: str, clouds: list[Path], folder: Path) -> Result:
    command = [*POINTJURY, "render", *clouds, "--reference", clouds[0], "-o", folder / "ours"]
    ours = min(run_process(*command).seconds for _ in range(2))
    cost = run_process(*PEER, folder / "peer", PEER_FRAMES, *clouds)
    peer = cost.seconds + float(re.findall(r"turns (\S+)", cost.output)[0]) * (100 / PEER_FRAMES - 1)
    figures = f"{ours:.1f} s", f"{peer:.0f} s, from {PEER_FRAMES} frames", f"{peer / ours:.1f}x"
    return Result(f"`render` on {name}", *figures, "10x", peer / ours >= 10)


def filtering(real_study: Path) -> Iterator[Result]:
    for name in ("loot", "guanyin"):
        cloud = read_cloud(real_study / "reference" / f"{name}.ply")
        scene, psnrs = Scene(cloud, fit_camera(cloud)), []
        for rotation in (*VIEWS.values(), *turn_rotations(100)[[3, 12, 30]]):
            frame, large = (each.draw(np.array([rotation]))[0] for each in (scene, scene.resized(4096)))
            error, averaged = PixelError(), large.reshape(512, 8, 512, 8, 3).mean(axis=(1, 3))
            error.add(frame, averaged, frame, averaged)
            psnrs.append(error.psnr)
        job = f"nine frames of {name}, against each drawn 8 times as large"
        yield Result(job, f"{min(psnrs):.1f} to {max(psnrs):.1f} dB", goal="41 dB", met=min(psnrs) >= 41)


def _growth(path: Path) -> Result:
    loot = read_cloud(path)
    assert loot.colours is not None
    jitter = np.random.default_rng(0).random((10 * len(loot), 3), np.float32)
    large = Cloud(loot.points.repeat(10, axis=0) + jitter, loot.colours.repeat(10, axis=0))
    camera = fit_camera(loot)
    one, ten = (best_of(2, lambda cloud=cloud: Scene(cloud, camera).turn()) for cloud in (loot, large))
    return Result(
        "preparing and turning 8M points, against 805k",
        f"{ten:.2f} s against {one:.2f} s",
        figure=f"{ten / one:.1f} times as long",
        goal="at most 12",
        met=ten / one <= 12,
    )


def _memory(path: Path, folder: Path) -> Iterator[Result]:
    copies = [shutil.copy(path, folder / f"copy-{number}.ply") for number in range(100)]
    for engine, frames in (("cpu", 100), ("open3d", 2)):
        options = ["-o", folder / "many", "--engine", engine, "--frames", frames]
        few, many = (run_process(*POINTJURY, "render", *copies[:n], *options).peak_mb for n in (10, 100))
        yield Result(
            f"peak memory of 100 stimuli against 10, {engine} engine",
            f"{many:.0f} MB against {few:.0f} MB",
            figure=f"{many / few:.2f}",
            goal=f"at most {LEVEL}",
            met=many / few <= LEVEL,
        )
