"""answers.db of format 1 in the present format."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from pointjury.study.answers import read_answers_and_participants
from pointjury.study.answers.database import opened
from pointjury.study.folder import StudyFolder


@pytest.fixture
def study(tmp_path):
    folder = StudyFolder(shutil.copytree(Path(__file__).with_name("version-1"), tmp_path / "study"))
    with closing(sqlite3.connect(folder.answers)) as db:
        db.executescript((folder.root / "answers.sql").read_text(encoding="utf-8"))
        db.executescript("UPDATE participants SET total = answered")
    return folder


def test_reading_leaves_the_old_file_alone_and_writing_keeps_every_value(study):
    old_bytes, before = study.answers.read_bytes(), read_answers_and_participants(study)
    assert study.answers.read_bytes() == old_bytes
    tables = ["study", "protocols", "stimuli", "participants", "questions", "answers"]
    with closing(sqlite3.connect(study.answers)) as db:
        old = {name: pd.read_sql_query(f"SELECT * FROM {name}", db) for name in tables}
    with opened(study) as db:
        for name, rows in old.items():
            now = pd.read_sql_query(f"SELECT * FROM {name}", db.conn)
            pd.testing.assert_frame_equal(now[rows.columns], rows)
    answers, people = after = read_answers_and_participants(study)
    for tables in zip(before, after, strict=True):
        pd.testing.assert_frame_equal(*tables)
    assert people["finished_at"].item() == answers["answered_at"].max()


def test_a_migration_that_fails_half_way_changes_nothing(study):
    with closing(sqlite3.connect(study.answers)) as db:
        db.executescript("CREATE TABLE builds (x)")
    old_bytes = study.answers.read_bytes()
    with pytest.raises(Exception, match="builds already exists"), opened(study):
        pass
    assert study.answers.read_bytes() == old_bytes
