import csv
import shutil

import pytest
from typer.testing import CliRunner

from pointjury.cli import app
from pointjury.errors import PointjuryError
from pointjury.study.answers import read_answers
from tests.server.serving import Server, Visitor, ranked


def cli(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_from_a_plain_client_through_export_erase_and_archive(built_study, tmp_path):
    with Server(built_study) as server:
        for panel_id in ("stays", "withdraws"):
            visitor = Visitor(server.url)
            visitor.call(f"api/join?PROLIFIC_PID={panel_id}", {"consent": True, "about": {}})
            while not (question := visitor.call("api/question")).get("done"):
                visitor.call("api/answer", ranked(question, [2, 3, 1]))
        assert "Erased p0002 and their 4 answers" in cli("erase", built_study, "withdraws").stdout
        assert b"withdraws" not in b"".join(path.read_bytes() for path in built_study.glob("answers.db*"))
        assert visitor.fetch("api/question")[0] == 401
        with pytest.raises(PointjuryError, match="already being served"):
            cli("archive", built_study)
    cli("simulate", built_study, "--participants", 2)
    shutil.rmtree(built_study / "build")
    cli("export", built_study, "-o", tmp_path / "answers.csv")
    with (tmp_path / "answers.csv").open(encoding="utf-8-sig") as stream:
        rows = [(row["participant"], row["shown_position"], row["rank"]) for row in csv.DictReader(stream)]
    assert rows == [("p0001", "1", "3"), ("p0001", "2", "1"), ("p0001", "3", "2")] * 4
    cli("backup", built_study, "-o", tmp_path / "restored" / "answers.db")
    cli("archive", built_study)
    (place,) = (built_study / "archive").iterdir()
    assert read_answers(place).equals(read_answers(tmp_path / "restored")) and read_answers(built_study).empty
