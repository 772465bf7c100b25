"""docs/tutorial-codecs.md and docs/arena.md, run as they are written."""

import http.cookiejar
import json
import re
import runpy
import shlex
import shutil
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from pointjury.arena.codec import Rate
from pointjury.arena.codec.registry import BUILT_IN, known_codecs
from pointjury.arena.config import ArenaConfig, CodecEntry
from pointjury.arena.encode import encode_cloud
from pointjury.cli import app
from pointjury.clouds.read import read_cloud
from tests.arena.arenas import ball, save, wait_for
from tests.shapes import set_keys

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/arena.md").read_text(encoding="utf-8")


def first_block(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


def first_question(command):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
    )
    join = urllib.request.Request(
        f"http://127.0.0.1:{port}/api/join",
        b'{"consent": true, "about": {}}',
        {"Content-Type": "application/json"},
    )

    def joined():
        assert server.poll() is None
        with suppress(OSError), browser.open(join):
            return True

    with subprocess.Popen([sys.executable, "-m", *command, "--port", str(port)]) as server:
        try:
            wait_for(joined)
            with browser.open(f"http://127.0.0.1:{port}/api/question") as reply:
                return json.load(reply)
        finally:
            server.terminate()


def test_the_codec_tutorial_goes_from_meshes_to_a_subjective_bd_rate(tmp_path, monkeypatch, undrawn_figures):
    """Without tmc3, this does what the tutorial tells its readers to do, and G-PCC is not run."""
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/meshes-to-study", tmp_path / "example"))
    tutorial = (ROOT / "docs/tutorial-codecs.md").read_text(encoding="utf-8")
    anchor, *others = "gpcc-octree", "gpcc-trisoup", "draco"
    if not shutil.which("tmc3"):
        tutorial = tutorial.replace("gpcc.toml", "arena.toml")
        anchor, *others = "draco", "draco-fast", "draco-merged"
    lines = "".join(re.findall(r"```sh\n(.*?)```", tutorial, re.DOTALL)).splitlines()
    (_, script), *commands, serve = map(shlex.split, lines)
    runpy.run_path(script)
    for spare in ("chairs/chair-1.glb", "tables/table-0.obj"):  # Two shapes halve the time.
        Path("meshes", spare).unlink()
    for settings in Path().glob("*.toml"):  # The six views would double it.
        settings.write_text(f"views = false\n{settings.read_text()}")
    for command in commands:
        done = CliRunner().invoke(app, command[1:], catch_exceptions=False)
        assert done.exit_code == 0, (command, done.output)
        if command[1] == "init":
            small = {"display": '"rotation"', "size": 64, "frames": 2, "metrics": '["d1_psnr"]'}
            set_keys(Path("study"), anchor=f'"{anchor}"', engine='"cpu"', bootstrap=50, **small)
    question = first_question(serve)
    assert (question["kind"], len(question["scale"])) == ("rating", 5) and question["reference"]
    studied = pd.read_csv("study/build/metrics.csv")
    assert set(studied.group) == {"chairs", "tables"}
    assert list(studied.bpp[studied.condition == "draco@2bpp"]) == pytest.approx([2] * 2, rel=0.03)
    assert "BD-rate" in Path("results/report/index.html").read_text(encoding="utf-8")
    means = pd.read_csv("study/report/bd_rate.csv").query("source == 'all'").set_index("codec")
    assert set(means.index) == set(others) and set(means.anchor) == {anchor}
    assert means.bd_rate["draco" if "draco" in others else "draco-fast"] > 0


def test_the_python_codec_works(tmp_path, monkeypatch):
    (tmp_path / "my_package.py").write_text(first_block("python"))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(BUILT_IN, "rounding", "my_package:Rounding")
    result = encode_cloud(save(tmp_path / "a.ply", ball(3000)), "rounding", tmp_path / "out", bpp=2)
    assert result["on_target"]
    assert read_cloud(result["decoded"]).points.mean() == pytest.approx(63, abs=3)


def test_every_key_and_codec_is_documented():
    for name in [*ArenaConfig.model_fields, *CodecEntry.model_fields, *Rate.model_fields, *known_codecs()]:
        assert f"`{name}`" in MANUAL
