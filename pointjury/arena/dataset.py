"""Turn a folder of meshes into a data set of clouds."""

import hashlib
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pointjury import limits
from pointjury.arena.sources import files_below
from pointjury.clouds.meshes import MESH_SUFFIXES, read_mesh, sample_mesh, sample_to_grid
from pointjury.clouds.write import write_ply
from pointjury.errors import PointjuryError
from pointjury.files import replacing
from pointjury.kernels import CORES
from pointjury.progress import map_with_progress
from pointjury.tables import write_rows

COLUMNS = ["mesh", "cloud", "status", "points", "colour", "note"]


def make_dataset(
    meshes: str | Path,
    out: str | Path,
    *,
    points: int = 500_000,
    bits: int = 10,
    seed: int = 0,
    colour: bool = True,
    workers: int | None = None,
) -> pd.DataFrame:
    """Write a PLY file for each mesh, at the same place below `out`, and return what dataset.csv holds.

    Each cloud has `points` distinct points, and its longest side spans 0 to 2**bits - 1. `workers` is the
    number of meshes sampled at a time. A cloud depends only on the seed, its mesh and the mesh's name,
    not on what else is in the folder.
    """
    meshes, out = Path(meshes), Path(out)
    if not 1 <= points <= limits.SAMPLED_POINTS:
        raise PointjuryError(f"{points} points cannot be sampled. Give 1 to {limits.SAMPLED_POINTS:,}.")
    if not 2 <= bits <= 20:
        raise PointjuryError(f"A grid of {bits} bits cannot be used. Give 2 to 20.")
    root = meshes.parent if meshes.is_file() else meshes
    if out.resolve() == root.resolve():
        raise PointjuryError(f"Clouds written to {out} could overwrite the meshes. Choose another folder.")
    found = [(meshes.stem, meshes)] if meshes.is_file() else list(files_below(meshes, MESH_SUFFIXES, out))
    if not found:
        raise PointjuryError(
            f"There is no mesh in {meshes}. Give a folder of {', '.join(MESH_SUFFIXES)} files."
        )
    uses, inputs = Counter(name.casefold() for name, _ in found), {path.resolve() for _, path in found}

    def convert(item: tuple[str, Path]) -> dict[str, Any]:
        name, path = item
        mesh = path.relative_to(root).as_posix()
        cloud = f"{name if uses[name.casefold()] == 1 else mesh}.ply"  # chair.obj and chair.off both stay.
        try:
            if (out / cloud).resolve() in inputs:
                raise PointjuryError(f"{path} would overwrite the mesh {out / cloud}. Choose another folder.")
            own_seed = int.from_bytes(hashlib.sha256(f"{seed} {mesh}".encode()).digest()[:8])
            row = _convert(path, root, out / cloud, points, bits, own_seed, colour)
        except PointjuryError as error:
            return {"mesh": mesh, "status": "skipped", "note": str(error).removeprefix(f"{path} ")}
        return {"mesh": mesh, "cloud": cloud, "status": "ok", **row}

    rows = list(map_with_progress("Sampling", convert, found, workers or CORES))
    write_rows(out / "dataset.csv", COLUMNS, rows)
    return pd.DataFrame(rows, columns=COLUMNS).astype({"points": "Int64"})


def _convert(
    path: Path, root: Path, target: Path, points: int, bits: int, seed: int, colour: bool
) -> dict[str, Any]:
    mesh = read_mesh(path, colour=colour, root=None if path.parent == root else root)
    if _is_flat(mesh, bits):
        raise PointjuryError(f"{path} is flat, not a solid.")
    cloud = sample_to_grid(mesh, points, bits, seed=seed)
    with replacing(target) as partial:
        write_ply(partial, cloud)
    notes = [f"lacks its texture {name}." for name in mesh.metadata["missing_textures"][:1]]
    if len(cloud) < points:
        notes.append(f"has a surface of only about {len(cloud):,} cells.")
    return {"points": len(cloud), "colour": "off" if cloud.colours is None else "on", "note": " ".join(notes)}


def _is_flat(mesh: Any, bits: int) -> bool:
    """Whether the surface is thinner than a cell of the grid, in any direction."""
    points = sample_mesh(mesh, 4096).points
    centred = points - points.mean(axis=0)
    thinnest = np.linalg.eigh(centred.T @ centred)[1][:, 0]
    return bool(np.ptp(centred @ thinnest) < np.ptp(points, axis=0).max() / max(2**bits, 1024))
