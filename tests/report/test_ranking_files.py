import csv
import io
import random

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pointjury.analysis.formats.preflib import preflib_text, preflib_type
from pointjury.analysis.formats.read import LAYOUTS, read_rankings
from pointjury.analysis.rankings import UNRANKED, Rankings
from pointjury.errors import PointjuryError


def import_ids(*ids):
    return ",".join(f'"{{""ImportId"":""{name}""}}"' for name in ids)


# Each file says the same twice: vpcc is 2nd, gpcc 3rd and draco 1st. A 3-cycle is not its own inverse, so a
# reader that took ranks for an order, or an order for ranks, would fail.
CYCLE = {"vpcc": 2, "gpcc": 3, "draco": 1}
QUALTRICS = (
    "Status,Finished,ResponseId,Q3_1,Q3_2,Q3_5,Q3_DO_1,Q3_DO_2,Q4_1,Q4_2,Q4_3\n"
    "Response Type,Finished,Response ID,Rank - best first - vpcc,Rank - best first - gpcc,"
    "Rank - best first - draco,Order - vpcc,Order - gpcc,Rate - a,Rate - b,Rate - c\n"
    + import_ids("status", "finished", "_recordId", "QID7_1", "QID7_2", "QID7_3", "QID7_DO", "QID7_DO")
    + f",{import_ids('QID8_1', 'QID8_2', 'QID8_3')}\n"
    "0,1,R_1,2,3,1,1,2,3,3,2\n1,1,R_2,1,2,3,2,1,1,1,1\n0,0,R_3,-99,-99,-99,,,,,\n0,1,R_4,2,3,1,2,1,2,2,2\n"
)
TABLES = {
    "ranks": "vpcc,gpcc,draco\n2,3,1\n2,3,1\n",
    "ranks with ids": "Participant,vpcc,gpcc,draco,remark\n1,2,3,1,fine\n2,2,3,1,\n",
    "ranks with other numbers": "vpcc,gpcc,draco,height\n2,3,1,180\n2,3,1,165\n",
    "ranks with row names": ",vpcc,gpcc,draco\n1,2,3,1\n2,2,3,1\n",
    "ranks with counts": "vpcc,gpcc,draco,count\n2,3,1,2\n1,2,3,0\n",
    "answers": "participant,criterion,source,condition,rank\n"
    + "".join(f"{who},quality,loot,{item},{rank}\n" for who in "ab" for item, rank in CYCLE.items()),
    "orders": "subject,1st,2nd,3rd\na,draco,vpcc,gpcc\nb,DRACO,vpcc,gpcc\nc,,,\n",
    "orders in other columns": "Rank 3,Rank 1,Rank 2\ngpcc,draco,vpcc\ngpcc,draco,vpcc\n",
    "microsoft forms": "ID,Email,Tick what you own,Rank\n1,anonymous,tv;pc;,draco;vpcc;gpcc;\n"
    "2,anonymous,pc;,draco;vpcc;gpcc;\n",
    "json lists": 'id,submitdate,Q1\n1,,"[""draco"",""vpcc"",""gpcc""]"\n2,,[]\n'
    '3,,"[""draco"", ""vpcc"", ""gpcc""]"\n',
    **{
        f"google forms with {cells}": "Timestamp,Best? [vpcc],Best? [gpcc],Best? [draco],Age\n"
        + f"2027/01/02 10:00:01,{cells},2\n" * 2
        for cells in (
            "2nd,3rd,1st",
            "2,3,1",
            "2,3 (worst),1 (best)",
            "Second choice,Third choice,First choice",
        )
    },
    "google forms by place": "Timestamp,Best? [1st],Best? [2nd],Best? [3rd]\n" + "x,draco,vpcc,gpcc\n" * 2,
    "surveymonkey": "Respondent ID,Collector ID,Rate them,,,Rank them,,,Why?\n"
    ",,a,b,c,vpcc,gpcc,draco,Open-Ended Response\n1,4,5,4,4,2,3,1,sharp\n2,4,3,3,2,2,3,1,\n",
    "qualtrics": QUALTRICS,
    "qualtrics with long dashes": QUALTRICS.replace(" - ", " – ").replace("R_4", ""),
    "qualtrics with single quotes": QUALTRICS.replace('""', "'"),
    "qualtrics of two header rows": "V1,V7,V8,Q3_1,Q3_2,Q3_3,\n"
    "ResponseID,Status,StartDate,Rank these-vpcc,Rank these-gpcc,Rank these-draco,\n"
    "R_1,0,2015-01-01,2,3,1,\nR_2,1,2015-01-01,1,2,3,\nR_3,0,2015-01-02,2,3,1,\n",
    **{
        f"limesurvey as {style}": f"id,submitdate,{','.join(style.format(n) for n in numbers)},G[1],G[2]\n"
        "1,2024-01-05,draco,vpcc,gpcc,Yes,Yes\n2,,draco,vpcc,gpcc,No,No\n"
        for style, numbers in [
            ("CHAIR[{}]", (1, 2, 3)),
            ("CHAIR_{}", (1, 2, 3)),
            ("Which is best? [Rank {}]", (1, 2, 3)),
            ("Welches_ist_besser?_[Rangfolge_{}]", (1, 2, 3)),
            ("CHAIR[{0}]. Which is best? [Rank {0}]", (1, 2, 3)),
            ("C[{}]", (912, 455, 731)),
        ]
    },
}
PREFLIB = (
    "# DATA TYPE: soc\n# NUMBER VOTERS: 2\n# ALTERNATIVE NAME 1: vpcc\n# ALTERNATIVE NAME 2: gpcc\n"
    "# ALTERNATIVE NAME 3: draco\n2: 3, 1, 2\n"
)
PAIRS = {
    "pwcmp": "observer,session,scene,condition_A,condition_B,is_A_selected\n"
    "o1,1,s,a,b,1\no2,1,s,b,a,0\no3,1,s,b,a,TRUE\no4,1,s,a,b,0.5\no4,1,s,a,a,1\n",
    "pwcmp from NumPy": "condition_A,condition_B,is_A_selected\na,b,1e+00\nb,a,0.00\nb,a,1.0\na,b,5E-1\n",
    "subjectify": "answer,left_method,participant,right_method,test_case\n"
    "a,a,1,b,s\na,b,2,a,s\nb,b,3,a,s\n,a,4,b,s\n",
    "counts": "i,j,w_ij,w_ji,t_ij\na,b,2,1,1\n",
}


