import base64
import html
import re
import shutil

import pandas as pd
import pytest

from pointjury.errors import PointjuryError
from pointjury.report.style import SIMULATED
from pointjury.study.analyze import analyze_study
from pointjury.study.answered_build import answered_build
from pointjury.study.answers import read_answered_protocols, read_answers
from pointjury.study.config.study_toml import read_config
from pointjury.study.folder import StudyFolder
from tests.browser.drivers import launch_chromium
from tests.report.studies import answered_study, change_answers, make_real
from tests.server.studies import make_study

CONDITIONS = ["vpcc", "gpcc", "draco"]
SETTINGS = 'title = "Chairs <b>"\ncriteria = ["quality"]\n[analysis]\nbootstrap = 200\n'
FINDING = "loot: the bitrates are <unequal>."


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """A simulated report, and the real one that replaced it, in which one person hurried and one left."""
    root = tmp_path_factory.mktemp("reports")
    groups = {"all": ["loot", "chair", "bunny"]}
    options = {"findings": [FINDING], "metrics": ["cd", "d1_psnr"]}
    study = answered_study(root / "study", groups, CONDITIONS, 60, SETTINGS, **options)
    make_real(study, 40)
    change_answers(
        study,
        """
        UPDATE answers SET seconds = 0.4 WHERE participant = 1;
        DELETE FROM answers WHERE participant = 2 AND number > 1;
        UPDATE participants SET answered = 1 WHERE id = 2;
        """,
    )
    analyze_study(study.root, simulated=True, all_metrics=True)
    simulated = shutil.copytree(study.report, root / "simulated")
    return study, simulated, analyze_study(study.root)


def page_of(folder):
    return (folder / "index.html").read_text("utf-8")


def svgs_of(folder):
    return [base64.b64decode(code).decode() for code in re.findall(r"base64,([^\"]+)", page_of(folder))]


def test_everything_simulated_says_so(reports):
    _, folder, _ = reports
    captions = re.findall(r"<b>(?:Table|Figure) \d+\.</b>(.*)", page_of(folder))
    assert len(captions) > 20 and all(SIMULATED in caption for caption in captions)
    assert all(SIMULATED in svg for svg in svgs_of(folder))
    assert all(SIMULATED.encode() in path.read_bytes() for path in folder.glob("figures/*.pdf"))
    assert all(rf"\caption{{{SIMULATED}" in path.read_text("utf-8") for path in folder.glob("tables/*.tex"))
    assert all(pd.read_csv(path)["simulated"].all() for path in folder.rglob("*.csv"))


def test_the_real_report_that_follows_holds_nothing_simulated(reports):
    study, _, _ = reports
    contents = [path.read_bytes().lower() for path in study.report.rglob("*.*")]
    assert not any(b"simulated" in content or b"sim00" in content for content in contents)
    assert not any(b"panel1" in content for content in contents)


def test_every_figure_and_table_has_its_files_and_the_page_needs_none(reports):
    study, _, _ = reports
    page = page_of(study.report)
    linked = {
        link for link in re.findall(r'(?:href|src)="([^"]+)', page) if not link.startswith(("#", "data:"))
    }
    assert linked == {path.relative_to(study.report).as_posix() for path in study.report.glob("*/*")}
    assert page.count("<img") == len(list(study.report.glob("figures/*.pdf")))
    assert page.count("<table") == len(list(study.report.glob("tables/*.tex")))
    assert "<script" not in page and "url(" not in page and "Chairs &lt;b&gt;" in page
    assert all(f'id="{anchor}"' in page for anchor in re.findall(r'href="#([^"]+)', page))


def test_it_opens_with_the_findings_and_ends_with_the_methods(reports):
    study, _, report = reports
    page = html.unescape(page_of(study.report))
    titles = re.findall(r"<h2>\d+\s(.*)</h2>", page)
    assert titles[:4] == ["Findings", "Stimuli", "Winner matrices", "Scores"] and titles[-1] == "Methods"
    assert report.findings[0].startswith("40 participants gave 118 rankings. 1 did not finish.")
    assert report.findings[1].startswith("Quality: vpcc was preferred to every other condition")
    assert FINDING in page[: page.index("<h2>2")]
    assert "200 resamples of the participants (seed 1)" in page and "prior of 0.5" in page


def test_the_winner_matrix_shows_the_counted_wins(reports):
    study, _, _ = reports
    ranks = read_answers(study).pivot(index=["participant", "source"], columns="condition", values="rank")
    matrix = next(svg for svg in svgs_of(study.report) if ">Winner<" in svg)
    cells = re.findall(r'translate\(([\d.]+) ([\d.]+)\)">\((\d+)\)<', matrix)
    in_reading_order = [int(wins) for _, _, wins in sorted(cells, key=lambda c: (float(c[1]), float(c[0])))]
    assert in_reading_order == [(ranks[a] < ranks[b]).sum() for a in CONDITIONS for b in CONDITIONS if a != b]


