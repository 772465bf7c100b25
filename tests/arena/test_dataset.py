import shutil

import numpy as np
import pytest
import trimesh
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from pointjury.arena.dataset import make_dataset
from pointjury.clouds.meshes import read_mesh, sample_mesh, sample_to_grid
from pointjury.clouds.read import read_cloud
from pointjury.errors import PointjuryError

RED, GREEN, BLUE, WHITE = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]
TETRAHEDRON = "0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n"
# A textured wall at z = 0 and a plain yellow floor at y = 0.
OBJ = """mtllib model.mtl
v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
usemtl wall\nf 1/1 2/2 3/3 4/4
usemtl floor\nf 1 5 2
"""
MTL = "newmtl wall\nKd 0.5 0.5 0.5\nmap_Kd ..\\images\\wall.png\nnewmtl floor\nKd 1 1 0\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def textured(folder):
    (folder / "images").mkdir(parents=True)
    Image.fromarray(np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8)).save(folder / "images/wall.png")
    write(folder / "models/model.mtl", MTL)
    return write(folder / "models/model.obj", OBJ)


def check_wall(cloud):
    wall = cloud.points[:, 2] == 0
    x, y = cloud.points[wall, :2].T
    expected = np.array([[BLUE, WHITE], [RED, GREEN]])[(y > 0.5).astype(int), (x > 0.5).astype(int)]
    np.testing.assert_array_equal(cloud.colours[wall], expected)
    np.testing.assert_allclose(cloud.normals[wall], [[0, 0, 1]] * wall.sum())
    return wall


def test_an_obj_takes_each_materials_texture_or_colour_and_is_sampled_by_area(tmp_path):
    cloud = sample_mesh(read_mesh(textured(tmp_path)), 6000)
    wall = check_wall(cloud)
    assert wall.mean() == pytest.approx(2 / 3, abs=0.02)
    assert cloud.points[wall].mean(axis=0) == pytest.approx([0.5, 0.5, 0], abs=0.02)
    assert np.unique(cloud.colours[~wall], axis=0).tolist() == [[255, 255, 0]]


def test_a_glb_keeps_its_texture_and_places_its_parts(tmp_path):
    wall = next(part for part in read_mesh(textured(tmp_path)).geometry.values() if len(part.faces) == 2)
    wall.visual.material = trimesh.visual.material.PBRMaterial(baseColorTexture=wall.visual.material.image)
    box = trimesh.creation.box((0.2, 0.2, 0.2))
    box.visual.vertex_colors = [10, 20, 30, 255]
    scene = trimesh.Scene(wall)
    scene.add_geometry(box, transform=trimesh.transformations.translation_matrix((0, 0, 5)))
    scene.export(tmp_path / "a.glb")
    cloud = sample_mesh(read_mesh(tmp_path / "a.glb"), 3000)
    boxed = ~check_wall(cloud)
    assert cloud.points[boxed, 2].min() > 4.8 and (cloud.colours[boxed] == [56, 79, 96]).all()  # As sRGB.


@pytest.mark.parametrize("start", ["OFF\n4 4 0\n", "OFF4 4 0\n", "\ufeff# note\r\nOFF\r\n\r\n4 4 6\r\n"])
def test_off_headers_give_the_same_cloud(tmp_path, start):
    cloud = sample_mesh(read_mesh(write(tmp_path / "a.OFF", start + TETRAHEDRON)), 500)
    assert cloud.colours is None
    assert (np.einsum("nd,nd->n", cloud.normals, cloud.points - 0.2) > 0).all()
    plain = sample_mesh(read_mesh(write(tmp_path / "b.off", "OFF\n4 4 0\n" + TETRAHEDRON)), 500)
    np.testing.assert_array_equal(cloud.points, plain.points)


def test_coff_colours_are_blended(tmp_path):
    text = "COFF\n3 1 0\n0 0 0 0 0 0 255\n1 0 0 255 0 0 255\n0 1 0 0 255 0 255\n3 0 1 2\n"
    cloud = sample_mesh(read_mesh(write(tmp_path / "a.off", text)), 100)
    np.testing.assert_allclose(cloud.colours, 255 * cloud.points, atol=0.51)


def test_double_sided_faces_get_normals_that_agree():
    box = trimesh.creation.box()
    doubled = trimesh.Trimesh(box.vertices, np.concatenate([box.faces, box.faces[:, ::-1]]), process=False)
    cloud = sample_mesh(doubled, 1000)
    np.testing.assert_allclose(np.einsum("nd,nd->n", cloud.normals, cloud.points), 0.5)


