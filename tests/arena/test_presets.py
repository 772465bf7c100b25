"""The presets, with the real program where it is installed and with a stand-in where it is not."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from pointjury.arena.codec.placeholders import closing_cell
from pointjury.arena.encode import encode_cloud
from pointjury.arena.run import run_arena
from pointjury.clouds.cloud import Cloud
from pointjury.errors import PointjuryError
from tests.arena.arenas import arena, ball, needs_tmc3, save
from tests.shapes import distinct

GEOCNN = """import os, shutil, sys
given = dict(zip(sys.argv[1::2], sys.argv[2::2]))
print(given.get("--resolution"), given.get("--octree_level"), file=open("given", "a"))
print(sys.version_info[:2], os.environ.get("PYTHONPATH"), file=open("python", "w"))
shutil.copy(given["--input_files"], given["--output_files"])
"""


def geocnn(folder, bits=8, **options):
    """Run geocnn-v2 with stand-ins for its scripts, and give the resolution and octree level they got."""
    (checkout := folder / "pcc_geo_cnn_v2/src").mkdir(parents=True)
    for script in ("compress_octree.py", "decompress_octree.py"):
        (checkout / script).write_text(GEOCNN)
    cloud = save(folder / "a.ply", Cloud(np.eye(3, dtype=np.float32) * (2**bits - 1)))
    config = arena(folder, "[codecs.geocnn-v2]\ngpu = false", sizes=())
    encode_cloud(cloud, "geocnn-v2", folder / "out", bpp=1e4, config=config, options=options)
    return tuple(map(int, (checkout.parent / "given").read_text().split()[:2]))


@pytest.fixture
def other_python():
    """POINTJURY_OTHER_PYTHON, or any Python 3 on the PATH whose version is not this one's."""
    minors = [minor for minor in range(7, 20) if minor != sys.version_info.minor]
    for name in [os.environ.get("POINTJURY_OTHER_PYTHON", ""), *(f"python3.{minor}" for minor in minors)]:
        if (found := shutil.which(name)) and not subprocess.run([found, "-c", ""]).returncode:
            return found
    return pytest.skip("there is no second Python; set POINTJURY_OTHER_PYTHON to one")


def test_a_codec_runs_in_another_python(tmp_path, other_python):
    geocnn(tmp_path, python=other_python)
    assert not (tmp_path / "pcc_geo_cnn_v2/python").read_text().startswith(str(sys.version_info[:2]))


@pytest.mark.parametrize("own", [None, "my-modules"])
def test_a_command_gets_the_users_own_module_path(tmp_path, monkeypatch, own):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    if own:
        monkeypatch.setenv("PYTHONPATH", own)
    geocnn(tmp_path)
    assert (tmp_path / "pcc_geo_cnn_v2/python").read_text().split()[-1] == str(own)


@pytest.mark.parametrize(
    ("bits", "options", "given"),
    [(5, {}, (128, 1)), (7, {}, (128, 1)), (12, {}, (4096, 6)), (13, {"octree_level": 6}, (8192, 6))],
)
def test_geocnn_v2_gets_blocks_of_64_cells(tmp_path, bits, options, given):
    assert geocnn(tmp_path, bits, **options) == given


@pytest.mark.parametrize(("bits", "options", "most"), [(13, {}, 6), (7, {"octree_level": 4}, 3)])
def test_geocnn_v2_is_refused_where_it_would_scramble_its_blocks(tmp_path, bits, options, most):
    with pytest.raises(PointjuryError, match=f"octree_level to at most {most}"):
        geocnn(tmp_path, bits, **options)


@pytest.mark.parametrize(("spacing", "cell"), [(1, 1), (2, 2), (7, 8), (8, 8), (32, 32)])
def test_the_spacing_of_a_sparse_cloud_is_found(spacing, cell):
    assert closing_cell(spacing * np.argwhere(np.ones((64, 64, 1)))) == cell
    assert closing_cell(np.full((2, 3), spacing)) == 1


@needs_tmc3
@pytest.mark.parametrize("spacing", [1, 8])
def test_every_codec_that_runs_here_gains_from_a_higher_rate(tmp_path, spacing):
    codecs = """
    [codecs.draco]
    parameters = [4, 4.5, 5, 6]
    [codecs.gpcc-octree]
    parameters = [0.03, 0.06, 0.1, 0.5]
    [codecs.gpcc-trisoup]
    parameters = [4, 3, 2.8, 2.1]
    """
    config = arena(tmp_path, codecs, sizes=())
    points = distinct(np.rint(ball(120_000, grid=False).points * 0.6))
    save(tmp_path / "clouds/a.ply", Cloud(points * spacing))
    for _, curve in run_arena(config, workers=1).sort_values("bpp").groupby("codec"):
        assert len(curve) == 4 and (curve.d1_psnr.diff().dropna() > -0.5).all(), curve[["bpp", "d1_psnr"]]


@needs_tmc3
def test_gpcc_tells_its_colour_bits_from_its_geometry_bits(tmp_path):
    cloud = save(tmp_path / "a.ply", ball(5000, colour=True))
    both, bare = (
        encode_cloud(cloud, "gpcc-octree", tmp_path / "out", parameter=1, colour=c) for c in (True, False)
    )
    assert both["colour_bpp"] > 0 and bare["colour_bpp"] is None
    assert both["geometry_bpp"] == pytest.approx(bare["bpp"], abs=0.08)  # The colour's parameter set.
