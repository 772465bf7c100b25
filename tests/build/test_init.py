import pytest

from pointjury.errors import PointjuryError
from pointjury.study.config.discover import discover
from pointjury.study.config.init import init_study
from pointjury.study.config.stimuli import read_stimuli
from pointjury.study.config.study_toml import StudyConfig, read_config
from tests.clouds.test_sequence import write_frames


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def listed(study):
    return {(s.name, item.condition): item for s in read_stimuli(study.folder.stimuli) for item in s.clouds}


def test_finds_clouds_and_bitstreams_and_says_what_it_left_out(tmp_path):
    clouds = touch(
        tmp_path / "in",
        *("Reference/a.ply", "Reference/点云 é#1.v2.PLY", "Reference/alone.ply"),
        *("draco/a.ply", "draco/a.drc", "draco/a.log", "draco/._a.ply", "draco/点云 é#1.v2.drc"),
        *("=cnn/A.pcd", "=cnn/A.pcd.bin", "=cnn/stray.ply"),
    )
    study = init_study(tmp_path / "study", clouds=clouds)
    assert {names: (item.path, item.bitstream) for names, item in listed(study).items()} == {
        ("a", "reference"): ("../in/Reference/a.ply", None),
        ("a", "draco"): ("../in/draco/a.ply", "../in/draco/a.drc"),
        ("a", "=cnn"): ("../in/=cnn/A.pcd", "../in/=cnn/A.pcd.bin"),
        ("点云 é#1.v2", "reference"): ("../in/Reference/点云 é#1.v2.PLY", None),
        ("点云 é#1.v2", "draco"): ("../in/draco/点云 é#1.v2.drc",) * 2,
    }
    assert all(name in " ".join(study.notes) for name in ("stray.ply", "alone.ply"))
    assert ",=cnn" not in study.folder.stimuli.read_text(encoding="utf-8")


def test_the_written_settings_are_the_defaults(tmp_path):
    assert read_config(init_study(tmp_path).folder) == StudyConfig()


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["reference/a.ply", "x/a.ply", "x/a.bin", "x/a.drc"], "a.bin and a.drc could each be the bitstream"),
        (["reference/a.ply", "x/a.ply", "x/a.pcd"], "could each be the cloud"),
        (["originals/a.ply", "x/a.ply"], "no folder 'reference'"),
        (["reference/a.ply", "x/b.ply"], "no decoded cloud"),
    ],
)
def test_an_unclear_folder_is_refused_and_nothing_is_written(tmp_path, names, message):
    with pytest.raises(PointjuryError, match=message):
        init_study(tmp_path / "study", clouds=touch(tmp_path / "in", *names))
    assert not (tmp_path / "study").exists()


def test_never_overwrites_a_study(tmp_path):
    init_study(tmp_path).folder.config.write_text("title = 'mine'")
    with pytest.raises(PointjuryError, match="exists already"):
        init_study(tmp_path)
    assert (tmp_path / "study.toml").read_text() == "title = 'mine'"


def test_subfolders_are_groups_and_a_sample_is_seeded(tmp_path):
    names = [f"{group}/{n}.ply" for group in ("chairs", "people") for n in range(9)]
    clouds = touch(tmp_path / "in", *(f"{top}/{name}" for top in ("reference", "x") for name in names))
    touch(clouds, "y/chairs/7.ply")
    draws = [
        init_study(tmp_path / str(n), clouds=clouds, sample=2, seed=seed, up="z")
        for n, seed in enumerate([1, 1, 2])
    ]
    assert draws[0].sources == draws[1].sources != draws[2].sources
    sources = read_stimuli(draws[0].folder.stimuli)
    assert [(source.group, source.up) for source in sources] == [("chairs", "z")] * 2 + [("people", "z")] * 2
    assert all("chairs/7" in draw.sources for draw in draws)


