import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from pointjury.cli import app
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.write import write_ply
from pointjury.errors import PointjuryError
from pointjury.metrics import registry
from pointjury.metrics.measure import measure_files, measure_rows
from pointjury.metrics.registry import BUILT_IN, EXTENDED

MANUAL = (Path(__file__).parents[2] / "docs" / "metrics.md").read_text(encoding="utf-8")


@pytest.fixture
def files(tmp_path):
    """A flat reference of 100 points, and a copy one unit above it with a bitstream of 50 bytes."""
    plane = np.mgrid[:10, :10, :1].reshape(3, -1).T.astype(np.float32)
    write_ply(tmp_path / "reference.ply", Cloud(plane))
    write_ply(
        tmp_path / "a b.ply", Cloud(np.vstack([plane, plane[:5], [[np.nan] * 3]]) + np.array([0, 0, 1]))
    )
    (tmp_path / "a b.bin").write_bytes(bytes(50))
    (tmp_path / "a b.log").write_text("not a bitstream")
    return tmp_path / "reference.ply", tmp_path / "a b.ply"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """install(source) adds a package with one metric, `added:METRIC`, until the test ends."""

    def add(source):
        (tmp_path / "added-1.dist-info").mkdir()
        (tmp_path / "added-1.dist-info" / "METADATA").write_text("Name: added\nVersion: 1\n")
        entry_points = "[pointjury.metrics]\nmine = added:METRIC\n"
        (tmp_path / "added-1.dist-info" / "entry_points.txt").write_text(entry_points)
        (tmp_path / "added.py").write_text(source, encoding="utf-8")
        monkeypatch.syspath_prepend(tmp_path)
        registry._added_metrics.cache_clear()

    yield add
    registry._added_metrics.cache_clear()
    sys.modules.pop("added", None)


def run_metrics(*arguments):
    return CliRunner().invoke(app, ["metrics", *map(str, arguments)], catch_exceptions=False)


def test_json_has_every_key_and_null_for_what_is_undefined_or_infinite(files):
    done = run_metrics(*files, files[0], "--no-views", "--json")
    moved, same = json.loads(done.stdout)
    assert list(moved) == ["decoded", "points", "bpp", "peak", *(metric.key for metric in BUILT_IN)]
    assert [moved[key] for key in ("decoded", "points", "bpp", "peak", "cd")] == [
        str(files[1]),
        105,
        4,
        15,
        1,
    ]
    assert [moved["y_psnr"], moved["view_ssim"], same["d1_psnr"], same["bpp"]] == [None] * 4
    assert "a b.ply: dropped 1 " in done.stderr
    assert "estimated the normals of 100 points" in done.stderr


def test_the_table_reports_the_peak(files):
    lines = [line.split() for line in run_metrics(*files, "--peak", 1000).stdout.splitlines()]
    assert ["peak", "1000"] in lines
    assert ["d1_psnr", "dB", "higher", "64.7712"] in lines


def test_the_library_gives_a_frame(files):
    frame = measure_files(str(files[0]), str(files[1]), views=False)
    assert frame[["cd", "bpp"]].to_numpy().tolist() == [[1, 4]]


def test_two_possible_bitstreams_give_no_rate_until_one_is_named(files):
    other, notes = files[1].with_suffix(".ply.enc"), []
    other.write_bytes(bytes(25))
    assert np.isnan(measure_rows(files[0], files[1:], views=False, note=notes.append)[0]["bpp"])
    assert any("a b.bin or a b.ply.enc" in note for note in notes)
    assert measure_rows(files[0], files[1:], views=False, bitstreams=[other])[0]["bpp"] == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"peak": 0}, "peak cannot be 0"),
        ({"peak": np.nan}, "peak cannot be nan"),
        ({"up": "w"}, "not an up axis"),
        ({"bitstreams": ["a", "b"]}, "2 bitstreams for 1"),
        ({"bitstreams": ["gone.bin"]}, "gone.bin does not exist"),
    ],
)
def test_bad_options(files, options, message):
    with pytest.raises(PointjuryError, match=message):
        measure_files(*files, **options)


def test_a_truncated_cloud_stops_the_command(files):
    files[1].write_bytes(files[1].read_bytes()[:-30])
    with pytest.raises(PointjuryError, match=r"a b\.ply is truncated"):
        run_metrics(*files, "--json")


@pytest.mark.parametrize("option", ["-o", "--per-frame"])
def test_results_never_replace_a_cloud(files, option):
    before = files[1].read_bytes()
    with pytest.raises(PointjuryError, match=r"Name a \.csv file"):
        run_metrics(files[0], option, files[1], files[0])
    assert files[1].read_bytes() == before


def test_a_mesh_or_a_checksum_beside_a_cloud_is_not_its_bitstream(files):
    for suffix in (".glb", ".ply.md5", ".xlsx"):
        files[1].with_suffix(suffix).write_bytes(bytes(999))
    assert measure_rows(files[0], files[1:], metrics="cd")[0]["bpp"] == 4


def test_the_manuals_added_metric_works(install, files):
    example = next(code for code in re.findall(r"```python\n(.*?)```", MANUAL, re.S) if "METRIC" in code)
    install(example)
    done = run_metrics(*files, "--no-views", "--json")
    assert json.loads(done.stdout)[0]["hd95"] == 1


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("Metric('cd', 'CD', False, '', (), len)", "'cd' is taken"),
        ("Metric('mine', 'Mine', False, '', (), lambda pair: 1 / 0)", "mine failed: ZeroDivisionError"),
    ],
)
def test_a_broken_added_metric_is_named(install, files, metric, message):
    install(f"from pointjury.metrics.registry import Metric\nMETRIC = {metric}")
    with pytest.raises(PointjuryError, match=message):
        run_metrics(*files, "--no-views")


def test_the_manual_lists_each_metric_as_it_is_declared():
    for metric in BUILT_IN + EXTENDED:
        better = "higher" if metric.higher_is_better else "lower"
        cells = f"| `{metric.key}` | {metric.label} | {metric.unit} | {better} | {', '.join(metric.needs)} |"
        assert " ".join(cells.split()) in MANUAL


def test_declarations_import_nothing_heavy():
    program = (
        "import sys, pointjury.metrics.registry as r; r.declared_metrics(); print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