def resaved(text, separator):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(csv.reader(io.StringIO(text)))
    return out.getvalue()


def capitals(text):
    header, rest = text.split("\n", 1)
    return f"{header.upper()}\n{rest}"


def workbook(text):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in csv.reader(io.StringIO(text)):
        book.active.append([int(cell) if cell.isdecimal() else cell or None for cell in row])
    book.save(out)
    return out.getvalue()


SAVED_AS = {
    "clean": str.encode,
    "semicolons": lambda text: resaved(text, ";").encode("utf-8-sig"),
    "UTF-16 with tabs": lambda text: resaved(text, "\t").encode("utf-16"),
    "a title and blank rows": lambda text: ("My study\n\n" + text.replace("\n", "\n\n")).encode(),
    "capitals": lambda text: capitals(text).encode(),
    "a workbook": workbook,
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="file.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_rankings(tmp_path / name, **options)

    return read


def rows_of(rankings):
    """Each ranking as {item: rank}, as often as it was given."""
    rows = np.repeat(rankings.ranks, rankings.weights.astype(int), axis=0).tolist()
    return [{item.lower(): rank for item, rank in zip(rankings.items, row, strict=True)} for row in rows]


@pytest.mark.parametrize("layout", TABLES)
def test_a_three_cycle_survives_every_layout(read, layout):
    for saved, save in SAVED_AS.items():
        found = read(save(TABLES[layout]))
        assert [rows_of(rankings) for rankings in found.sets] == [[CYCLE, CYCLE]], saved
        assert "draco > vpcc > gpcc" in found.description.lower(), saved


@pytest.mark.parametrize("name", ["file.soc", "FILE.SOC", "file.txt"])
def test_a_three_cycle_in_preflib(read, name):
    assert rows_of(read(PREFLIB.replace("\n", "\r\n").encode("utf-16"), name).sets[0]) == [CYCLE, CYCLE]


def test_limesurvey_codes_that_are_numbers_still_name_items(read):
    for header in ("Q[1],Q[2],Q[3],id", "Q_1,Q_2,Q_3,submitdate"):
        assert rows_of(read(f"{header}\n3,1,2,1\n").sets[0]) == [{"1": 2, "2": 3, "3": 1}]
    assert rows_of(read("Q_1,Q_2,Q_3\n3,1,2\n").sets[0]) == [{"q_1": 3, "q_2": 1, "q_3": 2}]


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("layout", PAIRS)
def test_pairs_keep_their_winner(read, layout, saved):
    (rankings,) = read(SAVED_AS[saved](PAIRS[layout])).sets
    assert sorted((row["a"], row["b"]) for row in rows_of(rankings)) == [(1, 1), (1, 2), (1, 2), (2, 1)]


def test_what_a_missing_item_means(read):
    ranks, orders = "a,b,c\n1,2,\n0,1,2\n", "Q[1],Q[2],Q[3]\na,b,\nc,b,a\n"
    assert read(ranks).sets[0].ranks.tolist() == [[1, 2, 0], [0, 1, 2]]
    assert read(ranks, unranked="last").sets[0].ranks.tolist() == [[1, 2, UNRANKED], [UNRANKED, 1, 2]]
    assert read(orders).sets[0].ranks[0].tolist() == [1, 2, UNRANKED]
    assert read(orders, unranked="unseen").sets[0].ranks[0].tolist() == [1, 2, 0]
    assert UNRANKED not in read("winner,loser\na,b\nb,c\n", unranked="last").sets[0].ranks


def test_mid_ranks_with_decimal_commas_are_ties(read):
    assert "a = b > c" in read("a;b;c\n1,5;1,5;3\n").description


def test_sources_are_fitted_apart_with_their_participants(read):
    found = read("source,subject,a,b,c\nloot,p1,1,2,\nchair,p1,,2,1\nLoot,p2,2,1,\nloot,p3,2,1,\n")
    assert [(s.name, s.items, s.participants.tolist()) for s in found.sets] == [
        ("chair", ("b", "c"), ["p1"]),
        ("loot", ("a", "b"), ["p1", "p2", "p3"]),
    ]


def test_lists_of_several_sources_are_fitted_apart(read):
    found = read("subject,source,order,simulated\np,loot,a;b;c,1\np,chair,c;b;a,1\nq,loot,a;c;b,1\n")
    assert [(one.name, len(one)) for one in found.sets] == [("order/chair", 1), ("order/loot", 2)]
    assert found.simulated


def test_items_are_told_from_other_columns_by_their_cells(read):
    assert read("a,b,c\n1,2,3\n2,3,1\n3,1,2\n").sets[0].items == ("a", "b", "c")
    assert read("No.,a,b\n1,1,2\n2,2,1\n3,1,2\n4,1,2\n").sets[0].items == ("a", "b")
    weighed = read("id,price,weight,time\n1,2,1,3\n2,3,2,1\n").sets[0]
    assert (weighed.items, weighed.weights.tolist()) == (("price", "weight", "time"), [1, 1])
    assert read("gender,a,b\n1,1,2\n2,2,1\n").sets[0].items == ("a", "b")
    assert read("source,a,b\n1,2,3\n2,1,3\n").sets[0].items == ("source", "a", "b")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,2,3\n2,3,1\n", "could be a ranking or the names"),
        ("a,b,c\n1,2,3\n1,22,3\n", "line 3: 'b' has rank 22 among 3 items"),
        ("a,b,c\n80,60,95\n70,65,90\n", "look like ratings"),
        ("a,b,c\n1,2,3\n1,-2,3\n", "line 3: '-2' under 'b' is not a rank"),
        ("a,b,c\n1,2,3\n1,2,3\n1,two,3\n", "line 4: 'two' under 'b' is not a number"),
        ("id,a,b,c,d,e\n1,5,4,1,3,2\n2,4,4,2,3,2\n3,5,5,2,3,3\n", "look like ratings"),
        ("subject,condition,score\n1,a,1\n1,b,2\n2,a,2\n", "look like ratings"),
        ("Timestamp,Rate [a],Rate [b]\nx,4,5\ny,3,3\n", "look like ratings"),
        ("a,b,c\n", "no rankings"),
        ("a,b,c\n0,0,0\n", "no rankings"),
        ("name,colour\nx,red\n", "no rankings were found"),
        ("Best? [Codec 1],Best? [Codec 2]\n2,1\n", "--layout ranks or --layout orders"),
        ("1st,2nd\na,a\n", "line 2: 'a' is in two places"),
        ("participant,condition,rank\np,a,1\np,a,2\n", "line 3: p ranks a twice"),
        ("participant,condition,rank,simulated\np,a,1,True\nq,a,2,\n", "mixes simulated and real"),
        ("condition_A,condition_B,is_A_selected\na,b,2\n", "line 2: 'is_A_selected' is '2'"),
        (PREFLIB.replace("2: 3, 1, 2", "1: 3, 1, 2"), "2 voters, but its orders add up to 1"),
        (PREFLIB.replace("3, 1, 2", "3, 1"), "line 6: an item is missing"),
        (PREFLIB.replace("3, 1, 2", "3, 1, 4"), "item 4 has no name"),
        (PREFLIB.replace("3, 1, 2", "3, 1, 1"), "item 1 is there twice"),
        (PREFLIB.replace("3, 1, 2", "3, {1, 2"), "is not an order"),
        (PREFLIB.replace("soc", "cat"), "not a PrefLib file of orders"),
        (
            ",".join(f"i{n}" for n in range(1001)) + "\n" + ",".join(map(str, range(1, 1002))),
            "over the limit of 1000",
        ),
    ],
    ids=lambda text: text[:30],
)
def test_a_doubtful_file_names_the_cause(read, content, message):
    with pytest.raises(PointjuryError, match=f"file.csv.*{message}"):
        read(content)


