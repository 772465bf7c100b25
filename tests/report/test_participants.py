"""Leaving people out, comparing groups of them, merging labs, and the archive."""

import shutil
import zipfile

import pandas as pd
import pytest
from matplotlib.figure import Figure

import pointjury as pj
from pointjury import limits
from pointjury.study.answers.exclusions import set_exclusion
from pointjury.study.folder import StudyFolder
from pointjury.study.live_scores import live_flags, live_scores
from tests.report.studies import answered_study, change_answers, make_real

CONDITIONS = ["vpcc", "gpcc", "draco"]
SETTINGS = 'criteria = ["quality"]\n[analysis]\nbootstrap = 0\n'


pytestmark = pytest.mark.usefixtures("undrawn_figures")


def lab(root, settings=SETTINGS, people=12):
    study = answered_study(
        root, {"all": ["loot", "chair"]}, CONDITIONS, people, settings, metrics=["cd_psnr"]
    )
    make_real(study, people)
    return study


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return lab(tmp_path_factory.mktemp("labs") / "first")


@pytest.fixture(scope="module")
def archived(first):
    return pj.export_answers(first, first.root.with_suffix(".zip"), format="archive")


@pytest.fixture
def study(first, tmp_path):
    return StudyFolder(shutil.copytree(first.root, tmp_path / "study"))


def test_people_who_are_left_out_count_nowhere_and_can_come_back(study, tmp_path):
    kept = [f"p{number:04}" for number in range(3, 13)]
    expected = pj.analyze_study(study, participants=kept)
    assert expected.page == study.report / "subset/index.html"
    change_answers(study, "UPDATE answers SET seconds = 0.1 WHERE participant = 2")
    study.config.write_text(SETTINGS + 'exclude = ["P1: wore <sunglasses>", "sim0001"]')
    set_exclusion(study, "p0002", "Hurried")
    report = pj.analyze_study(study)
    pd.testing.assert_frame_equal(report.results.headline.scores, expected.results.headline.scores)
    assert (
        "wore &lt;sunglasses&gt;" in report.page.read_text("utf-8")
        and "left out 2 more" in report.findings[0]
    )
    told = pd.read_csv(study.report / "tables/demographics.csv")
    assert set(told.groupby("question")["participants"].sum()) == {10}
    assert {fit["answers"] for fit in live_scores(study)} == {10} and "p0002" in live_flags(study)
    assert live_scores(study, sources=["loot"]) == [
        fit for fit in live_scores(study) if fit["source"] == "loot"
    ]
    assert sorted(set(pd.read_csv(pj.export_answers(study, tmp_path / "a.csv"))["participant"])) == kept
    paid = pd.read_csv(pj.export_answers(study, tmp_path / "p.csv", format="participants"))
    assert paid["excluded"].dropna().tolist() == ["wore <sunglasses>", "Hurried"]

    set_exclusion(study, "p0002", None)
    study.config.write_text(SETTINGS)
    assert pj.analyze_study(study).results.headline.participants == 12
    study.config.write_text(SETTINGS + 'exclude = ["p0099"]')
    with pytest.raises(pj.PointjuryError, match="p0099, who did not take part"):
        pj.analyze_study(study)


