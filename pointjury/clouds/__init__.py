"""The Cloud type, its file formats, neighbours and normals."""
