import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from pointjury.errors import PointjuryError
from pointjury.study.answers import read_answers, read_answers_and_participants, read_participants
from pointjury.study.answers.backup import archive_answers, backup_answers, erase_participant
from pointjury.study.answers.database import opened, snapshot
from pointjury.study.answers.exclusions import set_exclusion
from pointjury.study.answers.kept_build import keep_build, read_kept_build
from pointjury.study.answers.lock import seen_stimuli, sole_use
from tests.server.people import answer, finish, joined, refusal
from tests.server.serving import ranked
from tests.server.studies import make_manifest, make_study


def test_answers_need_nothing_but_their_file(launch, tmp_path):
    app = launch()
    finish(joined(app))
    before = read_answers(app.study.folder)
    launch.stop()
    (tmp_path / "bare").mkdir()
    shutil.copy(app.study.folder.answers, tmp_path / "bare")
    pd.testing.assert_frame_equal(read_answers(tmp_path / "bare"), before)
    assert len(before) == 12


def test_the_build_that_was_answered_about_is_kept(launch):
    app = launch()
    folder, metrics = app.study.folder, app.study.folder.metrics.read_bytes()
    answer(joined(app))
    launch.stop()
    keep_build(folder, make_manifest(changed=[("loot", "gpcc")]))
    shutil.rmtree(folder.build)
    assert read_kept_build(folder) == (app.study.manifest, metrics)


def test_observations_of_any_shape_are_stored_and_faulty_ones_dropped(app):
    client = joined(app)
    answer(client, stalls=2, camera_track=[[0, 1.5], [0.1, 2]], unknown=1)
    answer(client, stalls="many", camera_track=[float("nan")])
    answers = read_answers(app.study.folder)
    assert answers["stalls"].fillna(-1).tolist() == [2, 2, 2, -1, -1, -1] and "unknown" not in answers
    assert answers["camera_track"].dropna().to_dict() == {0: "[[0,1.5],[0.1,2]]"}


def test_an_exclusion_has_a_reason_and_can_be_undone(app):
    folder = app.study.folder
    finish(joined(app)), joined(app)
    set_exclusion(folder, "P2", "Wore sunglasses")
    people = read_participants(folder)
    assert people["excluded"].fillna("").tolist() == ["", "Wore sunglasses"]
    assert people["finished_at"].notna().tolist() == [True, False]
    set_exclusion(folder, "p0002", None)
    assert read_participants(folder)["excluded"].isna().all()
    with pytest.raises(PointjuryError, match="no participant 'p0003'"):
        set_exclusion(folder, "p0003", "Unknown")


def test_reading_makes_no_file_and_gives_the_same_columns(app, tmp_path):
    (tmp_path / "study.toml").touch()
    finish(joined(app))
    answers, people = read_answers_and_participants(tmp_path)
    assert answers.empty and people.empty and not (tmp_path / "answers.db").exists()
    assert answers.dtypes.equals(read_answers(app.study.folder).dtypes)


def test_a_newer_format_is_refused_and_left_alone(launch):
    folder = launch().study.folder
    launch.stop()
    with opened(folder) as db:
        db["_sqlite_migrations"].insert({"migration_set": "pointjury", "name": "ratings"})
    before = folder.answers.read_bytes()
    for use in (read_answers, backup_answers, seen_stimuli, lambda _: launch()):
        with pytest.raises(PointjuryError, match="newer pointjury"):
            use(folder)
    assert folder.answers.read_bytes() == before


def test_a_damaged_or_foreign_file_is_named(tmp_path):
    folder = make_study(tmp_path)
    with closing(sqlite3.connect(folder.answers)) as other:
        other.execute("CREATE TABLE recipes (name)")
    with pytest.raises(PointjuryError, match=r"answers\.db is another program's"):
        read_answers(folder)
    folder.answers.write_bytes(b"participant,rank\n" * 100)
    with pytest.raises(PointjuryError, match=r"answers\.db is damaged"):
        read_answers(folder)


