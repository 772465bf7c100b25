import io
import os
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from pointjury.analysis.formats.pairs import pair_table
from pointjury.analysis.formats.read import read_rankings
from pointjury.analysis.scores.wins import count_wins
from pointjury.cli import app
from pointjury.errors import PointjuryError
from pointjury.study.answers import read_answers
from pointjury.study.export.formats import EXPORTS, exports_for
from pointjury.study.export.write import export_answers
from pointjury.study.folder import StudyFolder
from tests.report.studies import answered_study, change_answers, make_real

SETTINGS = """
demographics = [{key = "age", label = "Age?", options = ["young", "old"]}, {key = "town", label = "Town?"}]
[design]
repeats = 1
[recruiting]
completion_code = "SECRETCODE"
"""


@pytest.fixture(scope="module")
def answered(tmp_path_factory):
    groups = {"all": ["loot", "点云 é#1"]}
    folder = answered_study(tmp_path_factory.mktemp("study"), groups, ["vpcc", "=gpcc", "draco"], 9, SETTINGS)
    make_real(folder, 6)
    change_answers(folder, """UPDATE participants SET about = '{"age": "old", "town": "Smallville"}'""")
    return folder


@pytest.fixture
def study(answered, tmp_path):
    return StudyFolder(shutil.copytree(answered.root, tmp_path / "study"))


def wins_in_answers(study):
    cards = read_answers(study).query("not repeat")
    pairs = cards.merge(cards, on=["participant", "criterion", "source"]).query("rank_x < rank_y")
    counts = pairs.groupby(["criterion", "source", "condition_x", "condition_y"]).size()
    return {(f"{c}/{s}/{x}", f"{c}/{s}/{y}"): n for (c, s, x, y), n in counts.items()}


def wins_in_file(path):
    wins = {}
    for rankings in read_rankings(path).sets:
        names = [item if "/" in item else f"{rankings.name}/{item}" for item in rankings.items]
        ranks = np.where(rankings.ranks > 0, rankings.ranks, np.nan)
        counts = np.tensordot(rankings.weights, ranks[:, :, None] < ranks[:, None, :], 1)
        wins |= {(names[x], names[y]): counts[x, y] for x, y in np.argwhere(counts)}
    return wins


@pytest.mark.parametrize(
    ("format", "name"),
    [("csv", "a.csv"), ("ranks", "a.csv"), ("pairs", "a.csv"), ("preflib", "a"), ("preflib", "a.toi")],
)
def test_an_export_is_read_back_with_every_win(answered, tmp_path, format, name):
    path = export_answers(answered.root, tmp_path / name, format=format)
    assert wins_in_file(path) == wins_in_answers(answered)
    assert not read_rankings(path).simulated
    export_answers(answered.root, path, format=format, simulated=True)
    assert "SIMULATED" in read_rankings(path).description


def test_pwcmp_gets_half_of_each_tie_and_one_criterion_in_a_scene(tmp_path):
    rows = [
        (f"p{person}", criterion, "loot", 1, condition, 1 if person < 6 else 1 + place, (person + place) % 2)
        for criterion in ("quality", "similarity")
        for person in range(7)
        for place, condition in enumerate("ab")
    ]
    columns = ["participant", "criterion", "source", "question", "condition", "rank", "shown_position"]
    table = pair_table(pd.DataFrame(rows, columns=columns))
    assert set(table["is_A_selected"]) == {0, 1}
    winner = table["condition_A"].where(table["is_A_selected"] == 1, table["condition_B"])
    assert pd.crosstab(table["scene"], winner).to_numpy().tolist() == [[4, 3], [4, 3]]
    table.to_csv(tmp_path / "pairs.csv", index=False)
    assert [count_wins(one)[1][0, 1] for one in read_rankings(tmp_path / "pairs.csv").sets] == [6, 6]


def test_r_gets_nothing_but_ranks(answered, tmp_path):
    with zipfile.ZipFile(export_answers(answered.root, tmp_path / "a.zip", format="ranks")) as archive:
        matrices = [pd.read_csv(archive.open(name)).to_numpy() for name in archive.namelist()]
    assert len(matrices) == 4 and all(m.shape == (6, 3) and set(m.ravel()) <= {1, 2, 3} for m in matrices)


def test_the_command_writes_one_row_per_card(answered, tmp_path):
    CliRunner().invoke(app, ["export", str(answered.root), "-o", str(tmp_path / "a.csv")])
    cards = pd.read_csv(tmp_path / "a.csv")
    first = ["participant", "criterion", "source", "condition", "rank", "shown_position", "seconds"]
    assert list(cards)[:7] == first
    assert len(cards) == 6 * 2 * 3 * 3
    assert set(cards["condition"]) == {"vpcc", "'=gpcc", "draco"}


@pytest.mark.parametrize("format", exports_for("rank"))
def test_only_the_list_of_participants_has_panel_ids(answered, tmp_path, format):
    path = export_answers(answered.root, tmp_path / f"a{EXPORTS[format].suffix}", format=format)
    content = path.read_bytes()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    assert (b"PANEL" in content) == (b"Smallville" in content) == (format == "participants")
    assert b"SECRETCODE" not in content and b"sim0" not in content


def test_the_archive_holds_what_a_reader_needs(answered, tmp_path):
    with zipfile.ZipFile(export_answers(answered.root, tmp_path / "a.zip", format="archive")) as archive:
        people = pd.read_csv(io.BytesIO(archive.read("participants.csv")))
        archive.extractall(tmp_path / "out")
    assert list(people["about_age"]) == ["old"] * 6
    assert not any(name.endswith("_at") for name in [*people, *pd.read_csv(tmp_path / "out/answers.csv")])
    assert wins_in_file(tmp_path / "out/answers.csv") == wins_in_file(tmp_path / "out/preflib")
    assert len(pd.read_csv(tmp_path / "out/metrics.csv")) == 6


OWN = ["answers.db", "ANSWERS.DB", "answers.db-wal", "study.toml", "stimuli.csv", "cloud.ply"]


@pytest.mark.parametrize("name", [*OWN, "build/metrics.csv", "build/../answers.db", "report/scores.csv"])
def test_export_never_overwrites_the_study(study, name):
    before = {path: path.read_bytes() for path in study.root.rglob("*") if path.is_file()}
    with pytest.raises(PointjuryError, match="part of the study itself"):
        export_answers(study.root, study.root / name)
    assert before == {path: path.read_bytes() for path in study.root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("link", [os.symlink, os.link, shutil.copy])
def test_nor_the_answers_under_another_name(study, tmp_path, link):
    link(study.answers, tmp_path / "other.csv")
    with pytest.raises(PointjuryError, match="Export to another name"):
        export_answers(study.root, tmp_path / "other.csv")


def test_answers_come_out_of_a_study_that_is_otherwise_broken(study):
    shutil.rmtree(study.build)
    study.config.write_text("not = [toml")
    assert len(pd.read_csv(export_answers(study.root, study.root / "answers.csv"))) == 108


def test_bad_requests(study, tmp_path):
    with pytest.raises(PointjuryError, match="Choose from: csv"):
        export_answers(study.root, tmp_path / "a", format="xlsx")
    with pytest.raises(PointjuryError, match="is a folder"):
        export_answers(study.root, tmp_path)
    with pytest.raises(PointjuryError, match="writes only CSV"):
        export_answers(study.root, tmp_path / "a.xlsx")
    study.answers.unlink()
    with pytest.raises(PointjuryError, match="no real answers yet"):
        export_answers(study.root, tmp_path / "a.csv")