def test_the_csv_files_hold_the_results_in_full(reports):
    study, _, report = reports
    scores = pd.read_csv(study.report / "scores.csv")
    assert list(scores["log_worth"]) == pytest.approx(
        list(report.results.headline.scores["log_worth"]), 1e-12
    )
    assert set(scores.loc[scores.groupby("source")["log_worth"].idxmax(), "condition"]) == {"vpcc"}
    within = pd.read_csv(study.report / "correlations.csv").set_index("metric")["pearson_within"]
    assert within["d1_psnr"] > 0.9 and within["cd"] < -0.8


def test_doubtful_people_are_named_and_the_result_is_shown_both_ways(reports):
    study, _, _ = reports
    flagged = pd.read_csv(study.report / "tables/flagged.csv").set_index("participant")
    assert flagged.loc["p0001", "flagged"] and not flagged.loc["p0002", "finished"]
    both = pd.read_csv(study.report / "tables/both-ways.csv")
    assert list(both["participants"]) == [40, 40 - len(flagged)]


def test_the_command_gives_the_same_bytes_in_a_moved_study(reports, tmp_path, cli):
    study, _, report = reports
    moved = shutil.copytree(study.root, tmp_path / "moved", ignore=shutil.ignore_patterns("report"))
    done = cli("analyze", moved)
    assert report.findings[1] in done.stdout and "Warning" not in done.stderr
    for path in study.report.rglob("*.*"):
        assert path.read_bytes() == (moved / "report" / path.relative_to(study.report)).read_bytes(), path


def test_one_answer_is_enough_and_names_no_winner(tmp_path):
    groups = {"seen": ["loot"], "unseen": ["chair"]}
    study = answered_study(
        tmp_path, groups, CONDITIONS, 1, "[design]\nhidden_reference = true", metrics=["cd"]
    )
    change_answers(study, "DELETE FROM answers WHERE number > 1; UPDATE answers SET seconds = NULL")
    change_answers(study, "UPDATE participants SET answered = 1")
    shutil.rmtree(study.pictures)
    findings = analyze_study(study.root, simulated=True).findings
    assert sorted("no answer counts" in text for text in findings[1:3]) == [False, True]
    assert "preferred" not in " ".join(findings)
    assert "one participant is too few" in " ".join(findings)
    assert not re.search(r"\b(nan|None|inf)\b", re.sub(r"base64,[^\"]+", "", page_of(study.report)))


def test_a_crowded_scatter_plot_shows_some_whole_sources_and_says_so(tmp_path, monkeypatch, undrawn_figures):
    monkeypatch.setattr("pointjury.report.study.scatter._MOST_STIMULI", 6)
    study = answered_study(tmp_path, {"all": list("abcd")}, ["x", "y", "z"], 5, metrics=["d1_psnr"])
    report = analyze_study(study.root, simulated=True)
    panel = report.figure("scatter-all").axes[0]
    assert [len(line.get_xdata()) for line in panel.lines if line.get_marker() != "None"] == [2, 2, 2]
    assert "a random choice of sources, with about 6 stimuli" in report.page.read_text("utf-8")


def test_a_large_winner_matrix_names_every_condition_and_promises_no_numbers(tmp_path, undrawn_figures):
    names = [f"codec{number}" for number in range(21)]
    study = answered_study(tmp_path, {"all": ["a"]}, names, 3, 'criteria = ["quality"]', metrics=[])
    report = analyze_study(study.root, simulated=True)
    assert sorted(text.get_text() for text in report.figure("winners-all").axes[0].texts) == sorted(2 * names)
    assert "Darker is a larger share" in (page := report.page.read_text("utf-8")) and "A star" not in page


def test_answers_never_meet_the_metrics_of_other_pictures(reports, tmp_path):
    study = StudyFolder(shutil.copytree(reports[0].root, tmp_path / "study"))
    make_study(study.root, SETTINGS, sources=["loot", "chair", "bunny"], changed=[("chair", "gpcc")])
    study.metrics.write_text(study.metrics.read_text().replace(",1023,", ",2047,"))
    built = answered_build(study, read_config(study), read_answered_protocols(study))
    assert set(built.metrics["peak"]) == {1023}


def test_real_and_simulated_answers_never_stand_in_for_each_other(tmp_path):
    study = answered_study(tmp_path, {"all": ["loot"]}, CONDITIONS, 2)
    with pytest.raises(PointjuryError, match=r"no real answers yet.*--simulated"):
        analyze_study(study.root)
    make_real(study, 2)
    with pytest.raises(PointjuryError, match="no simulated answers"):
        analyze_study(study.root, simulated=True)
    assert not study.report.exists()


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_alone_shows_every_figure_and_fits_a_phone(reports, tmp_path):
    from playwright.sync_api import sync_playwright

    alone = shutil.copy(reports[0].report / "index.html", tmp_path / "alone.html")
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        page, requests = browser.new_page(viewport={"width": 375, "height": 700}), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(alone.as_uri())
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) > 5 and min(widths) > 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