@pytest.mark.parametrize("shape", [(296, 63), (63, 296), (30, 7), (30, 5), (20, 3)])
@pytest.mark.parametrize("header", [True, False])
def test_ratings_are_not_taken_for_ranks(read, shape, header):
    votes = np.random.default_rng(0).integers(1, 6, shape)
    rows = [[f"c{n}" for n in range(shape[1])], *votes] if header else votes
    with pytest.raises(PointjuryError, match="look like ratings"):
        read("\n".join(",".join(map(str, row)) for row in rows))


@pytest.mark.parametrize("ties", ["min", "max", "dense", "average"])
@pytest.mark.parametrize("items", [2, 3, 5, 12])
def test_ranks_with_ties_and_blanks_are_not_taken_for_ratings_or_flags(read, ties, items):
    rng = np.random.default_rng(0)
    quality = rng.integers(2 * items, size=(40, items)) + 3 * np.arange(items)
    ranks = pd.DataFrame(quality).mask(rng.random(quality.shape) < 0.2).rank(axis=1, method=ties)
    assert len(read(ranks.add_prefix("c").to_csv(index=False)).sets[0].items) == items


def test_answers_of_yes_or_no_are_not_items(read):
    found = read("glasses,hand,agreed,a,b,c\n1,2,1,2,3,1\n0,1,1,1,3,2\n0,2,1,1,2,3\n1,1,1,2,1,3\n")
    assert found.sets[0].items == ("a", "b", "c") and "'glasses'" in found.description
    assert len(read("best,a,b\n1,2,3\n0,2,1\n1,3,2\n").sets[0].items) == 3
    assert len(read("lossless,reference,a\n1,1,2\n1,1,2\n1,1,1\n").sets[0].items) == 3