@pytest.mark.parametrize("method", ["rank", "acr"])
def test_the_archive_makes_the_same_report(method, tmp_path):
    settings = f'method = "{method}"\n{SETTINGS}exclude = ["p0003: =left early"]\nexclude_unfinished = true'
    study = lab(tmp_path / "study", settings)
    change_answers(
        study, "DELETE FROM answers WHERE participant = 1; UPDATE participants SET answered = 0 WHERE id = 1"
    )
    report = pj.analyze_study(study)
    archive = pj.export_answers(study, tmp_path / "public.zip", format="archive")
    assert b"p0003" not in zipfile.ZipFile(archive).read("answers.csv")
    again = pj.analyze_study(archive)
    assert again.findings == report.findings and "1 more joined but answered nothing" in again.findings[0]
    assert again.page == tmp_path / "public-report/index.html"
    for path in [*study.report.glob("*.csv"), *study.report.glob("tables/*.tex")]:
        assert path.read_bytes() == (again.page.parent / path.relative_to(study.report)).read_bytes(), path
    with pytest.raises(pj.PointjuryError, match="not an archive"):
        pj.analyze_study(study.config)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("answers.csv", b",rank,", b",place,", "answers.csv has no column 'rank'"),
        ("stimuli.csv", b",label,", b",name,", "stimuli.csv has no column 'label'"),
        ("participants.csv", b"p0001", b"\xff", "participants.csv is not as pointjury wrote it"),
        ("report.json", b'"seed"', b'"germ"', "not an archive"),
        ("metrics.csv", b"loot", b"toot", "over the limit of 8 stimuli"),
    ],
)
def test_a_damaged_or_vast_archive_is_refused(archived, tmp_path, monkeypatch, name, old, new, message):
    monkeypatch.setattr(limits, "ARCHIVE_STIMULI", 8)
    with zipfile.ZipFile(archived) as whole, zipfile.ZipFile(tmp_path / "a.zip", "w") as damaged:
        for part in whole.namelist():
            damaged.writestr(part, whole.read(part).replace(old, new) if part == name else whole.read(part))
    with pytest.raises(pj.PointjuryError, match=message):
        pj.analyze_study(tmp_path / "a.zip")


def test_groups_of_participants_are_compared(tmp_path):
    study = lab(tmp_path, people=40)
    change_answers(
        study,
        """
        UPDATE participants SET about = json_object('expertise', iif(id > 20, 'A lot', 'Not at all'));
        UPDATE answers SET response = json_array(4 - json_extract(response, '$[0]'),
            4 - json_extract(response, '$[1]'), 4 - json_extract(response, '$[2]')) WHERE participant > 20;
        """,
    )
    report = pj.analyze_study(study, by="Expertise")
    panels = report.results.panels
    assert panels.agreement["pearson_within"].item() < -0.8
    assert panels.differences.set_index("condition")["significant"][["vpcc", "draco"]].all()
    assert report.findings[-1].startswith("A lot and Not at all, quality:")
    assert isinstance(report.figure("panels"), Figure) and "findings" in report.figures
    with pytest.raises(pj.PointjuryError, match="Use one of: age"):
        pj.analyze_study(study, by="height")


def test_labs_are_merged_and_other_methods_compared(study, tmp_path):
    with pytest.raises(pj.PointjuryError, match="same answers"):
        pj.analyze_study(study, merge=[shutil.copytree(study.root, tmp_path / "copy")])
    other = lab(tmp_path / "other", f"seed = 2\n{SETTINGS}", people=9)
    change_answers(other, "UPDATE answers SET seconds = seconds + 0.01")
    merged = pj.analyze_study(study, merge=[other])
    assert merged.page == study.report / "merged/index.html"
    assert (merged.results.headline.scores["rankings"] == 21).all()
    assert list(merged.results.panels.scores) == ["other", "study"]

    rated = lab(tmp_path / "rated", 'method = "dsis"')
    with pytest.raises(pj.PointjuryError, match="different methods"):
        pj.analyze_study(study, merge=[rated])
    compared = pj.compare_studies(study, rated)
    assert compared.panels.agreement[["criterion", "stimuli"]].to_numpy().tolist() == [
        ["quality against similarity", 6]
    ]
    ranked, voted = (scores.scores for scores in compared.panels.scores.values())
    within = ranked.groupby("source")["log_worth"].corr(voted["mos"]).mean()
    assert compared.panels.agreement["pearson_within"].item() == pytest.approx(within)
    assert compared.panels.differences.empty


def test_labels_are_shown_and_the_csv_files_keep_the_names(study):
    table = pd.read_csv(study.stimuli)
    labels = (
        table["condition"]
        .map({"vpcc": "V-PCC 18"})
        .mask(table["condition"] == "reference", table["source"].str.upper())
    )
    table.assign(label=labels).to_csv(study.stimuli, index=False)
    report = pj.analyze_study(study)
    page = report.page.read_text("utf-8")
    assert "V-PCC 18" in report.findings[1] and "<td>LOOT</td>" in page
    assert "<td>vpcc</td>" not in page and "<td>loot</td>" not in page
    assert set(pd.read_csv(study.report / "scores.csv")["condition"]) == set(CONDITIONS)