def test_commits_are_synced(app):
    assert app.study.store._file._writer.execute("PRAGMA synchronous").fetchone()[0] >= 2  # FULL


def test_a_full_disk_is_an_error_and_leaves_no_half_of_a_participant(app):
    db, statuses = app.study.store._file._writer, []
    db.execute("PRAGMA max_page_count = 1")  # SQLite then fails as on a full disk, at the present size.
    while 503 not in statuses:
        statuses.append(app.test_client().post("/api/join", json={"consent": True}).status_code)
    assert len(read_participants(app.study.folder)) == statuses.count(200) == db["questions"].count / 4
    db.execute("PRAGMA max_page_count = 100000")
    finish(joined(app))


def test_a_deleted_file_never_looks_like_success(app):
    client = joined(app)
    body = ranked(client.get("/api/question").json)
    app.study.folder.answers.unlink()
    assert refusal(client.post("/api/answer", json=body)) == (503, "not_stored")
    assert refusal(client.get("/api/question")) == (503, "not_stored")


def test_a_long_read_neither_blocks_an_answer_nor_sees_it(app):
    client = joined(app)
    with snapshot(app.study.folder) as db:
        assert db["answers"].count == 0
        answer(client)
        assert db["answers"].count == 0
    assert len(read_answers(app.study.folder)) == 3


def test_a_backup_of_an_open_store_is_complete_and_replaces_nothing(app, tmp_path):
    finish(joined(app))
    copy = backup_answers(app.study.folder, tmp_path / "restored" / "answers.db")
    assert [path.name for path in copy.parent.iterdir()] == ["answers.db"]
    pd.testing.assert_frame_equal(read_answers(copy.parent), read_answers(app.study.folder))
    for taken in (copy, app.study.folder.answers):
        with pytest.raises(PointjuryError, match="never replaces"):
            backup_answers(app.study.folder, taken)
    first, second = backup_answers(app.study.folder), backup_answers(app.study.folder)
    assert first != second and first.parent == second.parent == app.study.folder.root / "backups"


def test_an_archive_is_a_study_of_its_own(launch):
    app = launch()
    client, folder = finish(joined(app)), app.study.folder
    launch.stop()
    with sole_use(folder), pytest.raises(PointjuryError, match="being served"):
        archive_answers(folder)
    place = archive_answers(folder)
    assert len(read_answers(place)) == 12 and read_answers(folder).empty
    client.application = launch()
    assert refusal(client.get("/api/question")) == (401, "not_joined")
    assert erase_participant(place, "p0001").answers == 4


def test_erased_data_is_gone_from_every_byte_while_the_study_runs(launch):
    app = launch('[[demographics]]\nkey = "job"\nlabel = "Job?"')
    folder = app.study.folder
    people = [joined(app, panel_id=f"panel-{n:02}", about={"job": f"job-{n:02} " * 40}) for n in range(30)]
    finish(people[7]), finish(people[8])
    backup = backup_answers(folder)
    erased = erase_participant(folder, "panel-07")
    assert (erased.participant, erased.answers, erased.copies) == ("p0008", 4, [backup])
    held = b"".join(path.read_bytes() for path in folder.root.glob("answers.db*"))
    assert b"panel-07" not in held and b"job-07" not in held and b"job-08" in held
    assert set(read_answers(folder).participant) == {"p0009"}
    assert refusal(people[7].get("/api/question")) == (401, "not_joined")
    erase_participant(folder, "P30")
    assert joined(app).name == "p0031"  # A name is never used twice.
    assert read_participants(folder).seat.iloc[-1] == 7  # A seat is.


def test_erase_never_guesses(app):
    joined(app), joined(app, panel_id="p0001")
    with pytest.raises(PointjuryError, match="no real participant 'p0003'"):
        erase_participant(app.study.folder, "p0003")
    with pytest.raises(PointjuryError, match="p00001 for the first, or p0002"):
        erase_participant(app.study.folder, "p0001")
    assert len(read_participants(app.study.folder)) == 2
