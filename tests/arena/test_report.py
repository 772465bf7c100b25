import bjontegaard
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pointjury.arena.report import report_arena
from pointjury.arena.report.collapse import MISSING, STRAY, collapse_figure, find_collapses
from pointjury.arena.report.figures import Measure, curve_figure
from pointjury.arena.report.means import Curves, comparable_jobs, mean_curves, means_over_same_clouds
from pointjury.arena.run import run_arena
from pointjury.clouds.cloud import Cloud
from pointjury.errors import PointjuryError
from pointjury.metrics.measure import Reference
from pointjury.study.config.init import init_study
from tests.arena.arenas import THINNING, arena, ball, save


def jobs(*rows):
    frame = pd.DataFrame(rows, columns=["source", "codec", "bpp", "value"])
    return frame.assign(condition=frame.codec + frame.groupby(["source", "codec"]).cumcount().astype(str))


@pytest.mark.parametrize(
    ("bpp", "log", "expected"),
    [(2, False, 25), (2, True, 20), (4, False, 40), (0.98, False, 10), (0.9, False, np.nan),
     (6, False, np.nan), (8.1, False, np.inf), (9, False, np.nan)],
)  # fmt: skip
def test_values_are_interpolated_but_never_extrapolated(bpp, log, expected):
    curves = Curves(jobs(("a", "x", 4, 40), ("a", "x", 1, 10), ("a", "x", 8, np.inf)), ["x", "absent"])
    table = curves.at_rate("value", bpp, 0.03, log=log)
    assert table.x["a"] == pytest.approx(expected, nan_ok=True) and table.absent.isna().all()


def test_failing_on_the_hard_cloud_does_not_flatter_a_codec():
    done = jobs(*[(s, c, 1, v) for s, v in (("easy", 60), ("fair", 50)) for c in "xy"], ("hard", "x", 1, 10))
    codecs = ["x", "y", "broken"]
    curves = mean_curves(comparable_jobs(done, codecs), codecs, ["value"])
    assert curves[["codec", "mean", "clouds"]].to_numpy().tolist() == [["x", 55, 2], ["y", 55, 2]]


