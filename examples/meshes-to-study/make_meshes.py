"""Write a few generated chairs and tables to meshes/, as a stand-in for a data set of your own."""

from pathlib import Path

from pointjury.demo.shapes import chair, table

for group, make in (("chairs", chair), ("tables", table)):
    Path("meshes", group).mkdir(parents=True, exist_ok=True)
    for seed, ending in enumerate((".obj", ".glb")):
        make(seed).export(Path("meshes", group, f"{make.__name__}-{seed}{ending}"))
