import csv
import math
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from unittest.mock import patch

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pointjury import limits
from pointjury.errors import PointjuryError
from pointjury.tables import csv_text, delimited, read_own_table, read_table, workbook, write_rows

CLEAN = "source,bpp,score\nloot,0.25,1234.5\nchair é,1.125,-3.75\nbunny,2,0\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")

FORMS = {
    "clean": CLEAN.encode(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "separate accents": CLEAN.replace("é", "e\u0301").encode(),
    "decimal commas": SEMICOLONS.encode(),
    "thousands points": SEMICOLONS.replace("1234,5", "1.234,5").encode(),
    "thousands spaces": SEMICOLONS.replace("1234,5", "1\u202f234,5").encode(),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').encode(),
    "typographic minus": CLEAN.replace("-", "−").encode(),
    "a title": f"Results, first try\n\n{SEMICOLONS}".encode(),
    "a padded title": f"Results,,\n,,\n{CLEAN}".encode(),
    "export details": f"Exported by,Ada\nRows,3\n{CLEAN}".encode(),
    "Excel's separator line": f"sep=;\n{SEMICOLONS}".encode(),
    "blank rows": CLEAN.replace("\n", "\n,,\n  \n").encode(),
    "capitals and spaces": CLEAN.replace("source,bpp,score", " Source , BPP,Score ").encode(),
    "units": CLEAN.replace("score\n", "score\n,-,(dB)\n").encode(),
    "totals": f"{CLEAN}Total,3.375,1230.75\n".encode(),
    "a remark in no named column": CLEAN.replace("score", "score,").replace("2,0", "2,0,redo").encode(),
    "row names": b",source,bpp,score\n0,loot,0.25,1234.5\n1,chair \xc3\xa9,1.125,-3.75\n2,bunny,2,0\n",
}


def table_of(tmp_path, content, **options):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, **options)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("expect", [(), ("source", "score")])
def test_every_form_gives_the_same_cells(tmp_path, form, expect):
    table = table_of(tmp_path, FORMS[form], expect=expect)
    assert table.text("source") == ["loot", "chair é", "bunny"]
    assert table.numbers("bpp") == [0.25, 1.125, 2]
    assert table.numbers("score") == [1234.5, -3.75, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n1,2\n0,5,3\n", "line 3: 3 cells stand under 2"),
        ('a,b\n"1,2\n3,4\n', "line 2: this is not valid CSV"),
        ("a,b\n\n1,2\nabout 3,4\n", "line 4: 'about 3' under 'a' is not a number"),
        ("a,b\n1_000,2\n", "is not a number"),
        ("a,b\n10²,2\n", "is not a number"),
        ('a,b\n"1,234",2\n', "could mean 1.2340 or 1234"),
        ("a;b\n0,5;1\n1.234;2\n", "line 3: '1.234' under 'a' could mean"),
        ("a;b\n950;1\n1.850;2\n", "line 3: '1.850' under 'a' could mean"),
        ("a;b\n12;39,077\n1.850;51,585\n", "line 3: '1.850' under 'a' could mean"),
        ("a;b\n950;1\n1,850;2\n", "line 3: '1,850' under 'a' could mean"),
        ("a\tb\n950\t1\n1.850\t2\n", "line 3: '1.850' under 'a' could mean"),
        ("a;b\n2.347;39,077\n1.850;51,585\n", "line 2: '2.347' under 'a' could mean"),
        ("A,b, A\n1,2,3\n", "2 columns named 'a'"),
        ("x,b\n1,2\n", "no column 'a'. Add it, or use one of: x, b"),
        (b"PK\x03\x04rest", "not a workbook that can be read"),
    ],
)
def test_a_doubtful_table_names_the_cause(tmp_path, content, message):
    with pytest.raises(PointjuryError, match=f"table.csv.*{message}"):
        table_of(tmp_path, content, expect=("a", "b")).numbers("a")


@pytest.mark.parametrize(("other", "value"), [("39,077", 1850), ("0,5", 1850), ("0.5", 1.85)])
def test_a_point_beside_hundreds_is_read_by_the_tables_decimal_mark(tmp_path, other, value):
    assert table_of(tmp_path, f"a;b\n950;{other}\n1.850;{other}\n").numbers("a") == [950, value]


def test_a_table_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", 10)
    with pytest.raises(PointjuryError, match="over the limit"):
        table_of(tmp_path, CLEAN)


