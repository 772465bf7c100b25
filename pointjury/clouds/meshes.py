"""Reading meshes, sampling their surfaces, and scaling clouds to an integer grid."""

import io
import logging
import re
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from numpy.typing import NDArray
from PIL import Image
from trimesh.visual.material import SimpleMaterial

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.gltf import prepare_glb, texels
from pointjury.clouds.read import read_cloud
from pointjury.errors import PointjuryError

MESH_SUFFIXES = (".obj", ".off", ".ply", ".glb")
UNCOLOURED = 200  # The grey of a part without colour, in a mesh whose other parts have one.
SAMPLING_ROUNDS = 4

# trimesh logs tracebacks for faults that are reported here.
logging.getLogger("trimesh").addHandler(logging.NullHandler())

Mesh = trimesh.Trimesh | trimesh.Scene


class _Assets(trimesh.resolvers.FilePathResolver):
    """Finds a mesh's materials and textures below `root`, and remembers the textures that are unusable.

    trimesh carries on without them, which would give a cloud of plausible but wrong colours.
    """

    def __init__(self, mesh: Path, root: Path) -> None:
        super().__init__(str(mesh))
        self.folder, self.root = mesh.parent, root.resolve()
        self.unusable: list[str] = []

    def get(self, name: str) -> bytes:
        # Exporters write Windows separators, the author's own absolute paths, and options before the name.
        typed = name.strip().replace("\\", "/")
        spellings = (typed, typed.rpartition("/")[2], typed.rpartition(" ")[2])
        found = ((self.folder / spelling).resolve() for spelling in spellings)
        path = next((p for p in found if p.is_relative_to(self.root) and p.is_file()), None)
        try:
            if path is None:
                raise FileNotFoundError(name)
            if path.suffix.lower() != ".mtl":
                Image.open(path).close()
        except OSError:
            if not typed.lower().endswith(".mtl"):
                self.unusable.append(typed)
            raise
        return path.read_bytes()


def read_mesh(path: str | Path, *, colour: bool = True, root: str | Path | None = None) -> trimesh.Scene:
    """An OBJ, OFF, PLY or GLB mesh, a part for each material.

    Textures may lie anywhere below `root`: by default the folder above the mesh's own, as in ShapeNet.
    If one is missing, no material gives colour, and `metadata["missing_textures"]` names it.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in MESH_SUFFIXES:
        raise PointjuryError(f"{path} is not a mesh that can be read. Use {', '.join(MESH_SUFFIXES)}.")
    try:
        content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    except OSError as error:
        raise PointjuryError(f"{path} cannot be read ({error.strerror}).") from None
    assets = _Assets(path, Path(root) if root else path.resolve().parent.parent)
    try:
        content, base_colours = prepare_glb(content) if suffix == ".glb" else (content, [])
        scene = trimesh.load_scene(
            io.BytesIO(content), suffix[1:], resolver=assets, process=False, skip_materials=not colour
        )
        parts = _parts(scene)
        if suffix == ".off" and parts:
            _complete_off(path, content, next(iter(scene.geometry.values())))
        if suffix == ".ply" and parts:
            _check_face_count(re.search(rb"element\s+face\s+(\d+)", content), parts[0][0])
        area = sum(_areas(corners).sum() for _, corners in parts)
    except Exception as error:  # trimesh's parsers raise whatever the damage happens to cause.
        raise PointjuryError(f"{path} is damaged ({error}). Export the mesh again.") from None
    if not np.isfinite(area):
        raise PointjuryError(f"{path} has vertices that are not finite. Export the mesh again.")
    if area == 0:
        raise PointjuryError(f"{path} has no faces with an area. Give a mesh, not a cloud or lines.")
    scene.metadata["missing_textures"] = assets.unusable
    for part, _ in parts:
        if not colour or (assets.unusable and isinstance(part.visual, trimesh.visual.TextureVisuals)):
            part.visual = trimesh.visual.ColorVisuals(part)
        elif base_colours:
            part.metadata["base_colour"] = base_colours[int(part.visual.material.name)]  # type: ignore[union-attr]
    return scene


def sample_mesh(mesh: Mesh, points: int, *, seed: int | np.random.Generator = 0) -> Cloud:
    """Points spread uniformly over the surface in random order, with normals, and colours if it has any."""
    generator = np.random.default_rng(seed)
    parts = _parts(mesh)
    corners = np.concatenate([part_corners for _, part_corners in parts])
    covered = np.cumsum(_areas(corners))
    faces = np.searchsorted(covered, generator.random(points) * covered[-1], side="right")
    weights = generator.random((points, 3))
    folded = weights[:, 1] + weights[:, 2] > 1
    weights[folded] = 1 - weights[folded]
    weights[:, 0] = 1 - weights[:, 1] - weights[:, 2]

    colours, coloured, first = np.full((points, 3), UNCOLOURED, np.uint8), False, 0
    for part, part_corners in parts:
        chosen = np.flatnonzero((faces >= first) & (faces < first + len(part_corners)))
        found = _colours(part, faces[chosen] - first, weights[chosen])
        if found is not None:
            colours[chosen], coloured = np.clip(np.rint(found), 0, 255), True
        first += len(part_corners)
    positions = np.einsum("nk,nkd->nd", weights, corners[faces])
    return Cloud(positions, colours if coloured else None, _face_normals(corners)[faces])


def to_grid(cloud: Cloud, bits: int) -> Cloud:
    """Scale the longest side to 0 .. 2**bits - 1, and round. A cell keeps its first point."""
    low = cloud.points.min(axis=0).astype(np.float64)
    side = float((cloud.points.max(axis=0) - low).max()) or 1.0
    cells = np.rint((cloud.points - low) * ((2**bits - 1) / side))
    keys = np.ravel_multi_index(tuple(cells.T.astype(np.int64)), (2**bits,) * 3)
    kept = np.sort(np.unique(keys, return_index=True)[1])
    return _take(Cloud(cells.astype(np.float32), cloud.colours, cloud.normals), kept)


def sample_to_grid(mesh: Mesh, points: int, bits: int, *, seed: int = 0) -> Cloud:
    """Exactly `points` distinct cells of the grid, or fewer where the surface hardly has that many."""
    drawn = points + points // 3
    for _ in range(SAMPLING_ROUNDS):
        cloud = to_grid(sample_mesh(mesh, drawn, seed=seed), bits)
        if len(cloud) >= points or len(cloud) < drawn / 4:  # At four samples a cell, 98% of cells are hit.
            break
        drawn = int(drawn * min(3.0, 1.05 * (points / len(cloud)) ** 3))
    return _take(cloud, slice(points))


def _take(cloud: Cloud, rows: Any) -> Cloud:
    colours, normals = (None if values is None else values[rows] for values in (cloud.colours, cloud.normals))
    return Cloud(cloud.points[rows], colours, normals)


def _parts(mesh: Mesh) -> list[tuple[trimesh.Trimesh, NDArray[np.float64]]]:
    """Each part with its triangles' corners (faces, 3, 3), placed as the scene places them."""
    if isinstance(mesh, trimesh.Trimesh):
        return [(mesh, np.asarray(mesh.triangles))]
    parts = []
    for node in mesh.graph.nodes_geometry:
        matrix, name = mesh.graph[node]
        part = mesh.geometry[name]
        if isinstance(part, trimesh.Trimesh) and len(part.faces):
            parts.append((part, trimesh.transform_points(part.vertices, matrix)[part.faces]))
    return parts


