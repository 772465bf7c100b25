import csv
import json
import math
import weakref

import numpy as np
import pytest
from typer.testing import CliRunner

from pointjury.cli import app
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.write import write_ply
from pointjury.errors import PointjuryError
from pointjury.metrics import batch
from pointjury.metrics.dataset import measure_table
from pointjury.metrics.measure import measure_files, measure_rows
from tests.shapes import blob

TABLE = """A data set
Reference;Decoded;MOS;PCQM;bpp
small.ply;small-1.ply;4,5;0,1;
large.ply;large-1.ply;4,4;0,2;0,25
small.ply;gone.ply;3;0,3;
small.ply;deep\\small-2.ply;2,5;0,4;
large.ply;large-3.ply;1,2;0,5;
;large-3.ply;1;0,6;
"""


def plane(side, height=0):
    return Cloud(np.mgrid[:side, :side, :1].reshape(3, -1).T + np.float32([0, 0, height]))


def read(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture
def table(tmp_path):
    for name, side, height in [
        *[("small", 10, 0), ("small-1", 10, 1), ("deep/small-2", 10, 2)],
        *[("large", 20, 0), ("large-1", 20, 1), ("large-3", 20, 3)],
    ]:
        write_ply(tmp_path / f"{name}.ply", plane(side, height))
    (tmp_path / "small-1.bin").write_bytes(bytes(50))
    (tmp_path / "pairs.csv").write_text(TABLE)
    return tmp_path / "pairs.csv"


@pytest.fixture
def opened(monkeypatch):
    names, read_cloud = [], batch.read_cloud
    monkeypatch.setattr(batch, "read_cloud", lambda path: names.append(path.name) or read_cloud(path))
    return names


def test_a_table_is_measured_past_its_bad_rows_and_correlate_reads_it(table):
    output = table.with_name("out.csv")
    done = CliRunner().invoke(app, ["metrics", str(table), "-o", str(output), "--metrics", "cd,pcqm"])
    rows = read(output)
    assert ",".join(rows[0]) == "Reference,Decoded,MOS,given_PCQM,bpp,points,peak,cd,pcqm,notes,error"
    assert [row["cd"] for row in rows] == ["1.0", "1.0", "", "4.0", "9.0", ""]
    assert [(row["MOS"], row["bpp"]) for row in rows[:2]] == [("4.5", "4.0"), ("4.4", "0.25")]
    assert rows[0]["notes"] == "No pcqm: the reference has no colour."
    assert ("gone.ply does not exist" in rows[2]["error"], rows[5]["error"]) == (
        True,
        "'reference' is empty.",
    )
    for said in ("line 5: ", "Measured 4 of 6 rows", "from 15 for small.ply to 31 for large.ply"):
        assert said in done.stderr
    done = CliRunner().invoke(
        app, ["correlate", str(output), "--score", "mos", "--json"], catch_exceptions=False
    )
    found = {row["metric"]: row for row in json.loads(done.stdout)}
    assert (found["cd"]["n"], abs(found["cd"]["pearson"]) > 0.95) == (4, True)


def test_a_second_run_measures_only_what_is_missing(table, opened):
    output = table.with_name("out.csv")
    measure_table(table, output, metrics="cd")
    assert sorted(opened) == sorted(set(opened))
    first = output.read_bytes()
    opened.clear()
    measure_table(table, output, metrics="cd")
    assert (opened, output.read_bytes()) == ([], first)
    write_ply(table.with_name("small-1.ply"), plane(10, 5))
    assert measure_table(table, output, metrics="cd").rows[0]["cd"] == 25
    assert sorted(opened) == ["small-1.ply", "small.ply"]


def test_a_linked_cloud_has_the_format_and_the_bitstream_of_its_link(table):
    table.with_name("small-1.ply").rename(table.with_name("deep") / "4f3a")
    table.with_name("small-1.ply").symlink_to(table.with_name("deep") / "4f3a")
    row = measure_table(table, table.with_name("out.csv"), metrics="cd").rows[0]
    assert (row["cd"], row["bpp"]) == (1, 4)


def test_a_cluster_gives_the_local_values(table):
    distributed = pytest.importorskip("distributed")
    options = {"metrics": "cd,d2_psnr"}
    with distributed.LocalCluster(
        n_workers=1,
        processes=False,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    ) as cluster:
        measure_table(table, table.with_name("remote.csv"), scheduler=cluster.scheduler_address, **options)
    measure_table(table, table.with_name("local.csv"), **options)
    assert read(table.with_name("remote.csv")) == read(table.with_name("local.csv"))


def test_normals_come_from_their_own_file_in_any_order(table):
    points = plane(10).points[::-1]
    write_ply(
        table.with_name("normals.ply"), Cloud(points, None, np.tile(np.float32([0, 0.6, 0.8]), (100, 1)))
    )
    rows = [
        "small.ply,small-1.ply,normals.ply",
        "small.ply,small-1.ply,",
        "large.ply,large-1.ply,normals.ply",
    ]
    table.write_text("\n".join(["reference,decoded,normals", *rows]))
    measured = measure_table(table, table.with_name("out.csv"), metrics="cd_p2pl")
    assert [row["cd_p2pl"] for row in measured.rows[:2]] == pytest.approx([0.64, 1])
    assert "lacks 300 of the reference's points" in measured.errors[0]


@pytest.mark.parametrize(
    ("text", "output", "message"),
    [
        (TABLE, "pairs.csv", "would overwrite"),
        (TABLE, "out.xlsx", "Name a .csv file"),
        ("reference,other\na,b\n", "out.csv", "no column 'decoded'"),
        ("reference,decoded\na.ply,b.ply\n", "out.csv", r"(?s)No row.*a.ply does not exist"),
    ],
)
def test_a_table_that_cannot_be_measured(table, text, output, message):
    table.write_text(text)
    with pytest.raises(PointjuryError, match=message):
        measure_table(table, table.with_name(output))


@pytest.fixture
def sequence(tmp_path):
    """Frames 8 to 11, which outgrow four bits, and decoded frames 0 to 3, of which the second is lossless."""
    for index, (side, height) in enumerate([(10, 1), (10, 0), (20, 2), (20, 4)]):
        write_ply(tmp_path / "reference" / f"cat_{index + 8}.ply", plane(side))
        write_ply(tmp_path / "cat" / f"cat_{index:04d}.ply", plane(side, height))
    (tmp_path / "cat.bin").write_bytes(bytes(500))
    return tmp_path / "reference", tmp_path / "cat" / "cat_%04d.ply"


def decibels(squared):
    return 10 * math.log10(3 * 31**2 / squared)


def test_a_sequence_pools_its_frames_under_one_peak(sequence, tmp_path):
    (row,) = measure_rows(sequence[0], sequence[1:], metrics="cd,d1_psnr", per_frame=tmp_path / "frames.csv")
    mean = (decibels(1) + 99.99 + decibels(4) + decibels(16)) / 4
    assert list(row.values())[1:] == pytest.approx([250, 4, 31, 4, 0.03, 21 / 4, mean])
    frames = read(tmp_path / "frames.csv")
    assert [float(frame["d1_psnr"]) for frame in frames] == pytest.approx(
        [decibels(1), math.inf, decibels(4), decibels(16)]
    )
    assert (frames[3]["frame"], frames[3]["seconds"], frames[3]["file"]) == ("3", "0.1", "cat_0003.ply")


def test_every_nth_frame_leaves_the_rate_alone(sequence, tmp_path):
    (tmp_path / "pairs.csv").write_text("reference,decoded\nreference,cat\n")
    options = {"metrics": "cd", "every": 2, "frame_rate": 60}
    (listed,) = measure_table(
        tmp_path / "pairs.csv", tmp_path / "out.csv", per_frame=tmp_path / "frames.csv", **options
    ).rows
    for row in (listed, measure_files(*sequence, **options).iloc[0]):
        assert [row[key] for key in ("cd", "bpp", "mbit_s", "frames")] == [2.5, 4, 0.06, 4]
    assert [(frame["decoded"], frame["frame"]) for frame in read(tmp_path / "frames.csv")] == [
        ("cat", "0"),
        ("cat", "2"),
    ]


def test_a_bitstream_for_each_frame_and_a_missing_frame(sequence, tmp_path):
    notes = []
    for index in range(4):
        assert math.isnan(
            measure_rows(sequence[0], sequence[1:], metrics="cd", note=notes.append)[0]["bpp"]
        ) == (index > 0)
        (tmp_path / "cat" / f"cat_{index:04d}.bin").write_bytes(bytes(250))
    assert "cat_0003.ply has no bitstream" in notes[-2]
    assert "is in another position" in notes[-1]
    assert measure_files(*sequence, metrics="cd").bpp[0] == 8
    (tmp_path / "cat" / "cat_0002.ply").unlink()
    with pytest.raises(PointjuryError, match=r"matches cat_10\.ply is missing"):
        measure_files(*sequence)


def test_a_sequence_keeps_no_frame_that_it_has_measured(sequence, monkeypatch):
    clouds, alive, read_cloud = [], [], batch.read_cloud

    def reading(path):
        alive.append(sum(points() is not None for points in clouds))
        cloud = read_cloud(path)
        clouds.append(weakref.ref(cloud.points))
        return cloud

    monkeypatch.setattr(batch, "read_cloud", reading)
    measure_rows(sequence[0], sequence[1:], metrics="d2_psnr,plane_to_plane,p2d_geometry")
    assert len(alive) == 8
    assert max(alive) <= 3  # A pool's thread may not yet have let go of the pair before.


def test_a_table_over_the_limit_is_refused_before_any_cloud_is_read(table, opened, monkeypatch):
    monkeypatch.setattr("pointjury.limits.MEASURED_ROWS", 5)
    with pytest.raises(PointjuryError, match="limit of 5 rows"):
        measure_table(table, table.with_name("out.csv"))
    assert not opened


def test_a_cloud_in_another_scale_or_place_is_named_also_from_the_cache(tmp_path):
    points = blob().points
    side = np.ptp(points, axis=0).max()
    clouds = {"same": points, "larger": 4 * points, "moved": points + side / 4, "sparse": points[::50]}
    clouds["coarse"] = np.floor(points / (side / 4)) * (side / 4)
    clouds["strays"] = np.vstack([points, 10 * points[:5]])
    for name, own in clouds.items():
        write_ply(tmp_path / f"{name}.ply", Cloud(own))
    table = tmp_path / "pairs.csv"
    table.write_text("reference,decoded\n" + "".join(f"same.ply,{name}.ply\n" for name in clouds))
    for _ in range(2):
        measured = measure_table(table, tmp_path / "out.csv", metrics="cd")
        larger, moved = measured.notes
        assert "larger.ply is in another scale, 4 times the size" in larger
        assert "moved.ply is in another position" in moved
        assert [row["decoded"] for row in measured.rows if row["notes"]] == ["larger.ply", "moved.ply"]