@pytest.mark.parametrize("text", ["a,b,c\n1,2,3\n", 'a,b,"c"\n1\n2\n'])
def test_too_many_cells_are_refused_also_where_short_rows_would_be_filled(tmp_path, monkeypatch, text):
    monkeypatch.setattr(limits, "TABLE_CELLS", 5)
    with pytest.raises(PointjuryError, match="cells, over the limit of 5"):
        table_of(tmp_path, text)


@pytest.mark.parametrize(("column", "row"), [("CV", 999_999), ("F", 999_999), ("XFD", 400)])
def test_a_far_stray_cell_is_refused_before_the_workbook_is_loaded(tmp_path, monkeypatch, column, row):
    book = openpyxl.Workbook()
    book.active.append(["a", "b"])
    book.active.append([1, 2])
    book.active[f"{column}{row}"].number_format = "0.0"  # Formatting alone takes no memory.
    book.save(tmp_path / "far.xlsx")
    assert read_table(tmp_path / "far.xlsx").columns == [["1"], ["2"]]
    book.active[f"{column}{row}"] = "x"
    book.save(tmp_path / "far.xlsx")
    monkeypatch.delattr(workbook, "CalamineWorkbook")
    with pytest.raises(PointjuryError, match=f"row {row} and column {column}, over the limit"):
        read_table(tmp_path / "far.xlsx")


def test_another_programs_workbook_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "table.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
    with pytest.raises(PointjuryError, match="not an Excel workbook"):
        read_table(tmp_path / "table.ods")


CELLS = st.text("a1 '=\t\r`#\\é", max_size=3)


@given(
    st.lists(st.lists(CELLS, min_size=2, max_size=2), min_size=2, max_size=4), st.sampled_from(["\n", "\r\n"])
)
def test_long_tables_are_split_as_short_ones_are(rows, end):
    text = "".join(";".join(row) + end for row in rows)
    slowly = delimited.split_rows(Path("x"), text, ";")
    with patch.object(delimited, "_MANY_ROWS", 0):
        assert delimited.split_rows(Path("x"), text, ";") == slowly


def test_missing_and_infinite_numbers(tmp_path):
    values = table_of(tmp_path, "a,b\nNA,x\n,x\ninf,x\n-Inf,x\n1e-3,x\n").numbers("a")
    assert [math.isnan(value) for value in values[:2]] == [True, True]
    assert values[2:] == [math.inf, -math.inf, 0.001]


def test_one_bad_cell_does_not_turn_a_column_into_text(tmp_path):
    table = table_of(tmp_path, "a,b\n1,x\n2,y\n#DIV/0!,z\n")
    assert table.is_numeric("a")
    with pytest.raises(PointjuryError, match="#DIV/0!"):
        table.numbers("a")


def test_labels_take_their_commonest_letter_case(tmp_path):
    assert table_of(tmp_path, "Source,id\nLOOT,1\nloot,2\nloot,3\n").labels("source") == ["loot"] * 3


def test_what_was_skipped_is_said(tmp_path):
    notes = table_of(tmp_path, f"Title\n{CLEAN}Total,3.375,1230.75\n").notes
    assert "line 2" in notes[0] and "Line 6 ('Total')" in notes[1]


@pytest.mark.parametrize(
    ("last", "kept"),
    [("mean,4.1,31", True), ("Total,1.5,44", True), ("Mean,2.3,36.7", False), ("Sum,7,110", False)],
)
def test_a_last_row_goes_only_if_it_sums_up_the_others(tmp_path, last, kept):
    table = table_of(tmp_path, f"condition,mos,psnr\nmax,1,30\nmin,2,35\nmedian,4,45\n{last}\n")
    assert len(table) == (4 if kept else 3)


@pytest.mark.parametrize("encoding", ["gbk", "cp1251", "shift_jis"])
def test_names_that_may_be_garbled_are_shown(tmp_path, caplog, encoding):
    table = table_of(tmp_path, "source,mos\nКот,1\n".encode(encoding))
    assert "is not UTF-8" in caplog.text and repr(table.text("source")[0]) in caplog.text


def test_letters_that_are_already_garbled_are_shown(tmp_path, caplog):
    table_of(tmp_path, "source,mos\nloot,1\nch\ufffdir,2\n")
    assert "line 3: some letters are garbled" in caplog.text