def test_our_export_of_ranks_is_read_whatever_the_conditions_are_called(read):
    text = "participant,criterion,source,count,id,rank\n" + "p,quality,loot,1,2,3\nq,quality,loot,2,1,3\n"
    assert read(text).sets[0].items == ("count", "id", "rank")


def test_a_stated_layout_settles_a_doubt(read):
    text = "Best? [Codec 1],Best? [Codec 2],Best? [Codec 3]\n2,3,1\n"
    assert read(text, layout="ranks").sets[0].ranks.tolist() == [[2, 3, 1]]
    assert read(text, layout="orders").sets[0].ranks.tolist() == [[3, 1, 2]]
    top_two = read("id,best\n1,a;b\n2,c;a\n3,b;c\n", layout="lists")
    assert top_two.sets[0].ranks.tolist() == [[1, 2, UNRANKED], [2, UNRANKED, 1], [UNRANKED, 1, 2]]
    assert read("a,b\n10,20\n", layout="ranks").sets[0].ranks.tolist() == [[10, 20]]


@given(st.lists(st.lists(st.integers(0, 4), min_size=4, max_size=4).filter(any), min_size=1, max_size=12))
def test_preflib_is_read_as_it_was_written(tmp_path_factory, ranks):
    given = Rankings("quality/loot", ["a: b", "#c", "d, e", "é"], ranks)
    path = tmp_path_factory.mktemp("preflib") / f"out.{preflib_type(given)}"
    path.write_text(preflib_text(given, path.name), encoding="utf-8")
    (back,) = read_rankings(path).sets
    dense = [[sorted({0, *row}).index(rank) for rank in row] for row in ranks]
    assert (back.name, back.items) == (given.name, given.items)
    assert sorted(list(row.values()) for row in rows_of(back)) == sorted(dense)


