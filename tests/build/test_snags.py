"""What a new user runs into: awkward names, wrong paths, and Ctrl-C."""

import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pointjury import PointjuryError, read_answers, read_participants, serve_study
from pointjury.files import replacing
from pointjury.study.answers.backup import archive_answers
from pointjury.study.build.metric_table import read_metrics
from pointjury.study.config.study_toml import read_config
from pointjury.study.folder import StudyFolder
from tests.shapes import answer_all, set_keys


def test_a_suggested_command_can_be_pasted(cli, built_study):
    moved = built_study.rename(built_study.with_name("my 研究 #1"))
    suggested = cli("build", moved).stdout.rpartition("Next: ")[2]
    assert shlex.split(suggested, comments=True) == ["pointjury", "serve", str(moved)]


@pytest.mark.parametrize("typed", ["own.csv", "../own.csv", "{}/own.csv"])
def test_an_archive_keeps_the_extra_metrics_of_its_time(built_study, typed):
    typed = typed.format(built_study.parent)
    (built_study / typed).write_text("source,condition,pcqm\nplain,codec-mid,0.25\n")
    set_keys(built_study, extra_metrics=f"'{typed}'")
    answer_all(built_study)
    place, study = StudyFolder(archive_answers(built_study)), StudyFolder(built_study)
    (built_study / typed).write_text("source,condition,pcqm\nplain,codec-mid,0.75\n")
    assert read_metrics(place, read_config(place))["pcqm"].dropna().tolist() == [0.25]
    assert read_metrics(study, read_config(study))["pcqm"].dropna().tolist() == [0.75]


def test_a_backup_goes_into_a_new_folder_that_ends_in_a_slash(cli, built_study, tmp_path):
    answer_all(built_study)
    cli("backup", built_study, "-o", f"{tmp_path}/safe/")
    assert [path.suffix for path in (tmp_path / "safe").iterdir()] == [".db"]


def test_a_file_in_place_of_a_folder_is_named(cli, tmp_path):
    (taken := tmp_path / "notes").touch()
    assert f"{taken}: this is a file, and a folder is needed" in cli("init", taken, fails=True).stderr


def test_a_failed_write_names_the_file_that_was_asked_for(tmp_path):
    (taken := tmp_path / "answers.csv").mkdir()
    with pytest.raises(OSError) as caught, replacing(taken) as partial:
        partial.touch()
    assert caught.value.filename == str(taken) and list(tmp_path.iterdir()) == [taken]


def test_a_name_that_the_output_cannot_encode_is_escaped(cli, tmp_path):
    done = cli("init", tmp_path / "点", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "\\u70b9" in done.stdout


def test_ctrl_c_survives_an_import_that_catches_everything(tmp_path):
    (tmp_path / "greedy.py").write_text(
        "import signal\ntry:\n    signal.raise_signal(signal.SIGINT)\nexcept BaseException:\n    pass\n"
    )
    script = """
import signal, time
from pointjury.cli import app, main

@app.command()
def work():
    import greedy
    time.sleep(60)

signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""
    done = subprocess.run([sys.executable, "-c", script, "work"], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


@pytest.mark.parametrize("read", [read_answers, read_participants])
def test_a_mistyped_study_is_not_an_empty_one(read, built_study):
    assert read(built_study).empty
    with pytest.raises(PointjuryError, match=r"has no study\.toml"):
        read(built_study.with_name("stduy"))


def test_serving_from_a_thread_is_refused(built_study):
    with ThreadPoolExecutor() as pool, pytest.raises(PointjuryError, match="main thread"):
        pool.submit(serve_study, built_study, port=0).result()


def test_writing_to_a_link_keeps_the_link(tmp_path):
    (link := tmp_path / "latest.csv").symlink_to("dated.csv")
    with replacing(link) as partial:
        partial.write_text("new")
    assert link.is_symlink() and (tmp_path / "dated.csv").read_text() == "new"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_an_export_to_a_link_to_standard_output_is_refused(cli, built_study, tmp_path):
    answer_all(built_study)
    (link := tmp_path / "stdout").symlink_to("/proc/self/fd/1")
    assert "not a plain file" in cli("export", built_study, "-o", link, fails=True).stderr
    assert link.is_symlink()
