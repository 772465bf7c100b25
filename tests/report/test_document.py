import base64
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pandas as pd
import pytest
from pypdf import PdfReader

from pointjury.report import cells
from pointjury.report.document import Report
from pointjury.report.latex import escape
from pointjury.report.style import panels, series_styles, wrap_apart

HOSTILE = [
    r"\input{/none}",
    "50% & $x_1^2$ #3 ~{",
    "[1em]*",
    "<script>alert(1)</script>",
    "_first",
    'a--b "c" `d` |e|',
    "点云 é ą Нему 👩",
    "two\n\nlines\0",
    "x" * 300,
]


def hostile_report(simulated=False):
    def draw():
        figure, (axes,) = panels(1, 1.0, legend=series_styles(HOSTILE))
        axes.plot([1, 2], [2, 1])
        axes.set_title(HOSTILE[7])
        return figure

    report = Report(HOSTILE[3], HOSTILE[1], simulated)
    section = report.section(HOSTILE[3])
    section.bullets(HOSTILE)
    section.figure("../up", HOSTILE[3], draw)
    frame = pd.DataFrame({HOSTILE[1]: HOSTILE * 70, "[p]": -1.5})
    section.table("../up", " ".join(HOSTILE), frame, notes=HOSTILE * 70)
    section.table("../UP", "Empty.", frame[:0])
    return report


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return hostile_report().write(tmp_path_factory.mktemp("hostile") / "report").parent


def test_names_stay_text_on_the_page_and_in_figures(written):
    page = (written / "index.html").read_text("utf-8")
    assert "<script" not in page and "&lt;script&gt;alert(1)" in page
    svg = ElementTree.fromstring(base64.b64decode(re.search(r"base64,([^\"]+)", page)[1]))
    texts = [element.text for element in svg.iter() if element.tag.endswith("text")]
    assert set(HOSTILE[:7]) <= set(texts)


def test_names_cannot_leave_the_folder_or_collide(written):
    files = {path.relative_to(written.parent).as_posix() for path in written.parent.rglob("*.???")}
    tables = {f"report/tables/{stem}.{suffix}" for stem in ("up", "up-2") for suffix in ("csv", "tex")}
    assert files == {"report/contents.txt", "report/figures/up.pdf", *tables}


def test_the_same_report_gives_the_same_bytes(written, tmp_path):
    hostile_report().write(tmp_path)
    for path in written.rglob("*.*"):
        assert path.read_bytes() == (tmp_path / path.relative_to(written)).read_bytes(), path


def test_no_font_is_of_the_type_that_publishers_refuse(written):
    pdf = (written / "figures/up.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_a_pdf_is_a_vector_figure_of_its_own_size_whose_text_can_be_searched(written):
    (page,) = PdfReader(written / "figures/up.pdf").pages
    assert float(page.mediabox.width) == pytest.approx(7 * 72)
    assert not page.images
    text = page.extract_text()
    assert all(name in text for name in ("2.0", HOSTILE[1], HOSTILE[3], "Нему"))
    assert b"LastResort" not in (written / "figures/up.pdf").read_bytes()  # It has a box for every letter.


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("preamble", ["", r"\usepackage{graphicx}"])
def test_the_latex_compiles(written, tmp_path, preamble):
    tables = "".join(path.read_text("utf-8") for path in sorted(written.glob("tables/*.tex")))
    if preamble:
        shutil.copy(written / "figures/up.pdf", tmp_path)
        tables += r"\includegraphics{up.pdf}"
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}{preamble}\begin{{document}}{tables}"
    (tmp_path / "paper.tex").write_text(rf"{document}\end{{document}}", "utf-8")
    command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, (tmp_path / "paper.log").read_text("latin-1")[-2000:]


def test_a_note_that_every_row_shares_ends_the_caption_and_takes_no_column():
    report, frame = Report("Notes"), pd.DataFrame({"a": [1, 2]})
    for notes in ["Few."] * 2, ["Few.", ""]:
        report.section("Tables").table("a", "Scores.", frame, notes=notes)
    printed = [(table["caption"], list(table["shown"]), table["notes"]) for table in report.blocks("table")]
    assert printed == [("Scores. Few.", ["a"], []), ("Scores.", ["a", "Note"], ["Few."])]


def test_latex_escapes():
    assert escape(r"a_b & 5% \x{}") == r"a\_b \& 5\% \textbackslash{}x\{\}"
    assert escape("é −1 [a] a--b – c") == r"\'{e} $-$1 {[}a{]} a-{}-b {--} c"


def test_a_new_report_leaves_none_of_the_old_but_all_of_the_user_s(tmp_path):
    hostile_report(simulated=True).write(tmp_path / "report")
    kept = [tmp_path / "report/tables/mine.tex", tmp_path / "outside.csv"]
    for path in kept:
        path.write_text("mine")
    with (tmp_path / "report/contents.txt").open("a") as listing:
        listing.write("../outside.csv\n")
    Report("Real").write(tmp_path / "report")
    left = {path for path in tmp_path.rglob("*.???") if path.name != "contents.txt"}
    assert left == set(kept)


def test_a_report_that_fails_leaves_the_old_one_whole(tmp_path):
    def interrupted():
        raise KeyboardInterrupt

    page = Report("Old").write(tmp_path)
    report = Report("New")
    report.section("A").figure("a", "A.", interrupted)
    with pytest.raises(KeyboardInterrupt):
        report.write(tmp_path)
    assert "<h1>Old</h1>" in page.read_text("utf-8")


def test_a_file_that_cannot_be_replaced_leaves_the_old_report_whole(tmp_path):
    frame = pd.DataFrame({"a": [1]})
    Report("Old", data={"scores": frame}).write(tmp_path)
    (tmp_path / "rates.csv").mkdir()
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*") if path.is_file()}
    with pytest.raises(OSError, match=r"rates\.csv"):
        Report("New", data={"scores": frame + 1, "rates": frame}).write(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*") if path.is_file()} == before


def test_a_simulated_report_never_replaces_a_real_one(tmp_path):
    for _ in range(2):
        assert Report("Rehearsal", simulated=True).write(tmp_path) == tmp_path / "index.html"
    real = Report("Real").write(tmp_path)
    assert Report("Rehearsal", simulated=True).write(tmp_path) == tmp_path / "simulated/index.html"
    assert "<h1>Real</h1>" in real.read_text("utf-8")


def test_series_differ_without_colour():
    styles = series_styles(map(str, range(24))).values()
    assert len({(style["marker"], style["markerfacecolor"] == "white") for style in styles}) == 24


def test_long_names_that_differ_in_the_middle_stay_apart():
    assert len(set(wrap_apart([f"{'a' * 40}{rate}{'z' * 40}" for rate in range(5)], 20))) == 5


def test_numbers_are_printed_as_in_a_paper():
    assert [cells.number(value) for value in (-0.001, -1.239, float("nan"))] == ["0.00", "−1.24", "–"]
    assert [cells.significant(value) for value in (1234.6, 0.012345, 2e-7)] == ["1235", "0.0123", "2.00e−07"]
    assert [cells.p_value(value) for value in (0.0004, 0.0314)] == ["< 0.001", "0.031"]
    assert cells.interval(0.5, float("inf")) == "[0.50, ∞]"
