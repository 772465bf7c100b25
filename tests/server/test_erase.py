import shutil

import pytest

from pointjury.errors import PointjuryError
from pointjury.report.folder import replace_report
from pointjury.study.answers import read_answers, read_participants
from pointjury.study.answers.backup import archive_answers, backup_answers
from pointjury.study.answers.erase import erase_participant, find_withdrawal
from pointjury.study.bundle import bundle_study
from pointjury.study.export.write import export_answers
from pointjury.study.loading import load_study
from tests.server.people import finish, joined, refusal


def piloted(launch, *panel_ids):
    """The archive of a pilot with these participants, and the backup that was made of it."""
    app = launch()
    for panel_id in panel_ids:
        finish(joined(app, panel_id=panel_id))
    backup = backup_answers(app.study.folder)
    launch.stop()
    return archive_answers(app.study.folder), backup


def people(folder):
    return read_participants(folder).participant.tolist()


def test_erased_data_is_gone_from_every_byte_while_the_study_runs(launch):
    app = launch('[[demographics]]\nkey = "job"\nlabel = "Job?"')
    folder = app.study.folder
    clients = [joined(app, panel_id=f"panel-{n:02}", about={"job": f"job-{n:02} " * 40}) for n in range(30)]
    finish(clients[7]), finish(clients[8])
    backup = backup_answers(folder)
    replace_report(folder.report, {"index.html": b"panel-07", "tables/people.csv": b"job-07"})
    replace_report(folder.report / "subset", {"index.html": b"job-07"})
    (damaged := backup.with_name("damaged.db")).write_text("not a database" * 100)
    erased = erase_participant(folder, "panel-07")
    assert (erased.participant, erased.answers, erased.copies) == ("p0008", 4, [damaged])
    assert set(erased.cleared) == {folder.answers, backup, folder.report, folder.report / "subset"}
    held = b"".join(path.read_bytes() for path in folder.root.rglob("*") if path.is_file())
    assert b"panel-07" not in held and b"job-07" not in held and b"job-08" in backup.read_bytes()
    assert set(read_answers(folder).participant) == {"p0009"}
    assert refusal(clients[7].get("/api/question")) == (401, "not_joined")
    erase_participant(folder, "P30")
    assert joined(app).name == "p0031"  # A name is never used twice.
    assert read_participants(folder).seat.iloc[-1] == 0  # A seat is.


def test_names_go_on_after_a_pilot_and_lead_to_the_right_run(launch):
    archive, backup = piloted(launch, "pilot-only", "both-runs", "stays")
    app = launch()
    folder = app.study.folder
    assert [finish(joined(app, panel_id=name)).name for name in ("main-only", "both-runs")] == [
        "p0004",
        "p0005",
    ]
    assert erase_participant(folder, "p0001").cleared == [archive / "answers.db", backup]
    erase_participant(folder, "p0005")
    assert (people(archive), people(folder)) == (["p0003"], ["p0004"])
    assert b"both-runs" not in backup.read_bytes()


def test_names_also_go_on_at_a_server_that_has_only_the_bundle(launch, tmp_path):
    piloted(launch, None, None)
    shutil.unpack_archive(bundle_study(tmp_path / "study"), tmp_path / "server")
    assert joined(launch(name="server")).name == "p0003"


def test_naming_an_archive_erases_from_that_run_only(launch):
    archive, backup = piloted(launch, "both-runs")
    app = launch()
    finish(joined(app, panel_id="both-runs"))
    assert erase_participant(archive, "both-runs").cleared == [archive / "answers.db", backup]
    assert people(app.study.folder) == ["p0002"]


def test_a_name_that_an_older_release_used_twice_never_erases_the_other_person(launch, monkeypatch):
    monkeypatch.setattr("pointjury.study.answers.collect.store.last_number_elsewhere", lambda folder: 0)
    archive, _ = piloted(launch, None)
    app = launch()
    folder = app.study.folder
    finish(joined(app))
    assert find_withdrawal(folder, "p0001").namesakes[0].path.parent == archive
    erase_participant(folder, "p0001")
    with pytest.raises(PointjuryError, match="Another run has p0001"):
        erase_participant(folder, "p0001")
    assert (people(archive), people(folder)) == (["p0001"], [])
    launch.stop()
    archive_answers(folder), piloted(launch, None)
    with pytest.raises(PointjuryError, match="Name the archive"):
        erase_participant(folder, "p0001")


def test_someone_who_was_left_out_and_is_erased_or_archived_since_stops_no_report(launch):
    piloted(launch, None)
    app = launch('[analysis]\nexclude = ["p0001", "p0003: asked to withdraw"]')
    finish(joined(app)), finish(joined(app))
    assert load_study(app.study.folder).data.excluded == {"p0003": "asked to withdraw"}
    erase_participant(app.study.folder, "p0003")
    data = load_study(app.study.folder).data
    assert (data.excluded, set(data.answers["participant"])) == ({}, {"p0002"})


def test_an_export_says_so_when_everyone_is_left_out(launch, tmp_path):
    app = launch('[analysis]\nexclude = ["p0001"]')
    finish(joined(app))
    with pytest.raises(PointjuryError, match="Everyone who answered is left out"):
        export_answers(app.study.folder, tmp_path / "answers.csv")


def test_erase_never_guesses(app):
    joined(app), joined(app, panel_id="p0001")
    with pytest.raises(PointjuryError, match="no real participant 'p0003'"):
        erase_participant(app.study.folder, "p0003")
    with pytest.raises(PointjuryError, match="p00001 for the first, or p0002"):
        erase_participant(app.study.folder, "p0001")
    assert len(read_participants(app.study.folder)) == 2