def test_a_sound_mesh_keeps_its_own_normals_where_it_is_concave():
    cloud = sample_mesh(trimesh.creation.torus(3, 1), 1000)
    ring = 3 * cloud.points * [1, 1, 0] / np.linalg.norm(cloud.points[:, :2], axis=1, keepdims=True)
    assert np.einsum("nd,nd->n", cloud.normals, cloud.points - ring).min() > 0.9


@pytest.mark.parametrize(("points", "expected"), [(3000, 3000), (5000, 5000), (50_000, 32**3 - 30**3)])
def test_a_grid_cloud_has_the_points_asked_for_or_all_that_there_are(points, expected):
    cloud = sample_to_grid(trimesh.creation.box(), points, 5)
    assert (
        len(np.unique(cloud.points, axis=0)) == len(cloud) == pytest.approx(expected, abs=5 * (points > 9000))
    )
    assert (cloud.points.min(), cloud.points.max()) == (0, 31)


def test_a_folder_keeps_its_structure_and_its_bad_meshes_are_skipped(tmp_path):
    meshes = tmp_path / "meshes"
    textured(meshes / "shapenet/01")
    textured(meshes / "shapenet/02").parents[1].joinpath("images/wall.png").unlink()
    write(meshes / "cad/good.off", "OFF4 4 0\n" + TETRAHEDRON)
    trimesh.creation.icosphere(1).export(meshes / "cad/good.ply")
    write(meshes / "cad/slanted.off", "OFF\n3 1 0\n1 0 0\n0 1 0\n0 0 1\n3 0 1 2\n")
    write(meshes / "cad/cut.off", "OFF\n4 9 0\n" + TETRAHEDRON)
    write(meshes / "cad/nan.off", "OFF\n4 4 0\nnan" + TETRAHEDRON[1:])
    write(meshes / "cad/points.obj", "v 0 0 0\nv 1 1 1\n")
    write(meshes / "cad/noise.glb", "not a mesh")
    (meshes / "cad/gone.obj").symlink_to("nowhere.obj")
    made = make_dataset(meshes, tmp_path / "a", points=2000).set_index("mesh")
    notes = {
        "slanted.off": "flat",
        "cut.off": "4 of its 9",
        "nan.off": "not finite",
        "points.obj": "no faces",
        "gone.obj": "cannot be read",
    }
    for name, cause in (notes | {"noise.glb": "damaged"}).items():
        assert made.status[f"cad/{name}"] == "skipped" and cause in made.note[f"cad/{name}"]
    written = sorted(path.relative_to(tmp_path / "a").as_posix() for path in (tmp_path / "a").rglob("*.ply"))
    models = [f"shapenet/0{number}/models/model.ply" for number in (1, 2)]
    assert written == ["cad/good.off.ply", "cad/good.ply.ply", *models]
    whole, bare = (read_cloud(tmp_path / "a" / name) for name in models)
    assert (len(whole), whole.points.max(), len(whole.colours), len(whole.normals)) == (
        2000,
        1023,
        2000,
        2000,
    )
    assert bare.colours is None and "wall.png" in made.note["shapenet/02/models/model.obj"]

    shutil.rmtree(meshes / "cad")
    for folder, seed in (("b", 0), ("c", 1)):
        make_dataset(meshes, tmp_path / folder, points=2000, seed=seed)
    first, same, other = ((tmp_path / folder / models[0]).read_bytes() for folder in "abc")
    assert first == same != other
    with pytest.raises(PointjuryError, match="overwrite the meshes"):
        make_dataset(meshes, meshes)


def test_real_meshes_are_sampled(data, tmp_path):
    made = make_dataset(data / "clouds/formats", tmp_path, points=3000).set_index("mesh")
    good = ["chair.obj", "ballA.off", "modelnet-glued-header-bathtub_0002.off", "alpha-faces-fuze-binary.ply"]
    assert list(made.points[good]) == [3000] * 4
    assert made.status["open3d-written-double.ply"] == "skipped"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.sampled_from(["obj", "off", "ply", "glb"]), st.floats(0, 1), st.binary(max_size=6), st.booleans())
def test_a_damaged_mesh_gives_a_cloud_or_a_message(tmp_path, ending, place, noise, cut):
    path = tmp_path / f"a.{ending}"
    trimesh.creation.box().export(path)
    content = path.read_bytes()
    at = int(place * len(content))
    path.write_bytes(content[:at] + noise + (b"" if cut else content[at + len(noise) :]))
    (row,) = make_dataset(path, tmp_path / "out", points=50).itertuples()
    assert (
        row.note if row.status == "skipped" else np.isfinite(read_cloud(tmp_path / "out/a.ply").points).all()
    )
