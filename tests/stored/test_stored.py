"""What a release stored opens whole in every later one. The folders beside this file are never edited.

Each holds a study of tests/shapes.py's clouds, with two scripted answers.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pointjury
from pointjury.study.answers.lock import seen_stimuli
from pointjury.study.build.inputs import Inputs
from pointjury.study.config.stimuli import read_stimuli
from pointjury.study.config.study_toml import read_config
from pointjury.study.folder import StudyFolder
from tests.shapes import write_clouds


def test_version_1_opens_whole(tmp_path):
    study = shutil.copytree(Path(__file__).with_name("version-1"), tmp_path / "study")
    with closing(sqlite3.connect(study / "answers.db")) as db:
        db.executescript((study / "answers.sql").read_text(encoding="utf-8"))
    stored = pointjury.read_answers(study)
    ranks = stored.sort_values(["question", "shown_position"])["rank"]
    assert ranks.tolist() == [3, 1, 2, 1, 3, 1]
    assert set(stored["seconds"]) == {12.5}
    assert pointjury.read_participants(study)["about_age"].tolist() == ["25-34"]

    # Under another recipe, `build` would take the same clouds for changed ones.
    write_clouds(study / "clouds")
    folder = StudyFolder(study)
    inputs, config = Inputs(folder), read_config(folder)
    assert {names: recipe for names, (recipe, _) in seen_stimuli(folder).items()} == {
        (source.name, stimulus.condition): inputs.recipe(source, stimulus, config, "cpu", drawing=1)
        for source in read_stimuli(folder.stimuli)
        for stimulus in source.clouds
    }
