"""Colours of GLB meshes, against values worked out from the glTF 2.0 specification."""

import io
import json
import struct

import numpy as np
import pytest
from PIL import Image

from pointjury.clouds.meshes import read_mesh, sample_mesh

RED, GREEN, BLUE, WHITE = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]
TYPES = {"float32": 5126, "uint8": 5121, "uint16": 5123}


def colour_of(folder, material, sampler=None, **attributes):
    """The colour of a triangle with like corners. The texture is RED GREEN over BLUE WHITE."""
    Image.fromarray(np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8)).save(png := io.BytesIO(), "PNG")
    arrays = {"POSITION": np.eye(3, dtype="f4")} | {
        name: np.tile(np.array(value, getattr(value, "dtype", "f4")), (3, 1))
        for name, value in attributes.items()
    }
    blobs = [*(array.tobytes() for array in arrays.values()), png.getvalue()]
    accessors = [
        {"bufferView": i, "componentType": TYPES[a.dtype.name], "count": 3, "type": f"VEC{a.shape[1]}"}
        | ({"normalized": True} if a.dtype.kind == "u" else {})
        for i, a in enumerate(arrays.values())
    ]
    primitive = {"attributes": {name: i for i, name in enumerate(arrays)}} | (
        {"material": 0} if material else {}
    )
    header = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"pbrMetallicRoughness": material or {}}],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [sampler or {}],
        "images": [{"bufferView": len(arrays), "mimeType": "image/png"}],
        "accessors": accessors,
        "bufferViews": [
            {"buffer": 0, "byteOffset": 256 * i, "byteLength": len(b)} for i, b in enumerate(blobs)
        ],
        "buffers": [{"byteLength": 256 * len(blobs)}],
    }
    chunks = {
        b"JSON": json.dumps(header).encode().ljust(4096),
        b"BIN\0": b"".join(b.ljust(256) for b in blobs),
    }
    body = b"".join(struct.pack("<I", len(chunk)) + kind + chunk for kind, chunk in chunks.items())
    (folder / "a.glb").write_bytes(b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body)
    colours = sample_mesh(read_mesh(folder / "a.glb"), 20).colours
    return None if colours is None else np.unique(colours, axis=0).squeeze().tolist()


@pytest.mark.parametrize(
    ("texture", "transform", "expected"),
    [
        ({}, {}, RED),
        ({"texCoord": 1}, {}, GREEN),
        ({}, {"texCoord": 1}, GREEN),
        ({}, {"offset": [0, 0.5]}, BLUE),
        ({}, {"scale": [3, 3]}, WHITE),
        ({"texCoord": 1}, {"offset": [0, 1], "rotation": np.pi / 2, "scale": [0.5, 0.5]}, BLUE),
        ({}, {"rotation": np.pi / 2}, BLUE),
    ],
)
def test_a_texture_follows_its_coordinates_and_transform(tmp_path, texture, transform, expected):
    info = {"index": 0, "extensions": {"KHR_texture_transform": transform}} | texture
    second = np.array([49151, 16384], np.uint16)
    found = colour_of(tmp_path, {"baseColorTexture": info}, TEXCOORD_0=[0.25, 0.25], TEXCOORD_1=second)
    assert found == expected


@pytest.mark.parametrize(
    ("sampler", "expected"),
    [
        ({}, BLUE),
        ({"wrapS": 33071}, WHITE),
        ({"wrapT": 33071}, RED),
        ({"wrapS": 33648, "wrapT": 33648}, GREEN),
    ],
)
def test_a_texture_repeats_is_clamped_or_is_mirrored(tmp_path, sampler, expected):
    assert (
        colour_of(tmp_path, {"baseColorTexture": {"index": 0}}, sampler, TEXCOORD_0=[1.25, -0.25]) == expected
    )


@pytest.mark.parametrize("material", [None, {"metallicFactor": 0}])
@pytest.mark.parametrize("painted", [[0.5, 0.002, 1], np.array([32768, 131, 65535, 65535], np.uint16)])
def test_vertex_colours_are_linear_with_or_without_a_material(tmp_path, material, painted):
    assert colour_of(tmp_path, material, COLOR_0=painted) == [188, 7, 255]


def test_a_dark_factor_keeps_its_precision_and_no_colour_stays_none(tmp_path):
    assert colour_of(tmp_path, {"baseColorFactor": [0.5, 0.002, 1, 1]}) == [188, 7, 255]
    assert colour_of(tmp_path, None) is None
