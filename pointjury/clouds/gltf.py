"""The base colour of a GLB mesh, by the rules of glTF 2.0.

trimesh reads the geometry and the images, but drops samplers, further texture coordinates and texture
transforms. So the file's header is rewritten before trimesh sees it, to carry those through.
"""

import json
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
import trimesh
from numpy.typing import NDArray
from PIL import Image
from trimesh.visual.color import linear_to_srgb, srgb_to_linear

START = struct.Struct("<4sIII4s")  # Magic, version, file length, and the JSON chunk's length and type.
CLAMP_TO_EDGE, MIRRORED_REPEAT = 33071, 33648
SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"


@dataclass(frozen=True)
class BaseColour:
    """How one primitive is coloured: factor x vertex colour x texture, multiplied in linear light."""

    factor: list[float] | None
    transform: dict[str, Any]  # KHR_texture_transform's offset, rotation and scale.
    sampler: dict[str, Any]
    normalised: bool  # Whole texture coordinates are shares of their type's range.

    def sample(self, part: trimesh.Trimesh, faces: NDArray[np.intp], weights: NDArray[np.float64]) -> Any:
        """sRGB (0-255) at barycentric `weights` (n, 3) of `faces` (n,), or None if nothing gives a colour."""

        def blend(values: Any, normalised: bool) -> NDArray[np.float64]:
            full = np.iinfo(values.dtype).max if normalised and values.dtype.kind in "iu" else 1
            return np.einsum("nk,nkd->nd", weights, values[np.asarray(part.faces)[faces]] / full)

        image = part.visual.material.baseColorTexture  # type: ignore[union-attr]
        uv, painted = (part.vertex_attributes.get(name) for name in ("_UV", "_COLOUR"))
        if self.factor is None and painted is None and (image is None or uv is None):
            return None
        linear: Any = np.tile((self.factor or [1.0] * 3)[:3], (len(faces), 1)).astype(float)
        if painted is not None:
            linear *= blend(painted, True)[:, :3]
        if image is not None and uv is not None:
            u, v = self._transformed(blend(uv, self.normalised))
            linear *= srgb_to_linear(texels(image, u, v, self.sampler) / 255)
        return 255 * linear_to_srgb(linear)

    def _transformed(self, uv: NDArray[np.float64]) -> NDArray[np.float64]:
        """Scaled, turned anticlockwise in the image, and moved. The origin is the image's top left."""
        angle = self.transform.get("rotation", 0)
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        return ((uv * self.transform.get("scale", 1)) @ turn.T + self.transform.get("offset", 0)).T


def prepare_glb(content: bytes) -> tuple[bytes, list[BaseColour]]:
    """The file with a material for each primitive, named by its index in the list of base colours."""
    magic, version, _, length, kind = START.unpack_from(content)
    header, rest = json.loads(content[START.size : START.size + length]), content[START.size + length :]
    originals, colours = header.get("materials", []), list[BaseColour]()
    header["materials"] = []
    for primitive in (primitive for mesh in header.get("meshes", []) for primitive in mesh["primitives"]):
        material = originals[primitive["material"]] if "material" in primitive else {}
        older = material.get("extensions", {}).get(SPECULAR_GLOSSINESS)
        model = older or material.get("pbrMetallicRoughness", {})
        prefix = "diffuse" if older else "baseColor"
        texture = model.get(f"{prefix}Texture", {})
        transform = texture.get("extensions", {}).get("KHR_texture_transform", {})
        attributes = primitive["attributes"]
        uv = attributes.get(f"TEXCOORD_{transform.get('texCoord', texture.get('texCoord', 0))}")
        # trimesh hands on attributes whose names begin with an underscore, as they are.
        for name, accessor in (("_UV", uv), ("_COLOUR", attributes.pop("COLOR_0", None))):
            if accessor is not None:
                attributes[name] = accessor
        index = header["textures"][texture["index"]].get("sampler") if texture else None
        sampler = {} if index is None else header["samplers"][index]
        normalised = uv is not None and header["accessors"][uv].get("normalized", False)
        primitive["material"] = len(colours)
        image = {"baseColorTexture": {"index": texture["index"]}} if texture else {}
        header["materials"].append({"name": str(len(colours)), "pbrMetallicRoughness": image})
        colours.append(BaseColour(model.get(f"{prefix}Factor"), transform, sampler, normalised))
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 4)
    start = START.pack(magic, version, START.size + len(text) + len(rest), len(text), kind)
    return start + text + rest, colours


def texels(image: Image.Image, u: NDArray, v: NDArray, sampler: dict[str, Any]) -> NDArray[np.uint8]:
    """The RGB (n, 3) at shares `u` and `v` of the image, from its top left. By default the image repeats."""
    rows = _texel(v, image.height, sampler.get("wrapT"))
    return np.asarray(image.convert("RGB"))[rows, _texel(u, image.width, sampler.get("wrapS"))]


def _texel(coordinates: NDArray[np.float64], size: int, wrap: int | None) -> NDArray[np.int64]:
    index = np.floor(coordinates * size).astype(np.int64)
    if wrap == CLAMP_TO_EDGE:
        return index.clip(0, size - 1)
    if wrap == MIRRORED_REPEAT:
        return np.minimum(index % (2 * size), (-1 - index) % (2 * size))
    return index % size
