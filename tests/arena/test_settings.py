import sys

import pytest

from pointjury.arena.codec.registry import known_codecs, open_codec
from pointjury.arena.config import CodecEntry
from pointjury.arena.encode import encode_cloud
from pointjury.arena.run import run_arena
from pointjury.arena.sources import find_sources
from pointjury.errors import PointjuryError
from tests.arena.arenas import THINNING, arena, ball, save


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("bpp = 1", "codecs: is missing"),
        ("[codecs.draco]", "draco has no rate to run at"),
        ("bpp = [0]\n[codecs.draco]", "greater than 0"),
        ("bpp = 1\n[codecs.draco]\ntimelimit = 1", "Write 'time_limit'"),
        ("bpp = 1\n[codecs.draco]\ngrid = true", "only for codecs made of commands"),
        ("bpp = 1\n[codecs.draco]\n[codecs.DRACO]", "share the folder"),
        ("bpp = 1\n[codecs.vpcc]", "mpeg-pcc-tmc2 does not exist"),
        (
            "bpp = 1\n[codecs.gpcc-octree]\noptions.program = 'absent-tmc3'",
            "absent-tmc3 is neither on the PATH",
        ),
        ("bpp = 1\n[codecs.gpcc-octree]\noptions.qq = 1", "no command uses the option 'qq'"),
        (f"bpp = 1\ncolour = true\n{THINNING}", "thin codes no colour"),
        (f"{THINNING}parameters = 2.5", "a whole number from 1 to 300"),
        (THINNING.replace("{decoded}", "{decoded} {input}"), "a decoder sees only the bitstream"),
        (
            THINNING.replace("{decoded}", "{decoded} {qp}")
            + "tied.qp = [[1, 9]]\ntied_with_colour.qp = [[1, 5]]",
            "`decode` uses {qp}",
        ),
        (THINNING + "suffix = '.PLY'", "Choose another `suffix`"),
        (THINNING.replace("{decoded}", "{output}"), "no placeholder {output}"),
        (THINNING.replace("{decoded}", "{decoded"), "not a valid template"),
        (THINNING.replace("low = 1", "low = 0"), "above zero"),
    ],
)
def test_a_mistake_in_the_settings_is_named_before_anything_runs(tmp_path, settings, message):
    with pytest.raises(PointjuryError, match=r"arena\.toml") as caught:
        run_arena(arena(tmp_path, settings, sizes=[20]))
    assert message in str(caught.value)
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        (r"C:\codecs\enc.exe -i {input}", [r"C:\codecs\enc.exe", "-i", "{input}"]),
        (r"""'C:\my codecs\enc' "a b" c\d""", [r"C:\my codecs\enc", "a b", r"c\d"]),
        ("enc #1\n  -q", ["enc", "#1", "-q"]),
        (["enc", 7], ["enc", "7"]),
    ],
)
def test_a_command_is_split_into_words(typed, words):
    assert CodecEntry(encode=typed).encode == words


@pytest.mark.parametrize(
    ("clouds", "found"),
    [
        ("a", [("x", ""), ("y/z.1", "y")]),
        ("a\\y", [("z.1", "")]),
        ("*/x.*", [("a/x", "a"), ("b/x", "b")]),
        (["a/y", "b"], [("b/x", "b"), ("y/z.1", "y")]),
        ({"one": "a/x.ply", "two": "b"}, [("one/x", "one"), ("two/x", "two")]),
        (".", [("a/x", "a"), ("a/y/z.1", "a"), ("b/x", "b")]),
    ],
)
def test_clouds_are_named_and_grouped_by_their_folders(tmp_path, clouds, found):
    for name in ("a/x.ply", "a/y/z.1.PLY", "a/._x.ply", "a/notes.txt", "b/x.pcd", "results/x.ply"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [source[:2] for source in find_sources(clouds, tmp_path, tmp_path / "results")] == found


def test_a_colour_option_follows_tied_with_colour(tmp_path):
    settings = "colour_arguments = '{qp}'\ntied.qp = [[1, 9]]\ntied_with_colour.qp = [[1, 5]]\n"
    config = arena(tmp_path, THINNING + settings, sizes=())
    (tmp_path / "fault").write_text("encode exit")
    cloud = save(tmp_path / "a.ply", ball(50, colour=True))
    with pytest.raises(PointjuryError, match="exit code"):
        encode_cloud(cloud, "thin", tmp_path / "out", parameter=20, config=config)
    assert " 20 5\n" in (tmp_path / "out/a.log").read_text()


def test_two_clouds_with_one_name_are_refused(tmp_path):
    for name in ("x.ply", "X.pcd"):
        (tmp_path / name).touch()
    with pytest.raises(PointjuryError, match="would both be called"):
        find_sources(".", tmp_path, tmp_path / "results")


@pytest.mark.parametrize("name", ["geocnn-v1", "geocnn-v2", "pcgc-v1", "pcgc-v2"])
def test_a_learned_preset_opens_and_a_retrained_model_changes_only_its_own_step(tmp_path, name):
    assert name in known_codecs()
    driver = open_codec(name, CodecEntry(folder="."), tmp_path)
    assert driver.gpu and driver.grid and driver.decoder_needs_parameter
    first, second = driver.rate.steps[:2]
    before = [driver.fingerprint(step) for step in (first, second, None)]
    model = tmp_path / first if first.endswith(".pth") else tmp_path / first / "weights"
    model.parent.mkdir(parents=True)
    model.write_text("retrained")
    after = [driver.fingerprint(step) for step in (first, second, None)]
    assert [old == new for old, new in zip(before, after, strict=True)] == [False, True, False]


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in programs are scripts")
def test_vpcc_gets_colour_for_bare_geometry_and_mpegs_rate_points(tmp_path):
    """The programs here only record their arguments and copy the cloud."""
    script = f"""#!{sys.executable} -S
import shutil, sys
given = dict(word.split("=") for word in sys.argv[1:])
open("given", "a").write(" ".join(sys.argv[1:]))
stream = given["--compressedStreamPath"]
shutil.copy(given.get("--uncompressedDataPath", stream), given.get("--reconstructedDataPath", stream))
"""
    (checkout := tmp_path / "mpeg-pcc-tmc2/bin").mkdir(parents=True)
    for program in ("PccAppEncoder", "PccAppDecoder"):
        (checkout / program).write_text(script)
        (checkout / program).chmod(0o755)
    config, cloud = arena(tmp_path, "[codecs.vpcc]", sizes=()), save(tmp_path / "a.ply", ball(100))
    result = encode_cloud(cloud, "vpcc", tmp_path / "out", parameter=24, config=config)
    assert (
        "--geometryQP=24 --attributeQP=32 --occupancyPrecision=4" in (checkout.parent / "given").read_text()
    )
    assert b"red" in result["bitstream"].read_bytes()
    assert result["decoded"].read_bytes() == cloud.read_bytes()
