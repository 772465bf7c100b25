import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from pointjury import PointjuryError, read_votes, score_votes
from pointjury.analysis.correlation.metric_files import SOURCE, read_metric_table
from pointjury.cli import app

# Raters a, b and c give gpcc 1, 2, 4, and vpcc 5, 5, 3, and draco 2, nothing, 2.
VOTES = [("a", "gpcc", 1), ("b", "gpcc", 2), ("c", "gpcc", 4), ("a", "vpcc", 5), ("b", "vpcc", 5)]
VOTES += [("c", "vpcc", 3), ("a", "draco", 2), ("b", "draco", "NA"), ("c", "draco", 2)]


def long(header, row):
    return f"{header}\n" + "".join(f"{row.format(*vote, n=n)}\n" for n, vote in enumerate(VOTES))


NAMED = {
    "long": long("participant,source,condition,rating", "{},loot,{},{}"),
    "long in other words": long("ID,objects,rate", "{},loot_{},{}"),
    "long with a rate": long("Observer,Content,Codec,Rate,Score,seconds", "{},loot,{},1,{},{n}"),
    "by stimulus": "video,s1,s2,s3,MOS,CI95,points\nx,1,2,4,2.33,1,90\ny,5,5,3,4.33,1,70\nz,2,,2,2,0,80\n",
    "by stimulus with names": "No.,PC,Ann,Bob,Cy,psnr\n1,x,1,2,4,3.7\n2,y,5,5,3,4.1\n3,z,2,,2,2.5\n",
    "by stimulus with a bitrate": "id,codec,rate,Ann,Bob,Cy\n1,x,1,1,2,4\n2,y,1,5,5,3\n3,z,2,2,,2\n",
    "long with a bitrate": long("subject,codec,rate,grade", "{},{},1,{}"),
    "by stimulus with numbers": ",1,2,3\nx,1,2,4\ny,5,5,3\nz,2,,2\n",
    "by stimulus with unused columns": "video,s1,s2,s3,,\nx,1,2,4,,\ny,5,5,3,,\nz,2,,2,,\n",
    "by rater": "subject,age,gpcc,vpcc,draco\na,3,1,5,2\nb,4,2,5,\nc,3,4,3,2\n",
    "by rater with a mean": "subject,gpcc,vpcc,draco\na,1,5,2\nb,2,5,\nc,4,3,2\nMean,2.33,4.33,2\n",
    "no header": "1.0,2.0,4.0\n5.0,5.0,3.0\n2.0,nan,2.0\n",
}
UNNAMED = {
    "long": long("id,stimulus,vote", "{n},{1},{2}"),
    "counts": "stimulus,Bad,Poor,Fair,Good,Excellent\nx,1,1,0,1,0\ny,0,0,1,0,2\nz,0,2,0,0,0\n",
}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "votes.csv").write_text(text, encoding="utf-8")
        return score_votes(*read_votes(tmp_path / "votes.csv", **options).sets.values())

    return read


@pytest.mark.parametrize("title", ["", "Our votes\n\n"])
@pytest.mark.parametrize("text", [*NAMED.values(), *UNNAMED.values()], ids=[*NAMED, *UNNAMED])
def test_every_layout_gives_the_same_scores(read, text, title):
    found = read(title + text.replace(",", ";") if title else text)
    assert found.stimuli["mos"].tolist() == pytest.approx([7 / 3, 13 / 3, 2])
    assert found.participants["n"].tolist() == ([3, 2, 3] if text in NAMED.values() else [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("video,mos,ci\na,3.2,0.1\nb,4.1,0.2\n", "no single votes"),
        ("codec,rate,mos\na,1,3.2\na,2,4.1\n", "no single votes"),
        ("figure,codec,s1,s2\nloot,x,1,2\nlady,x,4,5\n", "differ in 'figure'"),
        ("stimulus,Bad,Poor,Fair,Good,Excellent\nx,0,0,0,0,99999999\n", "votes, over the limit"),
        ("stimulus,s1,s2\nx,1,1e308\n", "beyond any scale"),
        ("Respondent ID,Collector ID,Rate,,,\n,,a,b,c,d\n1,4,5,4,4,1\n2,4,3,3,2,1\n", "no single votes"),
        ("name,points,mesh\nx,2.4,1.316\ny,3.35,4.1\n", "look like mean scores"),
        ("name,a,b,c,d,e,f\nx,2.4,0.01,61.3,0.02,70.1,9e5\ny,3.3,0.03,58.2,0.04,66.6,8e5\n", "or metrics"),
        ("participant,condition,rank\na,x,1\n", "pointjury fit"),
        ("subject,stimulus,score\na,x,1\nb,x,2\nc,x,good\n", "line 4: 'good' under 'score'"),
        ("name,1,2,3,4,5\nx,0,0,1,4,5\ny,2,3,5,0,0\n", "--layout stimuli or --layout counts"),
        ("subject,codec,distance,score\n" + "a,x,2,1\na,x,5,2\nb,x,2,1\nb,x,5,3\n", "differ in 'distance'"),
    ],
)
def test_a_doubtful_file_names_the_cause(read, text, message):
    with pytest.raises(PointjuryError, match=f"votes.csv.*{message}"):
        read(text)


