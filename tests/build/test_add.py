import shutil

import pandas as pd
import pytest

from pointjury import PointjuryError, build_study, init_study, read_answers, write_ply
from pointjury.study.config.add import add_clouds
from pointjury.study.config.stimuli import read_stimuli
from tests.build.test_init import touch
from tests.shapes import answer_all, blob


def test_a_codec_joins_a_study_that_has_answers(built_study, tmp_path, cli):
    answer_all(built_study)
    for seed, name in enumerate(["Painted", "plain"]):
        write_ply(tmp_path / f"late/{name}.ply", blob(seed, seed == 0, 5))
    assert "Added late for painted, plain." in cli("add", built_study, "--from", tmp_path / "late").stdout
    assert add_clouds(built_study, tmp_path / "late").stimuli == []
    assert build_study(built_study, metrics=False).redone == 2
    answer_all(built_study)
    assert read_answers(built_study).groupby("participant")["condition"].nunique().tolist() == [3, 4]


def test_the_rows_that_were_typed_stay_and_only_new_clouds_are_added(tmp_path):
    clouds = touch(tmp_path / "in", "reference/a.ply", "x/a.ply")
    path = init_study(tmp_path / "study", clouds=clouds).folder.stimuli
    typed = "Source;Condition;Path;BPP;Color;Who\nArc;reference;../in/reference/a.ply;;off;Zoë\n"
    path.write_text(typed + "Arc;renamed;../in/x/a.ply;0,25;;\n", encoding="utf-8")
    (before,) = read_stimuli(path)
    touch(clouds, "y/a.ply", "y/a.bin", "z/a.ply", "reference/b.ply", "x/b.ply")
    assert add_clouds(path.parent, clouds, conditions=["X", "y"]).stimuli == [("b", "x"), ("Arc", "y")]
    first, second = read_stimuli(path)
    assert (first.clouds[:2], first.colour) == (before.clouds, False)
    assert (first.stimuli[1].bitstream, second.reference.path) == ("../in/y/a.bin", "../in/reference/b.ply")
    assert pd.read_csv(path)["Who"][0] == "Zoë"

    with pytest.raises(PointjuryError, match="No source 'c' was found"):
        add_clouds(path.parent, clouds, sources=["c"])
    other = shutil.copytree(clouds, tmp_path / "other")
    (other / "reference/b.ply").write_text("another cloud")
    with pytest.raises(PointjuryError, match="not the reference that the study has for 'b'"):
        add_clouds(path.parent, other)


@pytest.mark.parametrize(
    ("conditions", "codecs"),
    [
        (
            ["vpcc-r1", "vpcc-R02", "g_pcc_0.5bpp", "g_pcc_2bpp", "draco-low"],
            ["vpcc", "vpcc", "g_pcc", "g_pcc", "draco-low"],
        ),
        (["a_8", "a_10", "b 1", "b 2"], ["a", "a", "b", "b"]),
        (["codec_1", "codec_2", "pcgc-v1", "pcgc-v2"], ["codec_1", "codec_2", "pcgc-v1", "pcgc-v2"]),
    ],
)
def test_rates_of_one_codec_are_recognised_by_their_names(tmp_path, conditions, codecs):
    clouds = touch(tmp_path / "in", *(f"{name}/a.ply" for name in ("reference", *conditions)))
    (source,) = read_stimuli(init_study(tmp_path / "study", clouds=clouds).folder.stimuli)
    assert {s.condition: s.codec for s in source.stimuli} == dict(zip(conditions, codecs, strict=True))