@pytest.mark.parametrize(
    ("ranks", "kind"), [([1, 2, 3], "soc"), ([1, 2, 0], "soi"), ([1, 1, 2], "toc"), ([1, 1, 0], "toi")]
)
def test_preflib_takes_the_narrowest_type(ranks, kind):
    assert preflib_type(Rankings("x", "abc", [ranks])) == kind


def test_a_damaged_file_gives_rankings_or_a_message(read):
    rng, loaded = random.Random(0), 0
    pieces = [*',;\n"{}:#_-.019a', "", "", "inf", "1e400", "9" * 30, "\0", "²", "[1]", "rank", "nan"]
    for text in [*TABLES.values(), *PAIRS.values(), PREFLIB] * 15:
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 1, 1, 9]) :]
        try:
            loaded += all(map(len, read(text, layout=rng.choice([None] * 14 + list(LAYOUTS))).sets))
        except PointjuryError as error:
            assert "file" in str(error) or "two items are called" in str(error), text
    assert loaded > 40


@pytest.mark.parametrize(
    ("name", "sizes", "first"),
    [
        ("rankings/salad.csv", [(32, 4)], "A > B > C > D"),
        ("rankings/pudding.csv", [(745, 6)], "1 > 2"),
        ("rankings/toy-fruits4.csv", [(6, 4)], "apple > banana"),
        ("rankings/toy-disconnected.csv", [(5, 4)], "A > B"),
        ("rankings/preflib/dots-00024-00000001.soc", [(795, 4)], "200 > 203 > 206 > 209"),
        ("rankings/preflib/netflix-00004-00000138.soc", [(588, 4)], "Beverly Hills Cop > Mean Girls"),
        ("rankings/preflib/sushi-00014-00000001.soc", [(5000, 10)], "tamago (egg) > ika (squid)"),
        ("rankings/preflib/debian-00002-00000001.soi", [(475, 4)], "Bdale Garbee > Branden Robinson"),
        ("rankings/preflib/skate-00006-00000001.toc", [(9, 30)], "Alexei Yagudin > Alexander Abt"),
        ("rankings/preflib/education-00032-00000004.toi", [(15, 12)], "engineering > Databases = Data"),
        ("rankings/surveys/qualtrics-fruits-vegetables.csv", [(26, 5), (26, 7)], "Apple > Banana > Kiwi"),
        ("rankings/surveys/limesurvey-rse-uk-2017.csv", [(233, 9)], "Flexible working hours > I want"),
        ("subjective/pwcmp/tmo-pairwise.csv", [(n, 7) for n in (256, 246, 246, 235, 230)], "'observer'"),
    ],
)
def test_real_files(data, name, sizes, first):
    found = read_rankings(data / name)
    assert [(rankings.weights.sum(), len(rankings.items)) for rankings in found.sets] == sizes
    assert first in found.description


def test_a_real_qualtrics_cycle(data):
    vegetables = read_rankings(data / "rankings/surveys/qualtrics-fruits-vegetables.csv").sets[0]
    assert rows_of(vegetables)[1] == {
        "lettuce": 2,
        "broccoli": 3,
        "cucumber": 4,
        "cauliflower": 1,
        "write-in": 0,
    }