@pytest.mark.parametrize(
    ("separator", "bpp", "decoded"), [(",", "0.5", "e\u0301.ply "), (";", "0,5", "d.ply")]
)
def test_an_arenas_results_are_read_as_written_or_as_saved_again(tmp_path, separator, bpp, decoded):
    cells = {"source": "a", "condition": "x", "codec": "x", "status": "ok", "bpp": bpp, "decoded": decoded}
    cells |= {"reference": "a.ply"} | dict.fromkeys(["group", "target_bpp", "peak", "colour", "up"], "")
    text = f"{separator.join(cells)}\n{separator.join(cells.values())}\n"
    (tmp_path / "results.csv").write_text(text, encoding="utf-8")
    (found,), _ = discover(tmp_path)
    assert (found.path.name, found.bpp) == (decoded, 0.5)


def test_takes_the_nearest_rate_from_pcc_arena(tmp_path):
    touch(tmp_path / "SNC", "chair/a.ply")
    for codec, rate, bpp in [("GPCC", "r1", 0.2), ("GPCC", "r2", 0.55), ("GeoCNNv1", "r1", 0.45)]:
        job = tmp_path / "experiments" / codec / "SNC" / rate
        touch(job, "evl/chair/a.log", "dec/chair/a.ply" + ".bin.ply" * (codec == "GeoCNNv1"))
        log = f"Reference Point Cloud: /elsewhere/chair/a.ply\nbpp (bits per point)        : {bpp}\n"
        (job / "evl/chair/a.log").write_text(log)
    with pytest.raises(PointjuryError, match="--references"):
        init_study(tmp_path / "study", clouds=tmp_path / "experiments", bpp=0.5)
    study = init_study(
        tmp_path / "study", clouds=tmp_path / "experiments", references=tmp_path / "SNC", bpp=0.5
    )
    assert {names[1]: (item.path, item.bpp) for names, item in listed(study).items()} == {
        "reference": ("../SNC/chair/a.ply", None),
        "GPCC": ("../experiments/GPCC/SNC/r2/dec/chair/a.ply", 0.55),
        "GeoCNNv1": ("../experiments/GeoCNNv1/SNC/r1/dec/chair/a.ply.bin.ply", 0.45),
    }


def test_sequences_are_told_from_groups_and_get_their_bitstreams(tmp_path):
    clouds = tmp_path / "in"
    chairs = ["chair_0001.ply", "chair_0002.ply", "chair_0003.ply"]
    for condition, first in (("reference", 1051), ("vpcc", 0), ("gpcc", 8)):
        write_frames(clouds / condition / "people/loot", [f"{condition}_{first + i}.ply" for i in range(3)])
        write_frames(clouds / condition, [f"cat_{first + i:05}.ply" for i in range(3)])
        write_frames(clouds / condition / "chair", chairs, seeds=[1, 2, 3])
    touch(
        clouds,
        "vpcc/people/loot.bin",
        "vpcc/cat.bin",
        *(f"gpcc/people/loot/gpcc_{i}.bin" for i in (8, 9, 10)),
    )
    study = init_study(tmp_path / "study", clouds=clouds)
    groups = {source.name: source.group for source in read_stimuli(study.folder.stimuli)}
    assert groups == {"cat": "all", "loot": "people"} | {name[:-4]: "chair" for name in chairs}
    found = {names: (item.path, item.bitstream) for names, item in listed(study).items()}
    assert found["loot", "vpcc"] == ("../in/vpcc/people/loot", "../in/vpcc/people/loot.bin")
    assert found["loot", "gpcc"] == ("../in/gpcc/people/loot", "../in/gpcc/people/loot/gpcc_%01d.bin")
    assert found["cat", "vpcc"] == ("../in/vpcc/cat_%05d.ply", "../in/vpcc/cat.bin")
    assert len(study.notes) == 3 and all(note.startswith("Took") for note in study.notes)
    assert init_study(tmp_path / "all", clouds=clouds, sequences=True).sources == ["cat", "chair", "loot"]
    (clouds / "gpcc/people/loot/gpcc_9.bin").unlink()
    with pytest.raises(PointjuryError, match=r"gpcc_9\.ply has no bitstream, but other frames do"):
        init_study(tmp_path / "again", clouds=clouds)
