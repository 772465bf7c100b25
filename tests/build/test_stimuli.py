import pytest
from hypothesis import given
from hypothesis import strategies as st

from pointjury.errors import PointjuryError
from pointjury.study.config.stimuli import Source, Stimulus, read_stimuli

CLEAN = """source,condition,path,group,bpp,up,colour
loot,reference,ref/loot.ply,people,,z,off
loot,draco,draco/loot.ply,,0.5,,
loot,gpcc,gpcc/loot.ply,people,0.52,,
"""
LOOT = Source(
    "loot",
    Stimulus("reference", "reference", "ref/loot.ply"),
    (
        Stimulus("draco", "draco", "draco/loot.ply", bpp=0.5),
        Stimulus("gpcc", "gpcc", "gpcc/loot.ply", bpp=0.52),
    ),
    group="people",
    up="z",
    colour=False,
)


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "stimuli.csv").write_bytes(text.encode(encoding))
    return read_stimuli(tmp_path / "stimuli.csv")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace(",", ";").replace("0.5", "0,5"), "utf-8"),
        ("My stimuli\n\n" + CLEAN.replace("\n", "\n,,,,,,\n"), "utf-8"),
        (CLEAN.replace("source,condition", "Source, CONDITION ").replace("colour", "Color"), "utf-8"),
        (CLEAN.replace("reference", "Reference").replace("z,off", "+Z,FALSE"), "utf-8"),
        (CLEAN.replace("loot,gpcc", "LOOT,gpcc").replace("/", "\\"), "utf-8"),
    ],
)
def test_the_forms_that_people_save_mean_the_same(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == [LOOT]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("colour", "colur", "Write 'colour'"),
        ("path", "file", "no column 'path'"),
        ("loot,reference", "loot,original", "line 2: 'loot' has no reference"),
        ("loot,gpcc", "loot,Draco", "line 4: 'loot' has 'draco' twice"),
        ("people,0.52", "things,0.52", "line 4: 'group' differs from line 2"),
        ("0.52", "-1", "line 4: 'bpp' is -1"),
        ("0.52", "high", "line 4: 'high' under 'bpp'"),
        (",z,", ",w,", "line 2: 'up' is 'w'"),
        ("gpcc/loot.ply", "", "line 4: 'path' is empty"),
        ("loot,reference", "lot,reference", "'lot' has only a reference"),
    ],
)
def test_a_slip_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(PointjuryError, match=message):
        read(tmp_path, CLEAN.replace(old, new))


@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.text(',;\t\n"x0.-\x00é', max_size=4))
def test_any_damage_gives_sources_or_a_message(tmp_path_factory, at, cut, inserted):
    try:
        sources = read(tmp_path_factory.mktemp("fuzz"), CLEAN[:at] + inserted + CLEAN[at + cut :])
    except PointjuryError as error:
        assert "stimuli.csv" in str(error)
    else:
        assert all(source.stimuli and source.reference.path for source in sources)
