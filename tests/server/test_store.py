import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest

from pointjury.app import create_app
from pointjury.errors import PointjuryError
from pointjury.study.answers import read_answers, read_answers_and_participants, read_participants
from pointjury.study.answers.backup import archive_answers, backup_answers
from pointjury.study.answers.database import opened, snapshot
from pointjury.study.answers.erase import erase_participant
from pointjury.study.answers.exclusions import set_exclusion
from pointjury.study.answers.kept_build import keep_build, read_kept_build
from pointjury.study.answers.lock import seen_stimuli, sole_use
from pointjury.study.build.inputs import Inputs
from pointjury.study.bundle import bundle_study
from pointjury.study.folder import StudyFolder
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


@pytest.mark.parametrize(
    ("system", "options", "journal"),
    [
        ("ext4", "rw", "wal"),
        ("nfs4", "rw", "delete"),
        ("lustre", "rw", "delete"),
        ("NTFS", "rw,remote", "delete"),
    ],
)
def test_the_write_ahead_log_is_used_on_local_disks_only(
    launch, tmp_path, monkeypatch, system, options, journal
):
    mounts = [
        SimpleNamespace(mountpoint=tmp_path.anchor, fstype="xfs", opts="rw"),
        SimpleNamespace(mountpoint=str(tmp_path.resolve()), fstype=system, opts=options),
    ]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    app = launch()
    client = joined(app)
    with opened(app.study.folder) as db:
        assert db.journal_mode == journal
    with snapshot(app.study.folder) as db:  # A long read neither blocks an answer nor sees it.
        assert db["answers"].count == 0
        answer(client)
        assert db["answers"].count == 0
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: finish(joined(app)), range(4)))
    assert len(read_answers(app.study.folder)) == 3 + 4 * 12


def test_a_bundle_serves_without_clouds_and_leaves_the_answers_of_a_server_alone(launch, tmp_path):
    (tmp_path / "own.csv").write_text("source,condition,mine\nloot,gpcc,3")
    laptop = launch('[analysis]\nextra_metrics = "../own.csv"')
    finish(joined(laptop)), backup_answers(laptop.study.folder)
    inputs = Inputs(laptop.study.folder)
    inputs.digest("cloud.ply"), inputs.save()  # As a real build does.
    server = tmp_path / "far" / "server"
    for name in ("p0001", "p0002"):
        shutil.unpack_archive(bundle_study(laptop.study.folder), server)
        app = create_app(server)
        assert finish(joined(app)).name == name
        app.extensions["pointjury"].store.close()
    assert {path.name for path in server.iterdir()} == {"study.toml", "stimuli.csv", "build", "answers.db"}
    assert StudyFolder(server).extra_metrics("../own.csv").is_file()
    with pytest.raises(PointjuryError, match=r"Name a \.zip"):
        bundle_study(server, server / "answers.db")


def test_a_backup_of_an_open_store_is_complete_and_replaces_nothing(app, tmp_path):
    finish(joined(app))
    copy = backup_answers(app.study.folder, tmp_path / "restored" / "answers.db")
    assert [path.name for path in copy.parent.iterdir()] == ["answers.db"]
    pd.testing.assert_frame_equal(read_answers(copy.parent), read_answers(app.study.folder))
    for taken in (copy, app.study.folder.answers):
        with pytest.raises(PointjuryError, match="never replaces"):
            backup_answers(app.study.folder, taken)
    first, second = backup_answers(app.study.folder, ""), backup_answers(app.study.folder)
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