def _cross(corners: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def _areas(corners: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.linalg.norm(_cross(corners), axis=1) / 2


def _face_normals(corners: NDArray[np.float64]) -> NDArray[np.float32]:
    """Unit normals. Point-to-plane metrics average them, so neighbours must not point opposite ways.

    CAD models often have double-sided or carelessly wound faces. Then all normals face away from the middle.
    """
    normals = trimesh.util.unitize(_cross(corners), threshold=0.0)
    flat = corners.reshape(-1, 3) + 0.0  # Adding zero turns -0.0 into 0.0, so that equal points match.
    vertices = np.unique(flat.view("V24"), return_inverse=True)[1].reshape(-1, 3)[normals.any(axis=1)]
    edges = (vertices * len(flat) + np.roll(vertices, 1, axis=1)).ravel()
    if len(np.unique(edges)) < len(edges):
        low, high = flat.min(axis=0), flat.max(axis=0)
        middle = low + (high - low) * (0.4913, 0.4871, 0.4829)  # Off any plane of symmetry.
        normals[np.einsum("nd,nd->n", normals, corners[:, 0] - middle) < 0] *= -1
    return normals.astype(np.float32)


def _colours(part: trimesh.Trimesh, faces: NDArray[np.intp], weights: NDArray[np.float64]) -> Any:
    """RGB (0-255) at barycentric `weights` of `faces`, one RGB for them all, or None."""

    def blend(values: Any) -> Any:
        return np.einsum("nk,nkd->nd", weights, np.asarray(values)[np.asarray(part.faces)[faces]])

    visual: Any = part.visual
    if visual.kind == "vertex":
        return blend(visual.vertex_colors[:, :3])
    if visual.kind == "face":
        return visual.face_colors[faces, :3]
    material = getattr(visual, "material", None)
    if material is not None and "base_colour" in part.metadata:
        return part.metadata["base_colour"].sample(part, faces, weights)
    if isinstance(material, SimpleMaterial):
        # trimesh gives a mesh that has texture coordinates but no texture a 2 x 2 placeholder.
        image = material.image
        if image is not None and image.format and visual.uv is not None:
            u, v = blend(visual.uv).T
            return texels(image, u, 1 - v, {})
        if "kd" in material.kwargs:
            return 255 * np.asarray(material.kwargs["kd"], dtype=float)
    return None


def _complete_off(path: Path, content: bytes, part: trimesh.Trimesh) -> None:
    """Do what trimesh's OFF reader leaves out: notice a cut-off file, and read COFF's vertex colours."""
    text = re.sub(rb"#.*", b"", content)
    _check_face_count(re.search(rb"OFF\s*\d+\s+(\d+)", text), part)
    if text.lstrip().startswith(b"COFF"):
        part.visual = trimesh.visual.ColorVisuals(part, vertex_colors=read_cloud(path).colours)


def _check_face_count(declared: re.Match[bytes] | None, part: trimesh.Trimesh) -> None:
    if declared and len(part.faces) < int(declared[1]):
        raise ValueError(f"it holds {len(part.faces)} of its {int(declared[1])} faces")