def test_a_workbook_gives_the_same_cells_with_merged_ones_filled(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "first"])
    book.active.append(["Made by", "the lab"])
    sheet = book.create_sheet("MOS")
    for row in [
        [None, "Results"],
        [None, "source", "Coding", None, "score"],
        [None, None, "codec", "bpp", None],
        [None, "loot", "gpcc", 1.125, 3],
        [None, None, "vpcc", 0.5, 1e-7],
        [None, 7, "n/a", None, "#N/A"],
    ]:
        sheet.append(row)
    for cells in ("B1:E1", "B2:B3", "C2:D2", "E2:E3", "B4:B5", "C6:D6"):
        sheet.merge_cells(cells)
    book.save(tmp_path / "table.XLSX")
    table = read_table(tmp_path / "table.XLSX", expect=("source", "codec", "score"))
    assert (table.header, table.lines) == (["source", "codec", "bpp", "score"], [4, 5, 6])
    assert table.text("source") == ["loot", "loot", "7"]
    assert (table.numbers("bpp")[:2], table.numbers("score")[:2]) == ([1.125, 0.5], [3, 1e-7])
    assert "'MOS' was read, and not 'Sheet'" in table.notes[0]


def test_a_published_workbook(data):
    table = read_table(data / "ratings/irpc/MOS Scores.xlsx")
    assert len(table) == 54 and table.row(1)[:5] == ["Egyptian Mast", "PCL", "M", "Mask_PCL_M.ply", "3.35"]


def test_our_own_tables_are_read_without_guessing(tmp_path):
    rows = [[" a;b;c", 1.125], ["draco", 950.0], ["Draco.", 1.851], ["0,5", 1.875], ["total", 954.851]]
    (tmp_path / "own.csv").write_bytes(csv_text(pd.DataFrame(rows, columns=["name", "value"])).encode())
    table = read_own_table(tmp_path / "own.csv")
    assert list(map(list, zip(table.labels("name"), table.numbers("value"), strict=True))) == rows


def test_a_spreadsheet_runs_nothing_that_we_write(tmp_path):
    names = ["=1+1", "+a", "-z", "@b", "'=c", "-3"]
    write_rows(tmp_path / "out.csv", ["=name", "value"], [{"=name": name, "value": -1.5} for name in names])
    with (tmp_path / "out.csv").open(newline="") as stream:
        header, *rows = csv.reader(stream)
    assert header == ["'=name", "value"]
    assert rows == [[name, "-1.5"] for name in ["'=1+1", "'+a", "'-z", "'@b", "''=c", "-3"]]
    assert read_table(tmp_path / "out.csv").text("=name") == names


def test_a_frame_is_written_with_its_text_guarded_and_its_blanks_empty():
    frame = pd.DataFrame({"=a": ["=b", None], "mixed": ["@c", 1.5], "x": [0.5, math.nan]})
    frame = frame.assign(n=pd.array([1, None]), kind=pd.Categorical(["-d", None]))
    assert csv_text(frame).splitlines() == ["'=a,mixed,x,n,kind", "'=b,'@c,0.5,1,'-d", ",1.5,,,"]


def test_rows_are_written_without_pandas(tmp_path):
    code = (
        "import sys; from pointjury.tables import write_rows;"
        "write_rows(sys.argv[1], 'abc', [{'a': float('nan'), 'b': float('inf')}, {'a': 0.1 + 0.2}]);"
        "assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "out.csv"], check=True)
    assert (tmp_path / "out.csv").read_text() == "a,b,c\n,inf,\n0.30000000000000004,,\n"


NAMES = st.text("ab =+-@'\",;\t\n\ré点", min_size=1, max_size=8).map(str.strip).filter(bool)


@given(st.lists(st.tuples(NAMES, st.floats(allow_nan=False)), min_size=1, max_size=8))
def test_what_is_written_is_read_back(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("table") / "out.csv"
    write_rows(path, ["name", "value"], [{"name": name, "value": value} for name, value in rows])
    table = read_table(path, expect=("name", "value"))
    assert list(zip(table.text("name"), table.numbers("value"), strict=True)) == rows


@given(st.text('a1.,;\t"\n\r -e\0', max_size=60))
def test_any_text_is_a_table_or_a_message(tmp_path_factory, text):
    try:
        table = table_of(tmp_path_factory.getbasetemp(), text)
        for column in filter(table.is_numeric, range(len(table.header))):
            assert len(table.numbers(column)) == len(table)
    except PointjuryError as error:
        assert "table.csv" in str(error)
    else:
        assert list(map(len, table.columns)) == [len(table)] * len(table.header)


def test_the_manual_lists_every_limit():
    manual = (Path(__file__).parents[2] / "docs" / "data-formats.md").read_text("utf-8")
    rows = re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+)( .iB)? \|", manual, re.MULTILINE)
    units = {"": 1, " KiB": 1 << 10, " MiB": 1 << 20}
    listed = {name: int(value.replace(",", "")) * units[unit] for name, value, unit in rows}
    assert listed == {name: value for name, value in vars(limits).items() if name.isupper() and name != "MIB"}