def test_a_codec_that_mostly_failed_is_left_out_rather_than_the_clouds():
    values = [3.0, 5.0, 10.0, 4.0, 9.0]
    means = means_over_same_clouds(pd.DataFrame({"x": values, "y": [1.0, *[np.nan] * 4]}))
    (row,) = means.itertuples()
    assert (row.codec, row.clouds) == ("x", 5)
    assert (row.low, row.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_stray_and_missing_parts_are_found_and_drawn_but_plain_quantisation_is_not():
    cloud = ball(6000)
    points = cloud.points
    outputs = {
        "coarse": np.rint(points / 12) * 12,
        "lossless": points,
        "stray": np.concatenate([points, points[:20] / 20 + [140, 140, 60]]),
        "holed": points[points[:, 1] < 100],
    }
    reference, rows = Reference(cloud, views=False), []
    for name, decoded in outputs.items():
        job = {"source": "a", "codec": name, "condition": name, "colour": "off", "up": "y"}
        rows.append(reference.measure(Cloud(decoded), bits=1) | job)
    found = find_collapses(pd.DataFrame(rows)).set_index("codec")
    assert dict(found.reason) == dict.fromkeys(["stray", "holed"], "stray or missing parts")
    for name, marked, unmarked in (("stray", STRAY, MISSING), ("holed", MISSING, STRAY)):
        figure = collapse_figure(cloud, Cloud(outputs[name]), found.loc[name], name)
        errors = figure.axes[2].images[0].get_array()
        assert (errors == marked).all(axis=2).any() and not (errors == unmarked).all(axis=2).any()


def test_a_fall_along_a_curve_or_behind_other_clouds_is_a_collapse():
    rows = [(f"s{i}", "x", bpp, 40 + i + 5 * bpp) for i in range(6) for bpp in (1, 2)]
    done = jobs(*rows, ("fell", "x", 1, 47), ("fell", "x", 2, 41), ("poor", "x", 1, 28), ("poor", "x", 2, 55))
    found = find_collapses(done.assign(cd_psnr=done.value, cd=1.0, hd=4.0, y_psnr=np.nan))
    assert {(row.source, row.bpp) for row in found.itertuples()} == {("fell", 2), ("poor", 1)}


def test_the_report_gives_the_numbers_of_the_results_and_names_the_failures(tmp_path, undrawn_figures):
    settings = f"bpp = [14, 18, 24, 32]\n[codecs.'<b>draco']\nuse = 'draco'\n{THINNING}"
    config = arena(tmp_path, settings, sizes=(400, 450, 500))
    with pytest.raises(PointjuryError, match="arena run"):
        report_arena(config)
    (tmp_path / "fault").write_text("encode exit 450")
    results = run_arena(config, workers=1)
    with pytest.raises(PointjuryError, match="no codec 'gpcc'"):
        report_arena(config, anchor="gpcc")
    page = report_arena(config, bpp=20, anchor="THIN")
    text = page.read_text()
    assert "thin failed in 4 jobs, on c450" in text and "<b>draco" not in text and "&lt;b&gt;draco" in text

    curves = {key: part.sort_values("bpp") for key, part in results.groupby(["codec", "source"])}
    both = ["c400", "c500"]
    at_rate = pd.read_csv(page.parent / "tables/at-rate.csv").set_index(["measure", "codec"]).loc["d1_psnr"]
    for codec in ("<b>draco", "thin"):
        values = [np.interp(np.log(20), np.log(curves[codec, s].bpp), curves[codec, s].d1_psnr) for s in both]
        assert (at_rate["mean"][codec], at_rate.clouds[codec]) == (pytest.approx(np.mean(values)), 2)
    pairs = [[curves[c, s][k] for c in ("thin", "<b>draco") for k in ("bpp", "d1_psnr")] for s in both]
    expected = np.mean([bjontegaard.bd_psnr(*pair, method="pchip", min_overlap=0) for pair in pairs])
    reported = pd.read_csv(page.parent / "tables/bd-psnr.csv").set_index("measure")["mean"]
    assert reported["d1_psnr"] == pytest.approx(expected)
    costs = pd.read_csv(page.parent / "tables/costs.csv")
    assert (costs[costs.measure == "encode_cpu_seconds"]["mean"] > 0).sum() == 2


def test_one_cloud_at_one_lossless_rate_still_gives_a_report(tmp_path, request):
    config = arena(tmp_path, THINNING + "parameters = 300", sizes=[200])
    run_arena(config)
    assert "∞" in report_arena(config).read_text()
    request.getfixturevalue("undrawn_figures")
    assert "no output near that rate" in report_arena(config, bpp=0.1).read_text()


def test_collapsed_and_far_off_outputs_do_not_pass_under_their_targets_names(tmp_path, undrawn_figures):
    settings = "bpp = [1, 2, 4]\n[codecs.draco]\n[codecs.unmerged]\nuse = 'draco'\noptions.merge = false"
    config = arena(tmp_path, settings + "\n[codecs.lossless]\nuse = 'draco'\nbpp = 500", sizes=())
    save(tmp_path / "clouds/a.ply", ball(12_000, colour=True))
    faults = run_arena(config, workers=1).fillna({"fault": ""}).groupby("codec").fault.agg(set)
    assert dict(faults) == {"draco": {""}, "unmerged": {"collapsed"}, "lossless": {"far off"}}
    tables = report_arena(config).parent
    assert "unmerged" not in set(pd.read_csv(tables / "curves.csv").codec)
    assert pd.read_csv(tables / "bd-per-cloud.csv").bd_rate.isna().all()
    study = init_study(tmp_path / "all", clouds=tmp_path / "results")
    assert study.conditions == ["draco@1bpp", "draco@2bpp", "draco@4bpp"] and len(study.notes) == 4
    assert init_study(tmp_path / "one", clouds=tmp_path / "results", bpp=2).conditions == ["draco"]


def test_published_points_get_bd_rates_for_each_cloud_metric_and_kind_of_bits(tmp_path):
    config = arena(tmp_path, "published = 'paper.csv'\n[codecs.draco]\nparameters = [4, 5, 6]", sizes=())
    config.write_text(config.read_text().replace('"standard"', '"pcqm"'))
    for seed, name in enumerate(("people/ann", "things/jug")):
        save(tmp_path / f"clouds/{name}.ply", ball(1500, seed, colour=True))
    own = run_arena(config, workers=1)
    rows = [
        pd.DataFrame({"Cloud": own.source.str[7:].str.upper(), "Codec": codec, "bpp": own.bpp * share})
        .assign(geometry_bpp=own.bpp * geometry, colour_bpp=own.bpp * (share - geometry))
        .assign(**{"D1 (dB)": own.d1_psnr, "Y-Psnr (d B)": own.y_psnr, "PCQM": own.pcqm, "IW-SSIM": 1})
        for codec, share, geometry in (("half", 0.5, 0.1), ("same", 1, 0.4))
    ]
    pd.concat(rows).to_csv(tmp_path / "paper.csv", sep=";", decimal=",", index=False)
    folder = report_arena(config).parent
    assert "no metric of this arena: IW-SSIM." in (folder / "index.html").read_text(encoding="utf-8")
    by_cloud = pd.read_csv(folder / "tables/bd-rate-by-cloud.csv").query("codec == 'half (published)'")
    assert list(by_cloud.source) == ["people/ann", "things/jug"]
    np.testing.assert_allclose(by_cloud[["d1_psnr", "y_psnr", "pcqm"]], -50)
    for part, expected in (("geometry", 300), ("colour", 50)):
        assert list(pd.read_csv(folder / f"tables/bd-rate-{part}.csv")["mean"]) == pytest.approx([expected])
    for name in ("clouds-d1-psnr", "clouds-pcqm", "point-and-plane", "groups-times", "curves-colour-bits"):
        assert (folder / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
    times = pd.DataFrame({"codec": ["own", "published"], "measure": "time", "bpp": 1, "mean": [2, np.nan]})
    figure = curve_figure(times, [Measure("time", "Time", "s", False)], {"own": {}, "published": {}})
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["own"]
    for rest, message in [
        ("\nann,x,0,50", "line 2: the rate"),
        (",D1 PSNR\nann,x,1,0.3,50", "both d1_psnr"),
        ("".join(f"\nann,x{i},1,50" for i in range(51)), "over the limit"),
        ("".join(f"\nann,x,{i + 1},50" for i in range(101)), "over the limit"),
    ]:
        (tmp_path / "paper.csv").write_text("cloud,codec,bpp,d1" + rest)
        with pytest.raises(PointjuryError, match=message):
            report_arena(config)
