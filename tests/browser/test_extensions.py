"""A method and a display from outside the core, taken from the clouds through a browser to the report."""

import os
import runpy
import shutil
from pathlib import Path

import pandas as pd

import pointjury as pj
from pointjury.study.displays import DISPLAYS
from pointjury.study.methods import METHODS, register_method
from tests.server.serving import Server
from tests.shapes import blob

TOY = Path(__file__).with_name("toy")
ENTRY_POINTS = """
[pointjury.methods]
thumbs = toy_plugin:Thumbs
[pointjury.displays]
portrait = toy_plugin:Portrait
"""
SETTINGS = """
method = "thumbs"
display = "portrait"
criteria = ["quality"]
page = { min_view_seconds = 0, practice = false }
render = { engine = "cpu", size = 64, frames = 1 }
analysis = { metrics = ["d1_psnr"], bootstrap = 20 }
"""


def install_toy(site, monkeypatch):
    """This process registers the two classes. The server finds them by the entry points of a package."""
    toy = runpy.run_path(str(TOY / "toy_plugin.py"))
    for registry in (METHODS, DISPLAYS):
        monkeypatch.setattr(registry, "classes", dict(registry.classes))
    register_method(toy["Thumbs"])
    pj.register_display(toy["Portrait"])
    shutil.copytree(TOY, site)
    (package := site / "toy_plugin-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Name: toy-plugin\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)


def test_a_toy_method_and_display_reach_the_report(tmp_path, monkeypatch, visit):
    install_toy(tmp_path / "site", monkeypatch)
    for condition, step in {"reference": 2, "good": 3, "bad": 8}.items():
        pj.write_ply(tmp_path / "clouds" / condition / "blob.ply", blob(step=step))
    study = pj.init_study(tmp_path / "study", clouds=tmp_path / "clouds").folder
    study.config.write_text(SETTINGS)
    (source,) = pj.build_study(study).manifest.sources
    good = next(stimulus.media.frames for stimulus in source.stimuli if stimulus.condition == "good")

    with Server(study) as server:
        for _ in range(2):
            person = visit(server.url)
            page, going = person.page, person.begin()
            while going:
                assert page.get_by_alt_text("From the front").evaluate("(image) => image.naturalWidth") == 64
                (card,) = page.request.get(f"{server.url}api/question").json()["cards"]
                with page.expect_response("**/api/question"):
                    page.get_by_text("Thumb up" if card["frames"].endswith(good) else "Thumb down").click()
                going = person.reach_question()

    votes = pj.read_answers(study).groupby("condition")["thumbs"].agg(list)
    assert votes.to_dict() == {"good": [1, 1], "bad": [0, 0]}
    text = pj.analyze_study(study).page.read_text("utf-8")
    assert "a thumb up or down" in text and "Each card showed one portrait" in text
    scores = pd.read_csv(study.report / "scores.csv").query("source == 'blob'")
    assert scores.set_index("condition")["score"].idxmax() == "good"