def test_a_few_peoples_votes_on_a_slider_are_votes(read):
    assert len(read("name,s1,s2\nx,2.4,1.3\ny,3.3,4.1\n").participants) == 2
    assert len(read("name,Ann,Bob\nx,2.4,1.3\ny,3.3,4.1\n", layout="stimuli").participants) == 2


def test_scores_of_votes_without_sources_take_those_of_the_metrics(read, tmp_path):
    read(NAMED["by stimulus"]).stimuli.to_csv(tmp_path / "mos.csv", index=False)
    (tmp_path / "own.csv").write_text("source,condition,own\nchair,z,3\nloot,x,1\nloot,y,2\n")
    frame = read_metric_table(tmp_path / "mos.csv", tmp_path / "own.csv", score="mos", source="source").frame
    assert frame[[SOURCE, "own"]].to_numpy().tolist() == [["loot", 1], ["loot", 2], ["chair", 3]]


def test_rows_of_different_lengths_are_not_raters(read):
    assert read("name,v1,v2,v3,v4\nx,1,2,3,4\ny,2,3,,\nz,4,4,5,\n").participants.empty


@pytest.mark.parametrize(
    "name", ["itu-p910-sample", "itu-p910-sample-missing", "itu-bt500-sample-repeats", "compeq-mr"]
)
def test_votes_as_they_were_published(data, name):
    (path,) = [path for path in (data / "ratings" / name / "original").iterdir() if "mos_ci" not in path.name]
    expected = json.loads((data / "ratings" / name / "expected.json").read_text())
    found = score_votes(*read_votes(path).sets.values(), model="subject" if "itu" in name else "mos")
    if "itu" in name:
        np.testing.assert_allclose(found.stimuli["mos"], expected["p910_annex_e"]["quality"], atol=1e-6)
    assert len(found.participants) == len(expected["subjects"])


def test_the_commands(tmp_path):
    (tmp_path / "votes.csv").write_text(NAMED["long"].replace("vpcc", "REF"))
    words = ["mos", str(tmp_path / "votes.csv"), "--model", "bias", "--screen", "bt500"]
    found = json.loads(CliRunner().invoke(app, [*words, "--json", "-o", str(tmp_path / "mos.csv")]).stdout)
    assert set(found["stimuli"][0]) >= {"source", "condition", "n", "mos", "low", "high", "dmos"}
    assert found["stimuli"][0]["dmos"] == pytest.approx(3) == pd.read_csv(tmp_path / "mos.csv")["dmos"][0]
    assert set(found["participants"][0]) >= {"participant", "bias", "inconsistency", "rejected"}
    assert "rejected nobody" in CliRunner().invoke(app, words).stdout

    (tmp_path / "pairs.csv").write_text("winner,loser,count\na,b,750\nb,a,250\n")
    done = CliRunner().invoke(app, ["fit", str(tmp_path / "pairs.csv"), "--scale", "jod", "--json"])
    jods = [item["jod"] for item in json.loads(done.stdout)["fits"][0]["items"]]
    assert jods == pytest.approx([0.5, -0.5], abs=0.001)
