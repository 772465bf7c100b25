"""The imports, names and calls that the manual of 0.1.0 showed. Programs that follow it must keep working.

Calls that would build a study or run an arena are only checked against their signatures here.
tests/test_manual.py runs the study's.
"""

import inspect
import pkgutil

import numpy as np
import pandas as pd
import pytest

import pointjury as pj
from tests.shapes import blob

HOMES = {
    "analysis.correlation": "correlate",
    "analysis.formats.read": "read_rankings",
    "analysis.planning": "plan_from_guess plan_from_pilot",
    "analysis.rankings": "Rankings",
    "analysis.results": "analyse_answers",
    "analysis.scores": "score_rankings",
    "arena.autoencoder.training": "train_models",
    "arena.bjontegaard": "bd_rate bd_quality",
    "arena.codec": "Codec Rate",
    "arena.dataset": "make_dataset",
    "arena.encode": "encode_cloud",
    "arena.report": "report_arena",
    "arena.run": "run_arena",
    "clouds.cloud": "Cloud",
    "clouds.duplicates": "merge_duplicates",
    "clouds.neighbours": "nearest_neighbours",
    "clouds.normals": "estimate_normals",
    "clouds.read": "read_cloud",
    "clouds.write": "write_ply",
    "metrics.measure": "Reference measure_files",
    "metrics.registry": "Metric",
    "render.batch": "render_files",
    "render.camera": "fit_camera",
    "render.engines": "open_engine",
    "render.pictures": "write_pictures",
    "render.scene": "Scene",
    "study.analyze": "analyze_study",
    "study.answers": "read_answers_and_participants",
}
EXPORTED = """
    Cloud Codec Metric PointjuryError Rankings Rate Reference Scene analyze_study archive_answers
    backup_answers build_study correlate correlate_files create_app decode_file encode_cloud erase_participant
    examine_machine export_answers fit_camera init_study make_dataset make_demo measure_files plan_from_guess
    plan_from_pilot read_answers read_cloud read_participants read_rankings render_files report_arena
    run_arena score_rankings serve_study simulate_answers train_models write_ply
"""


def named(path):
    return pkgutil.resolve_name(f"pointjury.{path}")


def test_every_name_is_where_it_was():
    for module, names in HOMES.items():
        for name in names.split():
            assert callable(named(f"{module}:{name}"))
    assert set(EXPORTED.split()) <= set(pj.__all__)


@pytest.mark.parametrize(
    ("name", "arguments", "keywords"),
    [
        ("init_study", ["study"], {"clouds": "clouds"}),
        ("build_study", ["study"], {}),
        ("serve_study", ["study"], {}),
        ("simulate_answers", ["study", 47], {}),
        ("read_answers", ["study"], {"simulated": True}),
        ("analyze_study", ["study"], {"simulated": True}),
        ("study.answers:read_answers_and_participants", ["study"], {}),
        ("encode_cloud", ["chair.ply", "draco", "out"], {"bpp": 2}),
        ("run_arena", ["arena.toml"], {}),
        ("report_arena", ["arena.toml"], {"bpp": 0.5}),
        ("train_models", ["clouds", "models"], {"points": [128], "epochs": 10}),
    ],
)
def test_a_slow_function_takes_the_same_arguments(name, arguments, keywords):
    inspect.signature(named(name)).bind(*arguments, **keywords)


def test_clouds_pictures_and_metrics(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pj.write_ply("original.ply", blob(step=3))
    pj.write_ply("decoded.ply", blob(step=6), ascii=True)
    reference, decoded = pj.read_cloud("original.ply"), pj.read_cloud("decoded.ply")
    assert (decoded.colours.dtype, decoded.normals, decoded.dropped) == (np.uint8, None, 0)
    assert len(named("clouds.duplicates:merge_duplicates")(decoded).points) == len(decoded.points)
    distances, indices = named("clouds.neighbours:nearest_neighbours")(decoded.points, decoded.points, k=1)
    assert not distances.any() and indices.ravel().tolist() == list(range(len(decoded.points)))
    assert named("clouds.normals:estimate_normals")(decoded.points, k=16).shape == decoded.points.shape

    table = pj.measure_files("original.ply", ["decoded.ply"], views=False)
    values = pj.Reference(reference).measure(decoded, bits=2 * len(reference.points))
    assert (values["d1_psnr"], values["bpp"]) == (table["d1_psnr"].item(), 2)

    with named("render.engines:open_engine")("cpu") as engine:
        scene = pj.Scene(decoded, pj.fit_camera(reference, size=64, up="y"), engine)
        turn, views = scene.turn(4), scene.views()
    assert (turn.shape, views.shape) == ((4, 64, 64, 3), (6, 64, 64, 3))
    assert scene.point_size > 0 and not scene.outside
    named("render.pictures:write_pictures")("pictures/decoded", turn, views)
    assert (tmp_path / "pictures/decoded/rotation.gif").is_file()


def test_scores_and_correlations(tmp_path):
    (tmp_path / "answers.csv").write_text("vpcc,gpcc,draco\n2,3,1\n1,3,2\n")
    found = pj.read_rankings(tmp_path / "answers.csv")
    assert found.description and found.sets[0].ranks.tolist() == [[2, 3, 1], [1, 3, 2]]

    orders = [["vpcc", "gpcc", "draco"], [["vpcc", "gpcc"], "draco"], ["draco", "vpcc"]]
    for rankings in (
        pj.Rankings("chair", ["a", "b", "c"], [[2, 3, 1], [1, 3, 2], [2, 2, 1], [0, 2, 1]]),
        pj.Rankings.from_orders("chair", ["vpcc", "gpcc", "draco"], orders),
    ):
        (scale,) = pj.score_rankings(rankings, bootstrap=50)
        assert len(scale.items) == 3 and len(scale.pairs) and not scale.winner

    rows = pd.DataFrame({"mos": [1.2, 2.5, 3.1, 4.4, 4.6], "psnr": [52, 58, 63, 67, 71]})
    assert pj.correlate(rows, "mos", ["psnr"]).table["spearman"].item() == pytest.approx(1)
