"""docs/arena.md, run as it is written."""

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


def test_the_example_goes_from_meshes_to_a_served_study_and_both_reports(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/meshes-to-study", tmp_path / "example"))
    (_, script), *commands, serve = map(shlex.split, first_block("sh").splitlines())
    runpy.run_path(script)
    for command in commands:
        assert CliRunner().invoke(app, command[1:], catch_exceptions=False).exit_code == 0
        if command[1] == "init":
            set_keys(Path("study"), frames=4)
    assert len(first_question(serve)["cards"]) >= 3
    studied = pd.read_csv("study/build/metrics.csv")
    assert sorted(studied.group) == ["chairs"] * 3 + ["tables"] * 3
    assert list(studied.bpp) == pytest.approx([2] * 6, rel=0.03)
    assert "BD-rate" in Path("results/report/index.html").read_text(encoding="utf-8")
    assert "draco-merged" in Path("study/report/index.html").read_text(encoding="utf-8")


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
