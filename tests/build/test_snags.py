"""What a new user runs into: awkward names, files in other places, and folders that cannot be written."""

import shlex

import pytest

from pointjury.study.config import read_config
from pointjury.study.custody import archive_answers
from pointjury.study.folder import StudyFolder
from pointjury.study.metric_table import read_metrics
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
